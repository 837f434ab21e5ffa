"""`dqchat check`: does a plug-in keep to the protocol of its kind?"""

import pkgutil
from typing import Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import app
from dqchat.tui.text import printable

# A check takes the name, yields each thing that it has found to hold, and raises InputError at a fault.
CHECKS: dict[str, str] = {
    "model": "dqchat.engine.restaurant.baselines.conformance:check_model",
    "reader": "dqchat.engine.understanding.conformance:check_reader",
    "policy": "dqchat.engine.simulation.checks:check_policy",
    "user": "dqchat.engine.simulation.checks:check_user",
    "errors": "dqchat.engine.simulation.checks:check_errors",
}


@app.command()
def check(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=f"One of: {', '.join(CHECKS)}.")],
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="FILE.py:NAME, an installed plug-in or a built-in.")
    ],
) -> None:
    """Check that a plug-in works, and name its first fault."""
    if kind not in CHECKS:
        raise InputError(f"there is no kind of plug-in called {kind!r}; choose from {', '.join(CHECKS)}")
    for finding in pkgutil.resolve_name(CHECKS[kind])(name):
        print(printable(f"ok  {finding}"))
    print(printable(f"{name} conforms."))
