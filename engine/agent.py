"""The one contract between an agent and whatever drives it."""

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from dqchat.kb.errors import InputError

MAX_TURN_CHARACTERS = 5_000


class Trace(Protocol):
    """Why an agent answered as it did."""

    def to_json(self) -> dict[str, Any]:
        """The keys that `--json` prints beside `replies`."""


TraceT = TypeVar("TraceT", bound=Trace, covariant=True)


@dataclass(frozen=True, slots=True)
class Turn(Generic[TraceT]):
    """All that an agent does until it next waits for the user."""

    replies: tuple[str, ...]
    trace: TraceT

    def to_json(self) -> dict[str, Any]:
        return {"replies": list(self.replies), **self.trace.to_json()}


class Agent(Protocol[TraceT]):
    def respond(self, text: str, asked: tuple[str, ...] | None = None) -> Turn[TraceT]:
        """Answer one user turn. Raises `InputError`, changing nothing, if the turn cannot be used.

        With `asked`, the turn answers a question on those columns, whatever the agent last said.
        """

    def undo(self) -> None:
        """Forget the last turn, if there is one."""

    def reset(self) -> None:
        """Start a new dialog."""


def check_length(text: str) -> None:
    if len(text) > MAX_TURN_CHARACTERS:
        raise InputError(f"that turn has {len(text):,} characters, and the limit is {MAX_TURN_CHARACTERS:,}")
