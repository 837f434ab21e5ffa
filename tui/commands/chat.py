"""`dqchat restaurant`, `dqchat media` and `dqchat chat`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from dqchat.tui.commands.groups import app


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2027-03-14") from None


AsJson = Annotated[bool, typer.Option("--json", help="Read and write one JSON object a line.")]
Today = Annotated[
    date | None,
    typer.Option(parser=_parse_date, metavar="YYYY-MM-DD", help="The day from which “tomorrow” counts."),
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the chat in this new file.")]


@app.command()
def restaurant(
    kb: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your restaurants: CSV or a bAbI KB.")
    ] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="A chat network that you trained.")] = None,
    today: Today = None,
    save: Save = None,
    as_json: AsJson = False,
) -> None:
    """Book a table, and watch the memory network's attention."""
    from dqchat.engine.chat_setup import Setup
    from dqchat.tui.chat.launch import new_chat

    new_chat(Setup("restaurant", today or date.today(), kb=kb, checkpoint=checkpoint), save, as_json)


@app.command()
def chat(
    domain_dir: Annotated[Path, typer.Argument(help="A folder made by `dqchat new` and trained.")],
    today: Today = None,
    save: Save = None,
    as_json: AsJson = False,
) -> None:
    """Talk to the agent for your own table."""
    from dqchat.engine.chat_setup import Setup
    from dqchat.tui.chat.launch import new_chat

    new_chat(Setup("domain", today or date.today(), domain=domain_dir), save, as_json)
