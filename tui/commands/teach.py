"""`dqchat teach`: the corrections made in a chat, from a script."""

import json
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import app
from dqchat.tui.commands.outputs import AsJson
from dqchat.tui.teaching_report import report_lines
from dqchat.tui.text import counted, one_line

if TYPE_CHECKING:
    from dqchat.engine.restaurant.agent import DomainAgent


@app.command()
def teach(
    source: Annotated[
        Path | None,
        typer.Argument(metavar="TABLE|DOMAIN_DIR", help="Your table or domain. Without one, the restaurant."),
    ] = None,
    kb: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The restaurants that you taught on.")
    ] = None,
    word: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar="PHRASE COLUMN VALUE", help="Teach a word for a value: beemer make BMW."),
    ] = None,
    remove: Annotated[int | None, typer.Option(min=1, metavar="N", help="Remove the Nth correction.")] = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Train the network on them. Exits with 1 if one fails.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Teach a word, or manage the corrections that Ctrl+T made."""
    from dqchat.engine.chats.setup import Setup, table_setup
    from dqchat.engine.dialog.corrections import corrections_file, read_corrections, write_corrections
    from dqchat.kb.domain import RESTAURANT
    from dqchat.tui.progress import training_bar

    if source and kb:
        raise InputError("--kb is for the restaurant; a domain has its own table")
    setup = table_setup(source, date.today()) if source else Setup("restaurant", kb=kb)
    if apply and setup.is_pomdp:
        raise InputError("this has no trained network to apply replies to; a word counts at once", source)
    agent = cast("DomainAgent", setup.load())  # the POMDP agent takes words in the same way
    path = corrections_file(source or RESTAURANT)
    if remove:
        if remove > len(kept := read_corrections(path)):
            raise InputError(f"there is no correction {remove}, among {len(kept)}", path)
        write_corrections(path, kept[: remove - 1] + kept[remove:])
    if word:
        agent.teach_word(*word)
    listed = [str(correction) for correction in read_corrections(path)]
    answer: dict[str, object] = {"file": str(path), "corrections": listed}
    lines = [f"{path}: {counted(len(listed), 'correction')}"]
    holds = []
    if apply:
        with training_bar("Applying the corrections") as show:
            report = agent.teacher.apply(show)
        holds = [held for _, held in report.holds]
        answer |= {"holds": holds, "before": report.before, "after": report.after}
        lines += report_lines(report)
    else:
        lines += [f"{number}. {correction}" for number, correction in enumerate(listed, 1)]
    print(json.dumps(answer) if as_json else "\n".join(map(one_line, lines)))
    raise typer.Exit(0 if all(holds) else 1)
