"""Each of the workbench's screens at both sizes, in light and dark."""

from types import SimpleNamespace

import pytest

from dqchat.engine.experiments.tables import ResultTable
from dqchat.tui import job
from dqchat.tui.shell import Shell
from dqchat.tui.workbench.sweep import SweepScreen
from dqchat.tui.workbench.training import LOSS, TrainingScreen

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("size", [(140, 40), (80, 24)], ids=["large", "small"]),
]

AXIS = "┫"  # a chart is drawn a moment after its legend


async def test_babi(at, snapshot, babi_bench, size):
    async with at(lambda: babi_bench("mine.py:asker,mine.py:leaver"), size) as user:
        await snapshot(user, "babi-table")
        await user.presses("2")
        await snapshot(user, "babi-confusion")
        await user.presses("slash")
        await user.enters("welcome")
        await snapshot(user, "babi-search")
        await user.presses("down", "enter")
        await snapshot(user, "babi-rival")


async def test_policies(at, snapshot, media_bench, size):
    async with at(lambda: media_bench(["baseline", "cluster"], 0.4, 4), size) as user:
        await snapshot(user, "policies-table")
        await user.presses("2")
        await user.waits_for("●\u00a0cluster", AXIS)
        await snapshot(user, "policies-learning")
        await user.presses("4")
        await snapshot(user, "policies-clusters")
        await user.presses("1", "enter", "end", "enter", "home")
        await snapshot(user, "policies-rival")
        await user.presses("b")
        await snapshot(user, "policies-belief")


async def test_tables(at, snapshot, tables_bench, size):
    async with at(lambda: tables_bench("mine.py:Lyon"), size) as user:
        await snapshot(user, "tables-table")
        await user.presses("2")
        await user.waits_for(AXIS)
        await snapshot(user, "tables-reliability")
        await user.presses("1", "enter", "enter")
        await snapshot(user, "tables-rival")


async def test_sweep(at, snapshot, size):
    records = [{"noise": noise, "seeds": 2, "reward": 9 - 10 * noise, "reward_ci": 1} for noise in (0.0, 0.3)]
    table = ResultTable("Noise", ["Noise", "Reward"], [["0", "9.00"], ["0.3", "6.00"]], records=records)
    async with at(lambda: SweepScreen(table), size) as user:
        await user.waits_for(AXIS)
        await snapshot(user, "sweep")


async def test_training(at, snapshot, monkeypatch, size):
    def train(monitor):
        monitor.points += [(LOSS, "training", epoch, 1 / epoch) for epoch in (1, 2, 3)]
        monitor.report("Training", 0.5)

    monkeypatch.setattr(job, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(Shell, "exit", lambda _: None)  # as the screen does when the work ends
    async with at(lambda: TrainingScreen(job.Job(train), [LOSS]), size) as user:
        await user.waits_for("●\u00a0training", "50%", AXIS)
        await snapshot(user, "training")
