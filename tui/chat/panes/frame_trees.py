"""States, drawn as frame trees with their differences picked out."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from dqchat.engine.media.frames import Element, Frame, Role, Value, label_of
from dqchat.tui.chat.panes.reading import value_in_words
from dqchat.tui.drawing import BAD, GOOD, MUTED, plain, wrap

DIFFERENT = "bold on $warning 35%"
_GROUNDING_STYLES = {"confirmed": GOOD, "denied": BAD}


class Leaf(NamedTuple):
    role: Role
    value: Value
    denied: bool

    def __str__(self) -> str:
        name = self.role[-1]
        if self.denied:
            return f"{name} denied"
        value = value_in_words(label_of(self.value))
        if bound := re.fullmatch(r"\.\.(\d\S*)|(\S*\d)\.\.", value):
            return f"{name}≤{bound[1]}" if bound[1] else f"{name}≥{bound[2]}"
        return f"{name}={value}"


def leaves(frame: Frame, role: Role = ()) -> dict[Leaf, str | None]:
    """What states are compared by, each with its grounding. The count of matches follows from the rest."""
    found: dict[Leaf, str | None] = {}
    for element in frame.elements:
        if isinstance(element.filler, Frame):
            found |= leaves(element.filler, (*role, element.name))
        elif element.name != "matches":
            found[_leaf(element, (*role, element.name))] = element.grounding
    return found


def differences(graphs: Sequence[Frame]) -> list[list[Leaf]]:
    """For each graph, the leaves for which another has a rival value, or that most of them lack."""
    each = list(map(leaves, graphs))
    counts = Counter(leaf for own in each for leaf in own)
    values = Counter(leaf.role for leaf in counts)
    return [[leaf for leaf in own if values[leaf.role] > 1 or 2 * counts[leaf] <= len(each)] for own in each]


def tree_lines(graph: Frame, width: int, marked: Collection[Leaf] = ()) -> list[Content]:
    """All below the root. A chain of frames with one element each shares a line."""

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
                leaf = _leaf(element, path)
                label = plain(chain, MUTED) + plain(str(leaf), DIFFERENT if leaf in marked else "bold")
                if element.grounding and not leaf.denied:
                    label += Content(" ") + grounded(element.grounding)
            for number, line in enumerate(wrap(label, width - len(lead))):
                yield plain(below if number else lead, MUTED) + line
            if isinstance(element.filler, Frame):
                yield from branches(element.filler, path, below)

    return list(branches(graph, (), ""))


def grounded(grounding: str) -> Content:
    return plain(f"({grounding})", _GROUNDING_STYLES.get(grounding, MUTED))


def _leaf(element: Element, role: Role) -> Leaf:
    assert not isinstance(element.filler, Frame)
    return Leaf(role, element.filler, element.grounding == "denied")
