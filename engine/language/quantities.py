"""Every number, date, time and head count that a turn may hold, for a reader to choose from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from enum import StrEnum
from functools import partial
from itertools import pairwise
from typing import Any, Literal

from dqchat.engine.language.amounts import find_amounts, heads_in_rooms, read_change, read_duration
from dqchat.engine.language.date_lists import DateList
from dqchat.engine.language.date_phrases import DatePhrase
from dqchat.engine.language.dates import place, place_all, place_period, stays_among
from dqchat.engine.language.numbers import PHONE, read_link
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.times import Clock, find_clocks
from dqchat.engine.language.tokens import Span, Token, Words, scan, tokenize
from dqchat.kb.query import Value, plain


class Kind(StrEnum):
    NUMBER = "number"  # "3", "1.3k", "£20 a head", "40k miles", "5 years old"
    PEOPLE = "people"  # a head count that is no plain number: "me and my wife", "2 rooms for 2 each"
    DATE = "date"
    PERIOD = "period"  # "next week", "in June": its first and last day, of which none is chosen
    TIME = "time"
    STAY = "stay"  # in nights: "a week", "3 nights", "a long weekend"
    DURATION = "duration"  # in the `unit` minute, day, night, month or year: "half an hour"
    CHANGE = "change"  # signed, for `changed`: "an hour later", "one more night", "one less"
    ORDINAL = "ordinal"  # "the second", "15e", from 1
    PHONE = "phone"  # its digits are nothing else


@dataclass(frozen=True, slots=True)
class Quantity:
    kind: Kind
    start: int  # in characters
    end: int
    values: tuple[Value, ...]  # as in a Constraint: dates are ISO and times HH:MM. Empty if impossible
    link: str = ""  # between several values: "to" for a range, or else "or" or "and"
    unit: str = ""  # a key of the lexicon's `units`, the same in all languages: "mile", "star", "age"
    currency: str = ""  # its sign
    per: str = ""  # a unit, "each" or "total"
    fault: Literal["", "impossible", "past"] = ""
    half_open: bool = False  # a time with no am or pm, so twelve hours away is as good a reading
    bare: bool = False  # no more than a guess: a plain "7" as a time or a day, "a room" as a count
    as_end: str = ""  # a date read as the end of a stay from the held date: "Monday" is the one after it

    @property
    def value(self) -> Value | None:
        """The only value, or the first."""
        return self.values[0] if self.values else None


_NEXT_DAY = Quantity(Kind.CHANGE, 0, 0, (1,), unit="day")


def find_quantities(text: str, today: date, lang: str = "en", held: date | None = None) -> list[Quantity]:
    """All candidates by their start, longest first. They may overlap: the 7 of "at 7" is a time and a number.

    A range or a list comes whole, and so does each of its members. "The day after" counts from `held`.
    """
    phones = [Quantity(Kind.PHONE, *match.span(), (match[0],)) for match in PHONE.finditer(text)]
    tokens = tokenize(PHONE.sub(lambda match: "#".ljust(len(match[0])), text))
    turn = _Turn(tokens, lang, DateList(tokens, lang, is_held=held is not None))
    found = [*phones, *turn.others(), *turn.periods(today, held)]
    kinds = [list(spans) for spans in (turn.numbers(), turn.dates(today, held), turn.times())]
    kept = set(_without_parts([span.value for spans in kinds for span in spans]))
    for spans in kinds:
        found += turn.linked([span for span in spans if span.value in kept])
    return sorted(_without_parts(found), key=lambda quantity: (quantity.start, -quantity.end))


def changed(value: Value, change: Quantity) -> Value | None:
    """A held number, date or time after a CHANGE, or None if the unit does not suit or the calendar ends."""
    size = float(change.values[0])
    if not isinstance(value, str):
        return plain(value + size)
    try:
        if change.unit == "minute":
            return f"{Clock(time.fromisoformat(value)).moved(round(size)).at:%H:%M}"
        days, months = {"day": (1, 0), "night": (1, 0), "month": (0, 1), "year": (0, 12)}[change.unit]
        day = place(
            DatePhrase(days_on=int(days * size), months_on=int(months * size)), date.fromisoformat(value)
        )
    except (KeyError, ValueError):
        return None
    return day.isoformat() if day else None


def _without_parts(found: Sequence[Quantity]) -> Iterator[Quantity]:
    """Leaves out what is only a part of something sure, such as the 10 of "10 May"."""
    numbers = {
        (number.start, number.end) for number in found if number.kind is Kind.NUMBER and not number.unit
    }
    wholes = defaultdict[int, list[Quantity]](list)
    for whole in found:
        if not whole.bare and (whole.kind is not Kind.TIME or (whole.start, whole.end) not in numbers):
            for position in range(whole.start, whole.end):
                wholes[position].append(whole)
    for part in found:
        if not any(
            part is not whole and part.end <= whole.end and _absorbs(whole, part)
            for whole in wholes[part.start]
        ):
            yield part


def _absorbs(whole: Quantity, part: Quantity) -> bool:
    is_longer = whole.end - whole.start > part.end - part.start
    if whole.kind is part.kind:
        return False
    if whole.kind in (Kind.DATE, Kind.TIME):  # "19h30" is no duration, where "2h" may be.
        return is_longer or (part.unit in ("hour", "minute") and not whole.half_open)
    if whole.kind is Kind.CHANGE:  # "Add 2 nights" may yet be a stay of two, but not "2 nights more".
        return part.start == whole.start and (is_longer or part.kind is Kind.STAY)
    if whole.kind is Kind.PEOPLE:  # Its adults and children may have columns of their own.
        return not (is_longer and part.unit in ("adult", "child", "room"))
    is_no_hour = whole.unit or (whole.kind is Kind.NUMBER and float(whole.values[-1]) > 24)
    return is_longer and part.kind is Kind.TIME and bool(whole.currency or (part.bare and is_no_hour))


class _Turn:
    def __init__(self, tokens: Sequence[Token], lang: str, said: DateList) -> None:
        self.tokens = tokens
        self.words = Words(tokens)
        self.lang = lang
        self.said = said
        self.amounts = find_amounts(tokens, lang)

    def quantity(self, kind: Kind, span: Span[Any], *values: Value, **parts: Any) -> Span[Quantity]:
        start, end = self.tokens[span.start].start, self.tokens[span.end - 1].end
        parts |= {} if values else {"fault": "impossible"}
        return Span(span.start, span.end, Quantity(kind, start, end, tuple(map(plain, values)), **parts))

    def numbers(self) -> Iterator[Span[Quantity]]:
        for span in self.amounts:
            value, unit, currency, per, bare = span.value
            yield self.quantity(Kind.NUMBER, span, value, unit=unit, currency=currency, per=per, bare=bare)

    def dates(self, today: date, held: date | None) -> Iterator[Span[Quantity]]:
        for span, day in zip(self.said.dates, place_all(self.said, today, held), strict=True):
            end = place(span.value, today, held) if held and len(self.said.dates) == 1 else day
            yield self._date(Kind.DATE, span, today, *filter(None, [day]), as_end=str(end or ""))
        if len(self.tokens) == 1 and (number := self.said.reader.day(0)) and not self.said.dates:
            first, end = (place(DatePhrase(number.value), today, start) for start in (None, held))
            if first:
                yield self._date(Kind.DATE, number, today, first, as_end=str(end or ""), bare=True)

    def periods(self, today: date, held: date | None) -> Iterator[Quantity]:
        """Weeks and months. Another month than the held date's may also move it there: "I meant July"."""
        for span in self.said.periods:
            if ends := place_period(span.value, today):
                yield self._date(Kind.PERIOD, span, today, *ends, link="to").value
                months = held and 12 * (ends[0].year - held.year) + ends[0].month - held.month
                if months and span.value.weeks_on is None:
                    yield self.quantity(Kind.CHANGE, span, months, unit="month").value

    def _date(self, kind: Kind, span: Span[Any], today: date, *days: date, **parts: Any) -> Span[Quantity]:
        fault = "past" if days and days[-1] < today else ""
        return self.quantity(kind, span, *map(str, days), fault=fault, **parts)

    def times(self) -> Iterator[Span[Quantity]]:
        numbers = {i for span in self.amounts if not span.value.implied for i in range(span.start, span.end)}
        for span in find_clocks(self.tokens, self.lang):
            at, half_open, bare = span.value
            if bare and span.start not in numbers and span.end == span.start + 1:
                continue  # "the first one"
            values = [] if at is None else [f"{at:%H:%M}"]
            yield self.quantity(Kind.TIME, span, *values, half_open=half_open, bare=bare)

    def others(self) -> Iterator[Quantity]:
        """The kinds that form no ranges."""
        tokens, words, lang = self.tokens, self.words, self.lang
        everywhere = range(len(tokens))
        counts = {
            Kind.PEOPLE: heads_in_rooms(words, self.amounts, find_parties(tokens, lang), lang),
            Kind.STAY: stays_among(self.said),
            Kind.ORDINAL: scan(everywhere, self.said.reader.ordinal),
        }
        for kind, spans in counts.items():
            yield from (self.quantity(kind, span, span.value).value for span in spans)
        for kind, read in ((Kind.DURATION, read_duration), (Kind.CHANGE, read_change)):
            for span in scan(everywhere, partial(read, words, lang=lang)):
                size = span.value
                yield self.quantity(kind, span, size.value, unit=size.unit, currency=size.currency).value

    def linked(self, spans: Sequence[Span[Quantity]]) -> Iterator[Quantity]:
        """The members, and the ranges and lists that neighbours among them form."""
        links = [*(self._link(first, second) for first, second in pairwise(spans)), ""]
        start = last = 0
        while last < len(spans):
            link = links[last]
            if link == "," and links[last + 1] in (",", "or", "and"):
                last += 1
                continue
            is_linked = link not in ("", ",")
            members = [span.value for span in spans[start : last + 1 + is_linked]]
            yield from _joined(members, link) if is_linked else members
            start = last = last + 1 + is_linked

    def _link(self, first: Span[Quantity], second: Span[Quantity]) -> str:
        one, other = first.value, second.value
        start, link = read_link(self.words, first, self.lang)
        clashes = any((one.unit, one.currency)) and (one.unit, one.currency) != (other.unit, other.currency)
        if (
            start < second.start
            or not (one.values and other.values)
            or (clashes and (one.unit or other.unit or other.currency))
        ):
            return ""
        is_sum = link == "and" and one.unit == "room"
        return link if one.kind is Kind.DATE or link in ("to", "or") or is_sum else ""


def _joined(members: list[Quantity], link: str) -> list[Quantity]:
    """A range or list and its members, which share what only one says: the "k miles" of "10 to 15k miles"."""
    first, last = members[0], members[-1]
    whole = replace(first, end=last.end, link=link, as_end="")
    if isinstance(first.value, str) or isinstance(last.value, str):
        days = [changed(member.values[0], _NEXT_DAY) for member in members[:-1]]
        in_a_row = link == "and" and days == [member.value for member in members[1:]]
        whole = replace(whole, values=tuple(member.values[0] for member in members))
        if link == "to" and first.kind is Kind.TIME and str(first.value) >= str(last.value):
            return members  # "change it from 8 to 7"
        return [whole, first, last] if in_a_row else [whole, *members]
    low, high = float(first.values[0]), float(last.values[0])
    if link == "and":  # "1 double room and 2 singles"
        return [replace(whole, values=(plain(low + high),), link="", bare=False)]
    low = next((round(low * scale, 6) for scale in (1e3, 1e6) if high / 10 <= low * scale <= high), low)
    # Neither "change it from 6 to 4" nor "for 2 - 150 euros" is a range.
    if (link == "to" and low >= high) or (0 < low < min(10, high / 20) and not first.currency):
        return members
    shared: dict[str, Any] = {
        part: getattr(last, part) or getattr(first, part) for part in ("unit", "currency", "per")
    }
    first, last = replace(first, values=(plain(low),), **shared), replace(last, **shared)
    return [replace(whole, values=first.values + last.values, **shared), first, last]
