"""A column's cells as values of its kind. What one cell means may depend on the others."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from dqchat.kb.availability import WEEKDAYS, weekday
from dqchat.kb.domain import Column, Kind
from dqchat.kb.errors import InputError
from dqchat.kb.index import Cell
from dqchat.kb.parsing.headers import measure_of, sort_of
from dqchat.kb.parsing.moments import parse_date, parse_days, parse_serial, parse_times
from dqchat.kb.parsing.numbers import (
    MONEY,
    MULTIPLES,
    UNITS,
    Measure,
    WrittenNumber,
    decimal_mark,
    parse_number,
)
from dqchat.kb.query import plain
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
_ZEROS = ("free", "gratuit", "none", "studio", "direct", "nonstop")
_RANGE = re.compile(r"(?:from |[<>~≤≥] ?)?\D{0,4}\d[\d.,]*k? ?(?:\+|(?:-|to) ?\D{0,4}\d[\d.,]*k?)?\D{0,8}")
_CODE = re.compile(r"0\d[\d ]*|\+\d{7,}|\d{13,}|\d+[A-Za-z]|[A-Za-z]{1,3}-?\d+")
_AND = re.compile(" (?:[&+]|and|et) ")
_NOTED_CELLS = 5
_TELLING_CELLS = 100  # so many distinct cells show a column's kind
_EXPECTED = {"flag": "is neither yes nor no", "date": "is not a date", "time": "is not a time"}

Values = Mapping[str, Cell]  # by the cell's text. A text that is left out is unknown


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
        ranges = [t for t in counts if _RANGE.fullmatch(fold(t)) and (set(t) & set(MONEY))]
        if share({*numbers, *ranges}) > 0.5 or (share(numbers) == 0.5 and units == {""}):
            return "number"
    return "list" if _separator(cells) else "category"


def is_figure(text: str) -> bool:
    """Whether a cell is a number with no unit, or something like one: "10-20", "from 15"."""
    number = parse_number(text, is_amount=True)
    return (
        not number.measure.unit
        if number
        else bool(_RANGE.fullmatch(fold(text)) and not _CODE.fullmatch(text))
    )


def read_column(table: Table, column: Column, *, closing: bool = False) -> ReadColumn:
    """`closing` takes the end of hours such as "9:00-17:00", and not their start."""
    texts = table.texts(column.column)
    counts = filled(texts)
    values: Values
    if column.kind in ("number", "people") or (column.bands and kind_of(counts) == "number"):
        column, values = _numbers(table, column, counts)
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


def _numbers(table: Table, column: Column, counts: Counter[str]) -> tuple[Column, Values]:
    header, stated = column.column, measure_of(column.column)
    money = bool(stated.currency or column.currency) or sort_of(header, "number").key == "price"
    written = {text: number for text in counts if (number := parse_number(text))}
    if any(n.measure.unit for n in written.values()) and (
        money or any(n.measure.scale > 1 or n.measure.currency for n in written.values())
    ):
        written = {text: number for text in written if (number := parse_number(text, is_amount=True))}
    shown = replace(column, currency=table.currency) if money and table.currency else column
    measure = _common_measure(table, shown, written, counts)
    money = money or bool(measure.currency)
    mark = decimal_mark(written.values(), money=money, usual="." if table.delimiter == "," else None)
    # The domain's figures are in its own currency.
    if column.currency and measure.currency != column.currency:
        column = replace(column, levels={}, limits=None)
    values: dict[str, float] = {text: 0.0 for text in counts if text.lower() in _ZEROS}
    for text, number in written.items():
        if number.is_ambiguous and mark is None:
            low, high = sorted(number.readings.values(), key=abs)
            raise table.fault(header, text, f"could be a decimal or thousands; write {low:.4f} or {high:.0f}")
        value = number.readings.get(mark or ".", next(iter(number.readings.values())))
        value *= max(number.measure.scale, stated.scale) * _size(number.measure.unit or measure.unit)
        values[text] = value = float(f"{value / _size(measure.unit):.15g}")
        if column.limits and not column.limits[0] <= value <= column.limits[1]:
            raise table.fault(header, text, "is not between {:g} and {:g}".format(*column.limits))
    if column.kind not in ("number", "people"):
        # Cut the distinct numbers into equal parts, so that 1, 2 and 3 are cheap, moderate and expensive.
        levels = sorted(set(values.values()))
        band = {
            n: column.bands[int((place + 0.5) * len(column.bands) / len(levels))]
            for place, n in enumerate(levels)
        }
        return column, {text: band[value] for text, value in values.items()}
    unit = "" if measure.unit.startswith("/") else measure.unit  # "4.5/5" is told as 4.5
    column = replace(column, currency=measure.currency, unit=unit, per=measure.per)
    return column, {text: plain(value) for text, value in values.items()}


def _common_measure(
    table: Table, column: Column, written: Mapping[str, WrittenNumber], counts: Counter[str]
) -> Measure:
    """The one measure of a column. Its cells say it, or else its header, or else the domain."""
    header, common = column.column, {}
    stated = measure_of(header)
    if column.per and stated.per not in ("", column.per):
        raise InputError(f"the column {header!r} must be per {column.per}, not per {stated.per}", table.path)
    for part, word in (("currency", "in"), ("unit", "in"), ("per", "per")):
        given = {text: said for text, number in written.items() if (said := getattr(number.measure, part))}
        fixed = getattr(stated, part) or (column.per if part == "per" else "")
        common[part] = chosen = fixed or min(given.values(), key=_size, default=getattr(column, part))
        # A bare number takes the column's measure. But a word that few prices bear is not the others'.
        is_rare = not fixed and 2 * sum(counts[text] for text in given) <= counts.total()
        is_odd = is_rare and (part == "per" or (part == "unit" and common["currency"]))
        for text, said in given.items():
            if is_odd or _base(said) != _base(chosen):
                others = "not" if said == chosen else f"{word} {chosen}"
                raise table.fault(header, text, f"is {word} {said}, and the column is {others}; use one unit")
    return Measure(common["currency"], common["unit"], common["per"])


def _base(unit: str) -> str:
    return MULTIPLES.get(unit, (unit, 1))[0]


def _size(unit: str) -> int:
    return MULTIPLES.get(unit, (unit, 1))[1]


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
