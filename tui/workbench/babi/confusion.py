"""The confusion table: how often each act was chosen where each was expected."""

from collections import Counter
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.coordinate import Coordinate
from textual.widgets import DataTable

from dqchat.engine.experiments.tables import ResultTable
from dqchat.tui.drawing import MUTED, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.text import counted, one_line
from dqchat.tui.workbench.babi.mistakes import CHOSEN_ACT, EXPECTED_ACT
from dqchat.tui.workbench.bench import Bench, Tab
from dqchat.tui.workbench.mistakes import Sieve, Tag
from dqchat.tui.workbench.report import Figures

LETTERS = ascii_lowercase  # head the columns, for which the acts' names are too wide
LEGEND = (
    "Only mistakes are counted: the diagonal has the right act in the wrong words or with wrong entities."
)


class ConfusionTab(Tab):
    """Follows the selected figure, the search, and any filter but those on acts."""

    def __init__(self, bench: Bench[Any]) -> None:
        super().__init__("2 Confusion", id="confusion")
        self._bench = bench
        self._grid = Figures(fixed_columns=1, cell_padding=0, id="acts")
        self._caption = Pane("Selected", "Select a figure that has mistakes.", id="caption")
        self._caption.can_focus = False
        self._sieve = Sieve()
        self._counts: Counter[tuple[str, str]] = Counter()
        self._acts: list[str] = []

    def compose(self) -> ComposeResult:
        yield from (self._grid, self._caption)

    def enter(self) -> None:
        bench, was = self._bench, tuple(tag.value for tag in self._tags())
        tags = frozenset(tag for tag in bench.sieve.tags if tag.facet not in (EXPECTED_ACT, CHOSEN_ACT))
        self._sieve, sides = replace(bench.sieve, tags=tags), bench.sides[:1]
        facets = [dict(one.tags) for own in sides for one in self._sieve.sift(bench.scored[own]).values()]
        self._counts = Counter((each[EXPECTED_ACT], each[CHOSEN_ACT]) for each in facets)
        acts = [act for act, _ in Counter(a for pair in self._counts.elements() for a in pair).most_common()]
        self._acts = acts[: len(LETTERS)]
        remarks = [own.name for own in sides] + [str(self._sieve)]
        remarks += [f"the {len(LETTERS)} commonest acts"] * (acts != self._acts)
        title = " · ".join(filter(None, ["Expected act ↓, chosen act →", *remarks]))
        rows = [[row, *(str(self._counts[row, column]) for column in acts)] for row in acts]
        self.table = ResultTable(title, ["Expected", *acts], rows, [LEGEND]) if acts else None
        self._draw(title, was)

    def _draw(self, title: str, was: tuple[str, ...]) -> None:
        """The cursor stays on the acts where it `was`, if they have mistakes, or else goes to the most."""
        grid, acts, counts = self._grid, self._acts, self._counts
        grid.border_title = plain(title, "bold")
        grid.clear(columns=True)
        grid.add_columns("", *(Text(f"  {letter}", justify="right") for letter in LETTERS[: len(acts)]))
        for letter, row in zip(LETTERS, acts, strict=False):
            name = Text(f" {letter} {one_line(row)}")
            name.truncate(self.screen.size.width // 3, overflow="ellipsis")
            cells = (
                Text(f" {counts[row, column] or '·'}", "" if counts[row, column] else "dim", justify="right")
                for column in acts
            )
            grid.add_row(name, *cells)
        for expected, chosen in sorted(counts, key=lambda pair: (pair == was, counts[pair]))[-1:]:
            if expected in acts and chosen in acts:
                grid.cursor_coordinate = Coordinate(acts.index(expected), acts.index(chosen) + 1)
        grid.focus()
        self._explain()

    def _tags(self) -> list[Tag]:
        """Of the selected cell. An act's name stands for its whole row."""
        if not self._acts:
            return []
        row, column = self._grid.cursor_coordinate
        chosen = [Tag(CHOSEN_ACT, self._acts[column - 1])] if column else []
        return [Tag(EXPECTED_ACT, self._acts[row]), *chosen]

    def _explain(self) -> None:
        if not (tags := self._tags()):
            self._caption.show(None)
            return
        acts = tuple(tag.value for tag in tags)
        count = sum(count for pair, count in self._counts.items() if pair[: len(acts)] == acts)
        self._caption.show(
            lambda width: wrap(plain(", ".join(map(str, tags))), width) + wrap(plain(LEGEND, MUTED), width),
            f"{counted(count, 'mistake')} · Enter lists them",
        )

    def on_data_table_cell_highlighted(self, event: DataTable.CellHighlighted) -> None:
        event.stop()
        self._explain()

    def on_data_table_cell_selected(self, event: DataTable.CellSelected) -> None:
        event.stop()
        self._bench.browse(replace(self._sieve, tags=self._sieve.tags.union(self._tags())))
