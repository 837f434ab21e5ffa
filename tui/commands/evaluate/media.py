"""`dqchat eval media`, `dqchat eval policies` and `dqchat eval tracker`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.kb.files import write_atomically
from dqchat.tui.commands.groups import evaluate
from dqchat.tui.commands.outputs import AsJson, Force, Plain, claim_export
from dqchat.tui.media_table import interval, table_one
from dqchat.tui.terminal import on_terminal, prints_aside
from dqchat.tui.text import one_line

if TYPE_CHECKING:
    from dqchat.engine.media.evaluation import Evaluation
    from dqchat.engine.simulation.batches import Progress
    from dqchat.kb.search import Catalog

Jobs = Annotated[
    int,
    typer.Option(min=1, max=256, metavar="N", help="How many processes to use. Results do not depend on it."),
]
Seed = Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="The seed of the simulated dialogs.")]
Hotels = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of your own hotels.")]
UserName = Annotated[
    str, typer.Option(metavar="NAME", help="The simulated user: agenda, impatient, terse or a plug-in.")
]
ErrorsName = Annotated[
    str, typer.Option(metavar="NAME", help="The error model: concepts, sentences or a plug-in.")
]


@evaluate.command("media", help="Score policies on simulated dialogs about the hotels.")
@evaluate.command("policies", help="Score policies on any table. This is `eval media` by another name.")
def eval_policies(
    table: Annotated[
        Path | None,
        typer.Argument(metavar="TABLE", help="A table or a domain's folder; the hotels by default."),
    ] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,...",
            help="baseline, tuned, hc, cluster, best, careful, policy files or plug-ins. "
            "Each is compared with the first.",
        ),
    ] = None,
    user: UserName = "agenda",
    errors: ErrorsName = "concepts",
    kb: Hotels = None,
    dialogs: Annotated[
        int, typer.Option(min=1, max=10**7, metavar="N", help="Dialogs for each policy.")
    ] = 10_000,
    noise: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="P", help="The chance of mishearing a value; 0.2 by default."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = 1,
    mix: Annotated[
        float | None,
        typer.Option("--lambda", min=0, max=1, metavar="λ", help="The policy's share of an action's score."),
    ] = None,
    bare_product: Annotated[
        bool, typer.Option("--bare-product", help="Use the paper's belief update: prior × heard alone.")
    ] = False,
    export: Annotated[
        list[Path] | None,
        typer.Option(help="Also write the table (.csv, .md), or each dialog's outcome (.jsonl)."),
    ] = None,
    force: Force = False,
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    from dqchat.engine.media import evaluation
    from dqchat.engine.media.policies.loading import compared_on, load_policy
    from dqchat.engine.registry import split_names
    from dqchat.engine.simulation.errors import DEFAULT_NOISE

    exports = [claim_export(path, force) for path in export or []]
    catalog = open_table(table, kb)
    noise = DEFAULT_NOISE if noise is None else noise
    names = split_names(*policy or []) or compared_on(catalog)
    # All are loaded first, so that a wrong name stops nothing halfway.
    with prints_aside():
        learned = [name for name in names if hasattr(load_policy(name, noise, catalog=catalog), "mix")]

    def score(name: str, noise: float, dialogs: int, progress: "Progress") -> "Evaluation":
        own_mix = mix if name in learned or not learned else None
        return evaluation.evaluate(
            *(name, noise, dialogs, seed, jobs, progress),
            mix=own_mix,
            bare_product=bare_product,
            table=catalog,
            user=user,
            errors=errors,
        )

    if on_terminal() and not (plain or as_json or exports):
        from dqchat.tui.workbench.launch import open_workbench
        from dqchat.tui.workbench.media.bench import MediaBench

        open_workbench(MediaBench(names, noise, dialogs, score, catalog))
        return
    with prints_aside():
        results = [score(name, noise, dialogs, partial(_count, name)) for name in names]
    scores = table_one(results)
    typer.echo(
        json.dumps(scores.records if names[1:] else scores.records[0]) if as_json else scores.to_text()
    )
    for path in exports:
        if path.suffix.lower() == ".jsonl":
            write_atomically(
                path, "".join(json.dumps(line) + "\n" for run in results for line in run.dialogs())
            )
        else:
            scores.export(path)


def open_table(table: Path | None, kb: Path | None) -> "Catalog":
    """Any table, or else the user's hotels, or else the shipped ones."""
    from dqchat.engine.media.chat.source import Source, hotel_source

    if table and kb:
        raise InputError("give a table, or hotels with --kb, but not both")
    catalog = (Source(table) if table else hotel_source(kb)).open()
    for note in catalog.notes:
        typer.echo(one_line(note), err=True)
    return catalog


def _count(name: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        count = f"{one_line(name)}: {done:,} of {total:,} dialogs" if done < total else ""
        typer.echo(f"\r\x1b[K{count}", nl=False, err=True)


@evaluate.command("tracker")
def eval_tracker(
    data: Annotated[Path, typer.Option(help="A folder with DSTC2's log.json and label.json files under it.")],
    checkpoint: Annotated[Path | None, typer.Option(help="A file from `dqchat train tracker`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score the belief update on DSTC2's speech recognition errors."""
    from dqchat.engine.media.tracking.tracker import SHIPPED_TRACKER, load_tracker, score

    record = score(load_tracker(checkpoint or SHIPPED_TRACKER), data)
    if as_json:
        typer.echo(json.dumps(record))
        return
    rows = {
        "joint_goal": "Calibrated lists",
        "bare_product": "slu-hyps, bare product",
        "top_hypothesis": "Top hypothesis",
    }
    for title, part in (("All callers", record), ("Callers held out of fitting", record["held_out"])):
        if part:
            typer.echo(
                f"{title}: {part['dialogs']:,} dialogs, {part['turns']:,} turns; joint goal accuracy, %"
            )
            for key, name in rows.items():
                typer.echo(f"  {name:24}{interval(part, key, 1)}")
