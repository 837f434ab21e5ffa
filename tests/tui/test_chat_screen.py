"""Stories of someone using the chat frame."""

import pytest
from textual.events import Paste

from dqchat.engine.chats.conversation import Conversation, latest_chat, unnamed_chat
from dqchat.engine.chats.file import Said, read_chat
from dqchat.engine.chats.setup import Setup
from dqchat.kb.errors import InputError
from dqchat.tui.chat.memory_chat import MemoryChat


def new_chat():
    return MemoryChat(Conversation(Setup("restaurant"), None, unnamed_chat))


def saved_chat(path, *lines):
    conversation = Conversation(Setup("restaurant"), path)
    conversation.start()
    for line in lines:
        conversation.say(Said(line))
    return lambda: MemoryChat(Conversation.open(path))


def missing_kb(setup):
    raise InputError("there is no such file", "kb.csv")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_every_pane_follows_the_selected_turn_and_step(at, parrot, size):
    async with at(new_chat, size) as user:
        assert "No placeholders yet" in user.sees("#lookup")
        assert "Quit" in user.sees("Footer")
        await user.enters("hello", "a table in Lisbon")
        assert "heard 2: a table in Lisbon" in user.sees("#transcript")
        assert "a table in [LOC-1]" in user.sees("#seen")
        assert "LOC-1 Lisbon" in user.sees("#lookup")
        assert "location Lisbon" in user.sees("#understood")
        assert "100→100→100 memory hello" in user.sees("#attention")
        assert "reply" in user.sees("#templates")
        await user.presses("f3")
        assert "step 1 of 2" in user.sees("#attention")
        assert "note" in user.sees("#templates")
        await user.presses("pageup")
        assert "▌❯ hello" in user.sees("#transcript")
        assert "location ?" in user.sees("#understood")


async def test_undo_history_and_a_new_dialog(at, parrot):
    async with at(new_chat) as user:
        await user.enters("one", "two")
        await user.presses("ctrl+z")
        assert parrot.heard == ["one"]
        assert [each.said.text for each in read_chat(latest_chat()).exchanges] == ["one"]
        await user.presses("x", "up", "up")
        assert user.app.focused.value == "one"
        await user.presses("down", "down")
        assert user.app.focused.value == "x"
        await user.presses("ctrl+n")
        assert parrot.heard == []
        assert "heard" not in user.sees("#transcript")
        assert len(read_chat(latest_chat()).exchanges) == 1


async def test_turns_typed_while_loading_are_answered_in_order(at, parrot):
    parrot.loaded.clear()
    async with at(new_chat, wait=False) as user:
        await user.pilot.press("a", "enter", "b", "enter")
        assert "Loading the agent" in user.sees()
        parrot.loaded.set()
        await user.waits()
        assert parrot.heard == ["a", "b"]


async def test_a_load_error_closes_the_app_with_its_message(at, monkeypatch):
    monkeypatch.setattr(Setup, "load", missing_kb)
    async with at(new_chat) as user:
        pass
    assert str(user.app.return_value) == "kb.csv: there is no such file"


async def test_odd_text_stays_text(at, parrot):
    async with at(new_chat) as user:
        await user.enters("", "[/bold] [LOC-1] 🍜")
        assert "❯ [/bold] [LOC-1] 🍜" in user.sees("#transcript")
        user.app.post_message(Paste("two\nlines \x1b[31m"))
        await user.waits()
        await user.presses("enter")
        assert parrot.heard == ["[/bold] [LOC-1] 🍜", "two lines \ufffd[31m"]
        user.app.post_message(Paste("long " * 100_000))
        await user.waits()
        assert "the limit is" in user.sees()
        await user.enters("refuse")
        assert "that turn is refused" in user.sees()
        assert user.app.focused.value == "refuse"


async def test_saving_asks_before_it_replaces_a_file(at, parrot, tmp_path):
    chat, page = tmp_path / "chat.jsonl", tmp_path / "chat.md"
    page.write_text("mine")
    async with at(new_chat) as user:
        await user.enters("one")
        await user.presses("ctrl+s")
        await user.enters(str(chat), "<b>two</b>")
        assert [each.turn.trace.delexicalized for each in read_chat(chat).exchanges] == ["one", "<b>two</b>"]
        await user.presses("ctrl+s")
        await user.enters(str(page))
        assert page.read_text() == "mine"
        await user.presses("enter")
        assert r"**User:** \<b\>two\</b\>" in page.read_text()


async def test_browsing_a_chat_of_200_turns(at, parrot, tmp_path):
    async with at(saved_chat(tmp_path / "long.jsonl", *(f"line {n}" for n in range(1, 201)))) as user:
        assert "▌❯ line 200" in user.sees("#transcript")
        assert "100→100→100 memory line 1 " in user.sees("#attention")
        await user.presses(*["shift+tab"] * 3, "home")
        assert "▌❯ line 1 " in user.sees("#transcript")
        await user.presses("x", "enter")
        assert "heard 201: x" in user.sees("#transcript")


async def test_an_opened_chat_shows_what_was_said_then_and_what_is_said_now(at, parrot, tmp_path):
    screen = saved_chat(tmp_path / "old.jsonl", "one")
    parrot.verb = "caught"
    async with at(screen) as user:
        assert "● heard 1: one" in user.sees()
        assert "≠ now: caught 1: one" in user.sees()
        await user.presses("up", "enter")
        assert "● caught 1: one" in user.sees() and "● caught 2: one" in user.sees()


async def test_a_chat_whose_agent_is_gone_can_still_be_read(at, parrot, tmp_path, monkeypatch):
    screen = saved_chat(tmp_path / "old.jsonl", "in Lisbon")
    monkeypatch.setattr(Setup, "load", missing_kb)
    async with at(screen) as user:
        assert "in [LOC-1]" in user.sees("#seen")
        assert "can be read but not" in user.sees()


async def test_a_click_selects_a_turn_and_a_tiny_window_does_no_harm(at, parrot):
    async with at(new_chat) as user:
        await user.enters("one", "two")
        await user.pilot.click("#transcript", (4, 3))
        await user.waits_for("▌❯ one")
        await user.pilot.resize_terminal(12, 5)
        await user.presses("x", "enter")
        assert parrot.heard == ["one", "two", "x"]


async def test_help_zoom_and_hiding_the_panes(at, parrot):
    async with at(new_chat) as user:
        await user.presses("f1")
        assert "❯ a table in Lisbon" in user.sees("#reader")
        await user.presses("escape", "f4")
        assert "Attention" in user.sees() and "Conversation" not in user.sees()
        await user.presses("escape", "f2")
        assert "Attention" not in user.sees() and "Conversation" in user.sees()
        await user.presses("ctrl+l", "h", "i", "enter")
        assert not user.app.current_theme.dark
        assert parrot.heard == ["hi"]
