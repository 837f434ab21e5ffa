"""A sweep's means, as a table and as curves along the setting that varies most."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from dqchat.engine.experiments.tables import ResultTable
from dqchat.tui.workbench.curves import Curves, Points
from dqchat.tui.workbench.report import ReportScreen

MOST_CHARTS = 2


def charts_of(records: Sequence[Mapping[str, Any]]) -> dict[str, Mapping[str, Points]]:
    """A chart for each measure, with a line for each mix of the other settings; none if no number varies."""
    settings = [
        {key: record[key] for key in takewhile(lambda key: key != "seeds", record)} for record in records
    ]
    values: dict[str, set[Any]] = defaultdict(set)
    for each in settings:
        for key, value in each.items():
            values[key].add(value)
    varied = [key for key, found in values.items() if len(found) > 1]
    numeric = [key for key in varied if all(type(value) in (int, float) for value in values[key])]
    if not numeric:
        return {}
    axis = max(numeric, key=lambda key: len(values[key]))
    charts: dict[str, Mapping[str, Points]] = {}
    for measure in [key for key in records[0] if f"{key}_ci" in records[0]][:MOST_CHARTS]:
        lines = defaultdict(list)
        for each, record in zip(settings, records, strict=True):
            if axis in each:
                name = " ".join(_label(key, each[key]) for key in varied if key != axis and key in each)
                lines[name or "mean"].append((each[axis], record[measure]))
        title = f"{measure} by {axis}".replace("_", " ").capitalize()
        charts[title] = {name: sorted(points) for name, points in lines.items()}
    return charts


def _label(key: str, value: object) -> str:
    return value if isinstance(value, str) else f"{key}={value}"


class SweepScreen(ReportScreen):
    def __init__(self, table: ResultTable) -> None:
        super().__init__("sweep", table)
        self._charts = {Curves(title, ""): series for title, series in charts_of(table.records).items()}

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield Horizontal(*self._charts)

    def table_changed(self) -> None:
        for curves, series in self._charts.items():
            curves.show(series)
