"""The softmax over all candidate replies (eq. 3), without listing them.

A candidate's score is a sum over its words, so it splits into its template's score and one score for each
filler. The sum over every way of filling a template is then a product of one sum for each hole.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
import torch
from torch import Tensor

from dqchat.engine.restaurant.entities import LATER, PLACEHOLDER
from dqchat.engine.restaurant.episodes import Choice, Decision, Template
from dqchat.engine.restaurant.layers.batches import Bags
from dqchat.engine.restaurant.layers.embedding import position_encode
from dqchat.engine.restaurant.vocabulary import Vocabulary

_LEFT_OUT = -1e9


@dataclass(frozen=True, slots=True)
class Scores:
    """For R decisions, T templates, H holes and F fillers."""

    templates: Tensor  # [R, T]
    fillers: Tensor  # [R, H, F]


class Candidates:
    def __init__(
        self,
        templates: Sequence[Template],
        holes: Mapping[str, Sequence[str]],
        vocabulary: Vocabulary,
        device: torch.device,
    ) -> None:
        """`holes` lists what may fill each hole: placeholders, and words that are always at hand."""
        self.templates = list(templates)
        self.holes = {hole: number for number, hole in enumerate(holes)}
        self.fillers = list(dict.fromkeys(filler for options in holes.values() for filler in options))
        self._turns = [int(hole.partition(LATER)[2] or 1) - 1 for hole in holes]
        self._template_numbers = {template: number for number, template in enumerate(templates)}
        self._filler_numbers = {filler: number for number, filler in enumerate(self.fillers)}
        self._options = {hole: frozenset(options) for hole, options in holes.items()}
        self._code = lru_cache(maxsize=1 << 14)(self._encode)
        self._masks: dict[frozenset[str], np.ndarray] = {}
        self._bags = Bags.of([template.words for template in templates], vocabulary, device)
        self._filler_words = torch.tensor(vocabulary.encode(self.fillers), dtype=torch.long, device=device)
        # The filler that each word of the vocabulary is, or -1.
        self.filler_of_word = torch.tensor(
            [self._filler_numbers.get(w, -1) for w in vocabulary.words], device=device
        )
        allowed = [[filler in self._options[hole] for filler in self.fillers] for hole in holes]
        self._barred = torch.where(
            torch.tensor(allowed, dtype=torch.bool, device=device), 0.0, _LEFT_OUT
        ).view(len(holes), len(self.fillers))
        counts = [[template.holes.count(hole) for template in templates] for hole in holes]
        self._hole_counts = torch.tensor(counts, dtype=torch.float, device=device).view(
            len(holes), len(templates)
        )

    def _encode(self, choice: Choice) -> tuple[int, tuple[int, ...]] | None:
        """A candidate's template, and its fillers' places among the H × F scores. Other choices have none."""
        pairs = list(zip(choice.template.holes, choice.fillers, strict=True))
        if choice.template not in self._template_numbers or any(f not in self._options[h] for h, f in pairs):
            return None
        cells = (
            self.holes[hole] * len(self.fillers) + self._filler_numbers[filler] for hole, filler in pairs
        )
        return self._template_numbers[choice.template], tuple(cells)

    def score(self, state: Tensor, table: Tensor) -> Scores:
        """Match the states [R, d] with the candidates, embedded by `table` [V, d]."""
        fillers = (state @ table[self._filler_words].T)[:, None]
        if any(self._turns):
            # Each later hole of a type reads the state rotated, or it would take the first one's filler.
            states = torch.stack([state.roll(turn, 1) for turn in self._turns], 1)
            fillers = states @ table[self._filler_words].T
        templates = state @ position_encode(table, self._bags).T
        return Scores(templates, fillers + self._barred)

    def fillable(self, scores: Scores, decisions: Sequence[Decision]) -> Scores:
        """Leave out the candidates that need something that is not at hand."""
        missing = torch.from_numpy(np.stack([self._missing(decision.at_hand) for decision in decisions]))
        templates, fillers = missing.to(scores.templates.device).tensor_split([len(self.templates)], dim=1)
        return Scores(
            scores.templates.masked_fill(templates, _LEFT_OUT),
            scores.fillers.masked_fill(fillers[:, None], _LEFT_OUT),
        )

    def _missing(self, at_hand: frozenset[str]) -> np.ndarray:
        if at_hand not in self._masks:
            templates = [not template.needs <= at_hand for template in self.templates]
            fillers = [
                filler not in at_hand and bool(PLACEHOLDER.fullmatch(filler)) for filler in self.fillers
            ]
            self._masks[at_hand] = np.array(templates + fillers)
        return self._masks[at_hand]

    def log_total(self, scores: Scores) -> Tensor:
        """[R]: the log of the softmax's denominator."""
        return _log_sum_exp(scores.templates + _log_sum_exp(scores.fillers) @ self._hole_counts)

    def loss(self, scores: Scores, decisions: Sequence[Decision]) -> Tensor:
        """The summed cross-entropy of giving any right reply, over the decisions that have a possible one."""
        width = max(len(decision.right) for decision in decisions)
        places: list[int] = []  # of each right reply, among R × width
        templates: list[int] = []
        owners: list[int] = []  # for each filler, its right reply
        cells: list[int] = []
        for row, decision in enumerate(decisions):
            for place, code in enumerate(map(self._code, decision.right), row * width):
                if code:
                    owners += [len(places)] * len(code[1])
                    cells += code[1]
                    places.append(place)
                    templates.append(code[0])
        device = scores.templates.device
        at, template, owner, cell = (
            torch.from_numpy(np.array(numbers, dtype=np.int64)).to(device)
            for numbers in (places, templates, owners, cells)
        )
        rows = at // width
        each = scores.templates[rows, template].index_add(
            0, owner, scores.fillers.flatten(1)[rows[owner], cell]
        )
        right = (
            each.new_full((len(decisions) * width,), _LEFT_OUT)
            .index_put((at,), each)
            .view(-1, width)
            .logsumexp(1)
        )
        return (self.log_total(scores) - right)[right > _LEFT_OUT / 2].sum()

    def best(self, scores: Scores) -> list[Choice]:
        totals, picks = scores.templates, [[0]] * len(scores.templates)
        if self.holes:
            values, fillers = scores.fillers.max(2)
            totals, picks = totals + values @ self._hole_counts, fillers.tolist()
        chosen = [self.templates[number] for number in totals.argmax(1).tolist()]
        return [
            Choice(template, tuple(self.fillers[pick[self.holes[hole]]] for hole in template.holes))
            for template, pick in zip(chosen, picks, strict=True)
        ]

    def best_probabilities(self, scores: Scores) -> Tensor:
        """[R]: the probability of what `best` chooses."""
        totals = scores.templates + (scores.fillers.amax(2) @ self._hole_counts if self.holes else 0)
        return (totals.amax(1) - self.log_total(scores)).exp().clamp(max=1)

    def ranking(self, scores: Scores, row: int, count: int) -> list[tuple[Choice, float]]:
        """One decision's likeliest candidates with their probabilities, best first."""
        one = Scores(scores.templates[row : row + 1], scores.fillers[row : row + 1])
        log_total = float(self.log_total(one))
        values, fillers = (part.tolist() for part in one.fillers[0].topk(min(count, len(self.fillers))))
        ranked: list[tuple[float, Choice]] = []
        for template, score in zip(self.templates, one.templates[0].tolist(), strict=True):
            beam: list[tuple[float, tuple[str, ...]]] = [(score, ())]
            for hole in (self.holes[hole] for hole in template.holes):
                pairs = product(beam, zip(values[hole], fillers[hole], strict=True))
                grown = ((total + value, (*so_far, self.fillers[f])) for (total, so_far), (value, f) in pairs)
                beam = heapq.nlargest(count, grown, key=lambda entry: entry[0])
            ranked += [(total, Choice(template, picked)) for total, picked in beam if total > _LEFT_OUT / 2]
        best = heapq.nlargest(count, ranked, key=lambda entry: entry[0])
        return [(choice, min(1.0, math.exp(total - log_total))) for total, choice in best]


def _log_sum_exp(scores: Tensor) -> Tensor:
    """Over the last axis. `torch.logsumexp` is several times slower where most entries underflow."""
    if scores.shape[-1] == 0:
        return scores.sum(-1)
    top = scores.argmax(-1, keepdim=True)
    return (scores.gather(-1, top) - scores.log_softmax(-1).gather(-1, top)).squeeze(-1)
