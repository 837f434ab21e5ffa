"""The restaurant agent on real typed turns, held to the counts of dqchat 0.1."""

import pytest

from dqchat.engine.restaurant.chat.camrest import LACKING, LATER, OPENING, score_camrest


@pytest.mark.slow
def test_camrest_is_no_worse_than_it_was(public_data):
    hits = {score.name: score.hits for score in score_camrest(public_data / "camrest676")}
    floors = {OPENING: 92, LACKING: 42, LATER: 305}
    assert {name: count for name, count in hits.items() if count < floors[name]} == {}
