import json
import subprocess
import sys
from string import Formatter

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dqchat.engine.media.acts import (
    ANOTHER,
    BETTER,
    BYE,
    CHEAPER,
    HELLO,
    NO,
    OUT_OF_SCOPE,
    RESTART,
    SKIP,
    YES,
    ask,
    deny,
    inform,
    no_preference,
    problem,
    withdraw,
)
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.policies.recipes import POLICIES
from dqchat.engine.media.policies.rules import Thresholds, Tuned
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml

STAY = inform("arrival", "2027-05-03"), inform("nights", 2)
TRIP = inform("city", "Nice"), *STAY, inform("guests", 2)


def to_offer(talk, *wishes):
    trace = talk(*TRIP, *wishes)
    while trace.action == "ask":
        trace = talk(SKIP)
    return trace


@pytest.mark.parametrize("policy", POLICIES)
def test_a_clear_user_is_asked_each_thing_once_and_booked(start_talk, policy):
    talk = start_talk(load_policy(policy, 0.0))
    answers = {
        "city": [inform("city", "Nice")],
        "price_max": [inform("price_max", 150)],
        "facilities": [inform("pool")],
        "arrival": STAY,
        "guests": [inform("adults", 2), inform("children", 1)],
        "offer": [YES],
    }
    trace = talk(HELLO)
    while not trace.booking:
        trace = talk(*([YES] if trace.asks == "confirm" else answers.pop(trace.asks)))
    booking = trace.booking
    assert (booking.name, booking.arrival, booking.departure, booking.guests) == (
        "Baie",
        "2027-05-03",
        "2027-05-05",
        3,
    )
    assert "Monday 3 May 2027 to Wednesday 5 May 2027" in talk.reply
    assert not answers
    record = json.loads(json.dumps(trace.to_json()))
    assert nx.is_tree(nx.node_link_graph(record["belief"][0]["graph"], edges="edges"))
    assert sum(record["summary"]["belief"]) == pytest.approx(1)


def test_an_answer_to_another_question_is_kept_and_wishes_add_up(talk):
    assert talk(inform("pool")).asks == "city"
    assert talk(inform("parking"), inform("guests", 2)).asks == "city"
    assert talk.goal == {"guests": 2, "facilities": ["parking", "pool"]}
    talk(withdraw("pool"))
    assert talk.goal["facilities"] == ["parking"]
    assert "dropped a pool" in talk.reply


def test_optional_questions_can_be_declined_but_dates_cannot(talk):
    assert talk(inform("city", "Nice")).asks == "price_max"
    assert talk(NO).asks == "facilities"
    assert talk(SKIP).asks == "arrival"
    assert talk(SKIP).asks == "arrival"
    assert "without dates" in talk.reply


def test_an_optional_question_is_dropped_after_three_tries(talk):
    talk(inform("city", "Nice"))
    assert [talk().asks for _ in range(3)] == ["price_max", "price_max", "facilities"]


def test_nonsense_leaves_the_belief_as_it_was(talk):
    before = talk.hear(([inform("city", "Nice")], 0.6), ([inform("city", "Nîmes")], 0.4))
    for said in ((), (OUT_OF_SCOPE,)):
        after = talk.hear((said, 0.7), ([inform("city", "Lyon")], 0.3))
        assert after.belief == before.belief
        assert talk.reply.startswith("Sorry") and talk.reply.endswith("?")


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ([problem("impossible_date", "31 April")], "31 April"),
        ([inform("arrival", "2027-02-27")], "too early"),
        ([inform("arrival", "9999-12-31")], "too far"),
        ([inform("departure", "2027-05-01")], "must come after"),
        ([inform("departure", "2027-05-03")], "must come after"),
        ([inform("departure", "2028-05-01")], "longer than"),
        ([inform("nights", 0)], "between 1 and 90"),
        ([inform("guests", 900)], "between 1 and 50"),
        ([problem("unknown_city", "Berlin")], "no hotel in “Berlin”"),
    ],
)
def test_what_cannot_be_is_queried_and_never_booked(talk, said, words):
    to_offer(talk)
    talk(YES, *said)
    assert words in talk.reply
    assert not any(talk(YES).booking for _ in range(2))


def test_a_yes_with_a_change_or_a_condition_gets_a_new_offer(talk):
    to_offer(talk)
    assert talk(YES, problem("unmet_wish", "balcony")).asks == "offer"
    assert talk(YES, inform("nights", 4)).asks == "offer"
    assert talk(YES, ask("spa")).asks == "offer"
    assert talk(YES).booking.departure == "2027-05-07"


def test_a_length_of_stay_moves_with_the_arrival_and_gives_way_to_a_departure(talk):
    talk(*STAY)
    talk(inform("arrival", "2027-06-01"))
    assert talk.goal["departure"] == "2027-06-03"
    talk(inform("departure", "2027-06-09"))
    talk(inform("nights", 1))
    assert talk.goal == {"arrival": "2027-06-01", "departure": "2027-06-02"}


def test_other_hotels_come_in_turn(talk):
    offers = [to_offer(talk).offer, talk(ANOTHER).offer, talk(NO).offer, talk(ANOTHER).offer]
    assert offers == ["Azur", "Baie", "Cap", "Azur"]
    assert "no other hotel" in talk.reply
    assert talk(YES).booking.name == "Azur"


def test_better_cheaper_and_a_hotel_by_name(talk):
    to_offer(talk)
    assert talk(BETTER).offer == "Baie"
    assert talk(inform("hotel", "Cap")).offer == "Cap"
    assert talk(CHEAPER).offer == "Baie"
    assert talk(inform("hotel", "Docks")).offer == "Docks"
    assert talk.goal["city"] == "Lyon"


def test_questions_are_answered_from_the_table_or_honestly_not(talk):
    talk(inform("city", "Nice"), ask("price"))
    assert "from €80 to €200" in talk.reply
    to_offer(talk, inform("stars", 4))
    for topic, words in {
        "price": "€400",
        "pool": "Yes",
        "spa": "don't have",
        "contact": "don't have",
    }.items():
        assert talk(ask(topic)).action == "answer"
        assert words in talk.reply
    assert "facilities" not in talk.goal


def test_with_no_match_it_proposes_each_thing_to_relax_in_turn(talk):
    assert to_offer(talk, inform("pool"), inform("price_max", 100)).action == "relax"
    assert "give up a pool" in talk.reply
    talk(NO)
    assert "go up to €120" in talk.reply
    talk(YES)
    assert (talk.goal["price_max"], talk.goal["facilities"]) == (120, ["pool"])


def test_declining_to_say_what_to_relax_gives_up_nothing_unasked(talk):
    to_offer(talk, inform("pool"), inform("price_max", 100))
    talk(inform("guests", 3))
    assert (talk.goal["price_max"], talk.goal["facilities"]) == (100, ["pool"])


@pytest.mark.parametrize(
    ("said", "bounds"),
    [
        (inform("price_level", "cheap"), {"price_max": 80}),
        (deny("price_level", "expensive"), {"price_max": 140}),
        (inform("price_about", 100), {"price_max": 120}),
        (no_preference("price_max"), {}),
        (withdraw("price_max"), {}),
    ],
)
def test_a_new_price_replaces_the_old(talk, said, bounds):
    talk(inform("price_min", 150), inform("price_max", 300))
    talk(said)
    assert talk.goal == bounds


def test_a_doubtful_value_is_checked(start_talk):
    heard = ([inform("city", "Nice")], 0.6), ([inform("city", "Nîmes")], 0.4)
    trace = start_talk(Tuned(Thresholds(early=0.7))).hear(*heard)
    assert (trace.asks, trace.confirming) == ("confirm", {"city": "Nice"})
    talk = start_talk(Tuned(Thresholds(early=0.7, repeat=0.7)))
    assert talk.hear(*heard).asks == "city"
    assert "in Nice, or in Nîmes?" in talk.reply


def test_a_denied_read_back_asks_what_to_change(start_talk):
    talk = start_talk(Tuned(Thresholds(before_offer=1.01)))
    assert to_offer(talk).confirming["departure"] == "2027-05-05"
    talk(NO)
    assert "What should I change?" in talk.reply
    talk(inform("city", "Lyon"))
    assert talk(YES).offer == "Docks"


def test_a_booking_stands_until_a_restart_and_goodbye_books_nothing(talk):
    to_offer(talk)
    assert talk(NO, BYE).booking is None
    booking = talk(YES).booking
    assert talk(inform("nights", 5)).booking == booking is not None
    assert talk(RESTART, inform("city", "Lyon")).booking is None
    assert talk.goal == {"city": "Lyon"}
    talk.agent.undo()
    assert talk(BYE).booking == booking


@pytest.mark.parametrize(
    "nbest",
    [
        "to Nice",
        [],
        [["a"]],
        [[1, 0.5]],
        [["a", "0.5"]],
        [["a", -1]],
        [["a", 2]],
        [["a", float("nan")]],
        [["a", 0]],
    ],
)
def test_a_bad_nbest_list_is_refused(talk, nbest):
    with pytest.raises(InputError, match="n-best"):
        talk.agent.respond_nbest(nbest)


def test_french_has_every_phrase_with_the_same_fields(start_talk):
    def fields(language):
        texts = read_toml(SHIPPED / "domains" / "hotel" / f"replies_{language}.toml")
        return {
            (section, key): {field for _, field, _, _ in Formatter().parse(text) if field}
            for section in texts.keys() - {"examples", "contractions"}
            for key, text in texts[section].items()
        }

    assert fields("fr") == fields("en")
    talk = start_talk(language="fr")
    talk(inform("hotel", "Eaux"), *STAY, inform("guests", 1))
    assert "au Havre, à 70,50 € la nuit" in talk.reply


CONCEPTS = [
    *(*TRIP, YES, YES, NO, SKIP, ANOTHER, CHEAPER, BETTER, BYE, RESTART, OUT_OF_SCOPE),
    *(inform("city", "Lyon"), inform("hotel", "Azur"), inform("hotel", "Cap"), deny("hotel", "Azur")),
    *(inform("departure", "2027-05-02"), inform("departure", "2027-03-02"), inform("children", 0)),
    *(inform("children", 2), inform("adults", 1), inform("rooms", 2), inform("stars", 0), inform("spa")),
    *(inform("price_level", "moderate"), inform("price_about", 1), inform("price_max", 10), deny("pool")),
    *(ask("price"), ask("pool"), ask("dates"), ask("cities"), ask("facilities"), ask("stars"), ask("other")),
    *(
        no_preference(slot)
        for slot in ("city", "hotel", "arrival", "nights", "guests", "adults", "price_level")
    ),
    *(withdraw(slot) for slot in ("city", "nights", "price_level", "facilities")),
    *(problem("impossible_date", "x"), problem("unknown_city", "x"), inform("facilities")),
]
_ENTRY = st.tuples(st.lists(st.sampled_from(CONCEPTS), max_size=4), st.sampled_from([0.1, 0.3]))


@settings(max_examples=150)
@given(turns=st.lists(st.lists(_ENTRY, min_size=1, max_size=3), max_size=10), check=st.booleans())
def test_any_dialog_gets_replies_and_books_only_a_possible_stay(start_talk, turns, check):
    talk = start_talk(Tuned(Thresholds(early=0.6, late=0.6, repeat=0.5)) if check else None)
    to_offer(talk)
    for nbest in turns:
        trace = talk.hear(*nbest)
        assert talk.reply and "any" not in json.dumps(talk.goal)
        assert sum(hypothesis.probability for hypothesis in trace.belief) == pytest.approx(1)
        assert not trace.booking or "2027-03-01" <= trace.booking.arrival < trace.booking.departure


def test_a_chat_over_a_users_table_never_imports_torch(few_hotels_file):
    script = f"""
import sys, pathlib
from dqchat.engine.media.agent import load_media
turn = load_media(pathlib.Path({str(few_hotels_file)!r})).respond("a hotel in Le Havre")
print(turn.trace.belief[0].goal["city"], turn.trace.belief[0].matches, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "Le Havre 1 False\n"
