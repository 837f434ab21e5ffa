"""The titled, scrolling box of lines from which every screen is built."""

from collections.abc import Callable, Iterable
from functools import partial

from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from dqchat.tui.drawing import legend, plain

Drawing = Callable[[int], Iterable[Content]]  # from a width to the lines that fit it


class Pane(ScrollView, can_focus=True):
    """Only the lines in view are rendered, so a long one costs no more than a short one."""

    HEADING_LINES = 0  # these stay at the top while the rest scrolls

    def __init__(self, title: str, empty: str, *, id: str) -> None:
        super().__init__(id=id)
        self.lines: list[Content] = []
        self._heading = title
        self._empty = empty
        self._drawing: Drawing | None = None
        self.note("")

    def note(self, note: str) -> None:
        """Put a remark beside the title."""
        self.border_title = plain(self._heading, "bold") + plain(f" · {note}" if note else "")

    def show(self, drawing: Drawing | None, note: str = "") -> None:
        """Draw something new. With no drawing, or one of no lines, the pane says what it is for."""
        self._drawing = drawing
        self.note(note)
        self.redraw()

    def redraw(self) -> None:
        width = self.scrollable_content_region.width
        if width > 0:
            lines = list(self._drawing(width)) if self._drawing else []
            self.lines = lines or legend(self._empty, width)
            self.virtual_size = Size(width, len(self.lines))
            self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def line_at(self, index: int) -> Content:
        return self.lines[index]

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index = y if y < self.HEADING_LINES else y + self.scroll_offset.y
        if index >= len(self.lines) or width < 1:
            return Strip.blank(width, self.visual_style.rich_style)
        line = self.line_at(index).truncate(width, ellipsis=True, pad=True)
        return Visual.to_strips(self, line, width, 1, self.visual_style, pad=True)[0]


class FittingPane(Pane):
    """Draws the fullest of several versions that it has room for, and says so if even the last runs over."""

    def show_fitting(self, versions: Iterable[Drawing], note: str = "") -> None:
        self.show(partial(self._fit, tuple(versions), note), note)
        self.scroll_home(animate=False)

    def _fit(self, versions: tuple[Drawing, ...], note: str, width: int) -> list[Content]:
        if self.is_maximized:
            self.note(note)
            return list(versions[0](width))
        height, limit = self.styles.height, self.styles.max_height
        grows = height is not None and height.is_auto and limit is not None
        room = int(limit.value) - self.gutter.height if limit and grows else self.size.height
        for version in versions:
            if len(lines := list(version(width))) <= room:
                break
        self.note(f"↓ {len(lines) - room} more (Tab, F4)" if len(lines) > room else note)
        return lines
