"""Progress on standard error: a bar on a terminal, and a line for each look at the dev split."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from dqchat.tui.terminal import on_terminal, prints_aside

if TYPE_CHECKING:
    from dqchat.engine.restaurant.runs import Observer, Report
    from dqchat.engine.restaurant.training import OnProgress

T = TypeVar("T")

INTERRUPTED = 130


def show_training(work: Callable[["Observer"], T], *, plain: bool) -> T:
    """Train under live curves on a terminal, and under a progress bar elsewhere."""
    if on_terminal() and not plain:
        from dqchat.tui.workbench.launch import watch_network_training

        return watch_network_training(work)
    with progress_bar() as observer:
        return work(observer)


@contextmanager
def keeping_the_best(checkpoint: Path) -> Iterator[None]:
    """On Ctrl-C, say what training has left at this path."""

    def stamp() -> int | None:
        return checkpoint.stat().st_mtime_ns if checkpoint.exists() else None

    before = stamp()
    try:
        yield
    except KeyboardInterrupt:
        kept = f"the best checkpoint so far is {checkpoint}" if stamp() != before else "nothing was saved yet"
        typer.echo(f"Stopped; {kept}", err=True)
        raise typer.Exit(INTERRUPTED) from None


@contextmanager
def progress_bar() -> Iterator["Observer"]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    bars = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with prints_aside(), bars:
        bar = bars.add_task("", total=1, visible=False)

        def observe(report: "Report") -> None:
            if report.label != bars.tasks[0].description:
                bars.reset(bar, description=report.label, visible=True)
                if report.training:
                    console.print(report.label)
            bars.update(bar, completed=report.done)
            if report.training and (dev := report.training.dev):
                console.print(
                    f"  epoch {report.training.epoch:3}  {report.training.seconds:4.0f} s"
                    f"  loss {report.training.loss:.4f}  dev {dev.per_response:.2f} ({dev.per_dialog:.1f})"
                )

        yield observe


@contextmanager
def training_bar(label: str) -> Iterator["OnProgress"]:
    """The same, for code that calls the training loop itself."""
    from dqchat.engine.restaurant.runs import Report

    with progress_bar() as observe:
        yield lambda progress: observe(Report(label, progress.done, progress))
