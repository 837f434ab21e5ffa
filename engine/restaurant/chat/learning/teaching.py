"""Keeping a user's corrections, and training them into a copy of the model."""

import hashlib
import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import torch

from dqchat.engine.dialog.corrections import (
    Correction,
    ReplyCorrection,
    WordCorrection,
    read_corrections,
    supersedes,
    write_corrections,
)
from dqchat.engine.restaurant.babi.dialogs import Dialog, Exchange, Fact
from dqchat.engine.restaurant.chat.generation.corpus import generate
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.learning.own_dialogs import ordinary_words
from dqchat.engine.restaurant.chat.learning.replay import replay
from dqchat.engine.restaurant.chat.learning.transfer import TransferMap, start_from
from dqchat.engine.restaurant.chat.reader import Reader, plain_words
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.checkpoints import Checkpoint, load_checkpoint, save_checkpoint
from dqchat.engine.restaurant.entities import Entity
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.header import Recipe
from dqchat.engine.restaurant.model import Model
from dqchat.engine.restaurant.scoring import EvalDialog, mark
from dqchat.engine.restaurant.training import OnProgress, fit
from dqchat.engine.restaurant.vocabulary import UNKNOWN, Vocabulary
from dqchat.kb.catalog import Catalog
from dqchat.kb.errors import InputError

HELD_OUT_DIALOGS = 200
REHEARSED_DIALOGS = 250  # learned again beside the corrections, so that the model forgets nothing
REPEATS = 40
RATES = (0.0003, 0.0006, 0.0012)  # tried in turn until all hold: the gentlest changes least else
RECIPE = Recipe("teaching", 4, batch_size=48, fillable_only=True, perfect_checks=0)


@dataclass(frozen=True, slots=True)
class Report:
    holds: list[tuple[Correction, bool]]
    before: float  # per dialog, on held-out generated dialogs, with nothing taught
    after: float


class Teacher:
    def __init__(self, trained: Checkpoint, catalog: Catalog, folder: Path) -> None:
        """Corrections and the taught model live in `folder`. The trained checkpoint is never changed."""
        self.catalog = catalog
        self.path = folder / "corrections.toml"
        self._trained = trained
        self._taught = (
            folder / f"taught-{hashlib.sha256(trained.path.read_bytes()).hexdigest()[:12]}.safetensors"
        )

    def corrections(self) -> list[Correction]:
        return read_corrections(self.path)

    def add(self, correction: Correction) -> None:
        """Keep a correction. A word counts from the next load on, and a reply once it is applied."""
        kept = [old for old in self.corrections() if not supersedes(correction, old)]
        write_corrections(self.path, [*kept, correction])

    def remove(self, correction: Correction) -> None:
        write_corrections(self.path, [old for old in self.corrections() if old != correction])

    def model(self) -> Model:
        """The taught model, unless it learned from a correction that has since been removed."""
        if self._taught.exists():
            taught = load_checkpoint(self._taught)
            if set(taught.card.taught) <= {reply.digest for reply in self._replies()}:
                return taught.model()
        return self._trained.model()

    def reader(self, model: Model, today: date) -> Reader:
        return Reader(self.catalog, plain_words(model.vocabulary), today, self._words())

    def apply(self, on_progress: OnProgress = lambda progress: None) -> Report:
        """Train the reply corrections into a fresh copy of the trained model, and see what holds."""
        model = self._trained.model()
        wording = Wording(self.catalog, model.candidates.templates)
        held_out = generate(self.catalog, 5, "tst-OOV", HELD_OUT_DIALOGS)
        untaught = Reader(self.catalog, plain_words(model.vocabulary), TODAY)
        before = mark(model, [replay(dialog, wording, untaught.read) for dialog in held_out]).per_dialog
        replies = self._replies()
        model = _with_words(model, ordinary_words([_dialog(reply) for reply in replies], self.catalog))
        reader = self.reader(model, TODAY)

        def exams(dialogs: list[Dialog]) -> list[EvalDialog]:
            return [replay(dialog, wording, reader.read) for dialog in dialogs]

        lessons = {reply.digest: _lesson(reply, wording, reader) for reply in replies}
        if episodes := [lesson for lesson in lessons.values() if lesson]:
            rehearsal = generate(self.catalog, 5, "trn", REHEARSED_DIALOGS, messy=True)
            training = [episode for exam in exams(rehearsal) for episode in exam.episodes]
            training += episodes * max(3, min(REPEATS, len(training) // (3 * len(episodes))))
            torch.manual_seed(0)

            def draw(rng: random.Random) -> list[Episode]:
                return training

            for rate in RATES:
                recipe = replace(RECIPE, learning_rate=rate)
                score = fit(model, draw, [[e] for e in episodes], recipe, 0, on_progress=on_progress)
                if score.per_dialog == 100:
                    break
            save_checkpoint(
                self._taught, model, replace(self._trained.card, taught=list(lessons)), with_templates=True
            )

        def holds(correction: Correction) -> bool:
            if isinstance(correction, WordCorrection):
                return self._words().get(correction.phrase) in reader.read(correction.phrase)
            lesson = lessons[correction.digest]
            return (
                lesson is not None
                and model.explain(lesson, lesson.decisions[0])[0] in lesson.decisions[0].right
            )

        outcomes = [(correction, holds(correction)) for correction in self.corrections()]
        return Report(outcomes, before, mark(model, exams(held_out)).per_dialog)

    def _replies(self) -> list[ReplyCorrection]:
        return [correction for correction in self.corrections() if isinstance(correction, ReplyCorrection)]

    def _words(self) -> Mapping[str, Entity]:
        """The taught words whose value this table has."""
        slots = {key: slot for key, slot in self.catalog.domain.search.items() if slot.kind == "category"}
        return {
            word.phrase: Entity(slots[word.column].tag, word.value)
            for word in self.corrections()
            if isinstance(word, WordCorrection) and word.column in slots
            if word.value in self.catalog.values(word.column)
        }


def _lesson(reply: ReplyCorrection, wording: Wording, reader: Reader) -> Episode | None:
    """The corrected decision alone; None if the dialog no longer fits the table or the domain."""
    try:
        episodes = replay(_dialog(reply), wording, reader.on(reply.today).read).episodes
    except (InputError, ValueError):
        return None
    if not episodes or not episodes[-1].decisions[-1].right:
        return None
    return replace(episodes[-1], decisions=episodes[-1].decisions[-1:])


def _with_words(model: Model, words: set[str]) -> Model:
    """A copy that knows these words too, each at first as the unknown word that it was."""
    vocabulary = Vocabulary([*model.vocabulary.words, *sorted(words)])
    grown = Model(model.architecture, vocabulary, model.candidates.templates, model.holes)
    start_from(grown, model, TransferMap(dict.fromkeys(words - model.vocabulary.ids.keys(), UNKNOWN)))
    return grown


def _dialog(reply: ReplyCorrection) -> Dialog:
    return tuple(Exchange(*line) if len(line) == 2 else Fact(*line) for line in reply.lines)
