"""Policies by name, from a file or from a plug-in, and what the learned ones can show of themselves."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from dqchat.engine.media.frames import Frame
from dqchat.engine.media.manager import Policy
from dqchat.engine.media.ontology import Ontology, hotel_ontology
from dqchat.engine.media.policies.plugins import PluginPolicy
from dqchat.engine.media.policies.rules import Baseline, Thresholds, Tuned
from dqchat.engine.media.policies.store import FORMAT, KIND, Epoch, checking, write_policy
from dqchat.engine.registry import Plugin, Registry
from dqchat.engine.storage import CHECKPOINTS, load_arrays
from dqchat.kb.errors import InputError
from dqchat.kb.search import Catalog

if TYPE_CHECKING:
    from dqchat.engine.media.policies.files import Learned
    from dqchat.engine.media.policies.network import Fitted

Levels = Mapping[float, Thresholds]  # the policy `tuned`, by noise

COMPARED = ("baseline", "tuned", "hc", "cluster", "best")


def _shipped(name: str) -> Path:
    return CHECKPOINTS / "media" / f"{name}.safetensors"


POLICIES: Registry[object] = Registry(
    "policy",
    {"baseline": Baseline(), **{name: _shipped(name) for name in (*COMPARED[1:], "careful")}},
    saved="a policy file",
)
# What the names stand for on any table but the hotels'. None of these knows a column.
_GENERAL = {"tuned": _shipped("general-tuned"), "best": _shipped("general"), "careful": Tuned(Thresholds())}


class ClusterView(NamedTuple):
    number: int
    size: int  # of the graphs that were clustered
    description: str
    typical: Frame
    favoured: str | None  # None where the last iteration of training never came here


def compared_on(catalog: Catalog) -> list[str]:
    """The policies to score where none is named. The clusters of `cluster` are of the hotels' slots."""
    return [name for name in COMPARED if catalog.domain.ontology or name != "cluster"]


def checked_noise(noise: float) -> float:
    if not 0 <= noise <= 1:
        raise InputError(f"the noise is a chance from 0 to 1, not {noise}")
    return noise


def find_policy(name: object, catalog: Catalog | None = None) -> Plugin[object]:
    """What a name, a path or an object stands for. A stored policy's target is its path."""
    if isinstance(name, str) and name not in POLICIES and (Path(name).exists() or not name.isidentifier()):
        name = Path(name)
    plugin = Plugin[object](str(name), name) if isinstance(name, Path) else POLICIES.find(name)
    if plugin.is_builtin and catalog is not None and not catalog.domain.ontology:
        return replace(plugin, target=_GENERAL.get(plugin.name, plugin.target))
    return plugin


def for_people(name: str | Path) -> str | Path:
    """A wrong booking costs a person more than the simulator's reward says, so their best is `careful`."""
    return "careful" if name == "best" else name


def load_policy(
    name: object,
    noise: float,
    mix: float | None = None,
    *,
    catalog: Catalog | None = None,
) -> Policy:
    """A policy for a catalog, by default the hotels. `tuned` alone is told the noise; `mix` overrides λ."""
    checked_noise(noise)
    if mix is not None and not 0 <= mix <= 1:
        raise InputError(f"λ goes from 0 to 1, and cannot be {mix}")
    plugin = find_policy(name, catalog)
    trained = _read(plugin, catalog)
    if trained is not None and not isinstance(trained, Mapping):
        trained.policy.mix = trained.policy.mix if mix is None else mix
        return trained.policy
    if mix is not None:
        raise InputError(f"{plugin.name} is made of rules or is a plug-in, so it has no λ")
    if trained:
        return Tuned(trained[min(trained, key=lambda level: abs(level - noise))])
    return cast(Policy, plugin.load()) if plugin.is_builtin else PluginPolicy(plugin)


def save_policy(trained: "Learned | Fitted | Levels", path: Path) -> None:
    from dqchat.engine.media.policies.files import save_pomdp
    from dqchat.engine.media.policies.network import Fitted, save_network

    if isinstance(trained, Mapping):
        levels = [{"noise": noise, **limits._asdict()} for noise, limits in trained.items()]
        write_policy(path, {}, {"thresholds": levels})
    elif isinstance(trained, Fitted):
        save_network(trained, path)
    else:
        save_pomdp(trained, path)


def learning_curve(name: object, catalog: Catalog | None = None) -> list[Epoch]:
    trained = _read(find_policy(name, catalog), catalog)
    return [] if trained is None or isinstance(trained, Mapping) else trained.curve


def clusters_of(name: object, catalog: Catalog | None = None) -> list[ClusterView]:
    """The state clusters, largest first."""
    from dqchat.engine.media.policies.files import Learned
    from dqchat.engine.media.summaries.learned import Clustered, ConfidenceSummarizer
    from dqchat.engine.media.summaries.shapes import shape_graph

    trained = _read(find_policy(name, catalog), catalog)
    if not isinstance(trained, Learned) or not isinstance(
        trained.policy.summarizer, Clustered | ConfidenceSummarizer
    ):
        return []
    states = trained.policy.summarizer.states
    clusters = zip(states.clusters, trained.favoured, strict=False)
    views = (
        ClusterView(number, size, description, shape_graph(typical, states.space.ontology), favoured)
        for number, ((size, description, typical), favoured) in enumerate(clusters)
    )
    return sorted(views, key=lambda view: -view.size)


def _read(plugin: Plugin[object], catalog: Catalog | None) -> "Learned | Fitted | Levels | None":
    """What a policy's file holds, if it has one."""
    if not isinstance(path := plugin.target, Path):
        return None
    arrays, header = load_arrays(path, KIND, FORMAT)
    with checking(path):
        if "thresholds" in header:
            levels = [{name: float(value) for name, value in level.items()} for level in header["thresholds"]]
            if not levels:
                raise ValueError("it has no thresholds")
            return {level.pop("noise"): Thresholds(**level) for level in levels}
        if "network" in header:
            from dqchat.engine.media.policies.network import read_network

            return read_network(arrays, header)
        from dqchat.engine.media.policies.files import read_pomdp

        return read_pomdp(arrays, header, Ontology(catalog.domain) if catalog else hotel_ontology())
