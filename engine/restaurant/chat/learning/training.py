"""Training a chat model on generated dialogs, and on any of the user's own."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain, cycle, islice
from pathlib import Path

import torch

from dqchat.engine.dialog.bookings import Booking, Receipt
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT, EXAMPLE_CHECKPOINT, model_path
from dqchat.engine.restaurant.chat.format1 import new_memory
from dqchat.engine.restaurant.chat.generation.corpus import DialogGenerator, rows_for
from dqchat.engine.restaurant.chat.learning.export import save_chat_model
from dqchat.engine.restaurant.chat.learning.replay import OwnDialogs
from dqchat.engine.restaurant.chat.learning.transfer import JITTER, like_words, start_from
from dqchat.engine.restaurant.chat.memory import Memory, Setting, marks_of
from dqchat.engine.restaurant.chat.recording import Recording
from dqchat.engine.restaurant.chat.templates import holes, templates_for
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.header import Architecture, Card, Recipe
from dqchat.engine.restaurant.model import CPU, Model, use_one_thread
from dqchat.engine.restaurant.training import DevScore, OnProgress, fit
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.kb.domain import DOMAIN_FILE, EXAMPLE, RESTAURANT, load_domain_file, require_trainable
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog
from dqchat.kb.search import Catalog

ARCHITECTURE = Architecture(dim=48, reader_channels=96)
DOMAIN_RECIPE = Recipe(
    "domain", 8, learning_rate=0.003, weight_decay=0.03, batch_size=32, fillable_only=True, perfect_checks=0
)
RECIPE = replace(DOMAIN_RECIPE, name="chat", epochs=52, learning_rate=0.005, check_every=4)
FURTHER_RECIPE = replace(RECIPE, name="chat, further", epochs=16, learning_rate=0.001)
DIALOGS_AN_EPOCH = 700
EPOCHS_KEPT = 3  # generating a dialog costs more than learning from it, so each serves this many epochs
TASK_MIX = (5, 5, 5, 1, 5, 5, 2, 5, 3, 4)
MESSY_SHARE, REFUSED_SHARE = 0.6, 0.1
SPARSE_SHARE, SPARSE_ROWS = 0.3, 80
OWN_SHARE, MOST_REPEATS = 0.05, 30  # a few dialogs of the user's are repeated, up to this share of an epoch


class _FickleDesk:
    """Stands for a hook that refuses now and then."""

    has_hook = True

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def submit(self, booking: Booking) -> Receipt:
        return Receipt(booking, "" if self._rng.random() < REFUSED_SHARE else None)


class TrainingData:
    """All that a chat model is made from. Each epoch brings new dialogs, so that none is learned by heart."""

    def __init__(self, catalog: Catalog, seed: int, own: OwnDialogs | None = None) -> None:
        self._generator = DialogGenerator(catalog, "trn", f"epochs {seed}")
        templates = templates_for(catalog.domain)
        words = sorted({*self._generator.book.words, *(own.words(catalog) if own else ())})
        templates += own.new_templates(Setting(catalog, words, templates)) if own else []
        self.vocabulary = Vocabulary(chain(words, marks_of(catalog.domain), *(t.words for t in templates)))
        self.setting = setting = Setting(catalog, self.vocabulary.words, templates)
        self._own = [episode for played in own.played(setting) for episode in played.episodes] if own else []
        self._recent: deque[list[Episode]] = deque(maxlen=EPOCHS_KEPT)
        # In a full table nearly every search finds something, so some dialogs are about a few of its rows.
        rows = rows_for(catalog, "trn")
        sparse = catalog.subset(random.Random(seed).sample(rows, min(len(rows), SPARSE_ROWS)))
        self._sparse = DialogGenerator(sparse, "trn", seed), Setting(sparse, self.vocabulary.words, templates)
        dev = DialogGenerator(catalog, "dev", seed)
        self.dev = [dev.play(Recording(Memory(setting)), 5).episodes for _ in range(DIALOGS_AN_EPOCH // 3)]

    def draw(self, rng: random.Random) -> list[Episode]:
        few = int(SPARSE_SHARE * DIALOGS_AN_EPOCH)
        fresh = noisy_episodes(self._generator, self.setting, DIALOGS_AN_EPOCH - few, rng)
        self._recent.append(fresh + noisy_episodes(*self._sparse, few, rng))
        episodes = list(chain(*self._recent))
        repeats = max(1, min(MOST_REPEATS, int(OWN_SHARE * len(episodes) / max(1, len(self._own)))))
        return episodes + self._own * repeats


def noisy_episodes(
    generator: DialogGenerator, setting: Setting, dialogs: int, rng: random.Random
) -> list[Episode]:
    episodes = []
    for task in islice(cycle(TASK_MIX), dialogs):
        recording = Recording(new_memory(setting, generator.noise.table), desk=_FickleDesk(rng), guided=False)
        episodes += generator.play(recording, task, messy=rng.random() < MESSY_SHARE, noisy=True).episodes
    return episodes


def train_builtin(
    out: Path,
    *,
    seed: int = 0,
    further: Path | None = None,
    device: torch.device = CPU,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train the restaurant chat model, on all five tasks at once, or train the one at `further` further."""
    catalog = open_catalog(RESTAURANT)
    card = Card("builtin", 5, FURTHER_RECIPE if further else RECIPE, seed)
    return _train(catalog, card, out, (RESTAURANT, further) if further else None, None, device, on_progress)


def train_domain(
    folder: Path,
    *,
    dialogs: Sequence[Path] = (),
    recipe: Recipe = DOMAIN_RECIPE,
    from_restaurant: bool = False,
    seed: int = 0,
    device: torch.device = CPU,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train a domain's model. It starts from the example's, which has a column of every kind."""
    catalog = open_catalog(folder)
    require_trainable(catalog.domain, folder / DOMAIN_FILE)
    source = (RESTAURANT, CHAT_CHECKPOINT) if from_restaurant else (EXAMPLE, EXAMPLE_CHECKPOINT)
    own = OwnDialogs(dialogs) if dialogs else None
    return _train(
        catalog, Card("domain", 5, recipe, seed), model_path(folder), source, own, device, on_progress
    )


def _train(
    catalog: Catalog,
    card: Card,
    out: Path,
    source: tuple[Path, Path] | None,
    own: OwnDialogs | None,
    device: torch.device,
    on_progress: OnProgress,
) -> DevScore:
    """`source` is a domain's folder and its model. A model at `out` stands until this one is finished."""
    use_one_thread()
    domain, data = catalog.domain, TrainingData(catalog, card.seed, own)
    torch.manual_seed(card.seed)
    model = Model(ARCHITECTURE, data.vocabulary, list(data.setting.templates.values()), holes(), device)
    if source:
        trained = load_checkpoint(source[1])
        if trained.architecture != ARCHITECTURE:
            raise InputError("this is not a chat model of today's design, so train a new one", source[1])
        like = like_words(model, domain, load_domain_file(source[0]))
        start_from(model, trained.model(device=device), like, JITTER)
    card = replace(card, tags=domain.tags, domain=domain.network_fingerprint)

    def keep(score: DevScore) -> None:
        save_chat_model(out, model, replace(card, scores=asdict(score)))

    on_best = (lambda score: None) if out.exists() else keep
    keep(score := fit(model, data.draw, data.dev, card.recipe, card.seed, on_best, on_progress))
    return score
