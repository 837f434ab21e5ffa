"""Episodes as tensors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor

from dqchat.engine.restaurant.entities import Sentence
from dqchat.engine.restaurant.episodes import Episode
from dqchat.engine.restaurant.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Bags:
    """S sentences, with their N words laid end to end."""

    words: Tensor  # [N]
    sentence: Tensor  # [N] the sentence that each word is in
    position: Tensor  # [N] j / J, for word j of J
    starts: Tensor  # [S]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], vocabulary: Vocabulary, device: torch.device) -> "Bags":
        return cls(*(torch.from_numpy(array).to(device) for array in vocabulary.lay_out(sentences)))


@dataclass(frozen=True, slots=True)
class Batch:
    """B episodes, padded to M memories and D decisions. Each distinct sentence is embedded once."""

    episodes: Sequence[Episode]
    sentences: Bags
    query_count: int  # the queries come first among the sentences
    memories: Tensor  # [B, M] sentence numbers
    queries: Tensor  # [B, D] sentence numbers
    visible: Tensor  # [B, D] how many memories each decision may read
    real: Tensor  # [B, D] false for padding

    @classmethod
    def of(cls, episodes: Sequence[Episode], vocabulary: Vocabulary, device: torch.device) -> "Batch":
        numbers: dict[Sentence, int] = defaultdict(count().__next__)
        queries = [[numbers[d.query] for d in e.decisions] for e in episodes]
        query_count = len(numbers)
        memories = [list(map(numbers.__getitem__, e.memories)) for e in episodes]
        visible = _padded([[d.visible for d in e.decisions] for e in episodes], -1, device)
        return cls(
            episodes=episodes,
            sentences=Bags.of(list(numbers), vocabulary, device),
            query_count=query_count,
            memories=_padded(memories, 0, device),
            queries=_padded(queries, 0, device),
            visible=visible.clamp(min=0),
            real=visible >= 0,
        )


def _padded(rows: list[list[int]], padding: int, device: torch.device) -> Tensor:
    array = np.full((len(rows), max(1, *map(len, rows))), padding, dtype=np.int64)
    for number, row in enumerate(rows):
        array[number, : len(row)] = row
    return torch.from_numpy(array).to(device)


def by_length(episodes: Sequence[Episode], size: int, cells: int = 2_000_000) -> Iterator[list[int]]:
    """Episode numbers in groups of like length, each with at most `cells` attention weights a hop."""
    group: list[int] = []
    for number in sorted(range(len(episodes)), key=lambda n: len(episodes[n].memories)):
        if group and (len(group) == size or len(group) * len(episodes[number].memories) ** 2 > cells):
            yield group
            group = []
        group.append(number)
    if group:
        yield group
