"""Dialogs, corrections and networks that were stored in format 1."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from dqchat.engine.restaurant.agent import load_domain
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Exchange
from dqchat.engine.restaurant.chat.learning import lessons
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.memory import Setting
from dqchat.engine.restaurant.chat.templates import templates_for
from dqchat.engine.understanding.loading import load_reader
from tests.engine.scripted import Scripted

FLATS = Path(__file__).parents[3] / "fixtures" / "format1" / "flats"
TODAY = date(2027, 3, 10)
DIALOG = [
    ("thai in lisbon", "api_note cuisine=Thai; location=Lisbon; price=<any>", None),
    (SILENCE, "How many people is the table for?", "ask:party"),
    ("two", "api_note party=2", None),
    (SILENCE, "api_call Thai food, in Lisbon, for 2", "api_call"),
    (SILENCE, "How about Krua Kaeo? Thai food, in Lisbon, moderate, rated 5.0.", "offer"),
    ("coordinates", "The address of Krua Kaeo is 1 Old Road.", "tell:address"),
    (SILENCE, "Shall I book a table at Krua Kaeo?", "offer_again"),
    ("yes, tomorrow at 8", "api_note date=2027-03-11; time=8", None),
    (SILENCE, "Good choice.", "accept"),
    (
        SILENCE,
        "To confirm: a table at Krua Kaeo for 2 on Thursday 11 March 2027 at 20:00. Shall I book it?",
        "confirm",
    ),
]


def test_a_dialog_in_the_old_wording_is_todays_moves(catalog):
    setting = Setting(catalog, (), templates_for(catalog.domain))
    played = replay(tuple(Exchange(*line[:2]) for line in DIALOG), setting, load_reader("exact"), TODAY)
    moves = [choice.template.name for e in played.episodes for d in e.decisions for choice in d.right]
    assert moves == [move for _, _, move in DIALOG if move]
    assert played.memory.state.wishes["time"].single == "20:00"


@pytest.mark.slow
def test_an_old_network_books_and_learns_its_old_correction(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "HELD_OUT_DIALOGS", 5)
    monkeypatch.setattr(lessons, "REHEARSED_DIALOGS", 40)
    folder = shutil.copytree(FLATS, tmp_path / "flats")
    assert [holds for _, holds in load_domain(folder, TODAY).teacher.apply().holds] == [True, True]
    agent = load_domain(folder, TODAY)
    assert agent.respond("howdy partner").replies[0] == "Hello!"
    agent.reader = Scripted()
    turns = ["area=Soho rent<1200 any:pets", "yes", "date=2027-03-12", "yes"]
    assert [agent.respond(text).trace.booking for text in turns][-1]["name"] == "Rowan House"
