"""`dqchat eval --task N`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from dqchat.tui.commands.groups import evaluate


@evaluate.callback(invoke_without_command=True)
def eval_restaurant(
    context: typer.Context,
    task: Annotated[int, typer.Option(min=1, max=5, help="The bAbI task.")] = 5,
    oov: Annotated[bool, typer.Option("--oov", help="Score the split with unseen entities.")] = False,
    checkpoint: Annotated[Path | None, typer.Option(help="A checkpoint of your own.")] = None,
    corpus: Annotated[str | None, typer.Option(help="babi or builtin.")] = None,
    data: Annotated[Path | None, typer.Option(help="A folder of files with the official names.")] = None,
    all_templates: Annotated[
        bool,
        typer.Option("--all-templates", help="Keep the templates that cannot be filled, as the paper does."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score an agent: the restaurant network on a bAbI task, unless a subcommand names another."""
    if context.invoked_subcommand:
        return
    from dqchat.engine.restaurant.experiments import evaluate_task, find_corpus

    source = find_corpus(corpus, data)
    marks = evaluate_task(source, task, oov=oov, checkpoint=checkpoint, fillable_only=not all_templates)
    result = {
        "corpus": source.name,
        "task": task,
        "oov": oov,
        "model": "dqmemnn",
        "dialogs": len(marks.answers),
        "responses": marks.responses,
        "per_response": marks.per_response,
        "per_dialog": marks.per_dialog,
    }
    typer.echo(
        json.dumps(result) if as_json else "\n".join(f"{key}: {value}" for key, value in result.items())
    )
