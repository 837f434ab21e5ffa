import subprocess
import sys

import networkx as nx
import pytest

from dqchat.engine.media.agent import load_table
from dqchat.kb.errors import InputError

STAY = "arrival=2027-05-03 nights=2 guests=2"


def test_the_answer_has_the_query_and_the_belief(talk):
    answer = talk("city=Nice,Lyon price<150 pool=true highest:stars")
    assert answer["constraints"] == {
        "city": {"in": ["Nice", "Lyon"]},
        "price": {"max": 150},
        "pool": {"in": [True]},
    }
    assert (answer["order"], answer["matches"]) == ({"column": "stars", "descending": True}, 1)
    assert nx.is_tree(nx.node_link_graph(answer["belief"][0]["graph"], edges="edges"))
    assert sum(answer["summary"]["belief"]) == pytest.approx(1)
    assert answer["wishes"]["price"] == "up to €150 a night"


def test_nonsense_leaves_the_belief_as_it_was(talk):
    talk("city=Nice")
    before = talk.agent.state.dialog.situation.belief
    talk("")
    assert talk.agent.state.dialog.situation.belief == before
    assert "didn't understand" in talk.reply


def test_dates_cannot_be_declined(talk):
    assert talk("city=Nice", "any", "no", "any")["asks"] == "arrival"
    assert "can't book without" in talk.reply


def test_a_budget_buys_the_best_hotel_within_it(talk):
    assert talk(f"city=Nice price<150 {STAY} rest_any")["offer"] == "Baie"


def test_a_budget_of_three_euros_is_doubted(talk):
    assert talk("city=Nice", "price<3")["confirming"] == {"price_max": 3}
    assert talk("no")["asks"] == "price_max" and "price_max" not in talk.goal


def test_other_hotels_come_in_turn(offered):
    assert [offered(turn)["offer"] for turn in ("another", "no", "another")] == ["Baie", "Cap", "Azur"]
    assert "no other hotel" in offered.reply


def test_with_no_match_it_says_what_to_give_up(talk):
    assert talk(f"city=Nice price<100 pool=true {STAY}")["matches"] == 0
    proposals = [talk.reply, talk("no") and talk.reply]
    assert any("drop “with a pool”" in reply for reply in proposals)
    assert any("up to €120 a night" in reply for reply in proposals)
    assert talk("yes")["matches"] == 1


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("ask asked:price", "Azur costs €80 a night. That makes €160 a room for your stay."),
        ("asked:pool", "No, Azur has no pool."),
        ("asked:stars>2", "Yes, Azur has 2 stars."),
        ("asked:spa row:=2", "My list doesn't say whether Cap has a spa."),
        ("ask", "my list doesn't tell me that"),
        ("describe", "Azur: in Nice, €80 a night, 2 stars, with parking."),
        ("count", "I have 3 hotels that match"),
        ("values asked:city", "Le Havre, Lyon, Nice and Nîmes"),
        ("asked:arrival", "from Monday 3 May 2027"),
    ],
)
def test_a_question_is_answered_from_the_table_and_changes_nothing(offered, turn, words):
    before = offered.answer
    answer = offered(turn)
    assert words in offered.reply
    assert (answer["constraints"], answer["offer"]) == (before["constraints"], "Azur")


def test_a_list_is_numbered_goes_on_and_can_be_compared(start):
    talk = start("cars")
    first = talk("list make=Toyota lowest:price")["listing"]
    prices = [talk.agent.catalog.cell(row - 1, "price") for row in first["rows"]]
    assert len(prices) == 5 and prices == sorted(prices)
    assert first["lines"][0].startswith("1. ") and set(first["lines"]) < set(talk.answer["replies"])
    rows = talk("list")["listing"]["rows"]
    assert not set(rows) & set(first["rows"])
    answer = talk("compare lowest:mileage")
    assert answer["row"] == min(rows, key=lambda row: talk.agent.catalog.cell(row - 1, "mileage"))
    assert answer["order"]["column"] == "price"


def test_a_superlative_is_offered_at_once(start):
    talk = start("cars")
    catalog = talk.agent.catalog
    row = talk("fuel=electric lowest:price")["row"] - 1
    electric = [r for r in range(len(catalog)) if catalog.cell(r, "fuel") == "electric"]
    assert catalog.cell(row, "price") == min(catalog.cell(r, "price") for r in electric)


def test_a_named_row_can_be_asked_about_at_once(start):
    talk = start("clinics")
    talk("ask asked:phone row:=0")
    assert "The phone number of Alder House Dental is 020 7946 0520." in talk.reply
    talk("ask asked:days=Tue")
    assert talk.reply.startswith("No, Alder House Dental is open on Mon, Wed and Fri")


def test_a_turn_with_asked_answers_that_and_nothing_of_the_agents(start):
    talk = start("cars")
    agent = talk.agent
    assert agent.respond("make=Tesla price<3000", ("make",)).trace.outcome.matches == 0
    assert agent.reader.context.asked == ("make",)
    answer = agent.respond("yes restart fuel=diesel", ()).to_json()
    assert list(answer["constraints"]) == ["make", "price", "fuel"] and answer["constraints"]["price"] == {
        "max": 3000
    }
    with pytest.raises(InputError, match="wheels"):
        agent.respond("", ("wheels",))


def test_french(start):
    talk = start(lang="fr")
    talk(f"row:=5 {STAY}")
    assert "« Eaux » : au Havre, 70,50 € par nuit, 1 étoile." in talk.reply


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


def test_a_huge_nbest_list_is_read_only_so_far(talk, monkeypatch):
    read, lengths = talk.agent.reader.read, []
    monkeypatch.setattr(
        talk.agent.reader, "read", lambda text, *rest: lengths.append(len(text)) or read(text, *rest)
    )
    assert talk.agent.respond_nbest([["city=Nice".ljust(4_800), 0.03]] * 30).replies
    assert lengths == [4_800]


@pytest.fixture
def bikes(tmp_path):
    path = tmp_path / "bikes.csv"
    path.write_text("name,colour\nAce,red\nBolt,blue\nCub,red\nDart,blue\n")
    return path


def test_the_next_dialog_sees_an_edit_unless_it_is_broken(bikes):
    agent = load_table(bikes, reader="exact")
    bikes.write_text(bikes.read_text() + "Elf,red\n")
    assert agent.respond("red").trace.outcome.matches == 2
    agent.reset()
    assert agent.respond("red").trace.outcome.matches == 3
    bikes.write_text("")
    assert agent.fork().respond("red").trace.outcome.matches == 3


def test_a_taught_word_holds_at_once_and_later(bikes):
    agent = load_table(bikes, reader="exact")
    agent.teach_word("zorp", "colour", "blue")
    for each in (agent, load_table(bikes, reader="exact")):
        assert each.respond("zorp").to_json()["constraints"] == {"colour": {"in": ["blue"]}}


def test_the_other_language_gets_an_answer_in_it(start):
    french = "Bonjour, je cherche quelque chose à Nice"
    assert "C'est noté : à Nice." in start().agent.fork().respond(french).replies[-1]


def test_a_chat_over_a_table_never_imports_torch(bikes):
    script = f"""
import sys
from dqchat.engine.media.agent import load_table
print(load_table({str(bikes)!r}).respond("a red one").trace.outcome.matches, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "2 False\n"


def test_what_a_reader_leaves_over_is_not_taken_for_silence(talk):
    assert talk("city=Nice @0.2 / city=Nice start @0.1")["constraints"] == {"city": {"in": ["Nice"]}}


def test_a_question_with_new_wishes_is_about_the_row_that_they_lead_to(start):
    talk = start("clinics")
    row = talk("ask asked:address specialty=dentistry area=Hackney")["row"]
    assert talk.agent.catalog.cell(row - 1, "address") in talk.reply


def test_giving_a_day_takes_the_row_on_offer(start):
    talk = start("cars")
    assert talk("lowest:price", "date=2027-03-13")["asks"] == "time"


def test_the_cheapest_is_offered_though_it_is_over_a_budget_that_found_nothing(start):
    talk = start("cars")
    assert talk("make=Tesla price<3000", "any")["constraints"]["price"] == {"max": 3000}
    assert "Tesla" in talk("lowest:price")["offer"] and "dropped" in talk.reply


def test_a_row_that_is_taken_before_its_details_is_the_one_asked_about(start):
    talk = start("clinics")
    first = talk("lowest:fee")
    assert talk("another", f"select row:={first['row'] - 1}")["asks"] == "date"
    assert f"{first['offer']} it is." in talk.reply
    talk("ask asked:fee")
    assert f"{first['offer']} costs" in talk.reply


def test_the_price_of_a_stay_is_for_all_its_rooms(offered):
    offered("rooms=3", "asked:price")
    assert "That makes €480 for your stay." in offered.reply
