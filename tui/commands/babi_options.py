"""The options that `eval`, `train restaurant` and `sweep` share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

MAX_SEED = 2**32 - 1

CorpusName = Annotated[
    Literal["babi", "permuted", "builtin"] | None,
    typer.Option("--corpus", help="The corpus. By default babi if it is at hand, and otherwise builtin."),
]
DataFolder = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="A folder of files in bAbI's format. By default DQCHAT_DATA, then the download.",
    ),
]
RecipeName = Annotated[
    Literal["default", "plain", "paper"] | None,
    typer.Option(
        "--recipe", help="How to train: default, plain (no augmentation) or paper (as in its §4.2)."
    ),
]
NoRdl = Annotated[
    bool, typer.Option("--no-rdl", help="Do not delexicalize: rank all the official candidates.")
]
Hops = Annotated[int | None, typer.Option(help="A memory network's hops; 3 by default.")]
Dim = Annotated[int | None, typer.Option(help="The embedding size; 64 by default.")]
