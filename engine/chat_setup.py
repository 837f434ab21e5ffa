"""Which agent a chat is with, and the options that decide its replies."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from dqchat.engine.agent import Agent


class Host(Agent[Any], Protocol):
    """An agent that can introduce itself."""

    @property
    def title(self) -> str: ...

    @property
    def welcome(self) -> str: ...

    @property
    def examples(self) -> tuple[str, ...]: ...


@dataclass(frozen=True, slots=True)
class Setup:
    """Enough to load the same agent again. An option that an agent does not take is None."""

    agent: Literal["restaurant", "domain", "media"]
    today: date = field(default_factory=date.today)
    kb: Path | None = None
    checkpoint: Path | None = None
    domain: Path | None = None
    lang: Literal["en", "fr"] | None = None
    policy: str | None = None
    noise: float | None = None
    seed: int | None = None

    def with_paths(self, change: Callable[[Path], Path]) -> Self:
        kb, checkpoint, domain = (path and change(path) for path in (self.kb, self.checkpoint, self.domain))
        return replace(self, kb=kb, checkpoint=checkpoint, domain=domain)

    # Imports wait until they are needed, so that a hotel chat never loads torch.

    def trace_type(self) -> type[Any]:
        from dqchat.engine.restaurant.trace import MemoryTrace

        return MemoryTrace

    def load(self) -> Host:
        from dqchat.engine.restaurant.agent import load_domain, load_restaurant

        if self.domain is not None:
            return load_domain(self.domain, self.today)
        return load_restaurant(self.kb, self.checkpoint, self.today)
