"""Loading something again once its files have been edited."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from stat import S_ISREG
from threading import Lock
from typing import Generic, TypeVar

from dqchat.kb.domain import DOMAIN_FILE, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.table import split_sheet

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Watched(Generic[T]):
    """`value` is what `load` last gave. A broken edit leaves the last good one in service."""

    def __init__(self, load: Callable[[], T], paths: Iterable[Path]) -> None:
        self._load = load
        self._lock = Lock()
        self._paths = tuple(paths)
        self._stamps = list(map(_stamp, self._paths))
        self.value = load()

    def refresh(self) -> T:
        """Call this between dialogs, since an edit may renumber the rows."""
        with self._lock:
            if (stamps := list(map(_stamp, self._paths))) != self._stamps:
                self._stamps = stamps
                try:
                    self.value = self._load()
                except InputError as error:
                    _log.warning("an edit was not taken up: %s", error)
            return self.value


def _stamp(path: Path) -> tuple[int, int, int] | None:
    """A pipe such as /dev/stdin can be read only once, so it never counts as edited."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return (stat.st_mtime_ns, stat.st_size, stat.st_ino) if S_ISREG(stat.st_mode) and stat.st_size else None


def files_of(source: Path) -> list[Path]:
    """The files behind a table's path or a domain folder. SQLite may write to its log alone."""
    if (source / DOMAIN_FILE).is_file():
        return [source / DOMAIN_FILE, *files_of(source / load_domain_file(source).table)]
    file = split_sheet(source)[0]
    return [file, Path(f"{file}-wal")]
