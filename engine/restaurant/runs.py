"""One trained network: its settings, and where its checkpoint comes from."""

import hashlib
import re
import tempfile
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import torch
from platformdirs import user_cache_path

from dqchat.engine.registry import Plugin
from dqchat.engine.restaurant.babi.corpus import BabiTask
from dqchat.engine.restaurant.babi.delexicalizer import entity_types
from dqchat.engine.restaurant.babi.dialogs import TASK_NAMES
from dqchat.engine.restaurant.babi.learning import train_on_babi
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.corpora import HOW_TO_GET, Corpus
from dqchat.engine.restaurant.header import Architecture, Card
from dqchat.engine.restaurant.model import CPU, MODELS, ResponseModel, network_of, use_one_thread
from dqchat.engine.restaurant.network import Network
from dqchat.engine.restaurant.training import RECIPES, DevScore, Progress
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError

# The paper gives no embedding size. Its recipe takes 18 times the steps an epoch, so it gets a small one.
PAPER_DIM = 32
MAX_HOPS, MAX_DIM = 16, 1024


@dataclass(frozen=True, slots=True)
class Report:
    """What is going on. An observer may raise KeyboardInterrupt to stop it."""

    label: str
    done: float  # the share of this piece of work
    training: Progress | None = None


Observer = Callable[[Report], None]


def unobserved(report: Report) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Run:
    corpus: Corpus
    task: int = 5
    model: str | Plugin[Any] | ResponseModel = field(default="dqmemnn", hash=False)
    rdl: bool = True
    recipe: str = "default"
    seed: int = 0
    hops: int | None = None
    dim: int | None = None
    checkpoint: Path | None = None  # the user's own weights, which are scored instead of training any
    plugin: Plugin[Any] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        for kind, value, known in (("task", self.task, TASK_NAMES), ("recipe", self.recipe, RECIPES)):
            if value not in known:
                raise InputError(f"there is no {kind} {value!r}; choose from {', '.join(map(str, known))}")
        for option, size, most in (("--hops", self.hops, MAX_HOPS), ("--dim", self.dim, MAX_DIM)):
            if size is not None and not 1 <= size <= most:
                raise InputError(f"{option} goes from 1 to {most}, and cannot be {size}")
        object.__setattr__(self, "plugin", MODELS.find(self.model))
        if self.corpus.name == "permuted" and self.task != 5:
            raise InputError("the permuted corpus has task 5 only")
        if self.corpus.name == "builtin" and (self.task == 6 or not self._is_standard):
            raise InputError(
                "the built-in corpus has tasks 1-5 and one model and recipe, the chat's; "
                f"for the official corpus, {HOW_TO_GET}"
            )
        if not self.network or self.network.tracks_entities:
            object.__setattr__(self, "rdl", False)
        if not (self.network and self.network.has_hops):
            object.__setattr__(self, "hops", None)
        if self.recipe == "default" and not self.rdl:
            # Made-up restaurants mean nothing to a network that reads names as words.
            object.__setattr__(self, "recipe", "plain")

    @property
    def network(self) -> type[Network] | None:
        """None for a model that is not trained here: a function, or a file of predictions."""
        return network_of(self.plugin)

    @property
    def _is_standard(self) -> bool:
        sizes = replace(Architecture(), **self._sizes) == Architecture()
        return sizes and (self.model, self.rdl, self.recipe) == ("dqmemnn", True, "default")

    @property
    def _sizes(self) -> dict[str, Any]:
        return {name: size for name, size in {"hops": self.hops, "dim": self.dim}.items() if size}

    @property
    def system(self) -> str:
        """The name that the paper would give it."""
        title = self.network.title if self.network and self.plugin.is_builtin else self.plugin.name
        return title + ("+RDL" if self.rdl else "")

    @property
    def label(self) -> str:
        """The name that tells it from the other models of a comparison."""
        return str(self.checkpoint or self.system)

    @property
    def stem(self) -> str:
        """A file name that tells runs apart."""
        model = re.sub(r"\W", "_", self.plugin.name.rpartition(":")[2]) + ("" if self.rdl else "-no-rdl")
        sizes = "".join(f"-{name}{size}" for name, size in self._sizes.items())
        return f"{self.corpus.name}-task{self.task}-{model}{sizes}-{self.recipe}-seed{self.seed}"

    @property
    def has_oov(self) -> bool:
        return self.corpus.name == "builtin" or self.source.find("tst-OOV") is not None

    def require_oov(self) -> None:
        if not self.has_oov:
            raise InputError(f"task {self.task} has no OOV split here", self.corpus.folder)

    @property
    def source(self) -> BabiTask:
        assert self.corpus.folder is not None
        return BabiTask(self.corpus.folder, self.task, permuted=self.corpus.name == "permuted")

    @property
    def inputs(self) -> list[str]:
        """What the model reads beside the dialogs."""
        return ["kb" if self.rdl or (self.network and self.network.tracks_entities) else "candidates"]

    def settings(self) -> tuple[Architecture, Card]:
        if not self.network:
            raise InputError(f"{self.plugin.name} is not a subclass of Network, so it cannot be trained")
        recipe = RECIPES[self.recipe]
        if self.task == 6 and self.recipe != "paper":
            # Real callers are noisy, and without this the dev loss rises from the tenth epoch.
            recipe = replace(recipe, epochs=30, weight_decay=0.2, fillable_only=True)
        if self.recipe != "paper":
            recipe = replace(recipe, **self.network.recipe_changes)
        tags = entity_types(self.source.kb()) if "kb" in self.inputs else {}
        sizes: dict[str, Any] = ({"dim": PAPER_DIM} if self.recipe == "paper" else {}) | self._sizes
        return Architecture(self.plugin.name, **sizes), Card(
            self.corpus.name, self.task, recipe, self.seed, tags
        )

    def data_digest(self, splits: Iterable[str]) -> str:
        """The SHA-256 of these splits' files, and of the KB or candidates read with them."""
        source = self.source
        texts = [*map(source.text, splits), *(source.text(part) for part in self.inputs if source.find(part))]
        if "candidates" in self.inputs and not source.find("candidates"):
            texts += source.candidates()
        return hashlib.sha256("".join(texts).encode()).hexdigest()

    def checkpoint_path(self) -> Path:
        """The user's checkpoint, the shipped one, or else the cache's place for these settings and data."""
        if self.checkpoint:
            return self.checkpoint
        if self.corpus.name == "builtin":
            from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT

            if self.seed == 0:
                return CHAT_CHECKPOINT
            raise InputError(
                "on the built-in corpus, train with another seed first and give its --checkpoint"
            )
        source, shipped = self.source, CHECKPOINTS / f"babi-task{self.task}.safetensors"
        if (
            self._is_standard
            and (self.seed, self.corpus.name) == (0, "babi")
            and source.is_official("trn")
            and not source.differs("dev")
            and (not source.differs("kb") or source.reads_as_trained(load_checkpoint(shipped)))
        ):
            return shipped
        # Nothing tells whether an object's code has changed, so its weights last only as long as the process.
        code = [] if self.plugin.is_builtin else [self.plugin.version or id(self.network)]
        folder = (
            user_cache_path("dqchat") / "networks" if self.plugin.version else Path(_scratch_folder().name)
        )
        key = msgspec.json.encode([self.settings(), self.data_digest(["trn", "dev"]), *code], order="sorted")
        return folder / f"{self.stem}-{hashlib.sha256(key).hexdigest()[:16]}.safetensors"

    @property
    def needs_training(self) -> bool:
        return bool(self.network) and not self.checkpoint and not self.checkpoint_path().exists()


@cache
def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="dqchat-")


def train(
    run: Run,
    out: Path,
    *,
    with_templates: bool = True,
    further: Path | None = None,
    device: torch.device = CPU,
    observer: Observer = unobserved,
) -> DevScore:
    """Train, keeping the best checkpoint so far at `out`."""

    def on_progress(progress: Progress) -> None:
        observer(Report(f"Training {run.system} on {subject}", progress.done, progress))

    use_one_thread()
    subject = "the built-in corpus" if run.corpus.name == "builtin" else f"task {run.task}"
    if run.corpus.name == "builtin":
        from dqchat.engine.restaurant.chat.learning.training import train_builtin

        return train_builtin(out, seed=run.seed, further=further, device=device, on_progress=on_progress)
    if further:
        raise InputError("only a chat model can be trained further; add --corpus builtin")
    return train_on_babi(
        run.source,
        *run.settings(),
        out,
        plugin=run.plugin,
        with_templates=with_templates,
        device=device,
        on_progress=on_progress,
    )


def trained_checkpoint(run: Run, observer: Observer = unobserved) -> Path:
    """The run's checkpoint, trained now if it is neither shipped nor cached."""
    path = run.checkpoint_path()
    if not (path.exists() or run.checkpoint or path.is_relative_to(CHECKPOINTS)):
        # Only a finished run takes the name, so that an interrupted one is never mistaken for it.
        draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}.partial")
        try:
            train(run, draft, observer=observer)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path
