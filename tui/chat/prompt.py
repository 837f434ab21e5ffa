"""The line where the user types."""

import re
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Input

from dqchat.engine.agent import check_length
from dqchat.engine.chats.file import Said
from dqchat.kb.errors import InputError
from dqchat.tui.text import one_line

_SCORED = re.compile(r"(.*\S)\s+\(?(\d?[.,]\d+|\d+ ?%)\)?")


def typed_nbest(text: str) -> Said:
    """A turn such as "to Nice 0.6 | to Nîmes 40%" is an n-best list. Any other is plain words."""
    entries = [_SCORED.fullmatch(part.strip()) for part in text.split("|")]
    if len(entries) < 2 or not any(entries):
        return Said(text)
    if not all(entries):
        raise InputError("give each part its probability, as in: to Nice 0.6 | to Nîmes 0.4")
    return Said(text, tuple((entry[1], _probability(entry[2])) for entry in entries if entry))


def _probability(figure: str) -> float:
    return float(figure[:-1]) / 100 if figure.endswith("%") else float(figure.replace(",", "."))


class Prompt(Input):
    """An input with history, which takes a paste of several lines as one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "recall(-1)", show=False),
        Binding("down", "recall(1)", show=False),
    ]

    def __init__(self, history: list[str]) -> None:
        super().__init__(placeholder="Type here", select_on_focus=False)
        self._history = history
        self._position = len(history)
        self._draft = ""

    def take(self) -> str:
        """Empty the line, and remember what it held."""
        text, self.value = self.value, ""
        if text.strip() and self._history[-1:] != [text]:
            self._history.append(text)
        self._position = len(self._history)
        return text

    def offer(self, text: str) -> None:
        self.value = one_line(text)
        self.cursor_position = len(self.value)

    def action_recall(self, step: int) -> None:
        if self._position == len(self._history):
            self._draft = self.value
        lines = [*self._history, self._draft]
        self._position = min(max(self._position + step, 0), len(self._history))
        self.offer(lines[self._position])

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        try:
            check_length(self.value + event.text)
        except InputError as error:
            self.notify(f"Not pasted: {error}.", severity="error")
        else:
            self.replace(one_line(event.text), *self.selection)
