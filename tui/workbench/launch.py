"""Opening the workbench from a command, and what is left in the shell afterwards."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import TYPE_CHECKING, TypeVar

from dqchat.tui.job import Job, Monitor, Stopped
from dqchat.tui.shell import Shell
from dqchat.tui.workbench.report import ReportScreen
from dqchat.tui.workbench.training import NETWORK_CHARTS, TrainingScreen, network_observer

if TYPE_CHECKING:
    from dqchat.engine.restaurant.runs import Observer

T = TypeVar("T")


def open_workbench(screen: ReportScreen) -> None:
    """Run a screen, then print its table. Leaving before the table is complete counts as Ctrl-C."""
    Shell(lambda: screen).run_to_the_end()
    wait([screen.job.future])
    if screen.table:
        print(screen.table.to_text())
    if not screen.finished:
        raise KeyboardInterrupt


def watch_training(work: Callable[[Monitor], T], charts: Sequence[str]) -> T:
    """The work's result. Raises KeyboardInterrupt, once the work has stopped, if the user left early."""
    job = Job(work)
    Shell(lambda: TrainingScreen(job, charts)).run_to_the_end()
    try:
        return job.future.result()
    except Stopped:
        raise KeyboardInterrupt from None


def watch_network_training(work: Callable[["Observer"], T]) -> T:
    return watch_training(lambda monitor: work(network_observer(monitor)), NETWORK_CHARTS)
