"""Bookings, the events that make, amend and cancel them, and the hook that may refuse each."""

import hashlib
import logging
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from dqchat.engine.registry import Registry
from dqchat.kb.errors import InputError
from dqchat.kb.query import Value

HOOK_SECONDS = 10.0
LONGEST_REASON = 500

Hook = Callable[[dict[str, Any]], str | None]
Status = Literal["made", "amended", "cancelled"]

HOOKS = Registry[Hook]("hook", {})

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Booking:
    row: int  # counted from 0
    name: str
    details: Mapping[str, Value | None]
    id: str = ""  # the desk gives it, and it stays through amendments
    status: Status = "made"  # the last thing that happened to it

    def amended(self, wanted: "Booking") -> "Booking":
        return replace(wanted, id=self.id, status="amended")

    def cancelled(self) -> "Booking":
        return replace(self, status="cancelled")

    def to_json(self) -> dict[str, Any]:
        """The `booking` of an answer, which is also what a hook is given."""
        return {**self.details, "name": self.name, "row": self.row + 1, "id": self.id, "status": self.status}


class Receipt(NamedTuple):
    """What came of asking for a booking to be made, amended or cancelled."""

    booking: Booking
    refusal: str | None = None  # the hook's reason, or "" if the hook failed. Either way nothing happened

    def standing(self, before: Booking | None) -> Booking | None:
        """The booking that stands now, given the one that stood."""
        if self.refusal is not None:
            return before
        return None if self.booking.status == "cancelled" else self.booking


class Desk(Protocol):
    """Where an agent takes a booking before it confirms it. It is the agent's only way to the outside."""

    has_hook: bool

    def submit(self, booking: Booking) -> Receipt: ...


@runtime_checkable
class Booker(Protocol):
    """An agent that books."""

    desk: Desk


class LiveDesk:
    """Runs the hook. Ids follow from the seed and the bookings so far, unless `new_id` makes them."""

    def __init__(
        self,
        hook: Hook | None = None,
        seed: int = 0,
        new_id: Callable[[], str] | None = None,
        seconds: float = HOOK_SECONDS,
    ) -> None:
        self._hook = hook
        self.has_hook = hook is not None
        self._seeds = (f"{seed} {number}" for number in count())
        self._new_id = new_id
        self._seconds = seconds

    def submit(self, booking: Booking) -> Receipt:
        if not booking.id:
            booking = replace(booking, id=self._new_id() if self._new_id else self._seeded_id(booking))
        return Receipt(booking, _ask(self._hook, booking, self._seconds) if self._hook else None)

    def _seeded_id(self, booking: Booking) -> str:
        return hashlib.sha256(f"{next(self._seeds)} {booking.to_json()}".encode()).hexdigest()[:12]


class RecordedDesk:
    """Answers as the desk did when a saved turn was first taken, so that replaying runs no hook."""

    def __init__(self, receipt: Receipt | None, has_hook: bool) -> None:
        self._receipt = receipt
        self.has_hook = has_hook

    def submit(self, booking: Booking) -> Receipt:
        then = self._receipt
        # An edit to the table may have moved the row since.
        if then and replace(then.booking, row=booking.row, id=booking.id) == booking:
            return Receipt(replace(booking, id=then.booking.id), then.refusal)
        # The turn now goes differently. What a hook never saw must not stand as if it had.
        receipt = LiveDesk().submit(booking)
        return receipt._replace(refusal="") if self.has_hook else receipt


def load_hook(name: str) -> Hook:
    """The hook that the user has just named, as `FILE.py:NAME` or an installed plug-in."""
    hook = HOOKS.find(name).load()
    if not callable(hook):
        raise InputError(f"the hook {name} is not a function")
    return hook


def _ask(hook: Hook, booking: Booking, seconds: float) -> str | None:
    answers: SimpleQueue[object] = SimpleQueue()

    def run() -> None:
        try:
            answers.put(hook(booking.to_json()))
        except BaseException as error:
            # Its message may quote the customer, so only the kind and the place are logged.
            place = traceback.extract_tb(error.__traceback__)[-1]
            _log.error(
                "the hook raised %s at %s, line %s", type(error).__name__, place.filename, place.lineno
            )
            answers.put("")

    Thread(target=run, daemon=True).start()  # a daemon, so that a hook which hangs cannot hold up the exit
    try:
        answer = answers.get(timeout=seconds)
    except Empty:
        _log.error("the hook did not answer within %g seconds", seconds)
        return ""
    if isinstance(answer, str):
        return " ".join(answer.split())[:LONGEST_REASON]
    if answer is not None:
        _log.error("the hook returned a %s; it must return None or a reason", type(answer).__name__)
        return ""
    return None
