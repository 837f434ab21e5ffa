"""`dqchat sweep`."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.babi_options import CorpusName, DataFolder, NoRdl, RecipeName
from dqchat.tui.commands.evaluate.media import ErrorsName, Hotels, UserName, open_table
from dqchat.tui.commands.groups import app
from dqchat.tui.commands.outputs import AsJson
from dqchat.tui.terminal import prints_aside

T = TypeVar("T")

MAX_CELLS = 10_000


@app.command()
def sweep(
    task: Annotated[
        str, typer.Option(metavar="N,...", help="bAbI tasks, such as 1,5, or all. 5 by default.")
    ] = "",
    model: Annotated[
        str,
        typer.Option(
            metavar="A,B,...", help="Models, such as memnn,mine.py:Net, or all. dqmemnn by default."
        ),
    ] = "",
    hops: Annotated[str, typer.Option(metavar="N,...", help="Numbers of hops, such as 1,2,3.")] = "",
    dim: Annotated[str, typer.Option(metavar="N,...", help="Embedding sizes, such as 32,64.")] = "",
    no_rdl: NoRdl = False,
    recipe: RecipeName = None,
    corpus: CorpusName = None,
    data: DataFolder = None,
    policy: Annotated[
        str, typer.Option(metavar="A,B,...", help="Policies, such as tuned,best,mine.py:act, or all.")
    ] = "",
    table: Annotated[
        Path | None, typer.Option(help="A table for the policies, in place of the hotels.")
    ] = None,
    kb: Hotels = None,
    user: UserName = "agenda",
    errors: ErrorsName = "concepts",
    noise: Annotated[str, typer.Option(metavar="P,...", help="Noise levels, such as 0,0.2,0.35.")] = "",
    clusters: Annotated[
        str, typer.Option(metavar="N,...", help="Cluster counts to train with, such as 14,100.")
    ] = "",
    distance: Annotated[
        str, typer.Option(metavar="d2,d3", help="Distances between beliefs to train with.")
    ] = "",
    dialogs: Annotated[
        int | None,
        typer.Option(min=1, max=1_000_000, help="Simulated dialogs for each cell; 10,000 by default."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1_000, help="How many seeds, counted from 0.")] = 3,
    out: Annotated[Path, typer.Option(help="The file that keeps the finished cells.")] = Path("sweep.jsonl"),
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Worker processes on this machine.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler's address, in place of --jobs.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a grid of experiments over several seeds. It prints means and intervals; run it again to resume."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from dqchat.engine.experiments.sweep import run_sweep
    from dqchat.engine.registry import split_names
    from dqchat.tui.progress import INTERRUPTED

    for_media = any(
        [policy, noise, clusters, distance, dialogs, table, kb, user != "agenda", errors != "concepts"]
    )
    for_babi = any([task, model, hops, dim, no_rdl, recipe, corpus, data])
    if for_media == for_babi:
        raise InputError(
            "sweep either networks (--task, --model) or policies (--policy, --noise, --clusters)"
        )
    if scheduler and jobs > 1:
        raise InputError("give --jobs or --scheduler, not both")
    axes = task, model, hops, dim, policy, noise, clusters, distance
    if seeds * math.prod(text.count(",") + 1 for text in axes) > MAX_CELLS:
        raise InputError(f"the grid has more cells than the limit of {MAX_CELLS:,}")
    if for_media:
        from dqchat.engine.experiments.policy_sweep import media_sweep
        from dqchat.engine.media.evaluation import DIALOGS
        from dqchat.engine.media.policies.loading import compared_on
        from dqchat.engine.simulation.batches import world_of
        from dqchat.engine.simulation.errors import DEFAULT_NOISE

        policy = policy or ("cluster" if clusters or distance else "all")
        world = world_of(open_table(table, kb), user, errors)
        build = partial(
            media_sweep,
            compared_on(world.catalog) if policy == "all" else split_names(policy),
            _listed(noise, float, "--noise") or [DEFAULT_NOISE],
            seeds,
            dialogs or DIALOGS,
            _listed(clusters, int, "--clusters"),
            _listed(distance, str, "--distance"),
            world,
        )
    else:
        from dqchat.engine.experiments.model_sweep import restaurant_sweep
        from dqchat.engine.restaurant.corpora import find_corpus
        from dqchat.engine.restaurant.model import MODELS

        source = find_corpus(corpus or "babi", data)
        tasks = source.tasks if task == "all" else _listed(task, int, "--task") or [5]
        models = list(MODELS.builtins) if model == "all" else split_names(model) or ["dqmemnn"]
        depths, dims = _listed(hops, int, "--hops"), _listed(dim, int, "--dim")
        build = partial(
            restaurant_sweep,
            source,
            tasks,
            models,
            seeds,
            hops=depths,
            dims=dims,
            rdl=not no_rdl,
            recipe=recipe or "default",
        )

    console = Console(stderr=True)
    columns = "Cells", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    try:
        with (
            prints_aside(),
            Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
        ):
            bar = progress.add_task("")

            def show(done: int, total: int) -> None:
                progress.update(bar, completed=done, total=total)
                if not console.is_terminal:
                    typer.echo(f"{done} of {total} cells", err=True)

            means = run_sweep(build(), out, jobs=jobs, scheduler=scheduler, on_progress=show)
    except KeyboardInterrupt:
        typer.echo(f"Stopped. The finished cells are in {out}; run the same command to resume.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    typer.echo(json.dumps(means.records) if as_json else means.to_text())
    typer.echo(f"To see the curves and export the table: dqchat eval sweep {out}", err=True)


def _listed(text: str, convert: Callable[[str], T], option: str) -> list[T]:
    try:
        return list(dict.fromkeys(convert(part.strip().lower()) for part in text.split(",") if part.strip()))
    except ValueError:
        raise InputError(f"{option} takes numbers with commas between them, not {text!r}") from None
