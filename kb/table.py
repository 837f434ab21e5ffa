"""Tables as people really save them: the one reader behind `--kb`, `new` and `chat`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

from dqchat.kb.errors import InputError
from dqchat.kb.parsing.formats import TOP_ROWS, Sheet, read_content, sheets_in
from dqchat.kb.parsing.numbers import parse_number
from dqchat.kb.parsing.rows import Rows, tidy
from dqchat.kb.text import fold

MAX_ROWS = 500_000
MAX_COLUMNS = 1_000

_RULE = re.compile(r"[\s:+]*([-=─:]{3}[-=─\s:+]*|```\w*)")  # under a header, or around a pasted table

Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """A table's rows, read by column. "sea_view" names the column "Sea view", and "price" "Price (€)"."""

    path: Path
    columns: tuple[str, ...]
    """The headers. Columns without one are left out."""
    lines: Sequence[int]
    """The line of the file on which each row starts."""
    rows: Sequence[Sequence[str]]
    header_line: int | None = None
    sheet: str = ""
    delimiter: str = ""
    notes: Sequence[str] = ()
    """What was left out."""
    currency: str = ""
    """In which a workbook shows its numbers."""

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return bool(self._find(column))

    def header(self, column: str) -> str:
        """The one of `columns` that this name stands for, or "" if none."""
        return next((self.columns[index] for index in self._find(column)), "")

    def require(self, columns: Sequence[str]) -> None:
        if missing := [repr(column) for column in columns if column not in self]:
            cause = (
                f"the header lacks the column {' and '.join(missing)}; it has {', '.join(self.columns)[:300]}"
            )
            raise InputError(cause, self.path, self.header_line)

    def texts(self, column: str) -> list[str]:
        """Each row's cell, with single spaces; "" where it is empty."""
        self.require([column])
        found = self._find(column)
        first, *others = ([" ".join(row[index].split()) for row in self.rows] for index in found)
        if any(other != first for other in others):
            raise InputError(f"{len(found)} columns are called {column!r}; rename all but one", self.path)
        return first

    def fault(self, column: str, text: str, fault: str) -> InputError:
        """What is wrong with a cell, and the first line that has it."""
        line = self.lines[self.texts(column).index(text)]
        return InputError(f"{text[:60]!r} in the column {column!r} {fault}", self.path, line)

    @cached_property
    def _places(self) -> tuple[dict[str, list[int]], ...]:
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for index, header in enumerate(self.columns):
            exact.setdefault(fold(header), []).append(index)
            loose.setdefault(loosely(header), []).append(index)
        return exact, loose

    def _find(self, column: str) -> list[int]:
        exact, loose = self._places
        return exact.get(fold(column)) or loose.get(loosely(column) or "?", [])


def loosely(header: str) -> str:
    """A header without its case, its punctuation and a unit in brackets."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", fold(header[:200]))


def split_sheet(path: Path) -> tuple[Path, str]:
    """The file and the sheet that "stock.xlsx#Cars" names."""
    file, _, sheet = path.name.rpartition("#")
    return (path.with_name(file), sheet) if file.strip(".") and not path.exists() else (path, "")


def read_table(
    path: Path, expected: Sequence[str] = (), sheet: str = "", content: bytes | None = None
) -> Table:
    """Read a table of any format. The `expected` columns help to find its sheet and its header."""
    path, named = split_sheet(path)
    sheets = sheets_in(read_content(path) if content is None else content, path)
    chosen = _choose(sheets, sheet or named, expected, path)
    records = (record for record in chosen.records() if "".join(record[1]).strip())
    top = list(islice(records, TOP_ROWS))
    if not top:
        raise InputError("there is no table in this file", path)
    place = _naming(top, expected) if chosen.delimiter or top[0][0] else 0
    place = _widest(top) if place is None else place
    header_line, header = top[place][0], [" ".join(cell.split()) for cell in top[place][1]]
    kept = [index for index, name in enumerate(header) if name]
    if len(kept) > MAX_COLUMNS:
        raise InputError(f"there are more columns than the limit of {MAX_COLUMNS:,}", path, header_line)
    if len(kept) == 1 and re.search(r"\S([\t;,|]|  +)\S.*([\t;,|]|  +)\S", top[place][1][kept[0]][:500]):
        cause = "all the columns stand in one cell; put commas between them, and no quotes around a line"
        raise InputError(cause, path, header_line)

    rows: Rows = {}
    width, first = len(header), header[kept[0]].lower()
    unnamed = {index: False for index, name in enumerate(header) if not name}  # and whether it holds anything
    for line, row in chain(top[place + 1 :], records):
        if len(row) > width and "".join(row[width:]).strip():
            cause = f"this row has {len(row)} cells and the header has {width}"
            raise InputError(
                f"{cause}; put quotes around a value that contains {chosen.delimiter!r}", path, line
            )
        row += [""] * (width - len(row))
        cells = row if len(kept) == len(row) else [row[index] for index in kept]
        joined = "".join(cells).strip()
        for index in unnamed:
            unnamed[index] |= bool(row[index].strip())
        # Tables that were pasted together repeat their header.
        repeated = cells[0].strip().lower() == first and [*map(fold, row[:width])] == [*map(fold, header)]
        if joined and not repeated and not _RULE.fullmatch(joined):
            rows[line] = tuple(cells)
            if len(rows) > MAX_ROWS:
                raise InputError(f"the table has more rows than the limit of {MAX_ROWS:,}", path)
    headers = [header[index] for index in kept]
    columns, rows, remarks = tidy(headers, rows, is_sheet=header_line > 0) if rows else ((), rows, [])
    if not rows:
        raise InputError("there are no rows under the header", path, header_line or None)
    notes = [f"{path}, line {line}: {remark}" for line, remark in remarks]
    notes += [
        f"{path}: column {n + 1} has no header, and is not used" for n, filled in unnamed.items() if filled
    ]
    lines, body = list(rows), list(rows.values())
    return Table(
        path, columns, lines, body, header_line or None, chosen.name, chosen.delimiter, notes, chosen.currency
    )


def _choose(sheets: Sequence[Sheet], name: str, expected: Sequence[str], path: Path) -> Sheet:
    """The sheet that was named, or else the only one that can be meant."""
    if name:
        fitting = [sheet for sheet in sheets if fold(sheet.name) == fold(name)]
    elif len(fitting := list(sheets)) > 1:
        tops = [(sheet, list(islice(sheet.records(), TOP_ROWS))) for sheet in sheets]
        fitting = [sheet for sheet, top in tops if _naming(top, expected) is not None]
        fitting = fitting or [
            sheet for sheet, top in tops if sum(sum(map(bool, row)) > 1 for _, row in top) > 1
        ]
    if len(fitting) == 1:
        return fitting[0]
    if not (names := [sheet.name for sheet in sheets if sheet.name]):
        raise InputError(f"this file has no sheet or table {name and repr(name)}".strip(), path)
    cause = f"there is no sheet or table {name!r}" if name else "there are several sheets or tables"
    raise InputError(f"{cause}; name one of {', '.join(names)[:300]}, as in '{path.name}#{names[0]}'", path)


def _naming(top: Sequence[Record], expected: Sequence[str]) -> int | None:
    """The place of the first row that names all the expected columns, and is no mere title."""
    wanted = set(map(loosely, expected))
    named = ({loosely(cell) for cell in row if cell} for _, row in top)
    return next((n for n, names in enumerate(named) if wanted and wanted <= names and len(names) > 1), None)


def _widest(top: Sequence[Record]) -> int:
    """The place of the first row that is as wide as the table. Those above it are titles."""
    filled = [[index for index, cell in enumerate(row) if cell.strip()] for _, row in top]
    wide = [cells for cells in filled if len(cells) > 1] or filled
    lower = wide[len(wide) // 2 :]
    reach, count = median_low(cells[-1] for cells in lower), median_low(map(len, lower))
    # A header may stop short of a last column of remarks, but then it is all words.
    wordy = [
        len(cells) > 2 and not any(map(parse_number, row))
        for cells, (_, row) in zip(filled, top, strict=True)
    ]
    return next(
        n for n, cells in enumerate(filled) if cells[-1] >= reach - wordy[n] and 2 * len(cells) > count
    )
