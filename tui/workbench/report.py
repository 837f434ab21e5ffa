"""What every workbench screen starts from: a table of results that fills as the work goes, and its export."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.coordinate import Coordinate
from textual.widgets import DataTable, Footer, Static

from dqchat.engine.experiments.tables import ResultTable
from dqchat.kb.errors import InputError
from dqchat.tui.dialogs import SHARED_KEYS, FilePrompt, help_window
from dqchat.tui.drawing import MUTED, plain, wrap
from dqchat.tui.job import REFRESH_SECONDS, Job, Monitor, ProgressPane, Stopped
from dqchat.tui.pane import Pane
from dqchat.tui.shell import Page, title_line
from dqchat.tui.text import one_line

_INTERVAL_LINK = re.compile(r"(?<=\d) to (?=[-+\d])")


class Figures(DataTable[Text]):
    def show(self, table: ResultTable) -> None:
        """Take new contents, with the cursor where it was."""
        row, column = self.cursor_coordinate
        self.border_title = plain(table.title, "bold")
        self.clear(columns=True)
        self.add_columns(*(Text(one_line(name)) for name in table.columns))
        width = sum(2 + max(map(len, column)) for column in zip(table.columns, *table.rows, strict=True))
        link = "…" if width > self.app.size.width else " to "
        for cells in table.rows:
            # An indented row, such as the paper's figures under ours, is only there to compare with.
            style = "italic dim" * cells[0].startswith(" ")
            self.add_row(*(Text(_INTERVAL_LINK.sub(link, one_line(cell)), style) for cell in cells))
        self.cursor_coordinate = Coordinate(row, column or 1)


class ReportScreen(Page):
    """The work sets `table` from its thread, and the screen catches up a few times a second."""

    AUTO_FOCUS = "Figures"
    KEYS: ClassVar[dict[str, str]] = {}
    EXPORT_HINT = "A .csv file has every figure with its settings. A .md file has the table as shown."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1,question_mark", "help", "Help", key_display="F1"),
        Binding("ctrl+s", "export", "Export"),
        Binding("q", "app.quit", show=False),
    ]

    def __init__(self, subject: str, table: ResultTable | None = None) -> None:
        super().__init__()
        self.table = table
        self.finished = False
        self.job = Job(self.perform)
        self.grid = Figures(fixed_columns=1, id="grid")
        self.notes = Pane("Notes", "None.", id="notes").add_class("-empty")
        self.progress = ProgressPane("Working", self.job.monitor)
        self._subject = subject
        self._shown: ResultTable | None = None

    def perform(self, monitor: Monitor) -> None:
        """The slow work, in a thread."""

    def compose(self) -> ComposeResult:
        yield Static(title_line(self._subject), id="title")
        yield from self.compose_body()
        yield self.progress
        yield Footer(compact=True)

    def compose_body(self) -> ComposeResult:
        yield self.grid
        yield self.notes

    def on_mount(self) -> None:
        self.catch_up()
        self.set_interval(REFRESH_SECONDS, self.catch_up)
        self._see_it_through()

    @work
    async def _see_it_through(self) -> None:
        try:
            await self.job.run()
        except InputError as error:
            self.app.exit(error)
        except Stopped:
            pass
        else:
            self.finished = True
            await self.progress.remove()
            self.catch_up()

    def catch_up(self) -> None:
        if (table := self.table) and table is not self._shown:
            self._shown = table
            self.grid.show(table)
            self.notes.set_class(not table.notes, "-empty")
            self.notes.show(
                lambda width: [line for note in table.notes for line in wrap(plain(note, MUTED), width)]
            )
            self.table_changed()

    def table_changed(self) -> None:
        pass

    def action_help(self) -> None:
        self.app.push_screen(help_window({"Keys": self.KEYS | {"Ctrl+S": "Export"} | SHARED_KEYS}))

    def action_export(self) -> None:
        self.app.push_screen(FilePrompt("Export", self.EXPORT_HINT, "results.csv", self.export))

    def table_to_export(self) -> ResultTable | None:
        return self.table

    def export(self, path: Path) -> Callable[[], Any] | None:
        if (table := self.table_to_export()) is None:
            raise InputError("there are no results yet")
        if path.suffix.lower() not in (".csv", ".md"):
            raise InputError(f"Choose another ending. {self.EXPORT_HINT}")
        table.export(path)
        return None
