"""A table of results, as plain text, Markdown and CSV."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dqchat.kb.files import write_atomically

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~]")
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.]*$))")


@dataclass(frozen=True, slots=True)
class ResultTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    records: Sequence[Mapping[str, Any]] = ()
    """The results behind the cells, each with its data, settings, seed and version."""

    def to_text(self) -> str:
        lines = [[_plain(cell) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join(
            [_plain(self.title), "", *body, *([""] if self.notes else []), *map(_plain, self.notes)]
        )

    def to_markdown(self) -> str:
        def escaped(text: str) -> str:
            return _MARKDOWN.sub(r"\\\g<0>", _plain(text))

        lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in (self.columns, *self.rows)]
        lines.insert(1, "|---" * len(self.columns) + "|")
        return "\n\n".join([f"### {escaped(self.title)}", "\n".join(lines), *map(escaped, self.notes)]) + "\n"

    def export(self, path: Path) -> None:
        """As CSV if the file's name says so, or else as Markdown."""
        write_atomically(path, self.to_csv() if path.suffix.lower() == ".csv" else self.to_markdown())

    def to_csv(self) -> str:
        """A row for each record, with numbers in full; or, if there are no records, the cells as shown."""
        flat = [dict(_flattened(record)) for record in self.records]
        columns = list(dict.fromkeys(key for record in flat for key in record))
        rows = (
            [columns, *([record.get(key, "") for key in columns] for record in flat)]
            if flat
            else [self.columns, *self.rows]
        )
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
        return text.getvalue()


def _plain(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _inert(cell: object) -> object:
    """A cell that a spreadsheet will not run as a formula."""
    if not isinstance(cell, str):
        return cell
    text = _plain(cell)
    return "'" + text if _FORMULA.match(text) else text


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping | list | tuple):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flattened(part, f"{name}.{key}" if name else str(key))
    elif value is not None:
        yield name, value
