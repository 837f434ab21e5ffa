"""Training a chat model on generated dialogs, and on any of the user's own."""

import random
from collections import deque
from dataclasses import asdict, replace
from itertools import chain, cycle, islice
from pathlib import Path

import torch

from dqchat.engine.restaurant.chat.generation.corpus import generate, generator_for
from dqchat.engine.restaurant.chat.generation.noise import Noise
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.learning.own_dialogs import OwnDialogs, ordinary_words
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.memory import marks_of
from dqchat.engine.restaurant.chat.reader import ABSENT, EMPTY, OR, STRANGE, Reader, noun_mark
from dqchat.engine.restaurant.chat.templates import holes_of, templates_for
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.checkpoints import save_checkpoint
from dqchat.engine.restaurant.entities import Pieces
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.header import Architecture, Card, Recipe
from dqchat.engine.restaurant.model import CPU, Model
from dqchat.engine.restaurant.training import DevScore, OnProgress, fit
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.kb.catalog import Catalog

ARCHITECTURE = Architecture(dim=64, reader_channels=160)
RECIPE = Recipe(
    "chat",
    epochs=64,
    learning_rate=0.005,
    weight_decay=0.03,
    batch_size=64,
    fillable_only=True,
    check_every=4,
    perfect_checks=0,
)
TASK_MIX = (5, 5, 5, 1, 5, 5, 2, 5, 3, 4)
OWN_SHARE, MOST_REPEATS = 0.05, 30  # a few dialogs of the user's are repeated, up to this share of an epoch
EPOCHS_KEPT = 4  # generating a dialog costs more than learning from it, so each serves this many epochs


class TrainingData:
    """All that a chat model is made from. Each epoch brings new dialogs, so that none is learned by heart."""

    def __init__(
        self, catalog: Catalog, seed: int, per_epoch: int, messy_share: float, own: OwnDialogs | None = None
    ) -> None:
        self._catalog, self._per_epoch, self._messy_share = catalog, per_epoch, messy_share
        self._generator = generator_for(catalog, "trn", f"epochs {seed}")
        self._words = sorted(
            {*self._generator.book.words, *(ordinary_words(own.dialogs, catalog) if own else ())}
        )
        self._reader = reader = Reader(catalog, self._words, TODAY)
        templates = templates_for(catalog.domain)
        self._wording = Wording(
            catalog, own.with_their_replies(templates, catalog, reader) if own else templates
        )
        self._noise = Noise(catalog.domain, self._words, random.Random(seed))
        self._own = [e for exam in own.exams(self._wording, reader) for e in exam.episodes] if own else []
        self._recent: deque[list[Episode]] = deque(maxlen=EPOCHS_KEPT)
        dev = generate(catalog, 5, "dev", per_epoch // 4, seed)
        self.dev = [replay(dialog, self._wording, reader.read).episodes for dialog in dev]

    def draw(self, rng: random.Random) -> list[Episode]:
        def read(text: str) -> Pieces:
            return self._noise.blur(self._reader.read(text))

        tasks = islice(cycle(TASK_MIX), self._per_epoch)
        dialogs = (self._generator.dialog(task, messy=rng.random() < self._messy_share) for task in tasks)
        exams = (replay(dialog, self._wording, read, self._noise.table) for dialog in dialogs)
        self._recent.append([episode for exam in exams for episode in exam.episodes])
        episodes = [episode for epoch in self._recent for episode in epoch]
        repeats = max(1, min(MOST_REPEATS, int(OWN_SHARE * len(episodes) / max(1, len(self._own)))))
        return episodes + self._own * repeats

    def new_model(self, device: torch.device = CPU) -> Model:
        domain, templates = self._catalog.domain, list(self._wording.templates.values())
        holes = holes_of(domain)
        words = chain(
            self._words,
            (OR, STRANGE, EMPTY, ABSENT, *map(noun_mark, domain.slots | domain.facts)),
            marks_of(domain),
            *holes.values(),
            *(t.words for t in templates),
        )
        return Model(ARCHITECTURE, Vocabulary(words), templates, holes, device)


def train_chat(
    model: Model,
    material: TrainingData,
    card: Card,
    out: Path,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train as the card says, and keep the best checkpoint so far at `out`."""

    def keep(score: DevScore) -> None:
        save_checkpoint(out, model, replace(card, scores=asdict(score)), with_templates=True)

    return fit(model, material.draw, material.dev, card.recipe, card.seed, keep, on_progress)
