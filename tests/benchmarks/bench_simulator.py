"""Simulated dialogs, beside the first release's. It needs git, and this repository's history."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Figure

from dqchat.engine.media.evaluation import evaluate

RELEASE, DIALOGS, ROUNDS = "6c8a20c", 5_000, 3
REPOSITORY = Path(__file__).parents[2]
MILLISECONDS_A_DIALOG = f"""
import sys, time
from dqchat.engine.media.evaluation import evaluate
evaluate(sys.argv[1], dialogs=10)
started = time.process_time()
evaluate(sys.argv[1], dialogs={DIALOGS})
print(1e3 * (time.process_time() - started) / {DIALOGS})
"""


def figures():
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=REPOSITORY)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for policy in ("best", "hc", "cluster", "baseline"):
            # By turns, so that a busy moment slows both.
            rounds = [[cost(tree, policy) for tree in (REPOSITORY, Path(folder))] for _ in range(ROUNDS)]
            ours, released = map(min, zip(*rounds, strict=True))
            target = "2× less" if policy == "best" else ""
            yield Figure(
                f"A simulated dialog with {policy}", ours, f"commit {RELEASE}", released, "ms", target
            )
    yield Figure(
        "50,000 dialogs with 2 jobs, by the clock", seconds(2), "1 job", seconds(1), target="1.7× less"
    )


def cost(tree, policy):
    environment = os.environ | {"PYTHONPATH": str(tree / ".typing")}
    return float(
        subprocess.check_output([sys.executable, "-c", MILLISECONDS_A_DIALOG, policy], env=environment)
    )


def seconds(jobs):
    started = time.perf_counter()
    evaluate("best", dialogs=50_000, jobs=jobs)
    return time.perf_counter() - started
