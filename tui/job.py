"""Long work in a thread, with its progress on screen."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ClassVar, Generic, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import ModalScreen

from dqchat.kb.errors import InputError
from dqchat.tui.drawing import MUTED, bar, percent, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.shell import Shell

T = TypeVar("T")

REFRESH_SECONDS = 0.25


class Stopped(Exception):
    """The user stopped the work."""


class Monitor:
    """What the work writes and the screen reads. Once it is stopped, the next report ends the work."""

    def __init__(self) -> None:
        self.label, self.done = "Starting…", 0.0
        self.points: list[tuple[str, str, float, float]] = []  # chart, line, x and y
        self.stopped = False
        self.started = time.monotonic()

    def report(self, label: str, done: float) -> None:
        if self.stopped:
            raise KeyboardInterrupt  # the engine treats this as it treats Ctrl-C
        self.label, self.done = label, done

    def draw(self, width: int) -> list[Content]:
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        gauge = bar(self.done, max(4, width - 13)) + f" {percent(self.done)} "
        return [plain(self.label), gauge + plain(f"{minutes}:{seconds:02}", MUTED)]


class Job(Generic[T]):
    future: Future[T]

    def __init__(self, work: Callable[[Monitor], T]) -> None:
        self.monitor = Monitor()
        self._work = work

    async def run(self) -> T:
        """The work's result. If the screen that waits for it closes, the work stops."""
        self.monitor.started = time.monotonic()
        threads = ThreadPoolExecutor(1)
        self.future = threads.submit(self._perform)
        threads.shutdown(wait=False)
        try:
            return await asyncio.wrap_future(self.future)
        finally:
            self.monitor.stopped = True

    def _perform(self) -> T:
        try:
            return self._work(self.monitor)
        except KeyboardInterrupt:
            raise Stopped from None


class ProgressPane(Pane):
    def __init__(self, title: str, monitor: Monitor, note: str = "") -> None:
        super().__init__(title, "", id="progress")
        self.can_focus = False
        self._monitor = monitor
        self.show(monitor.draw, note)

    def on_mount(self) -> None:
        self._ticker = self.set_interval(REFRESH_SECONDS, self.redraw)

    def settle(self) -> None:
        """Drop the bar, and keep the last label as a caption."""
        self._ticker.stop()
        self.show(lambda width: wrap(plain(self._monitor.label, MUTED), width))
        self.border_title = None


class Working(ModalScreen[T]):
    """A window that closes with the work's result, or with None if it fails or the user stops it."""

    app: Shell
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "stop")]

    def __init__(self, title: str, work: Callable[[Monitor], T]) -> None:
        super().__init__()
        self._heading, self._job = title, Job(work)

    def compose(self) -> ComposeResult:
        yield ProgressPane(self._heading, self._job.monitor, "Esc stops").add_class("dialog")

    @work
    async def on_mount(self) -> None:
        result = None
        try:
            result = await self._job.run()
        except InputError as error:
            self.app.tell(str(error), "error")
        except Stopped:
            pass
        self.dismiss(result)

    def action_stop(self) -> None:
        self._job.monitor.stopped = True
