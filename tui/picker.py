"""A window in which one of many things is picked, by typing part of it."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from dqchat.kb.text import fold
from dqchat.tui.drawing import plain
from dqchat.tui.menu import Menu

T = TypeVar("T")

ROWS = 13


class Picker(ModalScreen[T]):
    """Closes with the value of the chosen option, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
    ]

    def __init__(
        self,
        question: str,
        options: Sequence[tuple[str, T]],
        hint: str = "Type to narrow the list",
        typed: Callable[[str], T] | None = None,
    ) -> None:
        """With `typed`, the text itself is the last option, and this makes its value."""
        super().__init__()
        self._question, self._hint, self._typed = question, hint, typed
        self._options = [(fold(label), label, value) for label, value in options]
        self._menu: Menu[tuple[str, str, T]] = Menu(
            "↑↓ and Enter pick, Esc cancels",
            "Nothing matches.",
            lambda option: [plain(option[1])],
            id="options",
        )
        self._menu.can_focus = False
        self._menu.styles.height = 1 + min(max(1, len(options) + bool(typed)), ROWS)
        self._menu.offer(self._options)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = plain(self._question, "bold")
            yield Input(placeholder=self._hint, compact=True)
            yield self._menu

    def on_input_changed(self, event: Input.Changed) -> None:
        words = fold(event.value).split()
        options = [option for option in self._options if all(word in option[0] for word in words)]
        if self._typed and (text := event.value.strip()):
            options.append(("", f"{text}, as typed", self._typed(text)))
        self._menu.offer(options)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._menu.action_choose()

    def on_menu_chosen(self) -> None:
        if self._menu.current:
            self.dismiss(self._menu.current[2])

    def action_move(self, step: int) -> None:
        self._menu.action_move(step)
