"""A network's words as numbers."""

from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dqchat.engine.restaurant.entities import PLACEHOLDER, Sentence

UNKNOWN = "<unk>"


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(dict.fromkeys([UNKNOWN, *words]))
        self.ids = {word: number for number, word in enumerate(self.words)}
        self.learned: Container[str] = self.ids  # the words that training has read as input

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.ids.get(word, 0) for word in words]

    def as_seen(self, sentence: Sentence) -> str:
        """The sentence as the network gets it: a word that it has never read means nothing to it."""
        return " ".join([word if word in self.learned else UNKNOWN for word in sentence])

    def index_free(self) -> list[int]:
        """Each word's id, with every `[LOC-n]` taken as `[LOC-1]`."""
        return self.encode(PLACEHOLDER.sub(r"[\1-1]", word) for word in self.words)

    def lay_out(self, sentences: Sequence[Sentence]) -> tuple[NDArray[Any], ...]:
        """The arrays of `batches.Bags`."""
        lengths = np.array([len(sentence) for sentence in sentences], dtype=np.int64)
        starts = lengths.cumsum() - lengths
        sentence = np.repeat(np.arange(len(sentences)), lengths)
        position = (np.arange(len(sentence)) - starts[sentence] + 1) / lengths[sentence]
        words = np.array(self.encode(chain.from_iterable(sentences)), dtype=np.int64)
        return words, sentence, position.astype(np.float32), starts
