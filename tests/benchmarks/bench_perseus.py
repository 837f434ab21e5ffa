"""Perseus on a learned model of the hotel task, and on the standard problems."""

import time

import numpy as np
from harness import Figure, public_data

from dqchat.engine.media.policies.recipes import recipe_for
from dqchat.engine.media.policies.training import train
from dqchat.engine.pomdp.cassandra import read_pomdp
from dqchat.engine.pomdp.perseus import perseus
from dqchat.engine.pomdp.simulation import Episodes, simulate

SARSOP_LOWER_BOUNDS = {"Tiger": 19.371, "Hallway": 0.992, "Hallway2": 0.352, "TagAvoid": -6.20}
CLOSE_ENOUGH = 0.2  # a hundredth of a booking's reward
PATIENCE_SECONDS = 60


def dense_perseus(model, beliefs, random):
    """The textbook algorithm, with dense tables and a flat start. Yields each stage's vectors."""
    moves = np.array([table.toarray() for table in model.transitions])  # (A, S, S')
    sights = np.array([table.toarray().T for table in model.observations])  # (A, O, S')
    vectors = np.full((1, model.state_count), model.rewards.min() / (1 - model.discount))
    while True:
        old = beliefs @ vectors.T
        kept, pending = [], np.arange(len(beliefs))
        while len(pending):
            index = random.choice(pending)
            belief = beliefs[index]
            scores = sights @ ((belief @ moves)[:, :, None] * vectors.T)  # (A, O, K)
            action = (model.rewards @ belief + model.discount * scores.max(2).sum(1)).argmax()
            arrival = (sights[action] * vectors[scores[action].argmax(1)]).sum(0)
            vector = model.rewards[action] + model.discount * moves[action] @ arrival
            kept.append(vector if vector @ belief >= old[index].max() else vectors[old[index].argmax()])
            pending = pending[(beliefs[pending] @ kept[-1] < old[pending].max(1)) & (pending != index)]
        vectors = np.array(kept)
        yield vectors


def on_a_learned_model():
    recipe = recipe_for("best", clusters=50, costs="weighted", discount=0.99, iterations=0, dialogs=12_000)
    model = train(recipe).policy.tables.model
    random = np.random.default_rng(0)
    episodes, met = Episodes(model, 40, random), [model.start[None]]
    for _ in range(15):
        episodes.step(random.integers(model.action_count, size=40))
        met.append(episodes.beliefs.copy())
    beliefs = np.unique(np.concatenate(met), axis=0)

    started, stages = time.process_time(), []

    def note(policy):
        stages.append((time.process_time() - started, policy.value(model.start)))

    perseus(model, visited=beliefs, beliefs=0, rounds=1, tolerance=0.005, on_stage=note)
    goal = stages[-1][1] - CLOSE_ENOUGH
    ours = next(seconds for seconds, value in stages if value >= goal)
    started = time.process_time()
    for vectors in dense_perseus(model, beliefs, random):
        value, seconds = (vectors @ model.start).max(), time.process_time() - started
        if value >= goal or seconds > PATIENCE_SECONDS:
            break
    work = (
        f"Perseus on {model.state_count} learned states and {len(beliefs)} beliefs, to a value of {goal:.2f}"
    )
    against = "dense tables and a flat start" + ("" if value >= goal else f", stopped at {value:.2f}")
    return Figure(work, ours, against, seconds, target="5× less")


def figures():
    yield on_a_learned_model()
    for name, bound in SARSOP_LOWER_BOUNDS.items():
        model = read_pomdp(public_data(f"pomdp/{name}.pomdp"))
        started = time.process_time()
        policy = perseus(model)
        seconds = time.process_time() - started
        returns = simulate(model, policy, 4_000)
        yield (
            f"{name}: at least {policy.value(model.start):.3f} in {seconds:.1f} s (SARSOP: {bound}); "
            f"simulated {returns.mean():.3f} ± {1.96 * returns.std() / len(returns) ** 0.5:.3f}"
        )
