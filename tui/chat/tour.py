"""The tour in the real chat screens, or as text where there is no terminal."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.screen import Screen

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.tui.chat.frame import ChatScreen
from dqchat.tui.chat.media_chat import MediaChat
from dqchat.tui.chat.memory_chat import MemoryChat
from dqchat.tui.chat.panes.memory import Trial
from dqchat.tui.chat.tour_script import TOUR, play
from dqchat.tui.drawing import plain, wrap
from dqchat.tui.pane import Pane

STOPS = [(chapter, stop) for chapter in TOUR for stop in chapter.stops]


def heading(place: int) -> str:
    chapter, stop = STOPS[place]
    return f"{place + 1} of {len(STOPS)} · {chapter.title}: {stop.title}"


def tour_text() -> Iterator[str]:
    conversations = {chapter: Conversation(chapter.setup) for chapter in TOUR}
    for place, (chapter, stop) in enumerate(STOPS):
        conversation = conversations[chapter]
        if stop is chapter.stops[0]:
            conversation.start()
        told = len(conversation.exchanges)
        words, _ = play(conversation, stop)
        yield heading(place)
        for exchange in conversation.exchanges[told:]:
            yield from (f"  User: {exchange.said.text}", *(f"  Agent: {r}" for r in exchange.turn.replies))
        yield f"{words}\n"


class Guided(ChatScreen):
    """A chat with a guide above it. It closes once `place` is outside its chapter."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+b", "go(-1)", show=False)]
    guide: Pane
    place: int
    trial: Trial | None = None
    has_begun = False

    def begin_at(self, place: int) -> "Guided":
        self.guide, self.place = Pane("Tour", "Loading the agent…", id="guide"), place
        self.prompt.placeholder = "Enter: next · Ctrl+B: back"
        return self

    async def on_mount(self) -> None:  # Textual calls the chat's own as well
        await self.mount(self.guide, before="#body")
        self.call_later(self.action_go, 0)

    def hint(self) -> str:
        return ""

    def submit(self, text: str) -> None:
        if text:
            self.trial = None
            self._point_at(())
            super().submit(text)
        elif self.has_begun:  # or a second Enter, while the agent loads, would skip a stop
            self.action_go(1)

    def action_back(self) -> None:
        self.minimize()
        self.prompt.focus()

    @work(exclusive=True, group="tour")
    async def action_go(self, step: int) -> None:
        if self.place == len(STOPS):
            return
        chapter, self.trial = STOPS[self.place][0], None
        self.place = place = max(0, self.place + step)
        if place == len(STOPS) or STOPS[place][0] is not chapter:
            self.dismiss()
            return
        stop = STOPS[place][1]
        played = await self.ask_agent(partial(play, self.conversation, stop))
        self.has_begun = True
        if not played:
            return
        words, self.trial = played
        self.guide.show(partial(wrap, plain(words)), heading(place))
        self._point_at(stop.panes)
        await self.wait_for_refresh()  # so that the panes know their room
        self.redraw()

    def _point_at(self, ids: Sequence[str]) -> None:
        """On a short screen the other panes make way."""
        for pane in self.query("#body Pane").exclude("#transcript"):
            pane.set_class(pane.id in ids, "-pointed")
            pane.set_class(bool(ids) and pane.id not in ids, "-aside")


class GuidedMemory(Guided, MemoryChat):
    def show_trace(self, trace: MemoryTrace | None, before: MemoryTrace | None) -> None:
        super().show_trace(trace, before)
        if self.trial and self.transcript.selected == len(self.conversation.exchanges) - 1:
            self.panes.select_step(-1, self.trial)


class GuidedMedia(Guided, MediaChat):
    pass


class Tour(Screen[None]):
    """Opens the chat of each chapter in turn."""

    @work
    async def on_mount(self) -> None:
        place = 0
        while place < len(STOPS):
            conversation = Conversation(STOPS[place][0].setup)
            chat = (
                GuidedMedia(conversation, True) if conversation.setup.is_pomdp else GuidedMemory(conversation)
            )
            await self.app.push_screen_wait(chat.begin_at(place))
            place = chat.place
        self.app.exit()
