"""What a user has taught an agent, in a file that they can read and edit."""

import hashlib
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import tomli_w
from msgspec import Meta, Struct

from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml, write_atomically
from dqchat.kb.search import Catalog
from dqchat.kb.text import fold

CORRECTIONS_FILE = "corrections.toml"
_SILENCE = "<SILENCE>"  # the turn before a reply that follows another
_HEADING = "# Corrections made in dqchat. To forget one, delete its block.\n"
_Line = Annotated[list[str], Meta(min_length=2, max_length=3)]


class WordCorrection(Struct, forbid_unknown_fields=True):
    """A word or phrase that means one of the table's values."""

    phrase: str
    column: str
    value: str

    def __str__(self) -> str:
        return f"“{self.phrase}” means {self.column} {self.value}"


class ReplyCorrection(Struct, forbid_unknown_fields=True):
    """A dialog whose last reply is the right one. A line is a turn and a reply, or a result's three parts."""

    today: date
    lines: Annotated[list[_Line], Meta(min_length=1)]

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode([self.today, self.lines])).hexdigest()[:12]

    def __str__(self) -> str:
        turns = [line[0] for line in self.lines if len(line) == 2 and line[0] != _SILENCE]
        return f"“{''.join(turns[-1:])}” → {self.lines[-1][-1]}"


Correction = WordCorrection | ReplyCorrection


class _File(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    word: list[WordCorrection] = []
    reply: list[ReplyCorrection] = []


def corrections_file(source: Path) -> Path:
    """In a user's domain folder, beside a bare table, or for a shipped domain in the user's data folder."""
    if source.is_relative_to(SHIPPED):
        from platformdirs import user_data_path

        return user_data_path("dqchat") / source.name / CORRECTIONS_FILE
    return (
        source / CORRECTIONS_FILE
        if source.is_dir()
        else source.with_name(f"{source.stem}.{CORRECTIONS_FILE}")
    )


def read_corrections(path: Path) -> list[Correction]:
    if not path.exists():
        return []
    try:
        stored = msgspec.convert(read_toml(path), _File)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`"), path) from None
    return [*stored.word, *stored.reply]


def write_corrections(path: Path, corrections: list[Correction]) -> None:
    blocks = [_HEADING + "format = 1\n"]
    for correction in corrections:
        kind = "word" if isinstance(correction, WordCorrection) else "reply"
        blocks.append(f"[[{kind}]]\n" + tomli_w.dumps(msgspec.structs.asdict(correction)))
    write_atomically(path, "\n".join(blocks))


def word_correction(catalog: Catalog, phrase: str, column: str, value: str) -> WordCorrection:
    if not (meaning := _meaning(catalog, column, value)):
        raise InputError(f"the table has no {column} {value!r} to search by")
    if not any(map(str.isalnum, phrase)):
        raise InputError("there is no word to teach")
    return WordCorrection(" ".join(phrase.split()), *meaning)


def _meaning(catalog: Catalog, column: str, value: str) -> tuple[str, str] | None:
    """A column's key and one of its values as the table spells them, if it has them."""
    columns = catalog.domain.columns
    keys = [key for key in columns if fold(key) == fold(column) and columns[key].kind in ("category", "list")]
    return next(((key, spelled) for key in keys if (spelled := catalog.spelled(key, value))), None)


def add_correction(path: Path, correction: Correction) -> None:
    kept = [old for old in read_corrections(path) if not supersedes(correction, old)]
    write_corrections(path, [*kept, correction])


def taught_words(path: Path, catalog: Catalog) -> dict[str, tuple[str, str]]:
    """Each phrase's column and value. The file may have been edited by hand."""
    return {
        word.phrase: _meaning(catalog, word.column, word.value) or (word.column, word.value)
        for word in read_corrections(path)
        if isinstance(word, WordCorrection)
    }


def supersedes(new: Correction, old: Correction) -> bool:
    """Whether the two are about the same word, or the same point of the same dialog."""
    if isinstance(new, WordCorrection):
        return isinstance(old, WordCorrection) and old.phrase.casefold() == new.phrase.casefold()
    return isinstance(old, ReplyCorrection) and (old.lines[:-1], old.lines[-1][0]) == (
        new.lines[:-1],
        new.lines[-1][0],
    )
