"""Which agent a chat is with, and the options that decide its replies."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, Self, cast

from msgspec import Meta

from dqchat.engine.restaurant.babi.bookmark import Bookmark
from dqchat.engine.understanding.reading import Context
from dqchat.kb.errors import InputError


class Host(Protocol):
    """What every agent offers a chat, whoever does the talking."""

    @property
    def welcome(self) -> str: ...

    def undo(self) -> None: ...

    def reset(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Setup:
    """Enough to load the same agent again. An option that an agent does not take is None."""

    agent: Literal["restaurant", "domain", "media", "table", "babi"]
    today: date = field(default_factory=date.today)
    kb: Path | None = None
    checkpoint: Path | None = None  # a network, or a policy in place of a shipped one
    folder: Path | None = None  # of the domain, or of the bAbI corpus
    lang: Literal["en", "fr"] | None = None
    policy: str | None = None
    noise: Annotated[float, Meta(ge=0, le=1)] | None = None
    seed: int | None = None
    simulate: bool = False
    bookmark: Bookmark | None = None
    name: str | None = None  # the header of the column that names a row of a bare table
    search: tuple[str, ...] | None = None
    sheet: str | None = None
    reader: str | None = None
    model: str | None = None  # a response model for the bAbI corpus

    @property
    def is_pomdp(self) -> bool:
        """The agent "table" is the POMDP manager over the table `kb` or the domain `folder`."""
        return self.agent in ("media", "table")

    @property
    def has_reader(self) -> bool:
        """A simulated user speaks in dialog acts, and a bAbI model reads the words itself."""
        return not self.simulate and self.agent != "babi"

    @property
    def title(self) -> str:
        source = self.folder or self.kb
        return source.resolve().stem if source and self.agent in ("domain", "table") else self.agent

    def require_no_code(self) -> None:
        """Whoever wrote a saved chat must not choose what code runs."""
        if self.is_pomdp and not self.checkpoint:
            from dqchat.engine.media.policies.loading import POLICIES

            POLICIES.builtin(self.policy or "best")
        if self.reader:
            from dqchat.engine.understanding.loading import READERS

            if self.reader in READERS:
                READERS.builtin(self.reader)
        if self.model:
            from dqchat.engine.restaurant.model import MODELS

            MODELS.builtin(self.model)

    def with_paths(self, change: Callable[[Path], Path]) -> Self:
        kb, checkpoint, folder = (path and change(path) for path in (self.kb, self.checkpoint, self.folder))
        return replace(self, kb=kb, checkpoint=checkpoint, folder=folder)

    # Imports wait until they are needed, so that a hotel chat never loads torch.

    def trace_type(self) -> type[Any]:
        if self.is_pomdp:
            from dqchat.engine.media.trace import MediaTrace

            return MediaTrace
        from dqchat.engine.restaurant.trace import MemoryTrace

        return MemoryTrace

    def load(self) -> Host:
        agent: Any = self._load_manager() if self.is_pomdp else self._load_network()
        if self.has_reader and self.reader in (None, "judge"):
            # It indexes a table when it first reads for it, which takes seconds for a large one.
            agent.reader.read("", agent.catalog, Context(self.today, self.lang or "en"))
        return cast(Host, agent)

    def _load_manager(self) -> Host:
        from dqchat.engine.media.chat.source import Source, hotel_source

        if self.agent == "media":
            source = hotel_source(self.kb, self.sheet)
        elif path := self.folder or self.kb:
            source = Source(path, self.name, self.search, self.sheet)
        else:
            raise InputError("this chat does not say where its table is")
        lang, policy, seed = self.lang or "en", self.checkpoint or self.policy or "best", self.seed or 0
        if self.simulate:
            from dqchat.engine.simulation.demonstration import load_simulation

            return load_simulation(source, lang, policy, self.noise, self.today, seed)
        from dqchat.engine.media.agent import load_agent

        return load_agent(
            source, lang, policy, self.noise or 0.0, self.today, seed, reader=self.reader or "judge"
        )

    def _load_network(self) -> Host:
        from dqchat.engine.restaurant.agent import load_domain, load_restaurant

        if self.agent == "restaurant":
            return load_restaurant(self.kb, self.checkpoint, self.today, reader=self.reader or "judge")
        if self.agent == "domain" and self.folder:
            return load_domain(self.folder, self.today, reader=self.reader or "judge")
        if self.agent == "babi":
            from dqchat.engine.restaurant.babi.agent import load_babi_agent

            return load_babi_agent(self.folder, self.checkpoint, self.bookmark, model=self.model, kb=self.kb)
        raise InputError("this chat does not say where its agent is")


def table_setup(
    source: Path,
    today: date,
    manager: Literal["pomdp", "network"] | None = None,
    name: str | None = None,
    search: tuple[str, ...] | None = None,
    sheet: str | None = None,
) -> Setup:
    """For a table file or a domain folder. A folder with a trained network uses it, unless told otherwise."""
    if not source.is_dir():
        if manager == "network":
            raise InputError("a network needs a folder: run `dqchat new`, then `dqchat train domain`", source)
        return Setup("table", today, kb=source, name=name, search=search, sheet=sheet)
    if (name, search, sheet) != (None, None, None):
        raise InputError(
            "--name, --search and --sheet are for a bare table; edit the folder's domain.toml", source
        )
    has_network = (source / "model.safetensors").exists()
    return Setup(
        "domain" if manager == "network" or (has_network and not manager) else "table", today, folder=source
    )
