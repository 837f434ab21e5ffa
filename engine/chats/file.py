"""A saved chat: JSON Lines, with a header that names the agent and then a line for each turn."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from dqchat.engine.agent import TraceT, Turn
from dqchat.engine.chats.setup import Setup
from dqchat.engine.understanding.reading import Reading
from dqchat.kb.errors import InputError
from dqchat.kb.files import append_durably, read_text, write_atomically

KIND = "dqchat chat"
FORMAT = 1

T = TypeVar("T")


class Said(msgspec.Struct, frozen=True, omit_defaults=True):
    """The user's side of a turn. With `nbest` or `simulated`, `text` is only for people to read."""

    text: str
    nbest: tuple[tuple[str, float], ...] | None = None
    simulated: bool = False
    asked: tuple[str, ...] | None = None  # what the turn answers, where that is not what the agent asked
    reading: Reading | None = None  # the user's correction, which stands in for the reader's


@dataclass(frozen=True, slots=True)
class Exchange(Generic[TraceT]):
    said: Said
    turn: Turn[TraceT]


@dataclass(frozen=True, slots=True)
class SavedChat:
    setup: Setup
    exchanges: tuple[Exchange[Any], ...]


@dataclass(frozen=True, slots=True)
class _Stamp:
    kind: str = ""
    format: int = 0


@dataclass(frozen=True, slots=True)
class _Header:
    setup: Setup
    folder: Path  # where the chat was written


@dataclass(frozen=True, slots=True)
class _Line(Generic[T]):
    said: Said
    replies: tuple[str, ...]
    trace: T


def write_chat(
    path: Path, setup: Setup, exchanges: Iterable[Exchange[Any]], *, private: bool = False
) -> None:
    from importlib.metadata import version  # slow to import, and not needed for the first screen

    header = {
        "kind": KIND,
        "format": FORMAT,
        "version": version("dqchat"),
        "setup": setup.with_paths(Path.resolve),
        "folder": path.resolve().parent,
    }
    write_atomically(path, _json_line(header) + b"".join(map(_encode, exchanges)), private=private)


def append_turn(path: Path, exchange: Exchange[Any]) -> None:
    """Add a turn to a file that `write_chat` wrote."""
    append_durably(path, _encode(exchange))


def remove_turn(path: Path, exchange: Exchange[Any]) -> None:
    """Take off the turn that was written last."""
    append_durably(path, b"", over=len(_encode(exchange)))


def read_chat(path: Path) -> SavedChat:
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError("this is not a saved chat: the file is empty", path)
    setup = _read_header(path, *lines[0])
    if len(lines) > 1 and not text.endswith("\n") and not _is_json(lines[-1][1]):
        lines.pop()  # a crash cut this turn short before it was shown
    line_type: Any = _Line[setup.trace_type()]  # type: ignore[misc]
    turns = [_decode(line_type, "this turn is damaged", path, *line) for line in lines[1:]]
    return SavedChat(setup, tuple(Exchange(turn.said, Turn(turn.replies, turn.trace)) for turn in turns))


def _encode(exchange: Exchange[Any]) -> bytes:
    return _json_line(_Line(exchange.said, exchange.turn.replies, exchange.turn.trace))


def _json_line(value: object) -> bytes:
    # All ASCII, so that a line cut short by a crash never ends in half a character.
    return json.dumps(msgspec.to_builtins(value, enc_hook=os.fspath)).encode() + b"\n"


def _read_header(path: Path, number: int, line: str) -> Setup:
    stamp = _decode(_Stamp, "this is not a saved chat", path, number, line)
    if stamp.kind != KIND:
        raise InputError("this is not a saved chat: it lacks the header", path, number)
    if stamp.format != FORMAT:
        raise InputError(f"this chat has format {stamp.format}, and this dqchat reads {FORMAT}", path, number)
    header = _decode(_Header, "the header is damaged", path, number, line)

    def follow(recorded: Path) -> Path:
        """A chat that moved together with its KB or domain uses the copy that came along."""
        try:
            way = os.path.relpath(recorded, header.folder)
        except ValueError:  # on Windows, no relative path leads to another drive
            return recorded
        moved = Path(os.path.normpath(path.resolve().parent / way))
        return moved if os.path.exists(moved) else recorded  # noqa: PTH110 (Path.exists raises for a long name)

    return header.setup.with_paths(follow)


def _decode(kind: type[T], problem: str, path: Path, number: int, line: str) -> T:
    try:
        return msgspec.json.decode(line, type=kind, dec_hook=lambda _, name: Path(name))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{problem}: {error}", path, number) from None


def _is_json(line: str) -> bool:
    try:
        msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
