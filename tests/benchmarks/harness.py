"""What a benchmark needs: a figure to yield, a clock, and the public data."""

import os
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    """A cost beside its baseline's, from the same run. Lower is better."""

    work: str
    cost: float
    against: str
    baseline: float
    unit: str = "s"
    target: str = ""

    def __str__(self):
        ratio = self.baseline / self.cost
        verdict = f"{ratio:,.1f}× less" if ratio >= 1 else f"{1 / ratio:,.2f}× as much"
        target = f"; target: {self.target}" if self.target else ""
        return (
            f"{self.work}: {self.cost:.4g} {self.unit}\n"
            f"    {verdict} against {self.against} ({self.baseline:.4g} {self.unit}){target}"
        )


class Skipped(Exception):
    pass


def cpu_seconds(work, repeats=1):
    """The least CPU time that `work()` takes."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def peak_megabytes(work):
    """The most memory that Python and numpy hold during `work()`. Torch's own is not seen."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def public_data(name):
    if not os.environ.get("DQCHAT_TEST_DATA"):
        raise Skipped("DQCHAT_TEST_DATA does not name a folder of public corpora")
    return Path(os.environ["DQCHAT_TEST_DATA"], name).resolve()
