"""A grid of experiments whose cells are saved as they finish, and its means over seeds."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from dqchat.engine.experiments.intervals import mean_and_margin
from dqchat.engine.experiments.tables import ResultTable
from dqchat.engine.experiments.workers import on_cluster, on_this_machine
from dqchat.kb.errors import InputError
from dqchat.kb.files import append_durably, read_text, write_atomically

HEADER = {"kind": "dqchat sweep", "format": 1}

Record = dict[str, Any]


class Cell(msgspec.Struct):
    settings: dict[str, str | bool | int | float]  # what the table shows; cells that share them are averaged
    seed: int
    fingerprint: str  # of all else that decides the result, such as the data

    @property
    def key(self) -> bytes:
        return msgspec.json.encode(self, order="sorted")


class Grid(msgspec.Struct, tag="grid"):
    """A line of the sweep file that says what was asked for."""

    title: str
    measures: list[str]  # the keys of a record to average
    cells: list[Cell]
    notes: list[str]


class _Finished(msgspec.Struct, tag="cell"):
    cell: Cell
    records: list[Record]  # one for each split


@dataclass(frozen=True, slots=True)
class Sweep:
    grid: Grid
    works: Sequence[Callable[[], list[Record]]]  # one for each cell; they must pickle


def run_sweep(
    sweep: Sweep,
    path: Path,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> ResultTable:
    """Run the cells that the file at `path` lacks, adding each to it at once."""
    cells = sweep.grid.cells
    lines = _read(path) if path.exists() else []
    if [line for line in lines if isinstance(line, Grid)][-1:] != [sweep.grid]:
        lines.append(sweep.grid)
    # Rewriting also drops a line that a crash cut short.
    write_atomically(path, b"".join(msgspec.json.encode(line) + b"\n" for line in [HEADER, *lines]))
    finished = {line.cell.key for line in lines if isinstance(line, _Finished)}
    left = {number: sweep.works[number] for number, cell in enumerate(cells) if cell.key not in finished}
    done = len(cells) - len(left)
    on_progress(done, len(cells))
    if left:
        with closing(on_cluster(left, scheduler) if scheduler else on_this_machine(left, jobs)) as results:
            for count, (number, records) in enumerate(results, start=done + 1):
                append_durably(path, msgspec.json.encode(_Finished(cells[number], records)) + b"\n")
                on_progress(count, len(cells))
    return load_sweep(path)


def load_sweep(path: Path) -> ResultTable:
    """The means of the grid that was last asked for in a sweep file, as far as it got."""
    lines = _read(path)
    grids = [line for line in lines if isinstance(line, Grid)]
    if not grids or not grids[-1].cells:
        raise InputError("this sweep has no cells", path)
    finished = {line.cell.key: line.records for line in lines if isinstance(line, _Finished)}
    try:
        return _table(grids[-1], finished)
    except (KeyError, TypeError, OverflowError) as error:
        raise InputError(f"this sweep is damaged: a result lacks a number ({error})", path) from None


def _table(grid: Grid, finished: dict[bytes, list[Record]]) -> ResultTable:
    groups: dict[bytes, tuple[Record, list[Record]]] = {}
    for cell in grid.cells:
        for record in finished.get(cell.key, []):
            settings = cell.settings | {key: record[key] for key in ["oov"] if key in record}
            groups.setdefault(msgspec.json.encode(settings), (settings, []))[1].append(record)
    fullest_first = sorted((settings for settings, _ in groups.values()), key=len, reverse=True)
    names = list(dict.fromkeys(name for settings in fullest_first for name in settings))
    rows, summaries = [], []
    for settings, records in groups.values():
        summary = {**settings, "seeds": len(records)}
        row = [*(_shown(settings.get(name, "")) for name in names), str(len(records))]
        for measure in grid.measures:
            mean, margin = mean_and_margin([record[measure] for record in records])
            summary |= {
                measure: mean,
                f"{measure}_ci": None if margin is None else [mean - margin, mean + margin],
            }
            row.append(f"{mean:.2f}" + ("" if margin is None else f" ± {margin:.2f}"))
        rows.append(row)
        summaries.append(summary | {"runs": records})
    notes = ["Means over seeds, with Student's 95% interval where there are several.", *grid.notes]
    if missing := sum(cell.key not in finished for cell in grid.cells):
        notes.append(f"Unfinished: {missing} of {len(grid.cells)} cells. Run the same sweep again to resume.")
    columns = [name.replace("_", " ") for name in (*names, "seeds", *grid.measures)]
    return ResultTable(grid.title, columns, rows, notes, summaries)


def _shown(setting: object) -> str:
    return ("yes" if setting else "no") if isinstance(setting, bool) else str(setting)


def _read(path: Path) -> list[Grid | _Finished]:
    """The lines under the header, without a last one that a crash cut short."""
    first, *rest = read_text(path).split("\n")
    try:
        header = json.loads(first)
    except (ValueError, RecursionError):
        header = None
    if header != HEADER:
        raise InputError(f"this is not a dqchat sweep of format {HEADER['format']}", path)
    lines: list[Grid | _Finished] = []
    for number, text in enumerate(rest, start=2):
        try:
            if text.strip():
                lines.append(msgspec.json.decode(text, type=Grid | _Finished))
        except (msgspec.DecodeError, RecursionError) as error:
            if number <= len(rest):
                raise InputError(f"this line is damaged: {error}", path, number) from None
    return lines
