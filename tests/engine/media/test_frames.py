import networkx as nx
import pytest

from dqchat.engine.media.acts import YES, ask, deny, inform, utterance
from dqchat.engine.media.frames import Concept
from dqchat.engine.media.ontology import hotel_ontology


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


def test_every_frame_is_reached_by_a_concept_or_a_state(talk):
    ontology = hotel_ontology()
    graphs = [
        utterance(Concept(act, slot))
        for act, frame in ontology.frames["UTTERANCE"].items()
        for slot in ontology.leaves_of(frame)
    ]
    talk(inform("hotel", "Baie"), inform("arrival", "2027-05-03"), inform("nights", 2), inform("guests", 2))
    graphs.append(talk(ask("price")).belief[0].graph)
    assert {node.label for graph in graphs for node in graph.nodes()} >= set(ontology.frames)
