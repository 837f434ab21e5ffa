"""The bAbI workbench: the table, and under it the mistakes behind the selected figure."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from dqchat.engine.restaurant.babi.comparison import Plan
from dqchat.engine.restaurant.babi.layouts import Cell
from dqchat.engine.restaurant.babi.predictions import export_predictions
from dqchat.engine.restaurant.entities import PLACEHOLDER
from dqchat.engine.restaurant.episodes import Choice
from dqchat.engine.restaurant.experiments import Record, Result
from dqchat.kb.errors import InputError
from dqchat.tui.chat.panes.attention import tinted
from dqchat.tui.drawing import BAD, GOOD, MUTED, plain
from dqchat.tui.job import Monitor, Working
from dqchat.tui.menu import Menu
from dqchat.tui.text import counted
from dqchat.tui.workbench.babi_dialog import DialogScreen, Place
from dqchat.tui.workbench.report import ReportScreen
from dqchat.tui.workbench.training import NETWORK_CHARTS, LiveCurves, network_observer

RESULTS_KEPT = 10  # the others are scored again when they are opened


@dataclass(frozen=True, slots=True)
class Group:
    """The responses where one template was expected and another chosen; or, with neither, all dialogs."""

    places: list[Place]
    expected: str = ""
    chosen: str = ""


def group_mistakes(result: Result) -> list[Group]:
    """The commonest mistake first, and last a group that holds every dialog."""
    places = defaultdict(list)
    for dialog, answers in enumerate(result.marks.answers):
        if all(answer.right for answer in answers):
            continue
        for response, (_, decision) in enumerate(result.decisions(dialog)):
            if not answers[response].right:
                text = result.exams[dialog].questions[response].expected[0]
                expected = _pattern(decision.right[0]) if decision.right else text
                places[expected, _pattern(answers[response].choice)].append(Place(dialog, response))
    groups = sorted((Group(found, *pair) for pair, found in places.items()), key=lambda g: -len(g.places))
    return [*groups, Group([Place(dialog, 0) for dialog in range(len(result.exams))])]


def _pattern(choice: Choice) -> str:
    """A template stands for all its indices."""
    return PLACEHOLDER.sub(r"[\1-n]", str(choice))


def _describe(group: Group) -> list[Content]:
    count = plain(f"{len(group.places):>6,} ", "bold")
    if not group.chosen:
        return [count + plain("All dialogs"), plain("       right or wrong, from the first", MUTED)]
    chosen = (
        tinted(group.chosen) if group.chosen != group.expected else plain("the same, with other entities")
    )
    return [
        count + plain("✓ expected ", GOOD) + tinted(group.expected),
        plain("       ✗ chose    ", BAD) + chosen,
    ]


class BabiBench(ReportScreen):
    KEYS: ClassVar[dict[str, str]] = {
        "Arrows": "Select a figure, and see its mistakes by expected and chosen template",
        "Enter": "Go from the figure to its mistakes, and from a mistake to its dialogs",
        "Esc": "Back to the table",
    }
    EXPORT_HINT = "Write the table as .csv or .md, or the selected run's predictions and attention as .jsonl."
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "app.focus('grid')", show=False)]

    def __init__(self, plan: Plan) -> None:
        table, self._cells = plan.table({})
        if estimate := plan.estimate():
            table = replace(table, notes=[estimate])
        super().__init__("bAbI workbench", table)
        self._plan = plan
        self._groups: dict[Cell, list[Group]] = {}
        self._results: dict[Cell, Result] = {}
        self._mistakes: Menu[Group] = Menu(
            "Mistakes", "Select a figure that has been scored.", _describe, id="mistakes", lines_each=2
        )
        self._curves = LiveCurves(self.job.monitor, NETWORK_CHARTS)

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._mistakes
        yield self._curves

    def perform(self, monitor: Monitor) -> None:
        records: dict[Cell, Record] = {}
        for number, cell in enumerate(self._plan.cells, 1):
            result = self._plan.evaluate(
                cell, network_observer(monitor, f"{number} of {len(self._plan.cells)}: ")
            )
            monitor.points = []
            records[cell], self._groups[cell] = result.record, group_mistakes(result)
            self._keep(cell, result)
            self.table, _ = self._plan.table(records)

    def _keep(self, cell: Cell, result: Result) -> None:
        self._results = dict([*self._results.items(), (cell, result)][-RESULTS_KEPT:])

    def catch_up(self) -> None:
        super().catch_up()
        # A small screen has room for the curves or for the mistakes.
        self._curves.display = bool(self.job.monitor.points) and self.focused is not self._mistakes
        self._mistakes.display = not self._curves.display or self.has_class("-tall")

    @property
    def _selected(self) -> Cell | None:
        row, column = self.grid.cursor_coordinate
        in_row = [cell for (its_row, _), cell in self._cells.items() if its_row == row]
        return in_row[0] if len(in_row) == 1 else self._cells.get((row, column))

    def table_changed(self) -> None:
        cell = self._selected
        groups = self._groups.get(cell, []) if cell else []
        if groups is not self._mistakes.items:
            wrong = sum(len(group.places) for group in groups[:-1])
            note = (
                f"{cell.run.label}: {counted(wrong, 'wrong response')} · Enter opens"
                if cell and groups
                else ""
            )
            self._mistakes.offer(groups, note)

    def on_data_table_cell_highlighted(self) -> None:
        self.table_changed()

    def on_data_table_cell_selected(self) -> None:
        if self._mistakes.items:
            self._mistakes.display = True
            self.set_focus(self._mistakes)

    @work
    async def on_menu_chosen(self) -> None:
        group = self._mistakes.current
        if group and (result := await self._selected_result()):
            rivals = [cell.run for cell in self._plan.cells if cell.run.task == result.run.task]
            self.app.push_screen(DialogScreen(result, group.places, rivals, self._is_free))

    def _is_free(self) -> bool:
        """Building a second network would draw on the random state that a training run depends on."""
        if not self.finished:
            self.app.tell("This needs another network, and so has to wait until the table is complete.")
        return self.finished

    async def _selected_result(self) -> Result | None:
        cell = self._selected
        if cell and cell not in self._results and self._is_free():
            scoring = Working("Opening", lambda monitor: self._plan.evaluate(cell, network_observer(monitor)))
            if result := await self.app.push_screen_wait(scoring):
                self._keep(cell, result)
        return self._results.get(cell) if cell else None

    def export(self, path: Path) -> Callable[[], Any] | None:
        if path.suffix.lower() != ".jsonl":
            return super().export(path)
        if self._selected not in self._groups:
            raise InputError("select a figure first: predictions are exported one run at a time")
        return partial(self._export_predictions, path)

    @work
    async def _export_predictions(self, path: Path) -> None:
        def write(result: Result, monitor: Monitor) -> bool:
            export_predictions(result, path, observer=network_observer(monitor))
            return True

        result = await self._selected_result()
        if result is None:
            return
        if await self.app.push_screen_wait(Working("Exporting", partial(write, result))):
            self.app.tell(f"Saved to {path}")
