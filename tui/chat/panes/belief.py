"""The panes that show the POMDP manager's turn."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from dqchat.engine.media.trace import MediaTrace, Score, Summary
from dqchat.tui.chat.panes.hypotheses import belief_versions
from dqchat.tui.drawing import MUTED, gauge, legend, percent, plain, wrap
from dqchat.tui.pane import FittingPane, share_out
from dqchat.tui.text import counted

PANES = {
    "Heard": "The n-best list: what the turn may have meant, as dialog acts. With noise, also what was said",
    "Belief": "Hypotheses of what the user wants, with what sets each apart highlighted. Its prior × how "
    "surely the words were heard × how well they fit it, scaled to total 100%, is its posterior. Words fit "
    "badly if they contradict it",
    "(stated)": "A value's grounding: stated by the user, echoed by the agent, repeated by the user, or "
    "confirmed with a yes",
    "Summary": "All that a learned policy is told: which cluster of moments from training dialogs is "
    "nearest, in graph edits with the values left out. Then its guess at the mistakes so far",
    "Actions": "Each legal action. Its score mixes the rule's fixed priority with what training learned: "
    "the reward to expect by the end. ▶ was taken",
}
_INFORMS = re.compile(r"(?:inform\([^()]*\) ?){2,}")
_ACTIONS = {"repeat": "ask again for", "read_back": "read all back", "relax": "offer to relax"}
_UNHEARD = 0.005  # less than this of a list's probability is not worth a line


def heard_lines(trace: MediaTrace, most: int, width: int) -> Iterator[Content]:
    for place, heard in enumerate(trace.heard[:most]):
        acts = _INFORMS.sub(lambda run: run[0].replace(") inform(", "; "), heard.label)
        label = plain("nothing about the goal" if acts == "nothing" else acts, "" if place else "bold")
        said = plain(" ✓ really said" if heard.label == trace.said else "", MUTED)
        yield from wrap(label + said, width, gauge(heard.probability, width))
    if most >= len(trace.heard) and (rest := 1 - sum(one.probability for one in trace.heard)) >= _UNHEARD:
        yield gauge(rest, width) + plain("none of these", MUTED)
    if trace.said is not None and all(heard.label != trace.said for heard in trace.heard[:most]):
        yield from wrap(plain(f"really said: {trace.said}", MUTED), width)


def summary_lines(trace: MediaTrace, detail: int, width: int) -> Iterator[Content]:
    """`detail` goes from 0, the least that explains the choice, to 3."""
    summary = trace.summary
    if not summary.used:
        sure = "" if trace.confidence is None else f", with confidence {percent(trace.confidence).strip()}"
        yield from wrap(plain(f"None: this policy reads the belief itself{sure}."), width)
        return
    if summary.nearest:
        yield from _cluster_lines(summary, detail, width)
    else:
        yield from _labelled("Filed under", summary.description, width)
    for place, state in enumerate(summary.belief[: (1, 1, 2, 4)[detail]]):
        lead = plain("        " if place else "Guesses ", MUTED)
        yield from wrap(plain(f"{percent(state.probability).strip()}: {state.description}"), width, lead)
    if summary.nearest and detail > 2:
        yield from legend("A cluster is a group of like states from training dialogs, not this one.", width)


def _cluster_lines(summary: Summary, detail: int, width: int) -> Iterator[Content]:
    nearest, *others = summary.nearest
    title = plain(f"Cluster {nearest.number}, distance {nearest.distance:.2f}", "bold")
    rivals = "".join(f" (runner-up {other.number}: {other.distance:.2f})" for other in others if detail < 2)
    yield from wrap(title + plain(rivals), width)
    yield from _labelled("Its typical member", nearest.typical, width)
    for other in others if detail >= 2 else ():
        words = f"cluster {other.number}, distance {other.distance:.2f} ({other.typical})"
        yield from _labelled("Runner-up", words, width)
    if summary.cues and detail:
        yield from _labelled("Also told", summary.cues, width)


def _labelled(label: str, text: str, width: int) -> list[Content]:
    return wrap(plain(f"{label}: ", MUTED) + plain(text), width)


def action_in_words(label: str) -> str:
    kind, _, detail = label.removesuffix(")").partition("(")
    return f"{_ACTIONS.get(kind, kind)} {detail}".strip()


def score_lines(trace: MediaTrace, most: int | None, width: int) -> Iterator[Content]:
    """With `most`, so many kinds of action, each by its best."""
    scores = trace.scores
    if not scores:
        yield from legend(f"The policy was not asked: the chat's own rules chose “{trace.action}”.", width)
        return
    learned = scores[0].pomdp is not None
    yield plain("  score rule reward" if learned else "  score", MUTED)
    for score, others in _best_of_each_kind(scores)[:most] if most else [(score, 0) for score in scores]:
        terms = f"{score.rule:4.1f} {score.pomdp:6.1f} " if learned else ""
        style = "bold" if score.chosen else ""
        lead = plain(f"{'▶' if score.chosen else ' '} {score.mixed:5.2f} {terms}", style)
        more = plain(f" +{others} similar" if others else "", MUTED)
        yield from wrap(plain(action_in_words(score.label), style) + more, width, lead)
    if any(score.chosen and score.mixed >= scores[0].mixed for score in scores):
        yield from legend(_how_scored(scores), width)
    else:
        why = (
            "a yes to all that was read back books"
            if trace.action == "book"
            else f"the chat's own rules chose {trace.action}"
        )
        yield from legend(f"The top score was overruled: {why}.", width)


def _best_of_each_kind(scores: Sequence[Score]) -> list[tuple[Score, int]]:
    def kind(score: Score) -> str:
        return score.label.partition("(")[0]

    def merit(score: Score) -> tuple[bool, float]:
        return not score.chosen, -score.mixed

    groups = (sorted(group, key=merit) for _, group in groupby(sorted(scores, key=kind), kind))
    return sorted(((group[0], len(group) - 1) for group in groups), key=lambda pair: merit(pair[0]))


def _how_scored(scores: Sequence[Score]) -> str:
    apart = max(scores, key=lambda score: abs((score.pomdp or 0) - score.rule))
    if apart.pomdp is None:
        return "set by rules; a check rises when in doubt"
    if apart.pomdp == apart.rule:
        return "reward = what training expects by the end"
    mix = (apart.mixed - apart.rule) / (apart.pomdp - apart.rule)
    return f"score = {mix:.0%} expected reward + {1 - mix:.0%} rule"


class BeliefPanes(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="inspector")
        self.heard = FittingPane("Heard", "What your words may have meant.", id="heard")
        self.belief = FittingPane(
            "Belief", "Hypotheses of what you want, and how likely each is.", id="belief"
        )
        self.summary = FittingPane("Summary", "What the policy is told of the belief.", id="summary")
        self.scores = FittingPane("Actions", "What the agent could do next.", id="scores")

    def compose(self) -> ComposeResult:
        yield from (self.heard, self.belief, self.summary, self.scores)

    def show(self, trace: MediaTrace | None) -> None:
        if trace is None:
            for pane in self.heard, self.belief, self.summary, self.scores:
                pane.show_fitting(())
            return
        self.heard.show_fitting(
            (partial(heard_lines, trace, most) for most in range(max(1, len(trace.heard)), 0, -1)),
            counted(len(trace.heard), "possible meaning"),
        )
        self.belief.show_fitting(
            belief_versions(trace.belief), counted(len(trace.belief), "hypothesis", "hypotheses")
        )
        told = "a cluster from training" if trace.summary.nearest else "what the policy is told"
        self.summary.show_fitting((partial(summary_lines, trace, detail) for detail in (3, 2, 1, 0)), told)
        self.scores.show_fitting(
            (partial(score_lines, trace, most) for most in (None, 4, 3, 2, 1)), "▶ was taken"
        )
        self.share_room()

    def on_resize(self) -> None:
        self.call_after_refresh(self.share_room)

    def share_room(self) -> None:
        share_out(self.size.height, (self.scores, self.belief, self.heard, self.summary))
