"""Training corrected replies into a model, beside generated dialogs so that it forgets nothing."""

import random
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import torch

from dqchat.engine.dialog.corrections import ReplyCorrection
from dqchat.engine.restaurant.babi.dialogs import Dialog, Exchange, Fact
from dqchat.engine.restaurant.chat.generation.corpus import DialogGenerator
from dqchat.engine.restaurant.chat.learning.evaluation import generated_eval_dialogs, setting_of
from dqchat.engine.restaurant.chat.learning.replay import ordinary_words, replay
from dqchat.engine.restaurant.chat.learning.training import noisy_episodes
from dqchat.engine.restaurant.chat.learning.transfer import start_from
from dqchat.engine.restaurant.chat.memory import Setting
from dqchat.engine.restaurant.chat.recording import Recording
from dqchat.engine.restaurant.chat.state import Move
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.header import Recipe
from dqchat.engine.restaurant.model import Model, use_one_thread
from dqchat.engine.restaurant.scoring import mark
from dqchat.engine.restaurant.training import OnProgress, fit
from dqchat.engine.restaurant.vocabulary import UNKNOWN, Vocabulary
from dqchat.engine.understanding.reading import Reader
from dqchat.kb.search import Catalog

HELD_OUT_DIALOGS = 200
REHEARSED_DIALOGS = 250
REPEATS = 40
RATES = (0.0003, 0.0006, 0.0012, 0.0024)  # tried in turn until all hold: the gentlest changes least else
RECIPE = Recipe("teaching", 4, batch_size=48, fillable_only=True, perfect_checks=0)


def learn(
    trained: Path,
    catalog: Catalog,
    reader: Reader,
    replies: Sequence[ReplyCorrection],
    on_progress: OnProgress,
) -> tuple[Model, set[str], float, float]:
    """The taught model, the digests of the replies that hold, and its held-out score before and after."""
    use_one_thread()
    torch.manual_seed(0)
    model = _with_words(load_checkpoint(trained).model(), ordinary_words([*map(_dialog, replies)], catalog))
    setting = setting_of(model, catalog)
    held_out = generated_eval_dialogs(setting, 5, "tst-OOV", HELD_OUT_DIALOGS)
    before = mark(model, held_out).per_dialog
    lessons = {reply.digest: lesson for reply in replies if (lesson := _lesson(reply, setting, reader))}
    episodes = list(lessons.values())
    training = noisy_episodes(
        DialogGenerator(catalog, "trn", 0), setting, REHEARSED_DIALOGS, random.Random(0)
    )
    training += episodes * max(3, min(REPEATS, len(training) // (3 * len(episodes) or 1)))

    def learned() -> set[str]:
        digests = list(lessons)
        return {
            digests[n]
            for n, choices in model.decide(episodes)
            if choices[-1] in episodes[n].decisions[-1].right
        }

    for rate in RATES:
        if len(learned()) < len(lessons):
            recipe = replace(RECIPE, learning_rate=rate)
            fit(model, lambda rng: training, [episodes], recipe, 0, on_progress=on_progress)
    return model, learned(), before, mark(model, held_out).per_dialog


def _dialog(reply: ReplyCorrection) -> Dialog:
    return tuple(Exchange(*line) if len(line) == 2 else Fact(*line) for line in reply.lines)


def _lesson(reply: ReplyCorrection, setting: Setting, reader: Reader) -> Episode | None:
    """An episode in which only the corrected decision is labelled, or None if it cannot be taken there."""
    try:
        *_, episode = replay(_dialog(reply), setting, reader, reply.today, _nearest).episodes
    except ValueError:
        return None
    *earlier, last = episode.decisions
    return (
        replace(episode, decisions=[*(d._replace(right=()) for d in earlier), last]) if last.right else None
    )


def _nearest(recording: Recording, said: str) -> Move | None:
    """A correction outlives a change to the wording or to the table."""
    likeness = {
        move: SequenceMatcher(None, said, recording.say(move)).ratio() for move in recording.memory.moves()
    }
    return max((move for move in likeness if likeness[move] > 0.5), key=likeness.__getitem__, default=None)


def _with_words(model: Model, words: set[str]) -> Model:
    """A copy that knows these words too, each at first as the unknown word that it was."""
    vocabulary = Vocabulary([*model.vocabulary.words, *sorted(words)])
    grown = Model(model.architecture, vocabulary, model.candidates.templates, model.holes)
    start_from(grown, model, dict.fromkeys(words - model.vocabulary.ids.keys(), UNKNOWN))
    return grown
