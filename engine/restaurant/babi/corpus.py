"""A folder of files in bAbI's format, as each kind of model reads it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from dqchat.engine.language.tokens import split_words
from dqchat.engine.registry import Plugin
from dqchat.engine.restaurant.babi.delexicalizer import (
    Delexicalizer,
    ParsedDialog,
    ParsedExchange,
    entity_types,
)
from dqchat.engine.restaurant.babi.dialogs import (
    API_CALL,
    NO_RESULT,
    Dialog,
    Exchange,
    Fact,
    read_candidates,
    read_dialogs,
    read_facts,
)
from dqchat.engine.restaurant.babi.files import SPLITS, find_file, official_name, require_file
from dqchat.engine.restaurant.babi.published import is_official
from dqchat.engine.restaurant.baselines.tracker import Tracker
from dqchat.engine.restaurant.checkpoints import Checkpoint
from dqchat.engine.restaurant.entities import LATER, PLACEHOLDER, placeholder
from dqchat.engine.restaurant.episodes import Episode, Template, templates_of
from dqchat.engine.restaurant.header import Architecture, Card
from dqchat.engine.restaurant.model import CPU, Model, network_of
from dqchat.engine.restaurant.network import Network
from dqchat.engine.restaurant.scoring import EvalDialog, Question
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

LEAST_INDICES = 8  # a template stands for at least this many indices of each type
CUISINE = "R_cuisine"
ALTERNATIVES = "|"  # parts the right replies of a turn in the permuted corpus
_ASKED_CUISINE = re.compile(
    r"(?:serving|serves) (\w+) food$|is no (\w+) restaurant that|for a (\w+) restaurant r"
)


@dataclass(frozen=True, slots=True)
class BabiTask:
    folder: Path
    task: int
    permuted: bool = False
    own_kb: Path | None = None  # in place of the folder's

    @property
    def separator(self) -> str | None:
        return ALTERNATIVES if self.permuted else None

    def find(self, part: str) -> Path | None:
        return self.own_kb if self.own_kb and part == "kb" else find_file(self.folder, self.task, part)

    def text(self, part: str) -> str:
        return read_text(self.find(part) or require_file(self.folder, self.task, part))

    def is_official(self, *parts: str) -> bool:
        """Whether these files are all here, and are Bordes et al.'s own."""
        return all(self.find(p) and is_official(official_name(self.task, p), self.text(p)) for p in parts)

    def differs(self, part: str) -> bool:
        """Whether this file is here, and is not the official one."""
        return bool(self.find(part)) and not self.is_official(part)

    def dialogs(self, split: str) -> list[Dialog]:
        path = require_file(self.folder, self.task, split)
        return read_dialogs(path, {fact.attribute for fact in self.kb()} if self.differs("kb") else ())

    def kb(self) -> list[Fact]:
        """Where a corpus has no KB file, as the permuted one, the training split's results stand for it."""
        if self.find("kb") or (self.task != 6 and self.is_official("trn")):
            return read_facts(self.find("kb") or require_file(self.folder, self.task, "kb"))
        return [fact for fact in _facts(self._in_place_of_a_file("trn")) if fact != NO_RESULT]

    def _in_place_of_a_file(self, *splits: str) -> list[Dialog]:
        """The dialogs from which to make a KB or candidates. The permuted corpus has neither."""
        dialogs = [dialog for split in splits for dialog in self.dialogs(split)]
        if not self.permuted and any(ALTERNATIVES in line.system for line in _exchanges(dialogs)):
            raise InputError("these files list several replies a turn; add --corpus permuted", self.folder)
        return dialogs

    def delexicalizer(self, tags: Mapping[str, str], network: type[Network] = Network) -> Delexicalizer:
        """What turns this corpus's dialogs into the network's episodes."""
        if not tags:
            return Delexicalizer(tags, [])
        kb = self.kb()
        training = self.dialogs("trn") if self.task == 6 or network.tracks_entities else []
        # Real callers ask for cuisines that the KB lacks. The training replies show which words those are.
        replies = [line.system for line in _exchanges(training)] if self.task == 6 else []
        cuisines = {words[1] for words in map(str.split, replies) if words[0] == API_CALL and len(words) > 1}
        if network.tracks_entities:
            cuisines |= {
                found[found.lastindex or 0] for found in map(_ASKED_CUISINE.search, replies) if found
            }
        words = [Fact(kb[0].name, CUISINE, cuisine) for cuisine in sorted(cuisines - {CUISINE}) if kb]
        return (
            Tracker(tags, kb, words, training) if network.tracks_entities else Delexicalizer(tags, kb, words)
        )

    def candidates(self) -> list[str]:
        """The candidates file, or else every reply of every split, which is what that file holds."""
        if path := self.find("candidates"):
            return read_candidates(path)
        lines = _exchanges(self._in_place_of_a_file(*filter(self.find, SPLITS)))
        return sorted({reply for line in lines for reply in line.replies(self.separator)})

    def candidate_templates(self) -> list[Template]:
        """What a network without delexicalization chooses from."""
        reader = Delexicalizer({}, [])
        return [reader.read(reply).template for reply in self.candidates()]

    def eval_dialogs(self, split: str, delexicalizer: Delexicalizer) -> list[EvalDialog]:
        eval_dialogs = [exam_of(dialog, delexicalizer, self.separator) for dialog in self.dialogs(split)]
        return [eval_dialog for eval_dialog in eval_dialogs if eval_dialog.questions]

    def load(self, checkpoint: Checkpoint) -> tuple[Model, Delexicalizer]:
        """The checkpoint's model and its reader. Templates that it lacks are rebuilt from the corpus."""
        card, network = checkpoint.card, network_of(checkpoint.plugin) or Network
        delexicalizer = self.delexicalizer(card.tags, network)
        model = checkpoint.model(checkpoint.templates or self._templates(card, delexicalizer))
        if not card.tags and (training := replace(self, task=card.task)).find("trn"):
            # The candidates bring "seoul" into the vocabulary, but its input embedding is never trained.
            written = set(training.text("trn").split())
            model.vocabulary.learned = {*written, *split_words(" ".join(written))} & {*checkpoint.words}
        return model, delexicalizer

    def _templates(self, card: Card, reader: Delexicalizer) -> list[Template]:
        if not card.tags:
            return self.candidate_templates()
        dialogs = self.dialogs("trn")
        if not isinstance(reader, Tracker):
            # The training file keeps its own cities and cuisines even where the KB has been edited.
            reader = Delexicalizer(card.tags, [*_remembered(card, dialogs), *self.kb()])
        return templates_of(reader.episode(reader.parse(dialog, self.separator)) for dialog in dialogs)

    def reads_as_trained(self, checkpoint: Checkpoint) -> bool:
        """Whether the training split, read with this KB, gives the checkpoint's types, words and values.

        An attribute that has none of the training's values left has been replaced for a test on new ones,
        and says nothing about how to read the training split.
        """
        card, kb, dialogs = checkpoint.card, self.kb(), self.dialogs("trn")
        listed, remembered = {fact[1:] for fact in kb}, _remembered(card, dialogs)
        kept = {fact.attribute for fact in remembered if fact[1:] in listed}
        reader = Delexicalizer(card.tags, [*kb, *(fact for fact in remembered if fact.attribute not in kept)])
        parsed = [reader.parse(dialog) for dialog in dialogs]
        words = new_model(
            checkpoint.architecture, [reader.episode(dialog) for dialog in parsed]
        ).vocabulary.words
        found = entity_types(kb), words, reply_values(parsed, card.tags)
        return found == (card.tags, checkpoint.words, card.values)


def exam_of(dialog: Dialog, delexicalizer: Delexicalizer, separator: str | None = None) -> EvalDialog:
    episode = delexicalizer.episode(delexicalizer.parse(dialog, separator))
    questions = [
        Question(line.replies(separator), partial(episode.say, decision))
        for line, decision in zip(_exchanges([dialog]), episode.decisions, strict=True)
    ]
    return EvalDialog([episode], questions, dialog)


def _remembered(card: Card, training: Sequence[Dialog]) -> list[Fact]:
    """The entities of a checkpoint's training split, whatever the KB now holds."""
    return [
        *(Fact("", key, value) for key, values in card.values.items() for value in values),
        *_facts(training),
    ]


def new_model(
    architecture: Architecture,
    episodes: Sequence[Episode],
    device: torch.device = CPU,
    templates: Sequence[Template] | None = None,
    plugin: Plugin[Any] | None = None,
) -> Model:
    """An untrained model over these episodes' words and, unless others are given, their templates."""
    templates = templates or templates_of(episodes)
    indices: dict[str, int] = {}
    for episode in episodes:
        for tag, count in episode.table.counts.items():
            indices[tag] = max(indices.get(tag, LEAST_INDICES), count)
    fillers = {tag: [placeholder(tag, n) for n in range(1, count + 1)] for tag, count in indices.items()}
    for choice in dict.fromkeys(choice for e in episodes for d in e.decisions for choice in d.right):
        for hole, filler in zip(choice.template.holes, choice.fillers, strict=True):
            if filler not in fillers.setdefault(hole, [*fillers.get(hole.partition(LATER)[0], ())]):
                fillers[hole].append(filler)  # a value that a reply is the first to name
    sentences = dict.fromkeys([*(m for e in episodes for m in e.memories), *(t.words for t in templates)])
    words = [word for sentence in sentences for word in sentence if not PLACEHOLDER.fullmatch(word)]
    vocabulary = Vocabulary([*words, *(filler for options in fillers.values() for filler in options)])
    holes = {hole: fillers[hole] for template in templates for hole in template.holes}
    return Model(architecture, vocabulary, templates, holes, device, plugin)


def _facts(dialogs: Sequence[Dialog]) -> list[Fact]:
    return list(dict.fromkeys(line for dialog in dialogs for line in dialog if isinstance(line, Fact)))


def _exchanges(dialogs: Sequence[Dialog]) -> list[Exchange]:
    return [line for dialog in dialogs for line in dialog if isinstance(line, Exchange)]


def reply_values(dialogs: Sequence[ParsedDialog], tags: Mapping[str, str]) -> dict[str, list[str]]:
    """The values in training replies that no result line supplies, by attribute."""
    lines = [line for dialog in dialogs for line in dialog]
    supplied = {line.value for line in lines if isinstance(line, Fact)}
    exchanges = [line for line in lines if isinstance(line, ParsedExchange)]
    said = {entity for line in exchanges for reply in line.replies for entity in reply.entities}
    return {
        attribute: sorted(e.value for e in said if e.tag == tag and e.value not in supplied)
        for attribute, tag in tags.items()
    }
