"""The restaurant chat at ten times the dialog length and far larger tables."""

import random
import tempfile
from pathlib import Path
from statistics import median
from time import process_time

from harness import Figure

from dqchat.engine.restaurant.agent import load_restaurant

TURNS = ["thai in lisbon, cheap, for 2", "what's the address?", "another one", "not thai, greek", "any price"]


def turn_seconds(agent, count):
    seconds = []
    for number in range(count):
        started = process_time()
        agent.respond(TURNS[number % len(TURNS)])
        seconds.append(process_time() - started)
    return seconds


def on_table(rows, folder):
    """The seconds to load a table of this many rows, and its median turn."""
    rng, path = random.Random(0), folder / f"{rows}.csv"
    values = (["Thai", "Greek", "French"], ["Lisbon", "Porto", "Rome"], ["cheap", "moderate", "expensive"])
    lines = (f"Casa {n} Azul,{','.join(map(rng.choice, values))},{rng.randint(1, 50)}\n" for n in range(rows))
    path.write_text("name,cuisine,location,price,rating\n" + "".join(lines))
    started = process_time()
    agent = load_restaurant(path)
    return process_time() - started, median(turn_seconds(agent, 25))


def figures():
    seconds = turn_seconds(load_restaurant(), 2_005)
    early = median(seconds[5:15])
    yield Figure(
        "A restaurant turn near turn 200",
        median(seconds[195:205]),
        "turn 10",
        early,
        target="at most 2× slower",
    )
    yield Figure("A restaurant turn near turn 2,000", median(seconds[-10:]), "turn 10", early)
    yield f"The slowest of {len(seconds):,} turns took {1000 * max(seconds):.0f} ms"
    with tempfile.TemporaryDirectory() as folder:
        (small_load, small_turn), (load, turn) = (on_table(rows, Path(folder)) for rows in (10_000, 100_000))
    yield Figure("Loading 100,000 restaurants", load, "10,000", small_load, target="under 5 s")
    yield Figure("A turn over 100,000 restaurants", turn, "10,000", small_turn, target="under 50 ms")
