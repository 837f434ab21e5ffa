"""Finding a corpus, and training or scoring on it with the right stages."""

import os
from dataclasses import dataclass
from pathlib import Path

from dqchat.engine.restaurant.babi import BabiTask
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.scoring import Marks, mark
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str
    folder: Path | None  # none for the built-in corpus, which is generated as needed


def find_corpus(name: str | None, data: Path | None) -> Corpus:
    """The official corpus from `data`, DQCHAT_DATA or the download cache; failing those, the built-in one."""
    from dqchat.engine.restaurant.download import cached_corpus

    if name == "builtin":
        return Corpus(name, data)
    named = data or (Path(os.environ["DQCHAT_DATA"]) if os.environ.get("DQCHAT_DATA") else None)
    if named and not named.is_dir():
        raise InputError("there is no such folder", named)
    if named or cached_corpus().is_dir():
        return Corpus(name or "babi", named or cached_corpus())
    if name:
        raise InputError(
            "the official corpus is not here; run `dqchat download`, or name its folder with --data"
        )
    return Corpus("builtin", None)


def evaluate_task(
    corpus: Corpus,
    task: int,
    *,
    oov: bool = False,
    checkpoint: Path | None = None,
    fillable_only: bool = True,
) -> Marks:
    split = "tst-OOV" if oov else "tst"
    assert corpus.folder is not None
    trained = load_checkpoint(checkpoint or CHECKPOINTS / f"babi-task{task}.safetensors")
    trained.require_corpus(corpus.name)
    source = BabiTask(corpus.folder, task)
    return mark(source.model(trained), source.exams(split, trained.card.tags), fillable_only=fillable_only)
