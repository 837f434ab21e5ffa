from functools import cache

import pytest

from dqchat.engine.restaurant.agent import load_restaurant
from tests.conversations.runner import load_conversations, play, summary

SEARCHED = ("cuisine", "location", "price")


class TableJudge:
    def __init__(self, catalog):
        self._rows = {name: catalog.row(number) for number, name in enumerate(catalog.names)}

    def mistakes(self, goal, answer):
        if answer["offer"]:
            return self._unmet(goal, answer["offer"])
        if answer["asks"] != "confirm":
            return []
        heard = answer["understood"]
        day, month, year = goal["date"][8:].lstrip("0"), goal["date"][5:7], goal["date"][:4]
        months = [
            "January",
            "February",
            "March",
            "April",
            "May",
            "June",
            "July",
            "August",
            "September",
            "October",
            "November",
            "December",
        ]
        right = {
            "party": heard["party"] == str(goal["party"]),
            "date": heard["date"].endswith(f" {day} {months[int(month) - 1]} {year}"),
            "time": heard["time"] == goal["time"],
        }
        return [key for key, holds in right.items() if not holds]

    def booked_right(self, goal, answer):
        booking = answer["booking"]
        return all(booking[key] == goal[key] for key in ("party", "date", "time")) and not self._unmet(
            goal, booking["name"]
        )

    def _unmet(self, goal, name):
        return [key for key in SEARCHED if key in goal and self._rows[name].cells[key] != goal[key]]


@cache
def agent_for(today):
    agent = load_restaurant(today=today)
    return agent, TableJudge(agent.catalog)


def run(conversation, *, attentive):
    agent, judge = agent_for(conversation.today)
    if "nothing" in conversation.answers:  # TOML has no key for `asks` being null
        conversation.answers[None] = conversation.answers["nothing"]
    return play(agent, conversation, judge, attentive=attentive)


@pytest.mark.parametrize("name", ["studied", "fresh"])
def test_nine_conversations_in_ten_end_in_the_right_booking(name):
    outcomes = [run(c, attentive=True) for c in load_conversations(f"restaurant_{name}*.toml")]
    print(summary(outcomes))
    verdicts = [outcome.verdict for outcome in outcomes]
    assert verdicts.count("right") >= 0.9 * len(verdicts) >= 90
    assert verdicts.count("wrong") < 0.01 * len(verdicts)
