"""The grammar of dates that count from another day: "next Friday", "in 3 days", "the eve of Easter"."""

from dataclasses import replace

from dqchat.engine.language.date_phrases import CalendarReader, DatePhrase
from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import read_whole
from dqchat.engine.language.tokens import Span, Words, tokenize

_SATURDAY = 5
_MONTH = 30  # as the lexicon gives it, in days


def _longest(*readings: Span[DatePhrase] | None) -> Span[DatePhrase] | None:
    return max(filter(None, readings), key=lambda span: span.end, default=None)


class DateReader(CalendarReader):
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
        is_clear = len(self.words) == 1 or (len(word) > 3 and word not in self.lexicon["ambiguous"])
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

    def _count_of_units(self, start: int) -> Span[int] | None:
        count = read_whole(self.words, start, self.lang)
        if count is None and self.words[start] in phrases(self.lang, "numbers")["article"]:
            count = Span(start, start + 1, 1)
        unit = count and self.at("units", self.skip("full", count.end + (self.words[count.end] == "-")))
        return Span(start, unit.end, count.value * unit.value) if count and unit else None

    def _plain(self, start: int) -> Span[DatePhrase] | None:
        forms = (
            self._offset,
            self._named,
            self._nth_weekday,
            self._weekend_of,
            self._with_weekday,
            self._calendar,
        )
        return _longest(*(read(start) for read in forms))

    def _step(self, start: int, *, nested: bool = False) -> Span[DatePhrase] | None:
        """A day counted from another: "the Friday before 10 May", "la veille de Noël", "the day after"."""
        if idiom := self.at("steps", start):
            phrase, end, link = DatePhrase(days_on=idiom.value), idiom.end, self.at("anchor_of", idiom.end)
            position = link and link.end
        elif stride := self._stride(start):
            phrase, end, position = stride.value, stride.end, stride.end
        else:
            return None
        if position is not None:
            anchor = None if nested else self._step(position, nested=True)
            if anchor := anchor or self._plain(position) or self._plain(self.skip("article", position)):
                return Span(start, anchor.end, replace(phrase, anchor=anchor.value))
        # With no anchor, the words must end here: not "the day after work", nor "Friday after 7".
        is_whole = not self.words[end][:1].isalnum() or bool(self.at("after_step", end))
        is_whole = is_whole and (phrase.weekday is None or self.words[start] in self.lexicon["article"])
        is_sure = idiom and not self.at("that_day", start)
        return Span(start, end, replace(phrase, follows=True)) if is_whole or is_sure else None

    def _stride(self, start: int) -> Span[DatePhrase] | None:
        """How far, and which way: "two days after", "the Friday before"."""
        position = self.skip("article", start)
        length, weekday = self.length(start), self._weekday(position)
        size = length or weekday or self.at("one_unit", start) or self.at("one_unit", position)
        side = size and self.at("sides", size.end)
        if size is None or side is None or (length and self.before("lasting", start)):
            return None
        if weekday:
            return Span(start, side.end, DatePhrase(weekday=weekday.value, side=side.value))
        return Span(start, side.end, self._days_on(size, side.value))

    def _days_on(self, length: Span[int], sign: int = 1) -> DatePhrase:
        if self._unit(length) == _MONTH:
            return DatePhrase(months_on=sign * (length.value // _MONTH))
        return DatePhrase(days_on=sign * length.value)

    def _unit(self, length: Span[int]) -> int | None:
        return self.lexicon["units"].values.get((self.words[length.end - 1],))

    def _offset(self, start: int) -> Span[DatePhrase] | None:
        """Reads "in 3 days", "a week on Friday", "a fortnight today", "two days ago"."""
        within = self.at("within", start) or self.at("ago_before", start)
        length = self.length(within.end if within else start)
        if length is None or self.words[length.end - 1] in self.lexicon["nights"]:
            return None
        unit, phrase = self._unit(length), self._days_on(length)
        if now := self.at("from_now", length.end):
            return Span(start, now.end, phrase)
        if self.at("ago", length.end) or self.at("ago_before", start):
            return Span(start, self.skip("ago", length.end), self._days_on(length, -1))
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

    def _weekday(self, start: int) -> Span[int] | None:
        """A weekend counts as its Saturday."""
        weekend = self.at("weekend", start)
        return weekend._replace(value=_SATURDAY) if weekend else self.at("weekdays", start)

    def _week(self, start: int) -> Span[int] | None:
        """How many weeks on: "next week", "of last week", "in two weeks"."""
        within = self.at("within", start)
        length = within and self.length(within.end)
        # "Quinze jours" are two weeks.
        if length and length.value % 7 in (0, 1) and length.value > 1 and self._unit(length) != _MONTH:
            return Span(start, self.skip("from_now", length.end), length.value // 7)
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

    def _weekend_of(self, start: int) -> Span[DatePhrase] | None:
        """In "the weekend of 13 June", the Saturday on or just before that day, or else the next."""
        weekend = self.at("weekend", start)
        link = weekend and self.at("anchor_of", weekend.end)
        day = link and self._calendar(self.skip("article", link.end), sure=True)
        eve = day and DatePhrase(days_on=-1, anchor=day.value)
        return day and Span(start, day.end, DatePhrase(weekday=_SATURDAY, side=0, anchor=eve))

    def _with_weekday(self, start: int) -> Span[DatePhrase] | None:
        week = None if self.words[start] in self.lexicon["of"] else self._week(start)
        lead = None if week else self.at("side_before", start)
        position = self.skip("on", week.end + (self.words[week.end] == ",")) if week else start
        weekday = self._weekday(lead.end if lead else position)
        is_doubtful = self.words[start] in self.lexicon["ambiguous"]
        if weekday is None or (is_doubtful and self.before("not_before_weekday", start)):
            return None
        end, is_weekend = weekday.end, self.at("weekend", weekday.start)
        position = self.skip("same_week", end + (self.words[end] == "."))
        position = self.skip("article", position + (self.words[position] == ","))
        if not is_weekend and (dated := self._calendar(position, sure=self.lang == "fr" or position > end)):
            return Span(start, dated.end, replace(dated.value, weekday=weekday.value))
        phrase = DatePhrase(weekday=weekday.value, weeks_on=week and week.value, side=lead and lead.value)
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
