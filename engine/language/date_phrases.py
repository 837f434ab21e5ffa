"""The grammar of one date, as it was said. `dates` places it in the calendar."""

import re
from dataclasses import dataclass, replace

from dqchat.engine.language.lexicon import phrases
from dqchat.engine.language.numbers import read_whole
from dqchat.engine.language.tokens import Span, Words

_NUMERIC = re.compile(r"(\d{1,4})([/.])(\d{1,2})(?:\2(\d{4}|\d{1,2}))?")
_YEAR = re.compile(r"(19|20|21)\d\d")
_LARGEST_DAY = 39  # "the 32nd" is an impossible date, and "the 50th" is an anniversary.


@dataclass(frozen=True, slots=True)
class DatePhrase:
    """The parts of a date that were said."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    days_on: int = 0  # Added at the end: 1 for "tomorrow", 7 for "a week on Friday".
    months_on: int | None = None
    next_year: bool = False
    next_week: bool = False
    may_be_today: bool = False  # "this Friday", said on a Friday
    follows: bool = False  # "the next day" counts from the date before it.
    nth: int | None = None  # Of the month's days with this weekday: 0 for the first, -1 for the last.
    easter: bool = False  # `days_on` counts from Easter Sunday.
    either_order: bool = False  # "6/12", which a weekday can show to be in June


class DateReader:
    def __init__(self, words: Words, lang: str) -> None:
        self.words = words
        self.lang = lang
        self.lexicon = phrases(lang, "dates")

    def at(self, name: str, position: int) -> Span[int] | None:
        return self.lexicon[name].at(self.words, position)

    def before(self, name: str, position: int) -> Span[int] | None:
        return self.lexicon[name].before(self.words, position)

    def skip(self, name: str, position: int) -> int:
        return self.lexicon[name].skip(self.words, position)

    def read(self, start: int) -> Span[DatePhrase] | None:
        dated = self._offset(start) or self._named(start) or self._nth_weekday(start)
        return dated or self._with_weekday(start) or self._calendar(start)

    def length(self, start: int) -> Span[int] | None:
        """A length of time in days: "3 nights", "a week and a half", "2 weeks and 3 days"."""
        first = self._count_of_units(start)
        if first is None or self.lexicon["units"].values[(self.words[first.end - 1],)] == 1:
            return first
        if half := self.at("and_a_half", first.end):
            return Span(
                start, half.end, first.value + self.lexicon["units"].values[(self.words[first.end - 1],)] // 2
            )
        rest = self._count_of_units(self.skip("and", first.end)) if self.at("and", first.end) else None
        return Span(start, rest.end, first.value + rest.value) if rest and rest.value < 7 else first

    def day(self, start: int) -> Span[int] | None:
        """What could be a day of the month: "3", "3rd", "three", "twenty-first"."""
        number = read_whole(self.words, start, self.lang)
        ordinal = self.at("ordinals", start)
        if number and number.value in (20, 30) and not self.words[start].isdecimal():
            units = self.at("ordinals", number.end + (self.words[number.end] == "-"))
            ordinal = units and Span(start, units.end, number.value + units.value)
        if ordinal:
            return ordinal
        if number is None or number.value > _LARGEST_DAY or self.words[start] in ("a", "couple"):
            return None
        return Span(start, self.skip("ordinal_suffix", number.end), number.value)

    def ordinal(self, start: int) -> Span[int] | None:
        day = self.day(start)
        return day if day and self._is_ordinal(day) else None

    def counts_things(self, position: int) -> bool:
        """Whether the number that ends here is of guests, nights or the like, or is a time."""
        clock = phrases("en", "times")
        return bool(
            phrases(self.lang, "numbers")["counted"].at(self.words, position)
            or self.at("not_a_day", position)
            or any(self.words[position] in clock[name] for name in ("am", "pm", "hours", "on_the_clock"))
        )

    def _count_of_units(self, start: int) -> Span[int] | None:
        count = read_whole(self.words, start, self.lang)
        if count is None and self.words[start] in phrases(self.lang, "numbers")["article"]:
            count = Span(start, start + 1, 1)
        unit = count and self.at("units", self.skip("full", count.end + (self.words[count.end] == "-")))
        return Span(start, unit.end, count.value * unit.value) if count and unit else None

    def _offset(self, start: int) -> Span[DatePhrase] | None:
        """Reads "in 3 days", "a week on Friday", "a fortnight today", "two days ago"."""
        within = self.at("within", start)
        length = self.length(within.end if within else start)
        if length is None or self.words[length.end - 1] in self.lexicon["nights"]:
            return None
        unit = self.lexicon["units"].values.get((self.words[length.end - 1],))
        phrase = DatePhrase(months_on=length.value // 30) if unit == 30 else DatePhrase(days_on=length.value)
        if now := self.at("from_now", length.end):
            return Span(start, now.end, phrase)
        if ago := self.at("ago", length.end):
            return Span(start, ago.end, DatePhrase(days_on=-length.value))
        # "For a week from Friday" is a stay that starts on Friday.
        if not self.before("lasting", start) and (unit in (7, 14) or self.at("from_today", length.end)):
            position = self.skip("from_day", length.end)
            base = self._named(position) or (self._with_weekday(position) if position > length.end else None)
            if base and base.value.day is None:
                return Span(start, base.end, replace(base.value, days_on=base.value.days_on + length.value))
        return Span(start, length.end, phrase) if within else None

    def _named(self, start: int) -> Span[DatePhrase] | None:
        if found := self.at("relative", start):
            return Span(start, found.end, DatePhrase(days_on=found.value))
        if found := self.at("day_after", start):
            return Span(start, found.end, DatePhrase(days_on=1, follows=True))
        if found := self.at("month_end", start):
            return Span(start, found.end, DatePhrase(day=1, months_on=1, days_on=-1))
        if found := self.at("weekend", start):
            return Span(start, found.end, DatePhrase(weekday=found.value, may_be_today=True))
        if found := self.at("holidays", start):
            month, day = divmod(found.value, 100)
            return self.with_year(start, found.end, DatePhrase(day, month))
        if found := self.at("easter", start):
            return self.with_year(start, found.end, DatePhrase(days_on=found.value, easter=True))
        return None

    def _nth_weekday(self, start: int) -> Span[DatePhrase] | None:
        """Reads "first Friday in April" and "last Saturday of this month"."""
        nth = self.at("nth", start)
        weekday = nth and self.at("weekdays", nth.end)
        if nth is None or weekday is None:
            return None
        phrase = DatePhrase(weekday=weekday.value, nth=nth.value)
        for name, months_on in (("next_month", 1), ("this_month", 0)):
            if which := self.at(name, weekday.end):
                return Span(start, which.end, replace(phrase, months_on=months_on))
        month = self.at("months", self.skip("before_month", self.skip("of", weekday.end)))
        return month and self.with_year(start, month.end, replace(phrase, month=month.value))

    def _with_weekday(self, start: int) -> Span[DatePhrase] | None:
        week = self.at("next_week", start)
        lead = week or self.at("this", start) or self.at("next", start)
        position = self.skip("on", week.end) if week else lead.end if lead else start
        weekday = self.at("weekdays", position)
        if weekday is None:
            return None
        end = weekday.end
        position = end + (self.words[end] == ".")
        position = self.skip("article", position + (self.words[position] == ","))
        if dated := self._calendar(position, sure=self.lang == "fr" or position > end):
            return Span(start, dated.end, replace(dated.value, weekday=weekday.value))
        if lead is None and not self._is_weekday(weekday):
            return None
        phrase = DatePhrase(
            weekday=weekday.value, next_week=bool(week), may_be_today=bool(self.at("this", start))
        )
        if later := self.at("next_week", end):
            return Span(start, later.end, replace(phrase, next_week=True))
        if later := self.at("week_after", end):
            return Span(start, later.end, replace(phrase, days_on=7))
        return Span(start, self.skip("next_after", end), phrase)

    def _is_weekday(self, weekday: Span[int]) -> bool:
        """Tells Saturday from "we sat outside"."""
        start, end, _ = weekday
        if self.words[start] not in self.lexicon["ambiguous"]:
            return True
        if self.before("not_before_weekday", start) or self.at("not_after_weekday", end):
            return False
        opens = self.lang == "en" and not self.words[start - 1].isalpha()
        return opens or bool(self.before("before_weekday", start) or self.at("after_weekday", end))

    def _calendar(self, start: int, *, sure: bool = False) -> Span[DatePhrase] | None:
        return self._numeric(start) or self._month_first(start) or self._day_first(start, sure)

    def _numeric(self, start: int) -> Span[DatePhrase] | None:
        """3/5, 03.05.2027 or 2027-05-03. The day comes first unless only the other order is a date."""
        words = self.words
        if not words[start][:1].isdecimal():
            return None
        text, end = words[start], start + 1
        if words[start + 1] == words[start + 3] == "-" and 4 in (len(text), len(words[start + 4])):
            text, end = "/".join(words[start + i] for i in (0, 2, 4)), start + 5
        match = _NUMERIC.fullmatch(text)
        if match is None or text == "24/7":
            return None
        first, mark, second, third = match.groups()
        # "19.03" is a date, where "19.05" is more likely a time and "4.5" a number.
        dotted_number = mark == "." and (len(second) < 2 or int(second) % 5 == 0 or int(second) > 12)
        if third is None and (dotted_number or len(first) > 2 or self.counts_things(end)):
            return None
        if len(first) == 4:
            return Span(start, end, DatePhrase(int(third), int(second), int(first)))
        day, month = int(first), int(second)
        if day <= 12 < month and self.lang == "en":
            day, month = month, day
        year = None if third is None else int(third) + (2000 if len(third) <= 2 else 0)
        return Span(start, end, DatePhrase(day, month, year, either_order=self.lang == "en" and day <= 12))

    def _month_first(self, start: int) -> Span[DatePhrase] | None:
        month = self.at("months", start) if self.lang == "en" else None
        if month is None:
            return None
        day = self.day(
            self.skip("article", month.end + (self.words[month.end] == "." and len(self.words[start]) <= 4))
        )
        if day is None or (not self._is_ordinal(day) and self.counts_things(day.end)):
            return None
        return self.with_year(start, day.end, DatePhrase(day.value, month.value))

    def _day_first(self, start: int, sure: bool) -> Span[DatePhrase] | None:
        day = self.day(start)
        if day is None:
            return None
        # "On 6. September" is a date, and "We are 2. May I ask" is not.
        dotted = self.words[day.end] == "." and bool(self.before("before_dotted_day", start))
        month = self.at("months", self.skip("of", day.end + dotted))
        if month and not self._month_is_elsewhere(day, month):
            return self.with_year(start, month.end, DatePhrase(day.value, month.value))
        for name, months_on in (("next_month", 1), ("this_month", 0)):
            if (which := self.at(name, day.end)) and (self._is_ordinal(day) or self.lang == "fr"):
                return Span(start, which.end, DatePhrase(day.value, months_on=months_on))
        return Span(start, day.end, DatePhrase(day.value)) if self._is_lone_day(day, sure) else None

    def _month_is_elsewhere(self, day: Span[int], month: Span[int]) -> bool:
        """Whether the number is no day of this month: "2 may be late", "for 2 May 3rd"."""
        if self._is_ordinal(day) or month.start > day.end:
            return False
        if self.words[month.start] in self.lexicon["ambiguous"] and self.at("after_verb_may", month.end):
            return True
        later = self._month_first(month.start)
        return later is not None and (
            self.words[later.end - 1].isalpha() or bool(self.before("lasting", day.start))
        )

    def _is_lone_day(self, day: Span[int], sure: bool) -> bool:
        start, end, value = day
        in_digits = self.words[start].isdecimal()
        after_article = self.words[start - 1] in self.lexicon["article"]
        if self._is_ordinal(day):
            owned = self.words[start - 1] in phrases(self.lang, "parties")["possessive"]  # "our 25th"
            if (
                owned or self.at("not_a_day", end) or (self.lang == "fr" and value > 1)
            ):  # "le 2ème" is never a day.
                return False
            is_late = value > 3 and after_article  # "The second" is more often an offer than a day.
            return in_digits or sure or is_late or bool(self.before("before_day", start))
        if self.counts_things(end) or self.words[start] in phrases(self.lang, "numbers")["one"]:
            return False
        if self.lang == "fr":
            return sure or bool(self.before("bare_day_article", start))
        return in_digits and after_article and (sure or bool(self.before("before_day", start)))

    def _is_ordinal(self, day: Span[int]) -> bool:
        last = self.words[day.end - 1]
        return last in self.lexicon["ordinal_suffix"] or last in self.lexicon["ordinals"]

    def with_year(self, start: int, end: int, phrase: DatePhrase) -> Span[DatePhrase]:
        position = end + (self.words[end] in (",", "."))
        is_year = _YEAR.fullmatch(self.words[position]) and not self._numeric(position)
        if is_year and not self.counts_things(position + 1):
            return Span(start, position + 1, replace(phrase, year=int(self.words[position])))
        # "21 March, Sunday" names one day, if it ends there.
        if (weekday := self.at("weekdays", position)) and not self.words[weekday.end][:1].isdecimal():
            return Span(start, weekday.end, phrase)
        if later := self.at("next_year", end):
            return Span(start, later.end, replace(phrase, next_year=True))
        return Span(start, self.skip("next_after", end) if self.lang == "fr" else end, phrase)
