"""Every number, date, time and head count that a turn may hold, for a reader to choose from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from enum import StrEnum
from functools import partial
from typing import Any, Literal

from dateutil.relativedelta import relativedelta

from dqchat.engine.language.amounts import read_amount, read_change, read_duration
from dqchat.engine.language.date_phrases import DateReader
from dqchat.engine.language.dates import find_dates, find_stays
from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.times import Clock, find_clocks
from dqchat.engine.language.tokens import Span, Token, Words, scan, tokenize
from dqchat.kb.query import Value, plain

_PHONE = re.compile(
    r"""(?<![\w.,:/€£$-])(?!\d\d?[-.]\d\d?[-.]20\d\d\b)(?:
      \+\d(?:[ .()-]{0,2}\d){7,13}                   # +44 20 7946 0958
    | \(?0\d(?:[ .()-]{0,2}\d){7,9}                  # 06 39 98 12 05
    | (?:1[ .-])?\(?\d{3}[ .)-]{0,2}\d{3}[ .-]?\d{4} # (555) 010-0199
    | \d{3}[ .-]0\d{3}                               # 555-0199, where 500-1000 is a range
    )(?![\d:])""",
    re.VERBOSE,
)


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
    bare: bool = False  # a plain number that is a time or a date only if the dialog says so

    @property
    def value(self) -> Value | None:
        """The only value, or the first."""
        return self.values[0] if self.values else None


def find_quantities(text: str, today: date, lang: str = "en", held: date | None = None) -> list[Quantity]:
    """All candidates by their start, longest first. They may overlap: the 7 of "at 7" is a time and a number.

    A range or a list comes whole, and so does each of its members. "The day after" counts from `held`.
    """
    phones = [Quantity(Kind.PHONE, *match.span(), (match[0],)) for match in _PHONE.finditer(text)]
    tokens = tokenize(_PHONE.sub(lambda match: "#".ljust(len(match[0])), text))
    turn = _Turn(tokens, lang)
    found = [*phones, *turn.others()]
    for members in (turn.numbers(), turn.dates(today, held), turn.times()):
        found += turn.linked(list(members))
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
        step = relativedelta(days=int(days * size), months=int(months * size))
        return (date.fromisoformat(value) + step).isoformat()
    except (KeyError, ValueError, OverflowError):
        return None


def _without_parts(found: Sequence[Quantity]) -> Iterator[Quantity]:
    """Leaves out what is only a part of a sure date, time or price, such as the 10 of "10 May"."""
    wholes: dict[int, list[Quantity]] = {}
    for whole in found:
        is_sure = whole.kind in (Kind.DATE, Kind.TIME) and not whole.bare
        if is_sure or whole.unit or whole.currency or whole.kind is Kind.ORDINAL:
            for position in range(whole.start, whole.end):
                wholes.setdefault(position, []).append(whole)
    for part in found:
        if not any(_absorbs(whole, part) for whole in wholes.get(part.start, ())):
            yield part


def _absorbs(whole: Quantity, part: Quantity) -> bool:
    if whole.end < part.end or whole.end - whole.start == part.end - part.start:
        return False
    if whole.kind in (Kind.DATE, Kind.TIME):
        return not (whole.link and whole.kind is part.kind)
    return part.bare or (part.kind is Kind.TIME and bool(whole.currency))


class _Turn:
    def __init__(self, tokens: Sequence[Token], lang: str) -> None:
        self.tokens = tokens
        self.words = Words(tokens)
        self.lang = lang

    def quantity(self, kind: Kind, span: Span[Any], *values: Value, **parts: Any) -> Span[Quantity]:
        start, end = self.tokens[span.start].start, self.tokens[span.end - 1].end
        parts |= {} if values else {"fault": "impossible"}
        return Span(span.start, span.end, Quantity(kind, start, end, tuple(map(plain, values)), **parts))

    def numbers(self) -> Iterator[Span[Quantity]]:
        free = 0
        for number in find_numbers(self.tokens, self.lang):
            if number.start >= free:
                _, free, amount = span = read_amount(self.words, number, self.lang)
                parts = {"unit": amount.unit, "currency": amount.currency, "per": amount.per}
                yield self.quantity(Kind.NUMBER, span, amount.value, **parts)

    def dates(self, today: date, held: date | None) -> Iterator[Span[Quantity]]:
        for span in find_dates(self.tokens, today, self.lang):
            day = span.value
            fault = "past" if day and day < today else ""
            yield self.quantity(Kind.DATE, span, *([day.isoformat()] if day else []), fault=fault)

    def times(self) -> Iterator[Span[Quantity]]:
        for span in find_clocks(self.tokens, self.lang):
            at, half_open, bare = span.value
            values = [] if at is None else [f"{at:%H:%M}"]
            yield self.quantity(Kind.TIME, span, *values, half_open=half_open, bare=bare)

    def others(self) -> Iterator[Quantity]:
        """The kinds that form no ranges."""
        tokens, words, lang = self.tokens, self.words, self.lang
        everywhere = range(len(tokens))
        counts = {
            Kind.PEOPLE: find_parties(tokens, lang),
            Kind.STAY: find_stays(tokens, lang),
            Kind.ORDINAL: scan(everywhere, DateReader(words, lang).ordinal),
        }
        for kind, spans in counts.items():
            yield from (self.quantity(kind, span, span.value).value for span in spans)
        for kind, read in ((Kind.DURATION, read_duration), (Kind.CHANGE, read_change)):
            for span in scan(everywhere, partial(read, words, lang=lang)):
                size = span.value
                yield self.quantity(kind, span, size.value, unit=size.unit, currency=size.currency).value

    def linked(self, spans: Sequence[Span[Quantity]]) -> Iterator[Quantity]:
        """The members, and the ranges and lists that neighbours among them form."""
        first = 0
        while first < len(spans):
            last, link = first, ","
            while (
                link == "," and last + 1 < len(spans) and (link := self._link(spans[last], spans[last + 1]))
            ):
                last += 1
            if link in ("", ",") or (link == "to" and last > first + 1):
                last = first if link != "to" else last - 2
                yield from (span.value for span in spans[first : last + 1])
            else:
                yield from _joined([span.value for span in spans[first : last + 1]], link)
            first = last + 1

    def _link(self, first: Span[Quantity], second: Span[Quantity]) -> str:
        one, other = first.value, second.value
        clashes = (one.unit, one.currency) not in (("", ""), (other.unit, other.currency))
        if clashes and (other.unit or other.currency or one.unit):
            return ""
        articles = phrases(self.lang, "dates")["article"]
        after_comma = first.end + (self.words[first.end] == ",")
        link = named(self.lang, "links").at(self.words, after_comma)
        if articles.skip(self.words, link.end if link else after_comma) < second.start:
            return ""
        if link is None:
            return "," if after_comma > first.end else ""
        opening = first.start - (self.words[first.start - 1] in articles)
        if link.value == "and" and phrases(self.lang, "amounts")["between"].before(self.words, opening):
            return "to"
        return "" if link.value == "and" and one.kind is not Kind.DATE else link.value


def _joined(members: list[Quantity], link: str) -> list[Quantity]:
    """A range or list and its members, which share what only one says: the "k miles" of "10 to 15k miles"."""
    if not all(member.values for member in members):
        return members
    shared: dict[str, Any] = {
        part: max(getattr(member, part) for member in members) for part in ("unit", "currency", "per")
    }
    members = [replace(member, **shared) for member in members]
    low, high = members[0].values[0], members[-1].values[0]
    if not isinstance(low, str) and not isinstance(high, str):
        for scale in (1e6, 1e3):
            if high / 10 <= low * scale <= high and low < 1000 and (link == "to" or len(members) == 2):
                members[0] = replace(members[0], values=(plain(round(low * scale, 6)),))
    values = tuple(member.values[0] for member in members)
    bare = all(member.bare for member in members)
    return [replace(members[0], end=members[-1].end, values=values, link=link, bare=bare), *members]
