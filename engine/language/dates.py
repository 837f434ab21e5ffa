"""Dates, ranges of dates and lengths of stay, relative to a given today."""

from calendar import monthcalendar
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import MAXYEAR, MINYEAR, date, timedelta

from dateutil.easter import easter

from dqchat.engine.language.date_lists import DateList
from dqchat.engine.language.date_phrases import DatePhrase
from dqchat.engine.language.lexicon import read_lexicon
from dqchat.engine.language.tokens import Span, Token, scan

# "The 28th to the 3rd" runs into the next month, but "the 15th to the 10th" is more likely a slip.
LONGEST_IMPLIED_STAY = 20


def find_dates(tokens: Sequence[Token], today: date, lang: str = "en") -> list[Span[date | None]]:
    """Every date, with None for an impossible one. One with no year is the next such date.

    The two ends of a range are two dates, and each lends the other what it leaves unsaid.
    """
    said = DateList(tokens, lang)
    return [Span(*span[:2], day) for span, day in zip(said.dates, place_all(said, today), strict=True)]


def find_date_phrases(tokens: Sequence[Token], lang: str = "en") -> list[Span[DatePhrase]]:
    """Dates as they were said, for a caller that knows which is the arrival and which the departure."""
    return DateList(tokens, lang).dates


def find_stays(tokens: Sequence[Token], lang: str = "en") -> list[Span[int]]:
    """Lengths of stay in nights: "3 nights", "a week", "quinze jours". "In 3 days" is a date instead."""
    return stays_among(DateList(tokens, lang))


def stays_among(said: DateList) -> list[Span[int]]:
    reader = said.reader

    def read(start: int) -> Span[int] | None:
        stay = reader.at("stays", start) or reader.length(start)
        is_rate = reader.words[start] == "a" and reader.words[start + 1] in ("night", "day")
        if stay is None or (is_rate and not reader.before("lasting", start) and start > 0):
            return None
        return stay if said.dated.isdisjoint(range(start, stay.end)) else None

    return scan(range(len(reader.words)), read)


def spell_date(day: date, lang: str = "en") -> str:
    """The date in full: "Friday 8 January 2027"."""
    names = read_lexicon(lang)["calendar"]
    weekday, month = names["weekdays"].split(", ")[day.weekday()], names["months"].split(", ")[day.month - 1]
    return f"{weekday} {names['first'] if day.day == 1 else day.day} {month} {day.year}"


def place_all(said: DateList, today: date, held: date | None = None) -> list[date | None]:
    """The day of each date. With a `held` one, "the 12th", "Friday" and "the day after" are found near it."""
    days: list[date | None] = []
    phrases = [span.value for span in said.dates]
    has_month = any(phrase.month or phrase.months_on is not None for phrase in phrases)
    for i, phrase in enumerate(phrases):
        if i and said.ends_stay(i):
            days[-1], day = place_stay(phrases[i - 1], phrase, today)
        elif phrase.follows or (i and phrase.side == 1 and phrases[i - 1] == replace(phrase, side=0)):
            # After "this Friday", "next Friday" is the one that follows it.
            day = place(phrase, today, days[-1] if days else held)
        else:
            day = _near(phrase, today, held) if held and not has_month else None
            phrases[i] = phrase = DatePhrase(day.day, day.month, day.year) if day else phrase
            day = place(phrase, today)
        days.append(day)
    return days


def place_period(phrase: DatePhrase, today: date) -> tuple[date, date] | None:
    """The first and last day of a week or month, less the days of it that are gone."""
    if phrase.weeks_on is not None:
        first, last = (place(replace(phrase, weekday=weekday), today) for weekday in (0, 6))
    else:
        ahead = (phrase.month - today.month) % 12 if phrase.month else phrase.months_on or 0
        year, month = _month_after(today, ahead)
        first, last = (
            _date_or_last(
                phrase.year or (today.year + phrase.years_on if phrase.years_on else year), month, day
            )
            for day in (1, 31)
        )
    return (today if first <= today <= last else first, last) if first and last else None


def place(phrase: DatePhrase, today: date, arrival: date | None = None) -> date | None:
    """The day that a phrase means. Given an `arrival`, it is read as the end of that stay."""
    try:
        return _place(phrase, today, arrival)
    except OverflowError:
        return None


def _place(phrase: DatePhrase, today: date, arrival: date | None) -> date | None:
    if phrase.easter or phrase.nth is not None:
        return next((day for day in _movable(phrase, today) if day is None or day >= today), None)
    if phrase.day is None:
        base = arrival if arrival and phrase.follows else today
        day = _place(phrase.anchor, today, arrival) if phrase.anchor else base
        if day and phrase.months_on is not None:
            day = _date_or_last(*_month_after(day, phrase.months_on), day.day)
        return day and _to_weekday(phrase, day, arrival) + timedelta(phrase.days_on)
    if phrase.months_on is not None:
        day = _date(*_month_after(today, phrase.months_on), phrase.day)
        return day and day + timedelta(phrase.days_on)
    if phrase.month is None:
        return _place_lone_day(phrase.day, phrase.weekday, today, arrival)
    if phrase.year is not None or phrase.years_on:
        return _date(
            today.year + phrase.years_on if phrase.year is None else phrase.year, phrase.month, phrase.day
        )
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
        else range(today.year + phrase.years_on, min(today.year + 1, MAXYEAR) + 1)
    )
    if phrase.nth is None or phrase.weekday is None:
        yield from (easter(year) + timedelta(phrase.days_on) for year in years)
        return
    months = [_month_after(today, phrase.months_on or 0)] if phrase.month is None else []
    for year, month in months or [(year, phrase.month or 1) for year in years]:
        days = [week[phrase.weekday] for week in monthcalendar(year, month) if week[phrase.weekday]]
        yield _date(year, month, days[phrase.nth]) if phrase.nth < len(days) else None


def _to_weekday(phrase: DatePhrase, base: date, arrival: date | None) -> date:
    if phrase.weekday is None:
        return base
    ahead = phrase.weekday - base.weekday()
    if phrase.weeks_on is not None:
        return base + timedelta(7 * phrase.weeks_on + ahead)
    if phrase.side == -1:
        return base - timedelta(-ahead % 7 or 7)
    if arrival and not (phrase.days_on or phrase.anchor):  # "next Friday to next Monday"
        return arrival + timedelta((phrase.weekday - arrival.weekday()) % 7 or 7)
    return base + timedelta(ahead % 7 or (0 if phrase.side == 0 else 7))


def _near(phrase: DatePhrase, today: date, held: date) -> date | None:
    """A correction such as "make it the 12th" or "Saturday then" stays by the date that it corrects."""
    day = None
    if phrase.day is not None and phrase == DatePhrase(phrase.day):
        day = _date(held.year, held.month, phrase.day)
    elif (
        phrase.weekday is not None
        and phrase == DatePhrase(weekday=phrase.weekday)
        and (held - today).days > 7
    ):
        day = place(DatePhrase(days_on=(phrase.weekday - held.weekday() + 3) % 7 - 3), held)
    return day if day and day > today else None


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


def _date_or_last(year: int, month: int, day: int) -> date | None:
    return next(filter(None, (_date(year, month, day - back) for back in range(4))), None)
