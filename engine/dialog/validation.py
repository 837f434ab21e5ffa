"""Keeping what cannot be booked out of the dialog, and saying why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal, NamedTuple

from dqchat.engine.dialog.wording import Wording
from dqchat.engine.understanding.reading import AGREEING, Act, Mention, Reading, Role
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, NIGHTS, Column, Domain
from dqchat.kb.errors import InputError
from dqchat.kb.query import Constraint

MAX_DAYS_AHEAD = 5 * 366
MAX_PEOPLE = 10_000
MAX_NIGHTS = 366
LONGEST_QUOTE = 60

Kind = Literal["lacking", "unplaced", "impossible", "currency", "alternative", "past", "far", "out_of_range"]


class Fault(NamedTuple):
    kind: Kind
    mention: Mention


class Screened(NamedTuple):
    reading: Reading
    faults: tuple[Fault, ...]


def screen(reading: Reading, domain: Domain, today: date) -> Screened:
    """A wish that cannot be used becomes INVALID, and a turn with any fault agrees to nothing."""
    faults, mentions = [], []
    for mention in reading.mentions:
        if kind := _fault(mention, reading, domain, today):
            faults.append(Fault(kind, mention))
        mentions.append(
            replace(mention, role=Role.INVALID) if kind and mention.role == Role.WISH else mention
        )
    agreeing = {Act.YES} if reading.having(Role.ROW) else AGREEING
    acts = reading.acts - agreeing if faults else reading.acts
    return Screened(replace(reading, acts=acts, mentions=tuple(mentions)), tuple(faults))


def explain(fault: Fault, text: str, words: Wording, today: date) -> str:
    """`text` is the turn in which the fault was found."""
    kind, mention = fault
    quote = text[mention.start : mention.end][:LONGEST_QUOTE] or str(mention.constraint.single or "")
    column = words.columns.get(mention.column)
    if column is None and kind not in ("lacking", "past"):
        kind = "unplaced"
    low, high = (column and limits(column)) or (0, 0)
    if kind == "impossible" and high and not isinstance(mention.constraint.single, str | None):
        kind = "out_of_range"
    return words(
        f"note.{kind}",
        value=quote,
        label=column and words.label(column.key),
        currency=column and column.currency,
        today=words.day(today),
        low=words.language.number(low),
        high=words.language.number(high, grouped=True),
    )


def stay_fault(wishes: Mapping[str, Constraint], words: Wording) -> str | None:
    """What is wrong with a stay that runs backwards or is too long."""
    arrival, departure = stay_dates(wishes) if words.domain.stay else (None, None)
    if not (arrival and departure):
        return None
    _, most = limits(words.columns[NIGHTS]) or (1, MAX_NIGHTS)
    if 0 < (departure - arrival).days <= most:
        return None
    key = "say.backwards" if departure <= arrival else "say.too_long"
    return words(key, arrival=words.day(arrival), departure=words.day(departure), most=int(most))


def asked_keys(asked: Sequence[str], domain: Domain) -> tuple[str, ...]:
    """A request may name a column by its key or by its header."""
    columns = domain.columns | domain.details
    keys = {column.column: key for key, column in columns.items()} | {key: key for key in columns}
    if unknown := [name for name in asked if name not in keys and name != domain.name]:
        raise InputError(f'"asked" names {unknown[0][:60]!r}, and the columns are {", ".join(columns)}')
    return tuple(keys[name] for name in asked if name in keys)


def limits(column: Column) -> tuple[float, float] | None:
    if column.kind == "time":  # its limits are only the usual hours
        return None
    return column.limits or ((1, MAX_PEOPLE) if column.kind == "people" else None)


def _fault(mention: Mention, reading: Reading, domain: Domain, today: date) -> Kind | None:
    match mention.role:
        case Role.LACKING:
            return "lacking"
        case Role.UNPLACED:
            return "unplaced"
        case Role.INVALID:
            return mention.fault or "impossible"
        case Role.WISH:
            return next(_wish_faults(mention, reading, domain, today), None)
    return None


def _wish_faults(mention: Mention, reading: Reading, domain: Domain, today: date) -> Iterator[Kind]:
    key, wish = mention.column, mention.constraint
    column = domain.details.get(key) or domain.columns[key]
    values = [value for value in (*wish.any_of, wish.low, wish.high) if value is not None]
    if bounds := limits(column):
        low, high = bounds
        if any(not isinstance(value, str) and not low <= value <= high for value in values):
            yield "out_of_range"
    if column.kind == "date" and key in domain.details:
        days = [date.fromisoformat(str(value)) for value in values]
        if domain.stay and ARRIVAL not in reading.wishes:  # "three nights until Friday" may have begun
            days += filter(None, stay_dates(reading.wishes))
        if any((day - today).days > MAX_DAYS_AHEAD for day in days):
            yield "far"
        if any(day < today for day in days):
            yield "past"
