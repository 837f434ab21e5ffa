"""Libraries that only some work needs, and that are installed as extras."""

from collections.abc import Iterator
from contextlib import contextmanager

from dqchat.kb.errors import InputError


@contextmanager
def needing(extra: str, work: str) -> Iterator[None]:
    """Around the imports of an extra's libraries: say how to get one that is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("dqchat"):
            raise
        raise InputError(f'{work} needs {error.name}: in a clone, run pip install ".[{extra}]"') from None
