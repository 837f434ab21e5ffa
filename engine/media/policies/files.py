"""Policies on disk, each with its recipe and learning curve."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dqchat.engine.media.actions import SUMMARY_ACTIONS
from dqchat.engine.media.ged import Costs
from dqchat.engine.media.policies.pomdp import PomdpPolicy
from dqchat.engine.media.policies.recipes import Recipe
from dqchat.engine.media.policies.rules import Thresholds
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
from dqchat.engine.storage import load_arrays, save_arrays
from dqchat.kb.errors import InputError

KIND, FORMAT = "hotel policy", 1

Arrays = dict[str, NDArray[Any]]


class Epoch(NamedTuple):
    """How the dialogs of one iteration went, exploration included. Iteration 0 is the baseline's."""

    iteration: int
    completion: float
    reward: float


class Learned(NamedTuple):
    policy: PomdpPolicy
    recipe: Recipe
    curve: list[Epoch]
    favoured: list[str | None]  # for each state cluster, the action most taken there in the last iteration


Levels = Mapping[float, Thresholds]  # the policy `tuned`, by noise


def save_policy(trained: Learned | Levels, path: Path) -> None:
    header: dict[str, Any] = {"version": version("dqchat")}
    if not isinstance(trained, Learned):
        header["thresholds"] = [{"noise": noise, **limits._asdict()} for noise, limits in trained.items()]
        save_arrays(path, KIND, FORMAT, {}, header)
        return
    policy, recipe, curve, favoured = trained
    model, states, observations = policy.tables
    header |= {"recipe": asdict(recipe), "curve": curve, "favoured": favoured, "actions": SUMMARY_ACTIONS}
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
        header[name] = {"clusters": partition.clusters}
        header["costs"] = partition.space.embedding.costs.to_table()
        if isinstance(partition.centres, Means):
            arrays |= {f"{name}_centres": partition.centres.centres, f"{name}_sizes": partition.centres.sizes}
        else:
            header[name]["medoids"] = partition.centres
    save_arrays(path, KIND, FORMAT, arrays, header)


def read_policy(path: Path) -> Learned | Levels:
    arrays, header = load_arrays(path, KIND, FORMAT)
    with _checking(path):
        if "thresholds" in header:
            levels = [{name: float(value) for name, value in level.items()} for level in header["thresholds"]]
            if not levels:
                raise ValueError("it has no thresholds")
            return {level.pop("noise"): Thresholds(**level) for level in levels}
        recipe = Recipe(**header["recipe"])
        summarizer = _summarizer(recipe, arrays, header)
        tables = _tables(summarizer, recipe, arrays, header)
        values = ValueFunction(arrays["vectors"].astype(np.float64), arrays["vector_actions"])
        if values.vectors.shape[1:] != (len(tables.states),) or not len(values.vectors):
            raise ValueError("its α-vectors do not fit its states")
        if not (0 <= recipe.mix <= 1 and np.isfinite(values.vectors).all()):
            raise ValueError("λ or an α-vector is out of range")
        policy = PomdpPolicy(summarizer, tables, values, recipe.mix)
        return Learned(policy, recipe, [Epoch(*epoch) for epoch in header["curve"]], header["favoured"])


@contextmanager
def _checking(path: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"this {KIND} is damaged: it lacks {error}", path) from None
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"this {KIND} is damaged: {error}", path) from None


def _partitions(summarizer: Summarizer) -> dict[str, Partition]:
    if isinstance(summarizer, Clustered):
        return {"state_clusters": summarizer.states, "observation_clusters": summarizer.observations}
    return {"state_clusters": summarizer.states} if isinstance(summarizer, ConfidenceSummarizer) else {}


def _summarizer(recipe: Recipe, arrays: Arrays, header: Mapping[str, Any]) -> Summarizer:
    if recipe.summary == "handmade":
        return HandMade()
    space = Space(Costs.from_table(header["costs"]))

    def partition(name: str) -> Partition:
        clusters = [
            Cluster(size, str(words), Shape(*typical)) for size, words, typical in header[name]["clusters"]
        ]
        if "medoids" in header[name]:
            medoids = [tuple((Shape(*shape), q) for shape, q in belief) for belief in header[name]["medoids"]]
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
