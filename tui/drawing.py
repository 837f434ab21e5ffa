"""Small pieces of styled text. All outside text enters a screen through `plain`, and so is never markup."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from textual.content import Content

from dqchat.tui.text import one_line

MUTED = "$foreground 65%"
GOOD = "$text-success"
BAD = "$text-error"
CHANGED = "$text-warning"
ACCENT = "$text-primary"
BLANK = Content("")

_EIGHTHS = " ▏▎▍▌▋▊▉"


def plain(text: str, style: str = "") -> Content:
    return Content.styled(one_line(text), style)


def wrap(text: Content, width: int, lead: Content = BLANK) -> list[Content]:
    """Wrap text after a lead, with the later lines indented to match."""
    indent = Content(" " * lead.cell_length)
    lines = text.wrap(max(2, width - lead.cell_length)) or [BLANK]
    return [(indent if number else lead) + line for number, line in enumerate(lines)]


def flow(items: Iterable[Content], width: int) -> list[Content]:
    """Lay items side by side, and start a new line rather than split one."""
    lines: list[Content] = []
    for item in items:
        if lines and lines[-1].cell_length + 2 + item.cell_length <= width:
            lines[-1] += Content("  ") + item
        else:
            lines += wrap(item, width)
    return lines


def legend(text: str, width: int) -> list[Content]:
    """Words on how to read a pane."""
    return wrap(plain(text, f"italic {MUTED}"), width)


def table(rows: Sequence[Sequence[Content]], width: int) -> list[Content]:
    """Rows with the widest columns wrapped to fit, or no lines if that would split a word."""
    columns = list(zip(*rows, strict=True))
    widths = [max(cell.cell_length for cell in column) for column in columns]
    least = [max(word.cell_length for cell in column for word in cell.split(" ")) for column in columns]
    room = width - 2 * (len(columns) - 1)
    if sum(least) > room:
        return []
    while sum(widths) > room:
        widths[max(range(len(widths)), key=lambda at: widths[at] - least[at])] -= 1

    def side_by_side(parts: Iterable[Content]) -> Content:
        return Content("  ").join(p.truncate(w, pad=True) for p, w in zip(parts, widths, strict=True))

    return [
        side_by_side(line) for row in rows for line in zip_longest(*map(wrap, row, widths), fillvalue=BLANK)
    ]


def percent(share: float) -> str:
    """Four characters wide, and 0% or 100% only where that is exact."""
    return " <1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:4.0%}"


def bar(share: float, cells: int) -> Content:
    whole, part = divmod(round(min(1.0, max(0.0, share)) * cells * 8), 8)
    return Content.styled(("█" * whole + _EIGHTHS[part]).ljust(cells)[:cells], f"{ACCENT} on $foreground 8%")


def gauge(share: float, width: int) -> Content:
    """A share in figures and as a bar, sized for a line of this width."""
    return Content(f"{percent(share)} ") + bar(share, 10 if width >= 60 else 4) + " "
