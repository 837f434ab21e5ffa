"""What every dqchat app has: the stylesheet, the keys to quit, zoom and change theme, and notices."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.notifications import SeverityLevel
from textual.screen import Screen

from dqchat.kb.errors import InputError
from dqchat.tui.drawing import plain
from dqchat.tui.text import printable


class Shell(App[InputError]):
    TITLE = "dqchat"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+l", "toggle_dark", show=False, priority=True),
    ]

    def __init__(self, first_screen: Callable[[], Screen[Any]], *stylesheets: Path) -> None:
        super().__init__(css_path=[Path(__file__).with_name("dqchat.tcss"), *stylesheets])
        self._first_screen = first_screen

    def get_default_screen(self) -> Screen[Any]:
        return self._first_screen()

    def on_mount(self) -> None:
        # Worker processes cannot start under Textual's stand-in for stderr, which has no file descriptor.
        # Textual puts the real one back when the app ends.
        sys.stderr = self._nowhere = Path(os.devnull).open("w")  # noqa: SIM115

    def on_ready(self) -> None:
        gc.enable()

    def on_unmount(self) -> None:
        self._nowhere.close()

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.notify(printable(message), severity=severity, markup=False, timeout=4 + len(message) / 30)

    def run_to_the_end(self) -> None:
        """Run the app, and raise the error that closed it once the terminal is back to normal."""
        sys.setswitchinterval(0.001)  # so that keys are answered promptly while a thread computes
        if error := self.run():
            raise error
        if self.return_code:
            raise SystemExit(self.return_code)


def title_line(*facts: str) -> Content:
    return plain("dqchat", "bold") + plain("".join(f" · {fact}" for fact in facts))


class Page(Screen[None]):
    """A full screen of panes."""

    app: Shell
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f4", "zoom", show=False)]

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)
