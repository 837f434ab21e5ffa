"""The contract between a reader and a manager: a turn and its context in, an n-best list of readings out."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, Protocol

from dqchat.kb.query import Constraint

if TYPE_CHECKING:  # saved traces hold readings, and opening one should not wait for numpy
    from dqchat.kb.search import Catalog


class Act(StrEnum):
    """What a turn does as a whole. A turn may do several of these, or none."""

    YES = "yes"  # agrees to what was asked, offered or read back
    NO = "no"
    HEDGE = "hedge"  # a condition, doubt, objection or delay: "if it has parking", "I'll think about it"
    SELECT = "select"  # takes a row: the one that a ROW mention gives, or else the one on offer
    ANOTHER = "another"
    ANY = "any"  # no preference on what was just asked
    REST_ANY = "rest_any"  # "nothing else matters", "just show me"
    ASK = "ask"  # a question about a row. With no ASKED mention: one that the table cannot answer
    DESCRIBE = "describe"  # "tell me more about it"
    COUNT = "count"
    LIST = "list"
    COMPARE = "compare"
    VALUES = "values"  # what values an ASKED column has, or with none, what can be searched by
    CANCEL = "cancel"
    RESTART = "restart"
    REPEAT = "repeat"
    HELP = "help"
    START = "start"  # wants a thing of this domain, with or without details
    HELLO = "hello"
    THANKS = "thanks"
    BYE = "bye"
    UNMET = "unmet"  # a wish that no column holds: "near the station"
    OUT_OF_SCOPE = "out_of_scope"


AGREEING = frozenset((Act.YES, Act.SELECT))


class Role(StrEnum):
    """What one span does."""

    WISH = "wish"  # `constraint` is all that is now wanted of the column. It replaces the one held
    ANY = "any"  # the column does not matter
    REOPEN = "reopen"  # the column is to change, and the turn does not say to what: "a bit earlier"
    ASKED = "asked"  # a question about the column; with a constraint, a yes-or-no one
    SORT = "sort"  # a superlative on the column: see `descending`
    ROW = "row"  # a row, by name or as "the first one": see `row`
    LACKING = "lacking"  # a value for the column that the table lacks; the constraint holds its words
    INVALID = "invalid"  # what no query can hold: 30 February, another currency, the pool of "spa or pool"
    ASIDE = "aside"  # only mentioned: "my old HP died"
    UNPLACED = "unplaced"  # a number or a negation that fits nowhere, so the agent must ask


@dataclass(frozen=True, slots=True)
class Mention:
    start: int  # in the turn's characters
    end: int
    role: Role
    column: str = ""  # the key of a column or a detail
    constraint: Constraint = field(default_factory=Constraint)
    probability: float = 1.0
    row: int | None = None  # counted from 0
    descending: bool = False
    fault: Literal["", "impossible", "past", "currency", "alternative"] = ""  # why it is INVALID


@dataclass(frozen=True, slots=True)
class Reading:
    """Relative words are resolved: "an hour later" is a WISH for 21:00, and "cheaper" one for a ceiling."""

    acts: frozenset[Act] = frozenset()
    mentions: tuple[Mention, ...] = ()  # in the order of the turn; at most one WISH for each column
    probability: float = 1.0

    def having(self, *roles: Role) -> tuple[Mention, ...]:
        return tuple(mention for mention in self.mentions if mention.role in roles)

    @property
    def wishes(self) -> dict[str, Constraint]:
        return {mention.column: mention.constraint for mention in self.having(Role.WISH)}


def chance_of(acts: Set[Act], readings: Sequence[Reading]) -> float:
    """The probability that a turn does any of these."""
    return sum(reading.probability for reading in readings if reading.acts & acts)


Prompt = Literal["open", "question", "offer", "confirm", "booked"]


@dataclass(frozen=True, slots=True)
class Context:
    """The dialog so far, as far as it bears on what words mean."""

    today: date
    lang: str = "en"
    prompt: Prompt = "open"  # what the agent last did. Any yes-or-no question but an offer is "confirm"
    asked: tuple[str, ...] = ()  # the keys just asked about, or put up for confirmation
    held: Mapping[str, Constraint] = field(default_factory=dict)  # the wishes and details so far
    offered: tuple[int, ...] = ()  # the rows that "the first one" counts: the last list, or the offers so far
    current: int | None = None  # the row that "it" and "cheaper" refer to


class Reader(Protocol):
    def read(self, text: str, catalog: "Catalog", context: Context) -> Sequence[Reading]:
        """The likeliest readings of a turn, best first. There is one at least, and they sum to at most 1."""
