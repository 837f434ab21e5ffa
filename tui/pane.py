"""The titled, scrolling box of lines from which every screen is built."""

import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial

from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from dqchat.tui.drawing import legend, plain

Drawing = Callable[[int], Iterable[Content]]  # from a width to the lines that fit it

STRIPS_KEPT = 300


class Pane(ScrollView, can_focus=True):
    """Only the lines in view are rendered, so a long one costs no more than a short one."""

    HEADING_LINES = 0  # these stay at the top while the rest scrolls

    def __init__(self, title: str, empty: str, *, id: str) -> None:
        super().__init__(id=id)
        self.lines: list[Content] = []
        self._heading = title
        self._empty = empty
        self._drawing: Drawing | None = None
        # A turn repaints a pane as it scrolls and as its neighbours grow, and most lines stay as they were.
        self._strips = LRUCache[Hashable, Strip](STRIPS_KEPT)
        self.auto_links = False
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
        line, style = self.line_at(index), self.visual_style
        key = line.plain, *line.spans, width, style, self.app.theme, self.text_selection
        if (strip := self._strips.get(key)) is None:
            line = line.truncate(width, ellipsis=True, pad=True)
            strip = self._strips[key] = Visual.to_strips(self, line, width, 1, style, pad=True)[0]
        return strip


class FittingPane(Pane):
    """Draws the fullest of several versions that it has room for, and says so if even the last runs over."""

    allowance = sys.maxsize  # in lines, for a pane that grows with its content
    _versions: tuple[Callable[[int], list[Content]], ...] = ()

    def show_fitting(self, versions: Iterable[Drawing], note: str = "") -> None:
        self._versions = tuple(cache(partial(_drawn, version)) for version in versions)
        self.show(partial(self._fit, note) if self._versions else None, note)
        self.scroll_home(animate=False)

    def needs(self) -> list[int]:
        """The heights that its versions would have, least first."""
        width = max(1, self.scrollable_content_region.width)
        return sorted({len(version(width)) for version in self._versions}) or [1]

    def _fit(self, note: str, width: int) -> list[Content]:
        height, limit, room = self.styles.height, self.styles.max_height, self.size.height
        if self.is_maximized:
            room = sys.maxsize
        elif height and height.is_auto:
            room = min(self.allowance, int(limit.value) - self.gutter.height if limit else sys.maxsize)
        for version in self._versions:
            if len(lines := version(width)) <= room:
                break
        self.note(f"↓ {len(lines) - room} more (Tab, F4)" if len(lines) > room else note)
        return lines


def _drawn(drawing: Drawing, width: int) -> list[Content]:
    return list(drawing(width))


def share_out(height: int, panes: Sequence[FittingPane]) -> None:
    """Start from each pane's briefest version, and let them take fuller ones in turn while there is room."""
    ladders = {pane: pane.needs() for pane in panes if pane.display}
    spare = height - sum(ladder[0] + pane.gutter.height for pane, ladder in ladders.items())
    for _ in range(max(map(len, ladders.values()), default=0)):
        for ladder in ladders.values():
            if ladder[1:] and ladder[1] - ladder[0] <= spare:
                spare -= ladder[1] - ladder.pop(0)
    for pane, ladder in ladders.items():
        pane.allowance = ladder[0]
        pane.redraw()
