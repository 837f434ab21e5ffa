"""Text as folded tokens that remember where they came from."""

import re
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from dqchat.kb.text import fold

T = TypeVar("T")

# Combining accents, soft hyphens and zero-width marks belong to the word that they stand in.
_LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u00ad\u200b-\u200d])*+"
_TOKEN = re.compile(
    rf"""(?<![^\W_])[^\W_]++(?:_++[^\W_]++)++                      # an_identifier_2
    | {_LETTERS}(?:['’‘`´](?:s|t|d|m|ll|re|ve|clock|hui)\b)?       # a word, with its contraction
    | \d++(?:[.,:/]\d++)*+                                         # 1,200  19:30  3/5/2027
    | [^\s\ufe0f]                                                  # a symbol, less its emoji selector""",
    re.VERBOSE | re.IGNORECASE,
)


class Token(NamedTuple):
    """Folded text, with its offsets in the original."""

    text: str
    start: int
    end: int

    @property
    def stem(self) -> str:
        """The text without a final "'s", as in "Friday's fine"."""
        return self.text.removesuffix("s") if self.end - self.start > len(self.text) else self.text


class Span(NamedTuple, Generic[T]):
    """What the tokens from `start` up to, but not including, `end` stand for."""

    start: int
    end: int
    value: T


def tokenize(text: str) -> list[Token]:
    """Words, numerals and single symbols.

    A contraction loses its apostrophe, so "don't" and "dont" are one and the same token. A French elision
    is split ("l", "'", "hotel"), and so are digits from letters ("7", "pm").
    """
    tokens = []
    for match in _TOKEN.finditer(text):
        if word := _spelling(match[0]):
            tokens.append(Token(word, *match.span()))
    return tokens


def split_words(text: str) -> list[str]:
    """The texts of `tokenize(text)`, for callers that need no offsets."""
    return [word for piece in _TOKEN.findall(text) if (word := _spelling(piece))]


def _spelling(piece: str) -> str:
    if piece.isascii() and piece.isalnum():
        return piece.lower()
    folded = fold(piece).replace(" ", "")
    return folded if len(folded) == 1 else folded.replace("'", "")


class Words(dict[int, str]):
    """Token texts by position, and "" beyond either end, so that a grammar may look around freely."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(enumerate([token.text for token in tokens]))

    def __missing__(self, position: int) -> str:
        return ""


def scan(starts: Sequence[int], read: Callable[[int], Span[T] | None]) -> list[Span[T]]:
    """What `read` finds at these rising positions, leftmost first and without overlaps."""
    found: list[Span[T]] = []
    for start in starts:
        free = found[-1].end if found else 0
        if start >= free and (span := read(start)) is not None and span.start >= free:
            found.append(span)
    return found
