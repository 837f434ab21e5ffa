import tomllib
from datetime import date
from pathlib import Path

import pytest

from dqchat.engine.language.quantities import Kind, changed, find_quantities

TODAY = date(2027, 3, 10)
CASES = [
    (lang, kind, text, expected)
    for lang, kinds in tomllib.loads(Path(__file__).with_name("quantities.toml").read_text("utf-8")).items()
    for kind, cases in kinds.items()
    for text, expected in cases.items()
]


def of_kind(kind, text, lang="en", held=None):
    return [found for found in find_quantities(text, TODAY, lang, held) if found.kind == kind]


def shown(found):
    values = f" {found.link} ".join(map(str, found.values))
    marks = ("~" * found.half_open, "?" * found.bare)
    return " ".join(filter(None, (values, found.unit, found.currency, found.per, found.fault, *marks)))


@pytest.mark.parametrize(("lang", "kind", "text", "expected"), CASES)
def test_what_is_found(lang, kind, text, expected):
    outermost = []
    for found in of_kind(kind, text, lang):
        if not outermost or found.start >= outermost[-1].end:
            outermost.append(found)
    assert "; ".join(map(shown, outermost)) == expected


@pytest.mark.parametrize(
    ("lang", "kind", "text", "spans"),
    [
        ("en", Kind.DATE, "from 3 to 5 May", ["3 to 5 May", "3", "5 May"]),
        ("en", Kind.DATE, "12, 13 and 14 May", ["12, 13 and 14 May", "12", "14 May"]),
        ("en", Kind.TIME, "from 5 to 7", ["5 to 7", "5", "7"]),
        ("en", Kind.NUMBER, "at 7", ["7"]),
        ("fr", Kind.DATE, "Nice vue mer 12 juin", ["12 juin"]),
        ("fr", Kind.DATE, "mer. 14 juil.", ["mer. 14 juil."]),
    ],
)
def test_spans_are_in_characters_and_a_range_comes_with_its_ends(lang, kind, text, spans):
    assert [text[found.start : found.end] for found in of_kind(kind, text, lang)] == spans


@pytest.mark.parametrize(
    ("text", "day", "as_end"),
    [
        ("the day after", "2027-05-04", "2027-05-04"),
        ("the following Friday", "2027-05-07", "2027-05-07"),
        ("make it the 12th", "2027-05-12", "2027-05-12"),
        ("Sunday then", "2027-05-02", "2027-05-09"),
        ("tomorrow", "2027-03-11", "2027-03-11"),
    ],
)
def test_a_date_counts_from_the_held_one(text, day, as_end):
    (found,) = of_kind(Kind.DATE, text, held=date(2027, 5, 3))
    assert (found.value, found.as_end) == (day, as_end)


def test_a_weekday_replaces_one_of_the_coming_week_as_if_none_were_held():
    assert of_kind(Kind.DATE, "Friday", held=date(2027, 3, 16))[0].value == "2027-03-12"


@pytest.mark.parametrize(
    ("held", "text", "now"),
    [
        ("20:00", "an hour later", "21:00"),
        ("2027-03-11", "a week later", "2027-03-18"),
        ("2027-08-31", "I meant June", "2027-06-30"),
        (4, "one less", 3),
        ("20:00", "one more night", None),
        ("9999-12-30", "a week later", None),
    ],
)
def test_a_change_applies_to_a_held_value(held, text, now):
    (change,) = of_kind(Kind.CHANGE, text, held=date(2027, 8, 31))
    assert changed(held, change) == now
