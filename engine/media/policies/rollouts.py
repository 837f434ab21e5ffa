"""Training dialogs: played with exploration, and with the true state read beside the belief (§5.2)."""

from collections.abc import Iterator
from random import Random

from msgspec import structs

from dqchat.engine.media.actions import SUMMARY_ACTIONS
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.policies.pomdp import ACTION_NUMBERS
from dqchat.engine.media.policies.recipes import Recipe
from dqchat.engine.media.policies.tables import BOOK, END, START, Counts
from dqchat.engine.media.state import State
from dqchat.engine.media.summaries.learned import Hidden, Mixture, Summarizer, mixture
from dqchat.engine.media.summaries.shapes import Shape, shape_of
from dqchat.engine.simulation.episode import Episode, Outcome
from dqchat.engine.simulation.user import User

# The baseline never checks anything, so the graphs that follow a check need much exploration to get clusters.
SAMPLING_EXPLORATION = 0.5


def explore(
    manager: Manager, episode: Episode, exploration: float, seed: int
) -> Iterator[tuple[State, bool, Dialog, float]]:
    """Play ε-greedily. Each turn gives s_t, whether it was misheard, the dialog, and its action's chance."""
    random = Random(f"explore {seed}")
    true = manager.updater.start
    while not episode.over:
        before = episode.dialog
        said, heard = episode.step()
        true = manager.updater.update(true, manager.restate(said, before), before.action)
        # Of the master actions that share a summary action, the rules prefer the first.
        choices = {action.summary: action for action, _ in reversed(episode.dialog.options)}
        greedy = episode.dialog.action
        if random.random() < exploration:
            episode.dialog = structs.replace(episode.dialog, action=random.choice(list(choices.values())))
        chance = exploration / len(choices) + (1 - exploration) * (
            episode.dialog.action.summary == greedy.summary
        )
        yield true, heard[0][0] != said, episode.dialog, chance


def count(
    manager: Manager, seeds: range, summarizer: Summarizer, recipe: Recipe
) -> tuple[Counts, list[Outcome]]:
    counts, outcomes = Counts(), []
    for seed in seeds:
        noise = recipe.noises[seed % len(recipe.noises)]
        episode = Episode(manager, noise, seed)
        state, action, weight = START, ACTION_NUMBERS["greet"], 1.0
        for true, misheard, dialog, chance in explore(manager, episode, recipe.exploration, seed):
            assert isinstance(episode.user, User)
            hidden = Hidden(noise, episode.user.mistakes(dialog.situation.top), misheard)
            after = summarizer.state(true, dialog.situation, hidden)
            counts.moves[state, action, after, summarizer.observation(dialog.situation)] += weight
            state, action = after, ACTION_NUMBERS[dialog.action.summary]
            weight = 1 / chance if recipe.reweigh else 1.0
            counts.taken[state, action] += 1
            legal = {option.summary for option, _ in dialog.options}
            for name in SUMMARY_ACTIONS:
                if name in legal:
                    counts.legal[state, ACTION_NUMBERS[name]] += 1
        outcomes.append(episode.outcome())
        if action == BOOK:
            counts.moves[state, BOOK, END, END] += weight
            counts.successes[state,] += weight * (outcomes[-1].fault is None)
    return counts, outcomes


def sample(manager: Manager, seeds: range, recipe: Recipe) -> list[tuple[Shape, Shape, Mixture]]:
    """For each turn, the shapes of the true state, of the top hypothesis and of the whole belief."""
    turns = []
    for seed in seeds:
        episode = Episode(manager, recipe.noises[seed % len(recipe.noises)], seed)
        for true, _, dialog, _ in explore(manager, episode, SAMPLING_EXPLORATION, seed):
            shapes = (shape_of(state, manager.ontology) for state in (true, dialog.situation.top))
            turns.append((next(shapes), next(shapes), mixture(dialog.situation.belief, manager.ontology)))
    return turns
