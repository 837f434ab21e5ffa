import pytest

from dqchat.engine.language.times import find_times
from dqchat.engine.language.tokens import tokenize

TIMES = {
    "7pm": "19:00",
    "7 p.m.": "19:00",
    "9am": "09:00",
    "12am": "00:00",
    "19:30": "19:30",
    "7:30": "19:30",
    "07:30": "07:30",
    "7.45": "19:45",
    "730pm": "19:30",
    "at 1930": "19:30",
    "19h30": "19:30",
    "11:30": "11:30",
    "tonight at 11": "23:00",
    "breakfast at 8": "08:00",
    "good morning, a table at 8": "20:00",
    "half seven": "19:30",
    "half-past 6": "18:30",
    "quarter to eight": "19:45",
    "a quarter to one": "12:45",
    "ten to nine": "20:50",
    "20 past 6": "18:20",
    "seven thirty": "19:30",
    "eight forty-five": "20:45",
    "six o'clock": "18:00",
    "noon": "12:00",
    "for 2 at 7": "19:00",
    "for 2 after 7": "19:00",
    "for 2 10pm": "22:00",
    "8ish": "20:00",
    "8 in the evening": "20:00",
    "8:30 night": "20:30",
    "1830 hours": "18:30",
    "2 hours": "",
    "change it from 5 to 7": "",
    "morning! dinner at 9": "21:00",
    "25:00": "impossible",
    "7:75pm": "impossible",
    "7": "",
    "for 2 in the evening": "",
    "around 8 people": "",
    "5 to 6 people": "",
    "half a dozen": "",
    "£7.50": "",
    "around 150 please": "",
    "after 3 May": "",
    "look at one in town": "",
}


@pytest.mark.parametrize(("text", "clock"), TIMES.items())
def test_times(text, clock):
    found = [span.value for span in find_times(tokenize(text))]
    assert " ".join("impossible" if at is None else f"{at:%H:%M}" for at in found) == clock
