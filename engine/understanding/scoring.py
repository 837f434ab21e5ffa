"""Scoring a reader on real people's requests over tables: is the whole query right at the end?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from dqchat.engine.experiments.intervals import percent_interval
from dqchat.engine.understanding.reading import Context, Reader, Reading, Role
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint, Value, plain
from dqchat.kb.search import Catalog
from dqchat.kb.text import fold

TODAY = date(2019, 3, 1)  # in the corpus
INDEX_FILE = "index.json"
RELIABILITY_EDGES = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97, 1.0)
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


class Listing(msgspec.Struct):
    name: str | None
    search: list[str]


class Request(msgspec.Struct):
    text: str
    asked: list[str]
    query: dict[str, str]  # all that has been given so far, spelled as in the table


class Dialog(msgspec.Struct):
    id: str
    turns: list[Request]


@dataclass(frozen=True, slots=True)
class TurnRecord:
    request: Request
    readings: Sequence[Reading]
    held: Mapping[str, Constraint]  # after the best reading
    wrong: tuple[str, ...]  # the columns on which that differs from the labels
    confidence: float  # the probability of the readings that lead to the same query


@dataclass(frozen=True, slots=True)
class DialogRecord:
    table: str
    id: str
    turns: Sequence[TurnRecord]

    @property
    def is_right(self) -> bool:
        return not (self.turns and self.turns[-1].wrong)


def read_tables(folder: Path) -> Iterator[tuple[str, Catalog, list[Dialog]]]:
    for name, listing in read_json(folder / INDEX_FILE, dict[str, Listing], lines=False).items():
        catalog = open_catalog(folder / f"{name}.csv", name=listing.name or "", search=listing.search)
        yield name, catalog, read_json(folder / f"{name}.jsonl", Dialog)


def read_json(path: Path, kind: Any, lines: bool = True) -> Any:
    """A value of this kind from each line of a file, or one from the whole of it."""
    decoder, text = msgspec.json.Decoder(kind), read_text(path)

    def decode(part: str, line: int | None = None) -> Any:
        try:
            return decoder.decode(part)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(str(error).replace("`$.", "`"), path, line) from None

    if not lines:
        return decode(text)
    return [decode(part, line) for line, part in enumerate(text.split("\n"), 1) if part.strip()]


def labelled_value(catalog: Catalog, key: str, text: str) -> Value:
    try:
        kind = catalog.domain.columns[key].kind
        if kind in ("number", "people"):
            return plain(float(text))
        return _TRUTHS[fold(text)] if kind == "flag" else catalog.spelled(key, text) or text
    except (KeyError, ValueError):
        raise InputError(
            f"a query gives {key} as {text!r}, which {catalog.domain.table} cannot hold"
        ) from None


def context_of(request: Request, held: Mapping[str, Constraint]) -> Context:
    return Context(
        TODAY, prompt="question" if request.asked else "open", asked=tuple(request.asked), held=held
    )


def score_dialog(reader: Reader, table: str, catalog: Catalog, dialog: Dialog) -> DialogRecord:
    held: dict[str, Constraint] = {}
    turns = []
    for request in dialog.turns:
        readings = reader.read(request.text, catalog, context_of(request, held))
        queries = [_updated(held, reading, catalog) for reading in readings]
        held = queries[0]
        labels = {key: labelled_value(catalog, key, text) for key, text in request.query.items()}
        wrong = tuple(key for key in labels | held if not _matches(held.get(key), labels.get(key)))
        confidence = sum(r.probability for r, query in zip(readings, queries, strict=True) if query == held)
        turns.append(TurnRecord(request, readings, held, wrong, confidence))
    return DialogRecord(table, dialog.id, turns)


def accuracy(records: Sequence[DialogRecord]) -> dict[str, Any]:
    right = sum(record.is_right for record in records)
    share = 100 * right / max(len(records), 1)
    interval = [round(end, 1) for end in percent_interval(right, len(records))]
    return {"dialogs": len(records), "accuracy": round(share, 1), "accuracy_ci": interval}


def reliability(records: Sequence[DialogRecord]) -> list[dict[str, float]]:
    """By confidence, how often a turn is read rightly, of those up to each dialog's first error."""
    bins: list[list[TurnRecord]] = [[] for _ in RELIABILITY_EDGES[1:]]
    for record in records:
        for turn in record.turns:
            bins[sum(turn.confidence > edge for edge in RELIABILITY_EDGES[1:-1])].append(turn)
            if turn.wrong:
                break
    return [
        {
            "turns": len(turns),
            "confidence": round(100 * sum(turn.confidence for turn in turns) / len(turns), 1),
            "accuracy": round(100 * sum(not turn.wrong for turn in turns) / len(turns), 1),
        }
        for turns in bins
        if turns
    ]


def _updated(held: Mapping[str, Constraint], reading: Reading, catalog: Catalog) -> dict[str, Constraint]:
    """The wishes for any of the table's columns, searched or not, after a reading."""
    dropped = {mention.column for mention in reading.having(Role.ANY, Role.REOPEN, Role.LACKING)}
    wishes = {key: wish for key, wish in held.items() if key not in dropped} | reading.wishes
    return {key: wish for key, wish in wishes.items() if key in catalog.domain.columns}


def _matches(wish: Constraint | None, label: Value | None) -> bool:
    """Bounds are not labelled, so any bound on the labelled number is right."""
    is_number = isinstance(label, int | float) and not isinstance(label, bool)
    bounds = (
        (Constraint(low=label), Constraint(high=label), Constraint(low=label, high=label))
        if is_number
        else ()
    )
    return label is not None and wish in (Constraint.of(label), *bounds)
