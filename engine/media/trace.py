"""What the POMDP manager heard, believed and weighed in one turn. Cheap to import, so screens may use it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from dqchat.engine.dialog.outcome import Outcome
from dqchat.engine.media.frames import Frame

FlatGoal = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Heard:
    """One entry of the understood n-best list."""

    label: str  # such as "inform(city=Nice) inform(pool)"
    probability: float


@dataclass(frozen=True, slots=True)
class Update:
    """How a hypothesis came by its probability (eq. 3), which is in proportion to the product of these."""

    prior: float  # of the likeliest state that it may have grown from
    heard: float  # of the utterance that led from there to here
    fit: float  # all else, as a share of the best: its likelihood there, the table, and other ways here


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One entry of the master belief."""

    probability: float
    graph: Frame  # a leaf's grounding is None, "stated", "echoed", "repeated", "confirmed" or "denied"
    goal: FlatGoal
    matches: int  # rows
    update: Update | None = None  # None where the turn left the belief alone

    def to_json(self) -> dict[str, Any]:
        return {
            "probability": self.probability,
            "graph": self.graph.to_node_link(),
            "goal": self.goal,
            "matches": self.matches,
            "update": self.update and asdict(self.update),
        }


@dataclass(frozen=True, slots=True)
class SummaryState:
    number: int
    description: str
    probability: float


@dataclass(frozen=True, slots=True)
class NearCluster:
    """A cluster of moments from training dialogs, and how far this moment is from it."""

    number: int
    distance: float  # in graph edits
    typical: str  # its commonest member, in words


@dataclass(frozen=True, slots=True)
class Summary:
    observation: int
    description: str
    belief: tuple[SummaryState, ...]  # the possible states, likeliest first
    states: int  # how many there are in all
    used: bool = True  # False where the policy reads the master belief itself
    nearest: tuple[NearCluster, ...] = ()  # the cluster observed, then the runner-up
    cues: str = ""  # what is observed besides the cluster

    def to_json(self) -> dict[str, Any]:
        belief = [0.0] * self.states
        for state in self.belief:
            belief[state.number] = state.probability
        return {
            "observation": self.observation,
            "description": self.description,
            "belief": belief,
            "nearest": [asdict(cluster) for cluster in self.nearest],
        }


@dataclass(frozen=True, slots=True)
class Score:
    """A legal master action and the terms of eq. 8."""

    label: str  # such as "confirm(city=Nice)"
    rule: float
    pomdp: float | None  # None under a policy of rules alone
    mixed: float
    chosen: bool


@dataclass(frozen=True, slots=True)
class MediaTrace:
    heard: tuple[Heard, ...]
    said: str | None  # the utterance before noise, where there is noise
    belief: tuple[Hypothesis, ...]  # likeliest first
    summary: Summary
    scores: tuple[Score, ...]  # best first
    action: str  # the summary action
    asks: str | None = None
    confirming: FlatGoal | None = None
    offer: str | None = None
    booking: Mapping[str, Any] | None = None
    outcome: Outcome = field(default_factory=Outcome)
    confidence: float | None = None  # that the top hypothesis's values are right

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "asks": self.asks,
            "confirming": self.confirming,
            "heard": [asdict(entry) for entry in self.heard],
            "belief": [hypothesis.to_json() for hypothesis in self.belief],
            "summary": self.summary.to_json(),
            "scores": [asdict(score) for score in self.scores],
            "offer": self.offer,
            "booking": self.booking,
            **self.outcome.to_json(),
        }
