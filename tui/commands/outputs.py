"""How commands give their results, and the one rule for files: none is replaced without --force."""

import os
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.errors import InputError

EXPORT_SUFFIXES = (".csv", ".md", ".jsonl")

Force = Annotated[bool, typer.Option("--force", help="Replace an output file that exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Plain = Annotated[bool, typer.Option("--plain", help="Print text, and open no full-screen view.")]


def claim(path: Path, force: bool) -> Path:
    """Refuse a file that may not or cannot be written, before the work starts."""
    if path.is_dir():
        raise InputError("this is a folder; name a file", path)
    if os.path.lexists(path) and not force:
        raise InputError("this file exists; name another, or replace it with --force", path)
    if path.exists() and not path.is_file():
        raise InputError("this is not a plain file, so it cannot be replaced", path)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError("cannot write there", path)
    return path


def claim_export(path: Path, force: bool) -> Path:
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise InputError(f"an export must end in one of {', '.join(EXPORT_SUFFIXES)}", path)
    return claim(path, force)


def claim_weights(out: Path | None, stem: str, force: bool) -> Path:
    """The file that `--out` names, or else a new one in the folder that it names or in this one."""
    if out is None or out.is_dir():
        names = (f"{stem}{f'-{copy}' if copy > 1 else ''}.safetensors" for copy in count(1))
        out = next(path for name in names if not os.path.lexists(path := (out or Path()) / name))
    return claim(out, force)
