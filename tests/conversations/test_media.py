from datetime import date
from functools import cache

import pytest

from dqchat.engine.media.agent import load_media
from dqchat.kb.domain import HOTEL
from dqchat.kb.loading import open_catalog
from tests.conversations.runner import check_fresh, check_studied, load_conversations, play, summary

HOTELS = open_catalog(HOTEL)

pytestmark = pytest.mark.slow


class HotelJudge:
    def mistakes(self, goal, answer):
        spoken = answer["confirming"] or (answer["belief"][0]["goal"] if answer["offer"] else {})
        exact = ("city", "arrival", "departure", "guests", "rooms")
        wrong = [key for key in exact if key in spoken and spoken[key] != goal.get(key, spoken[key])]
        if answer["asks"] == "confirm" and "price_max" in spoken and "price_max" in goal:
            wrong += ["price_max"] if spoken["price_max"] > goal["price_max"] else []
        return wrong + (self._unmet(goal, answer["row"]) if answer["offer"] else [])

    def booked_right(self, goal, answer):
        booking = answer["booking"]
        details = [key for key in ("arrival", "departure", "guests", "rooms") if key in goal]
        return all(booking[key] == goal[key] for key in details) and not self._unmet(goal, booking["row"])

    def _unmet(self, goal, row):
        hotel = {key: HOTELS.cell(row - 1, key) for key in HOTELS.domain.columns}
        met = {
            "city": hotel["city"] == goal["city"],
            "price_max": hotel["price"] <= goal.get("price_max", hotel["price"]),
            "price_min": hotel["price"] >= goal.get("price_min", 0),
            "stars": hotel["stars"] >= goal.get("stars", 0),
            "facilities": all(hotel[facility] for facility in goal.get("facilities", ())),
        }
        return [key for key, holds in met.items() if not holds]


@cache
def agent_for(lang: str, today: date, reader: str):
    return load_media(lang=lang, today=today, reader=reader)


def run(conversation, *, attentive, reader="judge"):
    return play(
        agent_for(conversation.lang, conversation.today, reader),
        conversation,
        HotelJudge(),
        attentive=attentive,
    )


def test_studied_conversations():
    check_studied(load_conversations("media_studied_*.toml"), run, "media")


def test_fresh_conversations():
    conversations = load_conversations("media_fresh_*.toml")
    rival = [run(conversation, attentive=True, reader="tagger") for conversation in conversations]
    print(f"\nThe tagger, with attentive users: {summary(rival)}")
    check_fresh(conversations, run)


def test_no_budget_and_no_more_wishes_lead_on_to_an_offer():
    agent = load_media(today=date(2027, 3, 10))
    for text in ("Lyon 3 to 5 May for 2 with a gym", "No budget", "No, that's all"):
        answer = agent.respond(text).to_json()
    assert answer["offer"] and answer["constraints"].keys() == {"city", "gym"}
