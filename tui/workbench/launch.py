"""Opening the workbench from a command, and what is left in the shell afterwards."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dqchat.tui.job import Job, Monitor, Stopped
from dqchat.tui.shell import Shell
from dqchat.tui.workbench.report import ReportScreen
from dqchat.tui.workbench.training import (
    COMPLETION,
    NETWORK_CHARTS,
    POLICY_CHARTS,
    REWARD,
    TrainingScreen,
    network_observer,
)

if TYPE_CHECKING:
    from dqchat.engine.media.policies.store import Epoch
    from dqchat.engine.restaurant.runs import Observer

T = TypeVar("T")

STYLESHEET = Path(__file__).with_name("workbench.tcss")


def open_workbench(screen: ReportScreen) -> None:
    """Run a screen, then print its table. Leaving before the table is complete counts as Ctrl-C."""
    Shell(lambda: screen, STYLESHEET).run_to_the_end()
    wait([screen.job.future])
    if screen.table:
        print(screen.table.to_text())
    if not screen.finished:
        raise KeyboardInterrupt


def watch_training(work: Callable[[Monitor], T], charts: Sequence[str]) -> T:
    """The work's result. Raises KeyboardInterrupt, once the work has stopped, if the user left early."""
    job = Job(work)
    Shell(lambda: TrainingScreen(job, charts), STYLESHEET).run_to_the_end()
    try:
        return job.future.result()
    except Stopped:
        raise KeyboardInterrupt from None


def watch_network_training(work: Callable[["Observer"], T]) -> T:
    return watch_training(lambda monitor: work(network_observer(monitor)), NETWORK_CHARTS)


def watch_policy_training(work: Callable[[Callable[["Epoch"], None]], T], iterations: int) -> T:
    def train(monitor: Monitor) -> T:
        def observe(epoch: "Epoch") -> None:
            monitor.points += [
                (REWARD, "training dialogs", epoch.iteration, epoch.reward),
                (COMPLETION, "training dialogs", epoch.iteration, epoch.completion),
            ]
            label = f"Iteration {epoch.iteration} of {iterations}: reward {epoch.reward:.2f}"
            monitor.report(label, (epoch.iteration + 1) / (iterations + 1))

        monitor.report("Playing the baseline's dialogs", 0)
        return work(observe)

    return watch_training(train, POLICY_CHARTS)
