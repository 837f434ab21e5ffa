"""Running many dialogs. Each has its own seed, so the results are the same in one process or several."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import TypeVar

from dqchat.engine.collector import seldom_collecting
from dqchat.engine.experiments.workers import on_this_machine
from dqchat.engine.media.manager import Manager, Policy
from dqchat.engine.media.policies.plugins import PluginPolicy
from dqchat.engine.registry import Plugin
from dqchat.engine.simulation.episode import TODAY, Episode, Outcome, play_out
from dqchat.engine.simulation.errors import ERRORS, NewErrors
from dqchat.engine.simulation.user import USERS, NewUser
from dqchat.kb.domain import HOTEL
from dqchat.kb.loading import open_catalog
from dqchat.kb.search import Catalog

Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # done, total

BATCH = 250
TOGETHER = 50  # dialogs that are played turn by turn
SHARES = 3  # of the batches, for each worker. A manager keeps all that it has worked out for a whole share
# Seeds of dialogs. Run number n of each kind draws from its own block, and no two kinds overlap.
BLOCK = 10**9


@cache
def hotels() -> Catalog:
    return open_catalog(HOTEL)


@dataclass(frozen=True)
class World:
    """All that a policy meets: a table, a kind of user, an error model and a belief update."""

    catalog: Catalog = field(default_factory=hotels)
    user: Plugin[NewUser] = field(default=USERS.builtin("agenda"))
    errors: Plugin[NewErrors] = field(default=ERRORS.builtin("concepts"))
    bare_product: bool = False

    def manager(self, policy: Policy) -> Manager:
        return Manager(self.catalog, policy, bare_product=self.bare_product)

    def episode(self, manager: Manager, noise: float, seed: int) -> Episode:
        return Episode(manager, noise, seed, TODAY, self.user.load(), self.errors.load())

    @seldom_collecting()
    def play(self, manager: Manager, seeds: range, noise: float) -> list[Outcome]:
        # A plug-in may remember its last turn, so it gets one dialog at a time.
        together = 1 if isinstance(manager.policy, PluginPolicy) else TOGETHER
        with ExitStack() as stack:
            for plugin in (self.errors, self.user):
                stack.enter_context(plugin.blamed())
            return [
                outcome
                for start in range(0, len(seeds), together)
                for outcome in play_out(
                    [self.episode(manager, noise, seed) for seed in seeds[start : start + together]]
                )
            ]


def world_of(
    table: Catalog | Path | str | None = None,
    user: str | NewUser = "agenda",
    errors: str | NewErrors = "concepts",
    *,
    bare_product: bool = False,
) -> World:
    """`table` is a catalog, or the path of a table or a domain's folder. By default it is the hotels."""
    catalog = open_catalog(Path(table)) if isinstance(table, Path | str) else table or hotels()
    return World(catalog, USERS.find(user), ERRORS.find(errors), bare_product)


def evaluation_seeds(seed: int, dialogs: int) -> range:
    return range(seed * BLOCK, seed * BLOCK + dialogs)


def training_seeds(seed: int, first: int, dialogs: int) -> range:
    """Negative, where those of evaluation are not."""
    start = -(seed + 1) * BLOCK + first
    return range(start, start + dialogs)


def shared_among(worlds: Sequence[World], seeds: range) -> list[tuple[World, range]]:
    ends = [number * len(seeds) // len(worlds) for number in range(len(worlds) + 1)]
    return [(world, seeds[start:end]) for world, (start, end) in zip(worlds, pairwise(ends), strict=True)]


def play(
    policy: Policy,
    noise: float,
    seeds: range,
    jobs: int = 1,
    progress: Progress | None = None,
    world: World | None = None,
) -> list[Outcome]:
    world = world or World()
    outcomes: list[Outcome] = []
    for batch in run(partial(world.play, noise=noise), policy, seeds, jobs, world):
        outcomes += batch
        if progress:
            progress(len(outcomes), len(seeds))
    return outcomes


def run(
    work: Callable[[Manager, range], Result], policy: Policy, seeds: range, jobs: int, world: World
) -> Iterator[Result]:
    """The results of `work` on one batch of seeds after another."""
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    if jobs == 1 or len(batches) <= 1:
        yield from map(partial(work, world.manager(policy)), batches)
        return
    size = ceil(len(batches) / (SHARES * jobs))
    shares = [batches[start : start + size] for start in range(0, len(batches), size)]
    works = {number: partial(_run_share, work, policy, share, world) for number, share in enumerate(shares)}
    done: dict[int, list[Result]] = {}
    due = 0
    for number, results in on_this_machine(works, jobs):
        done[number] = results
        while due in done:
            yield from done.pop(due)
            due += 1


def _run_share(
    work: Callable[[Manager, range], Result], policy: Policy, batches: Sequence[range], world: World
) -> list[Result]:
    return list(map(partial(work, world.manager(policy)), batches))
