"""The five policies, by name, and what the learned ones can show of themselves."""

from pathlib import Path
from typing import NamedTuple

from dqchat.engine.media.frames import Frame
from dqchat.engine.media.manager import Policy
from dqchat.engine.media.policies.files import Epoch, Learned, Levels, read_policy
from dqchat.engine.media.policies.recipes import POLICIES
from dqchat.engine.media.policies.rules import Baseline, Tuned
from dqchat.engine.media.summaries.learned import Clustered, ConfidenceSummarizer
from dqchat.engine.media.summaries.shapes import shape_graph
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError


class ClusterView(NamedTuple):
    number: int
    size: int  # of the graphs that were clustered
    description: str
    typical: Frame
    favoured: str | None  # None where the last iteration of training never came here


def load_policy(name: str, noise: float, mix: float | None = None) -> Policy:
    """A shipped policy or a policy file. `tuned` alone is told the noise; `mix` overrides λ."""
    if not 0 <= noise <= 1:
        raise InputError(f"the noise is a chance from 0 to 1, not {noise}")
    trained = _read(name)
    if isinstance(trained, Learned):
        if mix is not None:
            if not 0 <= mix <= 1:
                raise InputError(f"λ goes from 0 to 1, and cannot be {mix}")
            trained.policy.mix = mix
        return trained.policy
    if mix is not None:
        raise InputError(f"{name} is made of rules alone, so it has no λ")
    return Tuned(trained[min(trained, key=lambda level: abs(level - noise))]) if trained else Baseline()


def learning_curve(name: str) -> list[Epoch]:
    trained = _read(name)
    return trained.curve if isinstance(trained, Learned) else []


def clusters_of(name: str) -> list[ClusterView]:
    """The state clusters, largest first."""
    trained = _read(name)
    if not isinstance(trained, Learned) or not isinstance(
        trained.policy.summarizer, Clustered | ConfidenceSummarizer
    ):
        return []
    clusters = zip(trained.policy.summarizer.states.clusters, trained.favoured, strict=False)
    views = (
        ClusterView(number, size, description, shape_graph(typical), favoured)
        for number, ((size, description, typical), favoured) in enumerate(clusters)
    )
    return sorted(views, key=lambda view: -view.size)


def _read(name: str) -> Learned | Levels:
    if name == "baseline":
        return {}
    if name in POLICIES:
        return read_policy(CHECKPOINTS / "media" / f"{name}.safetensors")
    if name.isalpha() and not Path(name).exists():
        raise InputError(
            f"there is no policy {name!r}; choose from {', '.join(POLICIES)}, or name a policy file"
        )
    return read_policy(Path(name))
