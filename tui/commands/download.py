"""`dqchat download`."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import app

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


@app.command()
def download() -> None:
    """Download the dialog bAbI corpus."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    from dqchat.engine.restaurant.babi import download as corpus

    folder = corpus.cached_corpus()
    if corpus.missing_files(folder):
        for url in corpus.URLS:
            print(f"Dialog bAbI, by Bordes, Boureau and Weston (CC BY 3.0), from {url}", file=sys.stderr)
            bar = Progress(BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True)
            try:
                with bar:
                    corpus.download(url, corpus.SHA256, partial(_show, bar, bar.add_task("", total=None)))
                break
            except InputError as error:
                if url == corpus.URLS[-1]:
                    raise
                print(f"dqchat: {error}", file=sys.stderr)
    if missing := corpus.missing_files(folder):
        raise InputError(f"the archive was unpacked, but it lacks {', '.join(missing)}", folder)
    print(folder)


def _show(bar: "Progress", task: "TaskID", done: int, total: int | None) -> None:
    bar.update(task, completed=done, total=total)
