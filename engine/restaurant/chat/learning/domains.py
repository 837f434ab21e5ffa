"""Training, scoring and writing out the corpus of a user's own domain."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dqchat.engine.restaurant.babi.dialogs import KB_FILE, split_file, write_dialogs, write_facts
from dqchat.engine.restaurant.chat.files import (
    CHAT_CHECKPOINT,
    EXAMPLE_CHECKPOINT,
    load_catalog,
    load_trained,
    model_path,
)
from dqchat.engine.restaurant.chat.generation.corpus import DIALOGS, SPLITS, generate
from dqchat.engine.restaurant.chat.generation.policy import TASKS
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.learning.own_dialogs import OwnDialogs
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.learning.training import TrainingData, train_chat
from dqchat.engine.restaurant.chat.learning.transfer import start_from, transfer_map
from dqchat.engine.restaurant.chat.lookups import row_facts
from dqchat.engine.restaurant.chat.reader import Reader, plain_words
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.header import Card, Recipe
from dqchat.engine.restaurant.model import CPU, use_one_thread
from dqchat.engine.restaurant.scoring import Accuracy, mark
from dqchat.engine.restaurant.training import DevScore, OnProgress
from dqchat.kb.catalog import Catalog
from dqchat.kb.domain import EXAMPLE, RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError

RECIPE = Recipe("domain", 8, learning_rate=0.003, batch_size=48, fillable_only=True, perfect_checks=0)
DIALOGS_AN_EPOCH = 700
MESSY_SHARE = 0.25


def _catalog(folder: Path) -> Catalog:
    domain = load_domain_file(folder)
    return load_catalog(domain, folder / domain.table)


def train_domain(
    folder: Path,
    *,
    dialogs: Sequence[Path] = (),
    recipe: Recipe = RECIPE,
    from_restaurant: bool = False,
    seed: int = 0,
    device: torch.device = CPU,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train a domain's model on generated dialogs and any of the user's own.

    It starts from the shipped example's model, which has a column of every kind and started from the
    restaurant's.
    """
    use_one_thread()
    catalog = _catalog(folder)
    domain = catalog.domain
    material = TrainingData(
        catalog, seed, DIALOGS_AN_EPOCH, MESSY_SHARE, OwnDialogs(dialogs) if dialogs else None
    )
    torch.manual_seed(seed)
    model = material.new_model(device)
    source, weights = (RESTAURANT, CHAT_CHECKPOINT) if from_restaurant else (EXAMPLE, EXAMPLE_CHECKPOINT)
    like = transfer_map(model, domain, load_domain_file(source))
    start_from(model, load_checkpoint(weights).model(device=device), like)
    card = Card("domain", 5, recipe, seed, domain.tags, domain=domain.fingerprint)
    return train_chat(model, material, card, model_path(folder), on_progress)


def evaluate_domain(folder: Path, *, dialogs: Sequence[Path] = (), count: int = DIALOGS) -> Accuracy:
    """Score a domain's model on the given dialog files, or else on generated dialogs about unseen values."""
    use_one_thread()
    catalog = _catalog(folder)
    model = load_trained(folder, catalog.domain).model()
    wording, reader = (
        Wording(catalog, model.candidates.templates),
        Reader(catalog, plain_words(model.vocabulary), TODAY),
    )
    if dialogs:
        return mark(model, OwnDialogs(dialogs).exams(wording, reader))
    return mark(
        model, [replay(dialog, wording, reader.read) for dialog in generate(catalog, 5, "tst-OOV", count)]
    )


def write_corpus(out: Path, folder: Path = RESTAURANT, *, count: int = DIALOGS, seed: int = 0) -> list[Path]:
    """Write tasks 1-5 with all their splits, and the KB, under bAbI's file names."""
    catalog = _catalog(folder)
    paths = {(task, split): out / split_file(task, split) for task in TASKS for split in SPLITS}
    if taken := [path for path in (out / KB_FILE, *paths.values()) if path.exists()]:
        raise InputError("this file exists already; name an empty folder", taken[0])
    write_facts(
        out / KB_FILE,
        (fact for n in range(len(catalog)) for fact in row_facts(catalog.row(n), catalog.domain)),
    )
    for (task, split), path in paths.items():
        write_dialogs(path, generate(catalog, task, split, count, seed))
    return [out / KB_FILE, *paths.values()]
