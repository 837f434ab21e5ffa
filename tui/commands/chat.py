"""`dqchat restaurant`, `dqchat media` and `dqchat chat`."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from dqchat.tui.commands.groups import app


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2027-03-14") from None


AsJson = Annotated[bool, typer.Option("--json", help="Read and write one JSON object a line.")]
Today = Annotated[
    date | None,
    typer.Option(parser=_parse_date, metavar="YYYY-MM-DD", help="The day from which “tomorrow” counts."),
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the chat in this new file.")]
Hook = Annotated[
    str | None,
    typer.Option(metavar="FILE.py:NAME", help="A function that sees each booking first, and may refuse it."),
]


@app.command()
def restaurant(
    kb: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your restaurants: CSV or a bAbI KB.")
    ] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="A chat network that you trained.")] = None,
    today: Today = None,
    hook: Hook = None,
    save: Save = None,
    as_json: AsJson = False,
) -> None:
    """Book a table, and watch the memory network's attention."""
    from dqchat.engine.chats.setup import Setup
    from dqchat.tui.chat.launch import new_chat

    new_chat(
        Setup("restaurant", today or date.today(), kb=kb, checkpoint=checkpoint), save, as_json, hook=hook
    )


@app.command()
def media(
    show_belief: Annotated[
        bool, typer.Option("--show-belief", help="Open with the panes shown (F2).")
    ] = False,
    kb: Annotated[Path | None, typer.Option(metavar="FILE", help="Your hotels, as CSV.")] = None,
    lang: Annotated[Literal["en", "fr"], typer.Option(help="The language of the dialog.")] = "en",
    policy: Annotated[
        str,
        typer.Option(metavar="NAME", help="baseline, tuned, hc, cluster, best, or a file that you trained."),
    ] = "best",
    noise: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="P",
            help="The chance that a concept is misheard. By default 0, or the evaluation's with --simulate.",
        ),
    ] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Let the simulated user talk.")] = False,
    today: Today = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62, metavar="N", help="For the noise and the user.")] = 0,
    hook: Hook = None,
    save: Save = None,
    as_json: AsJson = False,
) -> None:
    """Book a hotel, and watch the manager's belief move."""
    from dqchat.engine.chats.setup import Setup
    from dqchat.tui.chat.launch import new_chat

    own_policy = None if policy.isalpha() else Path(policy)
    setup = Setup(
        "media",
        today or date.today(),
        kb=kb,
        checkpoint=own_policy,
        lang=lang,
        policy=own_policy.stem if own_policy else policy,
        noise=noise,
        seed=seed,
        simulate=simulate,
    )
    new_chat(setup, save, as_json, show_belief, hook)


@app.command()
def chat(
    domain_dir: Annotated[Path, typer.Argument(help="A folder made by `dqchat new` and trained.")],
    today: Today = None,
    hook: Hook = None,
    save: Save = None,
    as_json: AsJson = False,
) -> None:
    """Talk to the agent for your own table."""
    from dqchat.engine.chats.setup import Setup
    from dqchat.tui.chat.launch import new_chat

    new_chat(Setup("domain", today or date.today(), folder=domain_dir), save, as_json, hook=hook)
