"""`dqchat tour`."""

from dqchat.tui.commands.groups import app
from dqchat.tui.terminal import on_terminal


@app.command()
def tour() -> None:
    """Take a short tour of how both agents work."""
    from dqchat.tui.chat.tour import Tour, tour_text
    from dqchat.tui.shell import Shell

    if on_terminal():
        Shell(Tour).run_to_the_end()
    else:
        for line in tour_text():
            print(line, flush=True)
