r"""The phrase grammar that both agents' training sentences come from.

`(a|b)` is a choice, `[x]` or `[x|y]` is there half of the time, `<rule>` is one of that rule's patterns,
and `{name}` is left as it is for the caller to fill. A backslash makes the next character literal.
"""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

from dqchat.engine.language.tokens import split_words
from dqchat.kb.errors import InputError

MAX_NESTING = 30
MAX_PIECES = 10_000

_PIECE = re.compile(r"\\.|<[^<>\s]+>|\{[^{}]+\}|[^\\()\[\]|<>{}]+|.", re.DOTALL)
_BLANK = re.compile(r"\{[^{}]+\}")
_CLOSERS = {"(": ")", "[": "]"}


@dataclass(frozen=True, slots=True)
class _Choice:
    options: tuple["_Sequence", ...]


@dataclass(frozen=True, slots=True)
class _Reference:
    rule: str


_Sequence: TypeAlias = tuple[str | _Choice | _Reference, ...]


class Grammar:
    def __init__(self, rules: Mapping[str, Sequence[str]]) -> None:
        self._names = set(rules)
        self._parsed: dict[str, _Choice] = {}
        self._rules: dict[str, _Choice] = {}
        for name, patterns in rules.items():
            if not isinstance(patterns, list | tuple) or not patterns:
                raise InputError(f"the rule <{name}> must be a list of one or more patterns")
            self._rules[name] = _Choice(tuple((self._parse(pattern),) for pattern in patterns))
        uses = {name: _references(rule) for name, rule in self._rules.items()}
        try:
            TopologicalSorter(uses).prepare()
        except CycleError as error:
            cycle = " uses ".join(f"<{name}>" for name in reversed(error.args[1]))
            raise InputError(f"a rule may not use itself: {cycle}") from None

    def __contains__(self, rule: str) -> bool:
        return rule in self._rules

    def expand(self, pattern: str, rng: random.Random) -> str:
        """One of the pattern's sentences, with single spaces."""
        return self._draw(self._parse(pattern), rng)

    def say(self, rule: str, rng: random.Random) -> str:
        """One sentence of one of the rule's patterns."""
        if rule not in self._rules:
            raise InputError(f"there is no rule <{rule}>")
        return self._draw(self._rules[rule], rng)

    def words(self) -> set[str]:
        """The tokens of all the rules' literal text."""
        texts = {node for rule in self._rules.values() for node in _leaves(rule) if isinstance(node, str)}
        return {word for text in texts for word in split_words(_BLANK.sub(" ", text))}

    def _draw(self, choice: _Choice, rng: random.Random) -> str:
        pieces: list[str] = []
        pending: list[str | _Choice | _Reference] = [choice]
        for _ in range(MAX_PIECES):
            if not pending:
                return " ".join("".join(pieces).split())
            node = pending.pop()
            if isinstance(node, str):
                pieces.append(node)
            else:
                options = (node if isinstance(node, _Choice) else self._rules[node.rule]).options
                pending += options[int(rng.random() * len(options))][::-1]
        raise InputError(f"a pattern grows past {MAX_PIECES:,} pieces")

    def _parse(self, pattern: str) -> _Choice:
        if not isinstance(pattern, str):
            raise InputError(f"a pattern must be text, and {pattern!r} is not")
        if pattern not in self._parsed:
            try:
                choice = _read_choice(iter(_PIECE.findall(pattern)), closer=None, depth=0)
            except ValueError as error:
                raise InputError(f"the pattern {pattern!r} {error}") from None
            if unknown := _references(choice) - self._names:
                raise InputError(f"the pattern {pattern!r} uses <{min(unknown)}>, and there is no such rule")
            self._parsed[pattern] = choice
        return self._parsed[pattern]


def _read_choice(pieces: Iterator[str], closer: str | None, depth: int) -> _Choice:
    if depth > MAX_NESTING:
        raise ValueError(f"nests more than {MAX_NESTING} deep")
    options: list[list[str | _Choice | _Reference]] = [[]]
    for piece in pieces:
        if piece == closer:
            break
        if piece == "|":
            options.append([])
        elif piece in _CLOSERS:
            inner = _read_choice(pieces, _CLOSERS[piece], depth + 1)
            options[-1].append(inner if piece == "(" else _Choice(((inner,), ())))
        elif piece in (")", "]", "<", ">", "{", "}", "\\"):
            raise ValueError(f"has a stray {piece!r}; write \\{piece} for the character itself")
        elif piece[0] == "<":
            options[-1].append(_Reference(piece[1:-1]))
        else:
            options[-1].append(piece.removeprefix("\\"))
    else:
        if closer is not None:
            raise ValueError(f"lacks a closing {closer!r}")
    return _Choice(tuple(map(tuple, options)))


def _leaves(choice: _Choice) -> Iterator[str | _Reference]:
    for option in choice.options:
        for node in option:
            if isinstance(node, _Choice):
                yield from _leaves(node)
            else:
                yield node


def _references(choice: _Choice) -> set[str]:
    return {node.rule for node in _leaves(choice) if isinstance(node, _Reference)}
