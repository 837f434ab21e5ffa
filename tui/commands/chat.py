"""`dqchat restaurant`, `dqchat media` and `dqchat chat`."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.babi_options import DataFolder
from dqchat.tui.commands.groups import app
from dqchat.tui.commands.outputs import Force, claim

if TYPE_CHECKING:
    from dqchat.engine.chats.setup import Setup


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
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the chat to this new file.")]
Hook = Annotated[
    str | None,
    typer.Option(metavar="FILE.py:NAME", help="A function that sees each booking first, and may refuse it."),
]
ShowBelief = Annotated[
    bool, typer.Option("--show-belief", help="Start with the belief's panes shown, as F2 does.")
]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet of a workbook, or table of a database.")
]
Lang = Annotated[Literal["en", "fr"], typer.Option(help="The language to start in.")]
Policy = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="What chooses the next action: baseline, tuned, hc, cluster, careful, best, a policy file or a "
        "plug-in. With a person, best means careful.",
    ),
]
Reader = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="What understands each turn: judge (the shipped model), exact (word matching), tagger (hotels "
        "only), a folder that you trained or a plug-in.",
    ),
]
Noise = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1,
        metavar="P",
        help="The chance of mishearing a value; 0 by default, or 0.2 with --simulate.",
    ),
]
Simulate = Annotated[bool, typer.Option("--simulate", help="Watch a simulated user talk to the agent.")]
Seed = Annotated[
    int, typer.Option(min=0, max=2**62, metavar="N", help="Seeds the noise, --simulate and booking ids.")
]


@app.command()
def restaurant(
    kb: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own restaurants: a table, or bAbI's format.")
    ] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="A chat network that you trained, or a bAbI network.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Chat over the bAbI corpus with this model or plug-in.")
    ] = None,
    data: DataFolder = None,
    today: Today = None,
    hook: Hook = None,
    save: Save = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Book a restaurant with the memory network."""
    from dqchat.engine.chats.setup import Setup
    from dqchat.tui.chat.launch import new_chat

    setup = Setup("restaurant", today or date.today(), kb=kb, checkpoint=checkpoint)
    if model or data or (checkpoint and _is_for_babi(checkpoint)):
        setup = replace(setup, agent="babi", model=model, folder=data)
    new_chat(setup, save and claim(save, force), as_json, hook=hook)


@app.command()
def media(
    show_belief: ShowBelief = False,
    kb: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of your own hotels.")] = None,
    sheet: Sheet = None,
    lang: Lang = "en",
    policy: Policy = "best",
    reader: Reader = "judge",
    noise: Noise = None,
    simulate: Simulate = False,
    today: Today = None,
    seed: Seed = 0,
    hook: Hook = None,
    save: Save = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Book a hotel with the POMDP manager."""
    from dqchat.engine.chats.setup import Setup
    from dqchat.tui.chat.launch import new_chat

    setup = Setup("media", today or date.today(), kb=kb, sheet=sheet, lang=lang)
    setup = _managed(setup, policy, reader, noise, simulate, seed)
    new_chat(setup, save and claim(save, force), as_json, show_belief, hook)


@app.command()
def chat(
    source: Annotated[
        Path,
        typer.Argument(metavar="TABLE|DOMAIN_DIR", help="A table file, or a folder that `dqchat new` made."),
    ],
    manager: Annotated[
        Literal["pomdp", "network"] | None,
        typer.Option(help="By default a domain's trained network, or else the POMDP manager."),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names a row.")] = None,
    search: Annotated[
        str | None, typer.Option(metavar="COLUMN,...", help="The columns to ask about.")
    ] = None,
    sheet: Sheet = None,
    show_belief: ShowBelief = False,
    lang: Lang = "en",
    policy: Policy = "best",
    reader: Reader = "judge",
    noise: Noise = None,
    simulate: Simulate = False,
    today: Today = None,
    seed: Seed = 0,
    hook: Hook = None,
    save: Save = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Search and book from a table of your own."""
    from dqchat.engine.chats.setup import table_setup
    from dqchat.tui.chat.launch import new_chat

    headers = None if search is None else tuple(filter(None, map(str.strip, search.split(","))))
    needs_pomdp = simulate or noise is not None or (lang, policy, reader) != ("en", "best", "judge")
    if needs_pomdp and manager == "network":
        raise InputError("--lang fr, --policy, --reader, --noise and --simulate are for the POMDP manager")
    setup = table_setup(
        source, today or date.today(), "pomdp" if needs_pomdp else manager, name, headers, sheet
    )
    if setup.is_pomdp:
        setup = _managed(replace(setup, lang=lang), policy, reader, noise, simulate, seed)
    new_chat(setup, save and claim(save, force), as_json, show_belief, hook)


def _is_for_babi(checkpoint: Path) -> bool:
    from dqchat.engine.restaurant.header import read_checkpoint

    return read_checkpoint(checkpoint)[0].card.corpus in ("babi", "permuted")


def _managed(
    setup: "Setup", policy: str, reader: str, noise: float | None, simulate: bool, seed: int
) -> "Setup":
    """With the options of the POMDP manager. A policy file is recorded as a path, so that it can move."""
    file = Path(policy) if os.path.isfile(policy) or policy.endswith(".safetensors") else None  # noqa: PTH113
    reader = str(Path(reader).resolve()) if os.path.isdir(reader) else reader  # noqa: PTH112
    policy = file.stem if file else policy
    return replace(
        setup, checkpoint=file, policy=policy, reader=reader, noise=noise, simulate=simulate, seed=seed
    )
