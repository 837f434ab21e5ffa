"""Stories of someone correcting the real restaurant agent."""

import json

from typer.testing import CliRunner

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.setup import Setup
from dqchat.engine.restaurant.chat.learning.teaching import Report, Teacher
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
        await user.picks("mark", "alfacinha land", "lisbon")
        await user.enters("for two")
        assert "location Lisbon" in user.sees("#understood")
        await user.presses("ctrl+t")
        await user.picks("list", "alfacinha", "remove")
        assert json.loads(teach("--json").stdout)["corrections"] == []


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
