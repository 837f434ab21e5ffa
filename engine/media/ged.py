"""Graph edit distance d₁ (§4.1): as a binary linear program, and in an exact vector form."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import sqrt
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dqchat.engine.media.frames import Frame, Node, Role
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml

Floats = NDArray[np.float64]


class NodeCosts(NamedTuple):
    insert: float  # or delete
    relabel: float
    reground: float


@dataclass(frozen=True)
class Costs:
    edge: float
    default: NodeCosts
    by_element: Mapping[str, NodeCosts] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for costs in (self.default, *self.by_element.values()):
            if min(self.edge, *costs) < 0 or costs.relabel + costs.reground > 2 * costs.insert:
                raise ValueError("replacing a node must cost between 0 and a deletion plus an insertion")

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        nodes = {name: NodeCosts(*costs) for name, costs in table.items() if name != "edge"}
        return cls(table["edge"], nodes.pop("default"), nodes)

    def to_table(self) -> dict[str, Any]:
        return {"edge": self.edge, "default": self.default, **self.by_element}

    def of(self, role: Role) -> NodeCosts:
        return self.by_element.get(role[-1], self.default) if role else self.default

    def replace(self, one: Node, other: Node) -> float:
        own, theirs = self.of(one.role), self.of(other.role)
        relabel = max(own.relabel, theirs.relabel) * (one.label != other.label)
        return relabel + max(own.reground, theirs.reground) * (one.grounding != other.grounding)


def load_costs(name: str) -> Costs:
    tables = read_toml(SHIPPED / "domains" / "hotel" / "costs.toml")
    if name not in tables:
        raise InputError(f"there are no edit costs called {name!r}; choose {' or '.join(tables)}")
    return Costs.from_table(tables[name])


def edit_distance(one: Frame, other: Frame, costs: Costs, *, same_role: bool = True) -> float:
    """The cheapest edit path, by a binary linear program. Without `same_role`, any node replaces any.

    A variable says that a node replaces another, or that an edge is kept. The program maximizes what those
    save over deleting one graph and inserting the other.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp

    (left, left_parents), (right, right_parents) = _tree(one), _tree(other)
    nodes = product(range(len(left)), range(len(right)))
    pairs = [(i, j) for i, j in nodes if not same_role or left[i].role == right[j].role]
    column = {pair: number for number, pair in enumerate(pairs)}
    # In a tree an edge goes by its child, and it is kept where both its ends are matched.
    edges = [(i, j) for i, j in pairs if i and j and (left_parents[i], right_parents[j]) in column]
    savings = [
        costs.of(left[i].role).insert + costs.of(right[j].role).insert - costs.replace(left[i], right[j])
        for i, j in pairs
    ]
    savings += [2 * costs.edge] * len(edges)

    at_most_once = np.zeros((len(left) + len(right), len(savings)))
    for (i, j), number in column.items():
        at_most_once[[i, len(left) + j], number] = 1
    both_ends = np.zeros((2 * len(edges), len(savings)))
    for number, (i, j) in enumerate(edges):
        both_ends[2 * number : 2 * number + 2, len(pairs) + number] = 1
        both_ends[2 * number, column[i, j]] = -1
        both_ends[2 * number + 1, column[left_parents[i], right_parents[j]]] = -1
    limits = np.concatenate([np.ones(len(at_most_once)), np.zeros(len(both_ends))])
    solution = milp(
        -np.array(savings),
        constraints=LinearConstraint(np.vstack([at_most_once, both_ends]), ub=limits),
        integrality=np.ones(len(savings), dtype=int),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    assert solution.fun is not None
    rebuild = sum(costs.of(node.role).insert + costs.edge * bool(node.role) for node in (*left, *right))
    return max(0.0, rebuild + float(solution.fun))


def _tree(frame: Frame) -> tuple[list[Node], list[int]]:
    nodes = list(frame.nodes())
    latest: dict[Role, int] = {}
    parents = []
    for number, node in enumerate(nodes):
        latest[node.role] = number
        parents.append(latest[node.role[:-1]])
    return nodes, parents


class Embedding:
    """Vectors x(g) for which d₁(g, h) = ½‖x(g) − x(h)‖², where a node replaces only one in its role.

    Two such nodes save a fixed amount by being matched, and more if their labels or groundings agree. Each
    saving is a feature that both graphs have. It holds where no role occurs twice in a graph, as in states.
    """

    def __init__(self, graphs: Iterable[Frame], costs: Costs) -> None:
        """`graphs` must show every node that will be embedded."""
        self.costs = costs
        self._columns: dict[object, int] = {}
        self._entries: dict[Node, tuple[list[int], list[float]]] = {}
        for graph in graphs:
            for node in graph.nodes():
                if node not in self._entries:
                    features = [(name, weight) for name, weight in self._features(node) if weight]
                    columns = [self._columns.setdefault(name, len(self._columns)) for name, _ in features]
                    self._entries[node] = columns, [sqrt(weight) for _, weight in features]
        self.width = len(self._columns)

    def _features(self, node: Node) -> Iterator[tuple[object, float]]:
        insert, relabel, reground = self.costs.of(node.role)
        yield node.role, 2 * (insert + self.costs.edge * bool(node.role)) - relabel - reground
        yield (node.role, "label", node.label), relabel
        yield (node.role, "grounding", node.grounding), reground

    def embed(self, graphs: Sequence[Frame]) -> Floats:
        vectors = np.zeros((len(graphs), self.width))
        for vector, graph in zip(vectors, graphs, strict=True):
            entries = [self._entries[node] for node in graph.nodes()]
            vector[[column for columns, _ in entries for column in columns]] = [
                value for _, values in entries for value in values
            ]
        return vectors


def sizes(vectors: Floats) -> Floats:
    """Each graph's distance from no graph at all."""
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors) / 2)


def distances(left: Floats, right: Floats) -> Floats:
    """d₁ between every row of one and every row of the other, in one matrix product."""
    table = left @ -right.T
    table += sizes(left)[:, None]
    table += sizes(right)
    return np.maximum(table, 0, out=table)
