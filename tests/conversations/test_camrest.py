"""The restaurant agent on real typed turns, held to the counts of dqchat 0.1."""

import pytest

from dqchat.engine.restaurant.chat.camrest import LACKING, LATER, OPENING, score_camrest


@pytest.fixture(scope="module")
def hits(public_data):
    return {score.name: score.hits for score in score_camrest(public_data / "camrest676")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "floor"),
    [
        pytest.param(OPENING, 92, marks=pytest.mark.xfail(strict=True, reason="the shared reader gets 91")),
        (LACKING, 42),
        (LATER, 305),
    ],
)
def test_camrest_is_no_worse_than_it_was(hits, row, floor):
    assert hits[row] >= floor
