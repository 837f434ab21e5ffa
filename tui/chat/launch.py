"""Starting a chat: the app on a terminal, and a pipe elsewhere."""

import gc
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from dqchat.engine.chats.conversation import Conversation, chats_folder, numbered_files, unnamed_chat
from dqchat.engine.chats.setup import Setup
from dqchat.engine.dialog.bookings import load_hook
from dqchat.tui.terminal import on_terminal, prints_aside
from dqchat.tui.text import printable

if TYPE_CHECKING:
    from dqchat.tui.chat.frame import ChatScreen


def new_chat(
    setup: Setup, save: Path | None, as_json: bool, show_belief: bool = False, hook: str | None = None
) -> None:
    if save is None:
        conversation = Conversation(setup, None, unnamed_chat if on_terminal() and not as_json else None)
    else:
        conversation = Conversation(setup, save, numbered_files(save))
    run_chat(conversation, as_json, show_belief, hook)


def run_chat(
    conversation: Conversation, as_json: bool, show_belief: bool = True, hook: str | None = None
) -> None:
    with prints_aside():
        conversation.hook = None if hook is None else load_hook(hook)
    if on_terminal() and not as_json:
        _run_app(conversation, show_belief)
        return
    from dqchat.tui.chat.pipe import chat_through_pipe, print_simulation

    out = sys.stdout
    with prints_aside():
        if changes := conversation.start():
            note = f"the agent now answers turn {changes[0].turn} differently, so this goes on in a new file"
            print(printable(f"dqchat: {note} in {chats_folder()}"))
        for note in conversation.notes:
            print(printable(f"dqchat: {note}"))
        (print_simulation if conversation.setup.simulate else chat_through_pipe)(conversation, as_json, out)


def _screen(conversation: Conversation, show_belief: bool) -> "ChatScreen":
    if conversation.setup.is_pomdp:
        from dqchat.tui.chat.media_chat import MediaChat, SimulatedChat

        return (SimulatedChat if conversation.setup.simulate else MediaChat)(conversation, show_belief)
    from dqchat.tui.chat.memory_chat import MemoryChat

    return MemoryChat(conversation)


def _run_app(conversation: Conversation, show_belief: bool) -> None:
    gc.disable()  # until the shell has painted
    from dqchat.tui.shell import Shell

    Shell(lambda: _screen(conversation, show_belief)).run_to_the_end()
    if conversation.path and conversation.exchanges and not conversation.write_error:
        print(printable(f"To come back: dqchat open {shlex.quote(str(conversation.path))}"), file=sys.stderr)
