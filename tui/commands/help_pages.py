"""`--help` in a user's terms: no Python types, no ranges as formulas, and no summary cut short."""

import re
from collections.abc import Iterable
from typing import Any

import typer
from typer.core import TyperGroup

_PLACEHOLDERS = {"int": "N", "float": "X", "str": "TEXT", "path": "PATH", "list[Path]": "PATH"}
_FIRST = ("tour", "restaurant", "media", "chat", "eval")  # where a newcomer starts
_TYPE = re.compile(r" <(.*?)(?: range)?>(?:\.\.\.)?")
_RANGE = re.compile(r"(?:; )?(?:[\d.]+<=x<=[\d.]+|x>=[\d.]+)(?=\])")


class _Formatter(typer.Context.formatter_class):  # type: ignore[valid-type, misc]
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, re.sub("[{}]", "", args), prefix)

    def write_dl(self, rows: Iterable[tuple[str, str]], *layout: int) -> None:
        plain = [(_term(term), _RANGE.sub("", text).removesuffix("[]").rstrip()) for term, text in rows]
        super().write_dl(plain, *layout)


def _term(term: str) -> str:
    """An argument's name says enough. An option's value is a placeholder, or its choices."""
    return _TYPE.sub(lambda m: f" {_PLACEHOLDERS.get(m[1], m[1])}" if term.startswith("-") else "", term)


class _Context(typer.Context):
    formatter_class = _Formatter


class PlainGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _make_plain(self)

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=lambda name: (*_FIRST, name).index(name))


def _make_plain(command: Any) -> None:
    command.context_class = _Context
    command.short_help = re.split(r"(?<=\.)\s", command.help or "")[0]
    for subcommand in getattr(command, "commands", {}).values():
        _make_plain(subcommand)
