"""The dates of one turn, which lend each other what they leave unsaid: "12, 13 and 14 May"."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dqchat.engine.language.date_phrases import DatePhrase
from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import read_link
from dqchat.engine.language.relative_dates import DateReader
from dqchat.engine.language.spelling import Speller
from dqchat.engine.language.tokens import Span, Token, Words, scan

_LONGEST_DAY = 6  # tokens, from the start of one day to the next: "twenty - first to the"
_WIDEST_GAP = 3  # In "2 and 14 May" the 2 is more likely a count than a day.


class DateList:
    def __init__(self, tokens: Sequence[Token], lang: str, *, is_held: bool = False) -> None:
        """`is_held` says that the dialog has a date for "the day before" to count from."""
        self.reader = reader = DateReader(_respelt(tokens, lang), lang)
        self.dates: list[Span[DatePhrase]] = []
        for span in scan(range(len(tokens)), reader.read):
            if span.start >= self._free and self._is_meant(span, is_held):
                self._add(span)
        self.dated = {i for span in self.dates for i in range(span.start, span.end)}
        periods = scan([i for i in range(len(tokens)) if i not in self.dated], reader.period)
        self.periods = [
            span for span in periods if span.end - 1 not in self.dated and not self._lend(span.value)
        ]

    def ends_stay(self, index: int) -> bool:
        """Whether this date ends a stay that the one before it begins."""
        start = self.dates[index].start
        if self._link(self.dates[index - 1]) == (start, "to") or self._is_cued("returning", index):
            return True
        # One leaves a hotel at the end, but home at the start: "back on the 8th, leaving on Friday".
        return self._is_cued("leaving", index) and not self._is_cued("returning", index - 1)

    def _is_cued(self, name: str, index: int) -> bool:
        since = self.dates[index - 1].end if index else 0
        return any(self.reader.at(name, position) for position in range(since, self.dates[index].start))

    @property
    def _free(self) -> int:
        return self.dates[-1].end if self.dates else 0

    def _is_meant(self, span: Span[DatePhrase], is_held: bool) -> bool:
        reader, (start, end, phrase) = self.reader, span
        if (season := reader.at("seasons", start)) and season.end == end:  # "our Christmas do"
            return len(reader.words) <= 2 or bool(reader.before("before_season", start))
        if not phrase.follows or self.dates:
            return True
        # "A week later" changes whatever is held, and "the one after" is an offer.
        is_forward = phrase.days_on >= 0 and phrase.side != -1
        return (is_held or is_forward) and not (reader.length(start) or reader.at("that_day", start))

    def _add(self, span: Span[DatePhrase]) -> None:
        run = [span]
        while day := self._day_before(run):
            if self._free == day.end:
                self.dates.pop()
            run.insert(0, day)
        self.dates += run
        while day := self._day_after(self.dates[-1]):
            self.dates.append(day)

    def _link(self, first: Span[DatePhrase] | Span[int]) -> tuple[int, str]:
        return read_link(self.reader.words, first, self.reader.lang)

    def _day_before(self, run: Sequence[Span[DatePhrase]]) -> Span[DatePhrase] | None:
        """The "3" of "3 to 5 May", and the "13th" and then the "12th" of "12th, 13th or 14th May"."""
        reader, (start, _, phrase) = self.reader, run[0]
        candidates = map(reader.day, range(start - _LONGEST_DAY, start))
        day = next((day for day in candidates if day and self._link(day)[0] == start), None)
        if day is None or phrase.day is None:
            return None
        if reader.before("not_before_day", day.start) and not reader.before("nights_of", day.start):
            return None
        link, gap, is_free = self._link(day)[1], phrase.day - day.value, day.start >= self._free
        if link == "to":
            return Span(day.start, day.end, DatePhrase(day.value)) if is_free and len(run) == 1 else None
        is_lone = self.dates[-1:] == [Span(day.start, day.end, DatePhrase(day.value))]
        is_listed = is_free and gap <= _WIDEST_GAP and (link != "," or len(run) > 1)
        if link and gap > 0 and (is_lone or is_listed):
            return Span(day.start, day.end, replace(phrase, day=day.value, weekday=None))
        return None

    def _day_after(self, first: Span[DatePhrase]) -> Span[DatePhrase] | None:
        """The "5" of "May 3-5", and the "13" of "May 12 or 13"."""
        reader = self.reader
        start, link = self._link(first)
        day, whole = reader.day(start), reader.read(start)
        if (
            not link
            or day is None
            or first.value.day is None
            or (whole and (link == "to" or whole.value != DatePhrase(day.value)))
        ):
            return None
        if reader.counts_things(day.end) or reader.words[start] == "a":
            return None
        if link == "to":
            return reader.with_year(start, day.end, DatePhrase(day.value))
        gap = day.value - first.value.day
        goes_on = link != "," or (self._link(day)[1] and reader.day(self._link(day)[0]))
        if gap > 0 and goes_on and (whole or gap <= _WIDEST_GAP):
            return Span(start, day.end, replace(first.value, day=day.value, weekday=None))
        return None

    def _lend(self, period: DatePhrase) -> bool:
        """Gives a month or week that stands apart to the first date that lacks it: "in May, on the 3rd"."""
        has_month = any(span.value.month or span.value.months_on is not None for span in self.dates)
        for i, (start, end, phrase) in enumerate(self.dates):
            if period.weeks_on is not None and phrase == DatePhrase(weekday=phrase.weekday) != DatePhrase():
                phrase = replace(phrase, weeks_on=period.weeks_on)
            elif period.weeks_on is None and phrase.day is not None and not has_month:
                phrase = replace(phrase, month=period.month, year=period.year, months_on=period.months_on)
            else:
                continue
            self.dates[i] = Span(start, end, phrase)
            return True
        return False


@cache
def _vocabulary(lang: str) -> tuple[frozenset[str], Speller]:
    """The words that end the names of days, and a speller for the long ones."""
    lexicon = phrases(lang, "dates")
    spelt = {key[0] for name in ("relative", "weekdays", "months", "units") for key in lexicon[name].values}
    tables = [*(table.values.keys() for table in lexicon.values()), named(lang, "holidays").values.keys()]
    known = frozenset(word for table in tables for key in table for word in key)
    return known, Speller({word for word in spelt if len(word) >= 5}, lang)


def _respelt(tokens: Sequence[Token], lang: str) -> Words:
    known, speller = _vocabulary(lang)
    words = Words(tokens)
    for i, token in enumerate(tokens):
        if token.text == "wed" and token.end - token.start > len("wed"):
            words[i] = "we'd"  # Only its length still shows the apostrophe.
        elif token.text in known:
            continue
        elif token.stem in known:
            words[i] = token.stem
        elif token.stem != token.text:
            words[i] = f"{token.stem}'s"
        elif len(token.text) >= 5:
            words[i] = speller.correct(token.text)
    return words
