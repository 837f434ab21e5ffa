"""`python tests/benchmarks [NAME...]` runs each `bench_NAME.py` here, or the named ones.

A benchmark module has a function `figures()` that yields a `harness.Figure`, or a line of text.
"""

import argparse
import importlib
import os
from pathlib import Path

from harness import Skipped

if __name__ == "__main__":
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description="Print each figure as a ratio to its baseline.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}; all by default")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"there is no benchmark {', '.join(unknown)}; choose from {', '.join(known)}")
    # CPU time then counts work, and not threads that wait for it.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for name in names:
        print(f"\n== {name}", flush=True)
        try:
            for figure in importlib.import_module(f"bench_{name}").figures():
                print(figure, flush=True)
        except Skipped as reason:
            print(f"skipped: {reason}")
