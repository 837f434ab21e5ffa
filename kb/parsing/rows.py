"""What people put among a table's rows for its readers: units, section headings, summaries and footnotes."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from math import isclose
from statistics import fmean, median

from dqchat.kb.parsing.moments import parse_date, parse_days, parse_times
from dqchat.kb.parsing.numbers import UNITS, parse_measure, parse_number
from dqchat.kb.text import fold

SECTION = "section"  # the header of the column that headings make

_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    **dict.fromkeys(["total", "totals", "totaux", "subtotal", "sum", "somme", "summe"], sum),
    **dict.fromkeys(["average", "avg", "mean", "moyenne"], fmean),
    **dict.fromkeys(["min", "minimum", "lowest", "cheapest"], min),
    **dict.fromkeys(["max", "maximum", "highest"], max),
    "median": median,
    "count": len,
}
_STATISTIC = re.compile(rf"\b({'|'.join(_STATISTICS)})\b")
_WORD = re.compile(r"\w+")
_HEADING_MARKS = "-=*#_:— "
_NOTED_LINES = 9

Row = Sequence[str]
Rows = dict[int, Row]  # by line


def tidy(
    columns: Sequence[str], rows: Rows, *, is_sheet: bool
) -> tuple[tuple[str, ...], Rows, list[tuple[int, str]]]:
    """The headers, the rows that stand for things, and by line what was made of the others.

    Only a sheet has headings and days that are left out. JSON and databases have gaps for other reasons.
    """
    first, top = next(iter(rows.items()))
    if len(rows) > 1 and _is_units(top):
        units = (cell.strip("()[] -") for cell in top)
        columns = [f"{name} ({unit})" if unit else name for name, unit in zip(columns, units, strict=True)]
        del rows[first]
    labels = {line: label for line, row in rows.items() if is_sheet and (label := _lone_cell(row))}
    asides = _summaries(rows, labels, columns)
    asides |= _footnotes([line for line in rows if line not in asides], rows)
    rows = {line: row for line, row in rows.items() if line not in asides} if asides else rows
    headings = _headings(rows, {line: label for line, label in labels.items() if line in rows})
    notes = _noted(asides, "this is a total or a footnote, and not a row")
    notes += _noted(set(headings), "this is a heading, and not a row")
    if len(headings) > 1 and next(iter(rows)) in headings and SECTION not in map(fold, columns):
        columns, section = [*columns, SECTION], ""
        for line, row in rows.items():
            section = headings.get(line, section)
            rows[line] = (*row, section)
    rows = {line: row for line, row in rows.items() if line not in headings} if headings else rows
    if dittos := _dittos(rows) if is_sheet else {}:
        notes.append((min(dittos), f"an empty {columns[0]!r} is taken to repeat the one above"))
    return tuple(columns), rows | dittos, sorted(notes)


def _noted(lines: set[int], note: str) -> list[tuple[int, str]]:
    return [(line, note) for line in sorted(lines)[:_NOTED_LINES]]


def _is_units(row: Row) -> bool:
    """Whether the row under the header is like ",£,kg,(per night),-"."""
    measures = (parse_measure(fold(text)) for cell in row if (text := cell.strip("()[] -")))
    return not row[0].strip() and all(m.currency or m.per or m.unit in UNITS.values() for m in measures)


def _lone_cell(row: Row) -> str:
    """A row's first cell, if it has other cells and they are all empty."""
    return row[0].strip() if len(row) > 1 and not row[1].strip() and not "".join(row[2:]).strip() else ""


def _headings(rows: Rows, labels: dict[int, str]) -> dict[int, str]:
    """Which lone cells head a section. The others are things of which only the name is known."""
    if not labels or 2 * len(labels) > len(rows):
        return {}
    above_rows = {line for line, below in pairwise(rows) if line in labels and below not in labels}
    is_sectioned = next(iter(rows)) in labels and len(above_rows) > 1
    return {
        line: bare
        for line, label in labels.items()
        if (bare := label.strip(_HEADING_MARKS)) != label or (is_sectioned and line in above_rows)
    }


def _summaries(rows: Rows, labels: dict[int, str], columns: Sequence[str]) -> set[int]:
    """The rows that sum others up. "Max" and "Total Fitness" may be names, so their figures are checked."""
    last = next(reversed(rows))
    claims = dict(_claims(rows, set(_WORD.findall(fold(" ".join([*columns, *labels.values()])))), last))
    if last not in claims and len(rows) > 2 and not rows[last][0].strip() and _are_figures(rows[last]):
        claims[last] = ("total", False)
    if not claims:
        return set()
    things = [row for line, row in rows.items() if line not in claims and line not in labels]
    overall = cache(partial(_worked_out, things))
    found: set[int] = set()
    section: list[Row] = []
    for line, row in rows.items():
        if line not in claims:
            section = [] if line in labels else section
            section.append(row)
            continue
        word, is_sure = claims[line]
        statistic = _STATISTICS[word]
        slack = 0.02 if statistic is fmean else 1e-9  # a mean is rounded
        agreeing = [
            any(
                isclose(stated, value, rel_tol=slack)
                for value in (*overall(statistic, place), *_worked_out(section, statistic, place))
            )
            for place in range(len(row))
            for stated in _figures([row], place)
        ]
        # Some row is always the highest, so it takes more to believe that one.
        is_doubtful = statistic in (min, max) and not (all(agreeing) and (len(claims) > 1 or line == last))
        # A lone "Total" in the middle of a list, which adds nothing up, is a brand.
        is_listed = agreeing and line + 1 in rows and line + 1 not in claims and line + 1 not in labels
        if (is_sure and not is_listed) or (any(agreeing) and not is_doubtful):
            found.add(line)
        section = []
    return found


def _worked_out(rows: Sequence[Row], statistic: Callable[[list[float]], float], place: int) -> list[float]:
    figures = _figures(rows, place)
    return [statistic(figures)] if len(figures) > 1 else []


def _claims(rows: Rows, subjects: set[str], last: int) -> Iterator[tuple[int, tuple[str, bool]]]:
    """Each row of figures whose label names a statistic, with that word and whether it is all the label.

    Its other words must be `subjects`, as in "Average price" and not in "Mean Girls", but for a final total.
    """
    for line, row in rows.items():
        label = row[0] or next(filter(None, row))
        if (word := _STATISTIC.search(label.lower())) and _are_figures(row[row.index(label) + 1 :]):
            bare = re.sub(r"^(grand |sub-|sous-)| general| ?[:(].*", "", fold(label))
            statistic = _STATISTICS[word[0]]
            if set(_WORD.findall(bare)) <= {word[0], *subjects} or (line == last and statistic is sum):
                yield line, (word[0], bare == word[0] and statistic not in (min, max))


def _are_figures(cells: Row) -> bool:
    return all(fold(cell) in ("", "-", "n/a") or parse_number(cell) for cell in cells)


def _figures(rows: Sequence[Row], place: int) -> list[float]:
    return [next(iter(number.readings.values())) for row in rows if (number := parse_number(row[place]))]


def _footnotes(lines: list[int], rows: Rows) -> set[int]:
    """The last rows that are remarks, such as "Source: my notes" or "(3 rows)"."""
    found = set()
    while len(lines) > 1 and _is_footnote(rows[lines[-1]], after_gap=lines[-1] > lines[-2] + 1):
        found.add(lines.pop())
    return found


def _is_footnote(row: Row, *, after_gap: bool) -> bool:
    first, *rest = (cell.strip() for cell in row if cell.strip())
    if rest or len(row) == 1:
        return len(rest) == 1 and first.endswith(":")
    return after_gap or bool(re.search(r"^[#*(©]|: |^\d+ \w+$|\.$|( \S+){4}", first))


def _dittos(rows: Rows) -> Rows:
    """A rota gives each day once, in its first column. These are the rows below, with their day put in."""
    days = [row[0].strip() for row in rows.values()]
    given = list(filter(None, days))
    is_timed = len(given) < len(days) and all(
        any(":" in cell and parse_times(cell) for cell in row) for row in rows.values()
    )
    if not (
        given
        and days[0]
        and len(set(given)) == len(given) <= 0.7 * len(days)
        and sum(bool(day and not below) for day, below in pairwise(days)) > 1
        and all(parse_days(day) or (is_timed and parse_date(day)) for day in given)
    ):
        return {}
    dittos: Rows = {}
    latest = ""
    for (line, row), day in zip(rows.items(), days, strict=True):
        latest = day or latest
        if not day:
            dittos[line] = (latest, *row[1:])
    return dittos
