"""Words as vectors: what the encoder reads of each, and what each means when it stands alone."""

import json
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from dqchat.kb.errors import InputError

Floats = NDArray[np.float32]

FORMAT = 1  # of a reader's folder, which includes what its judge is fed
TOKENIZER_FILE = "tokenizer.json"
WORDS_FILE = "words.json"
VECTORS_FILE = "words.safetensors"
MAX_PIECES = 4  # of one word: the rest of a long one says little


class Vocabulary:
    """The encoder knows English alone. A word of another language is read as a blend of its translations."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._vectors = load_file(folder / VECTORS_FILE)
        listed = json.loads((folder / WORDS_FILE).read_text(encoding="utf-8"))
        if (found := listed["format"]) != FORMAT:
            raise InputError(f"this reader has format {found}, and this dqchat reads {FORMAT}", folder)
        self.aliases: dict[str, list[str]] = listed["aliases"]  # what real people called a value
        self.pieces = lru_cache(maxsize=1 << 14)(self._pieces)
        # The tables' rows are the word pieces, then each language's whole words.
        self._rows: dict[str, dict[str, int]] = {}
        first = self._tokenizer.get_vocab_size()
        for lang, text in listed["words"].items():
            words = text.split()
            self._rows[lang] = dict(zip(words, range(first, first + len(words)), strict=True))
            first += len(words)

    def __len__(self) -> int:
        return len(self._vectors["inputs"])

    def _pieces(self, word: str, lang: str) -> list[int]:
        """The rows that `inputs` has for a folded word."""
        if lang != "en" and (row := self._rows.get(lang, {}).get(word)):
            return [row]
        if len(word) == 1 and unicodedata.category(word) == "So":
            word = unicodedata.name(word)  # the encoder has no emoji, but knows "thumbs up"
            word = "yes" if "CHECK" in word else word
        return self._tokenizer.encode(word, add_special_tokens=False).ids[:MAX_PIECES] or [0]

    def special(self, token: str) -> int:
        return self._tokenizer.token_to_id(token) or 0

    def inputs(self, rows: Sequence[int]) -> Floats:
        return self._look_up("inputs", rows)

    def meaning(self, word: str, lang: str) -> Floats:
        """A vector whose length is the word's weight: near 0 for "the", and near 1 for a rare word."""
        row = self._rows.get(lang, {}).get(word) or self._rows["en"].get(word)
        vector: Floats = self._look_up("meanings", [row] if row else self.pieces(word, "en")).mean(axis=0)
        return vector

    def _look_up(self, table: str, rows: Sequence[int]) -> Floats:
        scaled: Floats = self._vectors[table][rows] * self._vectors[f"{table}_scale"][rows, None]
        return scaled


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled
