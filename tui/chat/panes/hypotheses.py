"""A belief: how each hypothesis came by its probability, what they share, and their trees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from textual.content import Content

from dqchat.engine.media.trace import Hypothesis
from dqchat.tui.chat.panes.frame_trees import DIFFERENT, Leaf, differences, grounded, leaves, tree_lines
from dqchat.tui.drawing import BLANK, MUTED, bar, legend, percent, plain, wrap
from dqchat.tui.pane import Drawing
from dqchat.tui.text import counted

_TREE_WIDTH = 38
_NARROW = 60  # below this width, a row has no bar and its figures stand closer
_NOTABLE = 0.05  # a hypothesis this likely has a say in what is contested, even if it is not shown
_EVIDENCE = "evidence = heard × fit; scaled to total 100%"
_EVIDENCE_IN_FULL = (
    "Prior: the hypothesis that it grew from. Evidence: how surely the words were heard × how well they fit "
    "that one (a change of mind is low). Posterior: the product, scaled to total 100%."
)


def belief_versions(belief: Sequence[Hypothesis]) -> Iterator[Drawing]:
    """From the fullest to the briefest."""
    everyone = len(belief)
    for trees in (everyone, 2):
        yield partial(belief_lines, belief, rows=everyone, trees=trees, at_length=True)
    for trees in (2, 1):
        yield partial(belief_lines, belief, rows=everyone, trees=trees)
    yield partial(belief_lines, belief, rows=everyone, at_length=True)
    for rows in range(everyone, min(2, everyone) - 1, -1):
        yield partial(belief_lines, belief, rows=rows)
    yield partial(belief_lines, belief, rows=2, listing=False)


def belief_lines(
    belief: Sequence[Hypothesis],
    width: int,
    *,
    rows: int,
    trees: int = 0,
    at_length: bool = False,
    listing: bool = True,
) -> Iterator[Content]:
    """A row for the first hypotheses, then their trees or else what they share, listed or only counted."""
    shown, rest = belief[:rows], belief[rows:]
    notable = [*shown, *(hypothesis for hypothesis in rest if hypothesis.probability >= _NOTABLE)]
    own = differences([hypothesis.graph for hypothesis in notable])
    updated = any(hypothesis.update for hypothesis in belief)
    heading = "prior×heard×fit→posterior" if width < _NARROW else "prior × heard × fit → posterior"
    yield plain(heading if updated else "probability (no update to show)", MUTED)
    for hypothesis, different in zip(shown, own, strict=False):
        figures, apart = _figures(hypothesis, width), _apart(hypothesis, different, notable)
        if max(map(len, apart.plain.split())) <= width - len(figures):
            yield from wrap(apart, width, figures)
        else:
            yield from (figures, *wrap(apart, width, Content("  ")))
    if rest:
        share = percent(sum(hypothesis.probability for hypothesis in rest)).strip()
        yield plain(f"and {len(rest)} more, with {share} in all", MUTED)
    if updated:
        yield from legend(_EVIDENCE_IN_FULL if at_length else _EVIDENCE, width)
    if trees:
        yield from _trees(belief[:trees], own, width)
    else:
        yield from _shared(belief, own, width, listing)


def _figures(hypothesis: Hypothesis, width: int) -> Content:
    figures = plain(percent(hypothesis.probability), "bold") + " "
    if update := hypothesis.update:
        fit = f"{update.fit:.2f}" if update.fit >= 0.005 else "<.01"
        gap = " " if width < _NARROW else "   "
        figures = plain(f"{percent(update.prior)} {gap}{percent(update.heard)}{gap}{fit}{gap}") + figures
    return figures + bar(hypothesis.probability, 10) + " " if width >= _NARROW else figures


def _apart(hypothesis: Hypothesis, own: Sequence[Leaf], among: Sequence[Hypothesis]) -> Content:
    """What sets it apart. A value that only others have is "unsaid", which no one will take for a no."""
    roles = {leaf.role for leaf in leaves(hypothesis.graph)}
    if not roles or len(among) == 1:
        return plain("the only one" if len(among) == 1 else "nothing is known", MUTED)
    others = among[:1] if own else among
    unsaid = {leaf.role[-1]: 0 for other in others for leaf in leaves(other.graph) if leaf.role not in roles}
    parts = [plain(str(leaf), DIFFERENT) for leaf in own]
    if unsaid:
        parts.append(plain(f"unsaid: {', '.join(unsaid)}", MUTED))
    return Content("; ").join(parts) or plain("just what is shared", MUTED)


def _shared(
    belief: Sequence[Hypothesis], own: Sequence[Sequence[Leaf]], width: int, listing: bool
) -> list[Content]:
    each = [leaves(hypothesis.graph) for hypothesis in belief]
    common: dict[Leaf, str | None] = {}
    for held, different in zip(each, own, strict=False):
        common |= {leaf: mark for leaf, mark in held.items() if leaf not in different and leaf not in common}
    if not common:
        return []
    who = (
        "It holds"
        if len(each) == 1
        else "All hold"
        if all(h.keys() >= set(common) for h in each)
        else "Most hold"
    )
    lead = plain(f"{who}: ", MUTED)
    if not listing:
        return [lead + plain(f"{counted(len(common), 'value')} (F4)")]
    by_grounding: dict[str | None, list[str]] = defaultdict(list)
    for leaf, grounding in common.items():
        by_grounding[None if leaf.denied else grounding].append(str(leaf))
    groups = (
        plain("; ".join(names), "bold") + (Content(" ") + grounded(grounding) if grounding else BLANK)
        for grounding, names in by_grounding.items()
    )
    return wrap(lead + Content("; ").join(groups), width)


def _trees(belief: Sequence[Hypothesis], own: Sequence[Sequence[Leaf]], width: int) -> Iterator[Content]:
    """Side by side, as many as fit."""
    columns = max(1, min(len(belief), width // _TREE_WIDTH))
    cell = width // columns
    cards = [
        [
            plain(f"Hypothesis {rank}: {percent(hypothesis.probability).strip()}", "bold"),
            *tree_lines(hypothesis.graph, cell - 1, different),
        ]
        for rank, (hypothesis, different) in enumerate(zip(belief, own, strict=False), 1)
    ]
    for start in range(0, len(cards), columns):
        yield from [BLANK] * bool(start)
        for row in zip_longest(*cards[start : start + columns], fillvalue=BLANK):
            yield Content("").join(line.truncate(cell, pad=True) for line in row)
