"""The built-in corpus: generated restaurant dialogs, so that everything runs with no download."""

from dataclasses import replace
from pathlib import Path

import torch

from dqchat.engine.restaurant.babi.dialogs import KB_FILE, split_file
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT, load_catalog
from dqchat.engine.restaurant.chat.generation.corpus import generate
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.learning.own_dialogs import OwnDialogs
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.learning.training import RECIPE as CHAT_RECIPE
from dqchat.engine.restaurant.chat.learning.training import TrainingData, train_chat
from dqchat.engine.restaurant.chat.learning.transfer import TransferMap, start_from
from dqchat.engine.restaurant.chat.reader import Reader, plain_words
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.header import Card
from dqchat.engine.restaurant.model import CPU, Model
from dqchat.engine.restaurant.scoring import EvalDialog
from dqchat.engine.restaurant.training import DevScore, OnProgress
from dqchat.kb.domain import RESTAURANT, load_domain_file

__all__ = ["CHAT_CHECKPOINT", "builtin_exams", "train_builtin"]

DIALOGS_AN_EPOCH = 2_500
MESSY_SHARE = 0.6
FURTHER_RECIPE = replace(CHAT_RECIPE, name="chat, further", epochs=16, learning_rate=0.001)


def builtin_exams(task: int, split: str, model: Model, folder: Path | None = None) -> list[EvalDialog]:
    """A split of the corpus: as generated, or from a folder that `dqchat generate` wrote."""
    domain = load_domain_file(RESTAURANT)
    catalog = load_catalog(domain, folder / KB_FILE if folder else RESTAURANT / domain.table)
    wording = Wording(catalog, model.candidates.templates)
    reader = Reader(catalog, plain_words(model.vocabulary), TODAY)
    if folder:
        return OwnDialogs([folder / split_file(task, split)]).exams(wording, reader)
    return [replay(dialog, wording, reader.read) for dialog in generate(catalog, task, split)]


def train_builtin(
    out: Path,
    *,
    seed: int = 0,
    further: Path | None = None,
    device: torch.device = CPU,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train the restaurant chat model, on all five tasks at once, or train the one at `further` further."""
    domain = load_domain_file(RESTAURANT)
    material = TrainingData(
        load_catalog(domain, RESTAURANT / domain.table), seed, DIALOGS_AN_EPOCH, MESSY_SHARE
    )
    torch.manual_seed(seed)
    model, recipe = material.new_model(device), FURTHER_RECIPE if further else CHAT_RECIPE
    if further:
        source = load_checkpoint(further)
        source.require_corpus("builtin")
        start_from(model, source.model(device=device), TransferMap())
    card = Card("builtin", 5, recipe, seed, domain.tags, domain=domain.fingerprint)
    return train_chat(model, material, card, out, on_progress)
