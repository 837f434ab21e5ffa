"""The chat with a memory network: the restaurant agent, or one for a user's own domain."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.kb.errors import InputError
from dqchat.tui.chat.frame import ChatScreen
from dqchat.tui.chat.panes.memory import PANES, MemoryPanes, understood
from dqchat.tui.pane import Pane


class MemoryChat(ChatScreen):
    panes: MemoryPanes
    summary: Pane

    ZOOM = "#attention"
    OWN_KEYS: ClassVar[dict[str, str]] = {
        "F3": "Show the network's next decision in this turn",
        "Ctrl+T": "Teach: correct the selected turn, or apply and remove corrections",
    }
    PANES: ClassVar[dict[str, str]] = {"Understood": "The query so far; ? is still unknown", **PANES}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f3", "next_step", "Step", key_display="F3"),
        Binding("ctrl+t", "teach", "Teach"),
    ]

    def __init__(self, conversation: Conversation, opening: Sequence[str] = ()) -> None:
        summary = Pane("Understood", "Your query will appear here.", id="understood")
        super().__init__(conversation, MemoryPanes(), summary)
        self.opening = list(opening)
        summary.display = conversation.setup.agent != "babi"

    def show_trace(self, trace: MemoryTrace | None) -> None:
        self.panes.show(trace)
        self.summary.show(
            partial(understood, trace) if trace else None,
            f"asks: {trace.asks}" if trace and trace.asks else "",
        )

    def facts(self) -> list[str]:
        return [getattr(self.conversation.agent, "title", ""), *super().facts()] if self.ready else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "teach" or self.conversation.setup.agent != "babi"

    def hint(self) -> str:
        return "Your turn. Esc goes back." if self.nested else super().hint()

    @work
    async def action_teach(self) -> None:
        from dqchat.tui.chat.teaching import Lesson

        if await self.ask_agent(lambda: self.ready):  # after the turns that are on their way
            try:
                await Lesson(self).begin()
            except InputError as error:
                self.app.tell(str(error), "error")

    def action_next_step(self) -> None:
        self.panes.select_step(self.panes.step + 1)
