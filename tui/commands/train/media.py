"""`dqchat train media` and `dqchat train tracker`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from dqchat.kb.errors import InputError
from dqchat.tui.commands.evaluate.media import Hotels, Jobs, Seed, open_table
from dqchat.tui.commands.groups import train
from dqchat.tui.commands.outputs import Force, Plain, claim_weights
from dqchat.tui.terminal import on_terminal

if TYPE_CHECKING:
    from dqchat.engine.media.policies.files import Learned
    from dqchat.engine.media.policies.network import Fitted
    from dqchat.engine.media.policies.store import Epoch

Trained = TypeVar("Trained", "Learned", "Fitted")

Out = Annotated[Path | None, typer.Option(help="The file to write; by default a new one here.")]


@train.command("media")
def train_media(
    policy: Annotated[
        str, typer.Option(metavar="NAME", help="best, tuned, careful, hc or cluster.")
    ] = "best",
    table: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Train for this table or domain, not for the hotels.")
    ] = None,
    kb: Hotels = None,
    general: Annotated[
        bool, typer.Option("--general", help="Train best or tuned for any table, on many made-up ones.")
    ] = False,
    iterations: Annotated[
        int | None, typer.Option(min=0, max=1_000, metavar="N", help="Rounds of playing and learning.")
    ] = None,
    dialogs: Annotated[
        int | None, typer.Option(min=10, max=500_000, metavar="N", help="Dialogs in each round.")
    ] = None,
    clusters: Annotated[int | None, typer.Option(metavar="N", help="The most clusters of states.")] = None,
    distance: Annotated[
        str | None, typer.Option(metavar="d3|d2", help="The distance between beliefs.")
    ] = None,
    costs: Annotated[
        str | None, typer.Option(metavar="weighted|uniform|deal", help="The costs of graph edits.")
    ] = None,
    noise: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="P", help="Train at this noise alone.")
    ] = None,
    discount: Annotated[
        float | None, typer.Option(min=0, max=0.999, metavar="γ", help="The discount of rewards.")
    ] = None,
    mix: Annotated[
        float | None,
        typer.Option("--lambda", min=0, max=1, metavar="λ", help="The policy's share of an action's score."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = 1,
    out: Out = None,
    force: Force = False,
    plain: Plain = False,
) -> None:
    """Train a policy on dialogs with the simulated user."""
    from dqchat.engine.media.policies import training, tuning
    from dqchat.engine.media.policies.loading import save_policy
    from dqchat.engine.media.policies.recipes import NetworkRecipe, recipe_for, revised
    from dqchat.engine.simulation.batches import World
    from dqchat.engine.simulation.tables import made_up_worlds

    clustered = any(setting is not None for setting in (clusters, distance, costs))
    if policy == "baseline":
        raise InputError("baseline has fixed priorities, so there is nothing to train")
    if policy == "tuned" and (clustered or discount is not None or mix is not None):
        raise InputError("tuned is made of rules, so it takes no clusters, distance, costs, discount or λ")
    if general and (table or kb or clustered or policy not in ("best", "tuned")):
        raise InputError("--general trains best or tuned, with no table and no clusters")
    worlds = made_up_worlds(seed) if general else [World(open_table(table, kb))]
    path = claim_weights(out, policy, force)
    settings = {"iterations": iterations, "dialogs": dialogs, "discount": discount, "mix": mix, "seed": seed}
    if policy == "tuned":
        noises, levels = tuning.NOISES if noise is None else [noise], {}
        passes = tuning.PASSES if iterations is None else iterations
        for level, limits in tuning.tune(noises, dialogs or tuning.DIALOGS, passes, seed, jobs, worlds):
            levels[level] = limits
            found = ", ".join(f"{name} {value:g}" for name, value in limits._asdict().items())
            typer.echo(f"Noise {level:g}: {found}", err=True)
        save_policy(levels, path)
    elif policy == "best" and not clustered:
        from dqchat.engine.media.policies.network_training import fit

        plan = revised(NetworkRecipe(), noise=noise, **settings)
        save_policy(_watched(partial(fit, plan, jobs, worlds=worlds), plan.iterations, plain), path)
    else:
        recipe = recipe_for(
            policy, clusters=clusters, distance=distance, costs=costs, noise=noise, **settings
        )
        work = partial(training.train, recipe, jobs, world=worlds[0])
        save_policy(_watched(work, recipe.iterations, plain), path)
    typer.echo(path)


def _watched(work: Callable[[Callable[["Epoch"], None]], Trained], iterations: int, plain: bool) -> Trained:
    if plain or not on_terminal():
        return work(_report)
    from dqchat.tui.workbench.launch import watch_policy_training

    trained = watch_policy_training(work, iterations)
    _report(trained.curve[-1])
    return trained


def _report(epoch: "Epoch") -> None:
    figures = f"{epoch.completion:.1f}% completed, reward {epoch.reward:.2f}"
    typer.echo(f"Iteration {epoch.iteration}: {figures}", err=True)


@train.command("tracker")
def train_tracker(
    data: Annotated[Path, typer.Option(help="A folder with DSTC2's dialogs and ontology under it.")],
    out: Out = None,
    force: Force = False,
) -> None:
    """Calibrate `dqchat eval tracker` on half of DSTC2's callers."""
    from dqchat.engine.media.tracking.tracker import fit, save_tracker

    path = claim_weights(out, "tracker", force)
    save_tracker(fit(data), path)
    typer.echo(path)
