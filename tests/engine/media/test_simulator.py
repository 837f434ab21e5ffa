from collections import Counter
from datetime import date
from functools import partial
from random import Random
from statistics import fmean

import pytest

from dqchat.engine.media.acts import NO, YES, inform
from dqchat.engine.media.evaluation import evaluate
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.policies.observation import Observer
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.state import Action
from dqchat.engine.simulation.batches import World, evaluation_seeds, hotels, play, training_seeds, world_of
from dqchat.engine.simulation.demonstration import load_simulation
from dqchat.engine.simulation.episode import HUNG_UP, MAX_TURNS, TODAY, TOO_LONG, Episode
from dqchat.engine.simulation.errors import DEFAULT_NOISE, ErrorModel
from dqchat.engine.simulation.sentences import Sentences
from dqchat.engine.simulation.tables import made_up_worlds
from dqchat.engine.simulation.user import User


def test_confidences_overlap_as_in_real_lists():
    manager = Manager(hotels(), Baseline())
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
    errors, random = ErrorModel(0.3, Search(hotels()), TODAY), Random(0)
    tops = Counter(errors.hear((YES,), random)[0][0] for _ in range(4_000))
    assert 1 - tops[(YES,)] / 4_000 == pytest.approx(0.3, abs=0.025)
    assert tops[(NO,)] and tops[()] and any(len(top) == 2 for top in tops)
    said = (inform("city", "Nice"),)
    assert ErrorModel(0, Search(hotels()), TODAY).hear(said, random) == [(said, 1.0)]


def test_without_noise_every_dialog_succeeds():
    assert {outcome.fault for outcome in play(Baseline(), 0.0, range(400))} == {None}


def test_a_dialog_fails_at_the_turn_limit():
    longest = max(play(Baseline(), 1.0, range(40)), key=lambda outcome: outcome.turns)
    assert (longest.turns, longest.fault, longest.reward) == (MAX_TURNS, TOO_LONG, -MAX_TURNS)


def test_only_a_booking_that_meets_the_whole_goal_succeeds():
    user = User(Search(hotels()), TODAY, Random(0))
    user.goal = {"city": "Nice", "arrival": "2026-03-01", "nights": 1, "guests": 2, "pool": True}
    free = hotels().best(hotels().free(date(2026, 3, 1), date(2026, 3, 2)), len(hotels()))

    def fault(city="Nice", pool=True, **terms):
        row = next(n for n in free if (hotels().cell(n, "city"), hotels().cell(n, "pool")) == (city, pool))
        return user.fault(Action("book", None, tuple((user.goal | terms).items()), row=row))

    assert fault() is None
    assert fault(city="Lyon") == "wrong city"
    assert fault(pool=False) == "a wish is not met"
    assert fault(nights=2) == "wrong dates"
    assert fault(guests=3) == "wrong number of guests"


def test_goals_hardly_ever_repeat():
    # With 2,000 draws from under 100,000 goals, some 20 pairs or more would be alike.
    search, random = Search(hotels()), Random(0)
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
        assert (turns, "Failed" not in simulation.verdict) == (outcome.turns, outcome.fault is None)


def test_a_terse_user_takes_longer_and_an_impatient_one_hangs_up():
    records = {
        user: evaluate("baseline", dialogs=200, user=user).to_json()
        for user in ("agenda", "terse", "impatient")
    }
    assert records["terse"]["turns"] > records["agenda"]["turns"] + 0.5
    assert HUNG_UP in records["impatient"]["failures"] and HUNG_UP not in records["agenda"]["failures"]


def test_whatever_the_moves_a_booking_follows_a_final_offer_of_its_row_and_is_right_without_noise():
    random, booked = Random(0), 0
    for world in [world_of(), *made_up_worlds(1)[:12]]:
        manager = world.manager(Observer())
        for seed in range(12):
            episode = world.episode(manager, 0.0, seed)
            while not episode.over:
                before = episode.dialog.action
                said, _ = episode.step()
                episode.choose(random.randrange(len(episode.dialog.options)))
            if (action := episode.dialog.action).form == "book":
                booked += 1
                assert said == (YES,) and episode.outcome().fault is None
                assert before.row is None or (before.final, before.row) == (True, action.row)
    assert booked > 120


def test_sentences_are_typed_with_slips_and_read_by_a_reader():
    manager, said = Manager(hotels(), Baseline()), (inform("city", "Marseille"), inform("pool"))
    new = partial(Sentences, search=manager.search, today=TODAY, reader="exact")
    assert "in Marseille, with a pool" in new(0.0).typed(said, Random(0), manager.start)
    assert "Marseille" not in new(1.0).typed(said, Random(1), manager.start)
    assert set(new(0.0).hear(said, Random(0), manager.start)[0][0]) == set(said)


@pytest.mark.parametrize("name", ["best", "baseline"])
def test_a_dialog_goes_the_same_way_alone_as_among_others(name):
    world = World()
    manager = world.manager(load_policy(name, 0.2))
    alone = [world.play(manager, range(seed, seed + 1), 0.2)[0] for seed in range(150)]
    assert world.play(manager, range(150), 0.2) == alone


def test_a_plug_in_policy_meets_one_dialog_at_a_time():
    class Listener:
        turns = []  # noqa: RUF012

        def decide(self, situation, options, before):
            self.turns.append(situation.turn)
            return [score for _, score in options]

    outcomes = play(load_policy(Listener, 0.2), 0.2, range(3))
    assert Listener.turns == [turn for outcome in outcomes for turn in range(1, outcome.turns + 1)]
