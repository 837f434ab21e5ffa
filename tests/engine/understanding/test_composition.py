"""From verdicts to readings, with verdicts given by hand in place of the judge's."""

from datetime import date

import pytest

from dqchat.engine.understanding.claims import Claim
from dqchat.engine.understanding.composition import compose
from dqchat.engine.understanding.proposals import Table, Turn
from dqchat.engine.understanding.reading import Act, Context, Role
from dqchat.engine.understanding.relations import Relation
from dqchat.kb.domain import HOTEL, parse_domain
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog

KINDS = {"origin": "category", "goal": "category", "fare": "number", "leaves": "time"}
CELLS = {"origin": ["Rome", "Oslo"], "goal": ["Oslo", "Rome"], "fare": [40, 90], "leaves": ["06:00", "11:00"]}
SEARCH = {key: {"kind": kind} for key, kind in KINDS.items()}
DOMAIN = parse_domain({"format": 1, "thing": "trip", "table": "-", "search": SEARCH})
TABLE = Table(Catalog(DOMAIN, ["one", "two"], CELLS), "en", None, {})
HOTELS = Table(open_catalog(HOTEL), "en", None, {})


def read(text, *verdicts, acts=(), table=TABLE, **context):
    """Each verdict is a word, a column, a relation and a probability."""
    turn = Turn(text, table, Context(date(2027, 3, 10), **context))
    proposals = list(turn.measures()) + turn.spelled()
    claims = []
    for word, column, relation, probability in verdicts:
        start = turn.words.index(word)
        proposal = next((p for p in proposals if (p.start, p.column) == (start, column)), None)
        end = proposal.end if proposal else start + 1
        claims.append([Claim(start, end, column, Relation(relation), probability, proposal)])
    return compose(turn, dict(acts), claims)


def test_columns_share_the_probability_of_one_span():
    readings = read("rome", ("rome", "origin", "is", 0.45), ("rome", "goal", "is", 0.4))
    assert [(list(r.wishes), round(r.probability, 2)) for r in readings] == [
        (["origin"], 0.45),
        (["goal"], 0.4),
        ([], 0.15),
    ]


def test_two_places_go_to_two_columns():
    chances = [
        ("rome", "origin", 0.9),
        ("rome", "goal", 0.1),
        ("oslo", "origin", 0.55),
        ("oslo", "goal", 0.4),
    ]
    best = read("rome oslo", *((word, column, "is", chance) for word, column, chance in chances))[0]
    assert best.wishes == {"origin": Constraint.of("Rome"), "goal": Constraint.of("Oslo")}


def test_a_doubtful_act_splits_the_reading():
    readings = read("fine", acts={Act.YES: 0.6})
    assert [(r.acts, round(r.probability, 2)) for r in readings] == [({Act.YES}, 0.6), (set(), 0.4)]


@pytest.mark.parametrize(
    ("text", "verdicts", "left"),
    [
        ("rome 57", [("rome", "goal", "is", 1)], "57"),
        ("anywhere but rome", [("rome", "goal", "is", 1)], "but"),
        ("not to rome", [("rome", "goal", "is", 1)], "not"),
    ],
)
def test_a_number_or_negation_is_never_dropped(text, verdicts, left):
    [mention] = read(text, *verdicts)[0].having(Role.UNPLACED)
    assert text[mention.start : mention.end] == left


def test_the_unread_end_of_a_long_turn_is_unplaced():
    [mention] = read("yes " * 200 + "but no")[0].having(Role.UNPLACED)
    assert mention.end == 806


@pytest.mark.parametrize(
    ("held", "verdict", "wanted"),
    [
        (Constraint(low=50, high=60), ("80", "fare", "at_most", 1), Constraint(low=50, high=80)),
        (Constraint(low=85), ("80", "fare", "at_most", 1), Constraint(high=80)),
        (Constraint.of("Rome", "Oslo"), ("rome", "goal", "not", 1), Constraint.of("Oslo")),
        (Constraint(none_of=("Oslo",)), ("rome", "goal", "not", 1), Constraint(none_of=("Oslo", "Rome"))),
    ],
)
def test_a_wish_keeps_what_still_stands(held, verdict, wanted):
    assert read(verdict[0], verdict, held={verdict[1]: held})[0].wishes == {verdict[1]: wanted}


def test_a_comparative_counts_from_the_offer_or_else_sorts():
    verdict = ("cheaper", "fare", "less", 1)
    assert read("cheaper", verdict, offered=(1,), current=1)[0].wishes == {"fare": Constraint(high=89)}
    assert [m.role for m in read("cheaper", verdict)[0].mentions] == [Role.SORT]


def test_one_end_of_a_range_brings_the_other():
    assert read("50 to 80", ("80", "fare", "at_most", 1))[0].wishes == {"fare": Constraint(low=50, high=80)}


@pytest.mark.parametrize(
    ("text", "measure", "high"),
    [
        ("5 miles", {"unit": "km"}, 8.05),
        ("70 a week", {"per": "day"}, 10),
        ("9 an hour", {"per": "day"}, None),
    ],
)
def test_a_number_is_converted_or_else_queried(text, measure, high):
    domain = parse_domain(
        {"format": 1, "thing": "trip", "table": "-", "search": {"fare": {"kind": "number", **measure}}}
    )
    table = Table(Catalog(domain, ["one", "two"], {"fare": [1, 90]}), "en", None, {})
    [mention] = read(text, (text.split()[0], "fare", "at_most", 1), table=table)[0].mentions
    assert (mention.role, mention.constraint.high) == (Role.WISH if high else Role.UNPLACED, high)


def test_an_hour_is_read_by_the_columns_own_times():
    assert read("at 7", ("7", "leaves", "is", 1))[0].wishes == {"leaves": Constraint.of("07:00")}


@pytest.mark.parametrize(
    ("acts", "context", "role"),
    [
        ({}, {}, Role.WISH),
        ({}, {"current": 0}, Role.ASKED),
        ({Act.COUNT: 1}, {"current": 0}, Role.WISH),
        ({}, {"current": 0, "prompt": "question", "asked": ("pool",)}, Role.WISH),
        ({Act.VALUES: 1}, {}, Role.ASKED),
    ],
)
def test_a_question_is_a_wish_unless_it_is_about_a_row(acts, context, role):
    [mention] = read("a pool?", ("pool", "pool", "asked", 1), acts=acts, table=HOTELS, **context)[0].mentions
    assert mention.role is role


def test_of_two_alternatives_the_first_is_wanted_and_the_other_is_reported():
    verdicts = ("pool", "pool", "either", 1), ("spa", "spa", "either", 0.9)
    reading = read("spa or pool", *verdicts, table=HOTELS)[0]
    assert reading.wishes == {"spa": Constraint.of(True)}
    assert [(m.column, m.fault) for m in reading.having(Role.INVALID)] == [("pool", "alternative")]
