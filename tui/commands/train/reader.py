"""`dqchat train reader`."""

from pathlib import Path
from typing import Annotated

import typer

from dqchat.engine.extras import needing
from dqchat.tui.commands.groups import train
from dqchat.tui.commands.outputs import Force, claim


@train.command("reader")
def train_reader(
    data: Annotated[Path, typer.Option(help="A folder of tables and requests, with its turns.jsonl.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("reader"),
    turns: Annotated[int, typer.Option(min=32, help="How many turns to learn from.")] = 300_000,
    seed: Annotated[int, typer.Option(min=0, help="The random seed.")] = 0,
    force: Force = False,
) -> None:
    """Train the reader that both agents use. This fetches its base models from the Hugging Face hub."""
    with needing("reader", "training a reader"):
        from dqchat.engine.understanding.training import fitting

    for name in fitting.FILES:
        claim(out / name, force)
    fitting.train_reader(data, out, turns, seed, report=lambda note: typer.echo(note, err=True))
    typer.echo(out)
