"""Draws the docs' pictures from the live app: `python docs/pictures.py [FOLDER]`."""

import asyncio
import re
import sys
from collections.abc import Callable
from pathlib import Path

from dqchat.engine.chats.conversation import Conversation
from dqchat.tui.chat.frame import ChatScreen
from dqchat.tui.chat.media_chat import MediaChat
from dqchat.tui.chat.memory_chat import MemoryChat
from dqchat.tui.chat.tour import STOPS, GuidedMedia
from dqchat.tui.chat.tour_script import TOUR, play
from dqchat.tui.shell import Shell

UPDATE = next(place for place, (_, stop) in enumerate(STOPS) if stop.title == "the update")


def played(place: int) -> Conversation:
    chapter, stop = STOPS[place]
    conversation = Conversation(chapter.setup)
    conversation.start()
    play(conversation, stop)
    return conversation


PICTURES: dict[str, tuple[Callable[[], ChatScreen], tuple[int, int]]] = {
    "restaurant": (lambda: MemoryChat(played(len(TOUR[0].stops) - 1)), (120, 36)),
    "media": (lambda: MediaChat(played(UPDATE + 1), show_belief=True), (140, 40)),
    "tour": (lambda: GuidedMedia(played(UPDATE), show_belief=True).begin_at(UPDATE), (80, 24)),
}


async def draw(screen: Callable[[], ChatScreen], size: tuple[int, int]) -> str:
    async with Shell(screen).run_test(size=size) as pilot:
        for _ in range(3):  # loading the agent, then playing the stop, then drawing it
            await pilot.pause(0.1)
            await pilot.app.workers.wait_for_complete()
        svg = pilot.app.export_screenshot()
    # A picture fetches no font, and keeps its runs of spaces in any viewer.
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main(folder: Path) -> None:
    for name, (screen, size) in PICTURES.items():
        (folder / f"{name}.svg").write_text(asyncio.run(draw(screen, size)), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
