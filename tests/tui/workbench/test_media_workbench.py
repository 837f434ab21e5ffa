"""Stories of someone reading the hotel policies' results."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

from dqchat.engine.experiments.sweep import Cell, Grid, Sweep, load_sweep, run_sweep
from dqchat.engine.media.evaluation import evaluate
from dqchat.tui.job import Working
from dqchat.tui.shell import Page
from dqchat.tui.workbench.media import tabs
from dqchat.tui.workbench.media.dialog import play_again
from dqchat.tui.workbench.sweep import SweepScreen, charts_of


def test_a_dialog_played_again_ends_as_it_was_scored():
    run = evaluate("hc", 0.35, 6, mix=0.3, bare_product=True)
    for outcome in run.outcomes:
        exchanges, _, verdict = play_again(run, outcome)
        assert len(exchanges) == outcome.turns
        assert (outcome.fault or "meets the goal") in verdict


async def test_two_keys_lead_from_a_figure_to_a_failed_dialog(at, media_bench):
    cause = next(iter(evaluate("baseline", 0.4, 10).failures()))
    async with at(lambda: media_bench(["baseline"], 0.4, 10), (140, 40)) as user:
        assert "72.0 / 7.8" in user.sees("#notes")
        await user.presses("enter", "enter")
        assert f"Failed: {cause}" in user.sees("#transcript")
        assert "posterior" in user.sees("#belief")
        await user.presses("escape")
        assert cause in user.sees("#mistakes")


@pytest.mark.slow
async def test_a_plugged_in_rival_meets_the_same_user_on_any_table(at, media_bench):
    cars, world = Path(__file__).parents[2] / "fixtures/tables/cars.csv", {"user": "terse"}
    own, rival = (evaluate(name, 0.3, 6, table=cars, **world) for name in ("baseline", "mine.py:first"))
    wins = [a for a, b in zip(own.outcomes, rival.outcomes, strict=True) if b.fault and not a.fault]
    async with at(lambda: media_bench(["baseline"], 0.3, 6, cars, **world), (140, 40)) as user:
        await user.presses("m")
        await user.picks("mine.py:first")
        assert f"{len(wins)} baseline right, mine.py:first wrong" in user.sees("#mistakes")
        await user.presses("enter", "home", "down", "enter")
        assert f"dialog {own.outcomes.index(wins[0]) + 1} " in user.sees("#title")
        assert "True goal · met" in user.sees() and "True goal · not met" in user.sees()
        await user.presses("tab", "b")
        assert "True goal · met" not in user.sees() and "posterior" in user.sees("#belief")


async def test_the_other_tabs_and_their_export(at, media_bench, tmp_path, monkeypatch):
    monkeypatch.setattr(tabs, "NOISES", (0.0, 0.3))
    async with at(lambda: media_bench(["cluster"], 0.2, 3)) as user:
        await user.presses("2")
        await user.waits_for("Reward by iteration", "●\u00a0cluster")
        await user.presses("4", "down")
        assert "favoured action" in user.sees("#typical")
        await user.presses("3")
        await user.waits_for("Completion by % of noise", "3 dialogs a point")
        await user.presses("ctrl+s")
        await user.enters(str(tmp_path / "noise.csv"))
    rows = csv.DictReader((tmp_path / "noise.csv").read_text().splitlines())
    assert [row["noise"] for row in rows] == ["0.0", "0.3"]


async def test_work_under_a_screen_can_start_processes(at):
    def start_one(monitor):
        # joblib hands standard error to its helper process in this way.
        return subprocess.run([sys.executable, "-S", "-c", ""], pass_fds=[sys.stderr.fileno()]).returncode

    async with at(Page) as user:
        outcomes = []
        user.app.push_screen(Working("Starting", start_one), outcomes.append)
        await user.waits()
    assert outcomes == [0]


async def test_a_sweep_opens_with_a_curve_along_its_number(at, tmp_path):
    cells = [Cell({"policy": name, "clusters": count}, 0, "") for name in ("a", "b") for count in (50, 14)]
    works = [lambda cell=cell: [{"reward": cell.settings["clusters"] / 10}] for cell in cells]
    run_sweep(Sweep(Grid("Clusters", ["reward"], cells, []), works), tmp_path / "sweep.jsonl")
    table = load_sweep(tmp_path / "sweep.jsonl")
    line = [(14, 1.4), (50, 5.0)]
    assert charts_of(table.records) == {"Reward by clusters": {"a": line, "b": line}}
    async with at(lambda: SweepScreen(table)) as user:
        assert "5.00" in user.sees("#grid")
        assert "■\u00a0b" in user.sees("Curves")
