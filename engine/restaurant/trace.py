"""What the memory network saw and weighed in one turn. Imports no torch, so screens may use it freely."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from dqchat.engine.dialog.outcome import Outcome

RANKING_LENGTH = 5

Value = str | int | float | bool | None


class Source(NamedTuple):
    """What a memory stands for."""

    kind: Literal["user", "agent", "result", "earlier"]  # "earlier" was carried over a restart
    text: str = ""  # the turn, the reply or the row's name


@dataclass(frozen=True, slots=True)
class Step:
    """One decision of the network."""

    template: str
    probability: float
    memories: tuple[str, ...]
    attention: tuple[tuple[float, ...], ...]  # for each hop, a weight for each memory
    ranking: tuple[tuple[str, float], ...]  # the likeliest templates, the chosen one first


@dataclass(frozen=True, slots=True)
class MemoryTrace:
    delexicalized: str  # such as "a table in [LOC-1] for [NUM-1]"
    entities: Mapping[str, str]  # such as {"LOC-1": "Lisbon"}
    steps: tuple[Step, ...]
    understood: Mapping[str, str]  # every slot's standing in words: a value, "any" or "?"
    asks: str | None = None
    query: Mapping[str, Value] | None = None  # the last search of this turn
    offer: str | None = None
    booking: Mapping[str, Value] | None = None
    sources: tuple[Source, ...] = ()  # for each memory of the last step; an earlier step has the first ones
    renumbered: bool = False  # the memory restarted at this turn, so its placeholders are new
    outcome: Outcome = field(default_factory=Outcome)

    def to_json(self) -> dict[str, Any]:
        own = asdict(replace(self, outcome=Outcome()))
        del own["outcome"]
        return own | {"sources": [source._asdict() for source in self.sources]} | self.outcome.to_json()
