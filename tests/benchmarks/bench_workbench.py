"""What a key costs in the workbench over all of task 5's responses, most wrong or none; and an export."""

import asyncio
import tempfile
import time
from pathlib import Path

from harness import Figure, public_data

from dqchat.engine.restaurant.babi.comparison import make_plan
from dqchat.engine.restaurant.babi.predictions import export_predictions
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.storage import CHECKPOINTS
from dqchat.tui.shell import Shell
from dqchat.tui.workbench.babi.bench import BabiBench
from dqchat.tui.workbench.launch import STYLESHEET

KEYS = ["down", "right", "up", "left"] * 5


async def seconds_a_key(trained_on):
    """The mean CPU time of stepping through responses and dialogs, and the run's record."""
    checkpoint = CHECKPOINTS / f"babi-task{trained_on}.safetensors"
    screen = BabiBench(make_plan(Corpus("babi", public_data("dialog-bAbI-tasks")), 5, checkpoint=checkpoint))
    async with Shell(lambda: screen, STYLESHEET).run_test(size=(140, 40)) as pilot:

        async def press(*keys):
            for key in keys:
                await pilot.press(key)
                while pilot.app.workers:
                    await asyncio.sleep(0.05)
                await pilot.pause()

        await press("home", "enter", "enter")
        started = time.process_time()
        await press(*KEYS)
        return (time.process_time() - started) / len(KEYS), screen.table.records[0]


def export_figure():
    plan = make_plan(Corpus("babi", public_data("dialog-bAbI-tasks")), 6)
    started = time.process_time()
    result = plan.evaluate(plan.cells[0])
    scored = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        export_predictions(result, Path(folder, "predictions.jsonl"))
    return Figure("Exporting task 6", time.process_time() - scored, "scoring it", scored - started, "s")


def figures():
    yield export_figure()
    # The network for task 4 has never seen most of task 5's turns, so it gives plenty of mistakes to browse.
    (many, record), (none, _) = asyncio.run(seconds_a_key(4)), asyncio.run(seconds_a_key(5))
    wrong = f"{100 - record['per_response']:.0f}% of {record['responses']:,} responses wrong"
    yield Figure(f"A key in the workbench, {wrong}", 1000 * many, "task 5's own network", 1000 * none, "ms")
