"""The one rule by which both agents book: the whole turn agrees, with no condition, to what was read back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dqchat.engine.dialog.terms import booked_keys
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog

SURE = 0.7  # the probability that the readings which agree must have between them

_HARMLESS = frozenset((Act.YES, Act.SELECT, Act.START, Act.HELLO, Act.THANKS))


def consents(
    readings: Sequence[Reading], catalog: Catalog, row: int, terms: Mapping[str, Constraint]
) -> bool:
    """Whether a turn books `row`, which was just read back on these wishes and details."""
    return sum(reading.probability for reading in readings if agrees(reading, catalog, row, terms)) >= SURE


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
