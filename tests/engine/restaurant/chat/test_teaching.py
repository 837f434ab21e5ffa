from dataclasses import replace

import pytest

from dqchat.engine.restaurant.agent import load_restaurant
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT
from dqchat.engine.restaurant.chat.learning import lessons, teaching
from dqchat.engine.restaurant.chat.learning.export import save_chat_model
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.kb.errors import InputError

THAI = "cheap thai food in sao paulo for two"


def test_a_taught_word_counts_at_once_and_is_kept_until_removed(agent, say, small_kb):
    agent.teach_word("khachapuri", "cuisine", "Georgian")
    assert say("I want khachapuri")["understood"]["cuisine"] == "Georgian"
    assert load_restaurant(small_kb).respond("khachapuri").trace.understood["cuisine"] == "Georgian"
    agent.teacher.remove(*agent.teacher.corrections())
    assert load_restaurant(small_kb).respond("khachapuri").trace.understood["cuisine"] != "Georgian"


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(lessons, "HELD_OUT_DIALOGS", 20)
    monkeypatch.setattr(lessons, "REHEARSED_DIALOGS", 60)


@pytest.mark.slow
def test_a_corrected_reply_holds_once_applied_and_goes_when_removed(agent, say, small_kb, briefly):
    right = "The address of Green Gate is 2 Elm Row."

    def first_reply():
        fresh = load_restaurant(small_kb)
        fresh.respond(THAI)
        return fresh.respond("lantern").replies[0]

    assert say(THAI, "lantern")["replies"][0] != right
    agent.correct(1, 0, right)
    report = agent.teacher.apply()
    assert [holds for _, holds in report.holds] == [True]
    assert report.after >= report.before - 10
    assert first_reply() == right
    agent.teacher.remove(*agent.teacher.corrections())
    assert first_reply() != right


@pytest.mark.slow
def test_a_corrected_note_sets_the_query_and_outlives_a_new_model(agent, say, small_kb, briefly, tmp_path):
    say("thai food", "the usual")
    agent.correct(1, 0, "api_note location=Nice")
    assert [holds for _, holds in agent.teacher.apply().holds] == [True]
    assert load_restaurant(small_kb).respond("The usual").trace.understood["location"] == "Nice"

    trained = load_checkpoint(CHAT_CHECKPOINT)
    save_chat_model(tmp_path / "new", trained.model(), replace(trained.card, seed=1))
    assert (
        load_restaurant(small_kb, tmp_path / "new").respond("the usual").trace.understood["location"] == "?"
    )
    teacher = teaching.Teacher(tmp_path / "new", "builtin", agent.catalog, agent.teacher.path.parent)
    assert teacher.catch_up().holds[0][1] and teacher.catch_up() is None
    assert (
        load_restaurant(small_kb, tmp_path / "new").respond("the usual").trace.understood["location"]
        == "Nice"
    )


def test_only_what_can_be_said_or_searched_can_be_taught(agent, say):
    say("hello")
    with pytest.raises(InputError, match="cannot say"):
        agent.correct(0, 0, "Green Gate it is.")
    with pytest.raises(InputError, match="no cuisine 'Martian'"):
        agent.teach_word("dust", "cuisine", "Martian")
    assert agent.teacher.corrections() == []


def test_a_damaged_corrections_file_is_named_and_left_alone(agent):
    agent.teacher.path.parent.mkdir(parents=True)
    agent.teacher.path.write_text("format = 1\n[[word]]\nphrase = 3\n")
    with pytest.raises(InputError, match=r"corrections\.toml.*phrase"):
        agent.teach_word("khachapuri", "cuisine", "Georgian")
    assert "phrase = 3" in agent.teacher.path.read_text()
