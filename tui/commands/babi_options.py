"""The options that `eval`, `train restaurant` and `sweep` share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

MAX_SEED = 2**32 - 1

CorpusName = Annotated[
    Literal["babi", "permuted", "builtin"] | None,
    typer.Option("--corpus", help="By default babi if it is found, or else builtin."),
]
DataFolder = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="A folder of files in bAbI's format. By default $DQCHAT_DATA, or else the download.",
    ),
]
RecipeName = Annotated[
    Literal["default", "plain", "paper"] | None,
    typer.Option(
        "--recipe", help="default augments the data, plain does not, and paper follows the DQMemNN paper."
    ),
]
NoRdl = Annotated[bool, typer.Option("--no-rdl", help="Use no recorded delexicalization (no placeholders).")]
Hops = Annotated[int | None, typer.Option(help="A memory network's hops; 3 by default.")]
Dim = Annotated[int | None, typer.Option(help="The embedding size; 64 by default.")]
