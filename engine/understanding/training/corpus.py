"""Real people's turns, from the Schema-Guided Dialogue corpus, as examples."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec
from msgspec.structs import replace as amended

from dqchat.engine.understanding.reading import Act, Context, Prompt
from dqchat.engine.understanding.relations import ROWS, Relation
from dqchat.engine.understanding.scoring import (
    TODAY,
    Dialog,
    context_of,
    labelled_value,
    read_json,
    read_tables,
)
from dqchat.engine.understanding.training.examples import Example, Label
from dqchat.kb.domain import Column
from dqchat.kb.query import Constraint, Value
from dqchat.kb.search import Catalog

HELD_OUT = ("buses_2", "hotels_3", "services_2")  # services to tune and calibrate on
VARIANTS = 24  # of each table, with other column names
_PROMPTS: dict[str, Prompt] = {"request": "question", "confirm": "confirm", "notify_success": "booked"}
_PROMPTS |= {"req_more": "booked", "offer": "offer", "offer_intent": "offer", "inform": "offer"}
_DETAILS = {"date": r"\d{4}-\d\d-\d\d", "time": r"\d\d:\d\d", "number": r"\d+"}
# The corpus leaves some things unlabelled. Where the words hint at one, it is not taught as absent.
_HINTS = {
    Act.HELLO: r"\b(hi|hello|hey|good (morning|evening|afternoon))\b",
    Act.THANKS: r"\bthank",
    Act.LIST: r"\b(list|options)\b",
    Act.YES: r"^(ye|ok|sure|great|good|alright)",
    Act.NO: r"^no\b",
    Act.ANY: r"\b(matter|care|preference|mind|whatever|either|any\w* (\w+ ){0,3}(is|will|would|works))\b",
}
_BOUND = r"least|most|\bmin|\bmax|more|above|over|higher|better|less|under|around|about|\bup\b"
# For each of the corpus's acts: ours, and those that it leaves open.
_ACTS = {
    "affirm": ({Act.YES}, {Act.SELECT}),
    "affirm_intent": ({Act.YES}, {Act.SELECT}),
    "select": ({Act.YES}, {Act.SELECT}),
    "negate": ({Act.NO}, {Act.HEDGE, Act.BYE}),
    "negate_intent": ({Act.NO}, {Act.HEDGE, Act.BYE}),
    "request": ({Act.ASK}, set()),
    "request_alts": ({Act.ANOTHER}, {Act.NO, Act.HEDGE, Act.START}),
    "thank_you": ({Act.THANKS}, {Act.BYE, Act.NO}),
    "goodbye": (set(), {Act.BYE}),
    "inform_intent": (set(), {Act.START, Act.SELECT}),
    "inform": (set(), {Act.START}),
}


class Said(msgspec.Struct):
    id: str
    service: str
    after: list[tuple[str, str]]
    text: str
    acts: list[list[str]]  # each an act, a slot and, if it has a value, its words and the value


class Corpus:
    def __init__(self, folder: Path) -> None:
        turns: list[Said] = read_json(folder / "turns.jsonl", Said)
        self.tables = list(read_tables(folder))
        self._variants: dict[Catalog, list[Catalog]] = {}
        self.requests: list[Example] = []  # turns that give values
        self.replies: list[Example] = []  # the others
        self.held_out: list[Example] = []
        by_dialog: dict[str, list[Said]] = defaultdict(list)
        for turn in turns:
            by_dialog[turn.id].append(turn)
        for table, catalog, dialogs in self.tables:
            service = table.partition("-")[0]
            whole = [by_dialog[dialog.id] for dialog in dialogs if dialog.id in by_dialog]
            booking = _with_details(catalog, [turn for dialog in whole for turn in dialog])
            examples = [example for dialog in whole for example in _whole_dialog(dialog, booking)]
            examples += [
                e for dialog in dialogs if dialog.id not in by_dialog for e in _search(dialog, catalog)
            ]
            random = Random(table)
            for one in catalog, booking:
                self._variants[one] = [_variant(one, service, random) for _ in range(VARIANTS)]
            for example in examples:
                gives = any(
                    label.column != ROWS and label.relation is not Relation.ASKED for label in example.labels
                )
                (self.held_out if service in HELD_OUT else self.requests if gives else self.replies).append(
                    example
                )
        self.requests += filter(self._is_contested, list(self.requests))  # they are the hardest

    def _is_contested(self, example: Example) -> bool:
        """Whether a value could go to another searched column as well, such as a city or a date."""
        search, cells = example.catalog.domain.search, example.catalog.cells
        said = [label for label in example.labels if label.column in search and isinstance(label.value, str)]
        return any(
            key != label.column and label.value in cells[key][:300] for label in said for key in search
        )

    def varied(self, example: Example, random: Random) -> Example:
        """The same turn over a table with other column names, which may lack its values."""
        catalog, labels = random.choice(self._variants[example.catalog]), []
        for label in example.labels:
            column = catalog.domain.columns.get(label.column)
            if (
                column
                and column.kind == "category"
                and label.value
                and label.value not in catalog.cells[label.column]
            ):
                if not label.end:
                    return example
                label = replace(label, relation=Relation.UNLISTED, value=None)
            labels.append(label)
        context = example.context
        if context.prompt == "question" and len(example.text) > 40 and random.random() < 0.25:
            context = replace(context, asked=context.asked[: random.randrange(2)])
            context = replace(context, prompt="question" if context.asked else "open")
        return replace(example, catalog=catalog, context=context, labels=tuple(labels))


def _search(dialog: Dialog, catalog: Catalog) -> Iterator[Example]:
    """The turns of a dialog of which only the query is labelled."""
    held: dict[str, Constraint] = {}
    for request in dialog.turns:
        given = {key: labelled_value(catalog, key, text) for key, text in request.query.items()}
        labels = [
            _label(request.text, 0, 0, key, value)
            for key, value in given.items()
            if held.get(key) != Constraint.of(value)
        ]
        acts = frozenset([Act.START] if request is dialog.turns[0] else [])
        unknown = _hinted(request.text) | {Act.START}
        context = context_of(request, held)
        if Act.ANY not in unknown:
            yield Example(
                request.text, catalog, context, acts, tuple(labels), frozenset(unknown - acts), True
            )
        held = {key: Constraint.of(value) for key, value in given.items()}


def _whole_dialog(turns: Sequence[Said], catalog: Catalog) -> Iterator[Example]:
    held: dict[str, Constraint] = {}
    keys = catalog.domain.slots | catalog.domain.facts
    offered: tuple[int, ...] = ()
    for turn in turns:
        prompts = [_PROMPTS[act] for act, _ in turn.after if act in _PROMPTS]
        prompt: Prompt = "booked" if "booked" in prompts else prompts[0] if prompts else "open"
        offered = (0,) if prompt == "offer" else offered
        asked = tuple(slot for act, slot in turn.after if act in ("request", "confirm") and slot in keys)
        context = Context(TODAY, "en", prompt, asked, held, offered, 0 if offered else None)
        labels = list(_labels(turn, catalog))
        names = {act[0] for act in turn.acts}
        acts = {ours for name in names for ours in _ACTS[name][0]}
        unknown = {open_act for name in names for open_act in _ACTS[name][1]}
        unknown |= _hinted(turn.text) - ({Act.YES} if Act.NO in acts else set())
        # The corpus infers these from what follows, whether or not the words say so.
        unsure = {Act.NO, Act.ANOTHER} if "inform" in names else set()
        unsure |= {Act.YES} if "select" in names and names & {"inform_intent", "goodbye"} else set()
        changes_task = offered and any(
            a[0] == "inform_intent" and a[2].startswith(("Get", "Find")) for a in turn.acts
        )
        known = tuple(label for label in labels if label.column in keys or label.column == ROWS)
        if len(known) < len(labels):  # a wish that no column holds, as in "no, play it in the kitchen"
            acts, unsure = acts | {Act.UNMET}, unsure - {Act.NO}
        if not changes_task:
            sure = frozenset(acts - unsure)
            yield Example(turn.text, catalog, context, sure, known, frozenset(unknown | acts) - sure, True)
        held = held | {
            label.column: Constraint.of(label.value) for label in labels if label.value is not None
        }


def _labels(turn: Said, catalog: Catalog) -> Iterator[Label]:
    for act, slot, *given in turn.acts:
        if act == "request" and slot in catalog.domain.columns:
            yield Label(0, 0, slot, Relation.ASKED)
        elif act in ("inform", "select") and given:
            words, text = given
            found = list(re.finditer(rf"\b{re.escape(words)}(?!\w)", turn.text, re.IGNORECASE))
            start, end = found[0].span() if len(found) == 1 and not text.isdecimal() else (0, 0)
            key = ROWS if slot == catalog.domain.name else slot
            if text == "dontcare":
                yield Label(0, 0, key, Relation.ANY)
            elif key in catalog.domain.columns:
                yield _label(turn.text, start, end, key, labelled_value(catalog, key, text))
            else:
                yield _label(turn.text, start, end, key, int(text) if text.isdecimal() else text)


def _hinted(text: str) -> set[Act]:
    return {act for act, hint in _HINTS.items() if re.search(hint, text.lower())}


def _label(text: str, start: int, end: int, key: str, value: Value) -> Label:
    if isinstance(value, bool):
        return Label(0, 0, key, Relation.IS if value else Relation.NOT)
    may_be_bound = not isinstance(value, str) and re.search(_BOUND, text.lower())
    return Label(start, end, key, Relation.NONE if may_be_bound else Relation.IS, value)


def _with_details(catalog: Catalog, turns: Sequence[Said]) -> Catalog:
    """The catalog with the dates, times and counts that people gave to book a row."""
    details = {}
    for act in (act for turn in turns for act in turn.acts if act[0] == "inform"):
        for kind, pattern in _DETAILS.items():
            if act[1] not in catalog.domain.columns and re.fullmatch(pattern, act[3]):
                is_people = kind == "number" and not act[1].endswith(("days", "rooms"))
                fields = {
                    "kind": "people" if is_people else kind,
                    "key": act[1],
                    "label": act[1].replace("_", " "),
                }
                details[act[1]] = msgspec.convert(fields, Column)
    return Catalog(amended(catalog.domain, details=details), catalog.names, catalog.cells)


def _variant(catalog: Catalog, service: str, random: Random) -> Catalog:
    changed: dict[str, Column] = {}
    for key, column in (catalog.domain.slots | catalog.domain.facts).items():
        taken = {other.label for other in changed.values()}
        names = [
            name
            for name in _OTHER_NAMES.get(key, _OTHER_NAMES.get(f"{key}:{service[:-2]}", []))
            if name not in taken
        ]
        if names and random.random() < 0.75:
            column = amended(column, label=random.choice(names), nouns=[])
        if column.kind == "people" and random.random() < 0.3:
            column = amended(column, kind="number")
        if column.kind == "number" and random.random() < 0.3:
            column = amended(column, match="equal")
        changed[key] = column
    renamed = Catalog(catalog.domain.with_columns(changed), catalog.names, catalog.cells)
    rows = range(len(catalog))
    return renamed.subset(random.sample(rows, min(len(rows), 40))) if random.random() < 0.15 else renamed


_HEADERS: Mapping[str, str] = tomllib.loads(
    Path(__file__).with_name("headers.toml").read_text(encoding="utf-8")
)
_OTHER_NAMES = {key: names.split(", ") for keys, names in _HEADERS.items() for key in keys.split()}
