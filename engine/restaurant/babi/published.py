"""The figures of Table 2 in Wu, Madotto, Winata and Fung, for setting beside ours on the same data."""

import hashlib
import json
from typing import NamedTuple

from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.files import read_text


class Accuracy(NamedTuple):
    per_response: float
    per_dialog: float | None

    def __str__(self) -> str:
        def short(percent: float) -> str:
            if percent < 99.95:
                return f"{percent:.1f}"
            # One mistake in thousands must not round up to 100.
            return "100" if percent == 100 else f"{min(percent, 99.99):.2f}"

        return f"{short(self.per_response)} ({'-' if self.per_dialog is None else short(self.per_dialog)})"


# Tasks 1-5 and their average, on the test split and then on the OOV one.
_PER_RESPONSE = {
    "QRN": ((99.4, 99.5, 74.8, 57.2, 99.6, 86.1), (83.1, 78.9, 75.2, 56.9, 67.8, 72.4)),
    "MemNN": ((99.9, 100, 74.9, 59.5, 96.1, 86.1), (72.3, 78.9, 74.4, 57.6, 65.5, 69.7)),
    "GMemNN": ((100, 100, 74.9, 57.2, 96.3, 85.7), (82.4, 78.9, 75.3, 57.0, 66.7, 72.1)),
    "DQMemNN": ((100, 100, 74.9, 57.2, 99.2, 86.3), (82.5, 78.9, 74.9, 57.0, 72.0, 71.8)),
    "DQMemNN+RDL": ((100, 100, 98.7, 100, 99.9, 99.7), (100, 100, 98.7, 100, 99.4, 99.6)),
}
_PER_DIALOG = {
    "MemNN": ((99.6, 100, 2.0, 3.0, 49.4, 50.8), (0,) * 6),
    "GMemNN": ((100, 100, 3.0, 0, 52.5, 50.5), (0,) * 6),
    "DQMemNN": ((100, 100, 2.0, 0, 88.7, 58.1), (0,) * 6),
    "DQMemNN+RDL": ((100, 100, 90.8, 100, 98.3, 97.8), (100, 100, 90.4, 100, 91.6, 96.4)),
}


def is_official(name: str, text: str) -> bool:
    """Whether this is the text of the official file of that name, on which the shipped networks trained."""
    digests: dict[str, str] = json.loads(read_text(CHECKPOINTS / "babi-files.json"))
    return hashlib.sha256(text.encode()).hexdigest()[:16] == digests.get(name)


def published(system: str, task: int | None, oov: bool) -> Accuracy | None:
    """The paper's figure, where it has one. No task means the average."""
    if (system, task, oov) == ("HCN", 5, True):
        return Accuracy(100, 100)
    if (system, task) == ("HCN", 6):
        return Accuracy(55.6, None)  # from Williams, Asadi and Zweig
    if system not in _PER_RESPONSE or task == 6:
        return None
    row = -1 if task is None else task - 1
    return Accuracy(
        _PER_RESPONSE[system][oov][row], _PER_DIALOG[system][oov][row] if system in _PER_DIALOG else None
    )
