"""The one rule by which both agents book: the whole turn agrees, with no condition, to what was read back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from dqchat.engine.dialog.terms import booked_keys
from dqchat.engine.understanding.reading import AGREEING, Act, Mention, Reading, Role, chance_of
from dqchat.kb.files import SHIPPED, read_toml
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog
from dqchat.kb.text import fold

SURE = 0.7  # the probability that the readings which agree must have between them
CERTAIN = 0.95  # the same, for a turn of FEW_WORDS with no known word of agreement
FEW_WORDS = 5

_HARMLESS = frozenset((Act.YES, Act.SELECT, Act.START, Act.HELLO, Act.THANKS))


def consents(
    readings: Sequence[Reading], catalog: Catalog, row: int, terms: Mapping[str, Constraint]
) -> bool:
    """Whether a turn books `row`, which was just read back on these wishes and details."""
    return sum(reading.probability for reading in readings if agrees(reading, catalog, row, terms)) >= SURE


def cautioned(text: str, readings: Sequence[Reading]) -> Sequence[Reading]:
    """The readings of an answer to a read-back, as hedges if its own words do not bear out a yes."""
    for mention in readings[0].having(Role.ROW, Role.WISH):  # "No. 9 Café" is a name
        text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
    words, cues = " ".join(re.findall(r"[^\W_]+", fold(text))), _cues()
    yes = chance_of(AGREEING, readings)
    # To say a wish again, as in "I'd like 2 please", may be meant as a correction.
    is_certain = len(words.split()) <= FEW_WORDS and yes >= CERTAIN and not readings[0].wishes
    is_agreeing = is_certain or cues["agreeing"].search(words) or cues["praising"].search(words)
    if is_agreeing and not cues["reversing"].search(cues["harmless"].sub("", words)):
        return readings
    return [replace(r, acts=r.acts | {Act.HEDGE}) if r.acts & AGREEING else r for r in readings]


def wants_cancelled(readings: Sequence[Reading], *, asked: bool) -> bool:
    """Whether a turn cancels the booking. Once the user has been `asked`, a plain yes does too."""
    cancelling = {Act.CANCEL, Act.YES} if asked else {Act.CANCEL}
    allowed = _HARMLESS | {Act.CANCEL, Act.BYE} | (set() if asked else {Act.NO})
    plain = [reading for reading in readings if all(m.role == Role.ASIDE for m in reading.mentions)]
    return sum(r.probability for r in plain if r.acts & cancelling and r.acts <= allowed) >= SURE


def agrees(reading: Reading, catalog: Catalog, row: int, terms: Mapping[str, Constraint]) -> bool:
    # "Book it" agrees. "The first one" only picks a row, though it may be the one on offer.
    says_yes = Act.YES in reading.acts or (Act.SELECT in reading.acts and not reading.having(Role.ROW))
    return says_yes and reading.acts <= _HARMLESS and not news_in(reading, catalog, row, terms).mentions


def news_in(reading: Reading, catalog: Catalog, row: int, terms: Mapping[str, Constraint]) -> Reading:
    """Without the mentions that only say again what the row and the terms are."""
    return replace(
        reading, mentions=tuple(m for m in reading.mentions if not _restates(m, catalog, row, terms))
    )


def _restates(mention: Mention, catalog: Catalog, row: int, terms: Mapping[str, Constraint]) -> bool:
    key, wish = mention.column, mention.constraint
    match mention.role:
        case Role.ROW:
            return mention.row == row
        case Role.WISH if key not in booked_keys(catalog.domain) and wish.single is not None:
            return wish.single == catalog.cell(row, key) or wish == terms.get(key)
        case Role.WISH:
            return wish == terms.get(key)
    return mention.role == Role.ASIDE


@cache
def _cues() -> dict[str, re.Pattern[str]]:
    patterns = read_toml(SHIPPED / "language" / "consent.toml").items()
    return {name: re.compile(rf"\b({''.join(pattern.splitlines())})\b") for name, pattern in patterns}
