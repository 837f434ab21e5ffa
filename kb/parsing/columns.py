"""A column's cells as values of its kind. What one cell means may depend on the others."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from dqchat.kb.availability import WEEKDAYS, weekday
from dqchat.kb.domain import Column, Kind
from dqchat.kb.errors import InputError
from dqchat.kb.index import Cell
from dqchat.kb.parsing.figures import Values, ranges_of, read_numbers, read_ranges
from dqchat.kb.parsing.moments import parse_date, parse_days, parse_serial, parse_times
from dqchat.kb.parsing.numbers import (
    MONEY,
    UNITS,
    Measure,
    parse_number,
    split_range,
)
from dqchat.kb.table import Table
from dqchat.kb.text import fold

BLANKS = frozenset(
    {"", "-", "--", "?", "n/a", "na", "n.a.", "nan", "null", "\\n", "unknown", "inconnu", "tbc", "tbd", "tba"}
    | {"#n/a", "#value!", "#ref!", "#div/0!", "#name?"}
)
_TICKS = frozenset("✓✔☑✅√🗸●•👍+")
_FLAGS = {
    **dict.fromkeys(
        ["yes", "y", "true", "t", "oui", "o", "vrai", "ja", "si", "wahr", "1", "1.0", "1,0"], True
    ),
    **dict.fromkeys(["no", "n", "false", "f", "non", "faux", "nein", "falsch", "0", "0.0", "0,0"], False),
    **dict.fromkeys(["x", "[x]", "☒", *_TICKS], True),
    **dict.fromkeys(["[ ]", *"☐❌❎✗✘×✖✕👎"], False),
}
_CODE = re.compile(r"0\d[\d ]*|\+\d{7,}|\d{13,}|\d+[A-Za-z]|[A-Za-z]{1,3}-?\d+|\d+-(0\d+|\d{2,}[1-46-8])")
_AND = re.compile(" (?:[&+]|and|et) ")
_NOTED_CELLS = 5
_TELLING_CELLS = 100  # so many distinct cells show a column's kind
_EXPECTED = {"flag": "is neither yes nor no", "date": "is not a date", "time": "is not a time"}


class ReadColumn(NamedTuple):
    column: Column  # with the currency, unit and period that its cells state
    cells: list[Cell]
    notes: list[str]


def filled(texts: Iterable[str]) -> Counter[str]:
    """How often each cell occurs, leaving out those that stand for no value."""
    return Counter({t: n for t, n in Counter(texts).items() if len(t) > 9 or fold(t) not in BLANKS})


def kind_of(cells: Counter[str]) -> Kind:
    """What most of a column's cells look like. A few stray words do not make numbers a category."""
    counts = Counter(dict(list(cells.items())[:: len(cells) // _TELLING_CELLS + 1]))

    def share(texts: Iterable[str]) -> float:
        return sum(counts[text] for text in texts) / counts.total()

    if not counts:
        return "text"
    numbers = {text: number for text in counts if (number := parse_number(text))}
    marks = [text for text in counts if _mark(text) in _FLAGS]
    if share(marks) == 1 or (share(marks) >= 0.75 and not numbers):
        return "flag"
    if share(filter(parse_date, counts)) > 0.5:
        return "date"
    if share(filter(parse_times, counts)) > 0.5:
        return "time"
    if share(filter(parse_days, counts)) > 0.5:
        return "list"
    units = {number.measure.unit for number in numbers.values()}
    measured = {text for text, number in numbers.items() if number.measure != Measure()}
    codes = filter(_CODE.fullmatch, counts.keys() - measured)
    if len(units - {"", *UNITS.values()}) < 2 and share(codes) < 0.1:
        ranges = {text: ends for text in counts.keys() - numbers.keys() if (ends := split_range(text))}
        prices = [text for text in ranges if set(text) & set(MONEY)]
        # "Under 5", "5-11" and "Adults" are groups, and so are "Under 10" and "Under 12" alone.
        is_scale = any(map(all, ranges.values())) and share({*numbers, *ranges}) == 1
        if is_scale or share({*numbers, *prices}) > 0.5 or (share(numbers) == 0.5 and units == {""}):
            return "number"
    return "list" if _separator(cells) else "category"


def is_figure(text: str) -> bool:
    """Whether a cell is a number with no unit, or something like one: "10-20", "from 15"."""
    number = parse_number(text, is_amount=True)
    return not number.measure.unit if number else bool(split_range(text) or re.match("~ ?\\S?\\d", text))


def read_column(table: Table, column: Column, *, closing: bool = False) -> ReadColumn:
    """`closing` takes the end of hours such as "9:00-17:00", and not their start."""
    texts = table.texts(column.column)
    counts = filled(texts)
    values: Values
    ranges: dict[str, tuple[str, str]] = {}
    if column.kind in ("number", "people") or (column.bands and kind_of(counts) == "number"):
        ranges = ranges_of(column, counts)
        column, values = (
            read_ranges(table, column, counts, ranges) if ranges else read_numbers(table, column, counts)
        )
    elif column.kind == "flag":
        values = _flags(table, column.column, counts)
    elif column.kind == "date":
        values = _dates(table, column.column, counts)
    elif column.kind == "time":
        values = {text: times[-closing] for text in counts if (times := parse_times(text, sure=True))}
    elif column.kind == "text":
        values = {text: text for text in counts}
    else:
        values = _categories(column, counts)
    if column.required and "" in texts:
        raise InputError(f"this row has no {column.label}", table.path, table.lines[texts.index("")])
    unread = [
        (line, text)
        for line, text in zip(table.lines, texts, strict=True)
        if text in counts and text not in values
    ]
    fault = _EXPECTED.get(column.kind, "is not a number")
    notes = [
        f"{table.path}, line {line}: {text[:60]!r} in the column {column.column!r} {fault}, so it is unknown"
        for line, text in unread[:_NOTED_CELLS]
    ]
    if more := [str(line) for line, _ in unread[_NOTED_CELLS:]]:
        notes.append(
            f"{table.path}: so are {len(more):,} more of its cells, from line {', '.join(more[:20])}"
        )
    spans = [text for text in ranges if text in values]
    notes += [str(table.fault(column.column, text, "is read as a range")) for text in spans[:1]]
    return ReadColumn(column, [*map(values.get, texts)], notes)


def _mark(text: str) -> str:
    """A yes or no without a remark after it, as in "Yes (free)". Any ring is an o."""
    return re.sub("^[○◯〇]$", "o", re.sub(r"(?<=[a-z]{2})( ?[(,:]| - ).*", "", fold(text)))


def _flags(table: Table, header: str, counts: Counter[str]) -> Values:
    marks = {text: mark for text in counts if (mark := _mark(text)) in _FLAGS}
    used, meaning = set(marks.values()), dict(_FLAGS)
    if used & _TICKS:
        meaning |= {"x": False, "o": False}
    elif "x" in used and len(used) > 1 and ("o" in used or all(meaning[mark] for mark in used)):
        cross, other = (next(t for t, m in marks.items() if (m == "x") == is_x) for is_x in (True, False))
        raise table.fault(header, cross, f"could be yes or no beside {other!r}; write yes and no")
    values = {text: meaning[mark] for text, mark in marks.items()}
    # Where rows are only ever ticked, those left empty are not.
    return values | {"": False, "-": False} if len(used) == 1 and used <= {"x", *_TICKS} else values


def _dates(table: Table, header: str, counts: Counter[str]) -> Values:
    written = {text: readings for text in counts if (readings := parse_date(text) or parse_serial(text))}
    proven = {order for readings in written.values() if len(readings) == 1 for order in readings}
    values = {}
    for text, readings in written.items():
        days = sorted({day for order, day in readings.items() if len(proven) != 1 or order in proven})
        if len(days) > 1:
            raise table.fault(
                header, text, f"could have the day or the month first; write {' or '.join(days)}"
            )
        values[text] = days[0]
    return values


def _categories(column: Column, counts: Counter[str]) -> Values:
    """Each cell's values, with the commonest spelling standing for all that fold alike."""
    known = [*column.others, *(word for group in column.synonyms for word in group)]
    separator = _separator(counts, known, sure=column.kind == "list")
    parts = {text: _split(text, separator) if separator else [text] for text in counts}
    # "Thai & Greek" is two values where each is also known alone, and "Fish & Chips" is one.
    alone = cache(lambda: {*map(fold, known), *(fold(part) for split in parts.values() for part in split)})
    for text in filter(_AND.search, counts):
        pieces = [piece for part in parts[text] for piece in _AND.split(part)]
        parts[text] = pieces if alone().issuperset(map(fold, pieces)) else parts[text]
    if column.kind == "list":
        names = {weekday(part): part for split in parts.values() for part in split}
        usual = [names.get(day, name[:3].title()) for day, (name, *_) in enumerate(WEEKDAYS)]
        parts |= {text: [usual[day] for day in days] for text in counts if (days := parse_days(text))}
    spellings: Counter[str] = Counter()
    for text, split in parts.items():
        for part in split:
            spellings[part] += counts[text]
    by_fold: dict[str, str] = {}
    spelled = {
        part: by_fold.setdefault(fold(part).rstrip(".") or part, part) for part, _ in spellings.most_common()
    }
    values = {text: tuple(dict.fromkeys(map(spelled.__getitem__, split))) for text, split in parts.items()}
    return {
        text: held[0] if len(held) == 1 and column.kind != "list" else held for text, held in values.items()
    }


def _separator(texts: Collection[str], known: Collection[str] = (), *, sure: bool = False) -> str:
    """The pattern that parts a cell's values, or "" where "Washington, DC" is one value."""
    if any(";" in text or "|" in text for text in texts):
        return "[;|]"
    separator = r",(?!\d{3})|(?<=[^\W\d]{3}) ?/ ?(?=[^\W\d]{3})"
    several = [parts for text in texts if len(parts := _split(fold(text), separator)) > 1]
    if sure or not several:
        return separator if sure else ""
    # The values of a list also stand alone, or first in one cell and later in another.
    alone = set(map(fold, [*texts, *known]))
    firsts, laters = {parts[0] for parts in several}, {part for parts in several for part in parts[1:]}
    shared = (firsts | laters) & alone | firsts & laters
    listed = sum(not shared.isdisjoint(parts) for parts in several)
    return separator if listed >= max(len(several) / 2, 0 if known else len(texts) / 10) else ""


def _split(text: str, separator: str) -> list[str]:
    if text[:1] + text[-1:] in ("[]", "{}"):  # as a program prints a list
        text = re.sub("[\"']", "", text[1:-1])
    return [part for piece in re.split(separator, text) if (part := piece.strip())]
