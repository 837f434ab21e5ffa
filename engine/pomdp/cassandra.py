"""Cassandra's `.pomdp` file format."""

import io
import math
import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from dqchat.engine.pomdp.model import Floats, Pomdp
from dqchat.engine.pomdp.tables import (
    EVERY,
    Index,
    ProbabilityTable,
    RewardRule,
    TooLargeError,
    expected_rewards,
)
from dqchat.engine.pomdp.values import ValueFunction
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

MAX_BYTES = 100_000_000
MAX_COUNTS = {"states": 20_000, "actions": 200, "observations": 20_000}
MAX_MAGNITUDE = 1e15
# Rows such as 0.333 0.333 0.333 are accepted, and scaled to sum to 1.
ROUNDING = 0.002

_KEYWORDS = frozenset({"discount", "values", *MAX_COUNTS, "start", "T", "O", "R"})
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
# A number ends at the next sign, so "1-2" is two. A name may hold a hyphen.
_WORD = re.compile(rf"[:*]|{_NUMBER.pattern}(?=[\s:*]|[-+][\s0-9.]|[-+]?$)|[^\s:*]+")
_COUNT = re.compile("[0-9]{1,18}")
_END = ""


def read_pomdp(path: Path, *, discount: float | None = None, seconds: float = math.inf) -> Pomdp:
    """`discount` stands in for the file's own. A file that takes over `seconds` to read is refused."""
    return parse_pomdp(read_text(path, MAX_BYTES), path, discount=discount, seconds=seconds)


def parse_pomdp(text: str, path: Path, *, discount: float | None = None, seconds: float = math.inf) -> Pomdp:
    """The model in a file's text. Costs become negative rewards."""
    words = _Words(text, path, time.monotonic() + seconds)
    try:
        return _Parser(words, discount).parse()
    except TooLargeError as error:
        raise words.error(str(error)) from None


def alpha_text(policy: ValueFunction) -> str:
    """An `.alpha` file: for each vector, a line with its action, a line with its values and an empty one."""
    vectors = zip(policy.actions.tolist(), policy.vectors.tolist(), strict=True)
    return "".join(f"{action}\n{' '.join(map(repr, vector))}\n\n" for action, vector in vectors)


class _Words:
    """A file's words, one at a time, with a view of the next two."""

    def __init__(self, text: str, path: Path, deadline: float) -> None:
        self.path = path
        self._deadline = deadline
        self.line = 1
        self._rest = self._split(text)
        self.next, self._next_line = next(self._rest, (_END, 1))
        self._after = next(self._rest, (_END, self._next_line))

    def _split(self, text: str) -> Iterator[tuple[str, int]]:
        sign = ""  # it may stand apart from its number
        for number, line in enumerate(io.StringIO(text), 1):
            for found in _WORD.finditer(line.partition("#")[0]):
                if time.monotonic() > self._deadline:
                    raise self.error("the time allowed ran out while the file was being read")
                if not sign and found[0] in ("-", "+"):
                    sign = found[0]
                else:
                    yield sign + found[0], number
                    sign = ""
        if sign:
            yield sign, self.line

    def take(self) -> str:
        word, self.line = self.next, self._next_line
        self.next, self._next_line = self._after
        self._after = next(self._rest, (_END, self._next_line))
        return word

    def accept(self, word: str) -> bool:
        return self.next == word and bool(self.take())

    def expect_colon(self) -> None:
        if (word := self.take()) != ":":
            raise self.unexpected("':'", word)

    def until_statement(self) -> list[str]:
        words = []
        while self.next != _END and self._after[0] != ":":
            if self.next == "start" and self._after[0] in ("include", "exclude"):
                break
            words.append(self.take())
        return words

    def number(self, word: str) -> float:
        if not _NUMBER.fullmatch(word):
            raise self.unexpected("a number", word)
        if abs(float(word)) > MAX_MAGNITUDE:
            raise self.error(f"a number is beyond the limit of {MAX_MAGNITUDE:g}")
        return float(word)

    def probability(self, word: str) -> float:
        if not 0 <= (value := self.number(word)) <= 1 + ROUNDING:
            raise self.error(f"{value:g} is not a probability")
        return value

    def unexpected(self, wanted: str, word: str) -> InputError:
        return self.error(
            f"expected {wanted}, but found {repr(word[:40]) if word else 'the end of the file'}"
        )

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)


class _Parser:
    def __init__(self, words: _Words, discount: float | None) -> None:
        self._words = words
        self._names: dict[str, dict[str, int]] = {}
        self._discount = discount
        self._sign = 1
        self._start: Floats | None = None

    def parse(self) -> Pomdp:
        words = self._words
        discount = self._preamble()
        states, actions, observations = (len(self._names[kind]) for kind in MAX_COUNTS)
        tables = {
            "T": ProbabilityTable(actions, states, states),
            "O": ProbabilityTable(actions, states, observations),
        }
        rules: list[list[RewardRule]] = [[] for _ in range(actions)]
        while (keyword := words.take()) != _END:
            if keyword in tables:
                self._probabilities(tables[keyword], "states" if keyword == "T" else "observations")
            elif keyword == "R":
                rule = self._reward()
                for own in [rules[rule.action]] if isinstance(rule.action, int) else rules:
                    own.append(rule)
            elif keyword == "start":
                self._start_belief()
            else:
                raise words.unexpected("T:, O: or R:", keyword)
        transitions, emissions = (self._by_action(table, name) for name, table in tables.items())
        rewards = self._sign * np.array(list(map(expected_rewards, rules, transitions, emissions)))
        return Pomdp.from_tables(transitions, emissions, rewards, discount, self._start_or_uniform())

    def _preamble(self) -> float:
        words, overridden = self._words, self._discount is not None
        while words.next not in ("T", "O", "R", _END):
            keyword = words.take()
            if keyword not in _KEYWORDS:
                raise words.unexpected("a keyword such as discount: or states:", keyword)
            if keyword == "start":
                self._start_belief()
                continue
            words.expect_colon()
            if keyword == "discount":
                discount = words.number(words.take())
                if not (overridden or 0 <= discount < 1):
                    raise words.error(
                        "the discount must be at least 0 and below 1, as the horizon is infinite; "
                        "give another with --discount"
                    )
                self._discount = self._discount if overridden else discount
            elif keyword == "values":
                if (word := words.take()) not in ("reward", "rewards", "cost", "costs"):
                    raise words.unexpected("'reward' or 'cost'", word)
                self._sign = 1 if word.startswith("reward") else -1
            else:
                self._declare(keyword)
        for kind in MAX_COUNTS:
            if kind not in self._names:
                raise words.error(f"'{kind}:' must be given before the tables")
        if self._discount is None:
            raise words.error("'discount:' must be given before the tables")
        return self._discount

    def _declare(self, kind: str) -> None:
        words = self._words
        if kind in self._names:
            raise words.error(f"'{kind}:' is given twice")
        names = words.until_statement()
        counted = len(names) == 1 and _NUMBER.fullmatch(names[0])
        count = words.number(names[0]) if counted else len(names)
        if count != int(count) or not 1 <= count <= MAX_COUNTS[kind]:
            raise words.error(
                f"the number of {kind} must be whole, and from 1 to the limit of {MAX_COUNTS[kind]:,}"
            )
        self._names[kind] = {}
        for index, name in enumerate(map(str, range(int(count))) if counted else names):
            if name in ("*", ":") or self._names[kind].setdefault(name, index) != index:
                raise words.error(f"{name[:40]!r} is repeated among the {kind}, or is not a name")

    def _start_belief(self) -> None:
        words = self._words
        if "states" not in self._names:
            raise words.error("'states:' must be given before 'start:'")
        names = self._names["states"]
        mode = words.take() if words.next in ("include", "exclude") else None
        words.expect_colon()
        given = words.until_statement()
        start = np.zeros(len(names))
        if given == ["uniform"]:
            start[:] = 1
        elif not mode and len(given) == len(names) and given != ["0"] and _NUMBER.fullmatch(given[0]):
            start[:] = [words.probability(word) for word in given]
            if abs(start.sum() - 1) > ROUNDING:
                raise words.error(f"the start belief sums to {start.sum():g}, not 1")
        elif (
            mode
            or (len(given) == 1 and "." not in given[0])
            or all(not _NUMBER.fullmatch(word) for word in given)
        ):
            for word in given:
                start[self._index("states", word)] = 1
            start = 1 - start if mode == "exclude" else start
        else:
            raise words.error(f"the start belief has {len(given)} numbers for {len(names)} states")
        if not start.any():
            raise words.error("the start belief holds no state")
        self._start = start / start.sum()

    def _start_or_uniform(self) -> Floats:
        states = len(self._names["states"])
        return np.full(states, 1 / states) if self._start is None else self._start

    def _index(self, kind: str, word: str) -> Index:
        names = self._names[kind]
        if word == "*":
            return EVERY
        if word in names:
            return names[word]
        if _COUNT.fullmatch(word) and int(word) < len(names):
            return int(word)
        raise self._words.unexpected(f"one of the {len(names):,} {kind}", word)

    def _indices(self, *kinds: str) -> list[Index]:
        """As many of these colon-separated fields as the statement gives, and at least one."""
        self._words.expect_colon()
        found = [self._index(kinds[0], self._words.take())]
        while len(found) < len(kinds) and self._words.accept(":"):
            found.append(self._index(kinds[len(found)], self._words.take()))
        return found

    def _probabilities(self, table: ProbabilityTable, columns: str) -> None:
        words = self._words
        _, height, width = table.shape
        action, *rest = self._indices("actions", "states", columns)
        state = rest[0] if rest else EVERY
        if len(rest) == 2:
            value = words.probability(words.take())
            if isinstance(rest[1], int):
                table.set_entry(action, state, rest[1], value, words.line)
            else:
                table.set_rows(action, state, np.full(width, value), words.line)
        elif words.accept("uniform"):
            table.set_rows(action, state, np.full(width, 1 / width), words.line)
        elif columns == "states" and words.accept("reset"):
            table.set_rows(action, state, self._start_or_uniform(), words.line)
        elif not rest and height == width and words.accept("identity"):
            table.set_identity(action, words.line)
        else:
            for each in rest or range(height):
                row = np.array([words.probability(words.take()) for _ in range(width)])
                table.set_rows(action, each, row, words.line)

    def _reward(self) -> RewardRule:
        words = self._words
        given = self._indices("actions", "states", "states", "observations")
        if len(given) < 2:
            raise words.error("a reward needs an action and a state, as in 'R: a : s : * : * 1'")
        shape = (len(self._names["states"]), len(self._names["observations"]))[len(given) - 2 :]
        values = np.array([words.number(words.take()) for _ in range(int(np.prod(shape)))])
        action, state, arrival, observation = [*given, EVERY, EVERY][:4]
        return RewardRule(action, state, arrival, observation, values.reshape(shape))

    def _by_action(self, table: ProbabilityTable, name: str) -> list[sparse.csr_array]:
        actions, states, _ = table.shape
        rows = table.build()
        sums = rows.sum(axis=1)
        for row in np.flatnonzero(abs(sums - 1) > ROUNDING)[:1]:
            action, state = divmod(int(row), states)
            where = f"{name}: {list(self._names['actions'])[action]} : {list(self._names['states'])[state]}"
            line = int(table.lines[action, state])
            fault = f"sum to {sums[row]:g}, not 1" if line else "are not given"
            raise InputError(f"the probabilities of {where!r} {fault}", self._words.path, line or None)
        rows.data /= np.repeat(sums, np.diff(rows.indptr))
        return [rows[action * states : (action + 1) * states] for action in range(actions)]
