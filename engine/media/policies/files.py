"""Summary POMDPs on disk, each with its recipe and learning curve."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dqchat.engine.media.actions import SUMMARY_ACTIONS
from dqchat.engine.media.ged import Costs
from dqchat.engine.media.ontology import Ontology, hotel_ontology
from dqchat.engine.media.policies.pomdp import PomdpPolicy
from dqchat.engine.media.policies.recipes import Recipe
from dqchat.engine.media.policies.store import Arrays, Epoch, write_policy
from dqchat.engine.media.policies.tables import END, START, Tables
from dqchat.engine.media.summaries.clustering import Means
from dqchat.engine.media.summaries.handmade import HandMade
from dqchat.engine.media.summaries.learned import (
    Cluster,
    Clustered,
    ConfidenceSummarizer,
    Partition,
    Space,
    Summarizer,
)
from dqchat.engine.media.summaries.shapes import Shape
from dqchat.engine.pomdp.model import Pomdp
from dqchat.engine.pomdp.values import ValueFunction
from dqchat.kb.errors import InputError


class Learned(NamedTuple):
    policy: PomdpPolicy
    recipe: Recipe
    curve: list[Epoch]
    favoured: list[str | None]  # for each state cluster, the action most taken there in the last iteration


def save_pomdp(trained: Learned, path: Path) -> None:
    policy, recipe, curve, favoured = trained
    model, states, observations = policy.tables
    header: dict[str, Any] = {
        "recipe": asdict(recipe),
        "curve": curve,
        "favoured": favoured,
        "actions": SUMMARY_ACTIONS,
    }
    header |= {"states": states, "observations": observations}
    # Half precision keeps values to a hundredth of a turn, and they are most of the file.
    arrays: Arrays = {"rewards": model.rewards, "vectors": policy.values.vectors.astype(np.float16)}
    arrays["vector_actions"] = policy.values.actions
    for name, tables in (("transitions", model.transitions), ("emissions", model.observations)):
        stacked = sparse.coo_array(sparse.vstack(tables))
        arrays |= {
            name: stacked.data.astype(np.float32),
            f"{name}_at": np.array(stacked.coords, dtype=np.int32),
        }
    for name, partition in _partitions(policy.summarizer).items():
        header[name] = {
            "clusters": [(size, words, shape.to_row()) for size, words, shape in partition.clusters]
        }
        header["questions"] = list(partition.space.ontology.questions)
        header["costs"] = partition.space.embedding.costs.to_table()
        if isinstance(partition.centres, Means):
            arrays |= {f"{name}_centres": partition.centres.centres, f"{name}_sizes": partition.centres.sizes}
        else:
            header[name]["medoids"] = [[(shape.to_row(), q) for shape, q in b] for b in partition.centres]
    write_policy(path, arrays, header)


def read_pomdp(arrays: Arrays, header: Mapping[str, Any], ontology: Ontology) -> Learned:
    recipe = Recipe(**header["recipe"])
    summarizer = _summarizer(recipe, arrays, header, ontology)
    tables = _tables(summarizer, recipe, arrays, header)
    values = ValueFunction(arrays["vectors"].astype(np.float64), arrays["vector_actions"])
    if values.vectors.shape[1:] != (len(tables.states),) or not len(values.vectors):
        raise ValueError("its α-vectors do not fit its states")
    if not (0 <= recipe.mix <= 1 and np.isfinite(values.vectors).all()):
        raise ValueError("λ or an α-vector is out of range")
    policy = PomdpPolicy(summarizer, tables, values, recipe.mix)
    return Learned(policy, recipe, [Epoch(*epoch) for epoch in header["curve"]], header["favoured"])


def _partitions(summarizer: Summarizer) -> dict[str, Partition]:
    if isinstance(summarizer, Clustered):
        return {"state_clusters": summarizer.states, "observation_clusters": summarizer.observations}
    return {"state_clusters": summarizer.states} if isinstance(summarizer, ConfidenceSummarizer) else {}


def _summarizer(recipe: Recipe, arrays: Arrays, header: Mapping[str, Any], ontology: Ontology) -> Summarizer:
    if recipe.summary == "handmade":
        return HandMade()
    if (questions := header.get("questions") or list(hotel_ontology().questions)) != list(ontology.questions):
        raise InputError(f"this policy's clusters are of {', '.join(questions)}, so it serves no other table")
    space = Space(Costs.from_table(header["costs"]), ontology)

    def partition(name: str) -> Partition:
        clusters = [
            Cluster(size, str(words), Shape.from_row(typical))
            for size, words, typical in header[name]["clusters"]
        ]
        if "medoids" in header[name]:
            medoids = [
                tuple((Shape.from_row(shape), q) for shape, q in belief) for belief in header[name]["medoids"]
            ]
            return Partition(space, medoids, clusters)
        return Partition(space, Means(arrays[f"{name}_centres"], arrays[f"{name}_sizes"]), clusters)

    if recipe.summary == "crossed":
        return ConfidenceSummarizer(partition("state_clusters"), recipe.bins, recipe.cues)
    return Clustered(partition("state_clusters"), partition("observation_clusters"))


def _tables(summarizer: Summarizer, recipe: Recipe, arrays: Arrays, header: Mapping[str, Any]) -> Tables:
    states, observations = header["states"], header["observations"]
    if tuple(header["actions"]) != SUMMARY_ACTIONS:
        raise ValueError("it was trained with other summary actions")
    for numbers, count in ((states, summarizer.state_count), (observations, summarizer.observation_count)):
        if numbers[:2] != [START, END] or not set(numbers[2:]) <= set(range(count)):
            raise ValueError("its tables do not fit its summary")

    def unstack(name: str, width: int) -> Sequence[sparse.csr_array]:
        height, (rows, columns) = len(states), arrays[f"{name}_at"]
        stacked = sparse.csr_array((arrays[name], (rows, columns)), (len(SUMMARY_ACTIONS) * height, width))
        return [stacked[top : top + height] for top in range(0, stacked.shape[0], height)]

    tables = unstack("transitions", len(states)), unstack("emissions", len(observations))
    model = Pomdp.from_tables(*tables, arrays["rewards"], recipe.discount, np.array(states) == START)
    return Tables(model, states, observations)
