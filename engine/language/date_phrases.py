"""The grammar of one date, as it was said. `dates` places it in the calendar."""

import re
from dataclasses import dataclass, replace

from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import counted_at, read_suffix, read_whole
from dqchat.engine.language.tokens import Span, Words, tokenize

_NUMERIC = re.compile(r"(\d{1,4})([/.])(\d{1,2})(?:\2(\d{4}|\d{1,2}))?")
_YEAR = re.compile(r"(19|20|21)\d\d")
_LARGEST_DAY = 39  # "the 32nd" is an impossible date, and "the 50th" is an anniversary.
_SHORT_YEARS = range(24, 40)  # After "5 June", less is an hour and more is a price.
_SATURDAY = 5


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
    weeks_on: int | None = None  # Of weeks that start on Monday: 1 for "Friday next week".
    side: int | None = None  # Of a weekday: -1 for "last", 0 for "this", which may be today, 1 for "next".
    follows: bool = False  # "the next day" counts from the date before it.
    anchor: "DatePhrase | None" = None  # "the day before Easter" counts from this.
    nth: int | None = None  # Of the month's days with this weekday: 0 for the first, -1 for the last.
    easter: bool = False  # `days_on` counts from Easter Sunday.
    either_order: bool = False  # "6/12", which a weekday can show to be in June


def _longest(*readings: Span[DatePhrase] | None) -> Span[DatePhrase] | None:
    return max(filter(None, readings), key=lambda span: span.end, default=None)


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
        """The longest reading: "lundi de Pentecôte" is no plain Monday."""
        return _longest(self._plain(start), self._step(start))

    def period(self, start: int) -> Span[DatePhrase] | None:
        """A whole week or month: "next week", "in June"."""
        if week := self.at("weeks", start):
            return Span(start, week.end, DatePhrase(weeks_on=week.value))
        if month := self.at("which_month", start):
            return Span(start, month.end, DatePhrase(months_on=month.value))
        month, word = self._month(start), self.words[start]
        is_clear = len(self.words) <= 2 or (len(word) > 3 and word not in self.lexicon["ambiguous"])
        if month and (is_clear or self.before("before_month", start)):
            return self.with_year(start, month.end, DatePhrase(month=month.value))
        return None

    def length(self, start: int) -> Span[int] | None:
        """A length of time in days: "3 nights", "a week and a half", "2 weeks and 3 days"."""
        first = self._count_of_units(start)
        if first is None or self._unit(first) == 1:
            return first
        if half := self.at("and_a_half", first.end):
            return Span(start, half.end, first.value + (self._unit(first) or 0) // 2)
        rest = self._count_of_units(self.skip("and", first.end)) if self.at("and", first.end) else None
        return Span(start, rest.end, first.value + rest.value) if rest and rest.value < 7 else first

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

    def _count_of_units(self, start: int) -> Span[int] | None:
        count = read_whole(self.words, start, self.lang)
        if count is None and self.words[start] in phrases(self.lang, "numbers")["article"]:
            count = Span(start, start + 1, 1)
        unit = count and self.at("units", self.skip("full", count.end + (self.words[count.end] == "-")))
        return Span(start, unit.end, count.value * unit.value) if count and unit else None

    def _plain(self, start: int) -> Span[DatePhrase] | None:
        forms = (self._offset, self._named, self._nth_weekday, self._with_weekday, self._calendar)
        return _longest(*(read(start) for read in forms))

    def _step(self, start: int, *, nested: bool = False) -> Span[DatePhrase] | None:
        """A day counted from another: "the Friday before 10 May", "la veille de Noël", "the day after"."""
        if idiom := self.at("steps", start):
            phrase, end = DatePhrase(days_on=idiom.value), idiom.end
            link = self.at("anchor_of", end)
        else:
            position = self.skip("article", start)
            size = self.length(start) or self.at("one_unit", position) or self._weekday(position)
            link = size and self.at("sides", size.end)
            if size is None or link is None or (self.length(start) and self.before("lasting", start)):
                return None
            end, phrase = link.end, DatePhrase(days_on=link.value * size.value)
            if self._weekday(position):
                phrase = DatePhrase(weekday=size.value, side=link.value)
            elif self._unit(size) == 30:
                phrase = DatePhrase(months_on=link.value * size.value // 30)
        position = self.skip("article", link.end if link else end)
        anchor = link and (self._plain(link.end) or self._plain(position))
        anchor = (None if nested or not link else self._step(link.end, nested=True)) or anchor
        if anchor:
            return Span(start, anchor.end, replace(phrase, anchor=anchor.value))
        is_whole = not self.words[end].isalpha() or self.at("after_step", end)
        stands_alone = phrase.weekday is None or self.words[start] in self.lexicon["article"]
        if idiom or (is_whole and stands_alone and not self.words[end][:1].isdecimal()):
            return Span(start, end, replace(phrase, follows=True))
        return None

    def _unit(self, length: Span[int]) -> int | None:
        return self.lexicon["units"].values.get((self.words[length.end - 1],))

    def _offset(self, start: int) -> Span[DatePhrase] | None:
        """Reads "in 3 days", "a week on Friday", "a fortnight today", "two days ago"."""
        within = self.at("within", start) or self.at("ago_before", start)
        length = self.length(within.end if within else start)
        if length is None or self.words[length.end - 1] in self.lexicon["nights"]:
            return None
        unit = self._unit(length)
        phrase = DatePhrase(months_on=length.value // 30) if unit == 30 else DatePhrase(days_on=length.value)
        if now := self.at("from_now", length.end):
            return Span(start, now.end, phrase)
        if self.at("ago", length.end) or self.at("ago_before", start):
            return Span(start, self.skip("ago", length.end), DatePhrase(days_on=-length.value))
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
        if (last := self.at("month_end", start)) and (month := self.at("which_month", last.end)):
            return Span(start, month.end, DatePhrase(day=1, months_on=month.value + 1, days_on=-1))
        holiday = named(self.lang, "holidays").at(self.words, start)
        found = self.at("easter", start)
        if found and not self.at("not_a_day", found.end):
            return self.with_year(start, found.end, DatePhrase(days_on=found.value, easter=True))
        if holiday and not self.at("not_a_day", holiday.end):
            meant = DateReader(Words(tokenize(holiday.value)), self.lang).read(0)
            return meant and self.with_year(start, holiday.end, meant.value)
        return None

    def _month(self, start: int) -> Span[int] | None:
        """With the stop of "juil.", but not with one that follows "May"."""
        month, word = self.at("months", start), self.words[start]
        is_short = word.isalpha() and word not in phrases(self.lang, "calendar")["months"]
        return month and month._replace(end=month.end + (is_short and self.words[month.end] == "."))

    def _weekday(self, start: int) -> Span[int] | None:
        """A weekend counts as its Saturday."""
        weekend = self.at("weekend", start)
        return weekend._replace(value=_SATURDAY) if weekend else self.at("weekdays", start)

    def _week(self, start: int) -> Span[int] | None:
        """How many weeks on: "next week", "of last week", "in two weeks"."""
        within = self.at("within", start)
        length = within and self.length(within.end)
        if length and length.value % 7 in (0, 1) and length.value > 1 and self._unit(length) != 30:
            return Span(
                start, self.skip("from_now", length.end), length.value // 7
            )  # "quinze jours" are two.
        return self.at("weeks", self.skip("of", start))

    def _nth_weekday(self, start: int) -> Span[DatePhrase] | None:
        """Reads "first Friday in April" and "last weekend of this month"."""
        nth = self.at("nth", start)
        weekday = nth and self._weekday(nth.end)
        if nth is None or weekday is None:
            return None
        phrase = DatePhrase(weekday=weekday.value, nth=nth.value)
        position = self.skip("before_month", self.skip("of", weekday.end))
        if which := self.at("which_month", self.skip("of", weekday.end)) or self.at("which_month", position):
            return Span(start, which.end, replace(phrase, months_on=which.value))
        month = self._month(position)
        return month and self.with_year(start, month.end, replace(phrase, month=month.value))

    def _with_weekday(self, start: int) -> Span[DatePhrase] | None:
        week = None if self.words[start] in self.lexicon["of"] else self._week(start)
        lead = self.at("side_before", start)
        weekday = self._weekday(self.skip("on", week.end) if week else lead.end if lead else start)
        if weekday is None or (
            self.words[weekday.start] in self.lexicon["ambiguous"]
            and self.before("not_before_weekday", start)
        ):
            return None
        end, is_weekend = weekday.end, self.at("weekend", weekday.start)
        position = end + (self.words[end] == ".")
        position = self.skip("article", position + (self.words[position] == ","))
        if (
            is_weekend
            and (link := self.at("anchor_of", end))
            and (day := self._calendar(self.skip("article", link.end), sure=True))
        ):
            # The Saturday that is nearest to the day, or else the one after it.
            eve = DatePhrase(days_on=-1, anchor=day.value)
            return Span(start, day.end, DatePhrase(weekday=_SATURDAY, side=0, anchor=eve))
        if not is_weekend and (dated := self._calendar(position, sure=self.lang == "fr" or position > end)):
            return Span(start, dated.end, replace(dated.value, weekday=weekday.value))
        phrase = DatePhrase(
            weekday=weekday.value, weeks_on=week and week.value, side=None if week else lead and lead.value
        )
        if self.at("following", start):
            return Span(start, end, replace(phrase, follows=True))
        if later := self._week(end):
            return Span(start, later.end, replace(phrase, weeks_on=later.value))
        if later := self.at("week_after", end):
            return Span(start, later.end, replace(phrase, days_on=later.value))
        if side := self.at("side_after", end):
            return Span(start, side.end, replace(phrase, side=side.value))
        if week or lead or (not is_weekend and self._is_weekday(weekday)):
            return Span(start, self.skip("same_week", end), phrase)
        return None

    def _is_weekday(self, weekday: Span[int]) -> bool:
        """Tells Saturday from "we sat outside"."""
        start, end, _ = weekday
        if self.words[start] not in self.lexicon["ambiguous"]:
            return True
        if self.at("not_after_weekday", end):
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
            # "our 25th", "my son's 18th" and "le 2ème" are no days.
            owners = [self.words[start - back] for back in range(1, 2 if after_article else 3)]
            owned = any(word in phrases(self.lang, "parties")["possessive"] for word in owners)
            owned = owned and not self.before("before_bare_day", start)
            if (
                owned
                or owners[0].endswith("'s")
                or self.at("not_a_day", end)
                or (self.lang == "fr" and value > 1)
            ):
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
        marked = self.words[position] == "'"
        short = self.words[position + marked]
        is_year = (
            short.isdecimal()
            and len(short) == 2
            and (marked or (position == end and int(short) in _SHORT_YEARS))
        )
        if is_year and not (
            self.counts_things(position + marked + 1)
            or self._month(position + marked + 1)
            or named(self.lang, "links").at(self.words, position + 1)
        ):
            return Span(start, position + marked + 1, replace(phrase, year=2000 + int(short)))
        # "21 March, Sunday" names one day, if it ends there.
        if (weekday := self.at("weekdays", position)) and not self.words[weekday.end][:1].isdecimal():
            return Span(start, weekday.end, phrase)
        if later := self.at("next_year", end):
            return Span(start, later.end, replace(phrase, next_year=True))
        return Span(start, end, phrase)
