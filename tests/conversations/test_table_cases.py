"""Model-written turns that are hard to get right, over the hotels, the cars and the clinics.

`expected` has keys of the likeliest goal, where a list is any of its values, and those of `checks`.
"{1}" in a turn or a reply is the name of the first row that was shown.
"""

import json
import tomllib
from datetime import date
from functools import cache
from itertools import groupby
from pathlib import Path

import pytest

from dqchat.engine.media.agent import load_media, load_table

HERE = Path(__file__).parent
TODAY = date(2027, 3, 10)
CASES = [json.loads(line) for line in (HERE / "table_cases.jsonl").read_text(encoding="utf-8").splitlines()]
STILL_FAILING = tomllib.loads((HERE / "still_failing.toml").read_text(encoding="utf-8"))["table_cases"]


@cache
def agent_for(name):
    if name.endswith(".csv"):
        return load_table(HERE.parent / "fixtures" / "tables" / name, today=TODAY)
    return load_media(lang="fr" if name.endswith("fr") else "en", today=TODAY)


def shown_rows(answers):
    """In the order in which "the first one" counts them."""
    lists = [answer["listing"]["rows"] for answer in answers if answer["listing"]]
    return lists[-1] if lists else list(dict.fromkeys(answer["row"] for answer in answers if answer["row"]))


def orders(answers):
    given = [answer["order"] for answer in answers if answer["order"]]
    return [key for key, _ in groupby("-" * order["descending"] + order["column"] for order in given)]


def unordered(constraints):
    return {
        key: {part: sorted(v) if isinstance(v, list) else v for part, v in wish.items()}
        for key, wish in constraints.items()
    }


def named(case):
    """A case that `still_failing.toml` lists must fail, so that it is noticed once it passes."""
    name = f"{case['turns'][0][:30]}…{case['turns'][-1][:30]}"
    return pytest.param(
        case, id=name, marks=pytest.mark.xfail(name in STILL_FAILING, reason="known", strict=True)
    )


@pytest.mark.parametrize("case", [named(case) for case in CASES])
def test_the_right_values(case):
    agent, answers = agent_for(case["agent"]).fork(), []

    def filled(text):
        return text.replace("{1}", agent.catalog.name(shown_rows(answers)[0] - 1)) if "{1}" in text else text

    for turn in case["turns"]:
        answers.append(agent.respond(filled(turn)).to_json())
    last, replies = answers[-1], "\n".join(reply for answer in answers for reply in answer["replies"])
    goal, booking = last["belief"][0]["goal"], last["booking"]
    checks = {
        "asks": lambda asks: last["asks"] == asks,
        "booking": lambda keys: (
            booking is None if keys is None else booking and keys.items() <= booking.items()
        ),
        "chosen": lambda place: agent.state.offers.current + 1 == shown_rows(answers)[place - 1],
        "constrained": lambda keys: sorted(last["constraints"]) == sorted(keys),
        "constraints": lambda wishes: unordered(last["constraints"]) == unordered(wishes),
        "doubts": lambda key: key not in goal or key in last["confirming"],
        "orders": lambda keys: orders(answers) == keys,
        "price": lambda wish: last["constraints"].get("price") == wish,
        "says": lambda texts: all(filled(text) in replies for text in texts),
    }
    for key, right in case["expected"].items():
        holds = (
            checks[key](right)
            if key in checks
            else goal.get(key) in (right if isinstance(right, list) else [right])
        )
        assert holds, f"{key}: {goal}\n{replies}"
