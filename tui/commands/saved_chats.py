"""`dqchat open`, `dqchat export` and `dqchat replay`."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.chat import AsJson, Hook
from dqchat.tui.commands.groups import app
from dqchat.tui.text import counted, one_line

if TYPE_CHECKING:
    from dqchat.engine.chats.conversation import Change


@app.command("open")
def open_chat(
    chat: Annotated[
        Path | None, typer.Argument(metavar="CHAT", help="A saved chat. Without one, your latest.")
    ] = None,
    hook: Hook = None,
    as_json: AsJson = False,
) -> None:
    """Browse or continue a saved chat."""
    from dqchat.engine.chats.conversation import Conversation, latest_chat
    from dqchat.tui.chat.launch import run_chat

    run_chat(Conversation.open(chat or latest_chat()), as_json, hook=hook)


@app.command()
def export(chat: Annotated[Path, typer.Argument(metavar="CHAT", help="A saved chat.")]) -> None:
    """Print a saved chat as Markdown."""
    from dqchat.engine.chats.file import read_chat
    from dqchat.tui.chat.markdown import to_markdown

    saved = read_chat(chat)
    print(to_markdown(saved.setup, saved.exchanges), end="")


@app.command()
def replay(
    chats: Annotated[list[Path], typer.Argument(metavar="CHAT", help="Saved chats.")],
    kb: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use this table, not the recorded one.")
    ] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="Use this network or policy file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the changes as JSON.")] = False,
) -> None:
    """Run saved chats again, and show the replies that change. Exits with 1 if one does, 2 on error."""
    from dqchat.engine.chats.conversation import Conversation

    reports: list[dict[str, object]] = []
    status = 0
    for path in chats:
        try:
            conversation = Conversation.open(path)
            saved = conversation.setup
            if (kb and saved.folder) or (checkpoint and saved.agent == "domain"):
                raise InputError(f"this chat takes its table and model from {saved.folder}", path)
            conversation.setup = replace(saved, kb=kb or saved.kb, checkpoint=checkpoint or saved.checkpoint)
            changes = conversation.start()
        except InputError as error:
            cause = str(error) if str(error).startswith(str(path)) else f"{path}: {error}"
            print(one_line(f"dqchat: {cause}"), file=sys.stderr)
            reports.append({"file": str(path), "error": cause})
            status = 2
            continue
        turns = len(conversation.exchanges)
        reports.append({"file": str(path), "turns": turns, "changes": [asdict(each) for each in changes]})
        status = max(status, int(bool(changes)))
        if not as_json:
            print(*map(one_line, _describe(path, turns, changes)), sep="\n", flush=True)
    if as_json:
        print(json.dumps(reports))
    raise typer.Exit(status)


def _describe(path: Path, turns: int, changes: "list[Change]") -> list[str]:
    lines = [f"{path}: {len(changes) or 'none'} of {counted(turns, 'turn')} changed"]
    for change in changes:
        lines.append(f"  turn {change.turn}: {change.said}")
        lines += [f"  - {reply}" for reply in change.before] + [f"  + {reply}" for reply in change.now]
    return lines
