"""`dqchat train restaurant`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.babi_options import MAX_SEED, CorpusName, DataFolder, Dim, Hops, NoRdl, RecipeName
from dqchat.tui.commands.groups import train
from dqchat.tui.commands.outputs import AsJson, Force, Plain, claim_weights


@train.command("restaurant")
def train_restaurant(
    task: Annotated[int, typer.Option(min=1, max=6, help="The bAbI task, from 1 to 6.")] = 5,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="dqmemnn, memnn, gmemnn, qrn, hcn, or a plug-in network.")
    ] = "dqmemnn",
    hops: Hops = None,
    dim: Dim = None,
    no_rdl: NoRdl = False,
    recipe: RecipeName = None,
    corpus: CorpusName = None,
    data: DataFolder = None,
    out: Annotated[
        Path | None, typer.Option(help="The checkpoint to write. By default a new file here.")
    ] = None,
    further: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Train this chat network further, at a lower rate."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=MAX_SEED, help="The seed of the weights and batches.")] = 0,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="A torch device, such as cpu, cuda or mps.")
    ] = "cpu",
    no_templates: Annotated[
        bool, typer.Option("--no-templates", help="Leave bAbI's sentences out of the checkpoint.")
    ] = False,
    force: Force = False,
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    """Train a response model on dialog bAbI. The best checkpoint so far is kept, even after Ctrl+C."""
    from dqchat.engine.restaurant import runs
    from dqchat.engine.restaurant.corpora import find_corpus
    from dqchat.engine.restaurant.model import find_device
    from dqchat.tui.progress import keeping_the_best, show_training

    run = runs.Run(find_corpus(corpus, data), task, model, not no_rdl, recipe or "default", seed, hops, dim)
    if hops and not run.hops:
        raise InputError(f"--hops is for memory networks, and {run.system} has none")
    path = claim_weights(out, run.stem, force)
    if no_templates and run.corpus.name == "builtin":
        raise InputError("a checkpoint of the built-in corpus always carries its templates")
    work = partial(
        runs.train, run, path, with_templates=not no_templates, further=further, device=find_device(device)
    )
    with keeping_the_best(path):
        score = show_training(lambda observer: work(observer=observer), plain=plain or as_json)
    if as_json:
        typer.echo(json.dumps({"checkpoint": str(path), "dev": asdict(score)}))
    else:
        typer.echo(
            f"Saved {path}: {score.per_response:.2f}% of dev responses, {score.per_dialog:.1f}% of dialogs"
        )
