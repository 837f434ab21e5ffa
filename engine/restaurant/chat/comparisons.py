"""Whether a number is a ceiling, a floor or an exact figure."""

from collections.abc import Sequence
from functools import cache

from dqchat.engine.language.tokens import split_words
from dqchat.kb.files import SHIPPED, read_toml

_CURRENCIES = ("€", "£", "$")
_LONGEST_PHRASE = 3
_LONGEST_UNIT = 3  # as in "900 euros a month or less"
_NEGATIONS = ("not", "dont", "cant", "cannot", "wont", "never")
_NEGATION_REACH = 5  # as in "I don't want to pay more than 900"
_OPPOSITES = {"≤": "≥", "≥": "≤"}


@cache
def _signs(side: str) -> dict[tuple[str, ...], str]:
    listed = read_toml(SHIPPED / "language" / "en" / "comparisons.toml")
    return {tuple(split_words(phrase)): sign for sign, sides in listed.items() for phrase in sides[side]}


def comparison_sign(words: Sequence[str], start: int, end: int) -> str:
    """ "≤", "≥", "=" or "" for the number that these positions hold."""
    start -= start > 0 and words[start - 1] in _CURRENCIES
    for first in range(max(0, start - _LONGEST_PHRASE), start):
        if sign := _signs("before").get(tuple(words[first:start])):
            clause = list(words[max(0, first - _NEGATION_REACH) : first])
            negated = any(
                word in _NEGATIONS and all(map(str.isalpha, clause[i:])) for i, word in enumerate(clause)
            )
            return (
                _OPPOSITES.get(sign, sign)
                if negated and words[start - 1] in ("than", "over", "above")
                else sign
            )
    for first in range(end, min(end + _LONGEST_UNIT + 1, len(words))):
        for last in range(first + 1, first + _LONGEST_PHRASE + 1):
            following = words[last] if last < len(words) else ""
            belongs_to_next = following[:1].isdigit() or following in _CURRENCIES
            if (sign := _signs("after").get(tuple(words[first:last]))) and not belongs_to_next:
                return sign
        if not words[first].isalpha() and words[first] not in _CURRENCIES:
            break
    return ""
