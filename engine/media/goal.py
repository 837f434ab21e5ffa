"""What a state's values mean for hotels: the stay, the party, the search and what to relax."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from itertools import compress
from math import ceil

from dqchat.engine.media.acts import inform, withdraw
from dqchat.engine.media.frames import ANY, Concept, Value
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.state import Concepts, Values
from dqchat.engine.media.trace import FlatGoal
from dqchat.kb.hotels import FACILITIES, Hotels, cheapest

SLOTS = hotel_ontology().slots
INDEX = hotel_ontology().index
MAX_NIGHTS = hotel_ontology().limits["nights"][1]
CITY, ARRIVAL, DEPARTURE, NIGHTS = (INDEX[slot] for slot in ("city", "arrival", "departure", "nights"))
# The wishes that can be relaxed, those that people give up most readily first.
WISHES = ("price_min", "stars", *FACILITIES, "price_max", "hotel")
_PLACES = range(len(SLOTS))
_SEARCHED = frozenset(("city", *WISHES))

Pairs = tuple[tuple[str, Value], ...]


def known(values: Values) -> Pairs:
    """The slots that hold a value other than "no preference"."""
    return tuple([pair for pair in compress(zip(SLOTS, values, strict=True), values) if pair[1] != ANY])  # type: ignore[misc]


@lru_cache(maxsize=1 << 14)
def stay_of(
    arrival: Value | None, departure: Value | None, nights: Value | None
) -> tuple[date | None, date | None]:
    """The arrival and departure. A length of stay sets the one that is missing."""
    first = date.fromisoformat(arrival) if isinstance(arrival, str) else None
    last = date.fromisoformat(departure) if isinstance(departure, str) else None
    if isinstance(nights, int):
        last = last or (first and first + timedelta(nights))
        first = first or (last and last - timedelta(nights))
    return first, last


def stay(values: Values) -> tuple[date | None, date | None]:
    return stay_of(values[ARRIVAL], values[DEPARTURE], values[NIGHTS])


def flat_goal(pairs: Iterable[tuple[str, Value]]) -> FlatGoal:
    """The `goal` of the JSON interface."""
    said = dict(pairs)
    goal: FlatGoal = {
        slot: said[slot] for slot in ("city", "price_min", "price_max", "stars") if slot in said
    }
    dates = stay_of(said.get("arrival"), said.get("departure"), said.get("nights"))
    goal |= {key: day.isoformat() for key, day in zip(("arrival", "departure"), dates, strict=True) if day}
    if "guests" in said or "adults" in said:
        goal["guests"] = said.get("guests") or int(said["adults"]) + int(said.get("children", 0))
    if "rooms" in said:
        goal["rooms"] = said["rooms"]
    if wanted := [facility for facility in FACILITIES if facility in said]:
        goal["facilities"] = wanted
    return goal


class Search:
    """The hotels that match a state, as masks."""

    def __init__(self, hotels: Hotels) -> None:
        self.hotels = hotels
        self._allowed = lru_cache(maxsize=1 << 12)(self._allowed_by)
        self._free = lru_cache(maxsize=1 << 14)(self._free_during)

    def _allowed_by(self, slot: int, value: Value) -> int:
        searched = SLOTS[slot] in _SEARCHED and value != ANY
        return self.hotels.having(SLOTS[slot], value) if searched else self.hotels.all

    def _free_during(self, arrival: Value | None, departure: Value | None, nights: Value | None) -> int:
        first, last = stay_of(arrival, departure, nights)
        return self.hotels.free(first, (last - first).days) if first and last else self.hotels.all

    def mask(self, values: Values) -> int:
        mask = self._free(values[ARRIVAL], values[DEPARTURE], values[NIGHTS])
        for slot in compress(_PLACES, values):
            mask &= self._allowed(slot, values[slot])
        return mask

    def count(self, values: Values) -> int:
        return self.mask(values).bit_count()

    def relaxations(self, values: Values) -> list[Concepts]:
        """The ways to get a match by giving up as little as can be, shortest first.

        There are none where no hotel in the city is free on those dates.
        """
        wishes = [(slot, self.hotels.having(slot, value)) for slot, value in known(values) if slot in WISHES]
        wishes.sort(key=lambda wish: WISHES.index(wish[0]))
        base = self.mask(
            tuple(None if slot in WISHES else value for slot, value in zip(SLOTS, values, strict=True))
        )
        ways: dict[Concepts, None] = {}
        for turn in range(len(wishes) if base else 0):
            # Keep each wish that still leaves a hotel. Each wish has its turn at being tried last.
            mask, dropped = base, []
            for slot, having in reversed(wishes[turn:] + wishes[:turn]):
                if mask & having:
                    mask &= having
                else:
                    dropped.append(slot)
            ways[tuple(self._loosen(slot, mask) for slot in sorted(dropped))] = None
        return sorted(ways, key=len)

    def _loosen(self, slot: str, mask: int) -> Concept:
        if slot == "price_max":
            return inform(slot, ceil(self.hotels.rows[cheapest(mask)].price))
        return withdraw(slot)
