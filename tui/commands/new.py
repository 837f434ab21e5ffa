"""`dqchat new`: a domain folder from a table of your own."""

from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import app
from dqchat.tui.commands.outputs import Force, claim
from dqchat.tui.text import printable


def _listed(text: str) -> list[str]:
    return [name for part in text.split(",") if (name := " ".join(part.split()))]


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DOMAIN_DIR", help="The folder to make.")],
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="TABLE", help="CSV, TSV, Markdown, xlsx, xls, ods, JSON Lines or SQLite."
        ),
    ] = None,
    sheet: Annotated[
        str, typer.Option(metavar="NAME", help="The sheet of a workbook, or table of a database.")
    ] = "",
    name: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names a row.")] = None,
    search: Annotated[str, typer.Option(metavar="COLUMN,...", help="The columns to ask about.")] = "",
    rank: Annotated[
        str, typer.Option(metavar="COLUMN[:asc]", help="Offer the highest first, or the lowest.")
    ] = "",
    thing: Annotated[str, typer.Option(metavar="WORD", help="What a row is, such as flat.")] = "",
    details: Annotated[
        str, typer.Option(metavar="date,time,people,stay", help="What to ask for before booking.")
    ] = "",
    example: Annotated[
        bool, typer.Option("--example", help="Copy the shipped example, plumbers, instead.")
    ] = False,
    force: Force = False,
) -> None:
    """Make a domain: a table with settings that you can edit. Whatever you do not give is inferred."""
    from dqchat.engine.restaurant.chat.files import EXAMPLE_CHECKPOINT, model_path
    from dqchat.kb.files import write_atomically
    from dqchat.kb.new_domain import decisions, draft_domain, draft_example
    from dqchat.kb.table import split_sheet

    if example == bool(source):
        raise InputError("give --from TABLE, or else --example")
    if source:
        choices = name and name.strip(), _listed(search), rank.strip(), thing.strip(), _listed(details), sheet
        files, catalog = draft_domain(source, *choices)
        copy, original = folder / catalog.domain.table, split_sheet(source)[0]
        if copy.exists() and copy.samefile(original):
            del files[copy.name]
    else:
        files, catalog = draft_example()
        files[model_path(folder).name] = EXAMPLE_CHECKPOINT.read_bytes()
    for path in [claim(folder / file, force) for file in files]:
        write_atomically(path, files[path.name])

    domain = catalog.domain
    key, ascending = domain.ranking
    order = f"{'lowest' if ascending else 'highest'} {key} first" if key else "in the table's order"
    typer.echo(printable(f'{len(catalog):,} rows, each called "{domain.thing}", offered {order}.'))
    rows = decisions(domain)
    width = max(len(header) for header, _, _ in rows)
    for header, use, holding in rows:
        typer.echo(printable(f"  {header:{width}}  {use:19}  {holding}".rstrip()))
    for note in catalog.notes:
        typer.echo(printable(note), err=True)
    typer.echo(
        printable(f"Wrote {folder / 'domain.toml'}, beside the copy of the table that the agent reads.")
    )
    typer.echo(printable(f"Next: dqchat chat {folder}"))
