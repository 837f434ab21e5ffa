"""`dqchat solve`."""

import json
import math
import time
from pathlib import Path
from typing import Annotated

import typer

from dqchat.tui.commands.groups import app
from dqchat.tui.commands.outputs import AsJson, Force, claim

READING_GRACE = 2.0  # seconds, so that `--seconds 0` still gives the first bound


@app.command()
def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem in Cassandra's .pomdp format.")],
    seconds: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop after this long, with the bound so far.")
    ] = None,
    beliefs: Annotated[int, typer.Option(min=1, max=20_000, help="How many beliefs to back up.")] = 1_000,
    episodes: Annotated[
        int, typer.Option("--simulate", min=0, max=1_000_000, help="Check the policy on this many episodes.")
    ] = 0,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the sampling.")] = 0,
    discount: Annotated[
        float | None, typer.Option(metavar="γ", help="The discount, in place of the file's own.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the α-vectors as a .alpha file.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Solve a .pomdp file with Perseus. The value printed is a lower bound, at the start belief."""
    from dqchat.engine.experiments.intervals import mean_and_margin
    from dqchat.engine.pomdp.cassandra import alpha_text, read_pomdp
    from dqchat.engine.pomdp.perseus import perseus
    from dqchat.engine.pomdp.simulation import simulate
    from dqchat.kb.files import write_atomically

    if episodes == 1:
        raise typer.BadParameter("an interval needs at least 2 episodes", param_hint="--simulate")
    if discount is not None and not 0 <= discount < 1:
        raise typer.BadParameter("it must be at least 0 and below 1", param_hint="--discount")
    if out:
        claim(out, force)
    started, allowed = time.monotonic(), math.inf if seconds is None else seconds
    model = read_pomdp(file, discount=discount, seconds=max(allowed, READING_GRACE))
    policy = perseus(model, seed=seed, beliefs=beliefs, seconds=allowed - (time.monotonic() - started))
    if out:
        write_atomically(out, alpha_text(policy))
    value, vectors, took = policy.value(model.start), len(policy.vectors), time.monotonic() - started
    record: dict[str, object] = {"value": value, "vectors": vectors, "seconds": round(took, 3), "seed": seed}
    lines = [
        f"{model.state_count} states, {model.action_count} actions, {model.observation_count} observations",
        f"Value at the start: at least {value:.4f} ({vectors:,} vectors, {took:.1f} s)",
    ]
    if episodes:
        mean, margin = mean_and_margin(simulate(model, policy, episodes, seed).tolist())
        low, high = mean - (margin or 0), mean + (margin or 0)
        record |= {"simulated": mean, "simulated_ci": [low, high]}
        lines.append(f"Mean of {episodes:,} episodes: {mean:.4f} (95%: {low:.4f} to {high:.4f})")
    print(json.dumps(record) if as_json else "\n".join(lines))
