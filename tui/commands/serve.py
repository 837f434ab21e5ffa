"""`dqchat serve` and `dqchat bookings`."""

import json
import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.chat import Hook, Lang, Reader, Sheet, Today
from dqchat.tui.commands.groups import app
from dqchat.tui.commands.outputs import AsJson, Force, claim

Database = Annotated[
    Path | None,
    typer.Option("--db", metavar="FILE", help="The SQLite file. By default one in your data folder."),
]


@app.command()
def serve(
    agent: Annotated[str, typer.Argument(metavar="restaurant|media|TABLE|DOMAIN_DIR", help="What to serve.")],
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65_535, metavar="N", help="The port; 0 picks a free one.")
    ] = 8000,
    database: Database = None,
    hook: Hook = None,
    origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A site that may embed or call it. May be repeated."),
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Processes to run.")] = 1,
    keep_days: Annotated[
        float, typer.Option(min=0, max=36_500, metavar="N", help="How long an idle chat is kept.")
    ] = 7,
    kb: Annotated[Path | None, typer.Option(metavar="FILE", help="Your restaurants or hotels.")] = None,
    sheet: Sheet = None,
    lang: Lang = "en",
    reader: Reader = "judge",
    today: Today = None,
) -> None:
    """Serve an agent as a web page and an HTTP interface."""
    from dqchat.engine.chats.setup import Setup, table_setup
    from dqchat.engine.extras import needing

    with needing("serve", "serving"):
        from dqchat.engine.serving.limits import Limits
        from dqchat.engine.serving.store import default_database
        from dqchat.tui.web.server import Site, run

    day, needs_pomdp = today or date.today(), (lang, reader) != ("en", "judge")
    if agent == "restaurant" and needs_pomdp:
        raise InputError("--lang fr and --reader are for the POMDP manager")
    if agent in ("restaurant", "media"):
        table = Path(f"{kb}#{sheet}") if kb and sheet else kb
        setup = Setup("media" if agent == "media" else "restaurant", day, kb=table)
    elif kb:
        raise InputError("--kb is for `serve restaurant` and `serve media`")
    else:
        setup = table_setup(Path(agent), day, "pomdp" if needs_pomdp else None, sheet=sheet)
    if setup.is_pomdp:
        setup = replace(setup, lang=lang, reader=reader)
    origins, limits = tuple(map(_origin, origin or ())), Limits(idle_seconds=keep_days * 86_400)
    run(Site(setup, database or default_database(), host, origins, hook, today, limits), port, workers)


def _origin(url: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/?", url, re.ASCII):
        raise InputError(f"{url!r} is not an origin such as https://example.org")
    return url.lower().rstrip("/")


@app.command()
def bookings(
    database: Database = None,
    events: Annotated[
        bool, typer.Option("--events", help="List every booking, change and cancellation instead.")
    ] = False,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the list as CSV.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List the bookings made through `dqchat serve`."""
    from dqchat.engine.experiments.tables import ResultTable
    from dqchat.engine.serving.store import Store, default_database
    from dqchat.kb.files import write_atomically

    path = database or default_database()
    if not path.is_file():
        raise InputError("there is no such database; `dqchat serve` makes one", path)
    if export and claim(export, force).exists() and export.samefile(path):
        raise InputError("this is the database itself", export)
    store = Store(path)
    found = store.events() if events else store.bookings()
    store.close()
    given = (key for booking in found for key, value in booking.items() if value is not None)
    keys = list(dict.fromkeys(["id", "status", "name", "row", *given]))
    rows = [["" if booking.get(key) is None else str(booking[key]) for key in keys] for booking in found]
    table = ResultTable(f"{'Events' if events else 'Bookings'}: {len(found):,}", keys, rows)
    if export:
        write_atomically(export, table.to_csv(), private=True)
    typer.echo(json.dumps(found) if as_json else table.to_text())
