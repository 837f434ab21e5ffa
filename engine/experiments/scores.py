"""A count of right cases, beside that of a baseline: one figure of `dqchat eval language`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dqchat.engine.experiments.intervals import percent_interval
from dqchat.engine.experiments.tables import ResultTable


@dataclass(frozen=True, slots=True)
class Score:
    name: str
    hits: int
    cases: int
    baseline_hits: int | None = None  # of matching exact words, on the same cases
    invented: int | None = None  # values given where the labels have none

    @property
    def accuracy(self) -> float:
        return self._percent(self.hits)

    @property
    def baseline(self) -> float | None:
        return None if self.baseline_hits is None else self._percent(self.baseline_hits)

    @property
    def interval(self) -> tuple[float, float]:
        return percent_interval(self.hits, self.cases)

    def to_json(self) -> dict[str, Any]:
        figures = {
            "set": self.name,
            "cases": self.cases,
            "right": self.hits,
            "accuracy": round(self.accuracy, 2),
            "accuracy_ci": [round(end, 2) for end in self.interval],
            "baseline": None if self.baseline is None else round(self.baseline, 2),
            "invented": self.invented,
        }
        return {key: value for key, value in figures.items() if value is not None}

    def _percent(self, hits: int) -> float:
        return 100 * hits / self.cases if self.cases else 0.0


def table_of(scores: Iterable[Score]) -> ResultTable:
    rows = [
        [
            score.name,
            f"{score.hits}/{score.cases}",
            f"{score.accuracy:.1f}",
            "{:.1f}–{:.1f}".format(*score.interval),
            "" if score.baseline is None else f"{score.baseline:.1f}",
            "" if score.invented is None else str(score.invented),
        ]
        for score in scores
    ]
    columns = "Set", "Right", "%", "95% interval", "Exact words", "Invented"
    return ResultTable("What real people typed", columns, rows)
