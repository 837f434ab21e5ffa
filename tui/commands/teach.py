"""`dqchat teach`: the corrections made in a chat, from a script."""

import json
from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.groups import app
from dqchat.tui.teaching_report import report_lines
from dqchat.tui.text import counted, one_line


@app.command()
def teach(
    domain_dir: Annotated[
        Path | None, typer.Argument(help="Your domain. Without one, the restaurant.")
    ] = None,
    kb: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The restaurants that you taught on.")
    ] = None,
    word: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar="PHRASE COLUMN VALUE", help="Mark a word or phrase as meaning a value."),
    ] = None,
    remove: Annotated[int | None, typer.Option(min=1, metavar="N", help="Remove the Nth correction.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Train them in. Exit with 1 if one fails.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List, remove or apply the corrections that Ctrl+T makes in a chat."""
    if domain_dir and kb:
        raise InputError("--kb is for the restaurant; a domain has its own table")
    from dqchat.engine.restaurant.agent import load_domain, load_restaurant
    from dqchat.tui.progress import training_bar

    agent = load_domain(domain_dir) if domain_dir else load_restaurant(kb)
    teacher = agent.teacher
    if remove:
        if remove > len(kept := teacher.corrections()):
            raise InputError(f"there is no correction {remove}, among {len(kept)}", teacher.path)
        teacher.remove(kept[remove - 1])
    if word:
        agent.teach_word(*word)
    listed = [str(correction) for correction in teacher.corrections()]
    answer: dict[str, object] = {"file": str(teacher.path), "corrections": listed}
    lines = [f"{teacher.path}: {counted(len(listed), 'correction')}"]
    holds = []
    if apply:
        with training_bar("Applying the corrections") as show:
            report = teacher.apply(show)
        holds = [held for _, held in report.holds]
        answer |= {"holds": holds, "before": report.before, "after": report.after}
        lines += report_lines(report)
    else:
        lines += [f"{number}. {correction}" for number, correction in enumerate(listed, 1)]
    print(json.dumps(answer) if as_json else "\n".join(map(one_line, lines)))
    raise typer.Exit(0 if all(holds) else 1)
