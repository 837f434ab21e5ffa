"""A pane from which one item is picked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region
from textual.message import Message

from dqchat.tui.drawing import ACCENT, BLANK, plain, wrap
from dqchat.tui.pane import Pane

T = TypeVar("T")


class Menu(Pane, Generic[T]):
    """Items are described only as they come into view, so there may be many thousands.

    The current one is wrapped, with `indent` before its later lines. The others are cut at the edge.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("home", "move(-1000000)", show=False),
        Binding("end", "move(1000000)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        menu: Pane

    @dataclass
    class Chosen(Message):
        menu: Pane

    def __init__(
        self,
        title: str,
        empty: str,
        describe: Callable[[T], Sequence[Content]],
        *,
        id: str,
        lines_each: int = 1,
        indent: int = 0,
    ) -> None:
        super().__init__(title, empty, id=id)
        self.items: Sequence[T] = ()
        self.index = 0
        self._describe, self._lines_each, self._indent = describe, lines_each, indent
        self._unfolded: list[Content] = []

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    def offer(self, items: Sequence[T], note: str = "") -> None:
        self.items, self.index, self.lines = items, 0, []  # a hidden pane is drawn only when it is shown
        self.show(self._draw, note)
        self.action_move(0)

    def _draw(self, width: int) -> list[Content]:
        if not self.items:
            return []
        lines, cut = self._describe(self.items[self.index]), self._indent
        self._unfolded = [part for line in lines for part in wrap(line[cut:], width - 2, line[:cut])]
        return [BLANK] * ((len(self.items) - 1) * self._lines_each + len(self._unfolded))

    def _locate(self, line: int) -> tuple[int, int]:
        """The item that a line belongs to, and which of its lines it is."""
        row = line - self.index * self._lines_each
        if 0 <= row < len(self._unfolded):
            return self.index, row
        return divmod(line if row < 0 else line - len(self._unfolded) + self._lines_each, self._lines_each)

    def line_at(self, index: int) -> Content:
        if not self.items:
            return super().line_at(index)
        item, row = self._locate(index)
        if item != self.index:
            return Content("  ") + self._describe(self.items[item])[row]
        line = plain("  " if row else "▶ ", ACCENT) + self._unfolded[row]
        return line.truncate(self.virtual_size.width, ellipsis=True, pad=True).stylize_before(
            "on $primary 20%"
        )

    def action_move(self, step: int) -> None:
        self.index = max(0, min(self.index + step, len(self.items) - 1))
        self.redraw()
        self.scroll_to_region(Region(0, self.index * self._lines_each, 1, len(self._unfolded)), animate=False)
        self.post_message(self.Moved(self))

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.action_move(self._locate(offset.y + self.scroll_offset.y)[0] - self.index)
            if event.chain > 1:
                self.action_choose()
