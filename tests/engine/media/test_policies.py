from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dqchat.engine.media.actions import SUMMARY_ACTIONS
from dqchat.engine.media.evaluation import compare, evaluate
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies import training
from dqchat.engine.media.policies.loading import (
    clusters_of,
    for_people,
    learning_curve,
    load_policy,
    save_policy,
)
from dqchat.engine.media.policies.lookahead import SLACK
from dqchat.engine.media.policies.pomdp import ACTION_NUMBERS, PomdpPolicy
from dqchat.engine.media.policies.recipes import NetworkRecipe, recipe_for
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.policies.store import FORMAT, KIND
from dqchat.engine.media.policies.tables import BOOK, END, START, Counts, estimate
from dqchat.engine.pomdp.values import Lookahead
from dqchat.engine.simulation.batches import hotels, play
from dqchat.engine.simulation.episode import Episode
from dqchat.engine.storage import CHECKPOINTS, load_arrays, save_arrays
from dqchat.kb.errors import InputError

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_the_shipped_policies_beat_the_baseline():
    records = {name: evaluate(name, dialogs=400).to_json() for name in ("baseline", "hc", "cluster", "best")}
    baseline = records.pop("baseline")
    assert baseline["completion_ci"][0] < 72 < baseline["completion_ci"][1]
    for record in records.values():
        assert record["completion"] > baseline["completion"] + 5 and record["reward"] > baseline["reward"]


@pytest.mark.slow
def test_the_network_beats_the_tuned_rules_on_the_hotels_and_on_a_table_that_it_never_saw():
    for table in (None, FIXTURES / "tables" / "cars.csv"):
        _, best = compare([evaluate(name, dialogs=3_000, table=table) for name in ("tuned", "best")])
        assert best["reward_gain_ci"][0] > 0


def test_rules_stored_before_the_added_actions_play_without_them():
    policy = load_policy(FIXTURES / "tuned-format1.safetensors", 0.2)
    assert not policy.wide
    # The release scores 10.36 over 3,000 dialogs.
    low, high = evaluate(FIXTURES / "tuned-format1.safetensors", dialogs=400).to_json()["reward_ci"]
    assert low < 10.36 < high


def test_a_person_gets_the_careful_policy():
    assert isinstance(load_policy(for_people("best"), 0.0), PomdpPolicy)


def test_clusters_of_the_hotels_slots_serve_no_other_table():
    with pytest.raises(InputError, match="serves no other table"):
        evaluate("cluster", dialogs=1, table=FIXTURES / "tables" / "cars.csv")


@pytest.mark.slow
def test_a_network_learns_and_acts_the_same_from_its_file(tmp_path):
    from dqchat.engine.media.policies.network_training import fit

    fitted = fit(NetworkRecipe(iterations=2, dialogs=500))
    assert fitted.curve[-1].reward > fitted.curve[0].reward + 1
    save_policy(fitted, tmp_path / "own")
    assert play(load_policy(tmp_path / "own", 0.2), 0.2, range(50)) == play(fitted.policy, 0.2, range(50))


def test_with_lambda_0_a_pomdp_policy_is_the_baseline():
    assert play(load_policy("hc", 0.2, mix=0.0), 0.2, range(50)) == play(Baseline(), 0.2, range(50))


@pytest.mark.parametrize("slack", [0, SLACK])
@pytest.mark.parametrize("name", ["hc", "careful"])
def test_the_fast_belief_update_and_lookahead_equal_the_models(name, slack, monkeypatch):
    monkeypatch.setattr("dqchat.engine.media.policies.lookahead.SLACK", slack)
    shipped = load_policy(name, 0.2)
    policy = PomdpPolicy(shipped.summarizer, shipped.tables, shipped.values, shipped.mix)
    model, states, observations = policy.tables
    lookahead, episode, belief = (
        Lookahead(model, policy.values),
        Episode(Manager(hotels(), policy), 0.2, 3),
        model.start,
    )
    while not episode.over:
        action = ACTION_NUMBERS[episode.dialog.action.summary]
        episode.step()
        decision, options = episode.dialog.decision, episode.dialog.options
        belief = model.update(belief, action, observations.index(decision.observation))
        assert dict(decision.belief) == pytest.approx(
            {states[at]: belief[at] for at in np.flatnonzero(belief)}
        )
        q = [lookahead.q_values(belief)[ACTION_NUMBERS[option.summary]] for option, _ in options]
        mixed = [
            policy.mix * value + (1 - policy.mix) * rule for value, (_, rule) in zip(q, options, strict=True)
        ]
        # Leaving out an α-vector's near twins can only lower a value, and by no more than the slack.
        assert all(
            -1e-3 < exact - fast < slack + 1e-3 for exact, fast in zip(mixed, decision.scores, strict=True)
        )


def test_an_action_that_is_rarely_legal_wastes_a_turn_and_such_a_booking_fails():
    moves = {(START, 0, 5, 7): 200, (5, 0, 5, 7): 100, (5, BOOK, END, END): 100}
    counts = Counts(
        moves, {(5,): 90}, taken={(5, 0): 100, (5, BOOK): 100}, legal={(5, 0): 200, (5, BOOK): 200}
    )
    rewards = estimate(counts, 0.9)[0].model.rewards
    assert rewards[BOOK, 2] == pytest.approx((20 * 90 - 1) / 101)
    counts.legal[5, BOOK] = counts.legal[5, 0] = 5
    counts.moves[5, 0, END, END] = 100
    model = estimate(counts, 0.9)[0].model
    assert model.transitions[0].toarray()[2] == pytest.approx([0, 0, 1])
    assert model.transitions[BOOK].toarray()[2] == pytest.approx([0, 100 / 101, 1 / 101])
    assert model.rewards[BOOK, 2] == pytest.approx(-1 / 101)
    assert not model.rewards[:, 1].any()


@pytest.mark.parametrize("settings", [{"distance": "d2", "clusters": 6}, {"costs": "uniform"}])
def test_a_trained_policy_acts_the_same_from_its_file(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(training, "GRAPHS", 200)
    epochs = []
    trained = training.train(
        recipe_for("cluster", iterations=1, dialogs=40, **settings), on_epoch=epochs.append
    )
    path = tmp_path / "own.safetensors"
    save_policy(trained, path)
    assert learning_curve(str(path)) == epochs and len(epochs) == 2
    views = clusters_of(str(path))
    assert sum(view.size for view in views) == 200
    assert {view.favoured for view in views} <= {*SUMMARY_ACTIONS, None}
    episodes = [
        Episode(Manager(hotels(), policy), 0.2, 1) for policy in (trained.policy, load_policy(path, 0.2))
    ]
    for _ in range(3):
        for episode in episodes:
            episode.step()
        own, loaded = (episode.dialog.decision for episode in episodes)
        assert loaded.observation == own.observation and loaded.scores == pytest.approx(own.scores, abs=0.05)


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_workers():
    recipe = replace(recipe_for("hc"), iterations=1, dialogs=260)
    alone, shared = (training.train(recipe, jobs) for jobs in (1, 2))
    assert alone.curve == shared.curve
    assert np.array_equal(alone.policy.values.vectors, shared.policy.values.vectors)


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays, header: arrays.pop("vectors"),
        lambda arrays, header: arrays.update(vectors=arrays["vectors"][:, :3]),
        lambda arrays, header: arrays.update(transitions=arrays["transitions"] * 2),
        lambda arrays, header: arrays.update(emissions_at=arrays["emissions_at"] + 10**6),
        lambda arrays, header: arrays.update(state_clusters_centres=arrays["state_clusters_centres"][:, :2]),
        lambda arrays, header: header["state_clusters"]["clusters"].pop(),
        lambda arrays, header: header["recipe"].update(mix="half"),
    ],
)
def test_a_damaged_policy_is_refused(tmp_path, damage):
    arrays, header = load_arrays(CHECKPOINTS / "media" / "cluster.safetensors", KIND, FORMAT)
    damage(arrays, header)
    save_arrays(tmp_path / "bad", KIND, FORMAT, arrays, header)
    with pytest.raises(InputError, match="damaged"):
        load_policy(str(tmp_path / "bad"), 0.2)
