"""`dqchat train understanding`."""

from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.files import LANGUAGES
from dqchat.tui.commands.groups import train
from dqchat.tui.commands.outputs import Force, claim


@train.command("understanding")
def train_understanding(
    lang: Annotated[str | None, typer.Option(metavar="en|fr", help="The language; both by default.")] = None,
    turns: Annotated[int, typer.Option(min=1_000, max=500_000, help="Turns to generate.")] = 300_000,
    seed: Annotated[int, typer.Option(min=0, help="The random seed.")] = 0,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("understanding"),
    force: Force = False,
) -> None:
    """Train the hotels' other reader, the tagger, on generated turns."""
    from dqchat.engine.language.lexicon import read_lexicon
    from dqchat.engine.media.understanding.model import model_path
    from dqchat.engine.media.understanding.training import train_model

    languages = LANGUAGES if lang is None else (lang,)
    read_lexicon(languages[0])
    paths = {language: claim(model_path(out, language), force) for language in languages}
    for language, path in paths.items():
        train_model(language, turns, seed, report=lambda note: typer.echo(note, err=True)).save(path)
        typer.echo(path)
