import pytest

from dqchat.engine.dialog.consent import cautioned, consents, wants_cancelled
from dqchat.kb.domain import HOTEL
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint
from tests.engine.scripted import Scripted

HOTELS = open_catalog(HOTEL)
TERMS = {"price": Constraint(high=90), "arrival": Constraint.of("2027-05-03"), "guests": Constraint.of(2)}
CITY = HOTELS.cell(0, "city")


def read(text):
    return Scripted().read(text, HOTELS, None)


@pytest.mark.parametrize(
    "turn",
    [
        "yes",
        "select",
        "yes thanks",
        "yes row:=0",
        "yes guests=2 arrival=2027-05-03 price<90",
        f"yes city={CITY}",
        "yes aside:guests=5",
        "yes @0.5 / yes select @0.45",
    ],
)
def test_plain_agreement_is_consent(turn):
    assert consents(read(turn), HOTELS, 0, TERMS)


@pytest.mark.parametrize(
    "turn",
    [
        *("", "no", "thanks", "guests=2", "row:=0", "select row:=0", "select row:=1", "yes row:=1"),
        *(
            f"yes {act}"
            for act in ("no", "hedge", "ask", "another", "unmet", "out_of_scope", "bye", "cancel")
        ),
        *(f"yes {change}" for change in ("guests=3", "rooms=2", "price<80", "city=Nowhere", "any:price")),
        *(f"yes {role}:price" for role in ("reopen", "asked", "lowest", "unplaced", "invalid", "lacking")),
        "yes @0.6 / no @0.4",
        "yes @0.6",
    ],
)
def test_anything_left_over_is_not(turn):
    assert not consents(read(turn), HOTELS, 0, TERMS)


@pytest.mark.parametrize(
    ("turn", "asked", "cancels"),
    [
        ("cancel", False, True),
        ("yes", False, False),
        ("yes", True, True),
        ("no cancel", True, False),
        ("cancel hedge", False, False),
        ("cancel ask", False, False),
        ("cancel @0.6", False, False),
    ],
)
def test_cancelling_takes_as_plain_a_word(turn, asked, cancels):
    assert wants_cancelled(read(turn), asked=asked) == cancels


@pytest.mark.parametrize(
    ("text", "books"),
    [
        *(
            (text, True)
            for text in ("Yep", "that is very good", "No problem, go ahead", "Ça me va", "pourquoi pas", "👍")
        ),
        *((text, False) for text in ("No, play it in the kitchen", "I want it in the kitchen", "not okay")),
        *(
            (text, False)
            for text in (
                "I don't agree",
                "pas d'accord",
                "yes sorry, the other",
                "a room by the lift would be nice",
            )
        ),
    ],
)
def test_a_yes_that_a_reader_is_sure_of_must_be_borne_out_by_the_words(text, books):
    assert consents(cautioned(text, read("yes")), HOTELS, 0, TERMS) == books


def test_a_wish_said_again_needs_a_word_of_agreement():
    readings = read("yes guests=2")
    assert consents(cautioned("yes, for two", readings), HOTELS, 0, TERMS)
    assert not consents(cautioned("for two please", readings), HOTELS, 0, TERMS)
