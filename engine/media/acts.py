"""What a user can say to the manager, and what the hotels' tagger is told in order to read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from dqchat.engine.media.frames import ANY, Concept, Frame, Value
from dqchat.engine.media.ontology import Ontology, hotel_ontology
from dqchat.kb.query import Order

YES = Concept("answer", "yes")
NO = Concept("answer", "no")
SKIP = Concept("answer", "skip")  # no preference on what was just asked, or a refusal to say
ENOUGH = Concept("answer", "enough")  # nothing else matters
ANOTHER = Concept("alternative", "another")
CHEAPER = Concept("alternative", "cheaper")
BETTER = Concept("alternative", "better")
HELLO = Concept("control", "hello")
THANKS = Concept("control", "thanks")
BYE = Concept("control", "bye")
RESTART = Concept("control", "restart")
REPEAT = Concept("control", "repeat")
HELP = Concept("control", "help")
START = Concept("control", "start")  # wants a hotel, with no detail yet
OUT_OF_SCOPE = Concept("problem", "out_of_scope")


COUNTS = ("guests", "stars")  # what "no, five" may correct, just after it was said back


@dataclass(frozen=True, slots=True)
class Context:
    """The dialog so far, as far as it bears on what words mean."""

    today: date
    asks: str | None = None  # a key of `goal`, "offer" or "confirm"
    goal: Mapping[str, Value | list[str]] = field(default_factory=dict)  # of the likeliest state
    confirming: tuple[str, ...] = ()  # the keys of `goal` that were just read back, or said back in passing


def inform(slot: str, value: Value | date = True) -> Concept:
    return Concept("inform", slot, value.isoformat() if isinstance(value, date) else value)


def deny(slot: str, value: Value | date = True) -> Concept:
    """The slot's value is not this one."""
    return inform(slot, value)._replace(act="deny")


def withdraw(slot: str) -> Concept:
    return Concept("withdraw", slot)


def no_preference(slot: str) -> Concept:
    return inform(slot, ANY)


def given_up(key: str, ontology: Ontology) -> list[Concept]:
    """No preference on a column, whatever slots it has."""
    *others, last = ontology.bounds.get(key, [key])
    return [*map(withdraw, others), no_preference(last)]


def sort(order: Order) -> Concept:
    return Concept("sort", "descending" if order.descending else "ascending", order.column)


def ask(topic: str) -> Concept:
    """A question on a column or on another leaf of the QUESTION frame."""
    return Concept("ask", topic)


def problem(kind: str, words: str) -> Concept:
    """Words that name an `unmet_wish`, an `unknown_city` or an `impossible_date`."""
    return Concept("problem", kind, words)


def utterance(*concepts: Concept) -> Frame:
    return hotel_ontology().compose(concepts)
