"""A turn as units: single words, and the names, dates and numbers that the finders see in it.

The networks see a name's kind and never the name, so any KB works with the same weights.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from dqchat.engine.language.dates import find_date_phrases, find_stays
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.spelling import is_ordinary
from dqchat.engine.language.tokens import Span, Token, split_words, tokenize
from dqchat.engine.media.understanding.concepts import CITY, DATE, HOTEL, NUMBER, PARTY, STAY, WORD
from dqchat.engine.media.understanding.mending import SpellingCorrector
from dqchat.engine.media.understanding.names import Names, read_words

RARE, STRANGE, CLOCK = "<rare>", "<strange>", "<clock>"
NAMESAKE = "CITY?"  # a city whose name is also an everyday word
SLIP = "<slip>"  # a slip that is as near to a city as to an everyday word
_STEM = 5
_SIZES = (0, 1, 5, 12, 29, 400)


class Unit(NamedTuple):
    kind: str
    symbol: str  # what its neighbours see of it
    details: tuple[str, ...]  # what else the networks know of it
    value: Any
    start: int  # offsets in the text
    end: int
    cue: str | None = None  # the class of a word that steers others, such as "under" or "negation"


class UnitReader:
    def __init__(
        self, language: str, vocabulary: Iterable[str], cities: Sequence[str], hotels: Sequence[str]
    ) -> None:
        words = read_words(language)
        self._language = language
        self._vocabulary = frozenset(vocabulary)
        self._cues = {word: cue for cue, listed in words["cues"].items() for word in split_words(listed)}
        self._stems = {word[:_STEM]: word for word in sorted(self._vocabulary, key=lambda w: (-len(w), w))}
        self._names = Names(language, self._vocabulary, cities, hotels)
        self._mender = SpellingCorrector(
            language, self._vocabulary.union(self._cues), words, self._names.knows
        )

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
            (Span(span.start, span.end, span.value.value), span.value.kind)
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
        numbers = find_numbers(tokens, self._language)
        for first, second in pairwise(numbers if self._language == "en" else ()):
            spelt = (
                first.end == second.start
                and tokens[first.start].text.isalpha()
                and tokens[first.end].text.isalpha()
            )
            if spelt and first.value < 10 and 20 <= second.value < 100:  # "two fifty"
                yield Span(first.start, second.end, 100 * first.value + second.value), NUMBER
        yield from ((span, NUMBER) for span in numbers)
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
                as_typed = split_words(text[tokens[span.start].start : tokens[span.start].end]) == words
                details += [words[0] if as_typed else SLIP, _case(text, tokens, span.start)]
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
        cue = self._cues.get(word)
        if word not in self._vocabulary and word != "'" and not word[0].isalpha():
            word = CLOCK if word[0].isdecimal() else ","
        elif word not in self._vocabulary and word != "'":
            case, ordinary = _case(text, tokens, position), is_ordinary(word, self._language)
            # Another form of a known word, as "réserverai" is of "réserver", stands for that word.
            if ordinary and case != "capital" and 0 < len(word) - _STEM < 7 and word[:_STEM] in self._stems:
                word = self._stems[word[:_STEM]]
                cue = cue or self._cues.get(word)
            else:
                word, details = RARE if ordinary else STRANGE, (case,)
        return Unit(WORD, word, details, None, start, end, cue)


def _case(text: str, tokens: Sequence[Token], position: int) -> str:
    """A capital tells most inside a sentence that is not all capitals."""
    token = tokens[position]
    if not text[token.start : token.end].istitle():
        return "lower"
    return "opening" if position == 0 or tokens[position - 1].text in ".!?" else "capital"
