import networkx as nx
import pytest
from msgspec import structs

from dqchat.engine.media.acts import YES, ask, deny, inform, utterance
from dqchat.engine.media.frames import Concept
from dqchat.engine.media.negotiation import OfferState
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.state import Updater, state_graph
from dqchat.kb.query import Constraint


def test_an_utterance_is_a_hashable_nested_tree_whatever_the_order_of_its_concepts():
    concepts = [inform("city", "Nice"), deny("city", "Lyon"), ask("pool"), YES]
    graph = utterance(*concepts)
    assert len({graph, utterance(*reversed(concepts))}) == 1
    assert set(hotel_ontology().decompose(graph)) == set(concepts)
    tree = graph.to_networkx()
    assert nx.is_arborescence(tree)
    assert {"role": "inform.lodging.location.city", "label": "Nice", "grounding": None} in tree.nodes.values()
    with pytest.raises(AttributeError):
        graph.name = "OTHER"


def test_every_frame_is_reached_by_a_concept_or_a_state():
    ontology = hotel_ontology()
    graphs = [
        utterance(Concept(act, slot))
        for act, frame in ontology.frames["UTTERANCE"].items()
        for slot in ontology.leaves_of(frame)
    ]
    state = structs.replace(Updater(ontology, len).start, deal=OfferState("offered", 0, questions=("price",)))
    graphs.append(state_graph(state, ontology, "Azur"))
    assert {node.label for graph in graphs for node in graph.nodes()} >= set(ontology.frames)


@pytest.mark.parametrize(
    ("key", "wish", "values"),
    [
        ("city", Constraint.of("Nice"), {"city": "Nice"}),
        ("city", Constraint.of("any"), {"city": Constraint.of("any")}),
        ("stars", Constraint(low=0), {"stars": 0}),
        ("stars", Constraint.of(3), {"stars": Constraint.of(3)}),
        ("pool", Constraint.of(False), {"pool": False}),
        ("price", Constraint(high=90), {"price_min": None, "price_max": 90}),
        ("price", Constraint(low=50, high=90), {"price_min": 50, "price_max": 90}),
    ],
)
def test_a_plain_value_stands_for_the_usual_constraint_and_no_other(key, wish, values):
    ontology = hotel_ontology()
    assert ontology.values_for(key, wish) == values
    assert ontology.held(tuple(map(values.get, ontology.slots))) == {key: wish}
