"""Each language's words for numbers, people, dates and times, from kb/language/."""

from functools import cache
from typing import Any, Generic, TypeVar

from dqchat.engine.language.tokens import Span, Words, split_words
from dqchat.kb.errors import InputError
from dqchat.kb.files import LANGUAGES, SHIPPED, read_toml

T = TypeVar("T")


class Phrases(Generic[T]):
    """Phrases with a meaning each, looked up at a position."""

    def __init__(self, table: dict[str, T]) -> None:
        """`table` leads from lists such as "a, b c" to what they mean."""
        self.values: dict[tuple[str, ...], T] = {}
        for phrases, value in table.items():
            for phrase in filter(None, map(split_words, phrases.split(", "))):
                self.values[tuple(phrase)] = value
                # People type "d ici" and "apres demain" as often as "d'ici" and "après-demain".
                if bare := tuple(word for word in phrase if word not in "'-"):
                    self.values[bare] = value
        self._lengths: dict[str, list[int]] = {}
        for key in sorted(self.values, key=len, reverse=True):
            if len(key) not in (lengths := self._lengths.setdefault(key[0], [])):
                lengths.append(len(key))
        self.first_words = frozenset(self._lengths)
        self._longest = max(map(len, self.values), default=0)

    def __contains__(self, word: str) -> bool:
        return (word,) in self.values

    def at(self, words: Words, start: int) -> Span[T] | None:
        """The longest phrase that starts here."""
        for length in self._lengths.get(words[start], ()):
            value = self.values.get(tuple([words[i] for i in range(start, start + length)]))
            if value is not None:
                return Span(start, start + length, value)
        return None

    def before(self, words: Words, end: int) -> Span[T] | None:
        """The longest phrase that ends just before this position."""
        for start in range(max(0, end - self._longest), end):
            if words[start] in self.first_words:
                value = self.values.get(tuple([words[i] for i in range(start, end)]))
                if value is not None:
                    return Span(start, end, value)
        return None

    def skip(self, words: Words, start: int) -> int:
        """The position after the phrase that starts here, if one does."""
        found = self.at(words, start)
        return found.end if found else start


@cache
def read_lexicon(lang: str) -> dict[str, Any]:
    if lang not in LANGUAGES:
        raise InputError(f"there is no language {lang!r}; choose from {', '.join(LANGUAGES)}")
    return read_toml(SHIPPED / "language" / lang / "words.toml")


@cache
def phrases(lang: str, section: str) -> dict[str, Phrases[int]]:
    """A section's entries: each is one list, or a table from lists to numbers."""
    entries = read_lexicon(lang)[section].items()
    return {name: Phrases({entry: 0} if isinstance(entry, str) else entry) for name, entry in entries}


@cache
def named(lang: str, section: str) -> Phrases[str]:
    """All of a section's phrases, each with the name of its list."""
    return Phrases({listed: name for name, listed in read_lexicon(lang)[section].items()})
