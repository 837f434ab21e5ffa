"""Times of day, in English."""

import re
from collections.abc import Sequence
from datetime import time
from functools import cache

from dqchat.engine.language.lexicon import Phrases, phrases
from dqchat.engine.language.numbers import read_whole
from dqchat.engine.language.tokens import Span, Token, Words, scan

_CLOCK = re.compile(r"(\d{1,2})([:.]?)(\d\d)(?::00)?")
_LAST_EVENING_HOUR = 10  # With no am or pm, people dine at 10 at night and at 11 in the morning.


def find_times(tokens: Sequence[Token]) -> list[Span[time | None]]:
    """What is clearly a time, with None for an impossible one. A bare "7" stays a number."""
    openers = _openers()
    starts = [i for i, token in enumerate(tokens) if token.text in openers or token.text[0].isdecimal()]
    return scan(starts, _TimeReader(Words(tokens)).read) if starts else []


def time_from_hour(number: float) -> time | None:
    """The dining time that a bare 7, 19, 7.3 (typed "7.30") or 1930 stands for."""
    if not 0 < number < 2400:
        return None
    hour, minute = divmod(round(number if number >= 100 else number * 100), 100)
    return _time(hour + 12 * (1 <= hour <= _LAST_EVENING_HOUR), minute)


def _time(hour: int, minute: int) -> time | None:
    return time(hour % 24, minute) if minute < 60 and hour * 60 + minute <= 24 * 60 else None


@cache
def _openers() -> frozenset[str]:
    lexicon = phrases("en", "times")
    return phrases("en", "numbers")["words"].first_words | {
        word for name in ("named", "half", "quarter") for word in lexicon[name].first_words - {"a"}
    }


class _TimeReader:
    def __init__(self, words: Words) -> None:
        self.words = words
        self.lexicon: dict[str, Phrases] = phrases("en", "times")
        self._mentioned: dict[str, bool] = {}

    def read(self, start: int) -> Span[time | None] | None:
        return self._relative(start) or self._clock(start, sure=False)

    def _at(self, name: str, position: int) -> Span[int] | None:
        return self.lexicon[name].at(self.words, position)

    def _mentions(self, name: str) -> bool:
        if name not in self._mentioned:
            self._mentioned[name] = any(
                word in self.lexicon[name] and self.words[i - 1] != "good" for i, word in self.words.items()
            )
        return self._mentioned[name]

    def _relative(self, start: int) -> Span[time | None] | None:
        """Reads "half seven", "quarter to eight", "20 past 6"."""
        fraction = self._at("half", start) or self._at("quarter", start)
        if fraction:
            minutes, position = 30 if self._at("half", start) else 15, fraction.end
        elif (count := read_whole(self.words, start, "en")) and count.value < 60:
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
        if hour is None or hour.value is None or hour.value.minute:
            return None
        plain_numeral = self.words[start].isdecimal() and position == start + 1
        if back and plain_numeral and minutes <= (hour.value.hour % 12 or 12):
            return None
        total = hour.value.hour * 60 + (-minutes if back else minutes)
        return Span(start, hour.end, time(*divmod(total % (24 * 60), 60)))

    def _clock(self, start: int, sure: bool) -> Span[time | None] | None:
        if named := self._at("named", start):
            return Span(start, named.end, time(named.value))
        face = self._face(start)
        if face is None:
            return None
        hour, minute, clear = face.value
        marked = self.lexicon["on_the_clock"].skip(
            self.words, self.lexicon["hours"].skip(self.words, face.end)
        )
        am, pm = self._at("am", marked), self._at("pm", marked)
        half = am or pm
        after_for = self.lexicon["not_before"].before(self.words, start)
        if half and after_for and self.words[marked] in ("in", "at") and not clear:
            return None  # "a table for 2 in the evening"
        end = self.lexicon["on_the_clock"].skip(self.words, half.end) if half else marked
        if ":" not in self.words[start] and self._counts_things(start, end, marked=end > face.end):
            return None
        cued = self.lexicon["before"].before(self.words, start) and hour <= 24
        if not (sure or clear or cued or end > face.end):
            return None
        if am and hour > 12:
            return Span(start, end, None)
        if half:
            at_midnight = hour == 12 and self.words[half.end - 1] == "night"
            hour = hour if hour > 12 else hour % 12 + (12 if pm and not at_midnight else 0)
        elif 1 <= hour < 12 and self.words[start][0] != "0":
            morning = hour >= 6 and self._mentions("morning") and not self._mentions("evening")
            hour += 12 * (not morning and (hour <= _LAST_EVENING_HOUR or self._mentions("evening")))
        return Span(start, end, _time(hour, minute))

    def _face(self, start: int) -> Span[tuple[int, int, bool]] | None:
        """The hour and minute as written, and whether that form alone makes it a time."""
        words = self.words
        if match := _CLOCK.fullmatch(words[start]):
            hour, minute = int(match[1]), int(match[3])
            clear = match[2] == ":" or (match[2] == "." and hour <= 24 and minute < 60)
            marked = any(self._at(name, start + 1) for name in ("am", "pm", "hours"))
            clear = clear or (len(words[start]) == 4 and words[start + 1] == "hours")
            if not (match[2] or clear or marked or words[start - 1] in ("at", "@")):
                return None  # "around 150"
            return Span(start, start + 1, (hour, minute, clear))
        first = read_whole(words, start, "en")
        if first is None or first.value > 99 or words[start] in ("a", "half", "couple"):
            return None
        marked = words[first.end] in self.lexicon["hours"] or words[first.end] in self.lexicon["oh"]
        position = first.end + (marked or (words[first.end] == "-" and words[start].isalpha()))
        second = read_whole(words, position, "en")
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
        return self.words[position] in phrases("en", "dates")["months"]

    def _counts_things(self, start: int, end: int, *, marked: bool = False) -> bool:
        """Whether the number is one of people or money, or a day of the month."""
        if marked and self.words[end - 1] != "ish":
            return False
        following = self.words[end]
        return bool(
            phrases("en", "numbers")["counted"].at(self.words, end)
            or self.words[start - 1] in ("£", "€", "$")
            or following in phrases("en", "dates")["ordinal_suffix"]
            or (self._is_month(end) and self.words[start].isalnum() and self.words[start - 1] != "at")
            or (self.words[start] == "one" and following in self.lexicon["after_pronoun"])
        )
