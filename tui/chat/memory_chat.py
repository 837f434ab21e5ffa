"""The chat with a memory network: the restaurant agent, or one for a user's own domain."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from dqchat.engine.conversation import Conversation
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.tui.chat.frame import ChatScreen
from dqchat.tui.chat.memory_panes import PANES, MemoryPanes, understood
from dqchat.tui.pane import Pane


class MemoryChat(ChatScreen):
    panes: MemoryPanes
    summary: Pane

    ZOOM = "#attention"
    OWN_KEYS: ClassVar[dict[str, str]] = {"F3": "Show the network's next decision in this turn"}
    PANES: ClassVar[dict[str, str]] = {"Understood": "The query so far; ? is still unknown", **PANES}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f3", "next_step", "Step", key_display="F3")]

    def __init__(self, conversation: Conversation) -> None:
        summary = Pane("Understood", "Your query will appear here.", id="understood")
        super().__init__(conversation, MemoryPanes(), summary)

    def show_trace(self, trace: MemoryTrace | None) -> None:
        self.panes.show(trace)
        self.summary.show(
            trace and partial(understood, trace), f"asks: {trace.asks}" if trace and trace.asks else ""
        )

    def facts(self) -> list[str]:
        return [getattr(self.conversation.agent, "title", ""), *super().facts()] if self.ready else []

    def action_next_step(self) -> None:
        self.panes.select_step(self.panes.step + 1)
