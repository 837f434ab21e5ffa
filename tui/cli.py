"""The `dqchat` command."""

import importlib
import pkgutil
import sys

from dqchat.kb.errors import InputError
from dqchat.tui import commands
from dqchat.tui.commands.groups import app

for module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"dqchat: {error}")
