"""Dates, ranges of dates and lengths of stay, relative to a given today."""

from calendar import monthcalendar
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import MAXYEAR, MINYEAR, date, timedelta
from functools import cache

from dateutil.easter import easter

from dqchat.engine.language.date_phrases import DatePhrase, DateReader
from dqchat.engine.language.lexicon import phrases, read_lexicon
from dqchat.engine.language.spelling import Speller
from dqchat.engine.language.tokens import Span, Token, Words, scan

# "The 28th to the 3rd" runs into the next month, but "the 15th to the 10th" is more likely a slip.
LONGEST_IMPLIED_STAY = 20
_CUES = (
    "month_end",
    "relative",
    "weekdays",
    "weekend",
    "months",
    "holidays",
    "easter",
    "ordinals",
    "units",
    "day_after",
    "stays",
)
_LONGEST_LEAD = 5


def find_dates(tokens: Sequence[Token], today: date, lang: str = "en") -> list[Span[date | None]]:
    """Every date, with None for an impossible one. One with no year is the next such date.

    The two ends of a range are two dates, and each lends the other what it leaves unsaid.
    """
    said = find_date_phrases(tokens, lang)
    if not said:
        return []
    reader = DateReader(Words(tokens), lang)
    days = [place(span.value, today) for span in said]
    for i in range(len(said) - 1):
        first, second = said[i], said[i + 1]
        if _joins(reader, first, second.start) or _cued(reader, "leaving", first.end, second.start):
            days[i], days[i + 1] = place_stay(first.value, second.value, today)
    return [Span(span.start, span.end, day) for span, day in zip(said, days, strict=True)]


def find_date_phrases(tokens: Sequence[Token], lang: str = "en") -> list[Span[DatePhrase]]:
    """Dates as they were said, for a caller that knows which is the arrival and which the departure."""
    reader, starts = _prepare(tokens, lang)
    if reader is None:
        return []
    found: list[Span[DatePhrase]] = []
    for span in scan(starts, reader.read):
        free = found[-1].end if found else 0
        if span.start < free:
            continue
        if span.value.day is not None:
            found += _bare_start(reader, span, free)
        found.append(span)
        if span.value.day is not None:
            found += _bare_end(reader, span)
    return _lend_month(reader, found)


def find_stays(tokens: Sequence[Token], lang: str = "en") -> list[Span[int]]:
    """Lengths of stay in nights: "3 nights", "a week", "quinze jours". "In 3 days" is a date instead."""
    reader, starts = _prepare(tokens, lang)
    if reader is None:
        return []
    dated = {i for span in find_date_phrases(tokens, lang) for i in range(span.start, span.end)}

    def read(start: int) -> Span[int] | None:
        stay = reader.at("stays", start) or reader.length(start)
        is_rate = reader.words[start] == "a" and reader.words[start + 1] in ("night", "day")
        if stay is None or (is_rate and not reader.before("lasting", start) and start > 0):
            return None
        return stay if dated.isdisjoint(range(start, stay.end)) else None

    return scan(starts, read)


def spell_date(day: date, lang: str = "en") -> str:
    """The date in full: "Friday 8 January 2027"."""
    names = read_lexicon(lang)["calendar"]
    weekday, month = names["weekdays"].split(", ")[day.weekday()], names["months"].split(", ")[day.month - 1]
    return f"{weekday} {names['first'] if day.day == 1 else day.day} {month} {day.year}"


def place(phrase: DatePhrase, today: date, arrival: date | None = None) -> date | None:
    """The day that a phrase means. Given an `arrival`, it is read as the end of that stay."""
    try:
        if phrase.easter or phrase.nth is not None:
            return next((day for day in _movable(phrase, today) if day is None or day >= today), None)
        if phrase.day is None and phrase.months_on is not None:
            year, month = _month_after(today, phrase.months_on)
            return next(filter(None, (_date(year, month, today.day - back) for back in range(4))), None)
        if phrase.day is None:
            return _place_weekday(phrase, today, arrival) + timedelta(phrase.days_on)
    except OverflowError:
        return None
    if phrase.months_on is not None:
        day = _date(*_month_after(today, phrase.months_on), phrase.day)
        return day and day + timedelta(phrase.days_on)
    if phrase.month is None:
        return _place_lone_day(phrase.day, phrase.weekday, today, arrival)
    if phrase.year is not None or phrase.next_year:
        return _date(today.year + 1 if phrase.year is None else phrase.year, phrase.month, phrase.day)
    # A departure just before the arrival stays there, to be queried, and does not slip a year.
    earliest = today.toordinal() if arrival is None else arrival.toordinal() - 90
    # 29 February is the next one only if that is at most a year away.
    years = range((arrival or today).year - 1, (arrival or today).year + 2)
    days = filter(None, (_date(year, phrase.month, phrase.day) for year in years))
    day = next((day for day in days if 0 <= day.toordinal() - earliest <= 366), None)
    if phrase.either_order and day and phrase.weekday not in (None, day.weekday()):
        swapped = replace(phrase, day=phrase.month, month=phrase.day, either_order=False)
        if (other := place(swapped, today, arrival)) and other.weekday() == phrase.weekday:
            return other
    return day


def place_stay(first: DatePhrase, last: DatePhrase, today: date) -> tuple[date | None, date | None]:
    """The arrival and the departure, when both are said together."""
    lacks_month = first.month is None and first.months_on is None
    if first.day is not None and last.day is not None and lacks_month and (end := place(last, today)):
        if last.month is not None or last.months_on is not None:
            start = _date(end.year, end.month, first.day)
            earlier = _date(*_month_after(end, -1), first.day)
            if first.day > last.day and earlier and (end - earlier).days <= LONGEST_IMPLIED_STAY:
                start = earlier
            if start is None or start >= today or last.year is not None or last.month is None:
                return start, end
            first = replace(first, month=start.month)
    elif first.month is not None and first.year is None and last.year is not None:
        first = replace(first, year=last.year - (first.month - (last.month or first.month) > 6))
    arrival = place(first, today)
    return arrival, place(last, today, arrival)


def _movable(phrase: DatePhrase, today: date) -> Iterator[date | None]:
    """The next days that "Good Friday" or "the last Saturday in June" can mean."""
    years = (
        [phrase.year]
        if phrase.year
        else range(today.year + phrase.next_year, min(today.year + 1, MAXYEAR) + 1)
    )
    if phrase.nth is None or phrase.weekday is None:
        yield from (easter(year) + timedelta(phrase.days_on) for year in years)
        return
    months = [_month_after(today, phrase.months_on or 0)] if phrase.month is None else []
    for year, month in months or [(year, phrase.month or 1) for year in years]:
        days = [week[phrase.weekday] for week in monthcalendar(year, month) if week[phrase.weekday]]
        yield _date(year, month, days[phrase.nth]) if phrase.nth < len(days) else None


def _place_weekday(phrase: DatePhrase, today: date, arrival: date | None) -> date:
    if phrase.weekday is None:
        return arrival if phrase.follows and arrival else today
    if phrase.next_week:
        return today + timedelta(7 - today.weekday() + phrase.weekday)
    base = arrival if arrival and not phrase.days_on else today
    wait = (phrase.weekday - base.weekday()) % 7
    return base + timedelta(wait or (0 if phrase.may_be_today and arrival is None else 7))


def _place_lone_day(day: int, weekday: int | None, today: date, arrival: date | None) -> date | None:
    if arrival is None:
        coming = [found for found in _monthly(day, today, months=15) if found >= today]
        return next((found for found in coming if weekday in (None, found.weekday())), None)
    later = next((found for found in _monthly(day, arrival, months=2) if found > arrival), None)
    if later and (later - arrival).days <= LONGEST_IMPLIED_STAY:
        return later
    return _date(arrival.year, arrival.month, day)


def _monthly(day: int, start: date, months: int) -> Iterator[date]:
    return filter(None, (_date(*_month_after(start, ahead), day) for ahead in range(months)))


def _month_after(day: date, months: int) -> tuple[int, int]:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if MINYEAR <= year <= MAXYEAR else None
    except ValueError:
        return None


@cache
def _vocabulary(lang: str) -> tuple[frozenset[str], frozenset[str], Speller]:
    """Words of which every date holds one, words that can open a date, and a speller for the long ones."""
    lexicon = phrases(lang, "dates")
    cues = {key[-1] for name in (*_CUES, "ordinal_suffix") for key in lexicon[name].values}
    leads = (*_CUES, "nth", "this", "next", "next_week", "within")
    numbers = phrases(lang, "numbers")
    openers = frozenset().union(
        *(lexicon[name].first_words for name in leads),
        *(numbers[name].first_words for name in ("words", "idioms", "article")),
    )
    if lexicon["bare_day_article"].values:
        cues |= numbers["words"].first_words
    spelt = {
        word for name in ("relative", "weekdays", "months", "units") for word, *_ in lexicon[name].values
    }
    return frozenset(cues), openers, Speller({word for word in spelt if len(word) >= 5}, lang)


def _prepare(tokens: Sequence[Token], lang: str) -> tuple[DateReader | None, list[int]]:
    """A reader of the respelt words, and the places where a date or a stay could start."""
    cues, openers, speller = _vocabulary(lang)
    texts = [token.stem if token.stem in cues and token.text not in cues else token.text for token in tokens]
    texts = [word if len(word) < 5 or word in cues else speller.correct(word) for word in texts]
    marks = [
        i
        for i, word in enumerate(texts)
        if word in cues or (word[0].isdecimal() and (len(word) > 2 or lang != "en" or texts[i - 1] == "the"))
    ]
    if not marks:
        return None, []
    words = Words(())
    words.update(enumerate(texts))
    for i in marks:
        if texts[i] == "wed" and tokens[i].end - tokens[i].start > len("wed"):
            words[i] = "we'd"  # Only its length still shows the apostrophe.
    near = sorted({i for mark in marks for i in range(max(0, mark - _LONGEST_LEAD), mark + 1)})
    return DateReader(words, lang), [i for i in near if texts[i] in openers or texts[i][0].isdecimal()]


def _lend_month(reader: DateReader, found: list[Span[DatePhrase]]) -> list[Span[DatePhrase]]:
    """A month that stands apart is that of the first day: "in May, from the 3rd to the 6th"."""
    days = [i for i, span in enumerate(found) if span.value.day is not None]
    if not days or any(span.value.month or span.value.months_on is not None for span in found):
        return found
    for position in range(len(reader.words)):
        if (month := reader.at("months", position)) and reader.before("before_month", position):
            first = found[days[0]]
            found[days[0]] = first._replace(value=replace(first.value, month=month.value))
            break
    return found


def _joins(reader: DateReader, first: Span[DatePhrase] | Span[int], second: int) -> bool:
    return _after_joiner(reader, first) == second


def _after_joiner(reader: DateReader, first: Span[DatePhrase] | Span[int]) -> int | None:
    """Where the second date of a range would start."""
    joiner = reader.at("range", first.end)
    opening = first.start - (reader.words[first.start - 1] in reader.lexicon["article"])
    if joiner is None and reader.before("between", opening):
        joiner = reader.at("and", first.end)
    return joiner and reader.skip("article", joiner.end)


def _cued(reader: DateReader, name: str, start: int, end: int) -> bool:
    return any(reader.at(name, position) for position in range(start, end))


def _bare_start(reader: DateReader, second: Span[DatePhrase], free: int) -> list[Span[DatePhrase]]:
    """The "3" of "3 to 5 May"."""
    for start in range(max(free, second.start - _LONGEST_LEAD - 1), second.start - 1):
        day = reader.day(start)
        if day and _joins(reader, day, second.start) and not reader.before("not_before_day", start):
            return [Span(start, day.end, DatePhrase(day.value))]
    return []


def _bare_end(reader: DateReader, first: Span[DatePhrase]) -> list[Span[DatePhrase]]:
    """The "5" of "May 3-5"."""
    start = _after_joiner(reader, first)
    day = None if start is None or reader.read(start) else reader.day(start)
    if day is None or reader.counts_things(day.end) or reader.words[day.start - 1] == "a":
        return []
    return [reader.with_year(day.start, day.end, DatePhrase(day.value))]
