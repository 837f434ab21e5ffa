"""A frame ontology, which places each concept in a graph."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dqchat.engine.media.frames import Concept, Element, Frame, Node, Role
from dqchat.kb.files import SHIPPED, read_toml

UTTERANCE = "UTTERANCE"
STATE = "STATE"


class Likelihood(NamedTuple):
    """How much likelier an utterance is in a given state than in general. All ones give the bare eq. 3."""

    agrees: float = 1.0
    conflicts: float = 1.0
    affirms_other: float = 1.0
    denies_own: float = 1.0
    unprompted: float = 1.0
    silent: float = 1.0


class Ontology:
    def __init__(self, path: Path) -> None:
        data = read_toml(path)
        self.frames: Mapping[str, Mapping[str, str]] = data["frames"]
        self.likelihood = Likelihood(**data.get("likelihood", {}))
        self.replaces: Mapping[str, list[str]] = data.get("replaces", {})
        self.prices: Mapping[str, Mapping[str, float]] = data.get("prices", {})
        self.limits: Mapping[str, list[int]] = data.get("limits", {})
        # A leaf is named by the root's element above it and its own name, such as ("inform", "city").
        self._roles = {
            root: {(role[0], role[-1]): role for role in self._leaves(root)} for root in (UTTERANCE, STATE)
        }
        self.slots = tuple(slot for part, slot in self._roles[STATE] if part == "goal")
        self.index = {slot: number for number, slot in enumerate(self.slots)}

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
        leaves = [Node(self.role(UTTERANCE, act, slot), value, None) for act, slot, value in set(concepts)]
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


@cache
def hotel_ontology() -> Ontology:
    return Ontology(SHIPPED / "domains" / "hotel" / "ontology.toml")
