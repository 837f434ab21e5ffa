"""A sweep over policies, noise levels, cluster counts, distances and seeds."""

import hashlib
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from itertools import product

from dqchat.engine.experiments.policy_cell import check_cell, run_cell
from dqchat.engine.experiments.sweep import Cell, Grid, Record, Sweep
from dqchat.engine.media.policies.recipes import POLICIES, recipe_for
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError

NOTE = "The simulator and its data are ours, so only the order of the policies compares with the paper's."


def media_sweep(
    policies: Sequence[str],
    noises: Sequence[float],
    seeds: int,
    dialogs: int,
    clusters: Sequence[int] = (),
    distances: Sequence[str] = (),
) -> Sweep:
    """A policy that has clusters or a distance is trained afresh with each. The others are as shipped."""
    if unknown := [policy for policy in policies if policy not in POLICIES]:
        raise InputError(f"there is no policy {unknown[0]!r}; choose from {', '.join(POLICIES)}")
    if not all(0 <= noise <= 1 for noise in noises):
        raise InputError("the noise is a chance from 0 to 1")
    if (clusters and not {"cluster", "best"} & set(policies)) or (distances and "cluster" not in policies):
        raise InputError("--clusters needs the policy cluster or best, and --distance needs cluster")
    cells, works = [], []
    for policy in policies:
        own_clusters: Sequence[int | None] = clusters if policy in ("cluster", "best") else ()
        own_distances: Sequence[str | None] = distances if policy == "cluster" else ()
        for distance, count in product(own_distances or [None], own_clusters or [None]):
            check_cell(policy, count, distance)
            fingerprint = _fingerprint(policy, count, distance)
            for noise, seed in product(noises, range(seeds)):
                settings = {"policy": policy, "distance": distance, "clusters": count, "noise": noise}
                given = {name: value for name, value in settings.items() if value is not None}
                cells.append(Cell(given, seed, f"{dialogs} {fingerprint}"))
                works.append(partial(_score, policy, noise, seed, dialogs, count, distance))
    title = f"Hotel policies, on {dialogs:,} simulated dialogs a seed"
    return Sweep(Grid(title, ["completion", "reward", "turns"], cells, [NOTE]), works)


def _score(
    policy: str, noise: float, seed: int, dialogs: int, clusters: int | None, distance: str | None
) -> list[Record]:
    return [run_cell(policy, noise, seed, dialogs, clusters, distance)]


def _fingerprint(policy: str, clusters: int | None, distance: str | None) -> str:
    if clusters is not None or distance is not None:
        source = repr(recipe_for(policy, clusters=clusters, distance=distance)).encode()
    else:
        shipped = CHECKPOINTS / "media" / f"{policy}.safetensors"
        source = shipped.read_bytes() if shipped.exists() else b""
    return f"{version('dqchat')} {hashlib.sha256(source).hexdigest()}"
