"""Which words are ordinary, and what a misspelt one stands for."""

import gzip
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dqchat.engine.language.lexicon import read_lexicon

# The shortest word that may hold one slip, a slip in its first letter, and two slips.
ONE_SLIP, FIRST_LETTER_SLIP, TWO_SLIPS = 4, 6, 8


@cache
def ordinary_words(lang: str) -> frozenset[str]:
    extra = read_lexicon(lang)["spelling"]["ordinary"]
    counts = gzip.decompress((files("spellchecker") / "resources" / f"{lang}.json.gz").read_bytes())
    # Each line holds a word and its count. To strip and fold the file whole is quicker than to parse it.
    text = (counts.translate(None, b"{}:,0123456789'\"").decode() + extra).replace("œ", "oe")
    return frozenset(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().split())


def is_ordinary(word: str, lang: str = "en") -> bool:
    """Whether a token's text is a word of the language."""
    return word in ordinary_words(lang)


class Speller:
    """Maps misspelt words onto a vocabulary of token texts."""

    def __init__(self, vocabulary: Iterable[str], lang: str = "en") -> None:
        self._lang = lang
        self._known = frozenset(vocabulary)
        self._by_start: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._by_end: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in filter(str.isalpha, self._known):
            self._by_start[word[0], len(word)].append(word)
            self._by_end[word[-3:], len(word)].append(word)
        self._nearest = lru_cache(maxsize=50_000)(self._search)

    def correct(self, word: str) -> str:
        """The nearest known word; or the word itself if it is known, ordinary, or near to none."""
        if word in self._known or len(word) < ONE_SLIP or not word.isalpha():
            return word
        return self._nearest(word)

    def _search(self, word: str) -> str:
        slips = 2 if len(word) >= TWO_SLIPS else 1
        near = _within(word, slips, self._by_start, word[0])
        if not near and len(word) >= FIRST_LETTER_SLIP:
            near = _within(word, 1, self._by_end, word[-3:])
        if not near or is_ordinary(word, self._lang):
            return word
        # Among equals, the likeliest slips keep the same letters (a swap, a doubling) or drop one.
        return min(near, key=lambda known: (near[known], set(known) != set(word), -len(known), known))


def _within(word: str, slips: int, shelves: dict[tuple[str, int], list[str]], key: str) -> dict[str, int]:
    return {
        known: int(distance)
        for length in range(len(word) - slips, len(word) + slips + 1)
        for known, distance, _ in process.extract(
            word, shelves.get((key, length), ()), scorer=OSA.distance, score_cutoff=slips, limit=None
        )
    }
