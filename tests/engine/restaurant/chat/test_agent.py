"""The shipped chat model, over a table that it never trained on."""

import random
import re
import subprocess
import sys
from datetime import date

import pytest

from dqchat.engine.restaurant.agent import load_restaurant
from dqchat.engine.restaurant.babi.dialogs import SILENCE
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT, EXAMPLE_CHECKPOINT
from dqchat.engine.restaurant.chat.learning.evaluation import setting_of
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.templates import gated, templates_for
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.domain import EXAMPLE, RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError

THAI = "cheap thai food in sao paulo for two"


@pytest.mark.parametrize(("folder", "path"), [(RESTAURANT, CHAT_CHECKPOINT), (EXAMPLE, EXAMPLE_CHECKPOINT)])
def test_the_shipped_model_fits_the_shipped_domain(folder, path):
    checkpoint, domain = load_checkpoint(path), load_domain_file(folder)
    assert checkpoint.card.domain == domain.network_fingerprint
    assert list(map(gated, checkpoint.templates)) == templates_for(domain)


def test_a_chat_never_imports_torch():
    code = "import sys; from dqchat.engine.restaurant.agent import load_restaurant as load; "
    code += "load().respond('hello'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_table_is_booked_only_after_it_is_read_back(say):
    first = say(THAI)
    assert first["query"] == {"cuisine": "Thai", "location": "São Paulo", "price": "cheap", "party": 2}
    assert (first["offer"], first["asks"]) == ("Green Gate", "offer")
    assert [say("yes")["asks"], say("next friday")["asks"]] == ["date", "time"]
    read_back = say("half seven")
    assert (read_back["asks"], read_back["booking"]) == ("confirm", None)
    assert "Friday 12 March 2027, at 19:30" in read_back["replies"][-1]
    assert say("no, 8pm")["booking"] is None
    booking = say("yes")["booking"]
    assert (
        booking.items() >= {"name": "Green Gate", "party": 2, "date": "2027-03-12", "time": "20:00"}.items()
    )
    assert say("thanks")["booking"] == booking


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
    assert "2 Elm Row" in replies[0]
    assert "doesn't give the phone number" in replies[1]
    assert "555 0107" in say("italian in little italy, any price", "phone number?")["replies"][0]


@pytest.mark.parametrize(
    "text", ["cheap swedish food in Nice for 2", "cheap thai food in Tokyo for 2", "I want Zorblaxian food"]
)
def test_what_the_table_lacks_is_said_and_never_searched(say, text):
    answer = say(text)
    assert answer["replies"][-1].startswith("Sorry, I have nothing for")
    assert (answer["query"], answer["offer"]) == (None, None)


def test_no_results_says_what_to_change(say):
    answer = say("expensive thai food in sao paulo for 2")
    assert answer["offer"] is None
    assert answer["replies"][-1].count("drop “expensive”") == 1


@pytest.mark.parametrize("day", ["31 February", "yesterday"])
def test_an_impossible_day_is_asked_again(say, day):
    answer = say(THAI, "yes", day)
    assert answer["asks"] == "date"
    assert day in answer["replies"][0]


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


@pytest.mark.slow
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
        own_words = re.sub("“.*?”", "", " ".join(replies))  # it may quote the user
        assert replies and not re.search(r"[\[\]{}<>]|api_", own_words)


def test_a_value_said_200_times_at_the_date_question_is_said_once(say):
    answer = say(THAI, "yes", "thai " * 200)
    assert (answer["asks"], answer["replies"][-1]) == ("date", "Which day would you like to come?")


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


def test_the_graph_decides_as_the_torch_network_does(agent):
    turns = [
        THAI,
        "what's the address?",
        "another one",
        "the first one",
        "yes",
        "tomorrow at 8pm",
        "yes",
        "bye",
    ]
    live = [step for text in turns for step in agent.respond(text).trace.steps]
    model = load_checkpoint(CHAT_CHECKPOINT).model()
    episodes = replay(agent.dialog(), setting_of(model, agent.catalog), agent.reader, agent.today).episodes
    choices, weighed = dict(model.decide(episodes)), {n: rest for n, *rest in model.weigh(episodes)}
    assert [str(choice) for n in sorted(choices) for choice in choices[n]] == [step.template for step in live]
    last_hops = [row for n in sorted(weighed) for row in weighed[n][1][-1][: len(episodes[n].decisions)]]
    for step, row in zip(live, last_hops, strict=True):
        assert step.attention[-1] == pytest.approx(row[: len(step.memories)], abs=1e-4)


def test_the_next_dialog_sees_an_edited_table(agent, say, small_kb):
    assert say(THAI)["offer"] == "Green Gate"
    with small_kb.open("a", encoding="utf-8") as table:
        table.write("New Moon,Thai,São Paulo,cheap,5,4,555 0110,10 Elm Row\n")
    assert say("another one")["offer"] == "Grey Mill"
    assert agent.fork().respond(THAI).trace.offer == "New Moon"
    agent.reset()
    assert say(THAI)["offer"] == "New Moon"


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


def test_a_no_with_a_new_wish_leaves_the_row_that_was_read_back():
    agent = load_restaurant(today=date(2027, 3, 10))
    for text in ("cheap thai in Rome for 2 tomorrow at 8pm", "yes"):
        agent.respond(text)
    assert agent.respond("No, any price").trace.query["price"] is None


def test_no_detail_is_asked_for_before_there_is_a_row():
    agent = load_restaurant(today=date(2027, 3, 10))
    opening = "An expensive restaurant in Rome. I also need the address and type of food they serve"
    asked = [agent.respond(text).trace.asks for text in (opening, "any", "two")]
    assert not {"date", "time"} & set(asked)
