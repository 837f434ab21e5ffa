"""Training, with its curves drawn as it goes."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from dqchat.kb.errors import InputError
from dqchat.tui.job import REFRESH_SECONDS, Job, Monitor, ProgressPane, Stopped
from dqchat.tui.shell import Page, title_line
from dqchat.tui.workbench.curves import Curves

if TYPE_CHECKING:
    from dqchat.engine.restaurant.runs import Observer, Report

NETWORK_CHARTS = LOSS, ACCURACY = "Loss by epoch", "Dev accuracy by epoch, %"
POLICY_CHARTS = REWARD, COMPLETION = "Reward by iteration", "Completion by iteration, %"


def network_observer(monitor: Monitor, prefix: str = "") -> "Observer":
    def observe(report: "Report") -> None:
        progress = report.training
        epoch = f", epoch {progress.epoch}, loss {progress.loss:.4f}" if progress else ""
        monitor.report(prefix + report.label + epoch, report.done)
        if progress and progress.dev:
            monitor.points += [
                (LOSS, "training", progress.epoch, progress.loss),
                (LOSS, "dev", progress.epoch, progress.dev.loss),
                (ACCURACY, "per response", progress.epoch, progress.dev.per_response),
                (ACCURACY, "per dialog", progress.epoch, progress.dev.per_dialog),
            ]

    return observe


class LiveCurves(Horizontal):
    """Charts that follow a monitor's points."""

    def __init__(
        self, monitor: Monitor, charts: Sequence[str], empty: str = "The first point is on its way."
    ) -> None:
        super().__init__()
        self._monitor = monitor
        self._charts = {title: Curves(title, empty) for title in charts}
        self._drawn = 0

    def compose(self) -> ComposeResult:
        yield from self._charts.values()

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS, self.catch_up)

    def catch_up(self) -> None:
        points = list(self._monitor.points)
        if len(points) != self._drawn:
            self._drawn = len(points)
            for title, curves in self._charts.items():
                series = defaultdict(list)
                for chart, line, x, y in points:
                    if chart == title:
                        series[line].append((x, y))
                curves.show({line: sorted(pairs) for line, pairs in series.items()})


class TrainingScreen(Page):
    """Closes the app when the work ends, so that the next command of a script can run."""

    def __init__(self, job: Job[Any], charts: Sequence[str]) -> None:
        super().__init__()
        self._job, self._charts = job, charts

    def compose(self) -> ComposeResult:
        yield Static(title_line("training"), id="title")
        yield LiveCurves(self._job.monitor, self._charts)
        yield ProgressPane("Working", self._job.monitor, "Ctrl+C stops")
        yield Footer(compact=True)

    @work
    async def on_mount(self) -> None:
        with suppress(InputError, Stopped):  # the command reads the outcome from the job
            await self._job.run()
        self.app.exit()
