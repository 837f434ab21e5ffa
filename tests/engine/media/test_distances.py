from random import Random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from dqchat.engine.media.frames import Element, Frame
from dqchat.engine.media.ged import Costs, Embedding, NodeCosts, distances, edit_distance, load_costs
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.summaries.clustering import Medoids, Points, d2, d3, k_means, k_medoids
from dqchat.engine.media.summaries.shapes import Shape, describe


def frames(depth=2):
    leaves = st.tuples(st.sampled_from(["Nice", "Lyon", 3]), st.sampled_from([None, "stated", "confirmed"]))
    fillers = leaves | st.tuples(frames(depth - 1), st.none()) if depth else leaves
    elements = st.dictionaries(st.sampled_from(["city", "status", "stay"]), fillers, max_size=3)
    return st.builds(
        lambda name, parts: Frame(name, tuple(Element(role, *filler) for role, filler in parts.items())),
        st.sampled_from(["STATE", "OTHER"]),
        elements,
    )


@settings(max_examples=40)
@given(frames(), frames(), st.sampled_from(["weighted", "uniform"]))
def test_the_vector_form_equals_the_program(one, other, name):
    costs = load_costs(name)
    vectors = Embedding([one, other], costs).embed([one, other])
    assert distances(vectors, vectors)[0, 1] == pytest.approx(edit_distance(one, other, costs), abs=1e-6)


@settings(max_examples=15)
@given(frames(0), frames(1).filter(lambda frame: len(list(frame.nodes())) < 6))
def test_with_free_replacement_the_program_equals_networkx(one, other):
    costs = Costs(1.0, NodeCosts(1.0, 0.7, 0.4))
    expected = nx.graph_edit_distance(
        one.to_networkx(),
        other.to_networkx(),
        node_subst_cost=lambda a, b: (
            0.7 * (a["label"] != b["label"]) + 0.4 * (a["grounding"] != b["grounding"])
        ),
    )
    free = edit_distance(one, other, costs, same_role=False)
    assert free == pytest.approx(expected)
    assert free <= edit_distance(one, other, costs) + 1e-9


def test_d2_is_a_distance_and_d3_is_not():
    graphs = np.array([[0.0], [2.0]])  # d1 between them is 2
    even, skewed = Points(graphs, np.array([0.5, 0.5])), Points(graphs, np.array([0.9, 0.1]))
    assert (d2(even, even), d3(even, even)) == pytest.approx((0, 1))
    assert (d2(even, skewed), d3(even, skewed)) == pytest.approx((0.8, 1))


def random_beliefs(count):
    """Beliefs over two of nine graphs, which lie in three far groups."""
    random = Random(0)
    graphs = np.repeat(10 * np.eye(3), 3, axis=0) + np.random.default_rng(0).normal(0, 0.5, (9, 3))
    table = np.zeros((count, 9))
    for row in range(count):
        first, second = random.sample(range(3 * (row % 3), 3 * (row % 3) + 3), 2)
        table[row, first] = random.random()
        table[row, second] = 1 - table[row, first]
    return graphs, table, [Points(graphs[row > 0], row[row > 0]) for row in table]


@pytest.mark.parametrize("cluster", [k_means, k_medoids])
def test_clustering_finds_far_groups(cluster):
    graphs, table, _ = random_beliefs(30)
    _, labels = cluster(graphs, sparse.csr_array(table), 3, seed=0)
    assert len({(row % 3, label) for row, label in enumerate(labels)}) == len(set(labels)) == 3


def test_the_nearest_mean_is_the_cluster_of_least_mean_d3():
    graphs, table, points = random_beliefs(40)
    means, labels = k_means(graphs, sparse.csr_array(table), 6, seed=0)
    for belief in points[:8]:
        spans = np.array([d3(belief, other) for other in points])
        assert means.nearest(belief) == (np.bincount(labels, spans) / np.bincount(labels)).argmin()


def test_the_pruned_search_finds_the_nearest_medoid():
    *_, points = random_beliefs(30)
    medoids = Medoids(points[:12])
    for belief in points[12:]:
        assert medoids.nearest(belief) == np.argmin([d2(belief, medoid) for medoid in points[:12]])


def test_a_cluster_is_described_by_what_most_members_share():
    members = {
        Shape(("stated", *[None] * 5), matches="one"): 6,
        Shape(("confirmed", *[None] * 4, "stated"), matches="none"): 4,
    }
    assert describe(members, hotel_ontology()) == "knows city; lacks price, facilities, arrival, departure"
