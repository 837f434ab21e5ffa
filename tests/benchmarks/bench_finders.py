"""The finders beside the libraries that could replace them. A library that is not installed is skipped.

pip install dateparser recognizers-text-suite "emoji<2" phonenumbers holidays
"""

import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from datetime import date, datetime
from importlib.util import find_spec
from typing import NamedTuple

from harness import cpu_seconds, public_data

from dqchat.engine.language.quantities import Kind, find_quantities

TODAY = date(2027, 3, 10)
SAMPLE = 300  # of each kind, since the libraries are slow
# Wording that is hard for any finder. The project's own were written with these kinds in view.
HARD = {
    "en": {
        "the day before Good Friday": "2027-03-25",
        "the Friday before 10 May": "2027-05-07",
        "not this Saturday but the one after": "2027-03-20",
        "next month on the 20th": "2027-04-20",
        "the weekend after next": "2027-03-20",
        "last Friday": "2027-03-05",
        "Tuesday of last week": "2027-03-02",
        "12, 13 and 14 May": "2027-05-12",
        "an hour before 9pm": "20:00",
        "from 7 to 9": "19:00",
        "between 7 and 8pm": "19:00",
        "up to 1.3k": 1300,
        "10 to 15k": 10000,
        "two adults and a 6 year old": 3,
    },
    "fr": {
        "les 12, 13 et 14 mai": "2027-05-12",
        "mer. 14 juil.": "2027-07-14",
        "vendredi dans deux semaines": "2027-03-26",
        "le 5 juin 28": "2028-06-05",
        "la veille du 14 juillet": "2027-07-13",
        "du 3 au 10 juil.": "2027-07-03",
        "le week-end de Pâques": "2027-03-27",
        "à huit heures et demie du soir": "20:30",
        "89 euros 50 maximum": 89.5,
        "99€90 max": 99.9,
    },
}
PHONES = {
    "ring me at 555-010-0199": True,
    "mon numéro est le 06 39 98 12 05": True,
    "call 020 7946 0958": True,
    "it's +44 7700 900123": True,
    "(415) 555-0132": True,
    "my number is 555-0199": True,
    "between 10000-15000": False,
    "on 03.05.2027 19:30": False,
    "500-1000 euros": False,
    "2019 2020 2021": False,
}
HOLIDAYS = ("Good Friday", "Boxing Day", "Thanksgiving", "Christmas Eve", "New Year's Eve", "Valentine's Day")
FIRST_ANSWERS = {
    "dqchat": "import dqchat.engine.language.quantities as q; q.find_quantities(TEXT, q.date.today())",
    "dateparser": "from dateparser.search import search_dates; search_dates(TEXT, ['en'])",
    "recognizers_date_time": "import recognizers_date_time as r; r.recognize_datetime(TEXT, 'en-us')",
}


class Case(NamedTuple):
    text: str
    value: str | float
    today: date = TODAY
    lang: str = "en"


def ours(case):
    found = find_quantities(case.text, case.today, case.lang)
    values = {value for quantity in found for value in quantity.values}
    halves = [at for quantity in found if quantity.half_open for at in quantity.values]
    return values | {f"{(int(at[:2]) + 12) % 24:02}{at[2:]}" for at in halves}


def with_dateparser(case):
    from dateparser.search import search_dates

    settings = {"RELATIVE_BASE": datetime.fromisoformat(str(case.today)), "PREFER_DATES_FROM": "future"}
    found = search_dates(case.text, [case.lang], settings) or ()
    return {f"{moment:{form}}" for _, moment in found for form in ("%Y-%m-%d", "%H:%M")}


def with_recognizers(case):
    from recognizers_date_time import recognize_datetime
    from recognizers_number import recognize_number

    culture = {"en": "en-us", "fr": "fr-fr"}[case.lang]
    found = recognize_datetime(case.text, culture, reference=datetime.fromisoformat(str(case.today)))
    moments = re.findall(r"\d{4}-\d\d-\d\d|\d\d:\d\d(?=:)", str([result.resolution for result in found]))
    numbers = [result.resolution["value"] for result in recognize_number(case.text, culture)]
    return {*moments, *(float(number.replace(",", ".")) for number in numbers)}


def table_cases():
    """Every date, time and number that a user of tables/train informs of, by kind."""
    cases = defaultdict(list)
    for line in public_data("tables/train/turns.jsonl").read_text().splitlines():
        turn = json.loads(line)
        for *_, value in (act for act in turn["acts"] if act[0] == "inform" and len(act) == 4):
            for kind, form in (
                ("dates", r"\d{4}-\d\d-\d\d"),
                ("times", r"\d\d:\d\d"),
                ("numbers", r"[\d.]+"),
            ):
                if re.fullmatch(form, value):
                    label = float(value) if kind == "numbers" else value
                    cases[f"tables/train {kind}"].append(Case(turn["text"], label, date(2019, 3, 1)))
    return cases


def hotel_cases():
    for fold in range(5):  # The other folds are for scoring the agent.
        for entry in json.loads(public_data(f"nlupp-hotels/fold{fold}.json").read_text()):
            for value in (slot.get("value") for slot in entry.get("slots", {}).values()):
                if isinstance(value, dict) and "year" in value:
                    value = f"{value['year']}-{value['month']:02}-{value['day']:02}"
                elif isinstance(value, dict) and "hour" in value:
                    value = f"{value['hour']:02}:{value['minute']:02}"
                elif not isinstance(value, int):
                    continue
                yield Case(entry["text"], value, date(2022, 3, 15))


def restaurant_spans():
    """Whether each labelled span of restaurant8k, which gives no values, holds a quantity of its kind."""
    kinds = {"date": {Kind.DATE, Kind.PERIOD}, "time": {Kind.TIME}, "people": {Kind.NUMBER, Kind.PEOPLE}}
    for entry in json.loads(public_data("restaurant8k/train_2.json").read_text()):
        text = entry["userInput"]["text"]
        for label in (label for label in entry.get("labels", ()) if label["slot"] in kinds):
            start, end = label["valueSpan"].get("startIndex", 0), label["valueSpan"]["endIndex"]
            inside = {
                found.kind
                for found in find_quantities(text, TODAY)
                if found.start < end and start < found.end
            }
            yield label["slot"], text, bool(inside & kinds[label["slot"]])


def first_answer(code):
    """The CPU time of a new process that runs this code."""
    timed = f"from time import process_time as cpu; started = cpu(); {code}; print(cpu() - started)"
    timed = f"TEXT = '3 May at 7pm'; {timed}"
    return float(subprocess.check_output([sys.executable, "-W", "ignore", "-c", timed]))


def compare(name, find, sets):
    yield f"{name}:"
    for title, cases in sets.items():
        hits = []
        seconds = cpu_seconds(
            lambda cases=cases, hits=hits: hits.extend(case.value in find(case) for case in cases)
        )
        yield f"    {title}: {sum(hits)} of {len(hits)} proposed, {1000 * seconds / len(hits):.2f} ms a turn"


def phones_and_holidays():
    right = sum(
        any(found.kind is Kind.PHONE for found in find_quantities(text, TODAY)) == is_phone
        for text, is_phone in PHONES.items()
    )
    known = sum(any(found.kind is Kind.DATE for found in find_quantities(name, TODAY)) for name in HOLIDAYS)
    yield f"dqchat: {right} of {len(PHONES)} phone cases, {known} of {len(HOLIDAYS)} holidays"
    if find_spec("phonenumbers"):
        from phonenumbers import Leniency, PhoneNumberMatcher

        for leniency in ("POSSIBLE", "VALID"):
            right = sum(
                any(
                    PhoneNumberMatcher(text, region, getattr(Leniency, leniency)).has_next()
                    for region in ("US", "GB", "FR")
                )
                == is_phone
                for text, is_phone in PHONES.items()
            )
            yield f"phonenumbers, {leniency.lower()} numbers: {right} of {len(PHONES)}"
        yield f"    import: {first_answer('import phonenumbers'):.2f} s"
    if find_spec("holidays"):
        from holidays import country_holidays

        calendars = [country_holidays(country, years=TODAY.year) for country in ("US", "GB")]
        known = sum(any(calendar.get_named(name) for calendar in calendars) for name in HOLIDAYS)
        seconds = first_answer("import holidays; holidays.GB(years=2027)")
        yield f"holidays: {known} of {len(HOLIDAYS)}; import and first answer: {seconds:.2f} s"


def figures():
    whole = {**table_cases(), "NLU++ folds 0-4": list(hotel_cases())}
    yield from compare("dqchat, on all cases", ours, whole)
    spans = list(restaurant_spans())
    for slot in ("date", "time", "people"):
        hits = [hit for name, _, hit in spans if name == slot]
        yield f"    restaurant8k {slot} spans: {sum(hits)} of {len(hits)}"
    sets = {title: random.Random(0).sample(cases, min(SAMPLE, len(cases))) for title, cases in whole.items()}
    sets["hard wording"] = [Case(*case, lang=lang) for lang, cases in HARD.items() for case in cases.items()]
    for module, find in (
        ("dqchat", ours),
        ("dateparser", with_dateparser),
        ("recognizers_date_time", with_recognizers),
    ):
        if find_spec(module):
            for lang in HARD:
                find(Case("3 May at 7pm", "", lang=lang))
            yield from compare(module, find, sets)
            yield f"    import and first answer: {first_answer(FIRST_ANSWERS[module]):.2f} s"
    yield from phones_and_holidays()
