"""The `dqchat` command."""

import gc
import importlib
import io
import pkgutil
import sys

from dqchat.kb.errors import InputError
from dqchat.tui import commands
from dqchat.tui.commands.groups import app
from dqchat.tui.text import printable

for module in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}."):
    importlib.import_module(module.name)


def main() -> None:
    # Starting up makes many objects and no garbage. Looking for it less often makes the first screen sooner.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # as we read, whatever the locale
    try:
        app()
    except InputError as error:
        sys.exit(printable(f"dqchat: {error}"))
