"""Turns that the restaurant agent once got wrong. A list is any of its values, and null stays unset."""

import json
from datetime import date
from pathlib import Path

import pytest

from dqchat.engine.restaurant.agent import load_restaurant

LINES = (Path(__file__).parent / "restaurant_cases.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def agent():
    return load_restaurant(today=date(2027, 3, 10))


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["turns"][-1])
def test_case(agent, case):
    agent.reset()
    answers = [agent.respond(text).to_json() for text in case["turns"]]
    said = "\n".join(reply for answer in answers for reply in answer["replies"])
    booking, wishes = answers[-1]["booking"], agent.memory.state.wishes
    found = {key: wish.single or wish.to_json() for key, wish in wishes.items() if wish}
    found |= {"asks": answers[-1]["asks"], "booking": booking, "booked": bool(booking)}
    found["name"] = booking and booking["name"]
    for key, expected in case["expected"].items():
        if key == "says":
            assert [words for words in expected if words not in said] == [], said
        else:
            assert found.get(key) in (expected if isinstance(expected, list) else [expected]), (key, said)
