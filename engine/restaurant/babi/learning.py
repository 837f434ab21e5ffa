"""Training a network on a corpus in bAbI's format."""

import random
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from dqchat.engine.registry import Plugin
from dqchat.engine.restaurant.babi.augmentation import rating_scale, vary_results
from dqchat.engine.restaurant.babi.corpus import BabiTask, new_model, reply_values
from dqchat.engine.restaurant.babi.delexicalizer import ParsedDialog
from dqchat.engine.restaurant.checkpoints import save_checkpoint
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.header import Architecture, Card
from dqchat.engine.restaurant.model import CPU, MODELS, network_of
from dqchat.engine.restaurant.network import Network
from dqchat.engine.restaurant.training import DevScore, OnProgress, fit
from dqchat.kb.errors import InputError


def train_on_babi(
    source: BabiTask,
    architecture: Architecture,
    card: Card,
    out: Path,
    *,
    plugin: Plugin[Any] | None = None,
    with_templates: bool = True,
    device: torch.device = CPU,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train as the card says, and keep the best checkpoint so far at `out`."""
    plugin = plugin or MODELS.builtin(architecture.model)
    delexicalizer = source.delexicalizer(card.tags, network_of(plugin) or Network)
    training, dev = (
        [delexicalizer.parse(dialog, source.separator) for dialog in source.dialogs(split)]
        for split in ("trn", "dev")
    )
    scale = rating_scale(training)
    plain = [delexicalizer.episode(dialog) for dialog in training]
    if card.tags and not any(decision.at_hand for episode in plain for decision in episode.decisions):
        cause = "no value of the KB is in the training dialogs, so nothing can be delexicalized; add --no-rdl"
        raise InputError(cause, source.folder)
    if source.permuted and not any(len(d.right) > 1 for episode in plain for d in episode.decisions):
        raise InputError(
            "these files give one reply a turn, so they are not the permuted corpus", source.folder
        )

    def varied(dialogs: Sequence[ParsedDialog], rng: random.Random) -> list[Episode]:
        return [delexicalizer.episode(vary_results(dialog, scale, rng)) for dialog in dialogs]

    augment = card.recipe.augment and bool(scale)
    dev_episodes = [delexicalizer.episode(dialog) for dialog in dev]
    if augment:
        # The dev split shares the training split's few lists of ratings, so alone it rewards rote learning.
        dev_episodes += varied(dev, random.Random(card.seed))
    torch.manual_seed(card.seed)
    model = new_model(
        architecture, plain, device, None if card.tags else source.candidate_templates(), plugin
    )
    card = replace(card, values=reply_values(training, card.tags))

    def keep(score: DevScore) -> None:
        save_checkpoint(out, model, replace(card, scores=asdict(score)), with_templates=with_templates)

    def draw(rng: random.Random) -> list[Episode]:
        return varied(training, rng) if augment else plain

    return fit(
        model, draw, [[episode] for episode in dev_episodes], card.recipe, card.seed, keep, on_progress
    )
