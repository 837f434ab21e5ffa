"""A screen that steps through the turns of a dialog, and through a list of dialogs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widgets import Footer, Static

from dqchat.tui.chat.transcript import Transcript
from dqchat.tui.dialogs import SHARED_KEYS, help_window
from dqchat.tui.picker import Picker
from dqchat.tui.shell import Page, title_line
from dqchat.tui.workbench.mistakes import Place

KEYS = {
    "↑ ↓": "Select an earlier or later turn (also PgUp and PgDn, or click it)",
    "← →": "The previous or next dialog of this group",
    "G": "Go to a dialog by its number",
    "M": "Choose a rival to put beside this one, or take it away",
    "Esc": "Back to the table",
}


@dataclass(slots=True)
class Walk:
    """Where the user is among a group's places. It outlasts the screen, which is made anew for a rival."""

    places: Sequence[Place]
    position: int
    dialogs: int  # in the whole run
    at: Place | None = None  # once a screen has opened
    wants_rival: bool = False

    @property
    def remarks(self) -> list[str]:
        in_group = self.at and self.at.dialog == self.places[self.position].dialog
        return [f"{self.position + 1:,} of {len(self.places):,} in the group"] if in_group else []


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
        Binding("m", "rival", "Rival"),
        Binding("f1,question_mark", "help", "Help", key_display="F1"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(self, subject: str, walk: Walk, sides: int) -> None:
        super().__init__(classes="-comparing" if sides > 1 else "")
        self.transcript: Transcript = Turns("Dialog")
        self.place = walk.at or walk.places[walk.position]
        self._subject, self._walk = subject, walk
        self._heading = Static(id="title")

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def show_dialog(self, place: Place) -> None:
        raise NotImplementedError

    def show_turn(self, place: Place) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Container(*self.compose_body(), id="body")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.call_after_refresh(self._open, self.place)  # once the panes have their borders and sizes

    def _open(self, place: Place) -> None:
        self.place = self._walk.at = place
        self._heading.update(title_line(self._subject, f"dialog {place.dialog + 1}", *self._walk.remarks))
        self.show_dialog(place)

    def on_transcript_selected(self, _: Transcript.Selected) -> None:
        if self.transcript.selected is not None:
            self.place = self._walk.at = Place(self.place.dialog, self.transcript.selected)
            self.show_turn(self.place)

    def action_move(self, step: int) -> None:
        self.transcript.move(step)

    def action_turn_page(self, step: int) -> None:
        walk = self._walk
        walk.position = (walk.position + step) % len(walk.places)
        self._open(walk.places[walk.position])

    @work
    async def action_go(self) -> None:
        numbers = [(f"Dialog {index + 1}", index) for index in range(self._walk.dialogs)]
        if (index := await self.app.push_screen_wait(Picker("Which dialog?", numbers))) is not None:
            self._open(Place(index))

    def action_rival(self) -> None:
        self._walk.wants_rival = True
        self.dismiss()

    def action_help(self) -> None:
        self.app.push_screen(help_window({"Keys": KEYS | self.OWN_KEYS | SHARED_KEYS, "Panes": self.PANES}))

    def action_back(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.dismiss()
