"""A domain's frame ontology: the slots of a state, the questions that fill them, and their place in a graph.

A slot is a column or a booking detail. A domain may also declare an ontology of its own, as the hotels do,
to nest its slots in frames, fix the order of its questions and split a range into two slots.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct, structs

from dqchat.engine.media.frames import ANY, Concept, Element, Frame, Node, Role, Value, label_of
from dqchat.kb.domain import DEPARTURE, HOTEL, NIGHTS, STAY_SLOTS, Column, Domain, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml
from dqchat.kb.query import Constraint

Values = tuple[Value | None, ...]  # one for each of the ontology's slots
Pairs = tuple[tuple[str, Value], ...]  # slots and their values

UTTERANCE = "UTTERANCE"
STATE = "STATE"
GOAL = "RESERVATION"
NARROWING, COLLECTING = 9.5, 9.0  # Q⁰ of a question on a column, and of one on a detail


class Likelihood(NamedTuple):
    """How much likelier an utterance is in a given state than in general. All ones give the bare eq. 3."""

    agrees: float = 1.0
    conflicts: float = 1.0
    affirms_other: float = 1.0
    denies_own: float = 1.0
    unprompted: float = 1.0
    silent: float = 1.0


class Question(Struct, frozen=True):
    slot: str
    answered_by: tuple[int, ...]  # a value in any of these slots
    priority: float  # Q⁰
    optional: bool  # whether the dialog goes on if it is declined, or never answered
    narrows: bool  # whether it is about which row is wanted
    needed: bool  # whether a booking needs it
    covers: tuple[str, ...] = ()  # the slots that it asks for all at once, if it has no column of its own


class Frames:
    """Places each concept in a graph."""

    def __init__(self, frames: Mapping[str, Mapping[str, str]]) -> None:
        self.frames = frames
        # A leaf is named by the root's element above it and its own name, such as ("inform", "city").
        self._roles = {
            root: {(role[0], role[-1]): role for role in self._leaves(root)} for root in (UTTERANCE, STATE)
        }

    def _leaves(self, frame: str) -> list[Role]:
        return [
            (element, *below)
            for element, filler in self.frames[frame].items()
            for below in (self._leaves(filler) if filler in self.frames else [()])
        ]

    def leaves_of(self, frame: str) -> tuple[str, ...]:
        return tuple(role[-1] for role in self._leaves(frame))

    def role(self, root: str, part: str, slot: str) -> Role:
        return self._roles[root][part, slot]

    def compose(self, concepts: Iterable[Concept]) -> Frame:
        """An utterance's graph. The order and repeats of its concepts do not matter."""
        leaves = [
            Node(self.role(UTTERANCE, act, slot), label_of(value), None) for act, slot, value in set(concepts)
        ]
        return self.build(UTTERANCE, sorted(leaves, key=lambda leaf: str(leaf.label)))

    def decompose(self, utterance: Frame) -> tuple[Concept, ...]:
        """The leaves of an utterance's graph, which determine it."""
        roles = self._roles[UTTERANCE]
        return tuple(
            Concept(role[0], role[-1], label)
            for role, label, _ in utterance.nodes()
            if role and roles.get((role[0], role[-1])) == role
        )

    def build(self, frame: str, leaves: list[Node], depth: int = 0) -> Frame:
        """The frame that holds these leaves, with its elements in the ontology's order."""
        elements: list[Element] = []
        for name, filler in self.frames[frame].items():
            below = [leaf for leaf in leaves if leaf.role[depth] == name]
            if filler not in self.frames:
                elements += [Element(name, leaf.label, leaf.grounding) for leaf in below]
            elif below:
                elements.append(Element(name, self.build(filler, below, depth + 1)))
        return Frame(frame, tuple(elements))


class Ontology(Frames):
    def __init__(self, domain: Domain, declared: Mapping[str, Any] | None = None) -> None:
        """`declared` has the keys of the hotels' ontology.toml. By default it is what the domain names."""
        self.domain = domain
        self.declared = _declared(domain.ontology) if declared is None else declared
        common = _common()
        self.likelihood = Likelihood(**common["likelihood"])
        self.unmatched: float = common["evidence"]["unmatched"]
        self.overlooked: Mapping[str, float] = common["evidence"]["overlooked"]
        self.bounds: Mapping[str, list[str]] = self.declared.get("bounds", {})
        self.columns: dict[str, Column] = {}  # by slot
        self._matches: dict[str, str] = {}
        for key, column in (domain.columns | domain.details).items():
            usual = "equal" if column.kind == "people" or key in domain.details else column.match
            ends = zip(self.bounds.get(key, ()), ("at_least", "at_most"), strict=False)
            for slot, match in dict(ends).items() or [(key, usual)]:
                self.columns[slot], self._matches[slot] = column, match
        super().__init__(self._nested(common["frames"] | self.declared.get("frames", {})))
        asked = self.declared.get("questions", {})
        self.slots = tuple(slot for slot in self.leaves_of(GOAL) if slot in self.columns or slot in asked)
        self.index = {slot: number for number, slot in enumerate(self.slots)}
        self.exact = {
            s for s, column in self.columns.items() if self.match(s) == "equal" and column.kind != "flag"
        }
        self.stay = tuple(self.index[slot] for slot in STAY_SLOTS) if domain.stay else ()
        # A new value for a slot voids these others, unless the same utterance gives them.
        self.replaces = {DEPARTURE: [NIGHTS], NIGHTS: [DEPARTURE]} if domain.stay else {}
        self.in_order = bool(asked)  # whether every question comes before the offer, in a fixed order
        try:
            questions = [self._question(slot, **table) for slot, table in asked.items()]
        except KeyError as error:
            raise InputError(f"the ontology {domain.ontology!r} needs the column {error}") from None
        self.questions = {question.slot: question for question in questions or self._usual_questions()}
        self.wishes_asked = {slot for slot, q in self.questions.items() if q.narrows and q.optional}
        # Whether an offer has all the terms of a booking. If not, they are asked for once it is taken.
        self.offers_are_final = self.in_order or not any(q.needed for q in self.questions.values())

    def _nested(self, frames: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        """The frames, with a leaf for each slot and each column that they do not place themselves."""
        placed = Frames(frames)
        slots = {slot: column.kind for slot, column in self.columns.items()}
        topics = {column.key: "flag" for column in self.columns.values()}
        for frame, leaves in ((GOAL, slots), ("QUESTION", topics)):
            held = placed.leaves_of(frame)
            frames[frame] = frames[frame] | {name: kind for name, kind in leaves.items() if name not in held}
        return frames

    def _question(
        self,
        slot: str,
        priority: float,
        optional: bool = False,
        also: Iterable[str] = (),
        covers: Iterable[str] = (),
    ) -> Question:
        by = (slot, *also, *[NIGHTS] * (slot == DEPARTURE and bool(self.stay)))
        detail = slot in self.domain.details
        answered_by = tuple(self.index[name] for name in by)
        return Question(slot, answered_by, priority, optional, not detail, detail, tuple(covers))

    def _usual_questions(self) -> list[Question]:
        domain = self.domain
        details = [
            self._question(key, COLLECTING)
            for key, detail in domain.details.items()
            if not detail.optional and not (domain.stay and key == NIGHTS)
        ]
        # The size of the party may narrow the search, and belongs in a booking all the same.
        searched = [
            structs.replace(
                self._question(key, NARROWING, True), needed=bool(details) and column.kind == "people"
            )
            for key, column in domain.search.items()
        ]
        return searched + details

    def column_of(self, slot: str) -> str:
        """The key of a slot's column or detail. A question on several columns has only its own name."""
        return self.columns[slot].key if slot in self.columns else slot

    def match(self, slot: str) -> str:
        """What a plain value means there: "equal", "at_most" or "at_least"."""
        return self._matches[slot]

    def constraint(self, slot: str, value: Value) -> Constraint:
        if isinstance(value, Constraint):
            return value
        if value == ANY or slot not in self._matches:
            return Constraint()
        if self._matches[slot] == "equal":
            return Constraint.of(value)
        return Constraint(high=value) if self._matches[slot] == "at_most" else Constraint(low=value)

    def values_for(self, key: str, wish: Constraint) -> dict[str, Value | None]:
        """What a column's slots hold for a wish: a plain value where one stands for it. None is nothing."""
        parts = {key: wish}
        if key in self.bounds:
            parts = dict(
                zip(self.bounds[key], (Constraint(low=wish.low), replace(wish, low=None)), strict=True)
            )
        values: dict[str, Value | None] = {}
        for slot, part in parts.items():
            plain = (v for v in (part.single, part.low, part.high) if v is not None)
            values[slot] = next((v for v in plain if self.constraint(slot, v) == part), part or None)
        return values

    def known(self, values: Values) -> Pairs:
        """The slots that hold a value other than "no preference"."""
        pairs = zip(self.slots, values)  # noqa: B905 (this runs in every turn)
        return tuple([pair for pair in pairs if pair[1] is not None and pair[1] != ANY])  # type: ignore[misc]

    def wishes(self, pairs: Iterable[tuple[str, Value]]) -> dict[str, Constraint]:
        """Slots' values as constraints, by the key of the column or detail."""
        wishes: dict[str, Constraint] = {}
        for slot, value in pairs:
            if wish := self.constraint(slot, value):
                key = self.column_of(slot)
                if key in wishes:  # its other bound
                    floor, rest = (wish, wishes[key]) if wish.low is not None else (wishes[key], wish)
                    wish = replace(rest, low=floor.low)
                wishes[key] = wish
        return wishes

    def held(self, values: Values) -> dict[str, Constraint]:
        return self.wishes(self.known(values))


@cache
def _common() -> dict[str, Any]:
    return read_toml(SHIPPED / "domains" / "frames.toml")


@cache
def _declared(name: str) -> dict[str, Any]:
    return read_toml(SHIPPED / "domains" / name / "ontology.toml") if name else {}


@cache
def hotel_ontology() -> Ontology:
    return Ontology(load_domain_file(HOTEL))
