"""The training loop, with selection on the dev split."""

import copy
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import torch

from dqchat.engine.collector import seldom_collecting
from dqchat.engine.restaurant.episodes import Decision, Episode
from dqchat.engine.restaurant.header import Recipe
from dqchat.engine.restaurant.layers.batches import by_length
from dqchat.engine.restaurant.model import Model

# From this dev score up, a look that gains nothing is noise, which the falling rate has yet to settle.
NEAR_THE_TOP = 99.5
_DEFAULT = Recipe(epochs=21, check_every=3, perfect_checks=2, fitted_loss=0.01)
RECIPES = {
    "default": _DEFAULT,
    "plain": replace(_DEFAULT, name="plain", augment=False),
    # §4.2 as written.
    "paper": Recipe(
        "paper",
        epochs=100,
        optimizer="sgd",
        halve_every=25,
        whole_dialogs=False,
        augment=False,
        check_every=1,
        perfect_checks=0,
    ),
}


@dataclass(frozen=True, slots=True)
class DevScore:
    per_response: float
    per_dialog: float
    loss: float


@dataclass(frozen=True, slots=True)
class Progress:
    done: float  # the share of the recipe's epochs
    epoch: int
    loss: float  # a response, so far in this epoch
    seconds: float
    dev: DevScore | None = None  # set just after a look at the dev split


Dialogs = Sequence[Sequence[Episode]]
OnProgress = Callable[[Progress], None]


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Denormal gradients slow the CPU."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flushing_denormals()
@seldom_collecting()
def fit(
    model: Model,
    draw: Callable[[random.Random], Sequence[Episode]],
    dev: Dialogs,
    recipe: Recipe,
    seed: int,
    on_best: Callable[[DevScore], None] = lambda score: None,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train on what `draw` gives for each epoch, and leave the model at its best on `dev`.

    `on_best` is called while the model holds each new best, so that an interrupted run loses nothing.
    """
    rng = random.Random(seed)
    parameters = list(model.network.parameters())
    optimizer = _optimizer(parameters, recipe)
    started = time.monotonic()
    best, best_weights, perfect_checks = DevScore(-1, -1, math.inf), {}, 0
    for epoch in range(1, recipe.epochs + 1):
        batches = _batches(draw(rng), recipe, rng)
        total_loss, responses = 0.0, 0
        model.network.train()
        for number, batch in enumerate(batches, start=1):
            done = (epoch - 1 + number / len(batches)) / recipe.epochs
            optimizer.param_groups[0]["lr"] = _learning_rate(recipe, epoch, done)
            scores, decisions = model.scores(batch, fillable_only=recipe.fillable_only)
            loss = model.candidates.loss(scores, decisions)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(parameters, recipe.clip, foreach=True)
            optimizer.step()
            total_loss, responses = total_loss + loss.item(), responses + len(decisions)
            on_progress(progress := Progress(done, epoch, total_loss / responses, time.monotonic() - started))
        model.network.eval()
        if epoch % recipe.check_every and 1 < epoch < recipe.epochs:
            continue
        score = check(model, dev)
        stalled = (
            progress.loss < recipe.fitted_loss and score.per_response <= best.per_response < NEAR_THE_TOP
        )
        if (score.per_response, -score.loss) > (best.per_response, -best.loss):
            best, best_weights = score, copy.deepcopy(model.network.state_dict())
            on_best(best)
        on_progress(replace(progress, dev=score))
        perfect_checks = perfect_checks + 1 if score.per_dialog == 100 else 0
        if stalled or perfect_checks == recipe.perfect_checks > 0:
            break
    model.network.load_state_dict(best_weights)
    return best


@torch.inference_mode()
def check(model: Model, dialogs: Dialogs) -> DevScore:
    """How often the model picks a right template with the right fillers."""
    episodes = [episode for dialog in dialogs for episode in dialog if episode.decisions]
    owners = [number for number, dialog in enumerate(dialogs) for episode in dialog if episode.decisions]
    loss, wrong, responses = 0.0, [], 0
    for group in by_length(episodes, size=128):
        scores, decisions = model.scores([episodes[number] for number in group], fillable_only=True)
        dialog_numbers = [owners[number] for number in group for _ in episodes[number].decisions]
        outcomes = zip(dialog_numbers, decisions, model.candidates.best(scores), strict=True)
        wrong += [number for number, decision, choice in outcomes if choice not in decision.right]
        loss += model.candidates.loss(scores, decisions).item()
        responses += len(decisions)
    return DevScore(
        100 * (1 - len(wrong) / responses), 100 * (1 - len(set(wrong)) / len(dialogs)), loss / responses
    )


def _optimizer(parameters: list[torch.nn.Parameter], recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.optimizer == "sgd":
        return torch.optim.SGD(parameters, lr=recipe.learning_rate)
    return torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True)


def _learning_rate(recipe: Recipe, epoch: int, done: float) -> float:
    if recipe.halve_every:
        return recipe.learning_rate * 0.5 ** ((epoch - 1) // recipe.halve_every)
    return recipe.learning_rate * min(done / 0.02, 1.01 - done)


def _batches(episodes: Sequence[Episode], recipe: Recipe, rng: random.Random) -> list[list[Episode]]:
    if recipe.whole_dialogs:
        pool = [_cut_to(episode, episode.decisions) for episode in episodes if episode.decisions]
        rng.shuffle(pool)
        # Like lengths waste no time on padding; sorting only a few batches' worth keeps them mixed.
        span = 8 * recipe.batch_size
        runs = [pool[start : start + span] for start in range(0, len(pool), span)]
        batches = [[run[n] for n in group] for run in runs for group in by_length(run, recipe.batch_size)]
        rng.shuffle(batches)
        return batches
    pool = [_cut_to(episode, [decision]) for episode in episodes for decision in episode.decisions]
    rng.shuffle(pool)
    return [pool[start : start + recipe.batch_size] for start in range(0, len(pool), recipe.batch_size)]


def _cut_to(episode: Episode, decisions: list[Decision]) -> Episode:
    """Some of an episode's decisions, with only the memories that they can read."""
    return Episode(episode.memories[: decisions[-1].visible], decisions, episode.table, episode.replies)
