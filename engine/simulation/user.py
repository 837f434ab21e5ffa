"""The agenda-based simulated user (§5.2), who speaks in frames, and two who are harder to serve."""

from collections.abc import Callable, Mapping
from datetime import date
from operator import eq, ge, le
from random import Random
from typing import Any, ClassVar, Protocol

from dqchat.engine.media.acts import ANOTHER, BYE, NO, SKIP, YES, ask, no_preference, withdraw
from dqchat.engine.media.frames import Concept, Value
from dqchat.engine.media.goal import Search, with_dates
from dqchat.engine.media.negotiation import ACCEPTED
from dqchat.engine.media.state import Action, Concepts, State
from dqchat.engine.registry import Registry
from dqchat.engine.simulation.goals import goals_of
from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS

# The shares of users who turn down the first offer, ask about an offer, and change the size of their party.
PICKY, CURIOUS, FICKLE = 0.1, 0.25, 0.05

_SUFFICES: dict[str, Callable[[Any, Any], bool]] = {"at_most": le, "at_least": ge, "equal": eq}


class SimulatedUser(Protocol):
    """Made anew for each dialog, as `NAME(search, today, random)`. All its chance comes from `random`."""

    @property
    def goal(self) -> Mapping[str, Value]: ...

    def respond(self, action: Action) -> Concepts:
        """What the user says to the system's action. `BYE` hangs up."""

    def fault(self, booking: Action) -> str | None:
        """How a booking falls short of the true goal, or None if it meets it in full."""


class User:
    opening = 3  # the most wishes in the first turn
    volunteers = 0.35  # the chance of adding the agenda's next item to an answer
    answers_both = 0.8  # the chance of answering the second of two questions as well
    most_corrections = 2  # in a turn
    # The chance of noticing a wrong or missing value, by how squarely the system puts it to the user.
    notices: ClassVar = {"ask": 0.2, "offer": 0.25, "relax": 0.9, "read_back": 0.9, "query": 1.0}
    notices |= {"read_back_offer": 0.6, "confirm_ask": 0.9}

    def __init__(self, search: Search, today: date, random: Random) -> None:
        self._search = search
        self._goals = goals = goals_of(search)
        self._random = random
        self.goal, self._luxury = goals.draw(today, random)
        self._stay_ends = (DEPARTURE, NIGHTS) if search.ontology.stay else ()
        self._stay_slot = random.choice((DEPARTURE, NIGHTS))  # how this user words the end of a stay
        self._told = [slot for slot in self.goal if slot not in self._stay_ends or slot == self._stay_slot]
        first, rest = self._told[:1], self._told[1:]
        random.shuffle(rest)
        self._agenda = rest + first  # a stack of the slots not yet told
        self._picky = random.random() < PICKY
        self._question = ask(random.choice(goals.topics)) if random.random() < CURIOUS else None
        self._fickle = random.random() < FICKLE
        self._refused: int | None = None

    def respond(self, action: Action) -> Concepts:
        form = action.form
        if form == "greet":
            items = min(self._random.randint(1, self.opening), len(self._agenda))
            return tuple([self._tell(self._agenda[-1]) for _ in range(items)])
        if self._question and self._question.slot in action.topics:
            self._question = None
        if form == "confirm":
            slot, value = action.says[0]
            noticed = not action.also_asks or self._random.random() < self.notices["confirm_ask"]
            if noticed and self.goal.get(slot) != value:
                return (NO, self._tell(slot))
            return (YES, *self._second_answer(action))
        if form == "repeat" and action.asks:
            return (self._tell(action.asks),)
        corrections = self._corrections(action)
        if form == "ask" and action.asks:
            answer = self._answer(action.asks, alone=not action.also_asks) + self._second_answer(action)
            return (*corrections, *[item for item in answer if item not in corrections])
        if form == "query":
            return corrections
        if form == "relax":
            return corrections or self._give_way(action)
        if corrections:
            return (NO, *corrections)
        return (YES,) if action.row is None else self._judge(action.row)

    def fault(self, booking: Action) -> str | None:
        assert booking.row is not None
        search, ontology = self._search, self._search.ontology
        wanted, booked = with_dates(self.goal.items(), ontology), with_dates(booking.says, ontology)
        row = search.catalog.only(booking.row)
        for slot, question in ontology.questions.items():
            if question.needed and wanted.get(slot) != booked.get(slot):
                if ontology.index[slot] in ontology.stay:
                    return "wrong dates"
                return f"wrong {'number of ' * (ontology.columns[slot].kind == 'people')}{slot}"
            if not (question.optional or question.needed or row & search.allowed(slot, self.goal[slot])):
                return f"wrong {slot}"
        if not self._goals.matching(self.goal) & row:
            return "a wish is not met"
        return f"a refused {ontology.domain.thing}" if booking.row == self._refused else None

    def mistakes(self, state: State) -> int:
        """How much of what this user has said a state gets wrong or lacks. Only training asks."""
        ontology, ends = self._search.ontology, self._stay_ends
        held = dict(ontology.known(state.values))
        count = int(state.deal.status == ACCEPTED and state.deal.row == self._refused)
        for slot in self._told:
            said = next((other for other in ends if other in held), slot) if slot in ends else slot
            if said not in held:
                count += slot in self.goal and slot not in self._agenda
            elif said in self.goal:  # a stricter bound does no harm
                count += not _SUFFICES[ontology.match(said)](held[said], self.goal[said])
        return count

    def _tell(self, slot: str) -> Concept:
        if slot in self._stay_ends:
            slot = self._stay_slot
        if slot in self._agenda:
            self._agenda.remove(slot)
        return Concept("inform", slot, self.goal[slot]) if slot in self.goal else withdraw(slot)

    def _answer(self, slot: str, *, alone: bool) -> list[Concept]:
        """Among other answers, "it does not matter" has to say what does not."""
        question = self._search.ontology.questions.get(slot)
        indifferent = [SKIP if alone else no_preference(slot)]
        if question and question.covers:
            return [self._tell(wish) for wish in self._agenda[::-1] if wish in question.covers] or indifferent
        if slot not in self.goal:
            return indifferent
        answer = [self._tell(slot)]
        if slot == ARRIVAL and self._stay_slot in self._agenda:
            answer.append(self._tell(self._stay_slot))
        elif alone and self._agenda and self._random.random() < self.volunteers:
            answer.append(self._tell(self._agenda[-1]))
        return answer

    def _second_answer(self, action: Action) -> list[Concept]:
        if action.also_asks and self._random.random() < self.answers_both:
            return self._answer(action.also_asks, alone=False)
        return []

    def _corrections(self, action: Action) -> Concepts:
        """The wrong values that the user notices, and the wishes that they see have been missed."""
        goal, row = self.goal, action.row
        wrong = [slot for slot, value in action.says if goal.get(slot) != value]
        if action.form in ("offer", "read_back"):
            spoken = {slot for slot, _ in action.says}
            if not spoken.isdisjoint(self._stay_ends):
                spoken.update(self._stay_ends)
            missed = [slot for slot in self._told if slot not in spoken and slot in goal]
            if row is None:
                wrong += [slot for slot in missed if slot not in self._agenda]
            else:
                wrong += [slot for slot in missed if self._lacks(action, row, slot)]
        if not wrong:
            return ()
        chance = self.notices[action.form if row is None else action.kind]
        # A wish not yet told cannot be taken for heard, so an offer that fails it is always noticed.
        noticed = [
            s for s in wrong if (row is not None and s in self._agenda) or self._random.random() < chance
        ]
        return tuple(dict.fromkeys([self._tell(slot) for slot in noticed[: self.most_corrections]]))

    def _lacks(self, action: Action, row: int, slot: str) -> bool:
        """Whether an offer is the worse for not speaking of a slot."""
        search, question = self._search, self._search.ontology.questions.get(slot)
        if action.final and (slot in self._stay_ends or (question and question.needed)):
            return True
        detail = slot in search.catalog.domain.details
        return not detail and not search.allowed(slot, self.goal[slot]) & search.catalog.only(row)

    def _give_way(self, action: Action) -> Concepts:
        """Told that nothing matches, the user gives up the one wish too many, and nothing else."""
        if not self._luxury or (self._luxury, True) not in action.says:
            return (NO,)
        luxury, self._luxury = self._luxury, None
        del self.goal[luxury]
        return (YES,) if action.proposes == (withdraw(luxury),) else (NO, self._tell(luxury))

    def _judge(self, row: int) -> Concepts:
        if self._picky:
            self._picky = False
            if self._goals.matching(self.goal) & ~self._search.catalog.only(row):
                self._refused = row
        if row == self._refused:
            return (ANOTHER,)
        if self._question:
            return (self._question,)
        columns = self._search.ontology.columns
        for slot in self._goals.details if self._fickle else ():
            if columns[slot].kind == "people" and isinstance(party := self.goal[slot], int):
                self._fickle = False
                self.goal[slot] = party + 1
                return (NO, self._tell(slot))
        return (YES,)


class TerseUser(User):
    """Says one thing at a time, and nothing that was not asked."""

    opening = 1
    volunteers = 0.0
    answers_both = 0.2
    most_corrections = 1


class ImpatientUser(User):
    """Only half listens to a read-back, and may hang up once the dialog drags on."""

    notices: ClassVar = User.notices | {"read_back": 0.6, "read_back_offer": 0.4}
    patience = 6  # turns
    hangs_up = 0.1  # the chance in each turn after those

    _turns = 0

    def respond(self, action: Action) -> Concepts:
        self._turns += 1
        if self._turns > self.patience and self._random.random() < self.hangs_up:
            return (BYE,)
        return super().respond(action)


NewUser = Callable[[Search, date, Random], SimulatedUser]
USERS: Registry[NewUser] = Registry("user", {"agenda": User, "impatient": ImpatientUser, "terse": TerseUser})
