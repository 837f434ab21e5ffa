"""A turn as units: single words, and the names, dates and numbers that the finders see in it.

The networks see a name's kind and never the name, so any KB works with the same weights.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dqchat.engine.language.dates import find_date_phrases, find_stays
from dqchat.engine.language.numbers import find_numbers, find_parties
from dqchat.engine.language.spelling import is_ordinary
from dqchat.engine.language.tokens import Span, Token, tokenize
from dqchat.engine.media.understanding.concepts import CITY, DATE, HOTEL, NUMBER, PARTY, STAY, WORD
from dqchat.engine.media.understanding.mending import Mender
from dqchat.engine.media.understanding.names import Names, read_words

RARE, STRANGE, CLOCK = "<rare>", "<strange>", "<clock>"
NAMESAKE = "CITY?"  # a city whose name is also an everyday word
NEGATION = "negation"
_STEM = 5
_SIZES = (0, 1, 5, 12, 29, 400)


class Unit(NamedTuple):
    kind: str
    symbol: str  # what its neighbours see of it
    details: tuple[str, ...]  # what else the networks know of it
    value: Any
    start: int  # offsets in the text
    end: int


class UnitReader:
    def __init__(
        self, language: str, vocabulary: Iterable[str], cities: Sequence[str], hotels: Sequence[str]
    ) -> None:
        words = read_words(language)
        self._language = language
        self._vocabulary = frozenset(vocabulary)
        self._negations = frozenset(words["negations"].split())
        self._stems = {word[:_STEM]: word for word in sorted(self._vocabulary, key=lambda w: (-len(w), w))}
        self._names = Names(language, self._vocabulary, cities, hotels)
        self._mender = Mender(language, self._vocabulary, words, self._names.knows)

    def read(self, text: str) -> list[Unit]:
        tokens = self._mender.mend(tokenize(text))
        taken: dict[int, Unit | None] = {}
        for span, kind in self._candidates(text, tokens):
            if not any(position in taken for position in range(span.start, span.end)):
                taken |= dict.fromkeys(range(span.start, span.end))
                taken[span.start] = self._entity(text, tokens, span, kind)
        units = (taken[i] if i in taken else self._word(text, tokens, i) for i in range(len(tokens)))
        return [unit for unit in units if unit is not None and unit.symbol != "'"]

    def _candidates(self, text: str, tokens: list[Token]) -> Iterator[tuple[Span[Any], str]]:
        """What the finders see, with those first that win an overlap."""
        names = [
            (span._replace(value=span.value.value), span.value.kind)
            for span in self._names.find(text, tokens)
        ]
        # "Hôtel des Trois Rois" and "Six-Fours" hold no number.
        yield from (
            (span, kind) for span, kind in names if kind in (CITY, HOTEL) and span.end > span.start + 1
        )
        yield from ((span, DATE) for span in find_date_phrases(tokens, self._language))
        yield from ((span, STAY) for span in find_stays(tokens, self._language))
        yield from ((span, PARTY) for span in find_parties(tokens, self._language))
        yield from names
        yield from ((span, NUMBER) for span in find_numbers(tokens, self._language))
        # "Lile" was mended to "like", but may be Lille: the tagger is shown both.
        for i, token in enumerate(tokens):
            typed = text[token.start : token.end]
            if len(typed) > 3 and typed.lower() != token.text:
                cities = [
                    span.value for span in self._names.find(typed, tokenize(typed)) if span.value.kind == CITY
                ]
                yield from ((Span(i, i + 1, city.value), CITY) for city in cities if city.value)

    def _entity(self, text: str, tokens: list[Token], span: Span[Any], kind: str) -> Unit:
        words = [token.text for token in tokens[span.start : span.end]]
        symbol, details = kind, [kind]
        if kind == CITY:
            if len(words) == 1 and words[0] in self._vocabulary:
                symbol = NAMESAKE
                details += [words[0], _case(text, tokens, span.start)]
        elif kind == NUMBER:
            details.append(f"size {sum(span.value > size for size in _SIZES)}")
            details += [" ".join(words)] if not words[0].isdecimal() and span.value <= 2 else []
        elif kind == STAY:
            details += [f"has {word}" for word in words if word.isalpha()]
        elif kind == DATE:
            if span.value.day is None and span.value.weekday is None:
                details.append(f"in {min(span.value.days_on, 2)} {span.value.follows}")
        elif kind not in (HOTEL, PARTY):
            details += [" ".join(words), f"means {span.value}"]
        start, end = tokens[span.start].start, tokens[span.end - 1].end
        return Unit(kind, symbol, tuple(details), span.value, start, end)

    def _word(self, text: str, tokens: list[Token], position: int) -> Unit:
        word, start, end = tokens[position]
        details: tuple[str, ...] = ()
        if word in self._negations:
            details = (NEGATION,)
        elif word in self._vocabulary or word == "'":
            pass
        elif not word[0].isalpha():
            word = CLOCK if word[0].isdecimal() else ","
        else:
            case, ordinary = _case(text, tokens, position), is_ordinary(word, self._language)
            # Another form of a known word, as "réserverai" is of "réserver", stands for that word.
            if ordinary and case != "capital" and len(word) > _STEM and word[:_STEM] in self._stems:
                word = self._stems[word[:_STEM]]
            else:
                word, details = RARE if ordinary else STRANGE, (case,)
        return Unit(WORD, word, details, None, start, end)


def _case(text: str, tokens: Sequence[Token], position: int) -> str:
    """A capital tells most inside a sentence that is not all capitals."""
    token = tokens[position]
    if not text[token.start : token.end].istitle():
        return "lower"
    return "opening" if position == 0 or tokens[position - 1].text in ".!?" else "capital"
