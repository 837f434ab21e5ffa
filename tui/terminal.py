"""Whether a person is at the other end."""

import os
import sys
from contextlib import AbstractContextManager, redirect_stdout


def on_terminal() -> bool:
    """Whether a full-screen app can run. Textual draws on standard error."""
    streams = sys.stdin, sys.stdout, sys.stderr
    return all(stream is not None and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"


def prints_aside() -> AbstractContextManager[object]:
    """Send what a hook or a plug-in prints to standard error, where it cannot spoil the results."""
    return redirect_stdout(sys.stderr)
