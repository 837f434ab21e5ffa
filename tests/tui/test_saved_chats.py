import shutil
from datetime import date

import pytest

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.file import Said, read_chat
from dqchat.engine.chats.setup import Setup
from dqchat.kb.errors import InputError


def talk(conversation, *lines):
    conversation.start()
    for line in lines:
        conversation.say(Said(line))
    return conversation


def said_in(path):
    return [exchange.said.text for exchange in read_chat(path).exchanges]


@pytest.fixture
def chat(parrot, tmp_path):
    talk(Conversation(Setup("restaurant"), tmp_path / "chat.jsonl"), "one", "twö")
    return tmp_path / "chat.jsonl"


def test_a_chat_comes_back_as_it_was(parrot, tmp_path):
    setup = Setup("restaurant", date(2027, 3, 14), kb=tmp_path / "kb.csv")
    conversation = talk(Conversation(setup, tmp_path / "chat.jsonl"), "in Lisbon", "odd \u2028 line")
    saved = read_chat(conversation.path)
    assert (saved.setup, saved.exchanges) == (setup, conversation.exchanges)


def test_a_crash_in_the_middle_of_a_line_loses_no_earlier_turn(chat):
    chat.write_bytes(chat.read_bytes()[:-9])
    talk(Conversation.open(chat), "three")
    assert said_in(chat) == ["one", "three"]


def test_undo_never_shortens_an_opened_file(chat):
    conversation = talk(Conversation.open(chat))
    conversation.undo()
    assert (said_in(chat), said_in(conversation.path)) == (["one", "twö"], ["one"])


def test_undo_takes_just_its_turn_off_the_file(chat):
    conversation = talk(Conversation.open(chat), "thrée")
    before = chat.read_bytes()
    conversation.say(Said("föur"))
    conversation.undo()
    assert chat.read_bytes() == before
    conversation.say_instead(2, Said("five"))
    assert said_in(chat) == ["one", "twö", "five"]


def test_a_chat_that_has_changed_goes_on_in_another_file(chat, parrot):
    parrot.verb = "caught"
    before = chat.read_bytes()
    conversation = talk(Conversation.open(chat), "three")
    assert chat.read_bytes() == before
    assert read_chat(conversation.path).exchanges[0].turn.replies == ("caught 1: one",)


def test_two_windows_on_one_chat_lose_no_turn(chat):
    first, second = talk(Conversation.open(chat)), talk(Conversation.open(chat))
    first.say(Said("first"))
    second.say(Said("second"))
    assert (said_in(chat), said_in(second.path)) == (["one", "twö", "first"], ["one", "twö", "second"])


def test_a_failed_write_costs_no_turn(chat):
    conversation = talk(Conversation.open(chat), "three")
    chat.unlink()
    conversation.say(Said("four"))
    assert "cannot write it" in str(conversation.write_error)
    conversation.say(Said("five"))
    assert said_in(chat) == ["one", "twö", "three", "four", "five"]


def test_a_chat_moved_with_its_kb_uses_the_copy(parrot, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    talk(Conversation(Setup("restaurant", kb=here / "kb.csv"), here / "chats/a.jsonl"), "one")
    (here / "kb.csv").touch()
    shutil.copytree(here, there)
    shutil.copy(here / "chats/a.jsonl", tmp_path)
    assert read_chat(there / "chats/a.jsonl").setup.kb == there / "kb.csv"
    assert read_chat(tmp_path / "a.jsonl").setup.kb == here / "kb.csv"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "line 1: this chat has format 2"),
        ('"kind": "dqchat chat",', "", "line 1: this is not a saved chat"),
        ('"restaurant"', '"cinema"', "line 1: the header is damaged"),
        ('"kb": null', '"kb": 3', "line 1: the header is damaged"),
        ('"probability": 0.9', '"probability": "high"', "line 2: this turn is damaged.*probability"),
        ('"text": "tw', '"text": tw', "line 3: this turn is damaged"),
    ],
)
def test_damage_is_named_with_its_line(chat, old, new, message):
    chat.write_text(chat.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_chat(chat)
