"""Small pieces of styled text. All outside text enters a screen through `plain`, and so is never markup."""

from collections.abc import Iterable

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


def percent(share: float) -> str:
    """Four characters wide, and 0% or 100% only where that is exact."""
    return " <1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:4.0%}"


def bar(share: float, cells: int) -> Content:
    whole, part = divmod(round(min(1.0, max(0.0, share)) * cells * 8), 8)
    return Content.styled(("█" * whole + _EIGHTHS[part]).ljust(cells)[:cells], f"{ACCENT} on $foreground 8%")


def gauge(share: float, width: int) -> Content:
    """A share in figures and as a bar, sized for a line of this width."""
    return Content(f"{percent(share)} ") + bar(share, 10 if width >= 60 else 4) + " "
