"""The panes that show a memory network's turn."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.tui.chat.panes.attention import (
    UNKNOWN,
    attention_versions,
    move_in_words,
    rows_of,
    tag_style,
    tinted,
)
from dqchat.tui.drawing import CHANGED, GOOD, MUTED, flow, gauge, legend, percent, plain, wrap
from dqchat.tui.pane import FittingPane, Pane
from dqchat.tui.text import counted

PANES = {
    "Network sees": "The turn, with a placeholder for each value. The network never sees a value",
    "Lookup table": "What the placeholders stand for. When the memory is full it restarts from what still "
    "holds, and they are numbered afresh",
    "Attention": "The memory: a row for each turn, decision and search result. The network reads it several "
    "times, and each of those hops shares out 100%. Read a row from left to right; · is under 0.5%",
    "Decisions": "The network's steps in this turn. It goes on until it picks a reply that waits for you",
    "Choices": "The likeliest of the replies and searches that were possible at that step. ▶ was taken",
}
MARKS = {
    "[LOC-2]": "A placeholder: the second location of this dialog. Its number says nothing else",
    UNKNOWN: "A word that the network never learned. All such words look the same to it",
    "<act:yes>": "What the reader says the turn does as a whole",
    "<role:asked>": "What the reader says the words before it do, if they are not a wish",
    "<set:x> <any:x>": "Slot x now has a value, or does not matter; <open:x> is unknown again",
    "<held>": "The value before it was known already",
    "<agreed>": "The user has consented to the read-back; <changed> is a change that voids an offer",
    "<empty>": "The search found nothing; <unfit> is a row that does not suit, <refused> a refused booking",
    "rank 1": "The best of a search's results. They are stored in the table's order",
    "kept:": "A line carried over when the memory restarted",
}


class Trial(NamedTuple):
    """A step, decided again with one memory switched off."""

    memory: int
    step: Step


def seen_lines(seen: str, width: int) -> list[Content]:
    unknown = legend(f"{UNKNOWN} is a word that it never learned", width) if UNKNOWN in seen else []
    return wrap(tinted(seen), width) + unknown


def renumbering(trace: MemoryTrace, before: MemoryTrace | None) -> str:
    """In words, or "" if the placeholders kept their numbers in this turn."""
    if not trace.renumbered:
        return ""
    now = {(name.rpartition("-")[0], value): name for name, value in trace.entities.items()}
    moved = [
        f"{name} is now {new}"
        for name, value in (before.entities if before else {}).items()
        if (new := now.get((name.rpartition("-")[0], value), name)) != name
    ]
    return f"The memory was full and restarted: {', '.join(moved) or 'placeholders count from 1 again'}."


def lookup_lines(entities: Mapping[str, str], notice: str, more: int, width: int) -> list[Content]:
    items = [plain(name, tag_style(name.rpartition("-")[0])) + plain(f" {v}") for name, v in entities.items()]
    items += [plain(f"+{more} more", MUTED)] * bool(more)
    return (wrap(plain(notice, CHANGED), width) if notice else []) + flow(items, width)


def understood(trace: MemoryTrace, known_only: bool, width: int) -> list[Content]:
    items = [
        plain(f"{slot} ", MUTED) + plain(value, "" if value == "?" else "bold")
        for slot, value in trace.understood.items()
        if value != "?" or not known_only
    ]
    if trace.booking:
        items.append(plain(f"✓ booked {trace.booking.get('name')}", f"bold {GOOD}"))
    return flow(items, width)


def choice_lines(step: Step, first: Step | None, most: int, width: int) -> Iterator[Content]:
    """`first` is the step as it was first decided, if `step` is a trial."""
    was = dict(first.ranking) if first else {}
    for place, (template, probability) in enumerate(step.ranking[:most]):
        lead = plain("  " if place else "▶ ", "bold") + gauge(probability, width)
        change = (
            f" (was {percent(was[template]).strip() if template in was else 'unlisted'})" if first else ""
        )
        words = tinted(move_in_words(template), "" if place else "bold")
        yield from wrap(words + plain(change, CHANGED), width, lead)


class MemoryPanes(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="inspector")
        self.seen = FittingPane("Network sees", "Your words, with placeholders.", id="seen")
        self.lookup = FittingPane("Lookup table", "No placeholders yet.", id="lookup")
        self.attention = FittingPane("Attention", "What each hop read in the memory.", id="attention")
        self.steps = Pane("Decisions", "Each step of the turn.", id="steps")
        self.templates = FittingPane("Choices", "The likeliest replies.", id="templates")
        self.trace: MemoryTrace | None = None
        self.step = 0
        self.trial: Trial | None = None

    def compose(self) -> ComposeResult:
        with Container(id="inputs"):
            yield self.seen
            yield self.lookup
        yield from (self.attention, self.steps, self.templates)

    def show(self, trace: MemoryTrace | None, before: MemoryTrace | None = None) -> None:
        """`before` is the turn before, from which placeholders may have been renumbered."""
        self.trace = trace
        if trace is None:
            self.seen.show(None)
            self.lookup.show(None)
        else:
            self.seen.show_fitting([partial(seen_lines, trace.delexicalized)])
            used = " ".join([trace.delexicalized, *(step.template for step in trace.steps)])
            pairs = sorted(trace.entities.items(), key=lambda pair: f"[{pair[0]}]" not in used)
            notice = renumbering(trace, before)
            self.lookup.show_fitting(
                partial(lookup_lines, dict(pairs[: len(pairs) - more]), notice, more)
                for more in range(len(pairs) + 1)
            )
        self.select_step(-1)

    def select_step(self, index: int, trial: Trial | None = None) -> None:
        steps = self.trace.steps if self.trace else ()
        self.step, self.trial = index % max(1, len(steps)), trial
        self.steps.show(lambda width: flow(map(self._step_words, range(len(steps)), steps), width))
        if not (self.trace and steps):
            self.attention.show(None)
            self.templates.show(None)
            return
        step, first = (trial.step, steps[self.step]) if trial else (steps[self.step], None)
        note = f"step {self.step + 1} of {len(steps)} (F3)" if len(steps) > 1 else ""
        rows = rows_of(step, self.trace.sources, trial.memory if trial else None)
        empty = "The memory is still empty." if step.attention else "This model has no attention."
        versions = attention_versions(rows) if rows else [partial(legend, empty)]
        self.attention.show_fitting(versions, note or counted(len(step.memories), "memory", "memories"))
        if first:
            same = first.template == step.template
            note = f"with it off, {'the same choice' if same else 'another choice'}"
        self.templates.show_fitting((partial(choice_lines, step, first, most) for most in (5, 3, 2, 1)), note)

    def _step_words(self, number: int, step: Step) -> Content:
        mark, style = ("▶ ", "bold") if number == self.step else ("", MUTED)
        return tinted(f"{mark}{number + 1}. {move_in_words(step.template)}", style)
