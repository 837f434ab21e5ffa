"""A memory network's attention: a row for each memory, and a figure for each hop."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from dqchat.engine.restaurant.trace import Source, Step
from dqchat.tui.chat.panes.reading import tint
from dqchat.tui.drawing import ACCENT, BAD, MUTED, plain, wrap
from dqchat.tui.pane import Drawing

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
}
_FAINT = (0.01, 0.03, 0.06, 0.12, 0.25)  # shares below which rows are folded away, as far as need be


class Row(NamedTuple):
    seen: str
    source: Source | None
    weights: tuple[float, ...]  # one for each hop
    is_off: bool
    is_pinned: bool  # never folded away: it is switched off, or is the result that was chosen

    def words(self) -> Content:
        """What the network saw, as a turn or a result."""
        if self.source is None:
            return tinted(self.seen)
        (kind, text), seen, name = self.source, self.seen, ""
        move, _, rest = seen.partition(" ")
        if move == "<start>":
            return plain("(the dialog starts)", MUTED)
        if kind == "agent" and move != UNKNOWN and _MARK.fullmatch(move):
            seen = f"{move_in_words(move[1:-1])} {rest}"
        elif kind == "result" and rest.startswith("rank:"):
            seen, name = seen.replace("rank:", "rank "), f" ({text})"
        speaker = plain(f"{_SPEAKERS[kind]}: ", f"bold {ACCENT}" if kind == "user" else "bold")
        return speaker + tinted(seen.removeprefix("<earlier>").strip()) + plain(name, MUTED)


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
    """None for a model without attention. Chats saved in format 1 have no `sources`."""
    chosen = {found[0] for found in PLACEHOLDER.finditer(step.template)}
    rows = []
    for number, weights in enumerate(zip(*step.attention, strict=True)):
        seen, source = step.memories[number], sources[number] if number < len(sources) else None
        is_pinned = number == off or (seen.partition(" ")[0] in chosen and "rank:" in seen)
        rows.append(Row(seen, source, weights, number == off, is_pinned))
    return rows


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
    numbers = "→".join(f"{hop:3}" for hop in range(1, hops + 1))
    yield plain(f"hop{numbers[1:]} (in %; · is next to none)", MUTED)
    faint = min(faint, max(max(row.weights) for row in rows))
    for is_faint, run in groupby(rows, lambda row: max(row.weights) < faint and not row.is_pinned):
        group = list(run)
        if not is_faint or (folds and len(group) == 1):
            yield from (line for row in group for line in _row_lines(row, width, quoting))
        elif folds:
            total = tuple(map(sum, zip(*(row.weights for row in group), strict=True)))
            yield _figures(total, heat=False) + plain(f"… {len(group)} memories", MUTED)


def _row_lines(row: Row, width: int, quoting: bool) -> Iterator[Content]:
    lead = _figures(row.weights)
    if row.is_off:
        yield from wrap(row.words().stylize("strike"), width, plain("off".center(len(lead)), f"bold {BAD}"))
    else:
        yield from wrap(row.words(), width, lead)
    if quoting and row.source and row.source.text and row.source.kind in ("user", "agent"):
        yield from wrap(plain(f"“{row.source.text}”", MUTED), width, Content(" " * len(lead)))


def _figures(weights: Sequence[float], *, heat: bool = True) -> Content:
    def cell(weight: float) -> Content:
        if not weight >= 0.005:
            return plain("  ·", MUTED)
        style = f"on #ff7a1a {8 + 52 * min(weight, 1) ** 0.6:.0f}%" if heat else MUTED
        return plain(f"{weight * 100:3.0f}", style)

    return Content("  ") + plain("→", MUTED).join(map(cell, weights)) + " "
