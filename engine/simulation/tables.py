"""Made-up tables of many shapes, on which the general policies are trained."""

from random import Random
from typing import Any

from dqchat.engine.simulation.batches import World
from dqchat.kb.domain import parse_domain
from dqchat.kb.index import Cell
from dqchat.kb.search import Catalog

TABLES = 40
BOOKED = 0.4  # the share of the tables whose bookings need details


def made_up_worlds(seed: int) -> list[World]:
    return [World(made_up_table(Random(f"table {seed} {number}"))) for number in range(TABLES)]


def made_up_table(random: Random) -> Catalog:
    rows = round(10 ** random.uniform(1.5, 3.4))
    kinds = ["category", *random.choices(("category", "number", "flag"), (4, 2, 2), k=random.randint(1, 9))]
    search: dict[str, dict[str, Any]] = {}
    cells: dict[str, list[Cell]] = {}
    for number, kind in enumerate(kinds):
        key = f"{kind}_{number}"
        search[key] = {"kind": kind}
        count = 2 if kind == "flag" else random.choice((2, 3, 5, 8, 20, 60))
        skew = random.choice((0, 1))
        codes = random.choices(range(count), [(rank + 1) ** -skew for rank in range(count)], k=rows)
        cells[key] = [
            f"value {c}" if kind == "category" else bool(c) if kind == "flag" else c + 1 for c in codes
        ]
        if kind == "number":
            search[key]["match"] = random.choice(("at_most", "at_least", "equal"))
    asked = random.sample(
        ("date", "time", "people", "text"), random.randint(1, 4) * (random.random() < BOOKED)
    )
    details = {kind: {"kind": kind} for kind in asked}
    domain = parse_domain(
        {"format": 1, "thing": "row", "table": "made up", "search": search, "details": details}
    )
    return Catalog(domain, [f"row {row + 1}" for row in range(rows)], cells)
