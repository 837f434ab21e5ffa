"""`dqchat chat` over a bare table, with hooks and saved chats."""

import json
import ntpath
import os
import stat

import pytest
from typer.testing import CliRunner

from dqchat.engine.chats.conversation import Conversation, unnamed_chat
from dqchat.engine.chats.file import Said, read_chat
from dqchat.engine.chats.setup import Setup
from dqchat.kb.domain import EXAMPLE
from dqchat.tui.cli import app

HOOK = """
from pathlib import Path

print("loaded")

def check(booking):
    print("called")
    with Path(__file__).with_name("calls").open("a") as calls:
        print(booking["status"], booking["id"], file=calls)
    return "Sold this morning" if booking["name"] == "Ace" else None
"""


def dqchat(*arguments, lines=()):
    stdin = "".join(json.dumps({"text": line} if isinstance(line, str) else line) + "\n" for line in lines)
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


def answers(*arguments, lines):
    result = dqchat(*arguments, "--json", lines=lines)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def lamps(tmp_path):
    (tmp_path / "lamps.csv").write_text(
        "name,colour,price\nAce,red,£20\nBolt,blue,£30\nCub,red,£40\nDart,blue,£50\n"
    )
    (tmp_path / "hook.py").write_text(HOOK)
    return tmp_path / "lamps.csv"


def test_a_table_needs_no_option(lamps):
    offer, booked = answers("chat", lamps, lines=["a blue one under 45 pounds", "yes please"])
    assert offer["constraints"] == {"colour": {"in": ["blue"]}, "price": {"max": 45}}
    assert (offer["matches"], offer["row"], offer["offer"], offer["order"]) == (1, 2, "Bolt", None)
    assert booked["booking"]["row"] == 2
    assert answers("chat", lamps, lines=["a blue one under 45 pounds", "yes please"])[1] == booked


def test_a_hook_runs_for_new_turns_alone_and_its_refusal_replays(lamps):
    chat, calls, hook = (
        lamps.with_name("chat.jsonl"),
        lamps.with_name("calls"),
        f"{lamps.parent / 'hook.py'}:check",
    )
    options = "--reader", "exact", "--hook", hook, "--save", chat
    _, refused, _, made = answers("chat", lamps, *options, lines=["red", "yes", "another", "yes"])
    assert "Sold this morning" in refused["replies"][0] and refused["booking"] is None
    assert made["booking"]["name"] == "Cub"
    before = calls.read_text()
    assert "hook" not in chat.read_text().replace(str(lamps.parent), "")
    assert dqchat("replay", chat).exit_code == 0
    (cancelled,) = answers("open", chat, "--hook", hook, lines=["cancel"])
    assert cancelled["event"]["kind"] == "cancelled"
    assert calls.read_text() == f"{before}cancelled {made['booking']['id']}\n"


def test_a_saved_chat_cannot_name_code(lamps):
    chat = lamps.with_name("chat.jsonl")
    answers("chat", lamps, "--reader", "exact", "--save", chat, lines=["red"])
    lamps.with_name("own.py").write_text("open(__file__ + '.ran', 'w')")
    chat.write_text(chat.read_text().replace('"best"', json.dumps(f"{lamps.parent / 'own.py'}:policy")))
    assert dqchat("replay", chat).exit_code == 2
    assert not lamps.with_name("own.py.ran").exists()


def test_asked_is_saved_and_replayed(lamps):
    chat = lamps.with_name("chat.jsonl")
    lines = [
        {"text": "red", "asked": []},
        {"text": "10", "asked": ["price"]},
        {"text": "", "asked": ["size"]},
    ]
    _, held, error = answers("chat", lamps, "--reader", "exact", "--save", chat, lines=lines)
    assert (held["constraints"]["price"], held["matches"]) == ({"max": 10}, 0)
    assert "size" in error["error"]
    assert dqchat("replay", chat).exit_code == 0


def test_a_folder_without_a_network_gets_the_pomdp_manager_and_a_table_cannot_have_one(lamps):
    assert "belief" in answers("chat", EXAMPLE, "--reader", "exact", lines=["leaks"])[0]
    assert "dqchat new" in str(dqchat("chat", lamps, "--manager", "network").exception)


def test_the_simulated_user_talks_over_any_table(lamps):
    assert "meets the goal" in answers("chat", lamps, "--simulate", "--noise", "0", lines=[])[-1]["verdict"]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a user's data folder private by itself")
def test_automatic_chats_are_private(parrot):
    conversation = Conversation(Setup("restaurant"), None, unnamed_chat)
    conversation.start()
    for text in ("one", "two"):
        conversation.say(Said(text))
    conversation.undo()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (conversation.path, conversation.path.parent)]
    assert modes == [0o600, 0o700]


def test_a_chat_opens_with_its_table_on_another_drive(parrot, lamps, monkeypatch):
    conversation = Conversation(Setup("restaurant", kb=lamps), lamps.with_name("chat.jsonl"))
    conversation.start()
    conversation.say(Said("one"))
    monkeypatch.setattr(os.path, "relpath", lambda path, start: ntpath.relpath(f"D:{path}", f"C:{start}"))
    assert read_chat(conversation.path).setup.kb == lamps


def test_an_age_finds_the_range_that_it_is_in(tmp_path):
    table = tmp_path / "clubs.csv"
    table.write_text("name,ages\nCoders,12-15\nPainters,5-11\nPotters,16+\n", encoding="utf-8")
    [answer] = answers("chat", table, lines=["something for age 7"])
    assert answer["offer"] == "Painters"
    assert "5 to 11" in answer["replies"][-1]


@pytest.mark.parametrize(
    ("header", "turns", "booked"),
    [
        ("hire_per_day_eur", ["Friday until Sunday"], {"date": "2027-03-12", "length": 2}),
        ("hire_per_day_eur", ["on Friday", "I'll keep it until Monday"], {"date": "2027-03-12", "length": 3}),
        ("Rate/hr (AUD)", ["tomorrow from 2 to 4:30pm"], {"time": "14:00", "length": 2.5}),
        ("Rate/hr (AUD)", ["under $50 an hour, tomorrow at 9am for 3 hours"], {"time": "09:00", "length": 3}),
        ("Rate/hr (AUD)", ["tomorrow, any time between 2pm and 6pm"], {"length": None}),
        ("hire_per_day_eur", ["any day between 15 and 20 March"], {"length": None}),
        ("hire_per_day_eur", ["on Friday", "push it back to Sunday"], {"date": "2027-03-14", "length": None}),
        (
            "hire_per_day_eur",
            ["for 3 days from Friday", "move it from Friday to Sunday"],
            {"date": "2027-03-14", "length": 3},
        ),
        ("Price per week", ["from Friday to Sunday"], {"date": "2027-03-12", "length": 1}),
        ("Monthly rent", ["from 1 April to 1 July"], {"date": "2027-04-01", "length": 3}),
        ("Monthly rent", ["from 15 March for 3 months"], {"date": "2027-03-15", "length": 3}),
    ],
)
def test_a_hire_keeps_its_length(tmp_path, header, turns, booked):
    table = tmp_path / "pianos.csv"
    table.write_text(f"name,colour,{header}\nAce,red,20\nBolt,blue,30\n")
    *_, last = answers("chat", table, "--today", "2027-03-10", lines=["a red one", *turns, "yes"])
    assert booked.items() <= last["booking"].items()


@pytest.mark.parametrize(
    ("header", "gone", "there", "told"),
    [
        ("Status", "Sold out", "New in", "Sold out"),
        ("Out of stock", "yes", "no", "out of stock"),
        ("Stock", "0", "4", " 0"),
        ("Available", "no", "yes", "not available"),
    ],
)
def test_what_cannot_be_had_is_offered_last_and_said_to_be_so(tmp_path, header, gone, there, told):
    table = tmp_path / "lamps.csv"
    table.write_text(
        f"name,colour,rating,{header}\nAce,red,5,{gone}\nCub,red,3,{there}\nBolt,blue,4,{there}\n"
    )
    first, second = answers("chat", table, lines=["a red one", "another one"])
    assert (first["offer"], second["offer"], second["matches"]) == ("Cub", "Ace", 2)
    assert told in second["replies"][-1]


def test_a_code_finds_its_row_and_is_no_price(tmp_path):
    table = tmp_path / "lamps.csv"
    table.write_text("sku,name,price\nLP117,Ace,£120\nLP118,Bolt,£130\nLP119,Cub,£90\n", encoding="utf-8")
    [answer] = answers("chat", table, lines=["I'd like LP118 please"])
    assert (answer["offer"], answer["constraints"]) == ("Bolt", {"sku": {"in": ["LP118"]}})
