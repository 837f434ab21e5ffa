"""A chat as a Markdown page."""

import re
from collections.abc import Iterable
from typing import Any

from dqchat.engine.chats.file import Exchange
from dqchat.engine.chats.setup import Setup
from dqchat.tui.text import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$]")


def to_markdown(setup: Setup, exchanges: Iterable[Exchange[Any]]) -> str:
    paragraphs = [f"# A chat with the {_escape(setup.title)} agent, {setup.today}"]
    for exchange in exchanges:
        speaker = "Simulated user" if exchange.said.simulated else "User"
        paragraphs.append(f"**{speaker}:** {_escape(exchange.said.text)}")
        paragraphs += [f"**Agent:** {_escape(reply)}" for reply in exchange.turn.replies]
    return "\n\n".join(paragraphs) + "\n"


def _escape(text: str) -> str:
    """Text never starts a line here, so only inline markup needs escaping."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
