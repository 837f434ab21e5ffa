"""The command groups. Each command module adds itself to one of them."""

from typing import Annotated

import typer

from dqchat.tui.commands.help_pages import PlainGroup

app = typer.Typer(
    name="dqchat",
    cls=PlainGroup,
    help="Talk to task-oriented dialog agents and watch them think.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
evaluate = typer.Typer()
train = typer.Typer(help="Train a network, a policy or the reader.", no_args_is_help=True)
app.add_typer(evaluate, name="eval")
app.add_typer(train, name="train")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dqchat {version('dqchat')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
