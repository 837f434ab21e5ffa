"""The training loop of §5.2: count the tables, solve them, play new dialogs, and start again."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from dqchat.engine.media.actions import SUMMARY_ACTIONS
from dqchat.engine.media.ged import load_costs
from dqchat.engine.media.manager import Policy
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.policies import rollouts
from dqchat.engine.media.policies.files import Learned
from dqchat.engine.media.policies.pomdp import PomdpPolicy
from dqchat.engine.media.policies.recipes import Recipe
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.policies.store import Epoch
from dqchat.engine.media.policies.tables import Counts, estimate
from dqchat.engine.media.summaries.handmade import HandMade
from dqchat.engine.media.summaries.learned import (
    Clustered,
    ConfidenceSummarizer,
    Space,
    Summarizer,
    learn_partition,
)
from dqchat.engine.pomdp.perseus import perseus
from dqchat.engine.simulation.batches import World, run, training_seeds
from dqchat.engine.simulation.episode import Outcome

GRAPHS = 10_000  # that the clusters are learned from
TURNS = 8  # fewer than a sampled dialog has on average
SAMPLED_BELIEFS = 100  # that Perseus backs up, besides one for each observation
TOLERANCE = 0.02


def train(
    recipe: Recipe, jobs: int = 1, on_epoch: Callable[[Epoch], None] | None = None, world: World | None = None
) -> Learned:
    world = world or World()
    summarizer = learn_summary(recipe, world, jobs)
    work = partial(rollouts.count, summarizer=summarizer, recipe=recipe)
    counts, curve = Counts(), []
    policy: Policy = Baseline()
    for iteration in range(recipe.iterations + 1):
        seeds = training_seeds(recipe.seed, iteration * recipe.dialogs, recipe.dialogs)
        latest, outcomes = Counts(), []
        for batch_counts, batch_outcomes in run(work, policy, seeds, jobs, world):
            latest.merge(batch_counts)
            outcomes += batch_outcomes
        counts.merge(latest)
        curve.append(epoch_of(iteration, outcomes))
        policy = solved = solve(counts, summarizer, recipe)
        if on_epoch:
            on_epoch(curve[-1])
    return Learned(solved, recipe, curve, _favoured(latest, summarizer))


def epoch_of(iteration: int, outcomes: Sequence[Outcome]) -> Epoch:
    completion = 100 * fmean(outcome.fault is None for outcome in outcomes)
    return Epoch(iteration, completion, fmean(outcome.reward for outcome in outcomes))


def solve(counts: Counts, summarizer: Summarizer, recipe: Recipe) -> PomdpPolicy:
    tables, typical = estimate(counts, recipe.discount)
    values = perseus(
        tables.model,
        seed=recipe.seed,
        beliefs=SAMPLED_BELIEFS,
        rounds=2,
        tolerance=TOLERANCE,
        visited=typical,
    )
    return PomdpPolicy(summarizer, tables, values, recipe.mix)


def learn_summary(recipe: Recipe, world: World, jobs: int = 1) -> Summarizer:
    if recipe.summary == "handmade":
        return HandMade()
    space = Space(load_costs(recipe.costs), Ontology(world.catalog.domain))
    work = partial(rollouts.sample, recipe=recipe)
    batches = run(work, Baseline(), training_seeds(recipe.seed, 0, GRAPHS // TURNS), jobs, world)
    true, top, beliefs = zip(*[turn for batch in batches for turn in batch][:GRAPHS], strict=True)
    shapes = top if recipe.summary == "crossed" else true
    states = learn_partition([((shape, 1.0),) for shape in shapes], recipe.clusters, space, recipe.seed)
    if recipe.summary == "crossed":
        return ConfidenceSummarizer(states, recipe.bins, recipe.cues)
    observations = learn_partition(beliefs, recipe.observation_clusters, space, recipe.seed, recipe.distance)
    return Clustered(states, observations)


def _favoured(counts: Counts, summarizer: Summarizer) -> list[str | None]:
    if not isinstance(summarizer, Clustered | ConfidenceSummarizer):
        return []
    taken: list[Counter[int]] = [Counter() for _ in summarizer.states.clusters]
    for (state, action), times in sorted(counts.taken.items()):
        taken[state * len(taken) // summarizer.state_count][action] += int(times)
    return [SUMMARY_ACTIONS[actions.most_common(1)[0][0]] if actions else None for actions in taken]
