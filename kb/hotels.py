"""Hotels, searched with bit masks: bit i of a mask stands for the i-th cheapest hotel."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED
from dqchat.kb.table import Table, read_table
from dqchat.kb.text import fold

FACILITIES = (
    *("accessible", "air_conditioning", "breakfast", "garden", "gym", "parking", "pets"),
    *("pool", "quiet", "restaurant", "sea_view", "spa", "wifi"),
)
MAX_STARS = 5
MAX_HOTELS = 100_000

Night = tuple[int, int]  # month and day; a hotel is full on the same nights every year


@dataclass(frozen=True, slots=True)
class Hotel:
    name: str
    city: str
    price: float  # euros a room a night
    stars: float | None = None
    facilities: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()  # the facilities on which its table is silent
    full: frozenset[Night] = frozenset()


class Hotels:
    def __init__(self, hotels: Iterable[Hotel]) -> None:
        self.rows = sorted(hotels, key=lambda hotel: (hotel.price, hotel.name, hotel.city))
        self.all = (1 << len(self.rows)) - 1
        self._prices = [hotel.price for hotel in self.rows]
        self._members: dict[tuple[str, object], list[int]] = defaultdict(list)
        for number, hotel in enumerate(self.rows):
            keys: list[tuple[str, object]] = [("city", hotel.city), ("hotel", hotel.name)]
            keys += [("stars", stars) for stars in range(int(hotel.stars or 0) + 1)]
            keys += [(facility, True) for facility in hotel.facilities]
            keys += [("full", night) for night in hotel.full]
            for key in keys:
                self._members[key].append(number)
        self.cities = tuple(sorted({hotel.city for hotel in self.rows}))
        self.names = tuple(sorted({hotel.name for hotel in self.rows}))
        self._masks: dict[tuple[str, object], int] = {}

    def having(self, column: str, value: object) -> int:
        """The hotels with this city, name ("hotel") or facility, or that meet these stars or this price."""
        key = column, value
        if key not in self._masks:
            if column == "price_max" and isinstance(value, int):
                self._masks[key] = (1 << bisect_right(self._prices, value)) - 1
            elif column == "price_min" and isinstance(value, int):
                self._masks[key] = self.all & -(1 << bisect_left(self._prices, value))
            else:
                bits = bytearray(len(self.rows) // 8 + 1)
                for number in self._members.get(key, ()):
                    bits[number // 8] |= 1 << number % 8
                self._masks[key] = int.from_bytes(bits, "little")
        return self._masks[key]

    def free(self, arrival: date, nights: int) -> int:
        mask = self.all
        for offset in range(min(nights, 366)):
            day = arrival + timedelta(offset)
            mask &= ~self.having("full", (day.month, day.day))
        return mask


def cheapest(mask: int) -> int:
    """The number of the cheapest hotel in a mask that is not empty."""
    return (mask & -mask).bit_length() - 1


def dearest(mask: int) -> int:
    return mask.bit_length() - 1


def load_hotels(path: Path | None = None) -> Hotels:
    """A user's hotels, which are always available, or else the shipped ones."""
    return _shipped() if path is None else _read(path, calendar=False)


@cache
def _shipped() -> Hotels:
    return _read(SHIPPED / "domains" / "hotel" / "hotels.csv", calendar=True)


def _read(path: Path, *, calendar: bool) -> Hotels:
    table = read_table(path, ("name", "city", "price"))
    if len(table) > MAX_HOTELS:
        raise InputError(f"there are more hotels than the limit of {MAX_HOTELS:,}", path)
    blank = [None] * len(table)
    names, cities, prices = table.texts("name"), table.categories("city"), table.numbers("price")
    stars = table.numbers("stars") if "stars" in table else blank
    flags = {facility: table.flags(facility) if facility in table else blank for facility in FACILITIES}
    full = table.texts("full") if calendar else [""] * len(table)
    hotels = []
    for row, line in enumerate(table.lines):
        name, city, price, rating = names[row], cities[row], prices[row], stars[row]
        if not name or not city or price is None:
            lacking = "name" if not name else "city" if not city else "price"
            raise InputError(f"this hotel has no {lacking}", path, line)
        if price < 0:
            raise InputError(f"the price {price:g} is negative", path, line)
        if rating is not None and not 0 <= rating <= MAX_STARS:
            raise InputError(f"stars go from 0 to {MAX_STARS}, and this hotel has {rating:g}", path, line)
        has = frozenset(facility for facility in FACILITIES if flags[facility][row])
        unknown = frozenset(facility for facility in FACILITIES if flags[facility][row] is None)
        hotels.append(Hotel(name, city, price, rating, has, unknown, _nights(full[row])))
    return Hotels(_distinct(hotels, table))


def _distinct(hotels: Sequence[Hotel], table: Table) -> list[Hotel]:
    """Repeated rows count once. A chain may use one name in several cities."""
    seen: dict[tuple[str, str], tuple[Hotel, int]] = {}
    for hotel, line in zip(hotels, table.lines, strict=True):
        first, first_line = seen.setdefault((fold(hotel.name), hotel.city), (hotel, line))
        if (first.price, first.stars, first.facilities) != (hotel.price, hotel.stars, hotel.facilities):
            cause = f"{hotel.name!r} in {hotel.city} is also on line {first_line}, with other details"
            raise InputError(cause, table.path, line)
    return [hotel for hotel, _ in seen.values()]


def _nights(spans: str) -> frozenset[Night]:
    """The nights of spans such as "07-13/07-15 12-24/12-26"."""
    nights = set()
    for span in spans.split():
        first, last = (date.fromisoformat(f"2000-{day}") for day in span.split("/"))
        days = (first + timedelta(offset) for offset in range((last - first).days + 1))
        nights |= {(day.month, day.day) for day in days}
    return frozenset(nights)
