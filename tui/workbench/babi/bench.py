"""The bAbI workbench: the table of models and tasks, which a rival joins as a column."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult

from dqchat.engine.restaurant.babi.comparison import Plan, runs_of
from dqchat.engine.restaurant.babi.layouts import COLUMNS, Cell
from dqchat.engine.restaurant.babi.predictions import export_predictions
from dqchat.engine.restaurant.babi.published import Accuracy
from dqchat.engine.restaurant.experiments import Record, Result
from dqchat.engine.restaurant.runs import Run
from dqchat.kb.errors import InputError
from dqchat.tui.job import Monitor, Working
from dqchat.tui.workbench.babi.confusion import ConfusionTab
from dqchat.tui.workbench.babi.dialog import DialogScreen
from dqchat.tui.workbench.babi.mistakes import scored_of
from dqchat.tui.workbench.bench import Bench, Spot
from dqchat.tui.workbench.stepper import Stepper, Walk
from dqchat.tui.workbench.training import NETWORK_CHARTS, LiveCurves, network_observer

RESULTS_KEPT = 10  # the others are scored again when they are opened


def _spot(cell: Cell) -> Spot:
    """Its name has the settings that tell it from other runs of its model."""
    run = cell.run
    usual = Run(run.corpus, run.task, run.model, run.rdl)
    settings = [
        f"{setting} {getattr(run, setting)}"
        for setting in ("recipe", "hops", "dim")
        if run.network and not run.checkpoint and getattr(run, setting) != getattr(usual, setting)
    ]
    remark = f" ({', '.join(settings)})" if settings else ""
    return Spot(f"task {run.task}{' OOV' * cell.oov}", run.label + remark)


class BabiBench(Bench[Result]):
    CASE = "response"
    LINES: ClassVar[tuple[int, int]] = 2, 3
    RIVALS = "a checkpoint, a file of predictions or FILE.py:NAME"
    EXPORT_HINT = "Write this tab as .csv or .md, or the selected run's predictions and attention as .jsonl."

    def __init__(self, plan: Plan) -> None:
        table, places = plan.table({})
        if estimate := plan.estimate():
            table = replace(table, notes=[estimate])
        super().__init__("bAbI workbench", [ConfusionTab(self)], table)
        self._plan = plan
        self._places = {place: _spot(cell) for place, cell in places.items()}
        self._cells = {_spot(cell): cell for cell in plan.cells}  # with the rivals that have been offered
        self._records: dict[Cell, Record] = {}
        self._curves = LiveCurves(self.job.monitor, NETWORK_CHARTS)
        if len(names := list(dict.fromkeys(spot.name for spot in self._cells))) == 2:
            self.pair = names

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._curves

    def perform(self, monitor: Monitor) -> None:
        for number, cell in enumerate(self._plan.cells, 1):
            self._records[cell] = self._score(cell, monitor, f"{number} of {len(self._plan.cells)}: ").record
            monitor.points = []
            self.table, _ = self._plan.table(self._records)

    def _score(self, cell: Cell, monitor: Monitor, prefix: str = "") -> Result:
        spot, result = _spot(cell), self._plan.evaluate(cell, network_observer(monitor, prefix))
        self.runs = dict([*self.runs.items(), (spot, result)][-RESULTS_KEPT:])
        self.scored[spot] = scored_of(spot.name, result)
        return result

    def catch_up(self) -> None:
        super().catch_up()
        self._curves.display = bool(self.job.monitor.points) and not self.has_class("-browsing")
        self.set_class(self._curves.display, "-training")

    def selected(self) -> Spot | None:
        row, column = self.grid.cursor_coordinate
        in_row = (spot for place, spot in self._places.items() if place[0] == row)
        return self._places.get((row, column)) or (None if self._plan.all_models else next(in_row, None))

    def rivals(self, own: Spot) -> dict[str, str]:
        run, oov = self._cells[own]
        offers = {}
        for system in COLUMNS.values():
            try:
                cell = Cell(Run(run.corpus, run.task, *system, run.seed), oov)
                remark = ", to be trained first (minutes)" * cell.run.needs_training
            except InputError:  # this corpus cannot train it
                continue
            self._cells.setdefault(spot := _spot(cell), cell)
            offers[spot.name] = remark
        return offers

    def score_rival(self, own: Spot, name: str, monitor: Monitor) -> str:
        run, oov = self._cells[own]
        cell = self._cells.get(Spot(own.ground, name)) or Cell(
            runs_of([name], run.corpus, run.task, {"seed": run.seed})[0], oov
        )
        if (spot := _spot(cell)) not in self.scored:
            self._cells[spot] = cell
            self._add_to_table(spot, self._score(cell, monitor).record)
        return spot.name

    def _add_to_table(self, spot: Spot, record: Record) -> None:
        """In a column of the rival's name, on the first row of its task."""
        assert self.table
        columns, rows = list(self.table.columns), [list(row) for row in self.table.rows]
        if spot.name not in columns:
            columns, rows = [*columns, spot.name], [[*row, ""] for row in rows]
        row = min(row for (row, _), other in self._places.items() if other.ground == spot.ground)
        column = columns.index(spot.name)
        rows[row][column] = str(Accuracy(record["per_response"], record["per_dialog"]))
        self._places = self._places | {(row, column): spot}
        self.table = replace(self.table, columns=columns, rows=rows, records=[*self.table.records, record])

    async def recall(self, spot: Spot) -> Result | None:
        if spot not in self.runs and self.is_free():
            await self.app.push_screen_wait(Working("Opening", partial(self._score, self._cells[spot])))
        return self.runs.get(spot)

    def dialog_screen(self, runs: dict[Spot, Result], walk: Walk) -> Stepper:
        return DialogScreen(runs, walk, self.is_free)

    def export(self, path: Path) -> Callable[[], Any] | None:
        if path.suffix.lower() != ".jsonl":
            return super().export(path)
        if not self.sides:
            raise InputError("select a figure first: predictions are exported one run at a time")
        return partial(self._export_predictions, self.sides[0], path)

    @work
    async def _export_predictions(self, spot: Spot, path: Path) -> None:
        def write(result: Result, monitor: Monitor) -> bool:
            export_predictions(result, path, observer=network_observer(monitor))
            return True

        if result := await self.recall(spot):
            exporting = Working("Exporting", partial(write, result))
            if await self.app.push_screen_wait(exporting):
                self.app.tell(f"Saved to {path}")
