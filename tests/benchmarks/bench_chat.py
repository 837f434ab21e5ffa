"""Both agents through Python and the pipe: the first answer, and a late turn over a large table."""

import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import process_time

from harness import Figure

from dqchat.engine.media.agent import load_table
from dqchat.engine.restaurant.agent import load_restaurant

TURNS = ["thai in lisbon, cheap, for 2", "what's its rating?", "another one", "not thai, greek", "any price"]
LOADERS = {"The memory network": load_restaurant, "The POMDP manager": load_table}


def write_table(rows, folder):
    rng, path = random.Random(0), Path(folder, f"restaurants-{rows}.csv")
    values = (["Thai", "Greek", "French"], ["Lisbon", "Porto", "Rome"], ["cheap", "moderate", "expensive"])
    lines = (f"Casa {n} Azul,{','.join(map(rng.choice, values))},{rng.randint(1, 50)}\n" for n in range(rows))
    path.write_text("name,cuisine,location,price,rating\n" + "".join(lines))
    return path


def turn_near(number, load, table):
    """The mean of the same five turns, in the quickest of three dialogs, and the seconds to load."""
    started = process_time()
    agent = load(table)
    loading, means = process_time() - started, []
    for _ in range(3):
        agent.reset()
        for turn in range(number + len(TURNS)):
            started = process_time() if turn == number else started
            agent.respond(TURNS[turn % len(TURNS)]).to_json()
        means.append((process_time() - started) / len(TURNS))
    return 1000 * min(means), loading


def command_seconds(*command):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, input=TURNS[0], text=True, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return median(once() for _ in range(5))


def figures():
    with tempfile.TemporaryDirectory() as folder:
        small, large = write_table(1_000, folder), write_table(100_000, folder)
        torch = command_seconds(sys.executable, "-c", "import torch")
        for name, arguments in {
            "chat, on 1,000 rows": ("chat", small),
            "restaurant": ("restaurant",),
            "media": ("media",),
        }.items():
            yield Figure(
                f"The first piped answer of {name}",
                command_seconds("dqchat", *arguments),
                "import torch",
                torch,
            )
        for name, load in LOADERS.items():
            (early, _), (late, loading) = turn_near(10, load, small), turn_near(200, load, large)
            work = f"{name}: turn 200 with 100,000 rows"
            yield Figure(work, late, "turn 10 with 1,000", early, "ms", "at most 1.3×")
            yield f"{name} loads those rows in {loading:.1f} s"
