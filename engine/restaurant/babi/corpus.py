"""The paper's experiment: training and scoring on a folder of files with bAbI's names."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from dqchat.engine.restaurant.babi.augmentation import rating_scale, vary_results
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer, ParsedDialog, ParsedExchange
from dqchat.engine.restaurant.babi.dialogs import (
    Dialog,
    Exchange,
    Fact,
    candidates_file,
    kb_file,
    read_candidates,
    read_dialogs,
    read_facts,
    split_file,
)
from dqchat.engine.restaurant.checkpoints import Checkpoint, save_checkpoint
from dqchat.engine.restaurant.entities import PLACEHOLDER, placeholder
from dqchat.engine.restaurant.episodes import Episode, Template, templates_of
from dqchat.engine.restaurant.header import Architecture, Card
from dqchat.engine.restaurant.model import CPU, Model
from dqchat.engine.restaurant.scoring import EvalDialog, Question
from dqchat.engine.restaurant.training import DevScore, OnProgress, fit
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.kb.errors import InputError

LEAST_INDICES = 8  # a template stands for at least this many indices of each type
CUISINE = "R_cuisine"
ALTERNATIVES = "|"  # parts the right replies of a turn in the permuted corpus


@dataclass(frozen=True, slots=True)
class BabiTask:
    folder: Path
    task: int
    permuted: bool = False

    @property
    def separator(self) -> str | None:
        return ALTERNATIVES if self.permuted else None

    def dialogs(self, split: str) -> list[Dialog]:
        return read_dialogs(self.folder / split_file(self.task, split))

    def kb(self) -> list[Fact]:
        """The permuted corpus has no KB file, so there the training split's result lines stand for it."""
        if self.permuted:
            if not _lists_alternatives(dialogs := self.dialogs("trn")):
                raise InputError(
                    "these files give one reply a turn, so they are not the permuted corpus", self.folder
                )
            return _facts(dialogs)
        path = self.folder / kb_file(self.task)
        if not path.exists() and _lists_alternatives(self.dialogs("trn")):
            raise InputError("these files list several replies a turn; add --corpus permuted", self.folder)
        return read_facts(path)

    def delexicalizer(self, tags: Mapping[str, str]) -> Delexicalizer:
        if not tags:
            return Delexicalizer(tags, [])
        kb = self.kb()
        # Real callers ask for cuisines that the KB lacks. The training queries show which words those are.
        queries = [line.system.split() for line in _exchanges(self.dialogs("trn"))] if self.task == 6 else []
        cuisines = {query[1] for query in queries if query[0] == "api_call" and len(query) > 1} - {CUISINE}
        return Delexicalizer(tags, kb, [Fact(kb[0].name, CUISINE, cuisine) for cuisine in sorted(cuisines)])

    def candidates(self) -> list[Template]:
        """What a network without delexicalization chooses from."""
        reader = Delexicalizer({}, [])
        replies = read_candidates(self.folder / candidates_file(self.task))
        return [reader.read(reply).template for reply in replies]

    def exams(self, split: str, tags: Mapping[str, str]) -> list[EvalDialog]:
        delexicalizer = self.delexicalizer(tags)
        exams = [exam_of(dialog, delexicalizer, self.separator) for dialog in self.dialogs(split)]
        return [exam for exam in exams if exam.questions]

    def model(self, checkpoint: Checkpoint, device: torch.device = CPU) -> Model:
        """The checkpoint's model, with its templates rebuilt from the corpus if it has none."""
        card = checkpoint.card
        if checkpoint.templates:
            return checkpoint.model(device=device)
        if not card.tags:
            return checkpoint.model(self.candidates(), device)
        # The training file keeps its own cities and cuisines even where the KB has been edited.
        kb, dialogs = self.kb(), self.dialogs("trn")
        remembered = [Fact(kb[0].name, key, value) for key, values in card.values.items() for value in values]
        reader = Delexicalizer(card.tags, [*remembered, *_facts(dialogs), *kb])
        return checkpoint.model(
            templates_of(reader.episode(reader.parse(d, self.separator)) for d in dialogs), device
        )


def exam_of(dialog: Dialog, delexicalizer: Delexicalizer, separator: str | None = None) -> EvalDialog:
    episode = delexicalizer.episode(delexicalizer.parse(dialog, separator))
    questions = [
        Question(line.replies(separator), lambda choice: episode.table.lexicalize(str(choice)))
        for line in _exchanges([dialog])
    ]
    return EvalDialog([episode], questions, dialog)


def train_on_babi(
    source: BabiTask,
    architecture: Architecture,
    card: Card,
    out: Path,
    *,
    with_templates: bool = True,
    device: torch.device = CPU,
    on_progress: OnProgress = lambda progress: None,
) -> DevScore:
    """Train as the card says, and keep the best checkpoint so far at `out`."""
    delexicalizer = source.delexicalizer(card.tags)
    training, dev = (
        [delexicalizer.parse(dialog, source.separator) for dialog in source.dialogs(split)]
        for split in ("trn", "dev")
    )
    scale = rating_scale(training)
    plain = [delexicalizer.episode(dialog) for dialog in training]

    def varied(dialogs: Sequence[ParsedDialog], rng: random.Random) -> list[Episode]:
        return [delexicalizer.episode(vary_results(dialog, scale, rng)) for dialog in dialogs]

    augment = card.recipe.augment and bool(scale)
    dev_episodes = [delexicalizer.episode(dialog) for dialog in dev]
    if augment:
        # The dev split shares the training split's few lists of ratings, so alone it rewards rote learning.
        dev_episodes += varied(dev, random.Random(card.seed))
    torch.manual_seed(card.seed)
    model = new_model(architecture, plain, device, None if card.tags else source.candidates())
    card = replace(card, values=_reply_values(training, card.tags))

    def keep(score: DevScore) -> None:
        save_checkpoint(out, model, replace(card, scores=asdict(score)), with_templates=with_templates)

    def draw(rng: random.Random) -> list[Episode]:
        return varied(training, rng) if augment else plain

    return fit(
        model, draw, [[episode] for episode in dev_episodes], card.recipe, card.seed, keep, on_progress
    )


def new_model(
    architecture: Architecture,
    episodes: Sequence[Episode],
    device: torch.device = CPU,
    templates: Sequence[Template] | None = None,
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
            if filler not in fillers.setdefault(hole, []):
                fillers[hole].append(filler)  # a value that a reply is the first to name
    sentences = dict.fromkeys([*(m for e in episodes for m in e.memories), *(t.words for t in templates)])
    words = [word for sentence in sentences for word in sentence if not PLACEHOLDER.fullmatch(word)]
    vocabulary = Vocabulary([*words, *(filler for options in fillers.values() for filler in options)])
    holes = {hole: fillers[hole] for template in templates for hole in template.holes}
    return Model(architecture, vocabulary, templates, holes, device)


def _facts(dialogs: Sequence[Dialog]) -> list[Fact]:
    return list(dict.fromkeys(line for dialog in dialogs for line in dialog if isinstance(line, Fact)))


def _exchanges(dialogs: Sequence[Dialog]) -> list[Exchange]:
    return [line for dialog in dialogs for line in dialog if isinstance(line, Exchange)]


def _lists_alternatives(dialogs: Sequence[Dialog]) -> bool:
    return any(ALTERNATIVES in line.system for line in _exchanges(dialogs))


def _reply_values(dialogs: Sequence[ParsedDialog], tags: Mapping[str, str]) -> dict[str, list[str]]:
    """The values in training replies that no result line supplies, by attribute."""
    lines = [line for dialog in dialogs for line in dialog]
    supplied = {line.value for line in lines if isinstance(line, Fact)}
    exchanges = [line for line in lines if isinstance(line, ParsedExchange)]
    said = {entity for line in exchanges for reply in line.replies for entity in reply.entities}
    return {
        attribute: sorted(e.value for e in said if e.tag == tag and e.value not in supplied)
        for attribute, tag in tags.items()
    }
