"""Finding the corpus that a command means."""

import os
from dataclasses import dataclass
from pathlib import Path

from dqchat.engine.restaurant.babi.download import cached_corpus
from dqchat.kb.errors import InputError

HOW_TO_GET = "run `dqchat download`, or name its folder with --data"


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str  # "babi", "permuted" or "builtin"
    folder: Path | None  # none for the built-in corpus, which is generated as needed

    @property
    def tasks(self) -> tuple[int, ...]:
        """What `--task all` stands for."""
        return (5,) if self.name == "permuted" else (1, 2, 3, 4, 5)


def find_corpus(name: str | None, data: Path | None) -> Corpus:
    """The official corpus from `data`, DQCHAT_DATA or the download cache; failing those, the built-in one."""
    if data is None and name != "builtin" and os.environ.get("DQCHAT_DATA"):
        data = Path(os.environ["DQCHAT_DATA"])
    if data and not data.is_dir():
        raise InputError("there is no such folder", data)
    if name == "builtin":
        return Corpus(name, data)
    if data:
        # The folder into which an archive was unpacked will do, too.
        inner = data / ("permuted-dialog-bAbI-tasks" if name == "permuted" else "dialog-bAbI-tasks")
        return Corpus(
            name or "babi", inner if inner.is_dir() and not any(data.glob("dialog-babi-*.txt")) else data
        )
    if name == "permuted":
        raise InputError("name the folder of the permuted corpus with --data")
    if cached_corpus().is_dir():
        return Corpus("babi", cached_corpus())
    if name:
        raise InputError(f"the official corpus is not here; {HOW_TO_GET}")
    return Corpus("builtin", None)
