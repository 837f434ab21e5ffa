from collections import Counter
from datetime import date
from random import Random
from statistics import fmean

import pytest

from dqchat.engine.media.acts import NO, YES, inform
from dqchat.engine.media.evaluation import evaluate
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.state import Action
from dqchat.engine.simulation.batches import evaluation_seeds, play, training_seeds
from dqchat.engine.simulation.demonstration import load_simulation
from dqchat.engine.simulation.episode import MAX_TURNS, TODAY, TOO_LONG, Episode
from dqchat.engine.simulation.errors import DEFAULT_NOISE, ErrorModel
from dqchat.engine.simulation.user import User
from dqchat.kb.hotels import load_hotels


def test_confidences_overlap_as_in_real_lists():
    manager = Manager(load_hotels(), Baseline())
    right, wrong, missing = [], [], []
    for seed in range(400):
        episode = Episode(manager, DEFAULT_NOISE, seed)
        while not episode.over:
            said, heard = episode.step()
            probabilities = [p for _, p in heard]
            assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) <= 1 + 1e-9
            (right if heard[0][0] == said else wrong).append(heard[0][1])
            if heard[0][0] != said:
                missing.append(said not in dict(heard))
    assert fmean(right) == pytest.approx(0.9, abs=0.02)
    assert fmean(wrong) == pytest.approx(0.7, abs=0.03)
    assert fmean(missing) == pytest.approx(0.5, abs=0.06)
    assert max(wrong) > 0.99 and min(right) < 0.5


def test_noise_is_the_chance_that_a_concept_is_misheard_in_any_of_three_ways():
    errors, random = ErrorModel(0.3, load_hotels().cities, TODAY), Random(0)
    tops = Counter(errors.hear((YES,), random)[0][0] for _ in range(4_000))
    assert 1 - tops[(YES,)] / 4_000 == pytest.approx(0.3, abs=0.025)
    assert tops[(NO,)] and tops[()] and any(len(top) == 2 for top in tops)
    said = (inform("city", "Nice"),)
    assert ErrorModel(0, ["Nice"], TODAY).hear(said, random) == [(said, 1.0)]


def test_without_noise_every_dialog_succeeds():
    assert {outcome.fault for outcome in play(Baseline(), 0.0, range(400))} == {None}


def test_a_dialog_fails_at_the_turn_limit():
    longest = max(play(Baseline(), 1.0, range(40)), key=lambda outcome: outcome.turns)
    assert (longest.turns, longest.fault, longest.reward) == (MAX_TURNS, TOO_LONG, -MAX_TURNS)


def test_only_a_booking_that_meets_the_whole_goal_succeeds():
    hotels = load_hotels()
    user = User(Search(hotels), TODAY, Random(0))
    user.goal = {"city": "Nice", "arrival": "2026-03-01", "nights": 1, "guests": 2, "pool": True}
    free = hotels.free(date(2026, 3, 1), 1)

    def fault(city="Nice", pool=True, **terms):
        fitting = (n for n, h in enumerate(hotels.rows) if (h.city, "pool" in h.facilities) == (city, pool))
        hotel = next(number for number in fitting if free >> number & 1)
        return user.fault(Action("book", None, tuple((user.goal | terms).items()), hotel=hotel))

    assert fault() is None
    assert fault(city="Lyon") == "wrong city"
    assert fault(pool=False) == "a wish is not met"
    assert fault(nights=2) == "wrong dates"
    assert fault(guests=3) == "wrong number of guests"


def test_goals_hardly_ever_repeat():
    # With 2,000 draws from under 100,000 goals, some 20 pairs or more would be alike.
    search, random = Search(load_hotels()), Random(0)
    assert len({frozenset(User(search, TODAY, random).goal.items()) for _ in range(2_000)}) >= 1_997


def test_training_and_evaluation_share_no_seed():
    assert training_seeds(0, 0, 10**8).stop <= 0 <= evaluation_seeds(0, 1).start


def test_a_watched_dialog_is_the_one_that_was_scored():
    simulation = load_simulation(policy="best", noise=0.35, today=TODAY)
    for outcome in evaluate("best", 0.35, 12).outcomes:
        simulation.reset(outcome.seed)
        first = simulation.step()
        simulation.undo()
        assert simulation.step() == first
        turns = 1
        while not simulation.over:
            simulation.step()
            turns += 1
        assert (turns, simulation.succeeded) == (outcome.turns, outcome.fault is None)
