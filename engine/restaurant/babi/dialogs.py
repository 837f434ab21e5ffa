"""bAbI's dialog and KB file formats."""

import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text, write_atomically

SILENCE = "<SILENCE>"
API_CALL = "api_call"
MAX_DIALOG_LINES = 5_000
KB_FILE = "dialog-babi-kb-all.txt"
TASK_NAMES = {
    1: "API-calls",
    2: "API-refine",
    3: "options",
    4: "phone-address",
    5: "full-dialogs",
    6: "dstc2",
}
_NO_RESULT = "api_call no result"
_NUMBERED = re.compile(r"\s*([0-9]{1,9})\s(.*)")
_QUOTED = re.compile(r'(?<![^\t])"((?:[^"\t]|"")*)"(?![^\t])')  # a whole cell, as a spreadsheet saves it
_FACT = re.compile(r"(\S.*?)\s(R_\w+)\s+(\S[^\t]*)")
_PLAIN_FACT = re.compile(r"(\S+) (\w+)\s(\S[^\t]*)")  # whose attribute has no R_ to mark it


class Exchange(NamedTuple):
    user: str
    system: str

    def replies(self, separator: str | None) -> tuple[str, ...]:
        """The right replies, in a corpus that may list several."""
        return tuple(part.strip() for part in self.system.split(separator)) if separator else (self.system,)


class Fact(NamedTuple):
    """A KB result line, such as `Casa Azul R_cuisine Thai`."""

    name: str
    attribute: str
    value: str


NO_RESULT = Fact("api_call", "no", "result")
Dialog = tuple[Exchange | Fact, ...]


def split_file(task: int, split: str) -> str:
    """The official name of a split's file. The splits are "trn", "dev", "tst" and "tst-OOV"."""
    return f"dialog-babi-task{task}-{TASK_NAMES[task]}-{split}.txt"


def kb_file(task: int) -> str:
    return split_file(task, "kb") if task == 6 else KB_FILE


def candidates_file(task: int) -> str:
    return split_file(task, "candidates") if task == 6 else "dialog-babi-candidates.txt"


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, each with its place in the file."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            yield number, _QUOTED.sub(lambda cell: cell[1].replace('""', '"'), line) if '"' in line else line


def read_candidates(path: Path) -> list[str]:
    """A candidates file: `1 reply` on each line."""
    replies = []
    for line_number, line in _lines(path):
        if not (numbered := _NUMBERED.fullmatch(line.rstrip())):
            raise InputError("expected a candidate such as `1 the reply`", path, line_number)
        replies.append(numbered[2].strip())
    if not replies:
        raise InputError("the file holds no candidates", path)
    return list(dict.fromkeys(replies))


def read_dialogs(path: Path, attributes: Container[str] = ()) -> list[Dialog]:
    """`attributes` are the KB's, by which a result line is told from a turn that lacks its tab."""
    dialogs: list[list[Exchange | Fact]] = []
    previous = 0
    for line_number, line in _lines(path):
        numbered = _NUMBERED.fullmatch(line)
        if not numbered:
            raise InputError("the line does not start with its number in the dialog", path, line_number)
        number = int(numbered[1])
        if number == 1:
            dialogs.append([])
        elif number != previous + 1:
            cause = f"the line is numbered {number}, where {previous + 1} or 1 should come"
            raise InputError(cause, path, line_number)
        if number > MAX_DIALOG_LINES:
            raise InputError(f"a dialog may have {MAX_DIALOG_LINES:,} lines at most", path, line_number)
        previous = number
        dialogs[-1].append(_parse_line(numbered[2], attributes, path, line_number))
    if not any(isinstance(line, Exchange) for dialog in dialogs for line in dialog):
        raise InputError("the file holds no dialog", path)
    return [tuple(dialog) for dialog in dialogs]


def _parse_line(text: str, attributes: Container[str], path: Path, line_number: int) -> Exchange | Fact:
    user, _, system = (part.strip() for part in text.partition("\t"))
    if "\t" in system:
        raise InputError("the line has more than one tab", path, line_number)
    if system:
        return Exchange(user or SILENCE, system)
    if user == _NO_RESULT:
        return NO_RESULT
    plain = _PLAIN_FACT.fullmatch(user) if attributes else None
    if fact := _FACT.fullmatch(user) or (plain if plain and plain[2] in attributes else None):
        return Fact(fact[1].strip(), fact[2], fact[3])
    cause = "expected a turn, a tab and a reply, or a result such as `name R_cuisine value`"
    raise InputError(cause, path, line_number)


def write_dialogs(path: Path, dialogs: Iterable[Dialog]) -> None:
    def text(line: Exchange | Fact) -> str:
        return ("\t" if isinstance(line, Exchange) else " ").join(line)

    blocks = ("".join(f"{n} {text(line)}\n" for n, line in enumerate(dialog, start=1)) for dialog in dialogs)
    write_atomically(path, "\n".join(blocks))


def read_facts(path: Path) -> list[Fact]:
    """A KB file: `1 name R_attribute value` on each line."""
    facts = []
    for line_number, line in _lines(path):
        numbered = _NUMBERED.fullmatch(line.rstrip())
        text = numbered[2].strip() if numbered else ""
        fact = _FACT.fullmatch(text) or _PLAIN_FACT.fullmatch(text)
        if not fact:
            raise InputError("expected a fact such as `1 name R_cuisine value`", path, line_number)
        facts.append(Fact(fact[1].strip(), fact[2], fact[3]))
    if not facts:
        raise InputError("the file holds no facts", path)
    return facts


def write_facts(path: Path, facts: Iterable[Fact]) -> None:
    write_atomically(path, "".join(f"1 {name} {attribute}\t{value}\n" for name, attribute, value in facts))
