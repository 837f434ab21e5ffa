"""Reading and writing whole files, with failures that a user can act on."""

import os
import re
import tomllib
import uuid
from pathlib import Path
from typing import Any

from dqchat.kb.errors import InputError

SHIPPED = Path(__file__).parent
LANGUAGES = ("en", "fr")  # the folders of kb/language
# What word processors, web pages and Windows put into a line, and is hard to see.
_TOML_SLIPS = {
    "“”„‘": "use straight quotes",
    "\xa0\u202f\u200b": "retype its spaces, as one is not a plain space",
    "\\": "write / in a path",
}


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit and limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', error)}", path) from None
    if limit and len(content) > limit:
        raise InputError(f"the file is larger than the limit of {limit // 10**6} MB", path)
    return content


def decode(content: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 as text, with plain newlines and no byte order marks."""
    from bs4.dammit import UnicodeDammit

    text = content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return re.sub("\r\n?", "\n", text or "").replace("\ufeff", "")  # joined files have marks inside


def read_text(path: Path, limit: int | None = None) -> str:
    return decode(read_bytes(path, limit))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text := read_text(path))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        advice = "".join(f"; {fix}" for marks, fix in _TOML_SLIPS.items() if set(marks) & set(line))
        raise InputError(f"this is not valid TOML: {error}{advice}", path) from None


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


def append_durably(path: Path, content: bytes, *, over: int = 0) -> None:
    """Add to a file that exists, in place of its last `over` bytes, and see that it reaches the disk."""
    try:
        with path.open("r+b") as file:
            file.truncate(file.seek(-over, os.SEEK_END))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from None
