"""Numbers in digits or words."""

import re
from collections.abc import Sequence
from functools import cache

from dqchat.engine.language.lexicon import Phrases, phrases
from dqchat.engine.language.tokens import Span, Token, Words, scan

_NUMERAL = re.compile(r"(\d{1,9})(?:([.,])(\d{1,3}))?")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{3}){1,2}")


def find_numbers(tokens: Sequence[Token], lang: str = "en") -> list[Span[float]]:
    """Every number, but not the pronoun in "that one", the article in "un hôtel", or "3rd"."""
    openers = number_openers(lang)
    starts = [i for i, token in enumerate(tokens) if token.text in openers or token.text[0].isdecimal()]
    if not starts:
        return []
    words = Words(tokens)
    suffixes = phrases(lang, "dates")["ordinal_suffix"]

    def read(start: int) -> Span[float] | None:
        number = read_number(words, start, lang)
        if number is None or _is_pronoun(words, number, lang):
            return None
        end = number.end
        touches = end < len(tokens) and tokens[end].start == tokens[end - 1].end
        if touches and words[end] in suffixes:
            return None
        if lang == "fr" and len(words[start]) == 1 and re.fullmatch(r"\d00", words[end]) and end == start + 1:
            return Span(start, end + 1, number.value * 1000 + int(words[end]))
        return number

    return scan(starts, read)


def read_number(words: Words, start: int, lang: str) -> Span[float] | None:
    """The number that starts here, whatever stands around it."""
    word = words[start]
    lexicon = phrases(lang, "numbers")
    if word[:1].isdecimal():
        if _GROUPED.fullmatch(word) and word[-4] in lexicon["thousands_marks"]:
            return Span(start, start + 1, float(re.sub("[.,]", "", word)))
        return Span(start, start + 1, float(word.replace(",", "."))) if _NUMERAL.fullmatch(word) else None
    if word not in number_openers(lang):
        return None
    found = lexicon["idioms"].at(words, start) or _read_scaled(words, start, lexicon, below=10_000)
    return found and Span(start, found.end, float(found.value))


def read_whole(words: Words, start: int, lang: str) -> Span[int] | None:
    number = read_number(words, start, lang)
    return Span(start, number.end, int(number.value)) if number and number.value.is_integer() else None


@cache
def number_openers(lang: str) -> frozenset[str]:
    lexicon = phrases(lang, "numbers")
    return frozenset().union(*(lexicon[name].first_words for name in ("words", "scales", "idioms"))) - {"-"}


def _read_scaled(words: Words, start: int, lexicon: dict[str, Phrases], below: int) -> Span[int] | None:
    small = _read_tens(words, start, lexicon)
    scale = lexicon["scales"].at(words, small.end if small else start)
    if scale is None or scale.value >= below:
        return small
    value = scale.value * (small.value if small else 1)
    rest = _read_scaled(words, lexicon["scale_joiner"].skip(words, scale.end), lexicon, below=scale.value)
    return Span(start, rest.end, value + rest.value) if rest else Span(start, scale.end, value)


def _read_tens(words: Words, start: int, lexicon: dict[str, Phrases]) -> Span[int] | None:
    tens = lexicon["words"].at(words, start)
    if tens is None or tens.value < 20:
        return tens
    units = lexicon["words"].at(words, lexicon["unit_joiner"].skip(words, tens.end))
    # French counts on from sixty and eighty in twenties.
    if units and 0 < units.value < (20 if tens.value in (60, 80) else 10):
        return Span(start, units.end, tens.value + units.value)
    return tens


def _is_pronoun(words: Words, number: Span[float], lang: str) -> bool:
    lexicon = phrases(lang, "numbers")
    start, end, _ = number
    if end > start + 1 or words[start] not in lexicon["one"]:
        return False
    if lexicon["counted"].at(words, end) or lexicon["sure_before_one"].before(words, start):
        return False
    if words[start] in lexicon["article"] and words[end].isalnum():
        return words[end] not in phrases(lang, "parties")["joiner"]
    if lexicon["after_pronoun"].at(words, end):
        return True
    return words[start - 1].isalpha() and not lexicon["before_one"].before(words, start)
