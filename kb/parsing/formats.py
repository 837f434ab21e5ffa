"""The file formats of tables. Each gives rows of text, with the line on which each row starts."""

import csv
import io
import json
import re
import sqlite3
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dqchat.kb.errors import InputError
from dqchat.kb.files import decode, read_bytes
from dqchat.kb.parsing.numbers import MONEY, parse_measure
from dqchat.kb.query import plain

MAX_BYTES = 100_000_000
MAX_SHEET_BYTES = 1_000_000_000  # of a workbook, unpacked
TOP_ROWS = 100  # the rows that show the delimiter, and among which the header stands

_DELIMITERS = "\t;,|"
_SQLITE, _ZIP, _XLS = b"SQLite format 3\0", b"PK\3\4", b"\xd0\xcf\x11\xe0"
# Colour codes, control characters other than white space, and invisible marks that hide or reorder text.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff]"
)
_REMARK = re.compile(r"^ *(```|#|//).*", re.MULTILINE)  # among lines of JSON

Records = Iterator[tuple[int, list[str]]]


class Sheet(NamedTuple):
    name: str
    records: Callable[[], Records]
    delimiter: str = ""
    currency: str = ""  # in which a workbook shows its numbers, if it has just one


def read_content(path: Path) -> bytes:
    """A table's bytes, read once so that it may be a pipe. Of a database, they are a consistent snapshot."""
    content = read_bytes(path, MAX_BYTES)
    if not (content.startswith(_SQLITE) and path.is_file()):
        return content
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            return database.serialize()
    except sqlite3.Error as error:
        raise InputError(f"cannot read it: {error}", path) from None


def sheets_in(content: bytes, path: Path) -> list[Sheet]:
    """The tables in a file. Its content shows the format, whatever its name."""
    if not content:
        raise InputError("there is no table in this file", path)
    if content.startswith(_SQLITE):
        return _database(content, path)
    if content.startswith((_ZIP, _XLS)):
        return _workbook(content, path)
    text = decode(content)
    if text.startswith("%PDF") or len(re.findall("[\x01-\x08]", text[:1_000])) > 4:
        raise InputError("this is not a table: give CSV, TSV, xlsx, ods, JSON Lines or SQLite", path)
    lines = io.StringIO(_printable(text)).readlines()
    if re.match(r'[\s\[]*\{\s*"', _REMARK.sub("", "".join(lines[:TOP_ROWS]))):
        return [Sheet("", partial(_json_records, [_REMARK.sub("", line) for line in lines], path))]
    delimiter = max(_DELIMITERS, key=partial(_regularity, lines, path))
    return [Sheet("", partial(_delimited_records, lines, path, delimiter), delimiter)]


def _printable(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


def _delimited_records(lines: list[str], path: Path, delimiter: str) -> Records:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for row in reader:
            if reader.line_num > start + 1:
                # A cell may span lines, but a stray quote must not swallow the rows below it.
                spanned = (re.sub('" +', '"', part) for part in lines[start : reader.line_num])
                next(csv.reader(spanned, reader.dialect, strict=True))
            yield start + 1, row
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"a quote is not closed, or a cell is too long ({error})", path, start + 1) from None


def _regularity(lines: list[str], path: Path, delimiter: str) -> tuple[int, int]:
    """How many of the top rows a delimiter splits, and splits alike; and into how many cells."""
    widths: Counter[int] = Counter()
    with suppress(InputError):  # quotes need not balance under the wrong delimiter
        for _, row in islice(_delimited_records(lines, path, delimiter), TOP_ROWS):
            widths[len(row)] += len(row) > 1
    return max(((widths.total() + rows, width) for width, rows in widths.items()), default=(0, 0))


def _json_records(lines: list[str], path: Path) -> Records:
    """An object on each line, or one array of objects, perhaps in a wrapper. Their keys make the header."""
    with suppress(ValueError, AttributeError, RecursionError):
        wrapper = json.loads("".join(lines)).values() if "[" in "".join(lines[:TOP_ROWS]) else ()
        (array,) = (part for part in wrapper if isinstance(part, list) and part and isinstance(part[0], dict))
        lines = [json.dumps(array)]
    is_array = next(filter(str.strip, lines)).lstrip().startswith("[")
    rows: list[tuple[int, dict[str, str]]] = []
    for line, text in enumerate(["".join(lines)] if is_array else lines, 1):
        try:
            items = json.loads(text) if is_array else [json.loads(text)] if text.strip() else []
            rows += [(line + place, dict(_flattened(item))) for place, item in enumerate(items)]
        except (ValueError, AttributeError, RecursionError) as error:
            cause = getattr(error, "msg", "it must have keys and values")
            raise InputError(f"this is not a row of JSON: {cause}", path, line) from None
    header = list(dict.fromkeys(key for _, row in rows for key in row))
    yield 0, header
    for line, row in rows:
        yield line, [row.get(key, "") for key in header]


def _flattened(item: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield _printable(prefix + key), _text(value)


def _workbook(content: bytes, path: Path) -> list[Sheet]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def records(name: str) -> Records:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
            rows = sheet.to_python(skip_empty_area=False)
        except CalamineError as error:
            raise InputError(f"cannot read the sheet {name!r}: {error}", path) from None
        # A cell that is merged down over several rows holds for each of them.
        for (top, left), (bottom, _) in (sheet.merged_cell_ranges or []) if knows_merges else []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return enumerate(([*map(_text, row)] for row in rows), 1)

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(_ZIP) else []
        if sum(part.file_size for part in parts) > MAX_SHEET_BYTES:
            raise InputError(f"unpacked, it is larger than the limit of {MAX_SHEET_BYTES // 10**6} MB", path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        currency = _shown_currency(content) if parts else ""
    except (CalamineError, zipfile.BadZipFile, ValueError, NotImplementedError, zlib.error) as error:
        raise InputError(f"this is not a workbook, or it is damaged or locked: {error}", path) from None
    knows_merges = all(part.filename != "content.xml" for part in parts)  # the library does not, in ods
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    return [Sheet(name, partial(records, name), currency=currency) for name in shown]


def _shown_currency(content: bytes) -> str:
    """A workbook keeps the sign in a cell's format, which the library does not read."""
    import html
    import zipfile

    with zipfile.ZipFile(io.BytesIO(content)) as book:
        ods, xlsx = (book.read(n) if n in book.namelist() else b"" for n in ("content.xml", "xl/styles.xml"))
    used = set(re.findall(rb'numFmtId="(\d+)"', xlsx.partition(b"<cellXfs")[2].partition(b"</cellXfs")[0]))
    formats = re.findall(rb'<numFmt numFmtId="(\d+)" formatCode="([^"]*)"', xlsx)
    codes = [*(code for n, code in formats if n in used), *{*re.findall(rb'office:currency="(\w+)"', ods)}]
    # In "[$£-809]" and "[$-409]", the dollar only introduces a locale.
    text = html.unescape(b" ".join(codes).decode(errors="replace")).replace("[$", " ")
    signs = {
        parse_measure(word.lower()).currency for word in re.findall(rf"[A-Za-z]*[{MONEY}]|[A-Za-z]+", text)
    } - {""}
    return signs.pop() if len(signs) == 1 else ""


def _database(content: bytes, path: Path) -> list[Sheet]:
    """A database's tables. Views are left out, because they are programs."""

    def run(statement: str) -> Records:
        try:
            with closing(sqlite3.connect(":memory:")) as database:
                # Bytes 18 and 19 would ask for a write-ahead log, which memory cannot have.
                database.deserialize(content[:18] + b"\1\1" + content[20:])
                cursor = database.execute(statement)
                yield 0, [_printable(column[0]) for column in cursor.description]
                yield from enumerate(([*map(_text, row)] for row in cursor), 1)
        except (sqlite3.Error, ValueError) as error:
            raise InputError(f"cannot read this database: {error}", path) from None

    listed = run("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    quoted = {name: '"' + name.replace('"', '""') + '"' for line, (name,) in listed if line}
    return [Sheet(name, partial(run, f"SELECT * FROM {table}")) for name, table in quoted.items()]


def _text(value: object) -> str:
    """A typed cell as it would be written, in a form that reads in one way only."""
    match value:
        case str():
            return _printable(value)
        case None | bytes():
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", str(plain(float(f"{value:.15g}"))))
        case list():
            return "; ".join(map(_text, value))
        case timedelta():
            return f"{value.total_seconds() // 3600:02.0f}:{value.total_seconds() % 3600 // 60:02.0f}"
        case datetime() | time():
            return re.sub(r"(\d\d:\d\d):00$", r"\1", str(value))
    return _printable(str(value))
