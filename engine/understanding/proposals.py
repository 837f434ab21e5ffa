"""What a turn might say of a table: pairs of a span and a column, for the judge to choose from."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache, partial
from threading import Lock

from dqchat.engine.language.lexicon import phrases
from dqchat.engine.language.quantities import Kind, Quantity, find_quantities
from dqchat.engine.language.tokens import Token, tokenize
from dqchat.engine.understanding.glossary import MAX_GUESSES, Glossary, Likeness, Taught
from dqchat.engine.understanding.reading import Context
from dqchat.engine.understanding.relations import ROWS
from dqchat.engine.understanding.vocabulary import Floats, Vocabulary
from dqchat.kb.domain import DEPARTURE, Column
from dqchat.kb.query import Constraint, Value
from dqchat.kb.search import Catalog

MAX_WORDS = 90  # the rest of a longer turn is not read, and the reading says so
MAX_COLUMNS = 15  # that the judge sees: those that the turn most likely concerns
MAX_PROPOSALS = 48
NEGATION_REACH = 4  # in words
YEARS = (1800, 2100)
TABLES_KEPT = 8  # by a reader, ready to be read against

SPANS_OF_TIME = ("minute", "hour", "day", "night", "week", "month", "year")

_COUNTS = ("number", "people")
_KINDS = {
    Kind.NUMBER: _COUNTS,
    Kind.PEOPLE: _COUNTS,
    Kind.ORDINAL: ("number",),
    Kind.STAY: ("number",),
    Kind.DURATION: ("number",),
    Kind.DATE: ("date",),
    Kind.PERIOD: ("date",),
    Kind.TIME: ("time",),
    Kind.CHANGE: (*_COUNTS, "date", "time"),
    Kind.PHONE: ("text",),
}


@dataclass(frozen=True, slots=True)
class Proposal:
    start: int  # in words
    end: int
    column: str
    value: Value | None  # None for a date or time that cannot be
    likeness: Likeness | None = None
    quantity: Quantity | None = None

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Table:
    """A catalog with what reading needs of it, worked out once."""

    def __init__(self, catalog: Catalog, lang: str, vocabulary: Vocabulary | None, taught: Taught) -> None:
        self.catalog = catalog
        self.glossary = Glossary(catalog, lang, vocabulary, taught)
        self.domain, self.columns = self.glossary.domain, self.glossary.columns
        self.values = cache(self._values)

    def _values(self, key: str) -> list[Value]:
        """A column's different values, in order."""
        return sorted(self.catalog.values(key)) if key in self.domain.columns else []

    def extent(self, key: str) -> tuple[float, float] | None:
        """The lowest and highest number of a column."""
        values = self.values(key) if self.columns[key].kind in _COUNTS else []
        return (float(values[0]), float(values[-1])) if values else None

    def grades(self, key: str) -> list[tuple[Value, ...]]:
        """The values of each of a category's bands, lowest first."""
        column = self.columns[key]
        bands = column.bands if column.kind == "category" else []
        return [column.levels.get(band, Constraint.of(band)).any_of for band in bands]

    def holds_years(self, key: str) -> bool:
        extent = self.extent(key)
        return extent is not None and YEARS[0] <= extent[0] <= extent[1] <= YEARS[1]


def kept_tables(vocabulary: Vocabulary | None, taught: Taught) -> Callable[[Catalog, str], Table]:
    """A catalog's table in a language. One thread builds it, which can take seconds, and the rest wait."""
    kept, lock = lru_cache(TABLES_KEPT)(partial(Table, vocabulary=vocabulary, taught=taught)), Lock()

    def table(catalog: Catalog, lang: str) -> Table:
        with lock:
            return kept(catalog, lang)

    return table


class Turn:
    """A turn's words and quantities, and the proposals that they make."""

    def __init__(self, text: str, table: Table, context: Context) -> None:
        self.text, self.table, self.context = text, table, context
        self.tokens: list[Token] = tokenize(text[: 20 * MAX_WORDS])[:MAX_WORDS]
        self.words = [token.text for token in self.tokens]
        self._starts, self._ends = [t.start for t in self.tokens], [t.end - 1 for t in self.tokens]
        self.read = self.tokens[-1].end if self.tokens else 0  # how many characters
        days = [
            w.single
            for k, w in context.held.items()
            if k in table.columns and table.columns[k].kind == "date"
        ]
        held = min((date.fromisoformat(day) for day in days if isinstance(day, str)), default=None)
        self.quantities = find_quantities(text[: self.read], context.today, context.lang, held)

    def place(self, start: int, end: int) -> tuple[int, int]:
        """The words that these characters touch."""
        return bisect_left(self._ends, start), bisect_left(self._starts, end)

    def characters(self, start: int, end: int) -> tuple[int, int]:
        return self.tokens[start].start, self.tokens[end - 1].end

    def propose(self) -> tuple[dict[str, Floats], list[Proposal]]:
        """The columns worth judging, each with how nearly each word names it, and their proposals."""
        naming = self.table.glossary.naming(self.words)
        for one in self.quantities:
            if one.unit and not one.link:  # "pers" and "40k mi" name a column as "person" and "mile" do
                last = self.place(one.start, one.end)[1] - 1
                for key, strengths in self.table.glossary.unit_naming(one.unit).items():
                    naming[key][last] = max(naming[key][last], strengths[0])
        proposals = [*self._values(), *self.measures()]
        promise = {key: self._promise(key, naming[key]) for key in naming}
        best = dict.fromkeys(naming, 0.0)
        for proposal in proposals:
            best[proposal.column] = max(best[proposal.column], self._strength(proposal))
        kept = sorted(naming, key=lambda key: -promise[key] - best[key])[:MAX_COLUMNS]
        proposals = [proposal for proposal in proposals if proposal.column in kept]
        proposals.sort(key=lambda proposal: -promise[proposal.column] - self._strength(proposal))
        return {key: naming[key] for key in kept}, proposals[:MAX_PROPOSALS]

    def negation(self, start: int) -> int | None:
        """The place of a negation among the few words before this one, in the same clause."""
        negations, first = phrases(self.context.lang, "negations"), start
        while first and start - first < NEGATION_REACH and self.words[first - 1].isalpha():
            first -= 1
        clause = self.words[first:start]
        is_exception = any(word in negations["wholes"] for word in clause)  # "any day but Friday"
        places = [
            i
            for i, word in enumerate(clause, first)
            if word in negations["words"] or (is_exception and word == "but")
        ]
        return places[-1] if places else None

    def ranges(self) -> list[tuple[int, int]]:
        """The words of each range of numbers, whose ends belong to one column."""
        ranges = [one for one in self.quantities if one.link == "to" and one.kind is Kind.NUMBER]
        return [self.place(one.start, one.end) for one in ranges]

    def spelled(self) -> list[Proposal]:
        """The values that the turn spells out, those in taught words first."""
        found = sorted(self.table.glossary.exact(self.words), key=lambda place: place[0].source != "taught")
        return [Proposal(i, j, one.column, one.value, Likeness(one, i, j, 1, 1, 0, 1)) for one, i, j in found]

    def measures(self) -> Iterator[Proposal]:
        """Each quantity with each column that could hold it. A range is proposed by its ends."""
        seen = set()
        parties = [quantity for quantity in self.quantities if quantity.kind is Kind.PEOPLE]
        for quantity in self.quantities:
            if quantity.link and quantity.kind is not Kind.PERIOD:
                continue
            place = self.place(quantity.start, quantity.end)
            # The 2 of "2 adults and a child" is no head count.
            is_summed = quantity.kind is Kind.NUMBER and any(
                p.start <= quantity.start < p.end for p in parties
            )
            for key, column in self.table.columns.items():
                if column.kind == "people" and is_summed:
                    continue
                if column.kind in _KINDS[quantity.kind] and self._suits(quantity, column):
                    value = quantity.as_end if quantity.as_end and key == DEPARTURE else quantity.value
                    if quantity.unit in ("age", "year") and self.table.holds_years(key):
                        value = self.context.today.year - abs(int(value or 0))
                    if (same := (place, key, value, quantity.kind is Kind.CHANGE)) not in seen:
                        seen.add(same)
                        yield Proposal(*place, key, value, quantity=quantity)

    def _suits(self, quantity: Quantity, column: Column) -> bool:
        extent, unit = self.table.extent(column.key), quantity.unit
        if column.kind == "people" and unit in SPANS_OF_TIME:
            return False
        match quantity.kind:
            case Kind.PHONE:
                return column.key in self.table.domain.details
            case Kind.CHANGE if column.kind in ("date", "time"):
                return bool(unit) and (unit == "minute") == (column.kind == "time")
            case Kind.STAY:
                return column.unit.startswith(("night", "day")) or "night" in column.key
            case Kind.DURATION:
                return column.unit.startswith(unit[:3])
            case Kind.NUMBER | Kind.PEOPLE | Kind.ORDINAL if extent and not quantity.currency:
                value = float(quantity.value or 0)
                if self.table.holds_years(column.key) and unit in ("age", "year"):
                    return True
                return (extent[0] < 10 or value >= extent[0] / 8) and value <= max(50, 30 * extent[1])
        return not (quantity.currency and column.kind == "people")

    def _values(self) -> Iterator[Proposal]:
        """The likeliest values of each column. Words that spell a value out are no guess at another."""
        found = self.table.glossary.likenesses(self.words)
        shown = {self.table.catalog.name(row) for row in self.context.offered}
        found.sort(
            key=lambda one: (
                one.spelling < 1,
                -one.strength - 0.3 * (one.entry.value in shown),
                one.start - one.end,
            )
        )
        spelled = [one for one in found if one.spelling == 1]
        kept: list[Likeness] = []
        for one in found:
            column = one.entry.column
            rivals = [other for other in kept if other.entry.column == column]
            is_repeated = any(
                _overlap(one, other) and (column == ROWS or other.entry.value == one.entry.value)
                for other in rivals
            )
            is_outdone = any(_outdoes(other, one) for other in spelled)
            guesses = sum(other.spelling < 1 for other in rivals)
            if not is_repeated and not is_outdone and (one.spelling == 1 or guesses < MAX_GUESSES):
                kept.append(one)
                yield Proposal(one.start, one.end, column, one.entry.value, likeness=one)

    def _promise(self, key: str, naming: Floats) -> float:
        """How likely the turn is to concern a column, its values aside."""
        is_slot, is_asked = key in self.table.domain.slots, key in self.context.asked
        is_flag = self.table.columns[key].kind == "flag"  # which is not spoken of without being named
        return (
            float(naming.max(initial=0))
            + 0.15 * is_slot
            + 0.5 * is_asked
            + 2 * (key == ROWS)
            - 0.15 * is_flag
        )

    def _strength(self, proposal: Proposal) -> float:
        if proposal.likeness:
            return proposal.likeness.strength
        extent = self.table.extent(proposal.column)
        return 0.5 if not extent or extent[0] <= float(proposal.value or 0) <= extent[1] else 0.3


def _overlap(one: Likeness, other: Likeness) -> bool:
    return one.start < other.end and other.start < one.end


def _outdoes(spelled: Likeness, other: Likeness) -> bool:
    """Whether a value that is spelled out leaves no room for another on the same words."""
    if spelled is other or not spelled.start <= other.start < other.end <= spelled.end:
        return False
    if spelled.entry.source == "taught":
        return other.entry.source != "taught"
    is_within = spelled.end - spelled.start > other.end - other.start
    if spelled.entry.source == "alias" or spelled.entry.column == ROWS != other.entry.column:
        return False
    if spelled.entry.column == other.entry.column:
        return is_within or (other.spelling < 1 and not (spelled.entry.lacking and other.strength > 0.7))
    return other.strength < 0.5
