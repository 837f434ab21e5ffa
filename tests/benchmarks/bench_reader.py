"""The reader's time for a turn, over a small table and over 50 columns of 100,000 rows."""

import random
import statistics
import subprocess
import sys
from datetime import date

from harness import Figure, cpu_seconds

from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Context
from dqchat.kb.domain import parse_domain
from dqchat.kb.search import Catalog

CONTEXT = Context(date(2027, 3, 10))
KINDS = ("category", "number", "category", "flag", "number")
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def made_up_catalog(columns, rows, rng):
    def word():
        return "".join(rng.choices(SYLLABLES, k=3))

    kinds = {word(): KINDS[place % len(KINDS)] for place in range(columns)}
    choices = {
        "category": lambda: [word() for _ in range(rng.choice((5, 50, 500)))],
        "number": lambda: range(rng.choice((10, 1000, 100_000))),
        "flag": lambda: (True, False),
    }
    cells = {key: rng.choices(choices[kind](), k=rows) for key, kind in kinds.items()}
    search = {key: {"kind": kind} for key, kind in kinds.items()}
    domain = parse_domain({"format": 1, "thing": "part", "table": "-", "name": "name", "search": search})
    return Catalog(domain, [f"{word()} {word()}" for _ in range(rows)], cells)


def made_up_turn(catalog, rng):
    row, keys = rng.randrange(len(catalog)), rng.sample(list(catalog.cells), rng.randint(1, 4))
    wishes = " and ".join(
        f"{key} {rng.choice(('of', 'under', 'not'))} {catalog.cell(row, key)}" for key in keys
    )
    return f"I am looking for something like {catalog.name(row)}, with {wishes} please"


def figures():
    rng = random.Random(0)
    for columns, rows in ((10, 1000), (50, 100_000)):
        catalog = made_up_catalog(columns, rows, rng)
        turns = [made_up_turn(catalog, rng) for _ in range(200)]
        times = {}
        for name in ("judge", "exact"):
            read = load_reader(name).read
            times[name] = [cpu_seconds(lambda: read(turn, catalog, CONTEXT)) for turn in turns]  # noqa: B023
        size = f"{columns} columns and {rows:,} rows"
        ours, exact = (1000 * statistics.quantiles(seconds, n=20)[-1] for seconds in times.values())
        yield Figure(f"A turn over {size}, 95th percentile", ours, "exact words", exact, "ms", "100 ms")
        yield Figure(f"The first turn over {size}", times["judge"][0], "exact words", times["exact"][0])
    loading = "from dqchat.engine.understanding.loading import load_reader; load_reader()"
    yield Figure(
        "Importing and loading the judge", _seconds(loading), "importing torch", _seconds("import torch")
    )


def _seconds(code):
    timed = f"from time import process_time; {code}; print(process_time())"
    return min(float(subprocess.check_output([sys.executable, "-c", timed])) for _ in range(3))
