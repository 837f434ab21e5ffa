"""What the shipped network does with a reading, whatever the reader."""

import pickle
import random
from datetime import date
from itertools import pairwise

import pytest

from dqchat.engine.dialog.bookings import LiveDesk
from dqchat.engine.restaurant.agent import load_restaurant
from dqchat.engine.understanding.reading import Act
from tests.engine.scripted import Scripted

THAI = "cuisine=Thai location=São_Paulo price=cheap party=2"
READ_BACK = (THAI, "yes", "date=2027-03-12 time=19:30")


@pytest.fixture
def agent(small_kb):
    return scripted(small_kb)


def scripted(kb=None):
    agent = load_restaurant(kb, today=date(2027, 3, 10), reader="exact")
    agent.reader = Scripted()
    return agent


def test_or_not_and_ranges_are_held(say):
    answer = say("cuisine=Thai,Italian location!Nice rating>4.2 party=2 rest_any")
    assert answer["constraints"] == {
        "cuisine": {"in": ["Thai", "Italian"]},
        "location": {"not": ["Nice"]},
        "party": {"in": [2]},
        "rating": {"min": 4.2},
    }
    assert (answer["matches"], answer["row"], answer["entities"]["CUI-1"]) == (2, 2, "Thai|Italian")


def test_offers_follow_the_users_order(say):
    answer = say(THAI, "lowest:rating")
    assert (answer["order"], answer["offer"]) == ({"column": "rating", "descending": False}, "Tall Pine")
    assert say("another")["offer"] == "Red Lamp"


def test_a_superlative_settles_its_column_and_goes_by_the_bands(say):
    assert say("party=2 location=Nice any:cuisine")["asks"] == "price"
    assert [say("highest:price")["row"], say("another")["row"], say("another")["row"]] == [6, 9, 8]


def test_a_lacking_value_beside_a_known_one_is_only_remarked_on(say):
    answer = say(f"{THAI} lacking:cuisine=Swedish")
    assert "nothing for" in answer["replies"][0] and answer["offer"] == "Green Gate"


def test_a_column_with_no_values_is_not_asked_about(tmp_path):
    (tmp_path / "kb.csv").write_text("name,cuisine,location,price\nBlue Door,Thai,Nice,\n")
    assert (
        scripted(tmp_path / "kb.csv").respond("cuisine=Thai location=Nice party=2").trace.offer == "Blue Door"
    )


def test_it_counts_lists_and_compares_and_the_offer_stands(say):
    assert "5 restaurants" in say(THAI, "count")["replies"][0]
    assert say("list")["listing"]["rows"] == [2, 4, 1, 3, 5]
    compared = say("compare row:=0 row:=2")
    assert (compared["listing"]["rows"], compared["asks"]) == ([1, 3], "offer")
    assert "Green Gate" in compared["replies"][-1]


def test_a_question_about_an_earlier_offer_does_not_go_back_to_it(say):
    answer = say(THAI, "another", "ask asked:address row:=1")
    assert "2 Elm Row" in answer["replies"][0] and "Grey Mill" in answer["replies"][-1]
    assert say("ask asked:price=expensive")["replies"][0].startswith("No,")


def test_going_back_to_a_row_gives_up_the_wish_that_it_breaks(say):
    answer = say(THAI, "price=expensive", "select row:=1")
    assert (answer["offer"], "price" in answer["constraints"]) == ("Green Gate", False)


def test_a_yes_takes_up_what_it_proposed_to_give_up(say):
    assert say(THAI, "price=expensive")["matches"] == 0
    assert say("yes")["offer"] == "Green Gate"


def test_a_chosen_row_is_left_once_the_party_outgrows_it(say):
    assert say(*READ_BACK, "party=6")["asks"] == "confirm"
    answer = say("party=7")
    assert "up to 6 people" in answer["replies"][0] and answer["offer"] == "Grey Mill"


def test_namesakes_are_different_bookings(say):
    answer = say("select row:=6", "yes", "party=2 date=2027-03-12 time=19:30", "yes")
    assert (answer["booking"]["name"], answer["booking"]["row"]) == ("Twin Oak", 7)


@pytest.mark.parametrize(
    "turn",
    [
        "no",
        "yes hedge",
        "yes time=20:00",
        "yes party=6",
        "yes unplaced:",
        "yes ask asked:phone",
        "yes @0.5 / no @0.5",
        "thanks",
    ],
)
def test_nothing_but_consent_books(say, turn):
    assert say(*READ_BACK, turn)["booking"] is None


def test_a_booking_is_amended_and_cancelled_and_the_reply_says_which(say):
    made = say(*READ_BACK, "yes")["booking"]
    assert say("time=21:00")["booking"] == made
    amended = say("yes")
    assert amended["booking"] == made | {"time": "21:00", "status": "amended"}
    assert "changed your booking" in amended["replies"][0]
    assert say("cancel hedge")["booking"] == amended["booking"]
    cancelled = say("yes")
    assert cancelled["booking"] is None and "cancelled" in cancelled["replies"][0]


def test_a_hook_may_refuse_and_the_dialog_goes_on(agent, say):
    agent.desk = LiveDesk(lambda booking: "Full at that time" if booking["time"] == "19:30" else None)
    refused = say(*READ_BACK, "yes")
    assert refused["booking"] is None and "Full at that time" in refused["replies"][0]
    assert say("time=21:00", "yes")["booking"]["time"] == "21:00"


def test_an_offer_rests_on_the_results(agent, say):
    trace = agent.respond(THAI).trace
    step, best = len(trace.steps) - 1, trace.sources.index(("result", "Green Gate"))
    assert max(hop[best] for hop in trace.steps[step].attention) > 0.5
    blind = agent.decide_without(0, step, best)
    assert blind.attention[0][best] == 0 and blind.memories == trace.steps[step].memories
    assert blind.template != trace.steps[step].template


def test_placeholders_keep_their_meaning_unless_the_trace_says_otherwise(agent, say):
    traces = [agent.respond(text).trace for text in [THAI, "another", "price=expensive", "count"] * 8]
    assert any(trace.renumbered for trace in traces)
    for before, now in pairwise(traces):
        assert now.renumbered or now.entities.items() >= before.entities.items()


def test_a_dialogs_state_does_not_grow(agent, say):
    def size():
        return len(pickle.dumps({**vars(agent.memory), "setting": None}))

    sizes = [say(text) and size() for text in [THAI, "another", "price=expensive", "count"] * 30]
    assert max(sizes[60:]) <= 1.1 * max(sizes[:20]) < 10_000


@pytest.mark.parametrize("seed", range(3))
def test_random_turns_never_break_a_constraint_or_book_without_consent(seed, catalog):
    agent, rng = scripted(), random.Random(seed)
    words = [
        *Act,
        *["yes"] * 25,
        "cuisine=Thai",
        "cuisine!Greek",
        "location=Rome,Paris",
        "price=cheap",
        "party=9",
    ]
    words += ["party=2", "party=0", "rating>4.9", "any:price", "reopen:date", "lacking:cuisine", "unplaced:"]
    words += ["row:=3", "row:=77", "asked:phone", "asked:date", "lowest:rating", "highest:price"]
    words += ["party=2 date=2027-03-12 time=19:30 rest_any"] * 6
    last, last_reply, bookings = None, "", 0
    for _ in range(500):
        text = " ".join(dict.fromkeys(rng.choices(words, k=rng.choice([1, 1, 1, 2, 3]))))
        turn = agent.respond(text)
        trace, outcome = turn.trace, turn.trace.outcome
        assert turn.replies and turn.to_json()
        if outcome.row is not None:
            assert all(catalog.meets(outcome.row, *wish) for wish in outcome.query.constraints.items()), text
        if outcome.receipt and outcome.receipt.booking.status != "cancelled":
            bookings += 1
            assert last.asks == "confirm" and {"yes", "select"} & set(text.split())
            assert (trace.understood, outcome.receipt.booking.name in last_reply) == (
                last.understood,
                True,
            ), text
        last, last_reply = trace, turn.replies[-1]
    assert bookings > 5
