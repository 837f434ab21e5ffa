"""Numbers in digits or words."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from dqchat.engine.language.lexicon import Phrases, named, phrases
from dqchat.engine.language.tokens import Span, Token, Words, scan

_NUMERAL = re.compile(r"(\d{1,9})(?:([.,])(\d{1,3}))?")
_GROUPED = re.compile(r"\d{1,3}([.,])\d{3}(?:\1\d{3}){0,2}((?!\1)[.,]\d\d?)?")
_LAST_DISTRICT = 20
PHONE = re.compile(
    r"""(?<![\w.,:/€£$-])(?!\d\d?[-.]\d\d?[-.]20\d\d\b)(?:
      \+\d(?:[ .()-]{0,2}\d){7,13}                   # +44 20 7946 0958
    | \(?0\d(?:[ .()-]{0,2}\d){7,9}                  # 06 39 98 12 05
    | (?:1[ .-])?\(?\d{3}[ .)-]{0,2}\d{3}[ .-]?\d{4} # (555) 010-0199
    | \d{3}-(?:0\d{3}|\d{3}[1-8])                    # 555-0199, where 500-1000 is a range
    )(?![\d:])""",
    re.VERBOSE,
)


def find_numbers(tokens: Sequence[Token], lang: str = "en") -> list[Span[float]]:
    """Every number, but not the pronoun in "that one", the article in "un hôtel", or "3rd"."""
    openers = number_openers(lang)
    starts = [i for i, token in enumerate(tokens) if token.text in openers or token.text[0].isdecimal()]
    if not starts:
        return []
    words = Words(tokens)

    def read(start: int) -> Span[float] | None:
        number = read_number(words, start, lang)
        if number is None or _is_pronoun(words, number, lang):
            return None
        end = number.end
        touches = end < len(tokens) and tokens[end].start == tokens[end - 1].end
        return None if touches and read_suffix(words, end, number.value, lang) else number

    return scan(starts, read)


def read_number(words: Words, start: int, lang: str) -> Span[float] | None:
    """The number that starts here, whatever stands around it."""
    lexicon = phrases(lang, "numbers")
    found: Span[float] | Span[int] | None = None
    if words[start][:1].isdecimal():
        found = _read_numeral(words, start, lang)
    elif words[start] in number_openers(lang):
        found = lexicon["idioms"].at(words, start) or _read_scaled(words, start, lexicon, below=10_000)
    if found is None:
        return None
    end, value = found.end, float(found.value)
    if half := lexicon["and_a_half"].at(words, end):
        end, value = half.end, value + 0.5
    elif words[end] in lexicon["point"] and (digit := lexicon["words"].at(words, end + 1)):
        end, value = digit.end, value + digit.value / 10 ** len(str(digit.value))
    if multiplier := lexicon["multipliers"].at(words, end):
        end, value = multiplier.end, round(value * multiplier.value, 6)
    return Span(start, end, value)


def read_whole(words: Words, start: int, lang: str) -> Span[int] | None:
    number = read_number(words, start, lang)
    return Span(start, number.end, int(number.value)) if number and number.value.is_integer() else None


def read_suffix(words: Words, start: int, value: float, lang: str) -> Span[int] | None:
    """The ending of an ordinal. In French "15e" is a district of Paris, and "80e" is a price."""
    is_price = value > _LAST_DISTRICT and words[start] in named(lang, "currencies")
    return None if is_price else phrases(lang, "dates")["ordinal_suffix"].at(words, start)


def read_link(words: Words, first: Span[Any], lang: str) -> tuple[int, str]:
    """Where a value that is linked to this one would start, and by "to", "or", "and", "," or nothing."""
    lexicon = phrases(lang, "dates")
    after_comma = first.end + (words[first.end] == ",")
    link = named(lang, "links").at(words, after_comma)
    name = link.value if link else "," * (after_comma > first.end)
    opening = first.start - (words[first.start - 1] in lexicon["article"])
    is_range = name == "and" and lexicon["between"].before(words, opening)
    return lexicon["article"].skip(words, link.end if link else after_comma), "to" if is_range else name


def counted_at(words: Words, start: int, lang: str) -> bool:
    """Whether the words here say what the number before them counts."""
    tables = (phrases(lang, "numbers")["counted"], named(lang, "units"), named(lang, "currencies"))
    return any(table.at(words, start) for table in tables)


@cache
def number_openers(lang: str) -> frozenset[str]:
    lexicon = phrases(lang, "numbers")
    return frozenset().union(*(lexicon[name].first_words for name in ("words", "scales", "idioms"))) - {"-"}


def _read_numeral(words: Words, start: int, lang: str) -> Span[float] | None:
    word = words[start]
    if grouped := _GROUPED.fullmatch(word):
        mark, decimals = grouped.groups()
        if mark in phrases(lang, "numbers")["thousands_marks"] or decimals or word.count(mark) > 1:
            return Span(start, start + 1, float(word.replace(mark, "").replace(",", ".")))
    if not _NUMERAL.fullmatch(word):
        return None
    # "20 000" is one number, and in French so is "1 200". "For 2 150 euros" is two.
    end, group = start + 1, r"\d00" if lang == "fr" else "000"
    while len(words[start]) <= 3 and word.isdecimal() and end < start + 3 and re.fullmatch(group, words[end]):
        end, word = end + 1, word + words[end]
    return Span(start, end, float(word.replace(",", ".")))


def _read_scaled(words: Words, start: int, lexicon: dict[str, Phrases[int]], below: int) -> Span[int] | None:
    small = _read_tens(words, start, lexicon)
    scale = lexicon["scales"].at(words, small.end if small else start)
    if scale is None or scale.value >= below:
        return small
    value = scale.value * (small.value if small else 1)
    rest = _read_scaled(words, lexicon["scale_joiner"].skip(words, scale.end), lexicon, below=scale.value)
    return Span(start, rest.end, value + rest.value) if rest else Span(start, scale.end, value)


def _read_tens(words: Words, start: int, lexicon: dict[str, Phrases[int]]) -> Span[int] | None:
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
        return (
            words[start] in lexicon["article"] and words[start - 1] in lexicon["before_idiom"]
        )  # "a million"
    if lexicon["counted"].at(words, end) or lexicon["sure_before_one"].before(words, start):
        return False
    if counted_at(words, end, lang) and words[end] not in lexicon["after_pronoun"] and lang == "en":
        return False
    if words[start] in lexicon["article"] and words[end].isalnum():
        return words[end] not in phrases(lang, "parties")["joiner"]
    if lexicon["after_pronoun"].at(words, end):
        return True
    return words[start - 1].isalpha() and not lexicon["before_one"].before(words, start)
