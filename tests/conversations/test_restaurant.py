from datetime import date
from functools import cache
from statistics import mean

import pytest

from dqchat.engine.language.dates import spell_date
from dqchat.engine.restaurant.agent import load_restaurant
from tests.conversations.runner import check_fresh, check_studied, load_conversations, play

SEARCHED = ("cuisine", "location", "price")


class TableJudge:
    def __init__(self, catalog):
        self._catalog = catalog

    def mistakes(self, goal, answer):
        if answer["offer"]:
            return self._unmet(goal, answer["row"])
        if answer["asks"] != "confirm":
            return []
        day = spell_date(date.fromisoformat(goal["date"]))
        wanted = {"party": str(goal["party"]), "date": day, "time": goal["time"]}
        return [key for key, words in wanted.items() if answer["understood"][key] != words]

    def booked_right(self, goal, answer):
        booking = answer["booking"]
        details = all(booking[key] == goal[key] for key in ("party", "date", "time"))
        return details and not self._unmet(goal, booking["row"])

    def _unmet(self, goal, row):
        return [key for key in SEARCHED if key in goal and self._catalog.cell(row - 1, key) != goal[key]]


@cache
def agent_for(today):
    agent = load_restaurant(today=today)
    return agent, TableJudge(agent.catalog)


def run(conversation, *, attentive):
    agent, judge = agent_for(conversation.today)
    return play(agent, conversation, judge, attentive=attentive)


@pytest.mark.slow
def test_studied_conversations():
    check_studied(load_conversations("restaurant_studied*.toml"), run, "restaurant")


@pytest.mark.slow
def test_fresh_conversations():
    check_fresh(load_conversations("restaurant_fresh.toml"), run)


@pytest.mark.slow
def test_attention_is_worth_watching(monkeypatch):
    conversations = load_conversations("restaurant_studied.toml")[:60]
    agent, turns = agent_for(conversations[0].today)[0], []
    respond = agent.respond
    monkeypatch.setattr(agent, "respond", lambda text: turns.append(respond(text)) or turns[-1])
    for conversation in conversations:
        run(conversation, attentive=True)
    steps = [(step, turn.trace.sources) for turn in turns for step in turn.trace.steps]
    on_one = mean(len({hop.index(max(hop)) for hop in step.attention}) == 1 for step, _ in steps)
    results = [
        mean(
            sum(w for w, source in zip(hop, sources, strict=False) if source.kind == "result")
            for hop in step.attention
        )
        for step, sources in steps
        if step.template.startswith("offer [")
    ]
    blind = mean(share < 0.05 for share in results)
    print(f"\n{on_one:.1%} of {len(steps)} decisions put every hop on one memory")
    print(
        f"{blind:.1%} of {len(results)} offers give the results under 5%, and {mean(results):.0%} is the mean"
    )
    assert on_one < 0.3 and blind < 0.05
