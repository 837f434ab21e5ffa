import json

import numpy as np
import pytest
from typer.testing import CliRunner

from dqchat.engine.pomdp.cassandra import read_pomdp
from dqchat.engine.pomdp.model import Pomdp
from dqchat.engine.pomdp.perseus import perseus
from dqchat.engine.pomdp.simulation import simulate
from dqchat.engine.pomdp.values import Lookahead, blind_policies
from dqchat.tui.cli import app


def random_model(seed, observations=None, scale=1):
    random = np.random.default_rng(seed)
    moves = random.dirichlet([0.3] * 5, (3, 5))
    sights = random.dirichlet([0.3] * 4, (3, 5)) if observations is None else observations
    return Pomdp.from_tables(moves, sights, scale * random.normal(size=(3, 5)), 0.8, np.eye(5)[0])


@pytest.mark.parametrize("scale", [1e-5, 1, 1e5])
def test_a_fully_observed_model_has_the_value_of_its_mdp(scale):
    model = random_model(1, [np.eye(5)] * 3, scale)
    exact = np.zeros(5)
    for _ in range(200):
        exact = (model.rewards + 0.8 * np.array([table @ exact for table in model.transitions])).max(axis=0)
    assert exact[0] - 1e-3 * scale < perseus(model).value(model.start) <= exact[0] + 1e-9 * scale


def test_the_bound_rises_from_the_blind_policies_and_simulation_confirms_it():
    model = random_model(2)
    values = [blind_policies(model).value(model.start)]
    policy = perseus(model, beliefs=60, on_stage=lambda stage: values.append(stage.value(model.start)))
    assert values == sorted(values)
    assert values[-1] > values[0] + 0.2
    returns = simulate(model, policy, 4000)
    assert returns.mean() == pytest.approx(values[-1], abs=3 * returns.std() / 4000**0.5)


def test_the_seed_decides_the_result_and_no_time_still_gives_a_bound():
    model = random_model(3)
    assert np.array_equal(perseus(model, beliefs=30).vectors, perseus(model, beliefs=30).vectors)
    assert perseus(model, seconds=0).value(model.start) == blind_policies(model).value(model.start)


def test_update_and_lookahead_follow_their_equations():
    model, belief = random_model(4), np.array([0.1, 0.2, 0, 0.3, 0.4])
    policy = perseus(model, beliefs=20, visited=belief[None])
    expected = model.rewards @ belief
    for action, observation in np.ndindex(3, 4):
        joint = (
            belief
            @ model.transitions[action].toarray()
            * model.observations[action].toarray()[:, observation]
        )
        assert np.allclose(model.update(belief, action, observation), joint / joint.sum())
        expected[action] += 0.8 * joint.sum() * policy.value(joint / joint.sum())
    assert np.allclose(Lookahead(model, policy).q_values(belief), expected)
    assert expected.max() == pytest.approx(policy.value(belief), abs=2e-3)


def test_an_observation_that_was_ruled_out_is_believed():
    model = Pomdp.from_tables([np.eye(2)], [np.eye(2, 3)], [[0, 0]], 0.9, [1, 0])
    assert model.update(model.start, 0, 1).tolist() == [0, 1]
    assert model.update(model.start, 0, 2).tolist() == [1, 0]


def test_tables_must_hold_distributions():
    with pytest.raises(ValueError, match="transition table is not a probability"):
        Pomdp.from_tables([np.ones((2, 2))], [np.eye(2)], [[0, 0]], 0.9, [1, 0])


def test_solve_reaches_the_known_value_of_tiger(public_data):
    arguments = ["solve", str(public_data / "pomdp/Tiger.pomdp"), "--simulate", "2000", "--json"]
    result = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert 19.37 <= result["value"] <= 19.372
    assert result["simulated_ci"][0] < result["value"] < result["simulated_ci"][1]


@pytest.mark.parametrize(("name", "low", "high"), [("Hallway", 0.95, 1.208), ("TagAvoid", -6.6, -1.97)])
def test_larger_problems_come_near_their_known_bounds(public_data, name, low, high):
    model = read_pomdp(public_data / f"pomdp/{name}.pomdp")
    assert low < perseus(model, beliefs=300, tolerance=0.003).value(model.start) < high


def test_nothing_is_explored_once_the_time_is_up(monkeypatch):
    monkeypatch.setattr("dqchat.engine.pomdp.perseus.Episodes", None)
    model = Pomdp.from_tables([np.eye(2)], [np.eye(2)], [[1, 3]], 0.5, [0.5, 0.5])
    assert 2 <= perseus(model, seconds=-1).value(model.start) <= 4


def test_solve_writes_an_alpha_file(tmp_path):
    problem, out = tmp_path / "a.pomdp", tmp_path / "a.alpha"
    problem.write_text(
        "discount: 1 states: 2 actions: 2 observations: 1 T: * identity O: * uniform R:1:*:*:* 1"
    )
    assert (
        CliRunner().invoke(app, ["solve", str(problem), "--discount", "0.5", "--out", str(out)]).exit_code
        == 0
    )
    assert out.read_text() == "1\n2.0 2.0\n\n"
