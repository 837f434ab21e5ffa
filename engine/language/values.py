"""Finding a table's values, and their synonyms, in what someone typed."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from dqchat.engine.language.spelling import Speller, is_ordinary
from dqchat.engine.language.tokens import Span, Token, split_words

T = TypeVar("T")

_JOINERS = ("-", "'")
# "sea food" is "seafood", but "me at" is not "meat".
_SHORTEST_HALF, _SHORTEST_COMPOUND = 3, 7


class ValueIndex(Generic[T]):
    """Phrases and their meanings, matched in any case and with any accents, hyphens and apostrophes."""

    def __init__(self, lang: str = "en") -> None:
        self._lang = lang
        self._exact: dict[tuple[str, ...], tuple[T, ...]] = {}
        self._near: dict[tuple[str, ...], tuple[T, ...]] = {}
        self._words: set[str] = set()
        self._prefixes: set[tuple[str, ...]] = set()
        self._run_together: dict[str, tuple[str, ...]] = {}
        self._speller: Speller | None = None

    def add(self, phrase: str, meaning: T, *, near: bool = True) -> None:
        """With `near=False`, the phrase is found only where it is spelt right."""
        key = tuple(split_words(phrase))
        keys = {key}
        if not "".join(key).isalnum():
            key = tuple([word for _, word in _significant(key)])
            keys = {key, tuple([word for word in key if word[0].isalnum()]) or key}
        for key in filter(None, keys):
            self._words.update(key)
            for table in (self._exact, self._near) if near else (self._exact,):
                if meaning not in (meanings := table.get(key, ())):
                    table[key] = (*meanings, meaning)
            for length in range(1, len(key)):
                self._prefixes.add(key[:length])
            if near and len(key) > 1:
                self._run_together["".join(key)] = key
        self._speller = None

    def find(self, tokens: Sequence[Token], *, near: bool = True) -> list[Span[tuple[T, ...]]]:
        """The leftmost-longest matches, each with all its meanings.

        With `near`, misspelt phrases match too. An ordinary word is never taken for a misspelling.
        """
        placed = _significant([token.text if self.knows(token.text) else token.stem for token in tokens])
        words = [word for _, word in placed]
        respelt = list(map(self._respell, words)) if near else words
        found = []
        start = 0
        while start < len(words):
            match = self._longest(words, start, self._exact)
            if near and (guess := self._near_match(words, respelt, start)):
                match = guess if match is None or guess.end > match.end else match
            if match:
                found.append(Span(placed[start][0], placed[match.end - 1][0] + 1, match.value))
            start = match.end if match else start + 1
        return found

    def knows(self, word: str) -> bool:
        """Whether a token's text is in any of the phrases."""
        return word in self._words

    def _longest(
        self, words: list[str], start: int, table: dict[tuple[str, ...], tuple[T, ...]]
    ) -> Span[tuple[T, ...]] | None:
        best = None
        key: tuple[str, ...] = ()
        for position in range(start, len(words)):
            key += (words[position],)
            if key in table:
                best = Span(start, position + 1, table[key])
            if key not in self._prefixes:
                break
        return best

    def _near_match(self, words: list[str], respelt: list[str], start: int) -> Span[tuple[T, ...]] | None:
        word = words[start]
        if start + 1 < len(words) and (compound := (word + words[start + 1],)) in self._near:
            shorter = min(len(word), len(words[start + 1]))
            if shorter >= _SHORTEST_HALF and len(compound[0]) >= _SHORTEST_COMPOUND:
                return Span(start, start + 2, self._near[compound])
        if match := self._longest(respelt, start, self._near):
            return match
        if word in self._run_together and not is_ordinary(word, self._lang):
            return Span(start, start + 1, self._near[self._run_together[word]])
        return None

    def _respell(self, word: str) -> str:
        if self._speller is None:
            self._speller = Speller({word for key in self._near for word in key}, self._lang)
        return word if word in self._words else self._speller.correct(word)


def _significant(words: Sequence[str]) -> list[tuple[int, str]]:
    """The words with their positions, less hyphens, apostrophes and the stop in "St. Malo"."""
    return [
        (position, "and" if word == "&" else word)
        for position, word in enumerate(words)
        if word not in _JOINERS and not (word == "." and position and len(words[position - 1]) <= 2)
    ]
