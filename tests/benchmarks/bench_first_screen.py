"""The first screen of each chat against an empty Textual app, each in a process of its own on a terminal."""

import sys
import tempfile

from harness import Figure, cpu_clock, on_terminal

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
    python = sys.executable, "-X", f"pycache_prefix={home}", "-c"
    with on_terminal(home, 24, 80, *python, *arguments) as (process, _, await_text):
        await_text("ype here")  # the cursor styles the first letter apart
        return cpu_clock(process)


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
