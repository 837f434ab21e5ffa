"""What the memory network saw and weighed in one turn. Imports no torch, so screens may use it freely."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

Value = str | int | float | bool | None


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

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
