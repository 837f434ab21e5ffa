"""What all policy files share. It is quick to import, so that rules and networks load without scipy."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from dqchat.engine.storage import save_arrays
from dqchat.kb.errors import InputError

KIND, FORMAT = "hotel policy", 1

Arrays = dict[str, NDArray[Any]]


class Epoch(NamedTuple):
    """How the dialogs of one iteration went, exploration included. Iteration 0 is played by rules."""

    iteration: int
    completion: float
    reward: float


def write_policy(path: Path, arrays: Arrays, header: Mapping[str, Any]) -> None:
    save_arrays(path, KIND, FORMAT, arrays, {"version": version("dqchat"), **header})


@contextmanager
def checking(path: Path) -> Iterator[None]:
    """Report whatever goes wrong while a file's contents are put to use as damage to the file."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"this {KIND} is damaged: it lacks {error}", path) from None
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"this {KIND} is damaged: {error}", path) from None
