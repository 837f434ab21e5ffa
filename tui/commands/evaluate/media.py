"""`dqchat eval media` and `dqchat eval tracker`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dqchat.tui.commands.babi_options import Plain
from dqchat.tui.commands.groups import evaluate
from dqchat.tui.media_table import interval, table_one
from dqchat.tui.terminal import on_terminal
from dqchat.tui.text import one_line

if TYPE_CHECKING:
    from dqchat.engine.media.evaluation import Evaluation
    from dqchat.engine.simulation.batches import Progress

Jobs = Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Processes. The results are the same.")]
Seed = Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="Picks the dialogs.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@evaluate.command("media")
def eval_media(
    policy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="baseline, tuned, hc, cluster, best or a policy file. Default: all five."
        ),
    ] = None,
    dialogs: Annotated[int, typer.Option(min=1, max=10**7, metavar="N", help="For each policy.")] = 10_000,
    noise: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="P", help="The chance that a concept is misheard. Default: 0.2."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = 1,
    mix: Annotated[
        float | None,
        typer.Option("--lambda", min=0, max=1, metavar="λ", help="The POMDP's share in the mixed score."),
    ] = None,
    bare_product: Annotated[
        bool, typer.Option("--bare-product", help="Update the belief by q·p alone, as the paper does.")
    ] = False,
    plain: Plain = False,
    as_json: AsJson = False,
) -> None:
    """Score the hotel manager's policies on dialogs with the simulated user."""
    from dqchat.engine.media import evaluation
    from dqchat.engine.media.policies.recipes import POLICIES, RECIPES
    from dqchat.engine.simulation.errors import DEFAULT_NOISE

    noise = DEFAULT_NOISE if noise is None else noise
    names = list(POLICIES) if policy is None else [policy]

    def score(name: str, noise: float, dialogs: int, progress: "Progress") -> "Evaluation":
        own_mix = mix if policy or name in RECIPES else None
        return evaluation.evaluate(
            name, noise, dialogs, seed, jobs, progress, mix=own_mix, bare_product=bare_product
        )

    if on_terminal() and not (plain or as_json):
        from dqchat.tui.workbench.launch import open_workbench
        from dqchat.tui.workbench.media import MediaBench

        open_workbench(MediaBench(names, noise, dialogs, score))
        return
    table = table_one([score(name, noise, dialogs, partial(_count, name)) for name in names])
    typer.echo(json.dumps(table.records[0] if policy else table.records) if as_json else table.to_text())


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
    """Score the hotel manager's belief update on a live recognizer's n-best lists."""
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
