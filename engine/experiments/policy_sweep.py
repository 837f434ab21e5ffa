"""A sweep over policies, noise levels, cluster counts, distances and seeds."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path

from dqchat.engine.experiments.sweep import Cell, Grid, Record, Sweep
from dqchat.engine.media.evaluation import Evaluation
from dqchat.engine.media.manager import Policy
from dqchat.engine.media.policies.loading import find_policy, load_policy
from dqchat.engine.media.policies.recipes import Recipe, recipe_for
from dqchat.engine.media.policies.training import train
from dqchat.engine.media.summaries.learned import Clustered, ConfidenceSummarizer
from dqchat.engine.simulation.batches import World, evaluation_seeds, hotels, play
from dqchat.kb.errors import InputError

NOTE = "The simulator and its data are ours, so only the order of the policies compares with the paper's."
CLUSTERED = ("cluster", "careful", "best")


def media_sweep(
    policies: Sequence[str],
    noises: Sequence[float],
    seeds: int,
    dialogs: int,
    clusters: Sequence[int] = (),
    distances: Sequence[str] = (),
    world: World | None = None,
) -> Sweep:
    """A policy that has clusters or a distance is trained afresh with each. The others are as they are."""
    world = world or World()
    if not all(0 <= noise <= 1 for noise in noises):
        raise InputError("the noise is a chance from 0 to 1")
    if (clusters and not set(CLUSTERED) & set(policies)) or (distances and "cluster" not in policies):
        raise InputError("--clusters needs the policy cluster or careful, and --distance needs cluster")
    table = world.catalog
    setting = [table.domain.fingerprint, table.cells, world.user.version, world.errors.version]
    own_world = (
        []
        if setting == [hotels().domain.fingerprint, hotels().cells, "dqchat", "dqchat"]
        else [_digest(setting)]
    )
    met = {"user": world.user.name, "errors": world.errors.name}
    met = {key: name for key, name in met.items() if name not in ("agenda", "concepts")}
    cells, works = [], []
    for name in policies:
        own_clusters: Sequence[int | None] = clusters if name in CLUSTERED else ()
        own_distances: Sequence[str | None] = distances if name == "cluster" else ()
        for distance, count, noise in product(own_distances or [None], own_clusters or [None], noises):
            policy: Policy | Recipe
            if count is None and distance is None:
                # The loaded policy travels with the work, so that a worker needs no copy of its file.
                plugin = find_policy(name, table)
                policy = load_policy(plugin, noise, catalog=table)
                code = b"" if plugin.is_builtin else plugin.version
                source: object = plugin.target.read_bytes() if isinstance(plugin.target, Path) else code
            else:
                source = policy = recipe_for(name, clusters=count, distance=distance)
            settings = {"policy": name, "distance": distance, "clusters": count, "noise": noise, **met}
            given = {key: value for key, value in settings.items() if value is not None}
            fingerprint = " ".join([str(dialogs), version("dqchat"), _digest(source), *own_world])
            cells += [Cell(given, seed, fingerprint) for seed in range(seeds)]
            works += [partial(_score, name, policy, noise, seed, dialogs, world) for seed in range(seeds)]
    title = f"{table.domain.thing.capitalize()} policies, on {dialogs:,} simulated dialogs a seed"
    return Sweep(Grid(title, ["completion", "reward", "turns"], cells, [NOTE]), works)


def _score(
    name: str, policy: Policy | Recipe, noise: float, seed: int, dialogs: int, world: World
) -> list[Record]:
    learned = {}
    if isinstance(policy, Recipe):
        policy = train(replace(policy, seed=seed), world=world).policy
        assert isinstance(policy.summarizer, Clustered | ConfidenceSummarizer)
        learned["clusters_learned"] = len(policy.summarizer.states.clusters)
    outcomes = play(policy, noise, evaluation_seeds(seed, dialogs), world=world)
    return [Evaluation(name, noise, seed, outcomes, policy, world).to_json() | learned]


def _digest(content: object) -> str:
    return hashlib.sha256(content if isinstance(content, bytes) else repr(content).encode()).hexdigest()
