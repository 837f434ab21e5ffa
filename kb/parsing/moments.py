"""Dates, times and days of the week as people write them in a table's cells."""

import re
from contextlib import suppress
from datetime import date, timedelta

from dqchat.kb.availability import WEEKDAYS, weekday
from dqchat.kb.text import fold

_MONTHS = [
    "january janvier",
    "february fevrier",
    "march mars",
    "april avril",
    "may mai",
    "june juin",
    "july juillet",
    "august aout",
    "september septembre",
    "october octobre",
    "november novembre",
    "december decembre",
]
_CLOCK = r"(\d\d?)(?:[:h.](\d\d)(?::\d\d(?:\.\d+)?)?|h)? ?(?:([ap])\.?m\.?)?(?:z| ?utc|\+\d\d:?\d\d)?"
_DATE = re.compile(
    r"(?:(?P<weekday>[a-z]+)\.?,? )??(?P<a>\d+|[a-z]{3,})(?:st|nd|rd|th|er)?[-/. ]+(?:of )?"
    r"(?P<b>\d+|[a-z]{3,})(?:st|nd|rd|th)?[-/., ]+(?P<c>\d{4}|\d\d?)(?:(?:t|,? |,? at | a )(?P<time>\d.*))?"
)
_THROUGH = r" ?(?:-|\bto\b|\bau?\b) ?"
_DAYS_AND_TIMES = re.compile(r"(\D+?)[:,]? (\d.*)")
_DAY_GROUPS = {
    **dict.fromkeys(["daily", "every day", "everyday", "24/7", "7/7", "tous les jours"], "Mon-Sun"),
    **dict.fromkeys(["weekdays", "en semaine"], "Mon-Fri"),
    **dict.fromkeys(["weekends", "weekend", "week-end"], "Sat-Sun"),
}


def parse_date(cell: str) -> dict[str, str]:
    """A cell's ISO date under each order that fits it: "day" first, "month" first, or both."""
    match = _DATE.fullmatch(fold(cell[:60]))
    if not match or (match["weekday"] and weekday(match["weekday"]) is None):
        return {}
    a, b, c = match["a"], match["b"], match["c"]
    if len(a) == 4 and a.isdecimal():
        orders = dict.fromkeys(["day", "month"], (a, b, c))
    elif a.isalpha() or b.isalpha():
        orders = dict.fromkeys(["day", "month"], (c, a, b) if a.isalpha() else (c, b, a))
    else:
        orders = {"day": (c, b, a), "month": (c, a, b)}
    readings = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError, OverflowError):
            century = {2: 1900 if year > "68" else 2000, 4: 0}.get(len(year), -9999)
            readings[order] = str(date(century + int(year), _month(month), int(day)))
    return readings


def parse_serial(cell: str) -> dict[str, str]:
    """A date that is all digits: 20270325, or a spreadsheet's count of days, such as 46471."""
    if re.fullmatch(r"\d{8}", cell):
        return parse_date(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}")
    if not re.fullmatch(r"[2-6]\d{4}", cell):
        return {}
    return dict.fromkeys(["day", "month"], str(date(1899, 12, 30) + timedelta(int(cell))))


def _month(word: str) -> int:
    named = [n for n, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return named[0] if len(named) == 1 else int(word)


def parse_times(cell: str, *, sure: bool = False) -> list[str]:
    """The HH:MM of a time, perhaps after a date or days, or both ends of hours such as "9am-5pm".

    Where the cell is `sure` to hold times, "9.30" and "9-5" are times too.
    """
    text = fold(cell[:60]).replace("noon", "12pm").replace("midnight", "12am")
    if parse_date(text) and (dated := _DATE.fullmatch(text)):
        text = re.sub(r"-\d\d:?00$", "", dated["time"] or "")
    elif (timed := _DAYS_AND_TIMES.fullmatch(text)) and parse_days(timed[1]):
        text, sure = timed[2], True
    clocks = [re.fullmatch(_CLOCK, end) for end in re.split(_THROUGH, text)]
    if len(clocks) > 2 or not re.search("[-.:hm]" if sure else "[:hm]", text):
        return []
    times = []
    for clock in clocks:
        if not clock:
            return []
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
        times.append(f"{hour:02}:{clock[2] or '00'}")
    # "9:00-5:30" ends in the afternoon, and "09:00-02:00" at night.
    if len(times) == 2 and times[1] < times[0] < "12:00" and re.search(r"- ?[1-9](:\d\d)?$", text):
        times[1] = f"{int(times[1][:2]) + 12}{times[1][2:]}"
    # "7-9pm" also starts in the afternoon, and "9-5pm" cannot.
    if len(times) == 2 and text.endswith("pm") and not re.search("[ap].*[ap]|^0", text):
        later = f"{int(times[0][:2]) + 12}{times[0][2:]}"
        times[0] = later if later < times[1] else times[0]
    return times if all(time <= "24:00" and time[3:] < "60" for time in times) else []


def parse_days(cell: str) -> list[int]:
    """The days of "Mon-Wed, Fri" or "weekends", with 0 for Monday; none if it holds anything else."""
    text = fold(cell[:200]).removeprefix("du ")
    for group, span in _DAY_GROUPS.items():
        text = text.replace(group, span)
    if (timed := _DAYS_AND_TIMES.fullmatch(text)) and parse_times(timed[2], sure=True):
        text = timed[1]
    days: list[int] = []
    for span in re.split(r"(?:[,;/|&+ ]|\band\b|\bet\b)+", re.sub(_THROUGH, "-", text).strip(",; ")):
        first, last = weekday(span.partition("-")[0]), weekday(span.rpartition("-")[2])
        if first is None or last is None:
            return []
        listed = [weekday(day) or 0 for day in span.split("-")]  # "Mon-Wed-Fri" is no range
        length = (last - first) % len(WEEKDAYS) + 1
        days += listed if len(listed) > 2 else [(first + n) % len(WEEKDAYS) for n in range(length)]
    return list(dict.fromkeys(days))
