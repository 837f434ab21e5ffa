"""The agenda-based simulated user (§5.2), who speaks in frames."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from math import ceil
from operator import eq, ge, le
from random import Random
from typing import Any

from dqchat.engine.media.acts import ANOTHER, NO, SKIP, YES, ask, inform, withdraw
from dqchat.engine.media.frames import Concept, Value
from dqchat.engine.media.goal import SLOTS, Search, flat_goal, known
from dqchat.engine.media.state import ACCEPTED, Action, Concepts, State
from dqchat.kb.hotels import FACILITIES

# The shares of goals with a budget, a number of stars, a facility too many for any hotel, a first offer
# that is turned down, a question on an offer, and a change of mind on the size of the party.
BUDGET, STARS, GREEDY, PICKY, CURIOUS, FICKLE = 0.7, 0.25, 0.1, 0.1, 0.25, 0.05
VOLUNTEERS = 0.35  # the chance of adding the agenda's next item to an answer
# The chance of noticing a wrong or missing value, by how squarely the system puts it to the user.
NOTICES = {"ask": 0.2, "offer": 0.25, "relax": 0.9, "read_back": 0.9, "query": 1.0}
MOST_CORRECTIONS = 2  # in a turn

_STAY = ("departure", "nights")
_SUFFICES: dict[str, Callable[[Any, Any], bool]] = {"price_max": le, "stars": ge}  # stricter does no harm


class User:
    def __init__(self, search: Search, today: date, random: Random) -> None:
        self._search = search
        self._random = random
        self.goal, self._luxury = _draw_goal(search, today, random)
        self._stay_slot = random.choice(_STAY)  # how this user words the end of a stay
        told = [slot for slot in self.goal if slot not in _STAY or slot == self._stay_slot]
        first, rest = told[:1], told[1:]
        random.shuffle(rest)
        self._agenda = rest + first  # a stack of the slots not yet told; the city is on top
        self._told = told
        self._picky = random.random() < PICKY
        self._question = ask(random.choice(("price", *FACILITIES))) if random.random() < CURIOUS else None
        self._fickle = random.random() < FICKLE
        self._refused: int | None = None

    def respond(self, action: Action) -> Concepts:
        if action.form == "greet":
            return tuple(self._tell(self._agenda[-1]) for _ in range(self._random.randint(1, 3)))
        if self._question and self._question.slot in action.topics:
            self._question = None
        if action.form == "confirm":
            slot, value = action.says[0]
            return (YES,) if self.goal.get(slot) == value else (NO, self._tell(slot))
        if action.form == "repeat" and action.asks:
            return (self._tell(action.asks),)
        corrections = self._corrections(action)
        if action.form == "ask" and action.asks:
            return (*corrections, *(item for item in self._answer(action.asks) if item not in corrections))
        if action.form == "query":
            return corrections
        if action.form == "relax":
            return corrections or self._give_way(action)
        if corrections:
            return (NO, *corrections)
        return (YES,) if action.hotel is None else self._judge(action.hotel)

    def fault(self, booking: Action) -> str | None:
        """How a booking falls short of the true goal, or None if it meets it in full."""
        assert booking.hotel is not None
        wanted, booked = flat_goal(self.goal.items()), flat_goal(booking.says)
        if self._search.hotels.rows[booking.hotel].city != self.goal["city"]:
            return "wrong city"
        if any(wanted[key] != booked.get(key) for key in ("arrival", "departure")):
            return "wrong dates"
        if wanted["guests"] != booked.get("guests"):
            return "wrong number of guests"
        if not self._matches() >> booking.hotel & 1:
            return "a wish is not met"
        return "a refused hotel" if booking.hotel == self._refused else None

    def mistakes(self, state: State) -> int:
        """How much of what this user has said a state gets wrong or lacks. Only training asks."""
        held = dict(known(state.values))
        count = int(state.deal.status == ACCEPTED and state.deal.hotel == self._refused)
        for slot in self._told:
            said = next((other for other in _STAY if other in held), slot) if slot in _STAY else slot
            if said not in held:
                count += slot in self.goal and slot not in self._agenda
            elif said in self.goal:
                suffices: Callable[[Any, Any], bool] = _SUFFICES.get(said, eq)
                count += not suffices(held[said], self.goal[said])
        return count

    def _matches(self) -> int:
        return self._search.mask(tuple(map(self.goal.get, SLOTS)))

    def _tell(self, slot: str) -> Concept:
        if slot in _STAY:
            slot = self._stay_slot
        if slot in self._agenda:
            self._agenda.remove(slot)
        return inform(slot, self.goal[slot]) if slot in self.goal else withdraw(slot)

    def _answer(self, slot: str) -> list[Concept]:
        if slot == "facilities":
            wishes = [wish for wish in reversed(self._agenda) if wish in FACILITIES or wish == "stars"]
            return [self._tell(wish) for wish in wishes] or [SKIP]
        if slot not in self.goal:
            return [SKIP]
        answer = [self._tell(slot)]
        if slot == "arrival" and self._stay_slot in self._agenda:
            answer.append(self._tell(self._stay_slot))
        elif self._agenda and self._random.random() < VOLUNTEERS:
            answer.append(self._tell(self._agenda[-1]))
        return answer

    def _corrections(self, action: Action) -> Concepts:
        """The wrong values that the user notices, and the wishes that they see have been missed."""
        goal = self.goal
        wrong = [slot for slot, value in action.says if goal.get(slot) != value]
        if action.form in ("offer", "read_back"):
            spoken = {slot for slot, _ in action.says}
            missed = [slot for slot in self._told if slot not in spoken and slot in goal]
            if spoken.intersection(_STAY):
                missed = [slot for slot in missed if slot not in _STAY]
            if action.hotel is None:
                wrong += [slot for slot in missed if slot not in self._agenda]
            else:
                having = self._search.hotels.having
                wrong += [slot for slot in missed if not having(slot, goal[slot]) >> action.hotel & 1]
        chance = NOTICES[action.form]
        # A wish not yet told cannot be taken for heard, so an offer that fails it is always noticed.
        noticed = [
            slot
            for slot in wrong
            if (action.hotel is not None and slot in self._agenda) or self._random.random() < chance
        ]
        return tuple(dict.fromkeys(self._tell(slot) for slot in noticed[:MOST_CORRECTIONS]))

    def _give_way(self, action: Action) -> Concepts:
        """Told that nothing matches, the user gives up the one wish too many, and nothing else."""
        if not self._luxury or (self._luxury, True) not in action.says:
            return (NO,)
        luxury, self._luxury = self._luxury, None
        del self.goal[luxury]
        return (YES,) if action.proposes == (withdraw(luxury),) else (NO, self._tell(luxury))

    def _judge(self, hotel: int) -> Concepts:
        if self._picky:
            self._picky = False
            if self._matches() & ~(1 << hotel):
                self._refused = hotel
        if hotel == self._refused:
            return (ANOTHER,)
        if self._question:
            return (self._question,)
        if self._fickle:
            self._fickle = False
            self.goal["guests"] = int(self.goal["guests"]) + 1
            return (NO, self._tell("guests"))
        return (YES,)


def _draw_goal(search: Search, today: date, random: Random) -> tuple[dict[str, Value], str | None]:
    """A goal that some hotel meets, and perhaps one facility more that leaves none."""
    hotels = search.hotels
    while True:
        number = random.randrange(len(hotels.rows))
        arrival, nights = today + timedelta(random.randint(7, 180)), random.randint(1, 7)
        if hotels.free(arrival, nights) >> number & 1:
            break
    hotel = hotels.rows[number]
    goal: dict[str, Value] = {"city": hotel.city, "arrival": arrival.isoformat(), "nights": nights}
    goal |= {"departure": (arrival + timedelta(nights)).isoformat(), "guests": random.randint(1, 4)}
    if random.random() < BUDGET:
        goal["price_max"] = 10 * (ceil(hotel.price / 10) + random.randint(0, 3))
    if random.random() < STARS and (hotel.stars or 0) >= 2:
        goal["stars"] = random.randint(2, int(hotel.stars or 0))
    has = sorted(hotel.facilities)
    goal |= dict.fromkeys(random.sample(has, min(len(has), random.choice((0, 1, 1, 2, 2, 3)))), True)
    luxury = _one_too_many(goal, search, random) if random.random() < GREEDY else None
    return goal | ({luxury: True} if luxury else {}), luxury


def _one_too_many(goal: Mapping[str, Value], search: Search, random: Random) -> str | None:
    mask = search.mask(tuple(map(goal.get, SLOTS)))
    lacking = [facility for facility in FACILITIES if not mask & search.hotels.having(facility, True)]
    return random.choice(lacking) if lacking else None
