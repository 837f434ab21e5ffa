"""A column of numbers, or of ranges of them, in one currency and unit and with one decimal mark."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping
from math import inf
from typing import Any

from msgspec.structs import replace

from dqchat.kb.domain import Column
from dqchat.kb.errors import InputError
from dqchat.kb.index import Cell, Range
from dqchat.kb.parsing.headers import measure_of, sort_of
from dqchat.kb.parsing.numbers import (
    MONEY,
    Measure,
    WrittenNumber,
    base_of,
    decimal_mark,
    parse_number,
    size_of,
    split_range,
)
from dqchat.kb.query import plain
from dqchat.kb.table import Table

_ZEROS = ("free", "gratuit", "none", "studio", "direct", "nonstop")
_PLAIN = re.compile(rf"[\d.,{MONEY} ]*")  # quickly seen to be no range
_STRICT = re.compile("under|over|[<>](?!=)", re.IGNORECASE)
_BOOKED_UP = ("full", "sold out", "fully booked", "complet")  # no places left

Values = Mapping[str, Cell]  # by the cell's text. A text that is left out is unknown


def ranges_in(counts: Counter[str], least: float = 0.5) -> dict[str, tuple[str, str]]:
    """The ends of each range, if they are this share of the figures. A stray one among numbers is unknown."""
    ranges = {text: ends for text in counts if not _PLAIN.fullmatch(text) and (ends := split_range(text))}
    figures = ranges and sum(count for text, count in counts.items() if any(map(str.isdigit, text)))
    return ranges if figures and sum(map(counts.__getitem__, ranges)) >= least * figures else {}


def ranges_of(column: Column, counts: Counter[str]) -> dict[str, tuple[str, str]]:
    """Those to read. A range of prices does not say whether a row is within a budget, so it is unknown."""
    if column.kind == "people":
        return ranges_in(counts, 0)
    ranges = ranges_in(counts)
    return {} if _is_priced(column) or not set(MONEY).isdisjoint("".join(ranges)) else ranges


def _is_priced(column: Column) -> bool:
    currency = measure_of(column.column).currency or column.currency
    return bool(currency) or sort_of(column.column, "number").key == "price"


def read_ranges(
    table: Table, column: Column, counts: Counter[str], ranges: Mapping[str, tuple[str, str]]
) -> tuple[Column, Values]:
    """Each end is read as a cell would be. A capacity goes by the higher, and a band by the lower."""
    cells = [cell for cell in zip(table.lines, table.texts(column.column), strict=True) if cell[1] in counts]
    lines, ends = zip(*((n, end) for n, text in cells for end in ranges.get(text, [text])), strict=True)
    of_ends = dataclasses.replace(table, columns=(column.column,), lines=lines, rows=[[end] for end in ends])
    column, read = read_numbers(of_ends, column, Counter(filter(None, ends)))
    values: dict[str, Any] = dict(read)
    for text, (low, high) in ranges.items():
        if column.kind != "number":
            values[text] = read[(high or low) if column.kind == "people" else (low or high)]
        elif (span := Range(values.get(low, -inf), values.get(high, inf))).low < span.high:
            strict = column.label == "age range" and _STRICT.match(text)  # a five-year-old is not "under 5"
            values[text] = Range(span.low + 1, span.high - 1) if strict else span
    return column, values


def read_numbers(table: Table, column: Column, counts: Counter[str]) -> tuple[Column, Values]:
    header, stated, money = column.column, measure_of(column.column), _is_priced(column)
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
    zeros = _BOOKED_UP + _ZEROS if column.kind == "people" else _ZEROS
    values: dict[str, float] = {text: 0.0 for text in counts if text.lower() in zeros}
    for text, number in written.items():
        if number.is_ambiguous and mark is None:
            low, high = sorted(number.readings.values(), key=abs)
            raise table.fault(header, text, f"could be a decimal or thousands; write {low:.4f} or {high:.0f}")
        value = number.readings.get(mark or ".", next(iter(number.readings.values())))
        value *= max(number.measure.scale, stated.scale) * size_of(number.measure.unit or measure.unit)
        values[text] = value = float(f"{value / size_of(measure.unit):.15g}")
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
        common[part] = chosen = fixed or min(given.values(), key=size_of, default=getattr(column, part))
        # A bare number takes the column's measure. But a word that few prices bear is not the others'.
        is_rare = not fixed and 2 * sum(counts[text] for text in given) <= counts.total()
        is_odd = is_rare and (part == "per" or (part == "unit" and common["currency"]))
        for text, said in given.items():
            if is_odd or base_of(said) != base_of(chosen):
                others = "not" if said == chosen else f"{word} {chosen}"
                raise table.fault(header, text, f"is {word} {said}, and the column is {others}; use one unit")
    return Measure(common["currency"], common["unit"], common["per"])
