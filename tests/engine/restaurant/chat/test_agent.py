"""The shipped chat model, over a table that it never trained on."""

import random
import re

import pytest

from dqchat.engine.restaurant.agent import load_restaurant
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Exchange
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT
from dqchat.engine.restaurant.chat.generation.corpus import generate
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.reader import Reader, plain_words
from dqchat.engine.restaurant.chat.templates import templates_for
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.scoring import mark
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError

THAI = "cheap thai food in sao paulo for two"


def test_the_shipped_model_fits_the_shipped_domain(catalog):
    checkpoint = load_checkpoint(CHAT_CHECKPOINT)
    assert checkpoint.card.domain == catalog.domain.fingerprint
    assert checkpoint.templates == templates_for(catalog.domain)


def test_a_table_is_booked_only_after_it_is_read_back(say):
    first = say(THAI)
    assert first["query"] == {"cuisine": "Thai", "location": "São Paulo", "price": "cheap", "party": 2}
    assert (first["offer"], first["asks"]) == ("Green Gate", "offer")
    assert [say("yes")["asks"], say("next friday")["asks"]] == ["date", "time"]
    read_back = say("half seven")
    assert (read_back["asks"], read_back["booking"]) == ("confirm", None)
    assert "Friday 12 March 2027 at 19:30" in read_back["replies"][-1]
    assert say("no, 8pm")["booking"] is None
    booking = {"name": "Green Gate", "party": 2, "date": "2027-03-12", "time": "20:00"}
    assert say("yes")["booking"] == say("thanks")["booking"] == booking


def test_the_trace_is_consistent(say):
    for answer in (say(THAI), say("actually italian in nice")):
        used = re.findall(
            r"\[([A-Z]+-\d+)\]", answer["delexicalized"] + " ".join(s["template"] for s in answer["steps"])
        )
        assert used and set(used) <= set(answer["entities"])
        assert answer["offer"] in answer["entities"].values()
        for step in answer["steps"]:
            assert [len(hop) for hop in step["attention"]] == [len(step["memories"])] * 3
            assert [sum(hop) for hop in step["attention"]] == pytest.approx([1, 1, 1], abs=1e-4)


def test_offers_come_best_first_until_they_run_out(say):
    offers = [say(THAI)["offer"], *(say("something else")["offer"] for _ in range(5))]
    assert offers == ["Green Gate", "Grey Mill", "Blue Door", "Red Lamp", "Tall Pine", None]
    assert say("go back to the first one")["offer"] == "Green Gate"


def test_a_larger_party_leaves_out_small_rooms(say):
    answer = say(THAI, "actually we are 7 people")
    assert (answer["query"]["party"], answer["offer"]) == (7, "Grey Mill")


def test_any_is_no_preference(say):
    answer = say("hello", "any", "doesn't matter", "I don't mind", "me and my wife")
    assert answer["query"] == {"cuisine": None, "location": None, "price": None, "party": 2}


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("not thai, itallian", "cuisine", "Italian"),
        ("modern european instead", "cuisine", "Modern European"),
        ("somewhere posh", "price", "expensive"),
        ("make it in Nice", "location", "Nice"),
        ("in little italy please", "location", "Little Italy"),
        ("4 adults and 2 kids", "party", 6),
        ("any price is fine", "price", None),
    ],
)
def test_a_change_moves_one_slot_and_searches_at_once(say, text, slot, value):
    before = say(THAI)["query"]
    assert say(text)["query"] == before | {slot: value}


@pytest.mark.parametrize(
    "text",
    [
        "may I have the phone number?",
        "is it expensive?",
        "what's the weather like?",
        "do they have parking?",
        "xqzt",
        "",
    ],
)
def test_other_talk_leaves_the_query_and_the_offer(say, text):
    before = say(THAI)["understood"]
    answer = say(text)
    assert (answer["understood"], answer["query"], answer["asks"]) == (before, None, "offer")


def test_an_everyday_word_is_not_taken_for_a_value(say):
    answer = say("I'd like to ask for a nice thai place")
    assert (answer["understood"]["cuisine"], answer["asks"]) == ("Thai", "location")


@pytest.mark.parametrize(
    "refusal", ["I don't think that's right, two people", "don't go ahead", "we won't take it"]
)
def test_a_disputed_read_back_is_not_booked(say, refusal):
    answer = say(THAI, "yes", "tomorrow at 8pm", refusal)
    assert answer["booking"] is None


def test_facts_are_the_offered_rows_own(say):
    replies = say(THAI, "what's the address and the phone number?")["replies"]
    assert "not something I know" in replies[0]
    assert "2 Elm Row" in replies[1]
    assert "555 0107" in say("italian in little italy, any price", "phone number?")["replies"][0]


@pytest.mark.parametrize(
    "text", ["cheap swedish food in Nice for 2", "cheap thai food in Tokyo for 2", "I want Zorblaxian food"]
)
def test_what_the_table_lacks_is_said_and_never_searched(say, text):
    answer = say(text)
    assert answer["replies"][-1].startswith("Sorry, I have no restaurant")
    assert (answer["query"], answer["offer"]) == (None, None)


def test_no_results_says_what_to_change(say):
    answer = say("expensive thai food in sao paulo for 2")
    assert answer["offer"] is None
    assert answer["replies"][-1].endswith("change the price range.")


@pytest.mark.parametrize("day", ["31 February", "yesterday"])
def test_an_impossible_day_is_asked_again(say, day):
    answer = say(THAI, "yes", day)
    assert answer["asks"] == "date"
    assert "isn't possible" in answer["replies"][-1]


def test_a_value_that_looks_like_markup_stays_text(say):
    assert "How about [/bold] {name} [LOC-1]?" in say("moderate georgian food in Nice for 2")["replies"][-1]


def test_the_query_is_right_after_each_of_30_changes_of_mind(catalog):
    agent, rng = load_restaurant(), random.Random(0)
    query = dict(agent.respond("cheap thai food in lisbon for two").trace.query)
    for _ in range(30):
        key = rng.choice(list(query))
        values = range(2, 7) if key == "party" else catalog.values(key)
        query[key] = rng.choice([value for value in values if value != query[key]])
        wording = {
            "cuisine": "{} food",
            "location": "in {}",
            "price": "something {}",
            "party": "for {} people",
        }[key]
        text = rng.choice(["actually {}", "{} instead", "no wait, make it {}"]).format(
            wording.format(query[key])
        )
        assert agent.respond(text).trace.query == query, text


def test_200_turns_of_anything_never_crash_or_show_a_placeholder():
    agent, rng = load_restaurant(), random.Random(1)
    cities = " ".join(agent.catalog.values("location"))
    turns = [
        "",
        "🙂🍕",
        "[/bold]",
        "[LOC-1]",
        "{name}",
        SILENCE,
        "api_call",
        "yes",
        "no",
        "any",
        "7",
        "tomorrow",
        "thai",
        cities,
    ]
    turns += [
        " ".join(map(str, range(400))),
        "word " * 990,
        "cheap italian in rome for 3",
        "another",
        "\x1b[31m",
        "٣",
    ]
    for _ in range(200):
        replies = agent.respond(rng.choice(turns)).replies
        assert replies and not re.search(r"[\[\]{}<>]|api_", " ".join(replies))


def test_an_overlong_turn_is_refused_and_changes_nothing(agent, say):
    say("thai food")
    with pytest.raises(InputError, match="limit is 5,000"):
        agent.respond("italian " * 1000)
    assert say("in sao paulo")["understood"]["cuisine"] == "Thai"


def test_undo_and_reset(agent, say):
    first = say(THAI, "another one")
    agent.undo()
    assert say("another one") == first
    agent.reset()
    assert set(say("hello")["understood"].values()) == {"?"}


def test_agents_are_independent(agent, say, small_kb):
    say("thai food")
    assert load_restaurant(small_kb).respond("hello").trace.understood["cuisine"] == "?"


def test_batch_scoring_decides_as_the_live_agent_does(catalog):
    agent = load_restaurant(today=TODAY)
    wording = Wording(catalog, agent.model.candidates.templates)
    reader = Reader(catalog, plain_words(agent.model.vocabulary), TODAY)
    for dialog in generate(catalog, 5, "dev", 6, messy=True):
        agent.reset()
        turns = [line.user for line in dialog if isinstance(line, Exchange) and line.user != SILENCE]
        live = [step.template for text in turns for step in agent.respond(text).trace.steps]
        marks = mark(agent.model, [replay(agent.dialog(), wording, reader.read)])
        assert [str(answer.choice) for answer in marks.answers[0]] == live
        assert marks.per_dialog == 100


def test_a_checkpoint_of_another_corpus_is_an_error():
    with pytest.raises(InputError, match="trained on the babi corpus"):
        load_restaurant(checkpoint=CHECKPOINTS / "babi-task5.safetensors")


def test_a_babi_kb_is_a_table_too(tmp_path):
    facts = {
        "R_cuisine": "thai",
        "R_location": "old town",
        "R_price": "cheap",
        "R_number": "four",
        "R_rating": 3,
    }
    path = tmp_path / "kb.txt"
    path.write_text("".join(f"1 casa azul {attribute}\t{value}\n" for attribute, value in facts.items()))
    agent = load_restaurant(path)
    assert agent.respond("cheap thai in old town for 4").trace.offer == "casa azul"
    assert agent.respond("make it 5 people").trace.offer is None
