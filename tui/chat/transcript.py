"""The conversation, in which one turn is selected."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from dqchat.engine.dialog.outcome import Listing
from dqchat.tui.drawing import ACCENT, BAD, BLANK, CHANGED, MUTED, legend, plain, table, wrap
from dqchat.tui.pane import Pane


@dataclass(frozen=True, slots=True)
class Entry:
    said: str | None
    replies: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    aside: str = ""  # on what was said
    now: tuple[str, ...] = ()  # the replies that the agent would give today, if they differ
    listing: Listing | None = None  # drawn in place of the replies that say the same


class Transcript(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("home", "jump(0)", show=False),
        Binding("end", "jump(-1)", show=False),
    ]

    @dataclass
    class Selected(Message):
        index: int | None

    def __init__(self, title: str = "Conversation") -> None:
        super().__init__(title, "Nothing has been said yet.", id="transcript")
        self.selected: int | None = None
        self.notes: Sequence[str] = ()  # shown above the greeting
        self._entries: Sequence[Entry] = ()
        self._before = self._after = ""
        self._starts = [0]  # the first line of each entry, then the line after the last

    def tell(
        self, entries: Sequence[Entry], before: str = "", after: str = "", selected: int | None = None
    ) -> None:
        """Show these turns between a greeting and a remark. By default the last turn is selected."""
        self._entries, self._before, self._after = entries, before, after
        self.show(self._draw)
        self.select(len(entries) - 1 if selected is None else selected)

    def select(self, index: int) -> None:
        self.selected = min(max(index, 0), len(self._entries) - 1) if self._entries else None
        self.note("" if self.selected is None else f"turn {self.selected + 1} of {len(self._entries)}")
        self.post_message(self.Selected(self.selected))
        self._reveal()
        self.refresh()

    def move(self, step: int) -> None:
        self.select((self.selected or 0) + step)

    def action_jump(self, index: int) -> None:
        self.select(index % max(1, len(self._entries)))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.select(bisect_right(self._starts, offset.y + self.scroll_offset.y) - 1)

    def redraw(self) -> None:
        super().redraw()
        self._reveal()

    def line_at(self, index: int) -> Content:
        if index not in self._selected_lines():
            return Content(" ") + self.lines[index]
        line = (plain("▌", ACCENT) + self.lines[index]).truncate(self.virtual_size.width, pad=True)
        return line.stylize_before("on $primary 14%")

    def _selected_lines(self) -> range:
        if self.selected is None or self.selected + 1 >= len(self._starts):
            return range(0)
        return range(self._starts[self.selected] + 1, self._starts[self.selected + 1])

    def _reveal(self) -> None:
        lines, height = self._selected_lines(), self.scrollable_content_region.height
        if self.selected is None or self.selected == len(self._entries) - 1:
            top = len(self.lines)
        else:
            top = min(max(self.scroll_offset.y, lines.stop + 2 - height), lines.start - 1)
        self.scroll_to(y=top, animate=False, force=True)

    def _draw(self, width: int) -> list[Content]:
        lines = [line for note in self.notes for line in wrap(plain(f"Note: {note}", CHANGED), width - 1)]
        lines += wrap(plain(self._before), width - 1, plain("● ", MUTED)) if self._before else []
        self._starts = [len(lines)]
        for entry in self._entries:
            lines += _entry_lines(entry, width - 1)
            self._starts.append(len(lines))
        if self._after:
            lines += [BLANK, *legend(self._after, width - 1)]
        return lines


@lru_cache(maxsize=4096)
def _entry_lines(entry: Entry, width: int) -> tuple[Content, ...]:
    def lines() -> Iterator[Content]:
        yield BLANK
        if entry.said is not None:
            yield from wrap(plain(entry.said, f"bold {ACCENT}"), width, plain("❯ ", f"bold {ACCENT}"))
        if entry.aside:
            yield from wrap(plain(entry.aside, f"italic {MUTED}"), width, Content("  "))
        drawn = _listing_lines(entry.listing, width) if entry.listing else []
        tabled = entry.listing.lines if entry.listing and drawn else ()
        for reply in entry.replies:
            if reply not in tabled:
                yield from wrap(plain(reply), width, plain("● ", MUTED))
            elif reply == tabled[0]:
                yield from drawn
        for reply in entry.now:
            yield from wrap(plain(reply, CHANGED), width, plain("≠ now: ", f"bold {CHANGED}"))
        for warning in entry.warnings:
            yield from wrap(plain(warning, BAD), width, plain("✗ ", BAD))

    return tuple(lines())


def _listing_lines(listing: Listing, width: int) -> list[Content]:
    """A table, upright or on its side, whichever is shorter. Nothing, if neither fits."""
    headings = [plain(heading, MUTED) for heading in listing.headings]
    rows = [
        [plain(f"{number}. {name}", "bold"), *map(plain, cells)]
        for number, (name, *cells) in enumerate(listing.cells, 1)
    ]
    sideways = [[BLANK, *(row[0] for row in rows)], *list(zip(headings, *rows, strict=True))[1:]]
    layouts = filter(None, (_in_bands([headings, *rows], width - 2), table(sideways, width - 2)))
    return [Content("  ") + line for line in min(layouts, key=len, default=[])]


def _in_bands(rows: Sequence[Sequence[Content]], width: int) -> list[Content]:
    """Columns that do not fit go on below, beside the rows' numbers."""
    numbers = [BLANK, *(plain(f"{number}.", "bold") for number in range(1, len(rows)))]
    names, *columns = zip(*rows, strict=True)
    bands: list[list[Sequence[Content]]] = [[names]]
    for column in columns:
        if sum(max(cell.cell_length for cell in one) + 2 for one in (*bands[-1], column)) - 2 > width:
            bands.append([numbers])
        bands[-1].append(column)
    tables = [table(list(zip(*band, strict=True)), width) for band in bands]
    return [line for lines in tables for line in lines] if all(tables) else []
