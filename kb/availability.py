"""When a row can be had: the nights of a stay, and opening days and hours."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS
from dqchat.kb.query import Constraint, Value
from dqchat.kb.text import fold

FULL = "<full>"  # the key of the cells that list a row's full nights. No column can have it
WEEKDAYS = (
    ("monday", "lundi"),
    ("tuesday", "mardi"),
    ("wednesday", "mercredi"),
    ("thursday", "jeudi"),
    ("friday", "vendredi"),
    ("saturday", "samedi"),
    ("sunday", "dimanche"),
)
_LONGEST_SPAN = 366  # nights
_LONGEST_CLOSURE = 10 * _LONGEST_SPAN


def weekday(word: Value) -> int | None:
    """The day that "Tue", "Tues." or "mardi" names, with 0 for Monday."""
    stem = fold(str(word)).rstrip(".").removesuffix("s")
    days = [day for day, names in enumerate(WEEKDAYS) if any(name.startswith(stem) for name in names)]
    return days[0] if len(stem) > 1 and len(days) == 1 else None


def stay_dates(wishes: Mapping[str, Constraint]) -> tuple[date | None, date | None]:
    """The arrival and departure. A number of nights sets the one that is missing."""
    arrival, departure, nights = (
        wishes[k].single if k in wishes else None for k in (ARRIVAL, DEPARTURE, NIGHTS)
    )
    first, last = (date.fromisoformat(day) if isinstance(day, str) else None for day in (arrival, departure))
    if isinstance(nights, int | float):
        first, last = first or _shifted(last, -nights), last or _shifted(first, nights)
    return first, last


def _shifted(day: date | None, days: float) -> date | None:
    return day and date.fromordinal(min(max(day.toordinal() + int(days), 1), date.max.toordinal()))


def nights_of(arrival: date, departure: date) -> list[str]:
    """A stay's nights as a table may list them: as "2027-07-13", and as "07-13" for every year."""
    days = [str(arrival + timedelta(n)) for n in range(min((departure - arrival).days, _LONGEST_SPAN))]
    return days + [day[5:] for day in days]


def parse_nights(cell: str) -> tuple[str, ...] | None:
    """The nights of spans such as "07-13/07-15 2027-12-24". The last night of a span is one of them."""
    nights: list[str] = []
    for span in re.findall(r"[^\s,;]+", re.sub(r" ?[/–] ?| (?:-|to|au) ", "/", cell)):
        ends = span.split("/")
        yearly = len(ends[0]) == len("07-13")
        try:
            first, last = (date.fromisoformat("2000-" * yearly + end) for end in (ends[0], ends[-1]))
        except ValueError:
            return None
        length = (last - first).days + 1
        length += _LONGEST_SPAN * (yearly and length < 1)  # a yearly span may cross the new year
        if not 0 < length <= _LONGEST_CLOSURE:
            return None
        nights += [str(_shifted(first, n))[5 * yearly :] for n in range(length)]
    return tuple(dict.fromkeys(nights))
