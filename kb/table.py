"""Tables as people really save them: the one reader behind every `--kb` and `--from`."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from dqchat.kb.cells import BLANKS, FLAGS, WrittenNumber, decimal_mark, parse_number
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text
from dqchat.kb.text import fold

MAX_BYTES = 100_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
HEADER_WITHIN_ROWS = 100
DELIMITERS = ",;\t|"
# A few stray words do not turn a column of numbers into text: `numbers` then names their lines.
TYPED_SHARE = 0.9

# Colour codes, control characters other than white space, and invisible marks that hide or reorder text.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)

_FOOTERS = frozenset({"total", "totals", "grand total", "totaux", "sum", "average", fold("```")})

Kind = Literal["number", "flag", "text"]


@dataclass(frozen=True)
class Table:
    """A table's rows, read by column. "sea_view" names the column "Sea view", and "price" "Price (€)"."""

    path: Path
    columns: tuple[str, ...]
    """The headers, folded. Columns without a header are left out."""
    lines: Sequence[int]
    """The line of the file on which each row starts."""
    rows: Sequence[Sequence[str]]

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return bool(_find(column, self.columns))

    def header(self, column: str) -> str:
        """The one of `columns` that this name stands for."""
        return next((self.columns[index] for index in _find(column, self.columns)), "")

    def texts(self, column: str) -> list[str]:
        """Each row's cell, with single spaces; "" where it is empty."""
        found = _find(column, self.columns)
        if not found:
            raise InputError(
                f"there is no column {column!r}; the columns are {', '.join(self.columns)}", self.path
            )
        first, *others = ([" ".join(row[index].split()) for row in self.rows] for index in found)
        if any(other != first for other in others):
            raise InputError(f"{len(found)} columns are called {column!r}; rename all but one", self.path)
        return first

    def categories(self, column: str) -> list[str]:
        """As `texts`, with the commonest spelling standing for all that fold alike."""
        texts = self.texts(column)
        by_fold: dict[str, str] = {}
        spelling = {
            text: by_fold.setdefault(fold(text).rstrip(".") or text, text)
            for text, _ in Counter(texts).most_common()
        }
        return [spelling[text] for text in texts]

    def flags(self, column: str) -> list[bool | None]:
        texts = self.texts(column)
        values = {}
        for text in _filled(texts):
            if fold(text) not in FLAGS:
                raise self._bad_cell(column, text, "is neither yes nor no")
            values[text] = FLAGS[fold(text)]
        return [values.get(text) for text in texts]

    def numbers(self, column: str) -> list[float | None]:
        texts = self.texts(column)
        written: dict[str, WrittenNumber] = {}
        unit = ""
        for text in _filled(texts):
            number = parse_number(text)
            if number is None:
                raise self._bad_cell(column, text, "is not a number")
            unit = unit or number.unit
            if number.unit not in ("", unit):
                raise self._bad_cell(column, text, f"is not in {unit!r} like those above it; use one unit")
            written[text] = number
        mark = decimal_mark(written.values())
        values = {}
        for text, number in written.items():
            if number.is_ambiguous and mark is None:
                low, high = sorted(number.readings.values(), key=abs)
                raise self._bad_cell(
                    column, text, f"could be a decimal or thousands; write {low:.4f} or {high:.0f}"
                )
            values[text] = number.readings.get(mark or ".", next(iter(number.readings.values())))
        return [values.get(text) for text in texts]

    def kind(self, column: str) -> Kind:
        counts = _filled(self.texts(column))
        enough = max(1, TYPED_SHARE * counts.total())
        flags = sum(count for text, count in counts.items() if fold(text) in FLAGS)
        if flags == counts.total() > 0:
            return "flag"
        units: Counter[str] = Counter()
        for text, count in counts.items():
            # A leading zero marks a code, such as a phone number.
            if not re.match(r"0\d", text) and (number := parse_number(text)):
                units[number.unit] += count
        if units.pop("", 0) + max(units.values(), default=0) >= enough:
            return "number"
        return "flag" if flags >= enough else "text"

    def _bad_cell(self, column: str, text: str, fault: str) -> InputError:
        line = self.lines[self.texts(column).index(text)]
        return InputError(f"{text[:60]!r} in the column {column!r} {fault}", self.path, line)


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read a delimited file whose header is the first row that names every required column."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"the table is larger than the limit of {MAX_BYTES // 10**6} MB", path)
    text = unicodedata.normalize("NFC", _UNPRINTABLE.sub("", read_text(path)))
    delimiter, header_line, header = _find_header(text, required, path)
    named = [index for index, name in enumerate(header) if name]
    if len(named) > MAX_COLUMNS:
        raise InputError(f"there are more columns than the limit of {MAX_COLUMNS:,}", path, header_line)
    width = len(header)
    lines: list[int] = []
    rows: list[Sequence[str]] = []
    for line, row in _records(text, delimiter, path):
        if line <= header_line:
            continue
        if len(row) < width:
            row += [""] * (width - len(row))
        elif len(row) > width and "".join(row[width:]).strip():
            cause = f"this row has {len(row)} cells and the header has {width}"
            raise InputError(f"{cause}; put quotes around a value that contains {delimiter!r}", path, line)
        # Tables that were pasted together repeat their header.
        repeated = row[named[0]].strip().lower() == header[named[0]] and [*map(fold, row[:width])] == header
        cells = row if len(named) == len(row) else [row[index] for index in named]
        if not repeated and "".join(cells).strip():
            lines.append(line)
            rows.append(tuple(cells))
            if len(rows) > MAX_ROWS:
                raise InputError(f"the table has more rows than the limit of {MAX_ROWS:,}", path)
    while rows and _is_footer(rows[-1]):
        del rows[-1], lines[-1]
    if not rows:
        raise InputError("there are no rows under the header", path, header_line)
    return Table(path, tuple(header[index] for index in named), lines, rows)


def _is_footer(row: Sequence[str]) -> bool:
    """Whether a last row is a spreadsheet's totals, or the fence that closes a pasted table."""
    label, *rest = (fold(cell) for cell in row if cell.strip())
    return label.rstrip(" :") in _FOOTERS and all(map(parse_number, rest))


def _records(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line on which it starts."""
    source = io.StringIO(text).readlines()
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for row in reader:
            if reader.line_num > start + 1:
                # A cell may span lines, but a stray quote must not swallow the rows below it.
                spanned = (re.sub('" +', '"', part) for part in source[start : reader.line_num])
                next(csv.reader(spanned, reader.dialect, strict=True))
            yield start + 1, row
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"a quote is not closed, or a cell is too long ({error})", path, start + 1) from None


def _find_header(text: str, required: Sequence[str], path: Path) -> tuple[str, int, list[str]]:
    """The delimiter, line and folded cells of the header."""
    top = "".join(islice(io.StringIO(text[:1_000_000]), HEADER_WITHIN_ROWS))
    best: tuple[tuple[int, int], str, int, list[str]] = (0, 0), ",", 0, []
    for delimiter in DELIMITERS:
        try:
            for line, row in _records(top, delimiter, path):
                header = [fold(cell) for cell in row]
                names = [name for name in header if name]
                fit = sum(bool(_find(column, names)) for column in required), len(names)
                if fit > best[0]:
                    best = fit, delimiter, line, header
                if required and fit[0] == len(required) and len(names) > 1:
                    break
        except InputError:
            continue  # Quotes need not balance under the wrong delimiter, or where `top` is cut off.
    _, delimiter, line, header = best
    if not header:
        raise InputError("there is no table in this file", path)
    if missing := [repr(column) for column in required if not _find(column, header)]:
        found = ", ".join(name for name in header if name)[:300]
        raise InputError(f"the header lacks the column {' and '.join(missing)}; it has {found}", path, line)
    return delimiter, line, header


def _find(column: str, headers: Sequence[str]) -> list[int]:
    """The headers that are this column: exactly, or else apart from punctuation and a unit in brackets."""

    def loosely(name: str) -> str:
        return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", name[:200])

    wanted = fold(column)
    exact = [index for index, name in enumerate(headers) if name == wanted]
    loose = loosely(wanted)
    return exact or [index for index, name in enumerate(headers) if loose and loosely(name) == loose]


def _filled(texts: Sequence[str]) -> Counter[str]:
    """How often each cell occurs, leaving out those that stand for no value."""
    return Counter({text: count for text, count in Counter(texts).items() if fold(text) not in BLANKS})
