"""What one claim about some words comes to: a mention, with relative words resolved against the dialog."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.quantities import Kind, Quantity, changed
from dqchat.engine.language.tokens import Words
from dqchat.engine.understanding.glossary import content_words
from dqchat.engine.understanding.proposals import Proposal, Turn
from dqchat.engine.understanding.reading import Mention, Role
from dqchat.engine.understanding.relations import NTH, ROWS, Relation
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import DEPARTURE, NIGHTS
from dqchat.kb.index import Range, values_in
from dqchat.kb.parsing.numbers import SHARED_SIGNS
from dqchat.kb.query import Constraint, Value, plain

ABOUT = 0.2  # how far from its figure "around 100" reaches
FEW_VALUES = 30  # in a column with no more, "around 4" is 4
USUAL_HOURS = ("08:00", "20:00")  # of "at 9", where nothing tells morning from evening

_OPPOSITES = {Relation.AT_LEAST: Relation.AT_MOST, Relation.AT_MOST: Relation.AT_LEAST}
_COMPARATIVES = (Relation.MORE, Relation.LESS)
# Units that convert into each other. A price by the hour does not give one by the day.
_DAYS = {"day": 1.0, "night": 1, "week": 7, "fortnight": 14, "month": 365 / 12, "year": 365}
_PERIODS = (_DAYS, {"hour": 1.0})
_UNITS = (
    _DAYS,
    {"minute": 1.0, "hour": 60},
    {"m": 1.0, "km": 1000, "mile": 1609.344},
    {"kg": 1.0, "lb": 0.4536, "lbs": 0.4536},
)
_ROLES = {Relation.ANY: Role.ANY, Relation.REOPEN: Role.REOPEN, Relation.ASIDE: Role.ASIDE}


@dataclass(frozen=True, slots=True)
class Claim:
    """That the words from `start` up to `end` stand in a relation to a column, or to a proposed value."""

    start: int
    end: int
    column: str  # "" for a quantity that is beside the point
    relation: Relation
    probability: float = 1.0
    proposal: Proposal | None = None


def mention_of(turn: Turn, claim: Claim, wishes: Mapping[str, Constraint]) -> Mention:
    """`wishes` are those held, and those that the turn has made so far."""
    start, end = turn.characters(claim.start, claim.end)
    blank = Mention(
        start, end, Role.WISH, "" if claim.column == ROWS else claim.column, probability=claim.probability
    )
    if claim.relation in _ROLES:
        return replace(blank, role=_ROLES[claim.relation])
    return _Resolver(turn, claim, blank, wishes).mention()


class _Resolver:
    def __init__(self, turn: Turn, claim: Claim, blank: Mention, wishes: Mapping[str, Constraint]) -> None:
        self.turn, self.table, self.context = turn, turn.table, turn.context
        self.key, self.relation, self.proposal = claim.column, claim.relation, claim.proposal
        self.blank, self.wishes = blank, wishes
        self.column = turn.table.columns[self.key]
        self.held = turn.context.held.get(self.key, Constraint())
        self.is_detail = self.key in turn.table.domain.details

    def mention(self) -> Mention:
        if self.relation is Relation.UNLISTED:
            words = Constraint.of(self.turn.text[self.blank.start : self.blank.end])
            return self._wish(words) if self.is_detail else self._as(Role.LACKING, constraint=words)
        if self.key == ROWS:
            return self._as(Role.ASIDE) if self.relation is Relation.NOT else self._of_row()
        if self.proposal is None:
            return self._of_column()
        if self.proposal.quantity:
            return self._of_quantity(self.proposal.quantity, self.proposal.value)
        return self._of_word(self.proposal)

    def _as(self, role: Role, **parts: Any) -> Mention:
        return replace(self.blank, role=role, **parts)

    def _wish(self, wish: Constraint) -> Mention:
        return self._as(Role.ASKED if self.relation is Relation.ASKED else Role.WISH, constraint=wish)

    def _of_row(self) -> Mention:
        offered, current = self.context.offered, self.context.current
        if self.proposal:
            namesakes = self.table.catalog.named(str(self.proposal.value))
            rows = [row for row in (current, *reversed(offered)) if row in namesakes] or namesakes
        elif self.relation is Relation.PREVIOUS:
            rows = list(offered[: offered.index(current)] if current in offered else offered)[-1:]
        else:
            rows = list(offered[NTH[self.relation] :])
        return self._as(Role.ROW, row=rows[0]) if rows else self._as(Role.UNPLACED)

    def _of_column(self) -> Mention:
        if self.relation is Relation.ASKED:
            return self._as(Role.ASKED)
        if self.column.kind == "flag":
            return self._wish(Constraint.of(self.relation is not Relation.NOT))
        if self.is_detail or self.column.kind == "people":
            return self._as(Role.REOPEN)
        is_up = self.relation in (Relation.HIGHEST, Relation.MORE)
        beyond = self.relation in _COMPARATIVES and self._beyond(is_up)
        return self._wish(beyond) if beyond else self._as(Role.SORT, descending=is_up)

    def _of_word(self, proposal: Proposal) -> Mention:
        value, relation = proposal.value, self.relation
        assert value is not None and proposal.likeness
        wish = self.column.levels.get(str(value), Constraint.of(value))
        if self.column.kind == "text":
            wish = Constraint.of(*(t for t in self.table.values(self.key) if value in content_words(str(t))))
        if relation in _OPPOSITES and wish.any_of and (grade := self._grade(wish.any_of[0])):
            wish = Constraint.of(*grade[1], *grade[2 if relation is Relation.AT_LEAST else 0])
        if relation is Relation.NOT and wish.any_of:
            return self._wish(Constraint(none_of=wish.any_of))
        if relation is Relation.NOT and None not in (wish.low, wish.high):  # no constraint has a gap
            return self._as(Role.UNPLACED)
        if relation is Relation.NOT:  # of a level, such as "not expensive"
            return self._wish(Constraint(low=wish.high) if wish.low is None else Constraint(high=wish.low))
        is_lacking = proposal.likeness.entry.lacking and relation is not Relation.ASKED
        return self._as(Role.LACKING, constraint=wish) if is_lacking else self._wish(wish)

    def _of_quantity(self, quantity: Quantity, value: Value | None) -> Mention:
        column, relation = self.column, self.relation
        meant = [quantity.currency, *map(str.lower, SHARED_SIGNS.get(quantity.currency, ()))]
        if quantity.currency and column.currency and column.currency.lower() not in meant:
            return self._as(Role.INVALID, fault="currency")
        if quantity.kind is Kind.PERIOD and self.is_detail:
            return self._of_period(quantity)
        holds_years = self.table.holds_years(self.key)
        is_age = holds_years and quantity.unit in ("age", "year")
        if relation is Relation.AT_LEAST and (is_age or not holds_years) and self._is_capped():
            relation = Relation.AT_MOST
        size = quantity.value
        if isinstance(size, int | float) and (
            relation in _COMPARATIVES or (quantity.kind is Kind.CHANGE and not is_age)
        ):
            reference = self.held.single or self._reference()
            if reference is None and self.key == NIGHTS and DEPARTURE in self.context.asked:
                reference = 0  # "five nights later" than the arrival
            if reference is None:
                return self._as(Role.REOPEN)
            size = -size if quantity.kind is not Kind.CHANGE and relation is Relation.LESS else size
            value, relation = changed(reference, replace(quantity, values=(size,))), Relation.IS
        elif quantity.half_open:
            value = self._hour(str(value))
        elif is_age:
            relation = _OPPOSITES.get(relation, relation)  # at most five years old is at least that year
        if value is None:
            return self._as(Role.INVALID, fault="impossible")
        if quantity.kind is Kind.NUMBER and not is_age:
            if (scale := self._scale(quantity)) is None:
                return self._as(Role.UNPLACED)
            value = plain(round(float(value) * scale, 2)) if scale != 1 else value
        if column.per == "night" and (relation is Relation.TOTAL or quantity.per == "total"):
            if not (nights := _nights(self.wishes)):
                return self._as(Role.UNPLACED)
            value = plain(round(float(value) / nights, 2))
        if self.is_detail and column.kind == "date" and str(value) < self.context.today.isoformat():
            return self._as(Role.INVALID, constraint=Constraint.of(value), fault="past")
        last = quantity.values[-1] if quantity.kind is Kind.PERIOD else value
        return self._wish(self._bounded(relation, value, last))

    def _is_capped(self) -> bool:
        """Whether the words before the figure leave no doubt, as in "no heavier than" or "No, below"."""
        lexicon, words = phrases(self.context.lang, "ceilings"), Words(self.turn.tokens)
        start = self.turn.place(self.blank.start, self.blank.end)[0]
        opening = lexicon["opening"].before(words, start)
        is_opening = opening and not words[opening.start - 1].isalnum()  # and not as in "nothing under"
        return bool(is_opening or lexicon["anywhere"].before(words, start))

    def _scale(self, quantity: Quantity) -> float | None:
        """What turns a number into the column's unit and period, or None if nothing does."""
        unit = named("en", "units").values.get((self.column.unit.lower(),), self.column.unit)
        ratios = []
        for said, wanted, tables in (
            (quantity.unit, unit, _UNITS),
            (self.column.per, quantity.per, _PERIODS),
        ):
            sizes = [table for table in tables if said in table or wanted in table]
            if len(sizes) > 1:
                return None
            ratios.append(sizes[0][said] / sizes[0][wanted] if sizes and {said, wanted} <= {*sizes[0]} else 1)
        return ratios[0] * ratios[1]

    def _of_period(self, period: Quantity) -> Mention:
        """Keeps the held day of the month in "I meant July", or of the week in "next week instead"."""
        first, last = (date.fromisoformat(str(period.values[end])) for end in (0, -1))
        days = [first + timedelta(later) for later in range((last - first).days + 1)]
        was, form = self.held.single, "%d" if len(days) > 7 else "%w"
        same = [day for day in days if was and f"{day:{form}}" == f"{date.fromisoformat(str(was)):{form}}"]
        if len(same) == 1 and same[0] >= self.context.today:
            return self._wish(Constraint.of(same[0].isoformat()))
        return self._as(Role.REOPEN)

    def _bounded(self, relation: Relation, first: Value, last: Value) -> Constraint:
        """A period has a first and a last day. For any other value the two are the same."""
        is_fine = self.column.kind == "number" and len(self.table.values(self.key)) > FEW_VALUES
        if relation is Relation.NOT:
            return Constraint(none_of=(first,))
        if relation is Relation.ABOUT and is_fine and not self.table.holds_years(self.key):
            low, high = (plain(round(float(first) * (1 + side * ABOUT), 2)) for side in (-1, 1))
            return Constraint(low=None if self.column.match == "at_most" else low, high=high)
        if relation in (Relation.IS, Relation.ABOUT, Relation.ASKED) and self.column.match != "equal":
            relation = Relation(self.column.match)
        if relation is Relation.AT_LEAST:
            return Constraint(low=first)
        if relation in (Relation.AT_MOST, Relation.TOTAL):
            return Constraint(high=last)
        return Constraint.of(first) if first == last else Constraint(low=first, high=last)

    def _reference(self, is_up: bool = False) -> Value | None:
        """What "cheaper" and "an hour later" count from: the row on offer, or else the wish held."""
        row = self.context.current
        cell: Any = None
        if self.table.domain.stay:
            known_day = max(filter(None, stay_dates(self.context.held)), default=None)
            cell = {NIGHTS: _nights(self.context.held), DEPARTURE: known_day and known_day.isoformat()}.get(
                self.key
            )
        is_of_row = not self.is_detail and self.column.kind != "people"
        known = self.table.catalog.cell(row, self.key) if is_of_row and row is not None else cell
        known = values_in(known)[-is_up] if isinstance(known, Range) else known
        choices = (known, self.held.single, self.held.high, self.held.low)
        return next((value for value in choices if not isinstance(value, tuple | None)), None)

    def _beyond(self, is_up: bool) -> Constraint | None:
        reference, kind = self._reference(is_up), self.column.kind
        if grade := self._grade(reference):
            return Constraint.of(*grade[2 if is_up else 0])
        if reference is None or kind not in ("number", "date", "time"):
            return None
        is_whole = not any(isinstance(value, float) for value in self.table.values(self.key)[:FEW_VALUES])
        size = (1 if is_whole else 0.01) * (1 if is_up else -1)
        bound = changed(
            reference, Quantity(Kind.CHANGE, 0, 0, (size,), unit="minute" if kind == "time" else "day")
        )
        bound = round(bound, 6) if isinstance(bound, float) else bound
        return Constraint(low=bound) if is_up else Constraint(high=bound)

    def _grade(self, value: Value | None) -> list[tuple[Value, ...]]:
        """The values of a banded category that lie below, in and above a value's band."""
        grades = self.table.grades(self.key)
        place = next((place for place, grade in enumerate(grades) if value in grade), None)
        return [] if place is None else [sum(grades[:place], ()), grades[place], sum(grades[place + 1 :], ())]

    def _hour(self, guess: str) -> str:
        """Morning or evening: by the time held, or else by when the table's rows are open or run."""
        both = [guess, f"{(int(guess[:2]) + 12) % 24:02}{guess[2:]}"]
        if isinstance(held := self.held.single, str):
            return min(both, key=lambda time: abs(int(time[:2]) - int(held[:2])))
        hours = self.table.domain.hours
        keys = [hours.opens, hours.closes] if self.is_detail and hours else [self.key]
        times = [str(time) for key in keys for time in self.table.values(key)]
        times += [f"{int(hour):02}:00" for hour in self.column.limits or ()]
        for early, late in ([(min(times), max(times))] if times else []) + [USUAL_HOURS]:
            if len(fitting := [time for time in both if early <= time <= late]) == 1:
                return fitting[0]
        return guess


def _nights(wishes: Mapping[str, Constraint]) -> int | None:
    arrival, departure = stay_dates(wishes)
    return (departure - arrival).days if arrival and departure and arrival < departure else None
