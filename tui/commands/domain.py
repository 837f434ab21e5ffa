"""`dqchat train domain`, `eval domain` and `generate`: an agent over a table of your own."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dqchat.tui.commands.groups import app, evaluate, train
from dqchat.tui.commands.outputs import AsJson, Force, Plain, claim
from dqchat.tui.teaching_report import report_lines
from dqchat.tui.text import one_line

Folder = Annotated[Path, typer.Argument(metavar="DOMAIN_DIR", help="The domain's folder.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The random seed.")]


@train.command("domain")
def train_domain(
    folder: Folder,
    dialogs: Annotated[
        list[Path] | None, typer.Option(help="Your own dialogs in bAbI's format; repeatable.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="How many epochs, each of 700 new dialogs.")
    ] = None,
    from_restaurant: Annotated[
        bool,
        typer.Option("--from-restaurant", help="Start from the restaurant's network, not the plumbers'."),
    ] = False,
    seed: Seed = 0,
    device: Annotated[str, typer.Option(metavar="NAME", help="A torch device, such as cpu or cuda.")] = "cpu",
    plain: Plain = False,
) -> None:
    """Train a memory network for a domain, on generated dialogs."""
    from dqchat.engine.restaurant.chat.files import model_path
    from dqchat.engine.restaurant.chat.learning import training
    from dqchat.engine.restaurant.chat.learning.teaching import Teacher
    from dqchat.engine.restaurant.model import find_device
    from dqchat.engine.restaurant.runs import Observer, Report
    from dqchat.engine.restaurant.training import DevScore
    from dqchat.kb.loading import open_catalog
    from dqchat.tui.progress import keeping_the_best, show_training, training_bar

    recipe = replace(training.DOMAIN_RECIPE, epochs=epochs or training.DOMAIN_RECIPE.epochs)
    where = find_device(device)

    def work(observer: Observer) -> DevScore:
        return training.train_domain(
            folder,
            dialogs=dialogs or (),
            recipe=recipe,
            from_restaurant=from_restaurant,
            seed=seed,
            device=where,
            on_progress=lambda progress: observer(Report("Training", progress.done, progress)),
        )

    with keeping_the_best(model_path(folder)):
        score = show_training(work, plain=plain)
    typer.echo(f"Dev split: {score.per_response:.2f}% per response, {score.per_dialog:.1f}% per dialog.")
    with training_bar("Applying the corrections again") as show:
        report = Teacher(model_path(folder), "domain", open_catalog(folder), folder).catch_up(show)
    for line in report_lines(report) if report else ():
        typer.echo(one_line(line))
    typer.echo(f"Next: dqchat chat {folder}")


@evaluate.command("domain")
def eval_domain(
    folder: Folder,
    dialogs: Annotated[
        list[Path] | None, typer.Option(help="Score these files in bAbI's format instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a domain's memory network. The dialogs are generated, about values that it never trained on."""
    from dqchat.engine.restaurant.chat.learning.evaluation import evaluate_domain

    marks = evaluate_domain(folder, dialogs=dialogs or ())
    counts = {"dialogs": len(marks.answers), "responses": marks.responses}
    if as_json:
        scores = {"per_response": round(marks.per_response, 2), "per_dialog": round(marks.per_dialog, 2)}
        typer.echo(json.dumps({"corpus": "own" if dialogs else "generated", **counts, **scores}))
        return
    typer.echo(
        f"{marks.per_response:.2f}% of {counts['responses']:,} responses and "
        f"{marks.per_dialog:.1f}% of {counts['dialogs']:,} dialogs are right."
    )


@app.command()
def generate(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    domain: Annotated[
        Path | None,
        typer.Option(metavar="DOMAIN_DIR", help="Write dialogs for this domain, not the restaurant."),
    ] = None,
    dialogs: Annotated[int, typer.Option(min=1, max=100_000, help="Dialogs in each file.")] = 1_000,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Generate dialogs in bAbI's format. This writes the built-in corpus: tasks 1-5, with all splits."""
    from dqchat.engine.restaurant.chat.learning.evaluation import corpus_files, write_corpus
    from dqchat.kb.domain import RESTAURANT

    paths = [claim(path, force) for path in corpus_files(out)]
    write_corpus(out, domain or RESTAURANT, count=dialogs, seed=seed)
    typer.echo(f"Wrote {len(paths)} files to {out}.")
