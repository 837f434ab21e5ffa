from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.engine.language.dates import find_dates, find_stays, spell_date
from dqchat.engine.language.tokens import tokenize

TODAY = date(2026, 12, 16)  # A Wednesday.
ENGLISH = {
    "tomorrow": "2026-12-17",
    "tommorrow night": "2026-12-17",
    "the day after tomorrow": "2026-12-18",
    "next Friday at half seven": "2026-12-18",
    "wednesday": "2026-12-23",
    "this wednesday": "2026-12-16",
    "Friday next week": "2026-12-25",
    "a week on friday": "2026-12-25",
    "for a week from friday": "2026-12-18",
    "in 3 days": "2026-12-19",
    "ten days from now": "2026-12-26",
    "in two weeks' time": "2026-12-30",
    "in a month": "2027-01-16",
    "on sat": "2026-12-19",
    "saterday": "2026-12-19",
    "May 3": "2027-05-03",
    "on 6. September": "2027-09-06",
    "we are 2. May I ask": "",
    "for 2 May 3rd": "2027-05-03",
    "the twenty-first of Febuary": "2027-02-21",
    "Tue, 5 Jan 2027": "2027-01-05",
    "March 4th, 2028": "2028-03-04",
    "the 2nd": "2027-01-02",
    "friday the 15th": "2027-01-15",
    "the 20th of next month": "2027-01-20",
    "21 March Sunday": "2027-03-21",
    "19.03": "2027-03-19",
    "the last day of this month": "2026-12-31",
    "it's our 25th": "",
    "Friday's fine": "2026-12-18",
    "not 3 May, 2028-03-14": "2027-05-03 2028-03-14",
    "at nine - the 4th of July": "2027-07-04",
    "Saturday week": "2026-12-26",
    "the first Friday in April": "2027-04-02",
    "last Saturday of this month": "2026-12-26",
    "the first Monday of December": "2027-12-06",
    "Good Friday": "2027-03-26",
    "Easter Monday 2028": "2028-04-17",
    "Sat 6/12": "2027-06-12",
    "Mon 6/12": "2027-12-06",
    "Sunday, day 20": "2026-12-20",
    "3/5": "2027-05-03",
    "12/25/2026": "2026-12-25",
    "2027-05-03": "2027-05-03",
    "03.05.27": "2027-05-03",
    "new year's eve": "2026-12-31",
    "3rd to 5th of May": "2027-05-03 2027-05-05",
    "3-5 May": "2027-05-03 2027-05-05",
    "May 3-5": "2027-05-03 2027-05-05",
    "May 3-5, 2028": "2028-05-03 2028-05-05",
    "between the 3rd and the 5th of May": "2027-05-03 2027-05-05",
    "28th to 3rd May": "2027-04-28 2027-05-03",
    "30 Dec to 2 Jan": "2026-12-30 2027-01-02",
    "10 December until 2 January": "2027-12-10 2028-01-02",
    "30 Dec to 2 Jan 2028": "2027-12-30 2028-01-02",
    "monday to thursday": "2026-12-21 2026-12-24",
    "arriving 3 May and leaving on the 7th": "2027-05-03 2027-05-07",
    "arriving 3 May, leaving the next day": "2027-05-03 2027-05-04",
    "10 May to 5 May": "2027-05-10 2027-05-05",
    "15th to 10th of May": "2027-05-15 2027-05-10",
    "arriving 17 December, leaving 12 August": "2026-12-17 2027-08-12",
    "in May, from the 3rd to the 6th": "2027-05-03 2027-05-06",
    "lyon mon-wed": "2026-12-21 2026-12-23",
    "3 May - 2 adults": "2027-05-03",
    "30 February": "None",
    "31/04/2027": "None",
    "the 32nd": "None",
    "may I have the 2nd one": "",
    "2 may be late": "",
    "we sat in the sun": "",
    "We'd quite like it, wed love it": "",
    "we had a ninth": "",
    "the first one": "",
    "give me a second": "",
    "4/5 stars": "",
    "for the 2 of us": "",
    "at 7.30": "",
}
FRENCH = {
    "le dernier samedi de juin": "2027-06-26",
    "lundi de Pentecôte": "2027-05-17",
    "du 1er au 15 août": "2027-08-01 2027-08-15",
    "du premier au quinze aout": "2027-08-01 2027-08-15",
    "du 28 décembre au 3 janvier": "2026-12-28 2027-01-03",
    "du 20 au 23": "2026-12-20 2026-12-23",
    "entre le 3 et le 6 mars": "2027-03-03 2027-03-06",
    "du vendredi 8 au dimanche 10 janvier": "2027-01-08 2027-01-10",
    "de lundi à jeudi": "2026-12-21 2026-12-24",
    "apres demain": "2026-12-18",
    "vendredi prochain": "2026-12-18",
    "dans quinze jours": "2026-12-31",
    "le sept sept": "2027-09-07",
    "le 31 juin": "None",
    "vue sur mer pour mon mari": "",
    "du 3 étoiles": "",
}


def read(text, lang, today=TODAY):
    return " ".join(str(span.value) for span in find_dates(tokenize(text), today, lang))


@pytest.mark.parametrize(("text", "days"), ENGLISH.items())
def test_english_dates(text, days):
    assert read(text, "en") == days


@pytest.mark.parametrize(("text", "days"), FRENCH.items())
def test_french_dates(text, days):
    assert read(text, "fr") == days


@pytest.mark.parametrize(
    ("lang", "text", "nights"),
    [
        ("en", "for a week", [7]),
        ("en", "a 3-night stay", [3]),
        ("en", "a fortnight", [14]),
        ("en", "two weeks and 3 days", [17]),
        ("en", "a couple of nights from friday", [2]),
        ("en", "just for a night", [1]),
        ("en", "90 euros a night", []),
        ("en", "in 3 days", []),
        ("fr", "une semaine et demie", [10]),
        ("fr", "trois nuitées dans deux jours", [3]),
    ],
)
def test_stays(lang, text, nights):
    assert [span.value for span in find_stays(tokenize(text), lang)] == nights


def test_dates_are_spelt_in_full():
    assert spell_date(date(2027, 1, 8)) == "Friday 8 January 2027"
    assert spell_date(date(2027, 8, 1), "fr") == "dimanche 1er août 2027"


@given(st.dates(date(1900, 1, 1), date(2199, 12, 31)), st.dates(), st.sampled_from(["en", "fr"]))
def test_a_spelt_date_reads_back(day, today, lang):
    assert read(spell_date(day, lang), lang, today) == str(day)
