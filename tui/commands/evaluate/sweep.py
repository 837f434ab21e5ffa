"""`dqchat eval sweep`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from dqchat.tui.commands.groups import evaluate
from dqchat.tui.commands.outputs import AsJson, Plain
from dqchat.tui.terminal import on_terminal


@evaluate.command("sweep")
def eval_sweep(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file that `dqchat sweep` wrote, finished or not.")
    ],
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    """Open a sweep's results in the workbench."""
    from dqchat.engine.experiments.sweep import load_sweep

    table = load_sweep(file)
    if on_terminal() and not (plain or as_json):
        from dqchat.tui.workbench.launch import open_workbench
        from dqchat.tui.workbench.sweep import SweepScreen

        open_workbench(SweepScreen(table))
    else:
        typer.echo(json.dumps(table.records) if as_json else table.to_text())
