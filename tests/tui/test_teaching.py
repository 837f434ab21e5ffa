"""Stories of someone correcting the real agents."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.setup import Setup
from dqchat.engine.restaurant.chat.learning.teaching import Report, Teacher
from dqchat.tui.chat.media_chat import MediaChat
from dqchat.tui.chat.memory_chat import MemoryChat
from dqchat.tui.cli import app


def new_chat():
    return MemoryChat(Conversation(Setup("restaurant")))


def teach(*arguments):
    return CliRunner().invoke(app, ["teach", *arguments])


async def test_a_word_is_marked_and_then_removed(at):
    async with at(new_chat) as user:
        await user.enters("a table in alfacinha land")
        await user.presses("ctrl+t")
        await user.picks("teach a word", "“alfacinha land”", "= lisbon", "always")
        assert "location Lisbon" in user.sees("#understood")
        await user.presses("ctrl+n")
        await user.enters("somewhere in alfacinha land")
        assert "location Lisbon" in user.sees("#understood")
        await user.presses("ctrl+t")
        await user.picks("list", "alfacinha", "remove")
        assert json.loads(teach("--json").stdout)["corrections"] == []


@pytest.fixture
def cars(tmp_path):
    table = Path(shutil.copy(Path(__file__).parents[1] / "fixtures" / "tables" / "cars.csv", tmp_path))
    setup = Setup("table", kb=table, policy="best", seed=0, reader="exact")
    return Conversation(setup, tmp_path / "chat.jsonl")


def wanted(conversation):
    return conversation.exchanges[-1].turn.to_json()["constraints"]


async def test_a_word_is_taught_on_a_bare_table(at, cars):
    async with at(lambda: MediaChat(cars, show_belief=True)) as user:
        await user.enters("a beemer")
        await user.presses("ctrl+r")
        await user.picks("“beemer”", "make = bmw", "always")
        await user.presses("ctrl+n")
        await user.enters("beemer please")
        assert "make = BMW" in user.sees("#reading")
        assert "beemer" in cars.agent.corrections.read_text()


async def test_a_misread_figure_is_put_right_and_the_chat_replays(at, cars):
    async with at(lambda: MediaChat(cars, show_belief=True)) as user:
        await user.enters("diesel, 15000", "red")
        await user.presses("pageup", "ctrl+r")
        assert "undoes 1 later turn" in user.sees()
        await user.picks("“15000”", "mileage ≤")
        assert wanted(cars) == {"fuel": {"in": ["diesel"]}, "mileage": {"max": 15000}}
        await user.presses("ctrl+r")
        await user.picks("“diesel” is now", "nothing")
        assert wanted(cars) == {"mileage": {"max": 15000}}
        assert "as you corrected it" in user.sees()
    assert Conversation.open(cars.path).start() == []


async def test_a_turn_that_led_to_a_booking_is_not_taken_again(at, cars):
    async with at(lambda: MediaChat(cars, show_belief=True)) as user:
        await user.enters("diesel", "rest any", "yes", "tomorrow", "10:00", "yes")
        assert cars.exchanges[-1].turn.trace.booking
        await user.presses("pageup", "ctrl+r")
        assert "A booking has been made" in user.sees()


async def test_a_reply_is_corrected_and_applied_with_a_report(at, monkeypatch):
    # The training itself has its own tests.
    monkeypatch.setattr(Teacher, "apply", lambda self, _: Report([(self.corrections()[0], False)], 99, 98.5))
    async with at(new_chat) as user:
        await user.enters("hello")
        await user.presses("ctrl+t")
        await user.picks("right reply")
        if "Which decision" in user.sees():
            await user.picks("2.")
        await user.picks("how many people", "now")
        assert "✗ does not hold" in user.sees("#reader")
        assert "99.0% untaught, 98.5% now" in user.sees("#reader")
    assert "How many people" in teach().stdout
    assert teach("--apply").exit_code == 1
    assert "no correction 2" in str(teach("--remove", "2").exception)
    assert "0 corrections" in teach("--remove", "1").stdout
