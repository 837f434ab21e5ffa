"""The readers' workbench: each table's score, the misread dialogs behind it, and the reliability curve."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult

from dqchat.engine.experiments.tables import ResultTable
from dqchat.engine.understanding.loading import READERS, load_reader
from dqchat.engine.understanding.scoring import (
    RELIABILITY_EDGES,
    DialogRecord,
    accuracy,
    read_tables,
    reliability,
    score_dialog,
)
from dqchat.tui.job import Monitor
from dqchat.tui.media_table import interval
from dqchat.tui.workbench.bench import Bench, Spot, Tab
from dqchat.tui.workbench.curves import Curves
from dqchat.tui.workbench.mistakes import Mistake, Place, Scored, Tag
from dqchat.tui.workbench.report import Figures
from dqchat.tui.workbench.stepper import Stepper, Walk
from dqchat.tui.workbench.tables.dialog import ReadingScreen, as_labelled, as_read

ALL = "all"

Records = Sequence[DialogRecord]


def mistake_of(number: int, record: DialogRecord) -> Mistake:
    """Placed at the turn from which a column stayed wrong: an error that was mended does not count."""
    column = record.turns[-1].wrong[0]
    start = len(record.turns) - len(list(takewhile(lambda one: column in one.wrong, reversed(record.turns))))
    turn = record.turns[start]
    fault = "another value" if column in turn.held else "missed"
    fault = fault if column in turn.request.query else "read, but never asked for"
    floor, ceiling = RELIABILITY_EDGES[bisect_left(RELIABILITY_EDGES[1:-1], turn.confidence) :][:2]
    tags = (
        Tag("column", column),
        Tag("confidence", f"{floor:.0%} to {ceiling:.0%}"),
        Tag("fault", fault),
        Tag("table", record.table),
        Tag("the turn", "answers a question" if turn.request.asked else "is unprompted"),
    )
    words = turn.request.text, as_labelled(turn, turn.wrong), as_read(turn, turn.wrong)
    return Mistake(Place(number, start), (f"{column}: {fault}",), words, tags)


class ReliabilityTab(Tab):
    """Of the selected figure and its rival."""

    def __init__(self, bench: Bench[Records]) -> None:
        super().__init__("2 Reliability", id="reliability")
        self._bench = bench
        self._curves = Curves("Turns read rightly by the reader's confidence, %", "Nothing is scored yet.")
        self._grid = Figures(id="bins", show_cursor=False)

    def compose(self) -> ComposeResult:
        yield from (self._curves, self._grid)

    def enter(self) -> None:
        curves = {side: reliability(self._bench.runs[side]) for side in self._bench.sides}
        if not curves:
            return
        lines = {
            side.name: [(point["confidence"], point["accuracy"]) for point in points]
            for side, points in curves.items()
        }
        self._curves.show({"as right as it is sure": [(0, 0), (100, 100)], **lines})
        records = [{"reader": side.name, **point} for side, points in curves.items() for point in points]
        self.table = ResultTable(
            f"{next(iter(curves)).ground}: turns up to each dialog's first error",
            ["Reader", "Turns", "Confidence, %", "Right, %"],
            [[str(value) for value in record.values()] for record in records],
            records=records,
        )
        self._grid.show(self.table)
        self._grid.focus()

    def on_data_table_cell_selected(self, event: Figures.CellSelected) -> None:
        event.stop()


class TablesBench(Bench[Records]):
    LINES: ClassVar[tuple[int, int]] = 1, 3
    RIVALS = "a folder of `train reader` or FILE.py:NAME"

    def __init__(self, data: Path, reader: str) -> None:
        super().__init__("reader workbench", [ReliabilityTab(self)])
        self._data = data
        self._readers = list(dict.fromkeys([reader, "exact"]))
        self._rows: list[str] = []
        self.pair = tuple(self._readers)

    def perform(self, monitor: Monitor) -> None:
        self._score(self._readers, monitor)

    def _score(self, names: Sequence[str], monitor: Monitor) -> None:
        """A table at a time, so that the first can be browsed while the rest are read."""
        readers = {name: load_reader(name) for name in names}
        tables = list(read_tables(self._data))
        so_far: dict[str, list[DialogRecord]] = {name: [] for name in names}
        done, total = 0, len(names) * sum(len(dialogs) for _, _, dialogs in tables)
        for table, catalog, dialogs in tables:
            for name, reader in readers.items():
                records = []
                for dialog in dialogs:
                    monitor.report(f"Reading {table} with {name}", (done := done + 1) / total)
                    records.append(score_dialog(reader, table, catalog, dialog))
                self._keep(Spot(table, name), records)
                so_far[name] += records
            self._rows = list(dict.fromkeys([*self._rows, table]))
            self.table = self._tabulate()
        for name, records in so_far.items():
            self._keep(Spot(ALL, name), records)
        self._readers = list(dict.fromkeys([*self._readers, *names]))
        self._rows = list(dict.fromkeys([*self._rows, ALL]))
        self.table = self._tabulate()

    def _keep(self, spot: Spot, records: Records) -> None:
        mistakes: dict[Hashable, Mistake] = {
            number: mistake_of(number, record) for number, record in enumerate(records) if not record.is_right
        }
        self.runs[spot], self.scored[spot] = records, Scored(spot.name, mistakes, len(records), len(records))

    def _tabulate(self) -> ResultTable:
        scores = {table: list(self._records(table)) for table in self._rows}
        rows = [
            [table, *(interval(record, "accuracy", 1) for record in records), f"{records[0]['dialogs']:,}"]
            for table, records in scores.items()
        ]
        return ResultTable(
            "Dialogs whose whole query is right, in percent, with 95% intervals",
            ["Table", *self._readers, "Dialogs"],
            rows,
            records=[record for records in scores.values() for record in records],
        )

    def _records(self, table: str) -> Iterator[dict[str, Any]]:
        source = {"data": str(self._data), "version": version("dqchat")}
        for name in self._readers:
            yield {"table": table, "reader": name, **accuracy(self.runs[Spot(table, name)]), **source}

    def selected(self) -> Spot | None:
        row, column = self.grid.cursor_coordinate
        reader = self._readers[column - 1 if 0 < column <= len(self._readers) else 0]
        return Spot(self._rows[row], reader) if self._rows else None

    def rivals(self, own: Spot) -> dict[str, str]:
        return dict.fromkeys(READERS.names(), "")

    def score_rival(self, own: Spot, name: str, monitor: Monitor) -> str:
        try:
            self._score([name], monitor)
        finally:  # one that failed or was stopped must not pass for scored
            self.scored = {spot: one for spot, one in self.scored.items() if spot.name in self._readers}
        return name

    def dialog_screen(self, runs: dict[Spot, Records], walk: Walk) -> Stepper:
        return ReadingScreen(runs, walk)
