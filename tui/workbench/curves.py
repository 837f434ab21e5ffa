"""Line charts whose lines are told apart by a mark as well as a colour."""

from collections.abc import Mapping, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static
from textual_plot import HiResMode, PlotWidget

from dqchat.tui.drawing import MUTED, plain

Points = Sequence[tuple[float, float]]

# Middle tones, which read on light and dark alike.
_COLOURS = ("#2b7de9", "#e6550d", "#1f9e4a", "#a05be0", "#b58900", "#00a3a3", "#e0529c")
_MARKERS = "●■▲◆✚✖★"


def _limits(values: Sequence[float]) -> tuple[float, float]:
    """A little room around the values, so that a flat line or a single point has a scale too."""
    low, high = min(values), max(values)
    margin = (high - low) / 20 or abs(high) / 20 or 1.0
    return max(0.0, low - margin) if low >= 0 else low - margin, high + margin


class Curves(Vertical):
    def __init__(self, title: str, empty: str) -> None:
        super().__init__()
        self.border_title = plain(title, "bold")
        self.series: Mapping[str, Points] = {}
        self._legend = Static(plain(empty, f"italic {MUTED}"))
        self._plot = PlotWidget(allow_pan_and_zoom=False)
        self._plot.can_focus = False
        self._plot.display = False

    def compose(self) -> ComposeResult:
        yield self._legend
        yield self._plot

    def on_mount(self) -> None:
        self._plot.margin_top, self._plot.margin_bottom, self._plot.margin_left = 0, 1, 6

    def show(self, series: Mapping[str, Points]) -> None:
        self.series = {name: points for name, points in series.items() if points}
        if not self.series:
            return
        self._plot.display = True
        self._plot.clear()
        keys = []
        for number, (name, points) in enumerate(self.series.items()):
            colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
            x, y = zip(*points, strict=True)
            self._plot.plot(x, y, line_style=colour, hires_mode=HiResMode.BRAILLE)
            stride = 1 + len(points) // 15
            self._plot.scatter(x[::stride], y[::stride], marker=marker, marker_style=colour)
            keys.append(plain(marker, colour) + plain(f"\u00a0{name}"))
        xs, ys = zip(*(point for points in self.series.values() for point in points), strict=True)
        self._plot.set_xlimits(0, max(xs) * 1.03 or 1)
        self._plot.set_ylimits(*_limits(ys))
        self._legend.update(Content("  ").join(keys))
