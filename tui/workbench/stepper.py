"""A screen that steps through the turns of a dialog, and through a list of dialogs."""

from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.widgets import Static

from dqchat.tui.chat.transcript import Transcript
from dqchat.tui.dialogs import SHARED_KEYS, help_window
from dqchat.tui.picker import Picker
from dqchat.tui.shell import Page

KEYS = {
    "↑ ↓": "Select an earlier or later turn (also PgUp and PgDn, or click it)",
    "← →": "The previous or next dialog of this group",
    "G": "Go to a dialog by its number",
    "Esc": "Back to the table",
}


class Turns(Transcript):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "screen.move(-1)", "Turns", key_display="↑↓"),
        Binding("down", "screen.move(1)", show=False),
    ]


class Stepper(Page):
    AUTO_FOCUS = "Turns"
    OWN_KEYS: ClassVar[dict[str, str]] = {}
    PANES: ClassVar[dict[str, str]] = {}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "move(-1)", show=False, priority=True),
        Binding("pagedown", "move(1)", show=False, priority=True),
        Binding("left", "turn_page(-1)", "Dialogs", key_display="←→", priority=True),
        Binding("right", "turn_page(1)", show=False, priority=True),
        Binding("g", "go", "Go to"),
        Binding("f1,question_mark", "help", "Help", key_display="F1"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(self, in_group: int, dialogs: int) -> None:
        super().__init__()
        self.heading = Static(id="title")
        self.transcript = Turns("Dialog")
        self._in_group, self._dialogs = in_group, dialogs
        self._position = 0

    def open_member(self, position: int) -> None:
        """Show the group's dialog at this position."""
        raise NotImplementedError

    def open_dialog(self, index: int) -> None:
        """Show any dialog of the run."""
        raise NotImplementedError

    @property
    def where(self) -> str:
        return f"{self._position + 1:,} of {self._in_group:,} in the group"

    def on_mount(self) -> None:
        self.open_member(0)

    def action_move(self, step: int) -> None:
        self.transcript.move(step)

    def action_turn_page(self, step: int) -> None:
        self._position = (self._position + step) % self._in_group
        self.open_member(self._position)

    @work
    async def action_go(self) -> None:
        numbers = [(f"Dialog {index + 1}", index) for index in range(self._dialogs)]
        if (index := await self.app.push_screen_wait(Picker("Which dialog?", numbers))) is not None:
            self.open_dialog(index)

    def action_help(self) -> None:
        self.app.push_screen(help_window({"Keys": KEYS | self.OWN_KEYS | SHARED_KEYS, "Panes": self.PANES}))

    def action_back(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.dismiss()
