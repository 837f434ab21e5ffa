"""A memory network's attention: a row for each memory, and a figure for each hop."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, zip_longest
from typing import NamedTuple

from textual.content import Content

from dqchat.engine.restaurant.trace import Source, Step
from dqchat.tui.chat.panes.reading import tint
from dqchat.tui.drawing import ACCENT, BAD, MUTED, plain, wrap
from dqchat.tui.pane import Drawing
from dqchat.tui.text import counted

UNKNOWN = "<unk>"
PLACEHOLDER = re.compile(r"\[([^\[\]\s]+)-\w+\]")
_MARK = re.compile(r"<[^<>\s]+>")
_RESTAURANT_TAGS = ("CUI", "LOC", "NAME", "PRI", "NUM", "DATE", "TIME", "PHONE", "ADDR")
_SPEAKERS = {"user": "you", "agent": "agent", "result": "result", "earlier": "kept"}
_CALLS = {
    "api_call": "search the table",
    "api_next": "fetch more results",
    "api_find": "look up",
    "api_any": "note: no preference",
    "api_relax": "give up a wish",
    "api_note": "note the wishes",
    "start": "the dialog starts",
}
_FAINT = (0.01, 0.03, 0.06, 0.12, 0.25)  # shares below which rows are folded away, as far as need be


class Row(NamedTuple):
    seen: str
    source: Source | None
    weights: tuple[float, ...]  # one for each hop
    is_off: bool = False

    def words(self) -> Content:
        """What the network saw, as a turn or a result."""
        if self.source is None:
            return tinted(self.seen)
        kind, text = self.source
        move, _, rest = self.seen.partition(" ")
        seen = (
            f"{move_in_words(move[1:-1])} {rest}" if _MARK.fullmatch(move) and kind != "user" else self.seen
        )
        name = f" ({text})" if kind == "result" and text and seen.count("[") == 1 and "rank:" in seen else ""
        speaker = plain(f"{_SPEAKERS[kind]}: ", f"bold {ACCENT}" if kind == "user" else "bold")
        return speaker + tinted(seen.strip().replace("rank:", "rank ")) + plain(name, MUTED)


def tag_style(tag: str) -> str:
    return tint(tag, _RESTAURANT_TAGS)


def tinted(text: str, style: str = "") -> Content:
    """Delexicalized text, with each placeholder coloured by its type, and the marks set back."""
    content = plain(text, style)
    for found in _MARK.finditer(content.plain):
        content = content.stylize(BAD if found[0] == UNKNOWN else MUTED, *found.span())
    for found in PLACEHOLDER.finditer(content.plain):
        content = content.stylize(tag_style(found[1]), *found.span())
    return content


def move_in_words(template: str) -> str:
    """A chat network's templates are names such as ask:cuisine. Those of a corpus are sentences already."""
    name, _, rest = template.partition(" ")
    if rest and not PLACEHOLDER.fullmatch(rest):
        return template
    return f"{_CALLS.get(name) or name.replace(':', ' ').replace('_', ' ')} {rest}".strip()


def rows_of(step: Step, sources: Sequence[Source], off: int | None = None) -> list[Row]:
    columns = zip(step.memories, zip(*step.attention, strict=False), strict=False)
    return [
        Row(seen, source, weights, number == off)
        for number, ((seen, weights), source) in enumerate(
            zip_longest(columns, sources[: len(step.memories) * bool(step.attention)])
        )
    ]


def attention_versions(rows: Sequence[Row]) -> Iterator[Drawing]:
    """From the fullest to the briefest."""
    yield partial(attention_lines, rows, 0, quoting=True)
    for faint in (0, *_FAINT):
        yield partial(attention_lines, rows, faint)
    yield partial(attention_lines, rows, _FAINT[-1], folds=False)


def attention_lines(
    rows: Sequence[Row], faint: float, width: int, *, quoting: bool = False, folds: bool = True
) -> Iterator[Content]:
    """Runs of `faint` rows take one line, or without `folds` none. `quoting` adds what was really said."""
    hops = len(rows[0].weights)
    yield plain(
        "hop" + "".join(f"{hop:>4}" for hop in range(1, hops + 1))[3:] + "  % of its attention", MUTED
    )
    faint = min(faint, max(max(row.weights) for row in rows))
    for is_faint, run in groupby(rows, lambda row: max(row.weights) < faint and not row.is_off):
        group = list(run)
        if is_faint and len(group) > 1 and folds:
            total = tuple(map(sum, zip(*(row.weights for row in group), strict=True)))
            yield _figures(total, heat=False) + plain(f"… {counted(len(group), 'memory', 'memories')}", MUTED)
        for row in () if is_faint and (len(group) > 1 or not folds) else group:
            lead = (
                plain("off".center(4 * hops) + "  ", f"bold {BAD}") if row.is_off else _figures(row.weights)
            )
            yield from wrap(row.words().stylize("strike") if row.is_off else row.words(), width, lead)
            if quoting and row.source and row.source.text and row.source.kind in ("user", "agent"):
                yield from wrap(plain(f"“{row.source.text}”", MUTED), width, Content(" " * lead.cell_length))


def _figures(weights: Sequence[float], *, heat: bool = True) -> Content:
    def cell(weight: float) -> Content:
        if not weight >= 0.005:
            return plain("  ·", MUTED)
        style = f"on #ff7a1a {8 + 52 * min(weight, 1) ** 0.6:.0f}%" if heat else MUTED
        return plain(f"{weight * 100:3.0f}", style)

    return Content(" ") + plain("→", MUTED).join(map(cell, weights)) + "  "
