"""One cell of a sweep over hotel policies."""

from typing import Any

from dqchat.engine.media.evaluation import Evaluation, evaluate
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.policies.recipes import recipe_for
from dqchat.engine.media.policies.training import train
from dqchat.engine.media.summaries.learned import Clustered, ConfidenceSummarizer
from dqchat.engine.simulation.batches import evaluation_seeds, play


def check_cell(policy: str, clusters: int | None, distance: str | None) -> None:
    """Raises `InputError` for a combination that cannot be run."""
    if clusters is None and distance is None:
        load_policy(policy, 0.0)
    else:
        recipe_for(policy, clusters=clusters, distance=distance)


def run_cell(
    policy: str,
    noise: float,
    seed: int,
    dialogs: int,
    clusters: int | None = None,
    distance: str | None = None,
) -> dict[str, Any]:
    """Score a shipped policy or, given a cluster count or a distance, one trained afresh with this seed."""
    if clusters is None and distance is None:
        return evaluate(policy, noise, dialogs, seed).to_json()
    recipe = recipe_for(policy, clusters=clusters, distance=distance, seed=seed)
    trained = train(recipe).policy
    assert isinstance(trained.summarizer, Clustered | ConfidenceSummarizer)
    outcomes = play(trained, noise, evaluation_seeds(seed, dialogs))
    record = Evaluation(policy, noise, seed, outcomes, trained).to_json()
    return record | {"clusters_learned": len(trained.summarizer.states.clusters)}
