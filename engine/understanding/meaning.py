"""From what words say of columns to what is wanted: constraints, with relative words resolved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from dqchat.engine.language.lexicon import phrases
from dqchat.engine.language.quantities import Kind, Quantity, changed
from dqchat.engine.understanding.glossary import content_words
from dqchat.engine.understanding.proposals import Proposal, Turn
from dqchat.engine.understanding.reading import Act, Mention, Role
from dqchat.engine.understanding.relations import NTH, ROWS, Relation
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, DEPARTURE
from dqchat.kb.query import Constraint, Value, plain

ABOUT = 0.2  # how far from its figure "around 100" reaches
FEW_VALUES = 30  # in a column with no more, "around 4" is 4
USUAL_HOURS = ("08:00", "20:00")  # of "at 9", where nothing tells morning from evening
NEGATION_REACH = 4  # in words

_OPPOSITES = {Relation.AT_LEAST: Relation.AT_MOST, Relation.AT_MOST: Relation.AT_LEAST}
_ROLES = {Relation.ANY: Role.ANY, Relation.REOPEN: Role.REOPEN, Relation.ASIDE: Role.ASIDE}


@dataclass(frozen=True, slots=True)
class Claim:
    """That the words from `start` up to `end` stand in a relation to a column, or to a proposed value."""

    start: int
    end: int
    column: str
    relation: Relation
    probability: float = 1.0
    proposal: Proposal | None = None


def mentions_of(turn: Turn, acts: frozenset[Act], claims: Sequence[Claim]) -> tuple[Mention, ...]:
    """The claims of one reading as its mentions. A number or negation that none explains is UNPLACED."""
    mentions: list[Mention] = []
    # A budget for the whole stay needs the dates first.
    for claim in sorted(claims, key=lambda claim: (claim.relation is Relation.TOTAL, claim.start)):
        mention = _Resolver(turn, claim, mentions).mention()
        earlier = next((m for m in mentions if (m.role, m.column) == (Role.WISH, mention.column)), None)
        if earlier and mention.role is Role.WISH:
            mentions.remove(earlier)
            is_all = turn.table.columns[claim.column].kind == "list" and not any(
                other.relation is Relation.EITHER for other in claims if other.column == claim.column
            )
            both = _together(earlier.constraint, mention.constraint, is_all)
            least = min(earlier.probability, mention.probability)
            mention = replace(mention, start=earlier.start, constraint=both, probability=least)
        mentions.append(mention)
    wished = {mention.column for mention in mentions if mention.role is Role.WISH}
    mentions = [
        replace(m, constraint=_settled(turn, m.column, m.constraint)) if m.role is Role.WISH else m
        for m in mentions
        if m.column not in wished or m.role not in (Role.ANY, Role.REOPEN)
    ]
    mentions += [*_moved_stay(turn, claims, mentions), *_unplaced(turn, acts, claims)]
    return tuple(sorted(mentions, key=lambda mention: mention.start))


class _Resolver:
    def __init__(self, turn: Turn, claim: Claim, earlier: Sequence[Mention]) -> None:
        self.turn, self.claim, self.context, self.table = turn, claim, turn.context, turn.table
        self.key = claim.column
        self.wishes = {
            **self.context.held,
            **{m.column: m.constraint for m in earlier if m.role is Role.WISH},
        }
        self.is_detail = self.key in self.table.domain.details

    def said(self, role: Role, constraint: Constraint | None = None, **parts: Any) -> Mention:
        span, key = self.turn.characters(self.claim.start, self.claim.end), self.key
        return Mention(
            *span,
            role,
            "" if key == ROWS else key,
            constraint or Constraint(),
            self.claim.probability,
            **parts,
        )

    def mention(self) -> Mention:
        relation, proposal = self.claim.relation, self.claim.proposal
        if relation in _ROLES:
            return self.said(_ROLES[relation])
        if relation is Relation.UNLISTED:
            words = self.turn.text[slice(*self.turn.characters(self.claim.start, self.claim.end))]
            return self.said(Role.WISH if self.is_detail else Role.LACKING, Constraint.of(words))
        if self.key == ROWS:
            return self.said(Role.ASIDE) if relation is Relation.NOT else self._row()
        if proposal is None:
            return self._of_column()
        return (
            self._of_quantity(proposal, proposal.quantity) if proposal.quantity else self._of_word(proposal)
        )

    def _row(self) -> Mention:
        offered, current, proposal = self.context.offered, self.context.current, self.claim.proposal
        if proposal:
            named = self.table.catalog.named(str(proposal.value))
            rows = [row for row in (current, *reversed(offered)) if row in named] or list(named)
        elif self.claim.relation is Relation.PREVIOUS:
            rows = list(offered[: offered.index(current)] if current in offered else offered)[-1:]
        else:
            rows = list(offered[NTH[self.claim.relation] :])
        return self.said(Role.ROW, row=rows[0]) if rows else self.said(Role.UNPLACED)

    def _of_column(self) -> Mention:
        relation = self.claim.relation
        if relation is Relation.ASKED:
            return self.said(Role.ASKED)
        if self.table.columns[self.key].kind == "flag":
            return self.said(Role.WISH, Constraint.of(relation is not Relation.NOT))
        if self.is_detail:
            return self.said(Role.REOPEN)
        is_up = relation in (Relation.MORE, Relation.HIGHEST)
        beyond = self._beyond(is_up) if relation in (Relation.MORE, Relation.LESS) else None
        return self.said(Role.WISH, beyond) if beyond else self.said(Role.SORT, descending=is_up)

    def _reference(self) -> Value | None:
        """What "cheaper" and "an hour later" count from: the row on offer, or else the wish held."""
        row, held = self.context.current, self.context.held.get(self.key, Constraint())
        is_of_row = row is not None and not self.is_detail and self.table.columns[self.key].kind != "people"
        cell = self.table.catalog.cell(row, self.key) if is_of_row and row is not None else None
        known = (cell, held.single, held.high, held.low)
        return next((value for value in known if value is not None and not isinstance(value, tuple)), None)

    def _beyond(self, is_up: bool) -> Constraint | None:
        column, reference = self.table.columns[self.key], self._reference()
        if grade := self._grade(reference):
            return Constraint.of(*grade[2 if is_up else 0]) or None
        if reference is None or column.kind not in ("number", "date", "time"):
            return None
        is_whole = not any(isinstance(value, float) for value in self.table.values(self.key)[:FEW_VALUES])
        size = (1 if is_whole or column.kind != "number" else 0.01) * (1 if is_up else -1)
        step = Quantity(Kind.CHANGE, 0, 0, (size,), unit="minute" if column.kind == "time" else "day")
        bound = changed(reference, step)
        bound = round(bound, 6) if isinstance(bound, float) else bound
        return Constraint(low=bound) if is_up else Constraint(high=bound)

    def _grade(self, value: Value | None) -> list[tuple[Value, ...]]:
        """The values of a banded category that lie below, in and above a value's band."""
        grades = self.table.grades(self.key)
        place = next((place for place, grade in enumerate(grades) if value in grade), None)
        return [] if place is None else [sum(grades[:place], ()), grades[place], sum(grades[place + 1 :], ())]

    def _of_word(self, proposal: Proposal) -> Mention:
        column, relation, value = self.table.columns[self.key], self.claim.relation, proposal.value
        assert value is not None and proposal.likeness
        wish = Constraint.of(value)
        if value in column.levels:
            wish = column.levels[str(value)]
        elif column.kind == "text":
            wish = Constraint.of(*(t for t in self.table.values(self.key) if value in content_words(str(t))))
        if relation in _OPPOSITES and wish.any_of and (grade := self._grade(wish.any_of[0])):
            wish = Constraint.of(*grade[1], *grade[2 if relation is Relation.AT_LEAST else 0])
        if relation is Relation.NOT:
            if wish.any_of:
                return self.said(Role.WISH, Constraint(none_of=wish.any_of))
            return self.said(
                Role.WISH, Constraint(low=wish.high) if wish.low is None else Constraint(high=wish.low)
            )
        if proposal.likeness.entry.lacking and relation is not Relation.ASKED:
            return self.said(Role.LACKING, wish)
        return self.said(Role.ASKED if relation is Relation.ASKED else Role.WISH, wish)

    def _of_quantity(self, proposal: Proposal, quantity: Quantity) -> Mention:
        column, relation, value = self.table.columns[self.key], self.claim.relation, proposal.value
        if quantity.currency and column.currency and quantity.currency != column.currency:
            return self.said(Role.INVALID, fault="currency")
        if quantity.kind is Kind.PERIOD and self.is_detail:
            return self._of_period(quantity)
        if quantity.kind is Kind.CHANGE or relation in (Relation.MORE, Relation.LESS):
            reference = self.context.held.get(self.key, Constraint()).single or self._reference()
            if reference is None:
                return self.said(Role.REOPEN)
            if quantity.kind is not Kind.CHANGE and isinstance(value, int | float):
                quantity = replace(quantity, values=(value if relation is Relation.MORE else -value,))
            is_amount = isinstance(quantity.value, int | float)
            value, relation = changed(reference, quantity) if is_amount else value, Relation.IS
        elif quantity.half_open:
            value = self._hour(str(value))
        elif quantity.unit in ("age", "year") and self.table.holds_years(self.key):
            relation = _OPPOSITES.get(relation, relation)  # at most five years old is at least that year
        if column.per == "night" and (relation is Relation.TOTAL or quantity.per == "total"):
            arrival, departure = stay_dates(self.wishes)
            if not (arrival and departure and departure > arrival):
                return self.said(Role.UNPLACED)
            value = plain(round(float(value or 0) / (departure - arrival).days, 2))
        if value is None:
            return self.said(Role.INVALID, fault="impossible")
        if self.is_detail and column.kind == "date" and str(value) < self.context.today.isoformat():
            return self.said(Role.INVALID, Constraint.of(value), fault="past")
        last = quantity.values[-1] if quantity.kind is Kind.PERIOD else value
        return self.said(
            Role.ASKED if relation is Relation.ASKED else Role.WISH, self._bounded(relation, value, last)
        )

    def _bounded(self, relation: Relation, first: Value, last: Value) -> Constraint:
        column = self.table.columns[self.key]
        is_fine = column.kind == "number" and len(self.table.values(self.key)) > FEW_VALUES
        if relation is Relation.NOT:
            return Constraint(none_of=(first,))
        if relation is Relation.ABOUT and is_fine and not self.table.holds_years(self.key):
            low, high = (plain(round(float(first) * (1 + side * ABOUT), 2)) for side in (-1, 1))
            return Constraint(low=None if column.match == "at_most" else low, high=high)
        bound = (
            relation.value
            if relation in _OPPOSITES
            else "equal"
            if relation is Relation.EITHER
            else column.match
        )
        if bound == "at_least" and (relation in _OPPOSITES or column.kind != "people"):
            return Constraint(low=first)
        if bound == "at_most" or relation is Relation.TOTAL:
            return Constraint(high=last)
        return Constraint.of(first) if first == last else Constraint(low=first, high=last)

    def _of_period(self, period: Quantity) -> Mention:
        """ "I meant July" and "next week instead" keep the held day of the month, or of the week."""
        held = self.context.held.get(self.key, Constraint()).single
        first, last = (date.fromisoformat(str(period.values[end])) for end in (0, -1))
        if isinstance(held, str):
            was, days = (
                date.fromisoformat(held),
                [first + timedelta(n) for n in range((last - first).days + 1)],
            )
            same = [
                day
                for day in days
                if (day.day == was.day if len(days) > 7 else day.weekday() == was.weekday())
            ]
            if len(same) == 1 and same[0] >= self.context.today:
                return self.said(Role.WISH, Constraint.of(same[0].isoformat()))
        return self.said(Role.REOPEN)

    def _hour(self, guess: str) -> str:
        """Morning or evening: by the time held, or else by when the table's rows are open or run."""
        both = [guess, f"{(int(guess[:2]) + 12) % 24:02}{guess[2:]}"]
        if isinstance(held := self.context.held.get(self.key, Constraint()).single, str):
            return min(both, key=lambda time: abs(int(time[:2]) - int(held[:2])))
        hours, limits = self.table.domain.hours, self.table.columns[self.key].limits
        keys = [hours.opens, hours.closes] if self.is_detail and hours else [self.key]
        times = [str(time) for key in keys for time in self.table.values(key)]
        times += [f"{int(hour):02}:00" for hour in limits or ()]
        for early, late in ([(min(times), max(times))] if times else []) + [USUAL_HOURS]:
            if len(fitting := [time for time in both if early <= time <= late]) == 1:
                return fitting[0]
        return guess


def _together(first: Constraint, second: Constraint, is_all: bool) -> Constraint:
    """Two wishes of one turn for one column."""
    values = tuple(dict.fromkeys((*first.any_of, *first.all_of, *second.any_of)))
    low = first.low if second.low is None else second.low
    high = first.high if second.high is None else second.high
    bounds: list[Any] = [bound for bound in (*values, low, high) if bound is not None]
    if len(bounds) == 2 and len(values) < 2:  # a range, though one end was heard as a plain value
        values, low, high = (), min(bounds), max(bounds)
    is_all = is_all and len(values) > 1
    none_of = tuple(dict.fromkeys((*first.none_of, *second.none_of)))
    return Constraint(() if is_all else values, none_of, values if is_all else (), low, high)


def _settled(turn: Turn, key: str, wish: Constraint) -> Constraint:
    """A wish with what still stands of the one held. A booking needs one time and one head count."""
    held, column = turn.context.held.get(key, Constraint()), turn.table.columns[key]
    low: Any = wish.low
    high: Any = wish.high
    if column.kind == "people" or key in turn.table.domain.details:
        values = [value for value in (low, *wish.any_of, high) if value is not None]
        if values and not (column.kind == "date" and len(wish.any_of) > 1):
            return Constraint.of(max(values) if column.kind == "people" else values[0])
    if wish == Constraint(none_of=wish.none_of):
        kept = tuple(value for value in held.any_of if value not in wish.none_of)
        none_of = tuple(dict.fromkeys((*held.none_of, *wish.none_of)))
        return Constraint.of(*kept) if kept else replace(held, any_of=(), all_of=(), none_of=none_of)
    if wish == Constraint(high=high) and held.low is not None and held.low < high:
        return replace(wish, low=held.low)
    if wish == Constraint(low=low) and held.high is not None and low < held.high:
        return replace(wish, high=held.high)
    return wish


def _moved_stay(turn: Turn, claims: Sequence[Claim], mentions: Sequence[Mention]) -> Iterator[Mention]:
    """An arrival that is moved, and not given anew, takes the departure with it."""
    kinds = [
        c.proposal.quantity.kind for c in claims if c.column == ARRIVAL and c.proposal and c.proposal.quantity
    ]
    arrival, departure = stay_dates(turn.context.held) if turn.table.domain.stay else (None, None)
    moves = [m for m in mentions if m.column in (ARRIVAL, DEPARTURE)]
    day = moves[0].constraint.single if len(moves) == 1 and moves[0].role is Role.WISH else None
    if day and arrival and departure and {Kind.CHANGE, Kind.PERIOD} & set(kinds):
        leaving = date.fromisoformat(str(day)) + (departure - arrival)
        yield replace(moves[0], column=DEPARTURE, constraint=Constraint.of(leaving.isoformat()))


def _unplaced(turn: Turn, acts: frozenset[Act], claims: Sequence[Claim]) -> Iterator[Mention]:
    taken = {word for claim in claims for word in range(claim.start, claim.end)}
    for quantity in sorted(turn.quantities, key=lambda quantity: quantity.start - quantity.end):
        words = set(range(*turn.place(quantity.start, quantity.end)))
        if quantity.kind is not Kind.PHONE and not quantity.bare and not words & taken:
            taken |= words
            yield Mention(quantity.start, quantity.end, Role.UNPLACED)
    plain_wishes = [
        c.start for c in claims if c.relation is Relation.IS and c.column not in turn.context.held
    ]
    is_explained = Act.NO in acts or any(claim.relation is not Relation.IS for claim in claims)
    negations = phrases(turn.context.lang, "negations")["words"]
    for place, word in enumerate(turn.words):
        if word in negations and place not in taken and not is_explained:
            governed = [
                turn.words[place:start] for start in plain_wishes if 0 < start - place <= NEGATION_REACH
            ]
            if any(all(between.isalpha() for between in words) for words in governed):
                yield Mention(*turn.characters(place, place + 1), Role.UNPLACED)
    if turn.text[turn.read :].strip():
        yield Mention(turn.read, len(turn.text), Role.UNPLACED)
