"""Reading and writing whole files, with failures that a user can act on."""

import os
import tomllib
import uuid
from pathlib import Path
from typing import Any

from dqchat.kb.errors import InputError

SHIPPED = Path(__file__).parent
LANGUAGES = ("en", "fr")  # the folders of kb/language


def read_text(path: Path) -> str:
    """A UTF-8 file's text, without a byte order mark and with plain newlines."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError("this is not UTF-8 text; save the file as UTF-8", path, line) from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"this is not valid TOML: {error}", path) from None


def write_atomically(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace a file in one step, so that a crash leaves the old one or the new one.

    A `private` file, and its folder, are for their owner alone.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if private:
                path.parent.chmod(0o700)
                draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from None


def append_durably(path: Path, content: bytes) -> None:
    """Add to a file that exists, and see that it reaches the disk."""
    try:
        with path.open("r+b") as file:
            file.seek(0, os.SEEK_END)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from None
