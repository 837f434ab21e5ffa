"""The mapping functions M_s and M_o (eq. 5 and 6) that are learned by clustering (§5.1.2)."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from math import prod
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from dqchat.engine.media.actions import BeliefFeatures
from dqchat.engine.media.belief import Belief
from dqchat.engine.media.ged import Costs, Embedding, Floats
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import State
from dqchat.engine.media.summaries.clustering import Means, Medoids, Points, k_means, k_medoids
from dqchat.engine.media.summaries.shapes import Shape, describe, every_node, shape_graph, shape_of
from dqchat.engine.media.trace import NearCluster

Mixture = tuple[tuple[Shape, float], ...]  # a belief over shapes
# The fields of a BeliefFeatures that can be binned, in words.
MEASURES = {"confidence": "confidence", "clarity": "turn's confidence", "length": "turn's concepts"}
MOST_MISTAKES = 2  # more count as this many


class Hidden(NamedTuple):
    """What training knows of a turn besides its true state."""

    noise: float = 0.0
    mistakes: int = 0  # in the top hypothesis
    misheard: bool = False  # the top of the last n-best list is not what was said


class Summarizer(Protocol):
    @property
    def state_count(self) -> int: ...

    @property
    def observation_count(self) -> int: ...

    def state(self, true: State, situation: BeliefFeatures, hidden: Hidden) -> int:
        """M_s. It reads what only training knows."""

    def observation(self, situation: BeliefFeatures) -> int:
        """M_o."""

    def describe_state(self, state: int) -> str: ...

    def describe_observation(self, observation: int) -> str: ...

    def explain(self, situation: BeliefFeatures) -> tuple[tuple[NearCluster, ...], str]:
        """The two nearest clusters, where there are clusters, and in words what else is observed."""


class Cluster(NamedTuple):
    size: int
    description: str
    typical: Shape  # its commonest member


def mixture(belief: Belief, ontology: Ontology) -> Mixture:
    shares: dict[Shape, float] = defaultdict(float)
    for state, q in belief:
        shares[shape_of(state, ontology)] += q
    return tuple(shares.items())


class Space:
    """Shapes as vectors."""

    def __init__(self, costs: Costs, ontology: Ontology) -> None:
        self.ontology = ontology
        self.embedding = Embedding(every_node(ontology), costs)
        self._vectors: dict[Shape, Floats] = {}

    def vector(self, shape: Shape) -> Floats:
        if shape not in self._vectors:
            self._vectors[shape] = self.embedding.embed([shape_graph(shape, self.ontology)])[0]
        return self._vectors[shape]

    def points(self, belief: Mixture) -> Points:
        return Points(np.array([self.vector(shape) for shape, _ in belief]), np.array([q for _, q in belief]))


class Partition:
    """Clusters of shapes or of beliefs. Their centres are means (d₃) or member beliefs (d₂)."""

    def __init__(self, space: Space, centres: Means | Sequence[Mixture], clusters: Sequence[Cluster]) -> None:
        self.space = space
        self.centres = centres
        self.clusters = clusters
        self._finder = centres if isinstance(centres, Means) else Medoids([*map(space.points, centres)])
        self._of_shape: dict[Shape, int] = {}
        count = len(centres.sizes) if isinstance(centres, Means) else len(centres)
        if count != len(clusters) or self.of_shape(clusters[0].typical) >= count:
            raise ValueError("the centres do not fit the clusters")

    def of_shape(self, shape: Shape) -> int:
        if shape not in self._of_shape:
            self._of_shape[shape] = self.of_belief(((shape, 1.0),))
        return self._of_shape[shape]

    def of_belief(self, belief: Mixture) -> int:
        return self._finder.nearest(self.space.points(belief))

    def two_nearest(self, belief: Mixture) -> tuple[NearCluster, ...]:
        gaps, ontology = self._finder.distances(self.space.points(belief)), self.space.ontology
        return tuple(
            NearCluster(at, max(0.0, float(gaps[at])), describe({self.clusters[at].typical: 1.0}, ontology))
            for at in gaps.argsort(kind="stable")[:2].tolist()
        )


def learn_partition(
    beliefs: Sequence[Mixture], k: int, space: Space, seed: int, distance: str = "d3"
) -> Partition:
    """At most `k` clusters: fewer where there are fewer distinct beliefs, or one loses its members."""
    columns: dict[Shape, int] = {}
    indices = [columns.setdefault(shape, len(columns)) for belief in beliefs for shape, _ in belief]
    weights = [q for belief in beliefs for _, q in belief]
    table = sparse.csr_array((weights, indices, np.cumsum([0, *map(len, beliefs)])))
    graphs = np.array([space.vector(shape) for shape in columns])
    centres: Means | list[Mixture]
    if distance == "d2":
        medoids, labels = k_medoids(graphs, table, k, seed)
        centres = [beliefs[row] for row in medoids]
    else:
        centres, labels = k_means(graphs, table, k, seed)
    shapes = list(columns)
    membership = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ table
    clusters = []
    for size, row in zip(np.bincount(labels), membership.toarray(), strict=True):
        members = {shapes[column]: float(row[column]) for column in np.flatnonzero(row)}
        clusters.append(Cluster(int(size), describe(members, space.ontology), shapes[int(row.argmax())]))
    return Partition(space, centres, clusters)


class Clustered:
    """The paper's: the cluster of the true state, and the cluster of the whole belief."""

    def __init__(self, states: Partition, observations: Partition) -> None:
        self.states = states
        self.observations = observations
        self.state_count = len(states.clusters)
        self.observation_count = len(observations.clusters)

    def state(self, true: State, situation: BeliefFeatures, hidden: Hidden) -> int:
        return self.states.of_shape(shape_of(true, situation.ontology))

    def observation(self, situation: BeliefFeatures) -> int:
        return self.observations.of_belief(mixture(situation.belief, situation.ontology))

    def describe_state(self, state: int) -> str:
        return self.states.clusters[state].description

    def describe_observation(self, observation: int) -> str:
        return self.observations.clusters[observation].description

    def explain(self, situation: BeliefFeatures) -> tuple[tuple[NearCluster, ...], str]:
        return self.observations.two_nearest(mixture(situation.belief, situation.ontology)), ""


class Bins:
    """Bins of some fields of a BeliefFeatures, crossed with each other."""

    def __init__(self, edges: Mapping[str, Sequence[float]]) -> None:
        self._measures = [(name, MEASURES[name], sorted(map(float, at))) for name, at in edges.items()]
        self.count = prod(len(at) + 1 for at in edges.values())

    def of(self, situation: BeliefFeatures) -> int:
        number = 0
        for name, _, edges in self._measures:
            number = number * (len(edges) + 1) + bisect_right(edges, getattr(situation, name))
        return number

    def describe(self, number: int) -> list[str]:
        parts = []
        for _, words, edges in reversed(self._measures):
            number, at = divmod(number, len(edges) + 1)
            spans = [
                f"under {edges[0]:g}",
                *(f"{a:g}–{b:g}" for a, b in pairwise(edges)),
                f"{edges[-1]:g} or more",
            ]
            parts.append(f"{words} {spans[at]}")
        return parts[::-1]


class ConfidenceSummarizer:
    """The cluster of the top hypothesis, crossed with `bins` of confidence.

    The state adds what the summary belief has to infer from the dialog so far: how many mistakes the top
    hypothesis holds, whether the last turn was misheard, and whether the line is noisy at all. The `cues` to
    those are in the observation alone, which keeps the states few enough to count.
    """

    _HIDDEN = tuple(product((False, True), range(MOST_MISTAKES + 1), (False, True)))

    def __init__(
        self, states: Partition, bins: Mapping[str, Sequence[float]], cues: Mapping[str, Sequence[float]]
    ) -> None:
        self.states = states
        self._bins, self._cues = Bins(bins), Bins(cues)
        self.observation_count = len(states.clusters) * self._bins.count * self._cues.count
        self.state_count = len(states.clusters) * self._bins.count * len(self._HIDDEN)

    def state(self, true: State, situation: BeliefFeatures, hidden: Hidden) -> int:
        unseen = hidden.noise > 0, min(hidden.mistakes, MOST_MISTAKES), hidden.misheard
        return self._seen(situation) * len(self._HIDDEN) + self._HIDDEN.index(unseen)

    def observation(self, situation: BeliefFeatures) -> int:
        return self._seen(situation) * self._cues.count + self._cues.of(situation)

    def _seen(self, situation: BeliefFeatures) -> int:
        return self.states.of_shape(
            shape_of(situation.top, situation.ontology)
        ) * self._bins.count + self._bins.of(situation)

    def describe_state(self, state: int) -> str:
        noisy, mistakes, misheard = self._HIDDEN[state % len(self._HIDDEN)]
        top = ("no mistake", "1 mistake", "2+ mistakes")[mistakes]
        return f"{top}, {'just misheard' if misheard else 'noisy speech' if noisy else 'clear speech'}"

    def describe_observation(self, observation: int) -> str:
        seen, cue = divmod(observation, self._cues.count)
        cluster, confidence = divmod(seen, self._bins.count)
        parts = self._bins.describe(confidence) + self._cues.describe(cue)
        return f"{self.states.clusters[cluster].description}; {', '.join(parts)}"

    def explain(self, situation: BeliefFeatures) -> tuple[tuple[NearCluster, ...], str]:
        cues = [part for bins in (self._bins, self._cues) for part in bins.describe(bins.of(situation))]
        return self.states.two_nearest(((shape_of(situation.top, situation.ontology), 1.0),)), ", ".join(cues)
