"""The cities, hotels, facilities and words for prices that a turn names."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from dqchat.engine.language.spelling import is_ordinary
from dqchat.engine.language.tokens import Span, Token, split_words
from dqchat.engine.language.values import ValueIndex
from dqchat.engine.media.understanding.concepts import CITY, EXTRA, FACILITY, HOTEL, LEVEL
from dqchat.kb.files import SHIPPED, read_toml

_SECTIONS = {FACILITY: "facilities", LEVEL: "levels", EXTRA: "extras"}


class Name(NamedTuple):
    kind: str
    value: str | None  # None for a place that the KB lacks


@cache
def read_words(language: str) -> dict[str, Any]:
    return read_toml(SHIPPED / "domains" / "hotel" / f"words_{language}.toml")


@cache
def _gazetteer() -> dict[str, Any]:
    return read_toml(SHIPPED / "domains" / "hotel" / "places.toml")


def read_places() -> list[list[str]]:
    """Well-known places, each with all its names."""
    return [place.strip().split(" = ") for place in _gazetteer()["places"].split(",")]


class Names:
    def __init__(
        self, language: str, vocabulary: frozenset[str], cities: Sequence[str], hotels: Sequence[str]
    ) -> None:
        self._vocabulary = vocabulary
        self._index: ValueIndex[Name] = ValueIndex(language)
        self._hotels: ValueIndex[Name] = ValueIndex(language)
        for spelling, city in _city_spellings(cities, language).items():
            self._index.add(spelling, Name(CITY, city))
        for kind, section in _SECTIONS.items():
            for value, phrases in read_words(language)[section].items():
                for phrase in phrases.split(", "):
                    self._index.add(phrase, Name(kind, value))
        for hotel in hotels:
            self._hotels.add(hotel, Name(HOTEL, hotel))

    def knows(self, word: str) -> bool:
        return self._index.knows(word) or self._hotels.knows(word)

    def find(self, text: str, tokens: Sequence[Token]) -> list[Span[Name]]:
        """Hotels first, since their names may hold the others."""
        found = []
        for start, end, meanings in self._index.find(tokens):
            # A city may be called Spa.
            found.append(Span(start, end, meanings[0 if _is_titled(text, tokens[start]) else -1]))
        cities = {span[:2] for span in found if span.value.kind == CITY}
        named = {i for span in found for i in range(span.start, span.end)}
        hotels = []
        for start, end, meanings in self._hotels.find(tokens):
            # A hotel may be called "Sea View" or "Hotel Paris". Such words name it only with capitals.
            everyday = all(i in named or tokens[i].text in self._vocabulary for i in range(start, end))
            marked = end > 1 and _is_titled(text, tokens[start]) and _is_titled(text, tokens[end - 1])
            if (start, end) not in cities and (marked or not everyday):
                hotels.append(Span(start, end, meanings[0]))
        return hotels + found


def _is_titled(text: str, token: Token) -> bool:
    return text[token.start : token.end].istitle()


def _key(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isalnum, split_words(name)))


def _city_spellings(cities: Sequence[str], language: str) -> dict[str, str | None]:
    """Each way to name a place, and the KB's city if it has that one."""
    in_kb = {_key(city): city for city in cities}
    known: dict[tuple[str, ...], str | None] = {}
    for names in read_places():
        keys = list(map(_key, names))
        known |= dict.fromkeys(keys, next((in_kb[key] for key in keys if key in in_kb), None))
    # Boulogne-sur-Mer is Boulogne, unless another city is too.
    links = _gazetteer()["links"].split()
    heads: dict[str, list[str]] = {}
    for key, city in in_kb.items():
        if len(key) > 2 and key[1] in links and not is_ordinary(key[0], language):
            heads.setdefault(key[0], []).append(city)
    known |= {(head,): whole[0] for head, whole in heads.items() if len(whole) == 1}
    known |= in_kb
    swaps = _gazetteer()["abbreviations"]
    swaps = swaps | {short: full for full, short in swaps.items()}
    abbreviated = {tuple(swaps.get(word, word) for word in key): city for key, city in known.items()}
    return {" ".join(key): city for key, city in (abbreviated | known).items()} | {
        city: city for city in cities
    }
