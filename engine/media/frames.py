"""Graphs of semantic frames (§2): immutable, hashable and nested."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from dqchat.kb.query import Constraint, plain

if TYPE_CHECKING:
    import networkx as nx

# A plain value stands for its slot's usual constraint: a price of 100 is a ceiling, and 3 stars a floor.
Label = str | int | float | bool
Value = Label | Constraint
Role = tuple[str, ...]  # the frame elements that lead from the root to a node

ANY = "any"  # the value of a slot on which the user has no preference


class Concept(NamedTuple):
    """One leaf of an utterance's graph, such as inform(city=Nice)."""

    act: str
    slot: str
    value: Value = True

    def __str__(self) -> str:
        return f"{self.act}({notation(self.slot, self.value)})"


def notation(slot: str, value: Value) -> str:
    return slot if value is True else f"{slot}={label_of(value)}"


def label_of(value: Value) -> Label:
    """A value as a graph's label: a constraint reads as Thai|Greek, not diesel or 10..15."""
    if not isinstance(value, Constraint):
        return value
    low, high = ("" if bound is None else plain(bound) for bound in (value.low, value.high))
    parts = ["|".join(map(str, value.any_of)), "&".join(map(str, value.all_of))]
    parts += [f"not {excluded}" for excluded in value.none_of]
    return ", ".join(filter(None, [*parts, f"{low}..{high}" * ((low, high) != ("", ""))]))


@dataclass(frozen=True, slots=True)
class Element:
    """A frame element, filled by a frame or by a value."""

    name: str
    filler: "Frame | Label"
    grounding: str | None = None


class Node(NamedTuple):
    role: Role
    label: Label  # a frame's name or a value
    grounding: str | None


@dataclass(frozen=True, slots=True)
class Frame:
    name: str
    elements: tuple[Element, ...] = ()

    def nodes(self, role: Role = ()) -> Iterator[Node]:
        """This frame and all below it, each parent before its children."""
        yield Node(role, self.name, None)
        for element in self.elements:
            if isinstance(element.filler, Frame):
                yield from element.filler.nodes((*role, element.name))
            else:
                yield Node((*role, element.name), element.filler, element.grounding)

    def to_node_link(self) -> dict[str, Any]:
        """A tree whose nodes have `role`, `label` and `grounding`, and whose edges have `element`.

        This is networkx's node-link data, made here since networkx is slow to import.
        """
        nodes, edges = [], []
        numbers: dict[Role, int] = {}
        for number, (role, label, grounding) in enumerate(self.nodes()):
            numbers[role] = number
            nodes.append({"role": ".".join(role), "label": label, "grounding": grounding, "id": number})
            if role:
                edges.append({"element": role[-1], "source": numbers[role[:-1]], "target": number})
        return {"directed": True, "multigraph": False, "graph": {}, "nodes": nodes, "edges": edges}

    def to_networkx(self) -> "nx.DiGraph[int]":
        import networkx as nx

        return nx.DiGraph(nx.node_link_graph(self.to_node_link(), edges="edges"))
