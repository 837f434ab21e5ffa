"""A date as it was said, and the grammar of those that name their day: "3 May", "the 3rd", "3/5"."""

import re
from dataclasses import dataclass, replace

from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import counted_at, read_suffix, read_whole
from dqchat.engine.language.tokens import Span, Words

_NUMERIC = re.compile(r"(\d{1,4})([/.])(\d{1,2})(?:\2(\d{4}|\d{1,2}))?")
_YEAR = re.compile(r"(19|20|21)\d\d")
_LARGEST_DAY = 39  # "the 32nd" is an impossible date, and "the 50th" is an anniversary.
_SHORT_YEARS = range(24, 40)  # After "5 June", less is an hour and more is a price.


@dataclass(frozen=True, slots=True)
class DatePhrase:
    """The parts of a date that were said."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    days_on: int = 0  # Added at the end: 1 for "tomorrow", 7 for "a week on Friday".
    months_on: int | None = None
    years_on: int = 0
    weeks_on: int | None = None  # Of weeks that start on Monday: 1 for "Friday next week".
    side: int | None = None  # Of a weekday: -1 for "last", 0 for "this", which may be today, 1 for "next".
    follows: bool = False  # "the next day" counts from the date before it.
    anchor: "DatePhrase | None" = None  # "the day before Easter" counts from this.
    nth: int | None = None  # Of the month's days with this weekday: 0 for the first, -1 for the last.
    easter: bool = False  # `days_on` counts from Easter Sunday.
    either_order: bool = False  # "6/12", which a weekday can show to be in June


class CalendarReader:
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

    def day(self, start: int) -> Span[int] | None:
        """What could be a day of the month: "3", "3rd", "three", "twenty-first"."""
        day = self.ordinal(start) or read_whole(self.words, start, self.lang)
        return day if day and day.value <= _LARGEST_DAY and self.words[start] not in ("a", "couple") else None

    def ordinal(self, start: int) -> Span[int] | None:
        number = read_whole(self.words, start, self.lang)
        if number and self.words[start].isdecimal():
            suffix = read_suffix(self.words, number.end, number.value, self.lang)
            return suffix and Span(start, suffix.end, number.value)
        if number and number.value in (20, 30):
            units = self.at("ordinals", number.end + (self.words[number.end] == "-"))
            return units and Span(start, units.end, number.value + units.value)
        return self.at("ordinals", start)

    def counts_things(self, position: int) -> bool:
        """Whether the number that ends here is of guests, nights or the like, or is a time."""
        clock = phrases(self.lang, "times")
        return bool(
            counted_at(self.words, position, self.lang)
            or self.at("not_a_day", position)
            or any(self.words[position] in clock[name] for name in ("am", "pm", "hours", "on_the_clock"))
        )

    def _month(self, start: int) -> Span[int] | None:
        """With the stop of "juil.", but not with one that follows "May"."""
        month, word = self.at("months", start), self.words[start]
        is_short = word.isalpha() and word not in phrases(self.lang, "calendar")["months"]
        return month and month._replace(end=month.end + (is_short and self.words[month.end] == "."))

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
        if third is None and mark == "/" and (name := self._month(end)):  # "12/13 May"
            return Span(start, name.end, DatePhrase(int(first), name.value))
        if len(first) == 4:
            return Span(start, end, DatePhrase(int(third), int(second), int(first)))
        day, month = int(first), int(second)
        if day <= 12 < month and self.lang == "en":
            day, month = month, day
        year = None if third is None else int(third) + (2000 if len(third) <= 2 else 0)
        return Span(start, end, DatePhrase(day, month, year, either_order=self.lang == "en" and day <= 12))

    def _month_first(self, start: int) -> Span[DatePhrase] | None:
        month = self._month(start) if self.lang == "en" else None
        if month is None:
            return None
        day = self.day(self.skip("article", month.end))
        if day is None or (not self._is_ordinal(day) and self.counts_things(day.end)):
            return None
        return self.with_year(start, day.end, DatePhrase(day.value, month.value))

    def _day_first(self, start: int, sure: bool) -> Span[DatePhrase] | None:
        day = self.day(start)
        if day is None:
            return None
        # "On 6. September" is a date, and "We are 2. May I ask" is not.
        dotted = self.words[day.end] == "." and bool(self.before("before_dotted_day", start))
        dashed = self.words[day.end] == self.words[day.end + 2] == "-"  # 3-May-2027
        month = self._month(self.skip("of", day.end + (dotted or dashed)))
        if month and not self._month_is_elsewhere(day, month):
            return self.with_year(start, month.end + dashed, DatePhrase(day.value, month.value))
        which = self.at("which_month", self.skip("of", day.end))
        if which and (self._is_ordinal(day) or self.lang == "fr"):
            return Span(start, which.end, DatePhrase(day.value, months_on=which.value))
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
            if self._is_no_day(day):
                return False
            is_late = value > 3 and after_article  # "The second" is more often an offer than a day.
            return in_digits or sure or is_late or bool(self.before("before_day", start))
        if self.counts_things(end) or self.words[start] in phrases(self.lang, "numbers")["one"]:
            return False
        if self.lang == "fr":
            return sure or bool(self.before("bare_day_article", start))
        return in_digits and after_article and (sure or bool(self.before("before_day", start)))

    def _is_no_day(self, ordinal: Span[int]) -> bool:
        """As in "our 25th", "my son's 18th", "the 3rd floor" and "le 2ème"."""
        start, end, value = ordinal
        possessives, word = phrases(self.lang, "parties")["possessive"], self.words[start - 1]
        is_owned = word in possessives or word.endswith("'s")
        is_owned |= self.words[start - 2] in possessives and word not in self.lexicon["before_bare_day"]
        is_other = self.before("not_before_ordinal", start) or self.at("not_a_day", end)
        return is_owned or bool(is_other) or (self.lang == "fr" and value > 1)

    def _short_year(self, start: int) -> Span[int] | None:
        """The year of "5 June '28" and "5 June 28"."""
        is_marked = self.words[start] == "'"
        word, end = self.words[start + is_marked], start + is_marked + 1
        if len(word) != 2 or not word.isdecimal() or not (is_marked or int(word) in _SHORT_YEARS):
            return None
        goes_on = not is_marked and named(self.lang, "links").at(self.words, end)
        return (
            None
            if goes_on or self.counts_things(end) or self._month(end)
            else Span(start, end, 2000 + int(word))
        )

    def _is_ordinal(self, day: Span[int]) -> bool:
        last = self.words[day.end - 1]
        return last in self.lexicon["ordinal_suffix"] or last in self.lexicon["ordinals"]

    def with_year(self, start: int, end: int, phrase: DatePhrase) -> Span[DatePhrase]:
        position = end + (self.words[end] in (",", "."))
        is_year = _YEAR.fullmatch(self.words[position]) and not self._numeric(position)
        if is_year and not self.counts_things(position + 1):
            return Span(start, position + 1, replace(phrase, year=int(self.words[position])))
        if year := self._short_year(end):
            return Span(start, year.end, replace(phrase, year=year.value))
        # "21 March, Sunday" names one day, if it ends there.
        if (weekday := self.at("weekdays", position)) and not self.words[weekday.end][:1].isdecimal():
            return Span(start, weekday.end, phrase)
        if later := self.at("years", end):
            return Span(start, later.end, replace(phrase, years_on=later.value))
        return Span(start, end, phrase)
