"""The chat with a memory network: the restaurant agent, one for a user's own domain, or a bAbI model."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, Protocol, runtime_checkable

from textual import work
from textual.binding import Binding, BindingType

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.kb.errors import InputError
from dqchat.tui.chat.panes import memory, reading
from dqchat.tui.chat.panes.attention import rows_of
from dqchat.tui.chat.panes.memory import MemoryPanes, Trial, understood
from dqchat.tui.chat.teaching import TeachableChat
from dqchat.tui.drawing import percent
from dqchat.tui.pane import FittingPane
from dqchat.tui.picker import Picker


@runtime_checkable
class Forgetful(Protocol):
    def decide_without(self, turn: int, step: int, memory: int) -> Step: ...


class MemoryChat(TeachableChat):
    panes: MemoryPanes
    summary: FittingPane

    ZOOM = "#attention"
    OWN_KEYS: ClassVar[dict[str, str]] = {
        "F3": "Show the network's next decision in this turn",
        "F5": "Switch a memory off, and see what it would have decided. Again to switch it on",
        **TeachableChat.OWN_KEYS,
    }
    GLOSSARY: ClassVar[dict[str, dict[str, str]]] = {
        "Panes": {**reading.PANES, "Understood": "The query so far; ? is still unknown", **memory.PANES},
        "Marks": memory.MARKS,
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f3", "next_step", "Step", key_display="F3"),
        Binding("f5", "switch_off", "Switch off", key_display="F5"),
    ]

    def __init__(self, conversation: Conversation, opening: Sequence[str] = ()) -> None:
        summary = FittingPane("Understood", "Your query will appear here.", id="understood")
        super().__init__(conversation, MemoryPanes(), summary)
        self.opening = list(opening)
        summary.set_class(conversation.setup.agent == "babi", "-unused")

    def show_trace(self, trace: MemoryTrace | None, before: MemoryTrace | None) -> None:
        self.panes.show(trace, before)
        if trace is None:
            self.summary.show(None)
        else:
            versions = (partial(understood, trace, known_only) for known_only in (False, True))
            self.summary.show_fitting(versions, f"asks: {trace.asks}" if trace.asks else "")

    def facts(self) -> list[str]:
        return [getattr(self.conversation.agent, "title", ""), *super().facts()] if self.ready else []

    def hint(self) -> str:
        return "Your turn. Esc goes back." if self.nested else super().hint()

    def action_next_step(self) -> None:
        self.panes.select_step(self.panes.step + 1)

    @work
    async def action_switch_off(self) -> None:
        turn, step, trace = self.transcript.selected, self.panes.step, self.panes.trace
        if self.panes.trial:
            self.panes.select_step(step)
            return
        rows = rows_of(trace.steps[step], trace.sources) if trace and trace.steps else []
        if turn is None or len(rows) < 2:
            self.app.tell("Select a turn with at least two memories first.")
            return
        ranked = sorted(enumerate(rows), key=lambda pair: -max(pair[1].weights))
        options = [(f"{percent(max(row.weights))}  {row.words().plain}", number) for number, row in ranked]
        off = await self.app.push_screen_wait(Picker("Switch off which memory?", options))
        if off is not None and (
            again := await self.ask_agent(partial(self._decide_without, turn, step, off))
        ):
            self.panes.select_step(step, Trial(off, again))

    def _decide_without(self, turn: int, step: int, off: int) -> Step:
        agent = self.conversation.agent
        if self.conversation.has_changes or not isinstance(agent, Forgetful):
            raise InputError("this step cannot be decided again: the agent is not the one that took it")
        return agent.decide_without(turn, step, off)
