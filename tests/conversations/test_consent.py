"""What real people answered to a read-back (Schema-Guided Dialogue), said to each agent's own."""

import json
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from dqchat.engine.media.agent import load_media, load_table
from dqchat.engine.restaurant.agent import load_restaurant
from tests.engine.scripted import Scripted

CLINICS = Path(__file__).parents[1] / "fixtures" / "tables" / "clinics.csv"
TODAY = date(2019, 3, 1)
AGENTS = {
    "hotels": (lambda: load_media(today=TODAY), "city=Lyon arrival=2019-03-11 nights=2 guests=2 rest_any"),
    "clinics": (lambda: load_table(CLINICS, today=TODAY), "select row:=0 date=2019-03-11 time=10:30"),
    "restaurant": (
        lambda: load_restaurant(today=TODAY),
        "rest_any party=2 date=2019-03-11 time=19:30",
        "yes",
    ),
}


def answers_to_a_read_back(folder):
    """Each text that is a refusal or a plain yes, with which it is."""
    for line in (folder / "turns.jsonl").read_text(encoding="utf-8").splitlines():
        turn = json.loads(line)
        acts = {act[0] for act in turn["acts"]}
        if any(act[0] == "confirm" for act in turn["after"]) and ("negate" in acts or acts == {"affirm"}):
            yield "no" if "negate" in acts else "yes", turn["text"]


@pytest.mark.slow
@pytest.mark.parametrize("split", ["train", "dev"])
@pytest.mark.parametrize("name", AGENTS)
def test_no_refusal_books_and_nearly_every_plain_yes_does(public_data, name, split):
    load, *opening = AGENTS[name]
    agent = load()
    reader, agent.reader = agent.reader, Scripted()
    for text in opening:
        agent.respond(text)
    agent.reader, said, booked = reader, Counter(), Counter()
    for (answer, text), times in Counter(answers_to_a_read_back(public_data / "tables" / split)).items():
        said[answer] += times
        booked[answer] += times * bool(agent.respond(text).trace.booking)
        agent.undo()
    print(f"\n{name}, {split}: {dict(booked)} booked, of {dict(said)}")
    assert said["no"] > 100 and booked["no"] == 0
    assert booked["yes"] >= 0.95 * said["yes"]
