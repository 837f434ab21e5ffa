"""How each learned policy is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from dqchat.engine.simulation.errors import DEFAULT_NOISE
from dqchat.kb.errors import InputError

DISTANCES = ("d3", "d2")
MAX_CLUSTERS = 1_000


@dataclass(frozen=True)
class Recipe:
    summary: str  # "handmade", "clustered" or "crossed"
    mix: float = 0.98  # λ
    discount: float = 0.99
    iterations: int = 10
    dialogs: int = 1_000  # in each iteration
    exploration: float = 0.1  # ε
    # Count a turn in inverse proportion to its action's chance. Where the state hides what the policy saw,
    # an action would otherwise be judged only on the turns in which it already looked good.
    reweigh: bool = True
    noises: tuple[float, ...] = (DEFAULT_NOISE,)  # dialogs take them in turn
    clusters: int = 14
    observation_clusters: int = 10
    costs: str = "weighted"
    distance: str = "d3"  # between beliefs
    bins: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # their edges, by what is measured
    cues: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # the same, for the observation alone
    seed: int = 0


@dataclass(frozen=True)
class NetworkRecipe:
    mix: float = 1.0  # λ
    discount: float = 1.0
    iterations: int = 15
    dialogs: int = 10_000  # in each iteration
    exploration: float = 0.1  # ε
    noises: tuple[float, ...] = (0.0, 0.1, *[DEFAULT_NOISE] * 6, 0.35, 0.35)  # dialogs take them in turn
    caution: float = 5.0  # what training takes off for a failure, besides the reward that it forgoes
    width: int = 96
    trace: float = 0.5  # how far a return is followed before the network's own estimate takes over
    seed: int = 0


AnyRecipe = TypeVar("AnyRecipe", Recipe, NetworkRecipe)

RECIPES = {
    "hc": Recipe("handmade"),
    "cluster": Recipe("clustered"),
    "careful": Recipe(
        "crossed",
        mix=0.99,
        discount=0.999,
        dialogs=6_000,
        exploration=0.2,
        reweigh=False,
        noises=(0.0, DEFAULT_NOISE, DEFAULT_NOISE, DEFAULT_NOISE, 0.35, 0.35),
        clusters=10,
        costs="deal",
        bins={"confidence": (0.7,)},
        cues={"clarity": (0.5, 0.65, 0.8, 0.9, 0.97, 0.995), "length": (2, 3)},
    ),
}


def recipe_for(
    policy: str,
    *,
    clusters: int | None = None,
    distance: str | None = None,
    costs: str | None = None,
    **settings: float | None,
) -> Recipe:
    """A policy's recipe, with the settings that are not None in place of its own."""
    policy = "careful" if policy == "best" else policy  # the best of those that have clusters
    if policy not in RECIPES:
        raise InputError(f"{policy} is no summary POMDP; those are {', '.join(RECIPES)}")
    recipe = RECIPES[policy]
    if recipe.summary == "handmade" and (clusters or distance or costs):
        raise InputError(f"{policy} has no clusters, so it takes no cluster count, distance or costs")
    if distance not in (None, *DISTANCES):
        raise InputError(f"there is no distance {distance!r}; choose {' or '.join(DISTANCES)}")
    if distance == "d2" and recipe.summary == "crossed":
        raise InputError(f"{policy} clusters single graphs, between which d2 and d3 are the same")
    if clusters is not None and not 1 <= clusters <= MAX_CLUSTERS:
        raise InputError(f"the number of clusters must be from 1 to {MAX_CLUSTERS:,}")
    changes: dict[str, object] = {"clusters": clusters, "distance": distance, "costs": costs, **settings}
    if clusters:
        # In the paper's proportion of 10 observation clusters to 14 state clusters.
        changes["observation_clusters"] = round(clusters * recipe.observation_clusters / Recipe.clusters)
    return revised(recipe, **changes)


def revised(recipe: AnyRecipe, noise: object = None, **changes: object) -> AnyRecipe:
    """With the settings that are not None in place of its own."""
    if noise is not None:
        changes["noises"] = (noise,)
    recipe = replace(recipe, **{name: value for name, value in changes.items() if value is not None})  # type: ignore[arg-type]
    if not all(0 <= share <= 1 for share in (recipe.mix, recipe.discount, *recipe.noises)):
        raise InputError("λ, the discount and the noise must be numbers from 0 to 1")
    return recipe
