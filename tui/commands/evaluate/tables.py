"""`dqchat eval tables`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from dqchat.tui.commands.groups import evaluate
from dqchat.tui.commands.outputs import AsJson, Plain
from dqchat.tui.terminal import on_terminal, prints_aside


@evaluate.command("tables")
def eval_tables(
    data: Annotated[Path, typer.Option(help="A folder of tables and requests, with its index.json.")],
    reader: Annotated[
        str,
        typer.Option(metavar="NAME", help="judge, exact, a folder that `train reader` wrote, or a plug-in."),
    ] = "judge",
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    """Score the reader on real people's requests over tables."""
    if on_terminal() and not (plain or as_json):
        from dqchat.tui.workbench.launch import open_workbench
        from dqchat.tui.workbench.tables.bench import TablesBench

        open_workbench(TablesBench(data, reader))
        return
    from dqchat.engine.understanding.loading import load_reader
    from dqchat.engine.understanding.scoring import accuracy, read_tables, reliability, score_dialog

    with prints_aside():
        readers = load_reader(reader), load_reader("exact")
        scored = {
            table: [[score_dialog(one, table, catalog, dialog) for dialog in dialogs] for one in readers]
            for table, catalog, dialogs in read_tables(data)
        }
    scored["all"] = [[record for pair in scored.values() for record in pair[side]] for side in (0, 1)]
    rows = [
        {"table": table, **accuracy(ours), "exact_words": accuracy(exact)["accuracy"]}
        for table, (ours, exact) in scored.items()
    ]
    rows[-1]["reliability"] = reliability(scored["all"][0])
    if as_json:
        typer.echo(json.dumps(rows))
    else:
        _print_tables(rows)


def _print_tables(rows: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    def headings(*names: str) -> list[Column]:
        return [Column(name, justify="right") for name in names]

    scores = Table("Table", *headings("Dialogs", "Query right, %", "95% interval", "Exact words"), box=None)
    for row in rows:
        figures = row["dialogs"], row["accuracy"], "{}–{}".format(*row["accuracy_ci"]), row["exact_words"]
        scores.add_row(Text(row["table"]), *map(str, figures))
    curve = Table(*headings("Turns", "Confidence, %", "Right, %"), "", box=None)
    for point in rows[-1]["reliability"]:
        curve.add_row(*map(str, point.values()), "█" * round(point["accuracy"] / 4))
    Console().print(scores, "", curve)
