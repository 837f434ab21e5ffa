"""A labelled turn: what the judge learns from."""

from dataclasses import dataclass

from dqchat.engine.understanding.reading import Act, Context
from dqchat.engine.understanding.relations import Relation
from dqchat.kb.query import Value
from dqchat.kb.search import Catalog


@dataclass(frozen=True, slots=True)
class Label:
    """What the characters from `start` to `end` say of a column.

    With a value, they are the words of the value alone: "12k" in "under 12k", "skin doctor" for dermatology,
    "an hour" in "an hour later". Each end of a range has its own label. A category's value is spelled as in
    the table, and a row's is its name. Numbers, dates and times are matched by their place, so any value
    but None will do. Without a value, they are the words that carry the relation: "cheapest", "any colour",
    "a garden", "the first one".
    """

    start: int
    end: int
    column: str  # a key of the domain's columns or slots, ROWS, or "" for an ASIDE that belongs to none
    relation: Relation
    value: Value | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """Whatever is not listed is taught as absent."""

    text: str
    catalog: Catalog
    context: Context
    acts: frozenset[Act] = frozenset()
    labels: tuple[Label, ...] = ()
    unknown: frozenset[Act] = frozenset()  # the acts that its source does not label either way
    coarse: bool = False  # a label may then have no span (0, 0), and NONE for a bound that is not known
