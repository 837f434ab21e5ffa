"""Times of day."""

import re
from collections.abc import Sequence
from datetime import time
from itertools import product
from typing import NamedTuple

from dqchat.engine.language.amounts import read_duration
from dqchat.engine.language.lexicon import phrases
from dqchat.engine.language.numbers import counted_at, read_link, read_whole
from dqchat.engine.language.tokens import Span, Token, Words, scan

_CLOCK = re.compile(r"(\d{1,2})([:.]?)(\d\d)(?::00)?")
_LAST_EVENING_HOUR = 10  # With no am or pm, people dine at 10 at night and at 11 in the morning.
_FIRST_EVENING_HOUR = 5  # "2 at night" is after midnight.
_DAY = 24 * 60
_LONGEST_RANGE = 9 * 60  # "9 to 5" is a working day, and "from 8 to 7" a correction.


class Clock(NamedTuple):
    at: time | None  # None for an impossible one
    half_open: bool = False  # Nothing says whether it is am or pm, so `at` is a guess.
    bare: bool = False  # Nothing says that the number is a time at all.

    @property
    def minutes(self) -> int:
        return self.at.hour * 60 + self.at.minute if self.at else 0

    def moved(self, minutes: int) -> "Clock":
        return self._replace(at=self.at and time(*divmod((self.minutes + minutes) % _DAY, 60)))


def find_times(tokens: Sequence[Token], lang: str = "en") -> list[Span[time | None]]:
    """What is clearly a time, with None for an impossible one. A bare "7" stays a number."""
    clocks = find_clocks(tokens, lang)
    return [Span(start, end, clock.at) for start, end, clock in clocks if not clock.bare]


def find_clocks(tokens: Sequence[Token], lang: str = "en") -> list[Span[Clock]]:
    """All that may be a time. Two that are linked share their am or pm, as in "9 to 11am"."""
    reader = _TimeReader(Words(tokens), lang)
    found = scan(range(len(tokens)), reader.read)
    for i in range(len(found) - 1):
        first, second = found[i], found[i + 1]
        start, link = read_link(reader.words, first, lang)
        if start == second.start and link in ("to", "or"):
            one, other = _in_order(first.value, second.value, link)
            # The 7 of "7 or 8pm" is surely a time, but not the 2 of "for 2 - 8pm".
            if not (second.value.bare or reader.lexicon["not_before"].before(reader.words, first.start)):
                one = one._replace(bare=False)
            found[i], found[i + 1] = first._replace(value=one), second._replace(value=other)
    return found


def _in_order(first: Clock, second: Clock, link: str) -> tuple[Clock, Clock]:
    """The readings of two times that lie closest, and for a range in order, if any are close enough."""

    def readings(clock: Clock) -> list[Clock]:
        return [clock, clock.moved(_DAY // 2)] if clock.half_open else [clock]

    def gap(pair: tuple[Clock, Clock]) -> int:
        minutes = pair[1].minutes - pair[0].minutes
        return abs(minutes) if link == "or" or minutes > 0 else _DAY

    one, other = min(product(readings(first), readings(second)), key=gap)
    if first.at is None or second.at is None or gap((one, other)) > _LONGEST_RANGE:
        return first, second
    half_open = first.half_open and second.half_open
    return one._replace(half_open=half_open), other._replace(half_open=half_open)


def _time(hour: int, minute: int) -> time | None:
    return time(hour % 24, minute) if minute < 60 and hour * 60 + minute <= 24 * 60 else None


class _TimeReader:
    def __init__(self, words: Words, lang: str) -> None:
        self.words = words
        self.lang = lang
        self.lexicon = phrases(lang, "times")
        self._mentioned: dict[str, bool] = {}

    def read(self, start: int) -> Span[Clock] | None:
        return self._offset(start) or self._relative(start) or self._clock(start, sure=False)

    def _offset(self, start: int) -> Span[Clock] | None:
        """Reads "an hour before 9pm"."""
        length = read_duration(self.words, start, self.lang)
        side = length and length.value.unit == "minute" and self._at("sides", length.end)
        if not (length and side):
            return None
        base = self._relative(side.end) or self._clock(side.end, sure=True)
        return base and Span(start, base.end, base.value.moved(side.value * round(length.value.value)))

    def _at(self, name: str, position: int) -> Span[int] | None:
        return self.lexicon[name].at(self.words, position)

    def _mentions(self, name: str) -> bool:
        if name not in self._mentioned:
            self._mentioned[name] = any(
                word in self.lexicon[name] and self.words[i - 1] != "good" for i, word in self.words.items()
            )
        return self._mentioned[name]

    def _relative(self, start: int) -> Span[Clock] | None:
        """Reads "half seven", "quarter to eight", "20 past 6"."""
        fraction = self._at("half", start) or self._at("quarter", start)
        if fraction:
            minutes, position = 30 if self._at("half", start) else 15, fraction.end
        elif (count := read_whole(self.words, start, self.lang)) and count.value < 60:
            minutes, position = count.value, self.lexicon["minutes"].skip(self.words, count.end)
            # "5 to 6" and "for 2 after 7" are no times, unless more says so.
            cued = position > count.end or self.lexicon["before"].before(self.words, start)
            spelt = minutes in (5, 10, 20, 25) and not self.lexicon["not_before"].before(self.words, start)
            spelt = spelt and self.words[start - 1] != "from"
            if not (cued or spelt or self.words[position] == "past"):
                return None
        else:
            return None
        back = self._at("to", position)
        link = back or self._at("past", position)
        if link is None and not (fraction and minutes == 30):
            return None
        position = link.end if link else position
        hour = self._clock(position + (self.words[position] == "-"), sure=True)
        if hour is None or hour.value.at is None or hour.value.at.minute:
            return None
        plain_numeral = (
            self.words[start].isdecimal() and position == start + 2 and self.words[start - 1] != "at"
        )
        said = read_whole(self.words, position, self.lang)
        if back and plain_numeral and minutes <= (said.value if said else 12):
            return None
        if back and hour.value.at.hour == 0 and self.words[hour.end - 1] in self.lexicon["morning"]:
            minutes += _DAY // 2  # "quarter to 12 in the morning"
        return Span(start, hour.end, hour.value.moved(-minutes if back else minutes)._replace(bare=False))

    def _clock(self, start: int, sure: bool) -> Span[Clock] | None:
        if fixed := self._at("named", start):
            fraction = self._at("fractions", fixed.end)
            return Span(
                start,
                (fraction or fixed).end,
                Clock(time(fixed.value)).moved(fraction.value if fraction else 0),
            )
        face = self._face(start)
        if face is None:
            return None
        hour, minute, clear = face.value
        marked = self.lexicon["on_the_clock"].skip(
            self.words, self.lexicon["hours"].skip(self.words, face.end)
        )
        fraction = self._at("fractions", marked) if marked > face.end else None
        marked = fraction.end if fraction else marked
        am, pm = self._at("am", marked), self._at("pm", marked)
        half = am or pm
        after_for = self.lexicon["not_before"].before(self.words, start)
        # "A table for 2 in the evening" may be for two people.
        doubtful = bool(half and after_for and self.words[marked] in ("in", "at") and not clear)
        end = self.lexicon["on_the_clock"].skip(self.words, half.end) if half else marked
        in_hours = self.words[end] in ("hour", "hours") and (clear or self.words[start - 1] == "at")
        is_plain = ":" not in self.words[start] and not in_hours
        if is_plain and self._counts_things(start, end, marked=end > face.end):
            return None
        cued = self.lexicon["before"].before(self.words, start) and hour <= 24
        run_together = self.words[start].isdecimal() and len(self.words[start]) > 2
        cued = cued and not (run_together and self.words[start - 1] not in ("at", "@"))  # "around 150"
        bare, half_open = doubtful or not (sure or clear or cued or end > face.end), False
        if bare and not (0 < hour < 24 and minute < 60):
            return None
        if am and hour > 12:
            return Span(start, end, Clock(None))
        at_night = self._at("night", end - 1) or (clear and self._at("night", end))
        if at_night and hour % 12 < _FIRST_EVENING_HOUR and hour <= 12:
            hour %= 12
        elif half:
            hour = hour if hour > 12 else hour % 12 + (12 if pm else 0)
        elif 1 <= hour < 12 and self.words[start][0] != "0":
            morning = hour >= 6 and self._mentions("morning") and not self._mentions("evening")
            morning = morning or (self.words[start - 1] == "morning" and self.words[start - 2] != "good")
            hour += 12 * (not morning and (hour <= _LAST_EVENING_HOUR or self._mentions("evening")))
            half_open = self._mentions("morning") == self._mentions("evening") or (
                hour > 12 and self._mentions("morning")
            )
        clock = Clock(_time(hour, minute), half_open, bare)
        return Span(start, end, clock.moved(fraction.value if fraction else 0))

    def _face(self, start: int) -> Span[tuple[int, int, bool]] | None:
        """The hour and minute as written, and whether that form alone makes it a time."""
        words = self.words
        if match := _CLOCK.fullmatch(words[start]):
            hour, minute = int(match[1]), int(match[3])
            clear = match[2] == ":" or (match[2] == "." and hour <= 24 and minute < 60)
            marked = any(self._at(name, start + 1) for name in ("am", "pm", "hours"))
            clear = clear or (len(words[start]) == 4 and words[start + 1] == "hours")
            cued = self.lexicon["before"].before(words, start) or len(words) <= 2
            if not (
                match[2] or clear or marked or (cued and minute % 5 == 0) or words[start - 1] in ("at", "@")
            ):
                return None
            return Span(start, start + 1, (hour, minute, clear))
        first = read_whole(words, start, self.lang)
        if first is None or first.value > 99 or words[start] in ("a", "half", "couple"):
            return None
        marked = words[first.end] in self.lexicon["hours"] or words[first.end] in self.lexicon["oh"]
        position = first.end + (marked or (words[first.end] == "-" and words[start].isalpha()))
        second = read_whole(words, position, self.lang)
        if (
            second
            and first.value <= 24
            and second.value < 60
            and not self._counts_things(position, second.end)
        ):
            in_digits = words[position].isdecimal()
            two_figures = len(words[position]) == 2 if in_digits else second.value >= 10 or marked
            party_first = self.lexicon["not_before"].before(words, start) and second.value <= 12
            usual = second.value % 5 == 0 and not party_first and in_digits == words[start].isdecimal()
            if two_figures and (marked or usual) and not self._is_month(start - 1):
                return Span(start, second.end, (first.value, second.value, True))
        return Span(start, first.end, (first.value, 0, False))

    def _is_month(self, position: int) -> bool:
        return self.words[position] in phrases(self.lang, "dates")["months"]

    def _counts_things(self, start: int, end: int, *, marked: bool = False) -> bool:
        """Whether the number is one of people or money, or a day of the month."""
        if marked and self.words[end - 1] != "ish":
            return False
        following = self.words[end]
        return bool(
            counted_at(self.words, end, self.lang)
            or self.words[start - 1] in ("£", "€", "$", "¥")
            or following in phrases(self.lang, "dates")["ordinal_suffix"]
            or following in phrases(self.lang, "numbers")["multipliers"]
            or (self._is_month(end) and self.words[start].isalnum() and self.words[start - 1] != "at")
            or (self.words[start] == "one" and following in self.lexicon["after_pronoun"])
            or (self.words[start] in phrases(self.lang, "numbers")["article"] and following.isalpha())
        )
