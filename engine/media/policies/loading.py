"""Policies by name, from a file or from a plug-in, and what the learned ones can show of themselves."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dqchat.engine.media.frames import Frame
from dqchat.engine.media.manager import Policy
from dqchat.engine.media.ontology import Ontology, hotel_ontology
from dqchat.engine.media.policies.rules import Baseline, Thresholds, Tuned
from dqchat.engine.media.policies.store import FORMAT, KIND, Epoch, checking, write_policy
from dqchat.engine.registry import Plugin, Registry
from dqchat.engine.storage import CHECKPOINTS, load_arrays
from dqchat.kb.errors import InputError
from dqchat.kb.search import Catalog

if TYPE_CHECKING:
    from dqchat.engine.media.policies.files import Learned

Levels = Mapping[float, Thresholds]  # the policy `tuned`, by noise

_SHIPPED = {
    name: CHECKPOINTS / "media" / f"{name}.safetensors" for name in ("tuned", "hc", "cluster", "best")
}
POLICIES: Registry[object] = Registry("policy", {"baseline": Baseline, **_SHIPPED}, saved="a policy file")


class ClusterView(NamedTuple):
    number: int
    size: int  # of the graphs that were clustered
    description: str
    typical: Frame
    favoured: str | None  # None where the last iteration of training never came here


def find_policy(name: object, catalog: Catalog | None = None) -> Plugin[object]:
    """What a name, a path or an object stands for. A stored policy's target is its path."""
    if name == "best" and catalog and not catalog.domain.ontology:
        return Plugin("best", _SHIPPED["tuned"], version="dqchat", is_builtin=True)
    if isinstance(name, str) and name not in POLICIES and (Path(name).exists() or not name.isalpha()):
        name = Path(name)
    return Plugin(str(name), name) if isinstance(name, Path) else POLICIES.find(name)


def load_policy(
    name: object, noise: float, mix: float | None = None, *, catalog: Catalog | None = None
) -> Policy:
    """A policy for a catalog, by default the hotels. `tuned` alone is told the noise; `mix` overrides λ."""
    if not 0 <= noise <= 1:
        raise InputError(f"the noise is a chance from 0 to 1, not {noise}")
    if mix is not None and not 0 <= mix <= 1:
        raise InputError(f"λ goes from 0 to 1, and cannot be {mix}")
    plugin = find_policy(name, catalog)
    trained = _read(plugin, catalog)
    if trained is None:
        policy: Policy = Baseline()
    elif isinstance(trained, Mapping):
        policy = Tuned(trained[min(trained, key=lambda level: abs(level - noise))])
    else:
        trained.policy.mix = trained.policy.mix if mix is None else mix
        return trained.policy
    if mix is not None:
        raise InputError(f"{plugin.name} was not learned here, so it has no λ")
    return policy


def save_policy(trained: "Learned | Levels", path: Path) -> None:
    if isinstance(trained, Mapping):
        levels = [{"noise": noise, **limits._asdict()} for noise, limits in trained.items()]
        write_policy(path, {}, {"thresholds": levels})
    else:
        from dqchat.engine.media.policies.files import save_pomdp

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


def _read(plugin: Plugin[object], catalog: Catalog | None) -> "Learned | Levels | None":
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
        from dqchat.engine.media.policies.files import read_pomdp

        return read_pomdp(arrays, header, Ontology(catalog.domain) if catalog else hotel_ontology())
