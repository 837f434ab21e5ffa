"""The panes that show the hotel manager's turn."""

from collections.abc import Iterator, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from dqchat.engine.media.trace import MediaTrace, Score, Summary
from dqchat.tui.chat.panes.frame_trees import GROUNDING, belief_lines
from dqchat.tui.drawing import MUTED, gauge, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.text import counted

PANES = {
    "Heard": "The n-best list of meanings; with noise, also what was really said",
    "Belief": "The likeliest states as frame trees; ≠ marks where one differs from the first",
    "Grounding": ", ".join(f"{mark} {name}" for name, mark in GROUNDING.items()),
    "Summary": "The cluster or category observed, then the belief over summary states",
    "Actions": "Each legal action's rule score, POMDP value and their mix; ▶ was taken",
}


def heard_lines(trace: MediaTrace, width: int) -> Iterator[Content]:
    for place, heard in enumerate(trace.heard):
        right = " ✓" if heard.label == trace.said else ""
        yield from wrap(
            plain(heard.label + right, "" if place else "bold"), width, gauge(heard.probability, width)
        )
    if trace.said is not None and all(heard.label != trace.said for heard in trace.heard):
        yield from wrap(plain(trace.said, MUTED), width, plain("lost ✓ ", MUTED))
    elif not trace.heard:
        yield plain("Nothing was understood.", f"italic {MUTED}")


def score_lines(scores: Sequence[Score], width: int) -> Iterator[Content]:
    if scores:
        yield plain(f"  {'rule':>5} {'POMDP':>5} {'mixed':>5}", MUTED)
    for score in scores:
        pomdp = "–" if score.pomdp is None else f"{score.pomdp:.1f}"
        figures = f"{'▶' if score.chosen else ' '} {score.rule:5.1f} {pomdp:>5} {score.mixed:5.1f} "
        yield plain(figures + score.label, "bold" if score.chosen else "")


class SummaryPane(Pane):
    def draw(self, summary: Summary, width: int) -> Iterator[Content]:
        """The words are cut short, to leave room for the belief, unless the pane fills the screen."""
        words = wrap(plain(summary.description, "bold"), width)
        room = len(words) if self.is_maximized else min(len(words), max(1, self.size.height // 2))
        yield from words[: room - 1]
        yield Content(" ").join(line.rstrip() for line in words[room - 1 :])
        for state in summary.belief:
            lead = gauge(state.probability, width) + plain(f"{state.number} ", MUTED)
            description = plain(state.description)
            yield from wrap(description, width, lead) if self.is_maximized else [lead + description]


class ScorePane(Pane):
    HEADING_LINES = 1


class BeliefPanes(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="inspector")
        self.heard = Pane("Heard", "What your words may have meant.", id="heard")
        self.belief = Pane("Belief", "The likeliest states of the dialog, as frame trees.", id="belief")
        self.summary = SummaryPane("Summary", "The summary state.", id="summary")
        self.scores = ScorePane("Actions", "Each action's score.", id="scores")

    def compose(self) -> ComposeResult:
        yield self.heard
        yield self.belief
        with Container(id="decision"):
            yield self.summary
            yield self.scores

    def show(self, trace: MediaTrace | None) -> None:
        if trace is None:
            for pane in self.heard, self.belief, self.summary, self.scores:
                pane.show(None)
            return
        self.heard.show(partial(heard_lines, trace), "" if trace.said is None else "✓ was really said")
        self.belief.show(
            partial(belief_lines, trace.belief), counted(len(trace.belief), "hypothesis", "hypotheses")
        )
        self.summary.show(partial(self.summary.draw, trace.summary), f"observed {trace.summary.observation}")
        self.scores.show(partial(score_lines, trace.scores), trace.action)
