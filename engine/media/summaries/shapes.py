"""A state's shape: its graph without the values, which is what gets clustered.

Whether the city is Nice or Nîmes has no bearing on what to do next. Whether it is known and grounded has.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from dqchat.engine.media.frames import Frame, Node
from dqchat.engine.media.goal import stay_is_impossible
from dqchat.engine.media.negotiation import ACCEPTED, DISPUTED, OFFERED
from dqchat.engine.media.ontology import STATE, Ontology
from dqchat.engine.media.state import CONFIRMED, STATED, State
from dqchat.kb.domain import ARRIVAL, DEPARTURE

READY = "ready"  # the status of a goal that is complete and has no offer yet
MATCHES = ("none", "one", "many")
USUAL = 0.85  # the share of a cluster's members that makes a trait worth naming

_STATUSES = {
    READY: "ready for an offer",
    OFFERED: "an offer stands",
    ACCEPTED: "offer accepted",
    DISPUTED: "read-back denied",
}


class Shape(NamedTuple):
    asked: tuple[str | None, ...]  # each thing that the system asks for is unknown, stated or confirmed
    impossible_stay: bool = False
    status: str | None = None
    question: bool = False
    matches: str = "many"

    def to_row(self) -> list[Any]:
        return [*self.asked, *self[1:]]

    @classmethod
    def from_row(cls, row: list[Any]) -> Self:
        return cls(tuple(row[:-4]), *row[-4:])


def shape_of(state: State, ontology: Ontology) -> Shape:
    values, deal, marks, matches = state.values, state.deal, state.marks, state.matches

    def grounding(*slots: int) -> str | None:
        for slot in slots:
            if values[slot] is not None:
                return CONFIRMED if marks[slot] == CONFIRMED else STATED
        return None

    asked = {slot: grounding(*question.answered_by) for slot, question in ontology.questions.items()}
    if ontology.stay and not asked.get(ARRIVAL, True):
        _, departure, nights = ontology.stay
        asked[ARRIVAL] = grounding(departure) and grounding(nights)
    status = deal.status or (READY if all(asked.values()) else None)
    impossible = stay_is_impossible(values, ontology)
    return Shape(tuple(asked.values()), impossible, status, bool(deal.questions), MATCHES[min(matches, 2)])


def shape_graph(shape: Shape, ontology: Ontology) -> Frame:
    leaves: list[tuple[str, str, str | bool, str | None]] = [
        ("goal", slot, "impossible" if slot == DEPARTURE and shape.impossible_stay else "…", grounding)
        for slot, grounding in zip(ontology.questions, shape.asked, strict=True)
        if grounding
    ]
    leaves += [("offer", "status", shape.status, None)] if shape.status else []
    leaves += [("question", "other", True, None)] if shape.question else []
    leaves.append(("database", "matches", shape.matches, None))
    nodes = [Node(ontology.role(STATE, part, slot), value, mark) for part, slot, value, mark in leaves]
    return ontology.build(STATE, nodes)


def every_node(ontology: Ontology) -> Iterator[Frame]:
    """Graphs that between them hold every node that a shape can have."""
    count = len(ontology.questions)
    for mark in (STATED, CONFIRMED):
        for impossible in (False, True):
            yield shape_graph(Shape((mark,) * count, impossible), ontology)
    for status in _STATUSES:
        for matches in MATCHES:
            yield shape_graph(Shape((None,) * count, False, status, True, matches), ontology)


def describe(members: Mapping[Shape, float], ontology: Ontology) -> str:
    """What most of a cluster's members have in common, in words."""
    labels = [ontology.column_of(slot) for slot in ontology.questions]
    total = sum(members.values())
    shares: Counter[tuple[str, str]] = Counter()
    for shape, weight in members.items():
        for trait in _traits(shape, labels):
            shares[trait] += weight / total  # type: ignore[assignment]
    usual = [trait for trait, share in shares.items() if share >= USUAL]
    parts = [words for kind, words in usual if kind == "deal"]
    for kind in ("knows", "has confirmed", "lacks"):
        if names := [name for name in labels if (kind, name) in usual]:
            parts.append(f"{kind} {'the whole goal' if len(names) == len(labels) else ', '.join(names)}")
    return "; ".join(parts + [words for kind, words in usual if kind == "database"]) or "a mixed cluster"


def _traits(shape: Shape, labels: list[str]) -> Iterator[tuple[str, str]]:
    for name, grounding in zip(labels, shape.asked, strict=True):
        yield "knows" if grounding else "lacks", name
        if grounding == CONFIRMED:
            yield "has confirmed", name
    if shape.status:
        yield "deal", _STATUSES[shape.status]
    if shape.question:
        yield "deal", "a question is pending"
    if shape.impossible_stay:
        yield "deal", "the stay is impossible"
    yield "database", {"none": "nothing matches", "one": "one matches"}.get(shape.matches, "several match")
