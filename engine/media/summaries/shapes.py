"""A state's shape: its graph without the values, which is what gets clustered.

Whether the city is Nice or Nîmes has no bearing on what to do next. Whether it is known and grounded has.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dqchat.engine.media.actions import stay_is_impossible
from dqchat.engine.media.frames import Frame, Node, Value
from dqchat.engine.media.goal import ARRIVAL, CITY, DEPARTURE, INDEX, NIGHTS
from dqchat.engine.media.ontology import STATE, hotel_ontology
from dqchat.engine.media.state import ACCEPTED, CONFIRMED, DISPUTED, OFFERED, STATED, State

READY = "ready"  # the status of a goal that is complete and has no offer yet
MATCHES = ("none", "one", "many")
USUAL = 0.85  # the share of a cluster's members that makes a trait worth naming

_STATUSES = {
    READY: "ready for an offer",
    OFFERED: "an offer stands",
    ACCEPTED: "offer accepted",
    DISPUTED: "read-back denied",
}
_NAMES = ("city", "budget", "facilities", "arrival", "departure", "guests")
_PRICE_MIN, _PRICE_MAX, _FACILITIES, _GUESTS, _ADULTS, _HOTEL = (
    INDEX[slot] for slot in ("price_min", "price_max", "facilities", "guests", "adults", "hotel")
)


class Shape(NamedTuple):
    # Each thing that the system asks for is unknown (None), stated or confirmed.
    city: str | None = None
    price_max: str | None = None
    facilities: str | None = None
    arrival: str | None = None
    departure: str | None = None
    guests: str | None = None
    impossible_stay: bool = False
    status: str | None = None
    question: bool = False
    matches: str = "many"


def shape_of(state: State) -> Shape:
    values, deal, marks, matches = state

    def grounding(*slots: int) -> str | None:
        for slot in slots:
            if values[slot] is not None:
                return CONFIRMED if marks[slot] == CONFIRMED else STATED
        return None

    asked = (
        grounding(CITY),
        grounding(_PRICE_MAX, _PRICE_MIN, _HOTEL),
        grounding(_FACILITIES, _HOTEL),
        grounding(ARRIVAL) or (grounding(DEPARTURE) and grounding(NIGHTS)),
        grounding(DEPARTURE, NIGHTS),
        grounding(_GUESTS, _ADULTS),
    )
    status = deal.status or (READY if all(asked) else None)
    return Shape(*asked, stay_is_impossible(values), status, bool(deal.questions), MATCHES[min(matches, 2)])


def shape_graph(shape: Shape) -> Frame:
    ontology = hotel_ontology()
    leaves: list[tuple[str, str, Value, str | None]] = [
        ("goal", slot, "impossible" if slot == "departure" and shape.impossible_stay else "…", grounding)
        for slot, grounding in zip(Shape._fields, shape[:6], strict=False)
        if grounding
    ]
    leaves += [("offer", "status", shape.status, None)] if shape.status else []
    leaves += [("question", "other", True, None)] if shape.question else []
    leaves.append(("database", "matches", shape.matches, None))
    nodes = [Node(ontology.role(STATE, part, slot), value, mark) for part, slot, value, mark in leaves]
    return ontology.build(STATE, nodes)


def every_node() -> Iterator[Frame]:
    """Graphs that between them hold every node that a shape can have."""
    for mark in (STATED, CONFIRMED):
        for impossible in (False, True):
            yield shape_graph(Shape(mark, mark, mark, mark, mark, mark, impossible))
    for status in _STATUSES:
        for matches in MATCHES:
            yield shape_graph(Shape(status=status, question=True, matches=matches))


def describe(members: Mapping[Shape, float]) -> str:
    """What most of a cluster's members have in common, in words."""
    total = sum(members.values())
    shares: Counter[tuple[str, str]] = Counter()
    for shape, weight in members.items():
        for trait in _traits(shape):
            shares[trait] += weight / total  # type: ignore[assignment]
    usual = [trait for trait, share in shares.items() if share >= USUAL]
    parts = [words for kind, words in usual if kind == "deal"]
    for kind in ("knows", "has confirmed", "lacks"):
        if names := [name for name in _NAMES if (kind, name) in usual]:
            parts.append(f"{kind} {'the whole goal' if len(names) == len(_NAMES) else ', '.join(names)}")
    return "; ".join(parts + [words for kind, words in usual if kind == "database"]) or "a mixed cluster"


def _traits(shape: Shape) -> Iterator[tuple[str, str]]:
    for name, grounding in zip(_NAMES, shape, strict=False):
        yield "knows" if grounding else "lacks", name
        if grounding == CONFIRMED:
            yield "has confirmed", name
    if shape.status:
        yield "deal", _STATUSES[shape.status]
    if shape.question:
        yield "deal", "a question is pending"
    if shape.impossible_stay:
        yield "deal", "the stay is impossible"
    yield (
        "database",
        {"none": "no hotel matches", "one": "one hotel matches"}.get(shape.matches, "several match"),
    )
