"""Which agent a chat is with, and the options that decide its replies."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, Protocol, Self


class Host(Protocol):
    """What every agent offers a chat, whoever does the talking."""

    @property
    def welcome(self) -> str: ...

    def undo(self) -> None: ...

    def reset(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Setup:
    """Enough to load the same agent again. An option that an agent does not take is None."""

    agent: Literal["restaurant", "domain", "media"]
    today: date = field(default_factory=date.today)
    kb: Path | None = None
    checkpoint: Path | None = None  # a network, or a policy in place of a shipped one
    domain: Path | None = None
    lang: Literal["en", "fr"] | None = None
    policy: str | None = None
    noise: float | None = None
    seed: int | None = None
    simulate: bool = False

    def with_paths(self, change: Callable[[Path], Path]) -> Self:
        kb, checkpoint, domain = (path and change(path) for path in (self.kb, self.checkpoint, self.domain))
        return replace(self, kb=kb, checkpoint=checkpoint, domain=domain)

    # Imports wait until they are needed, so that a hotel chat never loads torch.

    def trace_type(self) -> type[Any]:
        if self.agent == "media":
            from dqchat.engine.media.trace import MediaTrace

            return MediaTrace
        from dqchat.engine.restaurant.trace import MemoryTrace

        return MemoryTrace

    def load(self) -> Host:
        return self._load_manager() if self.agent == "media" else self._load_network()

    def _load_manager(self) -> Host:
        from dqchat.engine.media.agent import load_media
        from dqchat.engine.media.simulation import load_simulation

        kb, lang, seed = self.kb, self.lang or "en", self.seed or 0
        policy = str(self.checkpoint or self.policy or "best")
        if self.simulate:
            return load_simulation(kb, lang, policy, self.noise, self.today, seed)
        return load_media(kb, lang, policy, self.noise or 0.0, self.today, seed)

    def _load_network(self) -> Host:
        from dqchat.engine.restaurant.agent import load_domain, load_restaurant

        if self.domain is not None:
            return load_domain(self.domain, self.today)
        return load_restaurant(self.kb, self.checkpoint, self.today)
