"""A belief, drawn as ranked frame trees with their differences picked out."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from textual.content import Content

from dqchat.engine.media.frames import Element, Frame, Role, Value
from dqchat.engine.media.trace import Hypothesis
from dqchat.tui.drawing import BAD, BLANK, GOOD, MUTED, bar, percent, plain, wrap
from dqchat.tui.text import counted

GROUNDING = {"stated": "○", "echoed": "◔", "repeated": "◑", "confirmed": "✓", "denied": "✗"}
DIFFERENT = "bold on $warning 35%"
_TREE_WIDTH = 38

Leaf = tuple[Role, Value, bool]  # its role, its value, and whether that value is denied


def belief_lines(belief: Sequence[Hypothesis], width: int) -> Iterator[Content]:
    """Trees side by side, as many as fit. Each is compared with the first, and the first with the second."""
    graphs = [hypothesis.graph for hypothesis in belief]
    rivals = [*graphs[1:2], *graphs[:1] * (len(graphs) - 1)] if len(graphs) > 1 else graphs
    pairs = list(zip(belief, rivals, strict=True))
    columns = max(1, width // _TREE_WIDTH)
    if len(belief) > columns:  # the rivals are out of sight, so lead with what sets them apart
        yield from (_headline(rank, *pair) for rank, pair in enumerate(pairs[:3], 1))
        yield BLANK
    cell = width // columns
    cards = [_card(rank, *pair, cell - 1) for rank, pair in enumerate(pairs, 1)]
    for start in range(0, len(cards), columns):
        for row in zip_longest(*cards[start : start + columns], fillvalue=BLANK):
            yield Content("").join(line.truncate(cell, pad=True) for line in row)
        if start + columns < len(cards):
            yield BLANK


def tree_lines(graph: Frame, width: int, rival: Frame | None = None) -> list[Content]:
    """All below the root. A chain of frames with one element each shares a line."""
    own = set(_leaves(graph)) - set(_leaves(rival or graph))

    def branches(frame: Frame, role: Role, indent: str) -> Iterator[Content]:
        for element in frame.elements:
            last = element is frame.elements[-1]
            path, chain = (*role, element.name), ""
            while isinstance(element.filler, Frame) and len(element.filler.elements) == 1:
                chain += f"{element.filler.name} › "
                element = element.filler.elements[0]
                path = (*path, element.name)
            lead, below = indent + ("└ " if last else "├ "), indent + ("  " if last else "│ ")
            if isinstance(element.filler, Frame):
                label = plain(chain + element.filler.name, MUTED)
            else:
                different = (path, element.filler, element.grounding == "denied") in own
                label = plain(chain, MUTED) + _leaf(element, different)
            for number, line in enumerate(wrap(label, width - len(lead))):
                yield plain(below if number else lead, MUTED) + line
            if isinstance(element.filler, Frame):
                yield from branches(element.filler, path, below)

    return list(branches(graph, (), ""))


def _leaves(frame: Frame, role: Role = ()) -> Iterator[Leaf]:
    """What states are compared by. The count of matching hotels only follows from the rest."""
    for element in frame.elements:
        if isinstance(element.filler, Frame):
            yield from _leaves(element.filler, (*role, element.name))
        elif element.name != "matches":
            yield (*role, element.name), element.filler, element.grounding == "denied"


def _words(name: str, value: object) -> str:
    return name if value is True else f"{name}={value}"


def _leaf(element: Element, different: bool) -> Content:
    words = _words(element.name, element.filler)
    text = plain(f"≠{words}", DIFFERENT) if different else plain(words, "bold")
    mark = GROUNDING.get(element.grounding or "", "")
    return text + plain(f" {mark}", {"✓": GOOD, "✗": BAD}.get(mark, "")) if mark else text


def _missing(graph: Frame, rival: Frame) -> list[str]:
    roles = {role for role, _, _ in _leaves(graph)}
    return list(dict.fromkeys(f"no {role[-1]}" for role, _, _ in _leaves(rival) if role not in roles))


def _rank(rank: int, hypothesis: Hypothesis) -> Content:
    return plain(f"#{rank} {percent(hypothesis.probability)} ", "bold") + bar(hypothesis.probability, 8) + " "


def _headline(rank: int, hypothesis: Hypothesis, rival: Frame) -> Content:
    shared = set(_leaves(rival))
    own = [leaf for leaf in _leaves(hypothesis.graph) if leaf not in shared]
    words = [("not " if denied else "") + _words(role[-1], value) for role, value, denied in own]
    differences = ", ".join(words + _missing(hypothesis.graph, rival))
    return _rank(rank, hypothesis) + plain(differences or "only the grounding differs")


def _card(rank: int, hypothesis: Hypothesis, rival: Frame, width: int) -> list[Content]:
    lines = [_rank(rank, hypothesis) + plain(counted(hypothesis.matches, "hotel"), MUTED)]
    lines += tree_lines(hypothesis.graph, width, rival)
    if missing := _missing(hypothesis.graph, rival):
        lines += wrap(plain("≠" + ", ".join(missing), DIFFERENT), width, Content("  "))
    return lines
