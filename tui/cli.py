"""The `dqchat` command."""

import gc
import importlib
import io
import pkgutil
import re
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
        for argument in sys.argv[1:]:
            if re.search("[\ud800-\udfff]", argument):
                raise InputError(f"the argument {argument[:60]!r} is not UTF-8 text")
        app()
    except InputError as error:
        sys.exit(printable(f"dqchat: {error}"))
    except OSError as error:  # such as a name that is too long, or a folder that may not be read
        sys.exit(printable(f"dqchat: {InputError(error.strerror or str(error), error.filename)}"))
