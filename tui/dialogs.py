"""Small windows over a screen: one that shows text, and one that asks for a file name."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from dqchat.kb.errors import InputError
from dqchat.tui.drawing import ACCENT, BAD, BLANK, plain, wrap
from dqchat.tui.pane import Drawing, Pane
from dqchat.tui.text import printable

SHARED_KEYS = {
    "Tab": "Go to the next pane, which the arrows then scroll",
    "F4": "Fill the screen with that pane, and back",
    "Ctrl+L": "Light or dark",
    "Ctrl+Q": "Quit (or Ctrl+C)",
}


class Reader(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,f1,q", "dismiss")]

    def __init__(self, title: str, drawing: Drawing) -> None:
        super().__init__()
        self._pane = Pane(title, "", id="reader")
        self._pane.show(drawing, "↑↓ scroll, Esc closes")

    def compose(self) -> ComposeResult:
        yield self._pane


def help_window(sections: dict[str, dict[str, str]]) -> Reader:
    """Help as headed lists of terms and what they mean."""

    def draw(width: int) -> list[Content]:
        lines = []
        for heading, entries in sections.items():
            lines += [BLANK, plain(heading, "bold underline")] if entries else []
            column = max((len(term) for term, meaning in entries.items() if meaning), default=0) + 2
            for term, meaning in entries.items():
                lead = plain(term.ljust(column), f"bold {ACCENT}") if meaning else plain("❯ ", ACCENT)
                lines += wrap(plain(meaning or term), width, lead)
        return lines[1:]

    return Reader("Help", draw)


class FilePrompt(ModalScreen[None]):
    """Asks where to write, and stays open until `write` succeeds. Replacing a file takes a second Enter.

    For a slow export, `write` only checks the name and returns the work, which starts once this has closed.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(
        self, title: str, hint: str, suggestion: str, write: Callable[[Path], Callable[[], object] | None]
    ) -> None:
        super().__init__()
        self._heading, self._hint, self._suggestion, self._write = title, hint, suggestion, write
        self._warned_about: Path | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = f"{self._heading} · Enter writes, Esc cancels"
            yield Input(self._suggestion)
            yield Label(plain(self._hint))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        path = Path(os.path.expanduser(event.value.strip()))  # noqa: PTH111 (this one never raises)
        if os.path.isdir(path):  # noqa: PTH112
            self._object("That is a folder. Add a file name.")
        elif os.path.lexists(path) and path != self._warned_about:
            self._warned_about = path
            self._object("That file exists. Press Enter again to replace it.")
        else:
            try:
                slow_work = self._write(path)
            except InputError as error:
                self._object(str(error))
            else:
                self.dismiss()
                if slow_work:
                    slow_work()
                else:
                    self.notify(f"Saved to {printable(str(path))}", markup=False)

    def _object(self, problem: str) -> None:
        self.query_one(Label).update(plain(problem, BAD))
