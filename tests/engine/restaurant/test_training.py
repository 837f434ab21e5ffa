"""When training stops."""

import math
from dataclasses import replace

import pytest

from dqchat.engine.restaurant import training
from dqchat.engine.restaurant.babi.corpus import new_model
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer
from dqchat.engine.restaurant.babi.dialogs import Exchange
from dqchat.engine.restaurant.header import Architecture


@pytest.mark.parametrize(
    ("scores", "looks"),
    [
        ([50, 74.9, 74.9, 75, 76], 3),  # it has learned all that it can
        ([90, 99.8, 99.7, 99.7, 99.9], 5),  # a dip near the top is noise
        ([90, 100, 100, 100, 100], 3),
    ],
)
def test_training_stops_once_the_dev_score_has_levelled_off(monkeypatch, scores, looks):
    reader = Delexicalizer({}, [])
    episodes = [reader.episode(reader.parse([Exchange("evening", "where to ?"), Exchange("here", "booked")]))]
    left = list(scores)
    monkeypatch.setattr(training, "check", lambda *_: training.DevScore(left[0], left.pop(0), 0))
    recipe = replace(training.RECIPES["default"], epochs=5, check_every=1, fitted_loss=math.inf)
    best = training.fit(new_model(Architecture(), episodes), lambda rng: episodes, [episodes], recipe, 0)
    assert (len(scores) - len(left), best.per_response) == (looks, max(scores[:looks]))
