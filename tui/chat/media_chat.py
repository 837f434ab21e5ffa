"""The chat with the POMDP manager, in which the user or the simulated user talks."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.file import Exchange, Said
from dqchat.engine.media.trace import MediaTrace
from dqchat.kb.errors import InputError
from dqchat.tui.chat.panes import belief, reading
from dqchat.tui.chat.panes.belief import BeliefPanes
from dqchat.tui.chat.prompt import typed_nbest
from dqchat.tui.chat.teaching import TeachableChat
from dqchat.tui.chat.transcript import Entry
from dqchat.tui.drawing import plain, wrap
from dqchat.tui.pane import Pane


def entry_of(exchange: Exchange[MediaTrace]) -> Entry:
    trace = exchange.turn.trace
    top = trace.heard[0].label if trace.heard else "nothing"
    aside = "" if trace.said in (None, top) else f"misheard as {top}"
    return Entry(exchange.said.text, exchange.turn.replies, aside=aside)


class MediaChat(TeachableChat):
    panes: BeliefPanes
    summary: Pane

    ZOOM = "#belief"
    GLOSSARY: ClassVar[dict[str, dict[str, str]]] = {
        "To play a speech recognizer": {"to Nice 0.6 | to Nîmes 0.4": ""},
        "Panes": reading.PANES | belief.PANES,
    }

    def __init__(self, conversation: Conversation, show_belief: bool) -> None:
        super().__init__(conversation, BeliefPanes(), Pane("True goal", "Drawing a goal…", id="goal"))
        self.summary.set_class(not conversation.setup.simulate, "-unused")
        if not show_belief:
            self.add_class("-no-panes")

    def show_trace(self, trace: MediaTrace | None, before: MediaTrace | None) -> None:
        self.panes.show(trace)

    def entry(self, exchange: Exchange[MediaTrace]) -> Entry:
        entry = super().entry(exchange)
        return replace(entry, aside=entry_of(exchange).aside or entry.aside)

    def submit(self, text: str) -> None:
        try:
            said = typed_nbest(text)
        except InputError as error:
            self.app.tell(str(error), "error")
            self.prompt.offer(text)
        else:
            if text:
                self.say(said)

    def facts(self) -> list[str]:
        setup = self.conversation.setup
        facts = ["Hotels" if setup.agent == "media" else setup.title]
        if self.ready:
            from dqchat.engine.media.policies.loading import for_people

            facts.append(f"policy {setup.policy if setup.simulate else for_people(setup.policy or 'best')}")
        if setup.noise:
            facts.append(f"noise {setup.noise:g}")
        if setup.noise or setup.simulate:
            facts.append(f"seed {setup.seed}")
        return facts + super().facts()


class SimulatedChat(MediaChat):
    OWN_KEYS: ClassVar[dict[str, str]] = {"Enter": "Let the simulated user take a turn"}

    def __init__(self, conversation: Conversation, show_belief: bool) -> None:
        super().__init__(conversation, show_belief)
        self.prompt.placeholder = "Enter for the next turn"
        self.prompt.restrict = "$^"  # only the simulated user talks

    def submit(self, text: str) -> None:
        if not (self.ready and self.conversation.simulator.over):
            self.say(Said("", simulated=True))

    def redraw(self, selected: int | None = None) -> None:
        super().redraw(selected)
        if self.ready:
            self.summary.show(partial(wrap, plain(self.conversation.simulator.goal)))

    def hint(self) -> str:
        if self.conversation.simulator.over:
            return f"{self.conversation.simulator.verdict} Ctrl+N brings another user."
        return "" if self.conversation.exchanges else "Press Enter, and the simulated user speaks."
