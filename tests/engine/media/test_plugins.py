"""Other people's policies, users and error models, and the Gymnasium environments."""

import random
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from dqchat.engine.media.acts import inform
from dqchat.engine.media.agent import load_media
from dqchat.engine.media.evaluation import evaluate
from dqchat.engine.media.wide import MOVES
from dqchat.engine.simulation.checks import check_errors, check_policy, check_user
from dqchat.engine.simulation.user import User
from dqchat.kb.errors import InputError

CARS = Path(__file__).parents[2] / "fixtures" / "tables" / "cars.csv"
ENVIRONMENTS = [("Hotel", {}), ("Table", {"table": str(CARS)})]
EAGER = [MOVES.index(move) for move in ("book", "read_back_offer", "ask_two", "ask", "offer")]


def eager(observation, mask):
    return next((move for move in EAGER if mask[move]), mask.argmax())


class Priorities:
    def decide(self, situation, options, before):
        return [score for _, score in options]


class Deaf:
    def __init__(self, noise, search, today):
        pass

    def hear(self, said, random, dialog):
        return [((), 1.0)]


def make(name, **settings):
    return gymnasium.make(f"dqchat.engine.simulation:dqchat/{name}-v0", **settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "settings"), ENVIRONMENTS)
def test_an_environment_passes_the_checker(name, settings):
    check_env(make(name, **settings).unwrapped)


@pytest.mark.parametrize(("name", "settings"), ENVIRONMENTS)
def test_an_environment_plays_the_dialogs_of_an_evaluation(name, settings):
    env, returns = make(name, noise=0.3, **settings), []
    for number in range(60):
        observation, info = env.reset(seed=None if number % 2 else number)
        returns.append(0.0)
        over = False
        while not over:
            assert observation in env.observation_space
            observation, reward, over, _, info = env.step(eager(observation, info["action_mask"]))
            returns[-1] += reward
    assert returns == [outcome.reward for outcome in evaluate(eager, 0.3, 60, **settings).outcomes]


def test_training_meets_other_dialogs():
    scored, trained = (make("Hotel", training=training).reset(seed=0)[0] for training in (False, True))
    assert not np.array_equal(scored, trained)


def test_an_object_that_scores_the_options_is_a_policy():
    record = evaluate(Priorities(), dialogs=50)
    assert (record.policy, record.outcomes) == ("Priorities", evaluate("baseline", dialogs=50).outcomes)


def test_a_user_and_an_error_model_are_plug_ins_too():
    class Fussy(User):
        def fault(self, booking):
            return "never content"

    assert evaluate("baseline", dialogs=5, user=Fussy).to_json()["failures"] == {"never content": 5}
    assert evaluate("baseline", dialogs=5, errors=Deaf).to_json()["turns"] == 25


def test_a_policy_in_a_file_runs_the_chat_and_its_faults_name_their_line(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def last(o, mask):\n    return mask.nonzero()[0][-1]\ndef broken(o, mask):\n    1 / 0\n")
    turn = load_media(policy=f"{path}:last", reader="exact").respond("Nice, with a pool")
    assert turn.trace.action == "read_back"
    with pytest.raises(InputError, match=r"4.*ZeroDivisionError"):
        evaluate(f"{path}:broken", dialogs=1)


def test_what_conforms_passes_its_check():
    for findings in (check_policy(eager), check_policy(Priorities), check_user("terse"), check_errors(Deaf)):
        assert "the same seed gives the same dialog" in list(findings)


class Rambling(User):
    def respond(self, action):
        return (inform("colour", "red"),)


class Overconfident(Deaf):
    def hear(self, said, random, dialog):
        return [(said, 0.9), ((), 0.9)]


@pytest.mark.parametrize(
    ("check", "plugin", "cause"),
    [
        (check_policy, lambda observation, mask: 99, "a move is a whole number"),
        (check_policy, lambda observation, mask: MOVES.index("book"), "mask forbids"),
        (check_policy, lambda observation, mask: random.choice(mask.nonzero()[0]), "same seed"),
        (check_policy, 7, "is no policy"),
        (check_user, Rambling, "the slots are city"),
        (check_errors, Overconfident, "sum to 1"),
    ],
)
def test_a_check_names_the_fault(check, plugin, cause):
    with pytest.raises(InputError, match=cause):
        list(check(plugin))
