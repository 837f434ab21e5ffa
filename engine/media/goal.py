"""What a state's values mean: the stay, the rows that match, and what to give up where none does."""

from collections.abc import Collection, Iterable
from datetime import date
from functools import lru_cache, reduce
from operator import or_

from dqchat.engine.media.acts import inform, withdraw
from dqchat.engine.media.frames import Value
from dqchat.engine.media.ontology import Ontology, Values
from dqchat.engine.media.state import Concepts, State
from dqchat.engine.media.trace import FlatGoal
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS, STAY_SLOTS
from dqchat.kb.query import Constraint, Order, Query
from dqchat.kb.search import Catalog, Mask

MAX_NIGHTS = 366  # where the domain sets no limit
REMEMBERED_BITS = 1 << 22  # for each slot
FAR = 3  # a bound is far-fetched where every row is this many times beyond it

Stay = tuple[date | None, date | None]


@lru_cache(maxsize=1 << 14)
def stay_of(*given: Value | None) -> Stay:
    """The arrival and departure, given the values of STAY_SLOTS."""
    pairs = zip(STAY_SLOTS, given, strict=True)
    return stay_dates(
        {slot: Constraint.of(value) for slot, value in pairs if isinstance(value, str | int | float)}
    )


def stay(values: Values, ontology: Ontology) -> Stay:
    if not ontology.stay:
        return None, None
    arrival, departure, nights = ontology.stay
    return stay_of(values[arrival], values[departure], values[nights])


def stay_is_impossible(values: Values, ontology: Ontology) -> bool:
    arrival, departure = stay(values, ontology)
    if not (arrival and departure):
        return False
    limits = ontology.columns[NIGHTS].limits
    return not 0 < (departure - arrival).days <= (limits[1] if limits else MAX_NIGHTS)


def with_dates(pairs: Iterable[tuple[str, Value]], ontology: Ontology) -> dict[str, Value]:
    """Values by slot, with a stay as its two dates."""
    said = dict(pairs)
    if ontology.stay:
        dates = zip(
            (ARRIVAL, DEPARTURE), stay_of(*(said.pop(slot, None) for slot in STAY_SLOTS)), strict=True
        )
        said |= {slot: day.isoformat() for slot, day in dates if day}
    return said


def flat_goal(pairs: Iterable[tuple[str, Value]], ontology: Ontology) -> FlatGoal:
    """The `goal` of the JSON interface, in which the flags of one question are a list."""
    said = with_dates(pairs, ontology)
    goal: FlatGoal = {}
    for question in ontology.questions.values():
        if flags := sorted(slot for slot in question.covers if said.get(slot) is True):
            goal[question.slot] = flags
            said = {slot: value for slot, value in said.items() if slot not in flags}
    return {slot: v.to_json() if isinstance(v, Constraint) else v for slot, v in said.items()} | goal


class _RuledOut(dict[Value | None, Mask]):
    """The rows that each value of one slot rules out. A look-up that hits runs no Python at all."""

    def __init__(self, catalog: Catalog, ontology: Ontology, slot: str) -> None:
        self._catalog, self._ontology, self._slot = catalog, ontology, slot

    def __missing__(self, value: Value | None) -> Mask:
        if len(self) * (len(self._catalog) + 1_000) > REMEMBERED_BITS:
            self.clear()
        wishes = {} if value is None else self._ontology.wishes([(self._slot, value)])
        self[value] = mask = self._catalog.everything & ~self._catalog.matching(Query(wishes))
        return mask


class Search:
    """A catalog, searched by the values of a state."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.ontology = Ontology(catalog.domain)
        self._ruled_out = [_RuledOut(catalog, self.ontology, slot) for slot in self.ontology.slots]
        self.relaxations = lru_cache(maxsize=1 << 6)(self._relaxations)
        self.mask = lru_cache(maxsize=2 * REMEMBERED_BITS // (len(catalog) + 20_000))(self._mask)

    def allowed(self, slot: str, value: Value) -> Mask:
        """The rows that one value leaves."""
        return self.catalog.everything & ~self._ruled_out[self.ontology.index[slot]][value]

    def _mask(self, values: Values) -> Mask:
        arrival, departure = stay(values, self.ontology)
        mask = self.catalog.free(arrival, departure) if arrival and departure else self.catalog.everything
        return mask & ~reduce(or_, filter(None, map(dict.__getitem__, self._ruled_out, values)), 0)

    def count(self, values: Values) -> int:
        return self.mask(values).bit_count()

    def query(self, state: State) -> Query:
        """What the user wants of the columns, without the details of the booking."""
        columns = self.catalog.domain.columns
        held = self.ontology.held(state.values)
        return Query({key: wish for key, wish in held.items() if key in columns}, state.deal.order)

    def first(self, values: Values, order: Order | None, skip: Collection[int]) -> int | None:
        """The best row that matches and is not to be skipped."""
        if order:
            rows = self.catalog.search(Query(self.ontology.held(values), order), 1, skip)
        else:
            mask = self.mask(values) & ~sum(map(self.catalog.only, skip))
            rows = self.catalog.best(mask) if mask else []
        return rows[0] if rows else None

    def far_fetched(self, slot: str, value: Value) -> bool:
        """Whether a number is so far from all of the table's that it was likelier misheard than meant."""
        column = self.ontology.columns[slot]
        if column.kind != "number" or self.allowed(slot, value):
            return False
        wish, (low, high) = self.ontology.constraint(slot, value), self.catalog.extent(column.key)
        numbers = [n for n in (*wish.any_of, wish.low, wish.high) if isinstance(n, int | float)]
        if not (numbers and isinstance(low, int | float) and isinstance(high, int | float) and low >= 0):
            return False
        return FAR * max(numbers) < low or min(numbers) > FAR * high

    def _relaxations(self, values: Values) -> list[Concepts]:
        """The ways to get a match by giving up as little as can be, shortest first.

        What must be asked, such as a hotel's city, stands. So there is none if nothing there is available.
        """
        ontology = self.ontology
        required = [question.slot for question in ontology.questions.values() if not question.optional]
        return [
            tuple(
                withdraw(slot) if value is None else inform(slot, value)
                for key, wish in way.items()
                for slot, value in ontology.values_for(key, wish).items()
                if value != values[ontology.index[slot]]
            )
            for way in self.catalog.relaxations(Query(ontology.held(values)), required)
        ]
