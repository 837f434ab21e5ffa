"""Numbered pieces of work on joblib or on a Dask cluster. Results come as they finish."""

import sys
import threading
import warnings
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from typing import TypeVar

from dqchat.engine.extras import needing
from dqchat.kb.errors import InputError

T = TypeVar("T")

ATTEMPTS = 3
CONNECT_SECONDS = 10
WAIT_FOR_WORKER_SECONDS = 120

# A Dask worker may have several threads, and torch has one random state for them all.
_ONE_AT_A_TIME = threading.Lock()


def _perform(number: int, work: Callable[[], T]) -> tuple[int, T]:
    with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):  # a plug-in's prints must not spoil the results
        return number, work()


def on_this_machine(works: Mapping[int, Callable[[], T]], jobs: int) -> Generator[tuple[int, T], None, None]:
    from joblib import Parallel, delayed

    left = dict(works)
    deaths = 0
    while left:
        parallel = Parallel(min(jobs, len(works)), batch_size=1, return_as="generator_unordered")
        results = parallel(delayed(_perform)(*piece) for piece in list(left.items()))
        try:
            for number, result in results:
                del left[number]
                deaths = 0
                yield number, result
        except BrokenProcessPool:
            deaths += 1
            if deaths == ATTEMPTS:
                raise InputError("the workers keep dying; if memory is short, try fewer --jobs") from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # that unfinished work was cancelled
                results.close()


def on_cluster(works: Mapping[int, Callable[[], T]], address: str) -> Generator[tuple[int, T], None, None]:
    """The scheduler gives a dead worker's pieces to another."""
    with needing("cluster", "--scheduler"):
        import distributed
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKER_SECONDS)
            futures = [client.submit(_perform, *piece, pure=False) for piece in works.items()]
            for future in distributed.as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
                result = future.result()
                # Or else it would be worked out again if the worker that holds it died.
                future.release()
                yield result
        except (distributed.KilledWorker, CancelledError, ImportError, OSError) as error:
            raise InputError(f"the cluster at {address} could not finish the work: {error}") from None
