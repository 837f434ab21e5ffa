"""`dqchat eval --task N`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.babi_options import MAX_SEED, CorpusName, DataFolder, Dim, Hops, NoRdl, RecipeName
from dqchat.tui.commands.groups import evaluate
from dqchat.tui.commands.outputs import AsJson, Force, Plain, claim_export
from dqchat.tui.terminal import on_terminal

if TYPE_CHECKING:
    from dqchat.engine.restaurant.babi.comparison import Plan


@evaluate.callback(invoke_without_command=True)
def eval_restaurant(
    context: typer.Context,
    task: Annotated[
        Literal["1", "2", "3", "4", "5", "6", "all"] | None,
        typer.Option(help="The bAbI task; 5 by default. all means 1-5, with and without --oov."),
    ] = None,
    oov: Annotated[
        bool, typer.Option("--oov", help="Score the split whose entities are not in training.")
    ] = False,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,...",
            help="dqmemnn (the default), memnn, gmemnn, qrn, hcn, a checkpoint, a file of predictions or a "
            "plug-in. Several are compared with the first. all trains the DQMemNN paper's Table 2.",
        ),
    ] = None,
    hops: Hops = None,
    dim: Dim = None,
    no_rdl: NoRdl = False,
    recipe: RecipeName = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=MAX_SEED, help="The training seed; 0 by default.")
    ] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="A checkpoint of your own.")] = None,
    corpus: CorpusName = None,
    data: DataFolder = None,
    all_templates: Annotated[
        bool,
        typer.Option("--all-templates", help="Also rank replies whose placeholders cannot be filled."),
    ] = False,
    export: Annotated[
        list[Path] | None,
        typer.Option(help="Also write the table (.csv, .md), or predictions and attention (.jsonl)."),
    ] = None,
    force: Force = False,
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    """Score a model, a policy or the reader. With no subcommand, score response models on dialog bAbI."""
    if context.invoked_subcommand:
        if any(context.params.values()) or seed is not None:
            raise InputError(f"put the options after `{context.invoked_subcommand}`")
        return
    from dqchat.engine.restaurant.babi.comparison import make_plan
    from dqchat.engine.restaurant.corpora import find_corpus

    plan = make_plan(
        find_corpus(corpus, data),
        task,
        oov=oov,
        model=",".join(model) if model else None,
        hops=hops,
        dim=dim,
        rdl=False if no_rdl else None,
        recipe=recipe,
        seed=seed,
        checkpoint=checkpoint,
        fillable_only=not all_templates,
    )
    for path in export or []:
        claim_export(path, force)
        if path.suffix.lower() == ".jsonl" and len(plan.cells) > 1:
            raise InputError("predictions are exported for one task and one model at a time", path)
    if on_terminal() and not (plain or as_json or export):
        from dqchat.tui.workbench.babi.bench import BabiBench
        from dqchat.tui.workbench.launch import open_workbench

        open_workbench(BabiBench(plan))
    else:
        _print_scores(plan, export or [], as_json=as_json, as_list=task == "all" or len(plan.cells) > 1)


def _print_scores(plan: "Plan", exports: list[Path], *, as_json: bool, as_list: bool) -> None:
    from dqchat.engine.restaurant.babi.predictions import export_predictions
    from dqchat.engine.restaurant.corpora import HOW_TO_GET
    from dqchat.tui.progress import progress_bar

    records = {}
    with progress_bar() as observer:
        if estimate := plan.estimate():
            typer.echo(estimate, err=True)
        for cell, result in plan.results(observer):
            records[cell] = result.record
    table, _ = plan.table(records)
    if as_json and result.run.corpus.name == "builtin":
        typer.echo(f"This is the built-in corpus. For the official one, {HOW_TO_GET}.", err=True)
    typer.echo(json.dumps(table.records if as_list else result.record) if as_json else table.to_text())
    for path in exports:
        if path.suffix.lower() == ".jsonl":
            with progress_bar() as observer:
                export_predictions(result, path, observer=observer)
        else:
            table.export(path)
