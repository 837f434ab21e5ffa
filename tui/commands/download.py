"""`dqchat download`."""

import sys

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import app


@app.command()
def download() -> None:
    """Fetch the official dialog bAbI corpus into the cache."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    from dqchat.engine.restaurant.babi import download as corpus

    folder = corpus.cached_corpus()
    if corpus.missing_files(folder):
        print(f"Dialog bAbI, by Bordes, Boureau and Weston (CC BY 3.0), from {corpus.URL}", file=sys.stderr)
        with Progress(
            BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True
        ) as progress:
            bar = progress.add_task("", total=None)
            corpus.download(
                corpus.URL,
                corpus.SHA256,
                lambda done, total: progress.update(bar, completed=done, total=total),
            )
    if missing := corpus.missing_files(folder):
        raise InputError(f"the archive was unpacked, but it lacks {', '.join(missing)}", folder)
    print(folder)
