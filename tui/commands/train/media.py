"""`dqchat train media` and `dqchat train tracker`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.babi_options import Plain
from dqchat.tui.commands.evaluate.media import Jobs, Seed
from dqchat.tui.commands.groups import train
from dqchat.tui.commands.outputs import Force, claim_weights
from dqchat.tui.terminal import on_terminal

if TYPE_CHECKING:
    from dqchat.engine.media.policies.store import Epoch

Out = Annotated[Path | None, typer.Option(help="The file to write. Default: a new one in this folder.")]


@train.command("media")
def train_media(
    policy: Annotated[str, typer.Option(metavar="NAME", help="tuned, hc, cluster or best.")] = "best",
    iterations: Annotated[
        int | None, typer.Option(min=0, max=1_000, metavar="N", help="Default: 10, or 2 passes for tuned.")
    ] = None,
    dialogs: Annotated[
        int | None, typer.Option(min=10, max=500_000, metavar="N", help="In each iteration.")
    ] = None,
    clusters: Annotated[int | None, typer.Option(metavar="N", help="State clusters, at most.")] = None,
    distance: Annotated[str | None, typer.Option(metavar="d3|d2", help="Between beliefs.")] = None,
    costs: Annotated[
        str | None, typer.Option(metavar="weighted|uniform|deal", help="Of graph edits.")
    ] = None,
    noise: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="P", help="Train at this noise alone.")
    ] = None,
    discount: Annotated[float | None, typer.Option(min=0, max=0.999, metavar="γ", help="Of rewards.")] = None,
    mix: Annotated[
        float | None,
        typer.Option("--lambda", min=0, max=1, metavar="λ", help="The POMDP's share in the mixed score."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = 1,
    out: Out = None,
    force: Force = False,
    plain: Plain = False,
) -> None:
    """Train a hotel policy on dialogs with the simulated user."""
    from dqchat.engine.media.policies import training, tuning
    from dqchat.engine.media.policies.loading import save_policy
    from dqchat.engine.media.policies.recipes import recipe_for

    if policy == "baseline":
        raise InputError("baseline has fixed priorities, so there is nothing to train")
    if policy == "tuned":
        if any(setting is not None for setting in (clusters, distance, costs, discount, mix)):
            raise InputError(
                "tuned is made of rules, so it takes no clusters, distance, costs, discount or λ"
            )
        path, levels = claim_weights(out, policy, force), {}
        passes = tuning.PASSES if iterations is None else iterations
        for level in tuning.NOISES if noise is None else [noise]:
            levels[level] = tuning.tune(level, dialogs or tuning.DIALOGS, passes, seed, jobs)
            found = ", ".join(f"{name} {value:g}" for name, value in levels[level]._asdict().items())
            typer.echo(f"Noise {level:g}: {found}", err=True)
        save_policy(levels, path)
    else:
        settings = {
            "iterations": iterations,
            "dialogs": dialogs,
            "discount": discount,
            "mix": mix,
            "seed": seed,
        }
        recipe = recipe_for(
            policy, clusters=clusters, distance=distance, costs=costs, noise=noise, **settings
        )
        path = claim_weights(out, policy, force)
        if on_terminal() and not plain:
            from dqchat.tui.workbench.launch import watch_policy_training

            learned = watch_policy_training(partial(training.train, recipe, jobs), recipe.iterations)
            _report(learned.curve[-1])
        else:
            learned = training.train(recipe, jobs, _report)
        save_policy(learned, path)
    typer.echo(path)


def _report(epoch: "Epoch") -> None:
    figures = f"{epoch.completion:.1f}% completed, reward {epoch.reward:.2f}"
    typer.echo(f"Iteration {epoch.iteration}: {figures}", err=True)


@train.command("tracker")
def train_tracker(
    data: Annotated[Path, typer.Option(help="A folder with DSTC2's dialogs and ontology under it.")],
    out: Out = None,
    force: Force = False,
) -> None:
    """Fit the evidence for `dqchat eval tracker` on half of DSTC2's callers."""
    from dqchat.engine.media.tracking.tracker import fit, save_tracker

    path = claim_weights(out, "tracker", force)
    save_tracker(fit(data), path)
    typer.echo(path)
