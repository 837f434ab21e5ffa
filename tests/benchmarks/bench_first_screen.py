"""The first screen of each chat against an empty Textual app, each in a process of its own on a terminal."""

import os
import pty
import subprocess
import sys
import tempfile
import termios

from harness import Figure

REPEATS = 8
DQCHAT = "from dqchat.tui.cli import main; main()"
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Type here")

Empty().run()
"""


def seconds_until_painted(home, *arguments):
    """The CPU time from the start of Python until the prompt reaches the terminal."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = {"TERM": "xterm-256color", "HOME": home, "PYTHONPYCACHEPREFIX": home, "PYTHONUTF8": "1"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([sys.executable, "-c", *arguments], env=environment, **streams)
    os.close(theirs)
    painted = b""
    while b"ype here" not in painted:  # the cursor styles the first letter apart
        painted += os.read(ours, 65536)
    process.kill()
    usage = os.wait4(process.pid, 0)[2]
    os.close(ours)
    return usage.ru_utime + usage.ru_stime


def figures():
    programs = {
        "empty": [EMPTY_APP],
        "restaurant": [DQCHAT, "restaurant"],
        "media --show-belief": [DQCHAT, "media", "--show-belief"],
    }
    with tempfile.TemporaryDirectory() as home:  # the first round compiles bytecode, as installing does
        rounds = [
            {name: seconds_until_painted(home, *call) for name, call in programs.items()}
            for _ in range(REPEATS)
        ]
    least = {name: min(times[name] for times in rounds) for name in programs}
    for name in list(programs)[1:]:
        yield Figure(
            f"The first screen of dqchat {name}",
            least[name],
            "an empty Textual app",
            least["empty"],
            target="at most 1.5× as much",
        )
