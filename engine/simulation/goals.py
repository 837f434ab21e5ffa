"""What people want of a table, and the values that they may be heard to say, worked out from the table."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from math import ceil, floor, log10
from random import Random
from typing import Any

from dqchat.engine.media.frames import Value
from dqchat.engine.media.goal import Search
from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS
from dqchat.kb.errors import InputError
from dqchat.kb.index import values_in
from dqchat.kb.query import Constraint, plain
from dqchat.kb.search import Mask

Goal = dict[str, Value]

WISHES, LIKELIEST_WISH = 3.0, 0.7  # how many columns other than flags a goal has on average; one's chance
FLAGS = (0, 1, 1, 2, 2, 3)  # how many of them a goal has
GREEDY = 0.1  # the share of goals with a flag too many for any row
MANY_VALUES, STEPS = (
    12,
    30,
)  # among more values, people round a number to about this fraction of its column's span
TIMES = [f"{hour:02}:{minute}" for hour in range(8, 22) for minute in ("00", "30")]
TRIES = 1_000


class Goals:
    """A domain's ontology may declare any of `wishes`, `details`, `invented`, `steps` and `typical`."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self._met_by = lru_cache(maxsize=1 << 12)(self._wishes_met_by)
        ontology, catalog = search.ontology, search.catalog
        declared = ontology.declared.get("simulation", {})
        keys = {slot: column.key for slot, column in ontology.columns.items() if column.kind != "text"}
        held = {
            slot: sorted(catalog.values(key)) for slot, key in keys.items() if key in catalog.domain.columns
        }
        self.flags = [slot for slot in held if ontology.columns[slot].kind == "flag"]
        others = [key for key in catalog.domain.search if held.get(key) and key not in self.flags]
        needed = [question.slot for question in ontology.questions.values() if question.needed]
        chance = min(LIKELIEST_WISH, WISHES / max(len(others), 1))
        self.wishes: Mapping[str, float] = declared.get("wishes") or {
            slot: 1.0 if slot in needed else chance for slot in others
        }
        self.details: Sequence[str] = declared.get("details") or [
            slot
            for slot in needed
            if slot in catalog.domain.details and ontology.index[slot] not in ontology.stay
        ]
        self.has_stay = bool(ontology.stay) and ARRIVAL in needed
        self.invented: Sequence[str] = declared.get("invented") or [*self.wishes, *self.details]
        self.topics = (catalog.domain.ranking[0] or next(iter(catalog.domain.columns)), *self.flags)
        # A number of many values is said in steps. Any other slot takes one of its `choices`.
        self.steps: dict[str, float] = dict(declared.get("steps", {}))
        self.typical: dict[str, Value] = dict(declared.get("typical", {}))
        self.choices: dict[str, Sequence[Value]] = {}
        for slot, column in ontology.columns.items():
            values = held.get(slot, [])
            if column.kind == "number" and len(values) > MANY_VALUES:
                span = float(values[-1]) - float(values[0])
                whole = all(isinstance(value, int) for value in values)
                self.steps.setdefault(slot, max(10 ** round(log10(span / STEPS)), int(whole)))
            usual: dict[str, Sequence[Value]] = {
                "people": range(1, 7),
                "number": range(1, 10 if slot == NIGHTS else 5),
                "time": TIMES,
            }
            self.choices[slot] = (values if column.kind != "people" else ()) or usual.get(column.kind, ())
            if choices := self.choices[slot]:
                self.typical.setdefault(slot, choices[len(choices) // 2])

    def matching(self, goal: Goal) -> Mask:
        return self.search.mask(tuple(map(goal.get, self.search.ontology.slots)))

    def draw(self, today: date, random: Random) -> tuple[Goal, str | None]:
        """A goal that some row meets, and perhaps one flag more, the luxury, that leaves none."""
        catalog = self.search.catalog
        for _ in range(TRIES):
            row = random.randrange(len(catalog))
            details = self._stay(today, random) if self.has_stay else {}
            if not self.matching(details) & catalog.only(row):
                continue
            details |= {slot: self._detail(slot, today, random) for slot in self.details}
            wishes = [*self._wishes(row, random).items()]
            goal = dict(wishes[:1]) | details | dict(wishes)
            if wishes and self.matching(goal) & catalog.only(row):
                break
        else:
            raise InputError("no user can be simulated: hardly any row has a value to search by, or is open")
        luxury = None
        if random.random() < GREEDY:
            mask = self.matching(goal)
            lacking = [flag for flag in self.flags if not mask & self.search.allowed(flag, True)]
            luxury = random.choice(lacking) if lacking else None
        return goal | ({luxury: True} if luxury else {}), luxury

    def _stay(self, today: date, random: Random) -> Goal:
        arrival, nights = today + timedelta(random.randint(7, 180)), random.randint(1, 7)
        return {ARRIVAL: str(arrival), NIGHTS: nights, DEPARTURE: str(arrival + timedelta(nights))}

    def _detail(self, slot: str, today: date, random: Random) -> Value:
        match self.search.ontology.columns[slot].kind:
            case "date":
                return str(today + timedelta(random.randint(1, 60)))
            case "time":
                return random.choice(TIMES)
            case "text":
                return f"{slot} {random.randint(100, 999)}"
        return random.randint(1, 4)

    def _wishes(self, row: int, random: Random) -> Goal:
        catalog, ontology = self.search.catalog, self.search.ontology
        goal: Goal = {}
        for slot, chance in self.wishes.items():
            if chance == 1 or random.random() < chance:
                options = self._met_by(slot, values_in(catalog.cell(row, ontology.column_of(slot))))
                if options:
                    goal[slot] = random.choice(options) if len(options) > 1 else options[0]
        has = [flag for flag in self.flags if flag in catalog.domain.search and catalog.cell(row, flag)]
        return goal | dict.fromkeys(random.sample(has, min(len(has), random.choice(FLAGS))), True)

    def _wishes_met_by(self, slot: str, cell: tuple[Any, ...]) -> Sequence[Value]:
        """What a person may ask of a column for a row with this cell to do."""
        ontology = self.search.ontology
        if ontology.columns[slot].kind == "people":
            return [party for party in range(1, 7) if not cell or party <= cell[0]]
        if not cell or ontology.match(slot) == "equal":
            return [ontology.values_for(slot, Constraint.of(value))[slot] or value for value in cell]
        ceiling = ontology.match(slot) == "at_most"
        if step := self.steps.get(slot):
            nearest = ceil(cell[0] / step) if ceiling else floor(cell[0] / step)
            return [plain(round(step * (nearest + (n if ceiling else -n)), 9)) for n in range(4)]
        # The loosest bound asks nothing.
        choices, own = self.choices[slot], self.choices[slot].index(cell[0])
        return choices[own:-1] if ceiling else choices[1 : own + 1]


goals_of = lru_cache(maxsize=64)(Goals)
