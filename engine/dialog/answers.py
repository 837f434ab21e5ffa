"""What the table says in answer to a question. Each answer is a function of its arguments alone."""

from collections.abc import Sequence
from itertools import islice

from dqchat.engine.dialog.language import capitalized
from dqchat.engine.dialog.outcome import Listing
from dqchat.engine.dialog.wording import WANTED, Wishes, Wording, in_order
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import LENGTH
from dqchat.kb.index import values_in
from dqchat.kb.query import Constraint, Order, Query
from dqchat.kb.search import Relaxation

MOST_LISTED = 5
MOST_PAGED = 1_000  # the rows that "show me more" can go through
MOST_VALUES = 40
MOST_LABELS = 8
ROOMS = "rooms"  # the detail by which the price of a stay is multiplied
_ORDERED = ("number", "date", "time", "people")


def fact(words: Wording, row: int, key: str, wish: Constraint | None = None) -> str:
    """One cell of a row. With a `wish`, the question is whether the cell meets it."""
    column, cell, name = words.columns[key], words.catalog.cell(row, key), words.name(row)
    hours = words.domain.hours
    if column.kind == "flag":
        told = words.of_column("fact", "no_flag" if cell is False else "flag", key, name=name)
        return _yes_or_no(words, None if cell is None else bool(cell), told, row)
    if cell is None:
        return words("answer.unknown", name=name, label=words.label(key))
    if hours and key in (hours.days, hours.opens, hours.closes):
        told = opening_hours(words, row)
    else:
        told = words.of_column("fact", column.kind, key, name=name, value=words.cell(row, key))
    return _yes_or_no(words, words.catalog.meets(row, key, wish), told, row) if wish else told


def total(words: Wording, row: int, details: Wishes) -> str:
    """The price of a whole stay or hire, or "" where there is none or it is a single night."""
    if LENGTH in details and LENGTH in words.domain.details and words.price and not words.domain.stay:
        rate, length = words.catalog.cell(row, words.price), details[LENGTH].single
        if isinstance(rate, int | float) and isinstance(length, int | float):
            whole = words.money(words.price, rate * length)
            return words("answer.total_for", total=whole, length=words.wish(LENGTH, details[LENGTH]))
    arrival, departure = stay_dates(details)
    nights = (departure - arrival).days if arrival and departure else 0
    price = words.catalog.stay_price(row, nights) if nights > 1 else None
    if price is None or not words.domain.stay:
        return ""
    rooms = details[ROOMS].single if ROOMS in details else None
    key = "answer.total_rooms" if ROOMS in words.domain.details and not rooms else "answer.total"
    return words(key, total=words.money(words.domain.stay.price, price * float(rooms or 1)))


def opening_hours(words: Wording, row: int) -> str:
    hours = words.domain.hours
    keys = (hours.days, hours.opens, hours.closes) if hours else ("", "", "")
    days, opens, closes = (key and words.cell(row, key) for key in keys)
    parts = [words("grammar.days", names=days)] if days else []
    if opens or closes:
        key = "hours" if opens and closes else "opens" if opens else "closes"
        parts.append(words(f"grammar.{key}", low=opens, high=closes))
    return (
        words(
            "answer.open" if words.domain.name else "answer.runs", name=words.name(row), when=", ".join(parts)
        )
        if parts
        else ""
    )


def availability(words: Wording, row: int, details: Wishes) -> str:
    """Whether a row is open on a date, or at a time."""
    if hours := opening_hours(words, row):
        return _yes_or_no(words, words.catalog.available(row, details), hours, row)
    return words("answer.not_known")


def unavailable(words: Wording, row: int) -> str:
    """Why a row cannot be booked on the details given."""
    if words.domain.stay:
        return words("note.full", name=words.name(row))
    shut = words("note.closed" if words.domain.name else "note.not_running", name=words.name(row))
    return f"{shut} {opening_hours(words, row)}"


def describe(words: Wording, row: int) -> str:
    """All that the table has on a row, but for what the row lacks."""
    keys = _held(words, row, list(words.domain.columns))
    return words("answer.described", name=words.name(row), about=words.about(row, keys=keys))


def count(words: Wording, query: Query) -> str:
    matches = words.catalog.count(query)
    if not any(query.constraints.values()):
        return words("answer.count_all", value=matches)
    return words("answer.count", value=matches, wishes=words.wishes(query.constraints))


def listing(words: Wording, rows: Sequence[int], query: Query, keys: Sequence[str] | None = None) -> Listing:
    """Rows as lines and as a table. Without `keys`, they show what differs among the usual columns."""
    catalog = words.catalog
    names = [catalog.name(row) if words.domain.name else capitalized(words.name(row)) for row in rows]
    named = words.domain.name or len(set(names)) > 1
    if keys is None:
        usual = {key for row in rows for key in words.telling(row, query)}
        shown = {*_differing(words, rows, list(usual)), words.price} if len(rows) > 1 else usual
        keys = [key for key in words.domain.columns if key in shown] or list(words.domain.search)
    lines = (
        words(
            "answer.listed" if named else "answer.listed_unnamed",
            number=number,
            name=name,
            about=words.about(row, keys=keys if len(rows) <= 2 else _held(words, row, keys)) or "–",
        )
        for number, (row, name) in enumerate(zip(rows, names, strict=True), 1)
    )
    headings = (words("answer.name"), *(capitalized(words.label(key)) for key in keys))
    cells = tuple(
        (name, *(words.cell(row, key) for key in keys)) for row, name in zip(rows, names, strict=True)
    )
    return Listing(headings, tuple(rows), cells, tuple(lines))


def comparison(words: Wording, rows: Sequence[int], keys: Sequence[str] = ()) -> Listing:
    """Rows side by side under `keys`, or else wherever they differ."""
    plain = [key for key, column in words.domain.columns.items() if column.kind != "text"]
    return listing(words, rows, Query(), keys or _differing(words, rows, plain) or plain)


def extreme(words: Wording, rows: Sequence[int], order: Order) -> int | None:
    """Which of some rows comes first in an order, if the table says."""
    cells = {row: held for row in rows if (held := values_in(words.catalog.cell(row, order.column)))}
    pick = max if order.descending else min
    return pick(cells, key=lambda row: pick(cells[row]), default=None)


def values(words: Wording, key: str, query: Query | None = None) -> str:
    """What a column holds, among the rows that meet the rest of the query if there are any."""
    catalog, column = words.catalog, words.columns[key]
    rest = Query({k: wish for k, wish in query.constraints.items() if k != key} if query else {})
    rest = rest if catalog.count(rest) else Query()
    if column.kind == "flag":
        having = catalog.count(Query({**rest.constraints, key: WANTED}))
        return words("answer.share", value=having, total=catalog.count(rest), wishes=words.wish(key, WANTED))
    if column.kind == "text":
        return words("answer.no_row_yet")
    if not (counts := catalog.values(key, rest)):
        return words("answer.not_known")
    if column.kind in _ORDERED and len(counts) > 1:
        ends = {
            name: end
            for name, end in zip(("low", "high"), catalog.extent(key, rest), strict=True)
            if end is not None
        }
        return words.of_column("range", "any", key, **words.ends(key, ends))
    named = in_order((words.value(key, value) for value in islice(counts, MOST_VALUES)), column.bands)
    more = [words("grammar.more", value=len(counts) - MOST_VALUES)] if len(counts) > MOST_VALUES else []
    names = words.listing([*named, *more])
    return words("answer.values", label=words.label(key), names=names)


def searchable(words: Wording) -> str:
    """The labels of the columns to search by."""
    labels = [words.topic(key) for key in words.domain.search]
    more = [words("grammar.more", value=len(labels) - MOST_LABELS)] if len(labels) > MOST_LABELS + 1 else []
    return words.listing([*labels[:MOST_LABELS], *more] if more else labels)


def proposal(words: Wording, way: Relaxation, held: Wishes | None = None) -> str:
    """What to give up, or stretch, in order to find something."""
    keys = [key for key, wish in way.items() if not wish]
    given_up = (
        words.wishes({key: held[key] for key in keys}) if held else words.listing(map(words.topic, keys))
    )
    changes = [words("grammar.give_up", wishes=given_up)] if given_up else []
    changes += [words("grammar.loosen", wishes=loosened)] if (loosened := words.wishes(way)) else []
    return words("say.propose", changes=words.listing(changes))


def _yes_or_no(words: Wording, holds: bool | None, told: str, row: int) -> str:
    if not told.startswith(words.name(row)):
        told = told[0].lower() + told[1:]
    return words("answer." + {True: "yes", False: "no", None: "unknown_flag"}[holds], told=told)


def _held(words: Wording, row: int, keys: Sequence[str]) -> list[str]:
    """Without the flags that a row lacks, which would drown the rest."""
    return [key for key in keys if words.catalog.cell(row, key) is not False]


def _differing(words: Wording, rows: Sequence[int], keys: Sequence[str]) -> list[str]:
    return [key for key in keys if len({words.catalog.cell(row, key) for row in rows}) > 1]
