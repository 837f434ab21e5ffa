"""Slips and text-speak, mended towards the words that the networks know."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from dqchat.engine.language.spelling import Speller, is_ordinary
from dqchat.engine.language.tokens import Token, split_words

_HELD_KEY = re.compile(r"(.)\1+")


class SpellingCorrector:
    def __init__(
        self,
        language: str,
        vocabulary: frozenset[str],
        words: Mapping[str, Any],
        is_name: Callable[[str], bool],
    ) -> None:
        self._language = language
        self._vocabulary = vocabulary
        self._is_name = is_name
        self._speller = Speller(vocabulary, language)
        self._elisions = split_words(words["elisions"])
        self._shorthand = {
            short: split_words(full)
            for full, shorts in words["shorthand"].items()
            for short in shorts.split()
        }

    def mend(self, tokens: list[Token]) -> list[Token]:
        """Where one token stands for several words, each of them has its offsets."""
        return [token._replace(text=word) for token in tokens for word in self._words(token.text)]

    def _words(self, word: str) -> list[str]:
        if word in self._shorthand:
            return self._shorthand[word]
        if word in self._vocabulary or not word.isalpha() or self._is_name(word):
            return [word]
        for elided in self._elisions:
            rest = word.removeprefix(elided)
            likely = len(rest) > 3 or rest[:1] in ("a", "e", "u")
            if (
                likely
                and len(rest) > 1
                and rest in self._vocabulary
                and not is_ordinary(word, self._language)
            ):
                return [elided if rest[0] in "aeiouhy" else elided + "e", rest]  # "jarrive", "jsuis"
        known = next((guess for guess in _guesses(word) if guess in self._vocabulary), None)
        return [known if known and not is_ordinary(word, self._language) else self._speller.correct(word)]


def _guesses(word: str) -> Iterator[str]:
    """Slips that the speller leaves: a held key ("yesss"), and a swap in a very short word ("yse")."""
    yield _HELD_KEY.sub(r"\1\1", word)
    yield _HELD_KEY.sub(r"\1", word)
    if len(word) == 3:
        yield word[0] + word[2] + word[1]
        yield word[1] + word[0] + word[2]
