"""`dqchat eval language`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import evaluate
from dqchat.tui.commands.outputs import AsJson


@evaluate.command("language")
def eval_language(
    data: Annotated[Path, typer.Option(help="A folder that holds camrest676/, nlupp-hotels/ or both.")],
    reader: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="For the hotels: judge, exact, tagger or a folder that you trained."
        ),
    ] = "judge",
    as_json: AsJson = False,
) -> None:
    """Score both agents on real turns from CamRest676 and NLU++."""
    from dqchat.engine.experiments.scores import Score, table_of

    camrest, nlupp = data / "camrest676", data / "nlupp-hotels"
    if not (camrest.is_dir() or nlupp.is_dir()):
        cause = "it has no camrest676/ or nlupp-hotels/" if data.is_dir() else "there is no such folder"
        raise InputError(cause, data)
    scores: list[Score] = []
    if camrest.is_dir():
        from dqchat.engine.restaurant.chat.camrest import score_camrest

        scores += score_camrest(camrest)
    if nlupp.is_dir():
        from dqchat.engine.media.understanding.nlupp import score_nlupp

        scores += score_nlupp(nlupp, reader=reader)
    for folder in (camrest, nlupp):
        if not folder.is_dir():
            typer.echo(f"There is no {folder}, so that corpus was not scored.", err=True)
    typer.echo(json.dumps([score.to_json() for score in scores]) if as_json else table_of(scores).to_text())
