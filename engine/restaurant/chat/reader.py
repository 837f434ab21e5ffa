"""A typed turn as words and entities: the first half of delexicalization, for real people's wording."""

import copy
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from dqchat.engine.language.date_phrases import DatePhrase
from dqchat.engine.language.dates import find_date_phrases, place
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.spelling import Speller, is_ordinary
from dqchat.engine.language.times import find_times
from dqchat.engine.language.tokens import Span, Token, split_words, tokenize
from dqchat.engine.language.values import ValueIndex
from dqchat.engine.restaurant.chat.bands import MiddleBand
from dqchat.engine.restaurant.chat.comparisons import comparison_sign
from dqchat.engine.restaurant.chat.generation.phrasebook import columns_without_phrases
from dqchat.engine.restaurant.chat.state import INVALID
from dqchat.engine.restaurant.entities import NAME, Entity, Pieces
from dqchat.engine.restaurant.vocabulary import UNKNOWN, Vocabulary
from dqchat.kb.catalog import Catalog, number_text
from dqchat.kb.domain import Column
from dqchat.kb.text import fold

OR = "<or>"  # between the readings of one phrase, as in `nice <or> [LOC-1]`
STRANGE = "<strange>"  # a word that is neither known nor ordinary, or that is written like a name
EMPTY = "<empty>"
ABSENT = "<absent>"  # follows a value that the table lacks
NEAR_NAMES = 5_000  # in a longer list, almost any slip is near some name
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly")
_ARTICLES = ("the", "a", "an")


def noun_mark(key: str) -> str:
    return f"<noun:{key}>"


def plain_words(vocabulary: Vocabulary) -> list[str]:
    """The words that a user can type, as against placeholders and the memory's own marks."""
    return [word for word in vocabulary.words if word.isalpha() or len(word) == 1]


_Readings = Sequence[str | Entity]  # of one phrase


class _Meaning(NamedTuple):
    entity: Entity
    standing: int  # lower wins: 0 as the table spells it, 1 by another name, 2 not in the table


class Reader:
    def __init__(
        self,
        catalog: Catalog,
        words: Collection[str],
        today: date,
        taught: Mapping[str, Entity] | None = None,
    ) -> None:
        """`words` are the plain words that the network knows; `taught` are a user's own names for values."""
        self._today = today
        self._words = frozenset(words)
        self._speller = Speller(self._words)
        self._kinds = {slot.kind for slot in catalog.domain.slots.values()}
        self._index: ValueIndex[_Meaning] = ValueIndex()
        self._absent: set[Entity] = set()
        self._middles: list[MiddleBand] = []
        for key, slot in catalog.domain.search.items():
            if slot.kind == "category":
                self._add_category(slot, catalog.values(key))
        self._add_names(dict.fromkeys(catalog.names), catalog.domain.thing)
        self._nouns: ValueIndex[str] = ValueIndex()
        for column in columns_without_phrases(catalog.domain):
            for noun in (column.label, column.key.replace("_", " "), *column.nouns):
                for form in (noun, f"{noun}s", noun.removesuffix("s")):
                    self._nouns.add(form, noun_mark(column.key))
        for phrase, entity in (taught or {}).items():
            self._index.add(phrase, _Meaning(entity, -1))

    def on(self, today: date) -> "Reader":
        """The same reader on another day."""
        twin = copy.copy(self)
        twin._today = today
        return twin

    def _add_category(self, slot: Column, values: Collection[str]) -> None:
        def add(phrase: str, value: str, standing: int) -> None:
            self._index.add(phrase, _Meaning(Entity(slot.tag, value), standing))

        in_table = {fold(value): value for value in values}
        others = {fold(value): value for value in slot.others}
        for value in values:
            add(value, value, 0)
        for value in slot.others:
            add(value, value, 2)
        self._absent.update(Entity(slot.tag, value) for key, value in others.items() if key not in in_table)
        if len(slot.bands) == 3 and fold(slot.bands[1]) in in_table:
            self._middles.append(MiddleBand(slot, Entity(slot.tag, in_table[fold(slot.bands[1])])))
        for group in slot.synonyms:
            for known, standing in ((in_table, 1), (others, 2)):
                if value := next((known[word] for word in map(fold, group) if word in known), ""):
                    for phrase in group:
                        add(phrase, value, standing)
        # "Asian" will do for "Asian oriental", as long as it can mean nothing else in this column.
        parts = {value: set(split_words(value)) for value in values}
        uses = Counter(word for words in parts.values() for word in words)
        for value, words in parts.items():
            for word in words if len(words) > 1 else ():
                distinctive = word in others or not is_ordinary(word)
                if uses[word] == 1 and len(word) > 3 and word not in self._words and distinctive:
                    add(word, value, 1)

    def _add_names(self, names: Collection[str], thing: str) -> None:
        near = len(names) <= NEAR_NAMES
        for name in names:
            self._index.add(name, _Meaning(Entity(NAME, name), 0), near=near)
            first, _, rest = name.lower().partition(" ")
            short = (rest if first in _ARTICLES else name.lower()).removesuffix(f" {thing}")
            if short != name.lower():
                self._index.add(short, _Meaning(Entity(NAME, name), 2), near=near)

    def read(self, text: str) -> Pieces:
        tokens = tokenize(text)
        readings: dict[tuple[int, int], list[str | Entity]] = {}
        for start, end, found in self._spans(tokens, text):
            readings.setdefault((start, end), []).extend(found)
        longest: dict[int, int] = {}
        taken: set[int] = set()
        for start, end in sorted(readings, key=lambda span: span[0] - span[1]):
            if taken.isdisjoint(range(start, end)):
                longest[start] = end
                taken.update(range(start, end))
        pieces: list[str | Entity] = []
        for position, token in enumerate(tokens):
            if position in longest:
                for number, reading in enumerate(dict.fromkeys(readings[position, longest[position]])):
                    pieces += [OR] * bool(number) + (
                        reading.split() if isinstance(reading, str) else [reading]
                    )
                    pieces += [ABSENT] * (reading in self._absent)
            elif position not in taken:
                word = self._word(token.text, like_a_name=_like_a_name(tokens, position, text))
                if pieces[-2:] != [word, word]:  # "!!!!!!" says no more than "!!"
                    pieces.append(word)
        return tuple(pieces) or (EMPTY,)

    def _spans(self, tokens: list[Token], text: str) -> Iterator[Span[_Readings]]:
        for start, end, meanings in self._index.find(tokens):
            best = min(meaning.standing for meaning in meanings)
            # One reading for each type; and a value of the table outranks one that it lacks.
            kept = {
                m.entity.tag: m.entity
                for m in sorted(meanings, key=lambda m: -m.standing)
                if m.standing <= max(best, 1)
            }
            words = [token.text for token in tokens[start:end]]
            if words in (["$"], ["€"], ["£"]) and any(
                t.text[0].isdigit() for t in tokens[max(start - 1, 0) : end + 1]
            ):
                continue  # an amount of money, not a price range
            everyday = best >= 0 and self._words.issuperset(words) and (len(words) == 1 or best != 1)
            if everyday and not text.istitle() and _like_a_name(tokens, start, text):
                everyday = False
            yield Span(start, end, [*([" ".join(words)] if everyday else []), *kept.values()])
        for middle in self._middles:
            yield from (Span[_Readings](start, end, [middle.entity]) for start, end in middle.find(tokens))
        yield from (Span[_Readings](start, end, marks) for start, end, marks in self._nouns.find(tokens))
        taken: set[int] = set()
        for span in self._quantities(tokens):
            if taken.isdisjoint(positions := range(span.start, span.end)):
                taken.update(positions)
                yield span

    def _quantities(self, tokens: list[Token]) -> Iterator[Span[_Readings]]:
        """Dates, times and numbers, in the order in which they may claim a word."""
        day: date | None = None
        for start, end, phrase in find_date_phrases(tokens) if "date" in self._kinds else ():
            # "The last Saturday in May, the 29th" says one date twice. Otherwise each stands on its own.
            if day is None or phrase != DatePhrase(day.day):
                day = place(phrase, self._today)
            yield Span(start, end, [Entity("DATE", str(day) if day and day >= self._today else INVALID)])
        counts = [*(find_parties(tokens) if "people" in self._kinds else ()), *find_numbers(tokens)]
        numbers = {
            (start, end): Entity("NUM", self._sign(tokens, start, end) + number_text(count))
            for start, end, count in counts
        }
        for start, end, clock in find_times(tokens) if "time" in self._kinds else ():
            readings: list[str | Entity] = [Entity("TIME", f"{clock:%H:%M}" if clock else INVALID)]
            if (start, end) in numbers:  # "around 7" may count people
                readings.append(numbers[start, end])
            yield Span(start, end, readings)
        yield from (Span[_Readings](start, end, [entity]) for (start, end), entity in numbers.items())

    def _sign(self, tokens: list[Token], start: int, end: int) -> str:
        return (
            comparison_sign([token.text for token in tokens], start, end) if "number" in self._kinds else ""
        )

    def _word(self, typed: str, *, like_a_name: bool) -> str:
        word = self._speller.correct(typed)
        if word in self._words:
            return word
        stems = (word.removesuffix(ending) + restored for ending in _ENDINGS for restored in ("", "e"))
        if stem := next((stem for stem in stems if len(stem) > 3 and stem in self._words), None):
            return stem
        return STRANGE if word.isalpha() and (like_a_name or not is_ordinary(word)) else UNKNOWN


def _like_a_name(tokens: list[Token], position: int, text: str) -> bool:
    """Whether a word has a capital that it does not owe to opening a sentence."""
    token = tokens[position]
    return position > 0 and tokens[position - 1].text not in ".!?" and text[token.start : token.end].istitle()
