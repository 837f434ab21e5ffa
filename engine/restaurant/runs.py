"""One trained network: its settings, and where its checkpoint comes from."""

import hashlib
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import torch
from platformdirs import user_cache_path

from dqchat.engine.restaurant.babi.corpus import BabiTask, train_on_babi
from dqchat.engine.restaurant.babi.dialogs import TASK_NAMES, candidates_file, kb_file, split_file
from dqchat.engine.restaurant.corpora import HOW_TO_GET, Corpus
from dqchat.engine.restaurant.header import Architecture, Card
from dqchat.engine.restaurant.model import CPU, NETWORKS, use_one_thread
from dqchat.engine.restaurant.training import RECIPES, DevScore, Progress
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.domain import RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

MODEL_NAMES = {"dqmemnn": "DQMemNN", "memnn": "MemNN", "gmemnn": "GMemNN", "qrn": "QRN"}
# The paper gives no embedding size. Its recipe takes 18 times the steps an epoch, so it gets a small one.
PAPER_DIM = 32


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
    model: str = "dqmemnn"
    rdl: bool = True
    recipe: str = "default"
    seed: int = 0

    def __post_init__(self) -> None:
        for kind, value, known in (
            ("task", self.task, TASK_NAMES),
            ("model", self.model, NETWORKS),
            ("recipe", self.recipe, RECIPES),
        ):
            if value not in known:
                raise InputError(f"there is no {kind} {value!r}; choose from {', '.join(map(str, known))}")
        if self.corpus.name == "permuted" and self.task != 5:
            raise InputError("the permuted corpus has task 5 only")
        if self.corpus.name == "builtin" and (self.task == 6 or not self._is_standard):
            raise InputError(
                "the built-in corpus has tasks 1-5 and one model and recipe, the chat's; "
                f"for the official corpus, {HOW_TO_GET}"
            )
        if self.recipe == "default" and not self.rdl:
            # Made-up restaurants mean nothing to a network that reads names as words.
            object.__setattr__(self, "recipe", "plain")

    @property
    def _is_standard(self) -> bool:
        return (self.model, self.rdl, self.recipe) == ("dqmemnn", True, "default")

    @property
    def system(self) -> str:
        """The name that the paper would give it."""
        return MODEL_NAMES[self.model] + ("+RDL" if self.rdl else "")

    @property
    def stem(self) -> str:
        """A file name that tells runs apart."""
        model = self.model + ("" if self.rdl else "-no-rdl")
        return f"{self.corpus.name}-task{self.task}-{model}-{self.recipe}-seed{self.seed}"

    @property
    def has_oov(self) -> bool:
        return self.task != 6 and self.corpus.name != "permuted"

    @property
    def source(self) -> BabiTask:
        assert self.corpus.folder is not None
        return BabiTask(self.corpus.folder, self.task, permuted=self.corpus.name == "permuted")

    def settings(self) -> tuple[Architecture, Card]:
        architecture = Architecture(self.model)
        tags = load_domain_file(RESTAURANT).tags if self.rdl else {}
        recipe = RECIPES[self.recipe]
        if self.task == 6 and self.recipe != "paper":
            # Real callers are noisy, and without this the dev loss rises from the tenth epoch.
            recipe = replace(recipe, epochs=30, weight_decay=0.2, fillable_only=True)
        card = Card(self.corpus.name, self.task, recipe, self.seed, tags)
        return replace(architecture, dim=PAPER_DIM) if self.recipe == "paper" else architecture, card

    def data_digest(self, splits: Iterable[str]) -> str:
        """The SHA-256 of these splits' files, and of the KB or candidates read with them."""
        digest, source = hashlib.sha256(), self.source
        for split in splits:
            digest.update(read_text(source.folder / split_file(self.task, split)).encode())
        beside = source.folder / (kb_file(self.task) if self.rdl else candidates_file(self.task))
        digest.update(read_text(beside).encode() if beside.exists() else b"")
        return digest.hexdigest()

    def checkpoint_path(self) -> Path:
        """The shipped checkpoint, or else the place in the cache for these settings and data."""
        if self._is_standard and self.seed == 0 and self.corpus.name == "babi":
            return CHECKPOINTS / f"babi-task{self.task}.safetensors"
        if self.corpus.name == "builtin":
            from dqchat.engine.restaurant.chat.learning.builtin import CHAT_CHECKPOINT

            if self.seed == 0:
                return CHAT_CHECKPOINT
            raise InputError(
                "on the built-in corpus, train with another seed first and give its --checkpoint"
            )
        key = msgspec.json.encode([self.settings(), self.data_digest(["trn", "dev"])], order="sorted")
        return (
            user_cache_path("dqchat")
            / "networks"
            / f"{self.stem}-{hashlib.sha256(key).hexdigest()[:16]}.safetensors"
        )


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
        from dqchat.engine.restaurant.chat.learning.builtin import train_builtin

        return train_builtin(out, seed=run.seed, further=further, device=device, on_progress=on_progress)
    if further:
        raise InputError("only a chat model can be trained further; add --corpus builtin")
    return train_on_babi(
        run.source,
        *run.settings(),
        out,
        with_templates=with_templates,
        device=device,
        on_progress=on_progress,
    )


def trained_checkpoint(run: Run, observer: Observer = unobserved) -> Path:
    """The run's checkpoint, trained now if it is neither shipped nor cached."""
    path = run.checkpoint_path()
    if not path.exists() and not path.is_relative_to(CHECKPOINTS):
        # Only a finished run takes the name, so that an interrupted one is never mistaken for it.
        draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}.partial")
        try:
            train(run, draft, observer=observer)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path
