"""Running many dialogs. Each has its own seed, so the results are the same in one process or several."""

import pickle
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TypeVar

from dqchat.engine.media.manager import Manager, Policy
from dqchat.engine.simulation.episode import Episode, Outcome
from dqchat.kb.hotels import load_hotels

Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # done, total

BATCH = 250
# Seeds of dialogs. Run number n of each kind draws from its own block, and no two kinds overlap.
BLOCK = 10**9


def evaluation_seeds(seed: int, dialogs: int) -> range:
    return range(seed * BLOCK, seed * BLOCK + dialogs)


def training_seeds(seed: int, first: int, dialogs: int) -> range:
    """Negative, where those of evaluation are not."""
    start = -(seed + 1) * BLOCK + first
    return range(start, start + dialogs)


def play(
    policy: Policy,
    noise: float,
    seeds: range,
    jobs: int = 1,
    progress: Progress | None = None,
    bare_product: bool = False,
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for batch in run(partial(_play_batch, noise=noise), policy, seeds, jobs, bare_product):
        outcomes += batch
        if progress:
            progress(len(outcomes), len(seeds))
    return outcomes


def _play_batch(manager: Manager, seeds: range, noise: float) -> list[Outcome]:
    return [Episode(manager, noise, seed).play() for seed in seeds]


def run(
    work: Callable[[Manager, range], Result],
    policy: Policy,
    seeds: range,
    jobs: int,
    bare_product: bool = False,
) -> Iterator[Result]:
    """The results of `work` on one batch of seeds after another."""
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    if jobs == 1 or len(batches) == 1:
        manager = Manager(load_hotels(), policy, bare_product=bare_product)
        yield from (work(manager, batch) for batch in batches)
        return
    from joblib import Parallel, delayed

    packed = pickle.dumps((work, policy, bare_product))
    yield from Parallel(jobs, return_as="generator")(delayed(_run_packed)(packed, batch) for batch in batches)


def _run_packed(packed: bytes, seeds: range) -> object:
    work, manager = _unpack(packed)
    return work(manager, seeds)


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> tuple[Callable[[Manager, range], object], Manager]:
    """A worker keeps its manager from batch to batch, along with all that it has worked out."""
    work, policy, bare_product = pickle.loads(packed)
    return work, Manager(load_hotels(), policy, bare_product=bare_product)
