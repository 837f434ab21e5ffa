"""The pane that shows what the reader made of a turn."""

from collections.abc import Iterator, Sequence
from functools import partial
from zlib import crc32

from textual.content import Content

from dqchat.engine.understanding.reading import Mention, Reading, Role
from dqchat.kb import query
from dqchat.kb.query import Constraint
from dqchat.tui.drawing import MUTED, flow, legend, percent, plain, wrap
from dqchat.tui.pane import FittingPane

PANES = {
    "Reader": "The turn with the spans that the reader marked; each one's probability, column and "
    "constraint; what the turn does as a whole; and how the rival readings differ"
}

# Tints behind the theme's own text colour, so that they read on light and dark alike.
TINTS = ("#e6550d", "#1f9e4a", "#2b7de9", "#c99700", "#a05be0", "#00a3a3", "#e0529c", "#7f9c1c", "#9c6b4e")
_WIDE = 44  # from this width on, each meaning repeats its words
_FAINT = 0.03  # a rival less likely than this is shown only if it is the first
_ROLES = {
    Role.WISH: "{wish}",
    Role.ANY: "any {column}",
    Role.REOPEN: "{column} is to change",
    Role.ASKED: "asks: {wish}",
    Role.SORT: "{end} {column} first",
    Role.ROW: "row {row}",
    Role.LACKING: "not in the table: {wish}",
    Role.INVALID: "cannot be used: {column} ({fault})",
    Role.ASIDE: "only mentioned: {wish}",
    Role.UNPLACED: "fits no column",
}


def tint(name: str, first: Sequence[str] = ()) -> str:
    """A background for a name. Those of `first` all differ."""
    index = first.index(name) if name in first else crc32(name.encode())
    return f"on {TINTS[index % len(TINTS)]} 35%"


def value_in_words(value: query.Value) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(query.plain(value))


def wish_in_words(column: str, wish: Constraint) -> str:
    """Such as "cuisine = Thai or Greek", "fuel is not diesel" or "price ≥ 10, ≤ 15"."""
    parts = [
        ("=", " or ", wish.any_of),
        ("is not", " or ", wish.none_of),
        ("has", " and ", wish.all_of),
        ("≥", "", () if wish.low is None else (wish.low,)),
        ("≤", "", () if wish.high is None else (wish.high,)),
    ]
    said = (f"{sign} {link.join(map(value_in_words, values))}" for sign, link, values in parts if values)
    return f"{column} {', '.join(said)}".strip()


def meaning(mention: Mention) -> str:
    return (
        _ROLES[mention.role]
        .format(
            column=mention.column,
            wish=wish_in_words(mention.column, mention.constraint),
            end="highest" if mention.descending else "lowest",
            row=(mention.row or 0) + 1,
            fault=mention.fault or "impossible",
        )
        .removesuffix(": ")
    )


def contrast(rival: Reading, best: Reading) -> str:
    """What a rival has that the best reading lacks or, failing that, what it leaves out."""
    own, other = ([*map(meaning, one.mentions), *_acts(one)] for one in (rival, best))
    if added := [part for part in own if part not in other]:
        return "; ".join(dict.fromkeys(added))
    dropped = [part for part in other if part not in own]
    return f"the same, leaving out {'; '.join(dropped)}" if dropped else "the same, from other words"


def _acts(reading: Reading) -> list[str]:
    return [f"act: {act.replace('_', ' ')}" for act in sorted(reading.acts)]


def _marked(text: str, mentions: Sequence[Mention]) -> Content:
    """The brackets show the spans where there is no colour."""
    content, at = Content(""), 0
    for mention in mentions:
        if mention.end > (start := max(at, mention.start)):
            content += plain(text[at:start]) + plain(
                f"[{text[start : mention.end]}]", _tint(mention, mentions)
            )
            at = mention.end
    return content + plain(text[at:])


def _tint(mention: Mention, among: Sequence[Mention]) -> str:
    return tint(mention.column, [other.column for other in among])


def reading_lines(text: str, readings: Sequence[Reading], rivals: int, width: int) -> Iterator[Content]:
    best = readings[0]
    yield from wrap(_marked(text, best.mentions), width)
    items = [
        plain(f"[{text[mention.start : mention.end]}] " * (width >= _WIDE and mention.end > 0), MUTED)
        + plain(meaning(mention), _tint(mention, best.mentions))
        + plain(f" {percent(mention.probability).strip()}", MUTED)
        for mention in best.mentions
    ]
    yield from flow([*items, *map(plain, _acts(best))], width) or legend("Nothing was recognized.", width)
    for rival in readings[1 : 1 + rivals]:
        lead = plain(f"rival {percent(rival.probability).strip()}: ", MUTED)
        yield from wrap(lead + plain(contrast(rival, best)), width)


class ReaderPane(FittingPane):
    def __init__(self, note: str = "") -> None:
        super().__init__("Reader", "The words that matter, and what each means.", id="reading")
        self._note = note

    def show_readings(self, text: str, readings: Sequence[Reading]) -> None:
        counts = [rivals for rivals, last in enumerate(readings) if rivals < 2 or last.probability >= _FAINT][
            ::-1
        ]
        self.show_fitting((partial(reading_lines, text, readings, rivals) for rivals in counts), self._note)
