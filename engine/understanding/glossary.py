"""All that a table's columns and values may be called, and where a turn comes close to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from math import log
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from dqchat.engine.language.tokens import split_words
from dqchat.engine.understanding.relations import ROWS
from dqchat.engine.understanding.vocabulary import Floats, Vocabulary, unit
from dqchat.kb.domain import Column
from dqchat.kb.query import Value
from dqchat.kb.search import Catalog

Taught = Mapping[str, tuple[str, Value]]  # a user's own words, each with its column's key and its value
Source = Literal["table", "synonym", "taught", "alias"]

MAX_LOOSE_VALUES = 1000  # in a larger column, a value is found only by its whole words
MAX_TEXTS = 5000  # a text column with more different cells is not searched
MAX_SHARERS = 60  # a word that more values hold points to none of them
PROSE_WORDS = 6
LONGEST_PHRASE, LONGEST_LOOSE_PHRASE = 12, 3  # in words
MAX_GUESSES = 3  # for one column, of values that are not spelled out
FEW_VALUES = 10
CLOSE_SPELLING, CLOSE_MEANING, CLOSE_MEANING_AMONG_FEW, LEAST_COVER = 78, 0.35, 0.24, 0.25
RARE = 0.8  # the weight of a word that is not among the few hundred commonest


class Entry(NamedTuple):
    column: str
    value: Value
    words: tuple[str, ...]
    source: Source = "table"
    lacking: bool = False


class Likeness(NamedTuple):
    """How the words from `start` up to `end` resemble an entry. Each measure is from 0 to 1."""

    entry: Entry
    start: int
    end: int
    spelling: float
    cover: float  # the share of the entry's words that were said, by their rarity
    shortened: float  # "SF" for San Francisco, or "large" for L
    meaning: float

    @property
    def strength(self) -> float:
        spelling = self.spelling**2 * (self.spelling >= CLOSE_SPELLING / 100)
        return max(
            spelling, 0.4 * bool(self.cover) + 0.5 * self.cover, 0.6 * self.shortened, 0.85 * self.meaning
        )


class Glossary:
    def __init__(self, catalog: Catalog, lang: str, vocabulary: Vocabulary | None, taught: Taught) -> None:
        """Without a vocabulary, only `exact` finds anything."""
        self.lang = lang
        self.vocabulary = vocabulary
        self.domain = domain = catalog.domain.worded(lang)
        rows = Column(kind="category", key=ROWS, label=domain.thing)
        self.columns = domain.slots | domain.facts | {ROWS: rows}
        self._meaning = lru_cache(maxsize=4096)(self._word_meaning)
        self.unit_naming = cache(lambda unit: self.naming([unit]))
        self.entries: list[Entry] = []
        self._loose: list[Entry] = []
        for key, column in self.columns.items():
            entries = list(self._entries(column, _values(catalog, column)))
            self.entries += entries
            self._loose += entries if len(entries) <= MAX_LOOSE_VALUES and key != ROWS else []
        for words, (key, value) in taught.items():
            if key in self.columns:
                self.entries.append(Entry(key, value, content_words(words), "taught"))
        self.valued = {entry.column for entry in self.entries}
        self._spelled: dict[str, list[Entry]] = defaultdict(list)
        self._holding: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._spelled["".join(entry.words)].append(entry)
            for word in entry.words if entry.source == "table" and len(entry.words) > 1 else ():
                self._holding[word].append(entry)
        self._spellings = ["".join(entry.words) for entry in self._loose]
        self._by_initial: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._loose:
            if entry.source == "table" and not entry.lacking:
                self._by_initial[entry.words[0][0]].append(entry)
        self._names = [(key, name) for key, column in self.columns.items() for name in _names(column)]
        if vocabulary:
            self._meant = [entry for entries in self._by_initial.values() for entry in entries]
            keys = np.array([entry.column for entry in self._meant])
            self._meant_by_column = [np.flatnonzero(keys == key) for key in dict.fromkeys(keys)]
            self._meanings = self._phrase_meanings(entry.words for entry in self._meant)
            self._name_meanings = self._phrase_meanings(name for _, name in self._names)

    def exact(self, words: Sequence[str]) -> Iterator[tuple[Entry, int, int]]:
        for (start, end), phrase in _phrases(words, LONGEST_PHRASE).items():
            yield from ((entry, start, end) for entry in self._spelled.get("".join(phrase), ()))

    def likenesses(self, words: Sequence[str]) -> list[Likeness]:
        """The entries that some of the words resemble in any way."""
        phrases = _phrases(words, LONGEST_LOOSE_PHRASE)
        spans, spellings = list(phrases), ["".join(phrase) for phrase in phrases.values()]
        found = [*self.exact(words), *self._partial(words)]
        close = process.cdist(spellings, self._spellings, scorer=fuzz.ratio, score_cutoff=CLOSE_SPELLING)
        for entry in np.flatnonzero(close.any(axis=0)):
            found.append((self._loose[entry], *spans[close[:, entry].argmax()]))
        for span, spelling in zip(spans, spellings, strict=True):
            for other in self._by_initial.get(spelling[0], ()) if span[1] - span[0] == 1 else ():
                if self._shortened(spelling, other.words):
                    found.append((other, *span))
        if spans and self._meant:
            # A longer phrase must do better than its parts, or common words would cling to every span.
            lengths = np.array([[end - start] for start, end in spans])
            near = self._phrase_meanings(phrases.values()) @ self._meanings.T - 0.03 * (lengths - 1)
            best = near.max(axis=0)
            for places in self._meant_by_column:
                least = CLOSE_MEANING if len(places) > FEW_VALUES else CLOSE_MEANING_AMONG_FEW
                for entry in places[np.argsort(-best[places])[:MAX_GUESSES]]:
                    if best[entry] > least:
                        found.append((self._meant[entry], *spans[near[:, entry].argmax()]))
        return [self._measured(words, *place) for place in dict.fromkeys(found)]

    def naming(self, words: Sequence[str]) -> dict[str, Floats]:
        """For each column, how nearly each word names it: 1 within one of its own names."""
        naming = {key: np.zeros(len(words), np.float32) for key in self.columns}
        phrases = _phrases(words, 4)
        if not phrases or not self._names:
            return naming
        spans, spellings = list(phrases), ["".join(phrase) for phrase in phrases.values()]
        names = ["".join(name) for _, name in self._names]
        near = process.cdist(spellings, names, scorer=fuzz.ratio, score_cutoff=84) / 100
        singles = [place for place, (start, end) in enumerate(spans) if end - start == 1]
        meanings = np.stack([self._meaning(words[spans[place][0]]) for place in singles])
        meanings[[spellings[place][0].isdecimal() for place in singles]] = 0  # or 2 would name "number of"
        near[singles] = np.maximum(near[singles], 0.9 * meanings @ self._name_meanings.T)
        for place, name in zip(*np.nonzero(near > 0.15), strict=True):
            strengths = naming[self._names[name][0]][slice(*spans[place])]
            np.maximum(strengths, near[place, name], out=strengths)
        return naming

    def _entries(self, column: Column, values: Iterable[Value]) -> Iterator[Entry]:
        own = {content_words(str(value)): Entry(column.key, value, ()) for value in values}
        for word, level in column.levels.items():
            if level.single is not None and column.kind == "category" and content_words(word) in own:
                is_own = content_words(word) == content_words(str(level.single))
                own[content_words(word)] = Entry(
                    column.key, level.single, (), "table" if is_own else "synonym"
                )
        for other in column.others if own else ():
            own.setdefault(content_words(other), Entry(column.key, other, (), lacking=True))
        listed = {words: entry._replace(words=words) for words, entry in own.items()}
        for group in column.synonyms:
            phrases = [content_words(phrase) for phrase in group]
            members = [own[phrase] for phrase in phrases if phrase in own]
            for meant in sorted(members, key=lambda entry: entry.lacking)[:1]:
                for phrase in phrases:
                    if phrase not in own or (own[phrase].lacking and own[phrase] != meant):
                        listed[phrase] = meant._replace(words=phrase, source="synonym")
        aliases = self.vocabulary.aliases if self.vocabulary and column.key != ROWS else {}
        for words, entry in own.items():
            for phrase in map(content_words, aliases.get(" ".join(words), ())):
                # The domain knows best what it lacks: "Malaysian food" is then no way to say Thai.
                if not any(own.get((word,), entry).lacking for word in phrase) or entry.lacking:
                    listed.setdefault(phrase, entry._replace(words=phrase, source="alias"))
        return (entry for entry in listed.values() if entry.words)

    def _partial(self, words: Sequence[str]) -> Iterator[tuple[Entry, int, int]]:
        """Values of which some words were said, such as a surname, each with the widest run of them."""
        telling = [word for word in dict.fromkeys(words) if word in self._holding and self._is_rare(word)]
        rarest = sorted((self._holding[word] for word in telling), key=len)
        sharers = dict.fromkeys(entry for entries in rarest for entry in entries[:MAX_SHARERS])
        for entry in list(sharers)[: 2 * MAX_SHARERS]:
            runs: list[list[int]] = []
            for place in (place for place, word in enumerate(words) if word in entry.words):
                if runs and place - runs[-1][-1] <= 2:
                    runs[-1].append(place)
                else:
                    runs.append([place])
            cover, run = max((self._cover([words[place] for place in run], entry), run) for run in runs)
            if cover >= LEAST_COVER:
                yield entry, run[0], run[-1] + 1

    def _measured(self, words: Sequence[str], entry: Entry, start: int, end: int) -> Likeness:
        said = [word for word in words[start:end] if _is_content(word)]
        spelling = fuzz.ratio("".join(said), "".join(entry.words)) / 100
        if spelling == 1:
            return Likeness(entry, start, end, 1, 1, 0, 1)
        ours, theirs = self._phrase_meanings([said, entry.words])
        shortened = self._shortened("".join(said), entry.words)
        return Likeness(
            entry, start, end, spelling, self._cover(said, entry), shortened, float(ours @ theirs)
        )

    def _cover(self, said: Sequence[str], entry: Entry) -> float:
        rarity = {word: 1 / log(2 + len(self._holding.get(word, ()))) for word in entry.words}
        return sum(share for word, share in rarity.items() if word in said) / sum(rarity.values())

    def _shortened(self, said: str, words: Sequence[str]) -> float:
        full = "".join(words)
        if len(words) > 1 and said == "".join(word[0] for word in words):
            return 1.0 if self._is_rare(said) else 0.5
        short, long = sorted((said, full), key=len)
        if len(short) > 5 or len(said) < 2 or said.isdecimal() or not self._is_rare(said):
            return 0.0
        if long.startswith(short):
            return 0.9
        return 0.6 * (
            len(short) <= 3 and short[0] == long[0] and LCSseq.similarity(short, long) == len(short)
        )

    def _is_rare(self, word: str) -> bool:
        meaning = self._meaning(word)
        return float(meaning @ meaning) > RARE**2 or len(word) > 3

    def _phrase_meanings(self, phrases: Iterable[Sequence[str]]) -> Floats:
        return unit(np.array([sum(map(self._meaning, phrase)) for phrase in phrases], np.float32))

    def _word_meaning(self, word: str) -> Floats:
        assert self.vocabulary
        return self.vocabulary.meaning(word, self.lang)


def content_words(text: str) -> tuple[str, ...]:
    return tuple(filter(_is_content, split_words(text)))


def _is_content(word: str) -> bool:
    return word not in ".,;:!?-'\"()/&|"


def _phrases(words: Sequence[str], longest: int) -> dict[tuple[int, int], list[str]]:
    """Each run of a few words by its place, without the punctuation in it."""
    places = [place for place, word in enumerate(words) if _is_content(word)]
    kept = [words[place] for place in places]
    return {
        (places[first], places[last] + 1): kept[first : last + 1]
        for first in range(len(places))
        for last in range(first, min(first + longest, len(places)))
    }


def _names(column: Column) -> set[tuple[str, ...]]:
    label = content_words(column.label)
    others = [*column.nouns, column.unit, column.currency, *(word for word in label if len(word) > 3)]
    others += ["person", "adult"] if column.kind == "people" else []
    return {label, *map(content_words, others)} - {()}


def _values(catalog: Catalog, column: Column) -> Iterable[Value]:
    """What may be said for a value of this column, numbers aside. Of prose, that is any of its words."""
    if column.key == ROWS:
        return dict.fromkeys(catalog.names) if catalog.domain.name else ()
    if column.key in catalog.domain.details:
        return ()
    if column.kind in ("category", "list"):
        return [*column.levels, *catalog.values(column.key)]
    if column.kind == "text" and len(catalog) <= MAX_TEXTS:
        texts = [content_words(str(text)) for text in catalog.values(column.key)]
        if sum(map(len, texts)) >= PROSE_WORDS * len(texts) and not any(t[0].isdecimal() for t in texts if t):
            return sorted({word for text in texts for word in text if len(word) > 3 and word.isalpha()})
    return column.levels or column.bands
