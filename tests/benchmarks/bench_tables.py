"""Opening and searching tables, large and small."""

import random
import tempfile
from itertools import count
from pathlib import Path

from harness import Figure, cpu_seconds

from dqchat.kb.domain import HOTEL
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint, Order, Query

ROWS = 500_000
FEATURES = ["sat nav", "CarPlay", "heated seats", "camera", "cruise control"]


def write_cars(path, rows):
    rng = random.Random(0)
    lines = (
        f"Car {n},make{rng.randrange(30)},{rng.randrange(2_000, 60_000)},{rng.randrange(200_000)},"
        f"{rng.choice(['yes', 'no'])},{'; '.join(rng.sample(FEATURES, 2))}\n"
        for n in range(rows)
    )
    path.write_text("name,make,price,mileage,towbar,features\n" + "".join(lines))
    return path


def unseen_queries():
    """Each has a new constraint on every column, so no cache helps."""
    for n in count():
        wishes = {
            "make": Constraint.of("make1", "make2", f"other{n}"),
            "price": Constraint(low=10_000, high=30_000 + n),
            "mileage": Constraint(high=90_000 + n),
            "features": Constraint(all_of=("sat nav",), none_of=(f"other{n}",)),
        }
        yield Query(wishes, Order("mileage"))


def figures():
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_cars(Path(folder, f"{rows}.csv"), rows) for rows in (1_000, ROWS))
        seconds = cpu_seconds(lambda: open_catalog(small))
        yield f"Reading 1,000 rows and inferring their domain, imports included: {1000 * seconds:.0f} ms"
        opened = []
        yield f"The same for {ROWS:,} rows: {cpu_seconds(lambda: opened.append(open_catalog(large))):.1f} s"
    (cars,), queries = opened, unseen_queries()

    def search():
        query = next(queries)
        return cars.count(query), cars.search(query, 3)

    def scan():
        rows = zip(*(cars.cells[key] for key in ("make", "price", "mileage", "features")), strict=True)
        return sorted(
            miles
            for make, price, miles, features in rows
            if make in ("make1", "make2")
            and 10_000 <= price <= 30_000
            and miles <= 90_000
            and "sat nav" in features
        )

    yield f"Their first search: {1000 * cpu_seconds(search):.1f} ms"
    times = 1000 * cpu_seconds(search, repeats=5), 1000 * cpu_seconds(scan)
    yield Figure("Counting and sorting their matches", times[0], "a plain filter", times[1], "ms", "20 ms")

    hotels = open_catalog(HOTEL)
    query = Query({"city": Constraint.of("Nice"), "price": Constraint(high=120), "pool": Constraint.of(True)})
    seconds = cpu_seconds(lambda: [hotels.count(query) for _ in range(100_000)])
    yield f"Counting the shipped hotels that meet three known constraints: {10 * seconds:.1f} µs"
