"""A domain's table, ready to be searched. Rows are counted from 0, in the table's order."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dqchat.kb.availability import FULL, nights_of, stay_dates, weekday
from dqchat.kb.domain import Domain
from dqchat.kb.index import Cell, Index, Truths
from dqchat.kb.query import Constraint, Order, Query, Value
from dqchat.kb.text import fold

# A set of rows, in which bit i stands for the i-th best. Counting and intersecting take nanoseconds.
Mask = int
# New constraints for some of a query's keys. An empty one is a wish given up.
Relaxation = dict[str, Constraint]

_CACHE_BYTES = 16_000_000
_ORDERED_KINDS = ("number", "date", "time")


class Catalog:
    """A query may also hold booking details. They leave the rows that are free, or open, at that time."""

    def __init__(
        self,
        domain: Domain,
        names: Sequence[str],
        cells: Mapping[str, Sequence[Cell]],
        notes: Sequence[str] = (),
    ) -> None:
        """`cells` holds each key's column. `notes` tell the table's owner what was not read or not used."""
        self.domain = domain
        self.names = names
        self.cells = cells
        self.notes = notes
        self.everything: Mask = (1 << len(names)) - 1
        key, ascending = domain.ranking
        ranks = Index(cells[key]).ranks(descending=not ascending) if key else np.zeros(len(names))
        taken = [
            Index(cells[c.key]).meeting(Constraint.of(*c.taken)) for c in domain.columns.values() if c.taken
        ]
        self._best_first = np.lexsort([ranks, *taken])
        self._places: NDArray[np.intp] = np.argsort(self._best_first)
        remembered = lru_cache(maxsize=min(1 << 14, 8 * _CACHE_BYTES // (len(names) + 1)))
        self.mask = remembered(self._mask)
        self.free = remembered(self._free)
        self._index = cache(lambda key: Index(cells[key], self._best_first))
        self._spellings = cache(
            lambda key: {fold(v): v for v in self._index(key).values if isinstance(v, str)}
        )
        for key in cells:  # now, so that the first search is as quick as any
            if key in domain.columns and domain.columns[key].kind != "text":
                self._index(key)

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[Any, ...]:
        """Worker processes get the table without the caches."""
        return Catalog, (self.domain, self.names, self.cells, self.notes)

    def subset(self, rows: Sequence[int]) -> "Catalog":
        cells = {key: [column[row] for row in rows] for key, column in self.cells.items()}
        return Catalog(self.domain, [self.names[row] for row in rows], cells)

    def worded(self, lang: str) -> "Catalog":
        """The same rows, indexes and caches, under the domain's words in a language."""
        twin = object.__new__(Catalog)
        vars(twin).update(vars(self), domain=self.domain.worded(lang))
        return twin

    def name(self, row: int) -> str:
        return self.names[row]

    def named(self, name: str) -> list[int]:
        """The rows of this name, best first, whatever its case and accents."""
        return self._namesakes.get(fold(name), [])

    def spelled(self, key: str, text: str) -> str | None:
        """The table's spelling of a value in a column, whatever its case, accents and spaces."""
        return self._spellings(key).get(fold(text))

    def cell(self, row: int, key: str) -> Cell:
        return self.cells[key][row]

    def meets(self, row: int, key: str, constraint: Constraint) -> bool | None:
        """None where the table does not say."""
        if constraint and self.cell(row, key) is None:
            return None
        return self._holds(self.mask(key, constraint), row)

    def available(self, row: int, details: Mapping[str, Constraint]) -> bool:
        """Whether a row is free for the stay, or open on the date and at the time, as far as is known."""
        return self._holds(self._available(details), row)

    def stay_price(self, row: int, nights: int) -> float | None:
        stay = self.domain.stay
        price = self.cell(row, stay.price) if stay and stay.price else None
        return price * nights if isinstance(price, int | float) else None

    def count(self, query: Query) -> int:
        return self.matching(query).bit_count()

    def search(self, query: Query, limit: int, skip: Collection[int] = ()) -> list[int]:
        """The best rows that match. Ties in the query's order go by the domain's ranking."""
        mask = self.matching(query)
        for row in skip:
            mask &= ~self.only(row)
        if not query.order:
            return self.best(mask, limit)
        places = self._unpacked(mask)
        keys = self._ranks(query.order)[places] * len(self) + places
        keys = np.partition(keys, limit)[:limit] if limit < len(keys) else keys
        return [int(row) for row in self._best_first[np.sort(keys) % len(self)]]

    def values(self, key: str, query: Query | None = None) -> dict[Value, int]:
        """How many matching rows hold each value of a column, commonest first."""
        index = self._index(key)
        counts = index.counts(self._unpacked(self.matching(query)))
        commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return dict(zip(map(index.values.__getitem__, commonest), counts[commonest].tolist(), strict=True))

    def extent(self, key: str, query: Query | None = None) -> tuple[Value | None, Value | None]:
        """A column's lowest and highest value among the matching rows; None where none has one."""
        return self._extent(key, self.matching(query))

    def relaxations(self, query: Query, keep: Collection[str] = ()) -> list[Relaxation]:
        """The smallest changes that find something, fewest first. Details and the keys in `keep` stand.

        A bound moves only as far as it must. Of equal changes, those to later columns come first.
        """
        given = query.constraints
        keys = [key for key in reversed(self.domain.columns) if given.get(key) and key not in keep]
        base = self.matching(Query({key: wish for key, wish in given.items() if key not in keys}))
        ways: list[Relaxation] = []
        for turn in range(len(keys) if base and not self.matching(query) else 0):
            # Keep each wish that still leaves a row. Each wish has its turn at being tried last.
            mask, way = base, {}
            for key in reversed(keys[turn:] + keys[:turn]):
                if met := mask & self.mask(key, given[key]):
                    mask = met
                else:
                    way[key] = given[key]
            for key in way:
                way[key] = self._loosened(key, given[key], mask)
                mask &= self.mask(key, way[key])
            if all(way.keys() != other.keys() for other in ways):
                ways.append(way)
        return sorted(ways, key=len)

    def matching(self, query: Query | None) -> Mask:
        constraints = query.constraints if query else {}
        mask = self._available(constraints)
        for key, constraint in constraints.items():
            mask &= self.mask(key, constraint)
        return mask

    def best(self, mask: Mask, limit: int = 1) -> list[int]:
        """The best rows of a mask, by the domain's ranking."""
        if limit == 1 and mask:
            return [int(self._best_first[(mask & -mask).bit_length() - 1])]
        return [int(row) for row in self._best_first[self._unpacked(mask)[:limit]]]

    def only(self, row: int) -> Mask:
        return 1 << self._places.item(row)

    def _ranks(self, order: Order) -> NDArray[np.intp]:
        """A category such as a price range goes by its bands, and not by its spelling."""
        index, column = self._index(order.column), self.domain.columns[order.column]
        if column.kind != "category" or not column.bands:
            return index.ranks(descending=order.descending)
        bands = column.bands[:: -1 if order.descending else 1]
        within = [index.meeting(column.levels.get(band, Constraint.of(band))) for band in bands]
        return np.select(within, list(np.arange(len(bands))), len(bands))

    def _mask(self, key: str, constraint: Constraint) -> Mask:
        """The rows that meet one constraint."""
        if not constraint or key in self.domain.details:
            return self.everything
        if self.domain.columns[key].kind == "people":  # a row that states no limit has none
            party = min(constraint.any_of, default=constraint.low or 0)
            return _packed(self._index(key).meeting(Constraint(low=party))) | self._unknown(key)
        return _packed(self._index(key).meeting(constraint))

    def _free(self, arrival: date, departure: date) -> Mask:
        """The rows that are full on no night of a stay."""
        if FULL not in self.cells:
            return self.everything
        return _packed(~self._index(FULL).meeting(Constraint.of("", *nights_of(arrival, departure))))

    def _available(self, wishes: Mapping[str, Constraint]) -> Mask:
        mask = self.everything
        if self.domain.stay:
            arrival, departure = stay_dates(wishes)
            return self.free(arrival, departure) if arrival and departure else mask
        for key, detail in self.domain.details.items() if self.domain.hours else ():
            if key in wishes and isinstance(value := wishes[key].single, str):
                mask &= self._open(detail.kind, value)
        return mask

    def _open(self, kind: str, value: str) -> Mask:
        """The rows that are not known to be shut on a date, or at a time."""
        hours = self.domain.hours
        if hours and hours.days and kind == "date":
            day = date.fromisoformat(value).weekday()
            spellings = [word for word in self._index(hours.days).values if weekday(word) == day]
            return self.mask(hours.days, Constraint.of("", *spellings)) | self._unknown(hours.days)
        if not hours or kind != "time":
            return self.everything
        early = self.mask(hours.opens, Constraint(low=value, none_of=(value,))) if hours.opens else 0
        late = self.mask(hours.closes, Constraint(high=value)) if hours.closes else 0
        return self.everything & ~((early & late) | ((early | late) & ~self._overnight))

    @cached_property
    def _overnight(self) -> Mask:
        """The rows that close after midnight."""
        hours = self.domain.hours
        if not (hours and hours.opens and hours.closes):
            return 0
        pairs = zip(self.cells[hours.opens], self.cells[hours.closes], strict=True)
        overnight = [bool(opens and closes) and str(closes) <= str(opens) for opens, closes in pairs]
        return _packed(np.array(overnight)[self._best_first])

    def _loosened(self, key: str, wish: Constraint, mask: Mask) -> Constraint:
        """A range stretched to the nearest value in `mask`. Any other wish is given up."""
        if self.domain.columns[key].kind not in _ORDERED_KINDS or wish != Constraint(
            low=wish.low, high=wish.high
        ):
            return Constraint()
        above, _ = self._extent(key, mask & self.mask(key, Constraint(low=wish.high)))
        _, below = self._extent(key, mask & self.mask(key, Constraint(high=wish.low)))
        if wish.high is not None and above is not None:
            return replace(wish, high=above)
        return replace(wish, low=below) if wish.low is not None and below is not None else Constraint()

    def _extent(self, key: str, mask: Mask) -> tuple[Value | None, Value | None]:
        index = self._index(key)
        held = np.flatnonzero(index.counts(self._unpacked(mask)))
        return (index.values[held[0]], index.values[held[-1]]) if len(held) else (None, None)

    @cached_property
    def _namesakes(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in self._best_first.tolist():
            rows.setdefault(fold(self.names[row]), []).append(row)
        return rows

    def _unknown(self, key: str) -> Mask:
        return _packed(self._index(key).unknown())

    def _holds(self, mask: Mask, row: int) -> bool:
        return bool(mask & self.only(row))

    def _unpacked(self, mask: Mask) -> NDArray[np.intp]:
        octets = np.frombuffer(mask.to_bytes(len(self) // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(octets, bitorder="little").view(bool))


def _packed(truths: Truths) -> Mask:
    return int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little")
