"""What a server takes on, and how it refuses the rest."""

import time
from collections import OrderedDict
from dataclasses import dataclass

from dqchat.kb.errors import InputError

REMEMBERED_CALLERS = 20_000


@dataclass(frozen=True, slots=True)
class Limits:
    body_bytes: int = 100_000
    turns: int = 1_000  # in one chat
    turns_a_minute: int = 300  # in one chat
    requests_a_minute: int = 30_000  # from one address
    chats: int = 100_000
    idle_seconds: float = 7 * 86_400
    unused_seconds: float = 3_600  # for a chat with no turn yet


class NoSuchChat(InputError):
    def __init__(self) -> None:
        super().__init__("there is no such chat; it may have expired or been deleted")


class OverLimit(InputError):
    """A request that would be good at another time, or in another chat."""


class Rate:
    """A bucket for each caller, which holds a minute's allowance and refills evenly."""

    def __init__(self, a_minute: int, what: str) -> None:
        self._allowance, self._what = a_minute, what
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, caller: str) -> None:
        now = time.monotonic()
        left, then = self._buckets.pop(caller, (self._allowance, now))
        left = min(self._allowance, left + (now - then) * self._allowance / 60)
        self._buckets[caller] = left - (left >= 1), now
        if len(self._buckets) > REMEMBERED_CALLERS:
            self._buckets.popitem(last=False)
        if left < 1:
            raise OverLimit(f"the limit is {self._allowance:,} {self._what} a minute; wait a moment")
