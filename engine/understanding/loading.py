"""Readers by name."""

from pathlib import Path
from typing import TYPE_CHECKING

from dqchat.engine.storage import CHECKPOINTS
from dqchat.engine.understanding.reading import Reader

if TYPE_CHECKING:
    from dqchat.engine.understanding.glossary import Taught

SHIPPED_READER = CHECKPOINTS / "reader"


def load_reader(name: str | Path = "judge", taught: "Taught | None" = None) -> Reader:
    """The shipped "judge", the "exact" baseline, or the judge in a folder that `train reader` wrote.

    `taught` leads from a user's own words to a column's key and a value. They win over any other reading.
    """
    if name == "exact":
        from dqchat.engine.understanding.exact import ExactReader

        return ExactReader(taught or {})
    from dqchat.engine.understanding.judge import JudgeReader

    return JudgeReader(SHIPPED_READER if name == "judge" else Path(name), taught or {})
