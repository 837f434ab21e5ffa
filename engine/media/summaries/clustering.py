"""Distances between beliefs (§4.3), and clustering by them: k-means with d₃, or k-medoids with the exact d₂.

A graph is the belief that is sure of it (eq. 11), and between such beliefs both distances are d₁.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dqchat.engine.extras import needing
from dqchat.engine.media.ged import Floats, distances, sizes

Labels = NDArray[np.intp]

MEANS_ROUNDS, MEDOID_ROUNDS = 20, 3
CANDIDATES, JUDGES = 6, 16  # a medoid is the best of so many members, as measured against so many
BLOCK = 4096  # beliefs compared with the centres at a time


class Points(NamedTuple):
    """A belief: its embedded graphs and their probabilities."""

    vectors: Floats
    weights: Floats


def d3(one: Points, other: Points) -> float:
    """The expected d₁ between graphs drawn independently (eq. 13)."""
    return float(one.weights @ distances(one.vectors, other.vectors) @ other.weights)


def d2(one: Points, other: Points) -> float:
    """The least expected d₁ over all couplings (eq. 12), which is an optimal transport problem."""
    if len(one.weights) == 1 or len(other.weights) == 1:
        return d3(one, other)
    for backend in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW"):  # POT would import them all
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{backend}", "1")
    with needing("transport", "the distance d2"):
        import ot

    table = distances(one.vectors, other.vectors)
    return float(ot.emd2(one.weights, other.weights, table, check_marginals=False, center_dual=False))


@dataclass(frozen=True, eq=False)
class Means:
    """Cluster means in the space of beliefs. d₃ is linear, so a mean is its members' mean vector and size."""

    centres: Floats  # (k, features)
    sizes: Floats  # (k,)

    def nearest(self, belief: Points) -> int:
        return int((self.sizes - self.centres @ (belief.weights @ belief.vectors)).argmin())

    def distances(self, belief: Points) -> Floats:
        vectors, weights = belief
        return np.asarray(weights @ sizes(vectors) + self.sizes - self.centres @ (weights @ vectors))


class Medoids:
    def __init__(self, members: Sequence[Points]) -> None:
        self.members = members
        self._means = np.array([weights @ vectors for vectors, weights in members])

    def nearest(self, belief: Points) -> int:
        # d₂ is at least the distance between mean vectors (Jensen), which rules out most medoids unsolved.
        floors = sizes(self._means - belief.weights @ belief.vectors)
        best, least = 0, np.inf
        for medoid in floors.argsort(kind="stable"):
            if floors[medoid] >= least:
                break
            if (distance := d2(belief, self.members[medoid])) < least:
                best, least = int(medoid), distance
        return best

    def distances(self, belief: Points) -> Floats:
        return np.array([d2(belief, member) for member in self.members])


def k_means(graphs: Floats, beliefs: sparse.csr_array, k: int, seed: int) -> tuple[Means, Labels]:
    """Cluster beliefs, given as rows of probabilities over embedded graphs. No cluster is left empty."""
    means, spreads = beliefs @ graphs, beliefs @ sizes(graphs)
    seeds = _seeds(means, k, np.random.default_rng(seed))
    # A seed counts as sure of its mean, or else the vaguer ones would lose all their members at once.
    centres = Means(means[seeds], sizes(means[seeds]))
    labels = np.full(len(means), -1)
    for _ in range(MEANS_ROUNDS):
        before, labels = labels, _assign(means, centres)
        if np.array_equal(before, labels):
            break
        _, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        averaging = sparse.csr_array((1 / counts[labels], (labels, np.arange(len(labels)))))
        centres = Means(averaging @ means, averaging @ spreads)
    used, labels = np.unique(_assign(means, centres), return_inverse=True)
    return Means(centres.centres[used], centres.sizes[used]), labels


def k_medoids(graphs: Floats, beliefs: sparse.csr_array, k: int, seed: int) -> tuple[list[int], Labels]:
    """As `k_means`, with d₂. Gives the rows that are the medoids."""
    random = np.random.default_rng(seed)
    rows = map(slice, beliefs.indptr[:-1], beliefs.indptr[1:])
    points = [Points(graphs[beliefs.indices[row]], beliefs.data[row]) for row in rows]
    medoids = _seeds(beliefs @ graphs, k, random)
    for round_ in range(MEDOID_ROUNDS + 1):
        nearest = Medoids([points[medoid] for medoid in medoids]).nearest
        used, labels = np.unique([nearest(belief) for belief in points], return_inverse=True)
        medoids = [medoids[cluster] for cluster in used]
        for cluster in range(len(medoids) if round_ < MEDOID_ROUNDS else 0):
            members = random.permutation(np.flatnonzero(labels == cluster))
            candidates = [medoids[cluster], *map(int, members[:CANDIDATES])]
            totals = [
                sum(d2(points[one], points[other]) for other in members[-JUDGES:]) for one in candidates
            ]
            medoids[cluster] = candidates[int(np.argmin(totals))]
    return medoids, labels


def _assign(means: Floats, centres: Means) -> Labels:
    blocks = (means[start : start + BLOCK] for start in range(0, len(means), BLOCK))
    return np.concatenate([(centres.sizes - block @ centres.centres.T).argmin(axis=1) for block in blocks])


def _seeds(means: Floats, k: int, random: np.random.Generator) -> list[int]:
    """k-means++ on a sample: each seed is drawn in proportion to its distance from those before it."""
    rows = random.permutation(len(means))[: max(10_000, 10 * k)]
    sample = means[rows]
    own = sizes(sample)
    gaps = np.full(len(rows), np.inf)
    chosen = [0]
    while len(chosen) < k:
        gaps = np.minimum(gaps, own + own[chosen[-1]] - sample @ sample[chosen[-1]])
        gaps[gaps < 1e-9] = 0
        if not gaps.any():
            break
        chosen.append(int(random.choice(len(rows), p=gaps / gaps.sum())))
    return [int(row) for row in rows[chosen]]
