"""Episodes as tensors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from dqchat.engine.restaurant.entities import PLACEHOLDER, Sentence
from dqchat.engine.restaurant.episodes import Episode

UNKNOWN = "<unk>"


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(dict.fromkeys([UNKNOWN, *words]))
        self.ids = {word: number for number, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.ids.get(word, 0) for word in words]

    def index_free(self) -> list[int]:
        """Each word's id, with every `[LOC-n]` taken as `[LOC-1]`."""
        return self.encode(PLACEHOLDER.sub(r"[\1-1]", word) for word in self.words)


@dataclass(frozen=True, slots=True)
class Bags:
    """S sentences, with their N words laid end to end."""

    words: Tensor  # [N]
    sentence: Tensor  # [N] the sentence that each word is in
    position: Tensor  # [N] j / J, for word j of J
    starts: Tensor  # [S]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], vocabulary: Vocabulary, device: torch.device) -> "Bags":
        lengths = np.array([len(sentence) for sentence in sentences], dtype=np.int64)
        starts = lengths.cumsum() - lengths
        sentence = np.repeat(np.arange(len(sentences)), lengths)
        position = (np.arange(len(sentence)) - starts[sentence] + 1) / lengths[sentence]
        words = np.array(vocabulary.encode(chain.from_iterable(sentences)), dtype=np.int64)
        arrays = (words, sentence, position.astype(np.float32), starts)
        return cls(*(torch.from_numpy(array).to(device) for array in arrays))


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
        numbers: dict[Sentence, int] = {}
        queries = [[numbers.setdefault(d.query, len(numbers)) for d in e.decisions] for e in episodes]
        query_count = len(numbers)
        memories = [[numbers.setdefault(m, len(numbers)) for m in e.memories] for e in episodes]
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
