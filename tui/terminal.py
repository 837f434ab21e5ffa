"""Whether a person is at the other end."""

import os
import sys


def on_terminal() -> bool:
    """Whether a full-screen app can run. Textual draws on standard error."""
    streams = sys.stdin, sys.stdout, sys.stderr
    return all(stream is not None and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"
