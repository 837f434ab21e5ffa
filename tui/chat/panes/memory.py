"""The panes that show a memory network's turn."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from zlib import crc32

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.tui.drawing import GOOD, MUTED, flow, gauge, percent, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.text import counted

PANES = {
    "Delexicalized": "The user's turn, with each entity replaced by its type and number",
    "Lookup table": "What those placeholders stand for",
    "Attention": "The share of each hop (h1, h2, h3) that went to each memory, in percent",
    "Decisions": "The network's steps in this turn (on a tall screen)",
    "Templates": "The likeliest choices at that step; the first was taken",
}

_PLACEHOLDER = re.compile(r"\[([^\[\]\s]+)-\w+\]")
# Tints behind the theme's own text colour, so that they read on light and dark alike.
_TINTS = ("#e6550d", "#1f9e4a", "#2b7de9", "#c99700", "#a05be0", "#00a3a3", "#e0529c", "#7f9c1c", "#9c6b4e")
_RESTAURANT_TAGS = ("CUI", "LOC", "NAME", "PRI", "NUM", "DATE", "TIME", "PHONE", "ADDR")


def tag_style(tag: str) -> str:
    index = _RESTAURANT_TAGS.index(tag) if tag in _RESTAURANT_TAGS else crc32(tag.encode())
    return f"on {_TINTS[index % len(_TINTS)]} 35%"


def tinted(text: str, style: str = "") -> Content:
    """Delexicalized text, with each placeholder coloured by its type."""
    content = plain(text, style)
    for found in _PLACEHOLDER.finditer(content.plain):
        content = content.stylize(tag_style(found[1]), *found.span())
    return content


def lookup_table(entities: Mapping[str, str], used: str, width: int) -> list[Content]:
    """The entities, with those that this turn uses first, since a small pane shows only a few."""
    names = sorted(entities, key=lambda name: f"[{name}]" not in used)
    return flow(
        (plain(name, tag_style(name.rpartition("-")[0])) + plain(f" {entities[name]}") for name in names),
        width,
    )


def understood(trace: MemoryTrace, width: int) -> list[Content]:
    items = [
        plain(f"{slot} ", MUTED) + plain(value, "" if value == "?" else "bold")
        for slot, value in trace.understood.items()
    ]
    if trace.booking:
        items.append(plain(f"✓ booked {trace.booking.get('name')}", f"bold {GOOD}"))
    return flow(items, width)


def ranking(step: Step, width: int) -> Iterator[Content]:
    for place, (template, probability) in enumerate(step.ranking):
        lead = gauge(probability, width)
        if place == 0:
            yield from wrap(tinted(template, "bold"), width, lead)
        else:
            yield lead + tinted(template)


class HeatMap(Pane):
    """A row for each memory and a column for each hop."""

    HEADING_LINES = 1

    def __init__(self) -> None:
        super().__init__(
            "Attention", "Each hop's weights over the memories will appear here.", id="attention"
        )
        self._strongest = 0

    def show_step(self, step: Step | None, note: str) -> None:
        self.show(partial(self._draw, step) if step else None, note)

    def redraw(self) -> None:
        super().redraw()
        top = self._strongest - self.scrollable_content_region.height // 2
        self.scroll_to(y=top, animate=False, force=True)

    def _draw(self, step: Step, width: int) -> list[Content]:
        weights = list(zip(*step.attention, strict=False))
        rows = [
            (Content("").join(map(_heat, hops)) + " ", tinted(memory))
            for hops, memory in zip(weights, step.memories, strict=False)
        ]
        if not rows:
            return [plain("The memory is still empty.", f"italic {MUTED}")]
        blocks = [wrap(memory, width, cells) for cells, memory in rows]
        if sum(map(len, blocks)) >= self.scrollable_content_region.height and not self.is_maximized:
            blocks = [[cells + memory] for cells, memory in rows]
        strongest = max(range(len(rows)), key=lambda row: sum(weights[row]))
        self._strongest = 1 + sum(map(len, blocks[:strongest]))
        hops = "".join(f"{f'h{hop}':>4}" for hop in range(1, len(step.attention) + 1))
        heading = plain(f"{hops} % on {counted(len(rows), 'memory', 'memories')}", MUTED)
        return [heading, *(line for block in blocks for line in block)]


def _heat(weight: float) -> Content:
    if not weight >= 0.005:
        return plain("  · ", MUTED)
    return plain(f"{weight * 100:3.0f} ", f"on #ff7a1a {8 + 62 * min(weight, 1) ** 0.6:.0f}%")


class MemoryPanes(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="inspector")
        self.seen = Pane("Delexicalized", "Your words, as the network sees them.", id="seen")
        self.lookup = Pane("Lookup table", "No entities yet.", id="lookup")
        self.heat_map = HeatMap()
        self.steps = Pane("Decisions", "Each step of the turn.", id="steps")
        self.templates = Pane("Templates", "The likeliest replies.", id="templates")
        self.trace: MemoryTrace | None = None
        self.step = 0

    def compose(self) -> ComposeResult:
        with Container(id="inputs"):
            yield self.seen
            yield self.lookup
        yield self.heat_map
        yield self.steps
        yield self.templates

    def show(self, trace: MemoryTrace | None) -> None:
        self.trace = trace
        self.seen.show(partial(wrap, tinted(trace.delexicalized)) if trace else None)
        used = " ".join([trace.delexicalized, *(step.template for step in trace.steps)]) if trace else ""
        size = str(len(trace.entities) or "") if trace else ""
        self.lookup.show(partial(lookup_table, trace.entities, used) if trace else None, size)
        self.select_step(-1)

    def select_step(self, index: int) -> None:
        steps = self.trace.steps if self.trace else ()
        self.step = index % max(1, len(steps))
        step = steps[self.step] if steps else None
        note = f"step {self.step + 1} of {len(steps)} (F3)" if len(steps) > 1 else ""
        self.heat_map.show_step(step, note)
        self.templates.show(partial(ranking, step) if step else None)
        self.steps.show(lambda _: (self._step_line(number, each) for number, each in enumerate(steps)))

    def _step_line(self, number: int, step: Step) -> Content:
        mark, style = ("▶", "bold") if number == self.step else (" ", MUTED)
        return plain(f"{mark} {number + 1} {percent(step.probability)} ", style) + tinted(
            step.template, style
        )
