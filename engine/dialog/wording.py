"""A table's values, rows and questions, and a user's wishes, as a person would write them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import chain, combinations, islice

from msgspec.structs import replace

from dqchat.engine.dialog.language import is_one, load_language
from dqchat.engine.language.dates import spell_date
from dqchat.kb.availability import stay_dates, weekday
from dqchat.kb.domain import STAY_SLOTS, Column
from dqchat.kb.index import Range, values_in
from dqchat.kb.query import Constraint, Query, Value
from dqchat.kb.search import Catalog
from dqchat.kb.text import fold

MOST_DESCRIBED = 6  # the columns by which a row is described, besides those that the user spoke of
FEW_CHOICES = 5  # so few values are named with the question
MOST_COMPARED = 50  # of a column's values, with those of others
YEARS = range(1800, 2101)
WANTED = Constraint.of(True)

Wishes = Mapping[str, Constraint]


class Wording:
    """Calling it fills in a sentence of the language: `words("say.no_other")`."""

    def __init__(self, catalog: Catalog, lang: str = "en") -> None:
        self.language = language = load_language(lang)
        self.listing = language.listing
        self.catalog = catalog
        self.domain = domain = catalog.domain.worded(lang)
        self.columns = {key: self._spoken(column) for key, column in domain.columns.items()} | domain.details
        prices = [
            key
            for key, c in domain.columns.items()
            if c.kind == "number" and language.shape(c.label) == "money"
        ]
        self.price = next(iter(prices or [key for key, c in domain.columns.items() if c.currency]), None)
        self._shapes = {key: self._shape(column) for key, column in self.columns.items()}
        self._things = {
            "thing": domain.thing,
            "things": language.inflect("plural", domain.thing),
            "a_thing": language.inflect("indefinite", domain.thing),
        }

    def __call__(self, key: str, /, **fields: object) -> str:
        return self.language(key, **self._things, **fields)

    def of_column(self, section: str, kind: str, key: str, **fields: object) -> str:
        """The text of a section that best suits a column's kind and the shape of its label."""
        language, shapes, label = self.language, self._shapes[key], self.label(key)
        names = [key] if key in STAY_SLOTS and self.domain.stay else []
        names += [f"{stem}{shape}" for stem in (kind, "any") for shape in (*(f"_{s}" for s in shapes), "")]
        counted = language.inflect("singular", label) if is_one(fields.get("value")) else label
        forms = {
            "a_label": self.a_label(key),
            "do": language.inflect("infinitive", label),
            "counted": counted,
        }
        return self(language.choose(section, *names), label=label, **forms, **fields)

    def label(self, key: str) -> str:
        return self.language.inflect("bare", self.columns[key].label)

    def topic(self, key: str) -> str:
        """The label as a noun: "walk-ins" for "takes walk-ins"."""
        return self.language.inflect("topic", self.label(key))

    def a_label(self, key: str) -> str:
        """With an article, if it takes one."""
        label = self.columns[key].label
        return self.language.inflect("indefinite", label) if "noun" in self._shapes[key] else label

    def value(self, key: str, value: Value) -> str:
        """With its unit or currency."""
        column, language = self.columns[key], self.language
        if isinstance(value, bool):
            return self("grammar.yes" if value else "grammar.no")
        if isinstance(value, str):
            return self.day(date.fromisoformat(value)) if column.kind == "date" else value
        is_money = column.currency or key == self.price
        text = (
            self.money(key, value)
            if is_money
            else language.number(value, grouped="year" not in self._shapes[key])
        )
        if column.unit and column.kind != "people" and key not in STAY_SLOTS:
            text += f" {language.unit(column.unit, value)}"
        if unit := column.per and language.unit(column.per):
            return self("grammar.per", amount=text, unit=unit, a_unit=language.inflect("indefinite", unit))
        return text

    def money(self, key: str, amount: float) -> str:
        symbol = self.columns[key].currency
        digits = self.language.number(amount, grouped=True, places=2 if amount % 1 else 0)
        return self(
            "grammar.money", symbol=f"{symbol} " if symbol.isalpha() else symbol, amount=digits
        ).strip()

    def day(self, day: date) -> str:
        return spell_date(day, self.language.code)

    def cell(self, row: int, key: str) -> str:
        if isinstance(cell := self.catalog.cell(row, key), Range):
            return self._range(key, cell.bounds)
        return self.listing(self.value(key, value) for value in values_in(cell))

    def name(self, row: int) -> str:
        """A row of a table that names none is known by its time, if it has one."""
        if self.domain.name:
            name = self.catalog.name(row)
            return self("grammar.dated" if re.match(r"(19|20)\d\d ", name) else "grammar.name", name=name)
        times = (self.cell(row, key) for key, column in self.domain.columns.items() if column.kind == "time")
        time = next(times, "")
        return self("grammar.timed" if time else "grammar.unnamed", time=time)

    def about(self, row: int, query: Query | None = None, keys: Iterable[str] | None = None) -> str:
        """A row's cells under `keys`, or else the telling ones."""
        keys = self.telling(row, query or Query()) if keys is None else keys
        held = {key: self.catalog.cell(row, key) for key in keys}
        cells = {
            k: c.bounds if isinstance(c, Range) else Constraint(all_of=values_in(c)) for k, c in held.items()
        }
        seats = {
            k: Constraint(high=c.all_of[0])
            for k, c in cells.items()
            if c and self.columns[k].kind == "people"
        }
        return self.wishes(cells | seats)

    def telling(self, row: int, query: Query) -> list[str]:
        """The columns that say most of a row and those of the query, but for what its name says."""
        keys = [key for key in self.domain.columns if not self._in_name(row, key)]
        plain = [k for k in keys if self._is_plain(k)]
        spoken = [
            key for key, wish in query.constraints.items() if wish and self.columns[key].kind != "people"
        ]
        spoken += [key for key in keys if self.catalog.cell(row, key) in self.columns[key].taken]
        shown = {*plain[:MOST_DESCRIBED], *spoken, self.domain.ranking[0], self.price, *(query.order or ())}
        return [key for key in keys if key in shown]

    def wishes(self, wishes: Wishes) -> str:
        """Such as "in Nice, up to €150 a night, with a pool and parking, for 2 people"."""
        return ", ".join(self.phrases(wishes, merged=True).values())

    def phrases(self, wishes: Wishes, *, merged: bool = False) -> dict[str, str]:
        """Each wish in words. When `merged`, the wanted flags make one phrase, and so does a stay."""
        phrases = {key: self.wish(key, wishes[key]) for key in self.columns if wishes.get(key)}
        if not merged:
            return phrases
        if any(self.columns[key].kind == "date" for key in phrases):  # It says the weekday.
            phrases = {
                k: v for k, v in phrases.items() if "days" not in self._shapes[k] or not wishes[k].single
            }
        had = {key: items for key in phrases if (items := self._had(key, wishes[key], phrases[key]))}
        groups = [(list(had), self("cell.flag", a_label=self.listing(chain(*had.values()))))]
        arrival, departure = stay_dates(wishes) if self.domain.stay else (None, None)
        if arrival and departure and departure > arrival:
            days = {"arrival": self.day(arrival), "departure": self.day(departure)}
            stay = self("grammar.stay", value=(departure - arrival).days, **days)
            groups.append(([key for key in phrases if key in STAY_SLOTS], stay))
        for keys, phrase in groups:
            phrases = {k: phrase if k in keys else text for k, text in phrases.items() if k not in keys[1:]}
        return phrases

    def wish(self, key: str, wish: Constraint) -> str:
        if self.columns[key].kind == "flag":
            is_wanted = all((*wish.any_of, *wish.all_of)) and not any(wish.none_of)
            return self.of_column("cell", "flag" if is_wanted else "no_flag", key)
        parts = [self._values(key, wish.any_of, "or"), self._values(key, wish.all_of), self._range(key, wish)]
        phrases = [self._described(key, wanted)] if (wanted := ", ".join(filter(None, parts))) else []
        if wish.none_of:
            refused = self._described(key, self._values(key, wish.none_of, "or"))
            phrases.append(self("grammar.not", value=refused))
        return ", ".join(phrases)

    def question(self, key: str, query: Query | None = None) -> str:
        """With the values that are left, where they are few."""
        column = self.columns[key]
        kind = column.match if column.kind == "number" and column.match != "equal" else column.kind
        question = column.ask or self.of_column("ask", kind, key)
        if 1 < len(choices := self.choices(key, query)) <= FEW_CHOICES:
            return f"{question} {self('say.choices', names=self.listing(choices))}"
        return question

    def choices(self, key: str, query: Query | None = None) -> list[str]:
        """A category's values among the matching rows: the commonest, and one more than a few at most."""
        if key not in self.domain.columns or self.columns[key].kind not in ("category", "list"):
            return []
        others = Query({k: wish for k, wish in query.constraints.items() if k != key}) if query else None
        return in_order(
            map(str, islice(self.catalog.values(key, others), FEW_CHOICES + 1)), self.columns[key].bands
        )

    def ends(self, key: str, ends: Mapping[str, Value]) -> dict[str, str]:
        """The `low` and `high` of a range in words. "€60 to €140 a night" says its unit once."""
        words = {name: self.value(key, end) for name, end in ends.items()}
        if len(words) == 2:
            low, high = words["low"].split(" "), words["high"].split(" ")
            while len(low) > 1 and low[-1] == high.pop():
                low.pop()
            words["low"] = " ".join(low)
        return words

    def _had(self, key: str, wish: Constraint, phrase: str) -> list[str]:
        """The things that a phrase such as "with a pool" asks for, so that one "with" can serve them all."""
        is_flag = self.columns[key].kind == "flag"
        items = [self.a_label(key)] if is_flag else [str(value) for value in (*wish.any_of, *wish.all_of)]
        return items if phrase == self("cell.flag", a_label=self.listing(items)) else []

    def _values(self, key: str, values: Iterable[Value], link: str = "and") -> str:
        return self.listing((self.value(key, value) for value in values), link)

    def _range(self, key: str, wish: Constraint) -> str:
        ends = {name: end for name, end in (("low", wish.low), ("high", wish.high)) if end is not None}
        if len(set(ends.values())) < len(ends) or not ends:
            return self._values(key, set(ends.values()))
        when = "when_" if self.columns[key].kind in ("date", "time") or "year" in self._shapes[key] else ""
        bound = "between" if len(ends) == 2 else "at_least" if "low" in ends else "at_most"
        return self(f"grammar.{when}{bound}", **self.ends(key, ends))

    def _described(self, key: str, value: str) -> str:
        column = self.columns[key]
        if column.describe and not (column.kind == "people" and column.describe.endswith("{}")):
            return self.language.contracted(column.describe.replace("{}", value))
        # "Automatic", "€90" and "up to 90" speak for themselves, and "L" or a bare "90" does not.
        is_terse = column.kind == "category" and (key in self._twins or not re.search(r"[^\W\d]{3}", value))
        is_bare = key == self.price and not column.currency and value[0].isdigit()
        kind = "labelled" if is_terse else "priced" if is_bare else column.kind
        return self.of_column("cell", kind, key, value=value)

    def _spoken(self, column: Column) -> Column:
        """A header's capitals stay in "RAM" and "GB", and "pets allowed" becomes "allows pets"."""
        header = (
            "" if all(other.column.isupper() for other in self.domain.columns.values()) else column.column
        )
        capitals = {word.lower(): word for word in re.findall(r"\b[A-Z]{2,}\b", header)}
        label = " ".join(
            capitals.get(word, word) for word in self.language.inflect("spoken", column.label).split()
        )
        return replace(column, label=label, unit=capitals.get(column.unit, column.unit))

    def _shape(self, column: Column) -> tuple[str, ...]:
        """What a column is like, the most telling first."""
        label, described = map(self.language.shape, (column.label, column.describe or ""))
        english = (self.catalog.domain.columns | self.catalog.domain.details)[column.key].label
        is_unit = len(column.unit) > 3 and column.unit.removesuffix("s") in english  # "stars", "mileage"
        is_count = (
            label != "plural" or column.kind != "number" or is_unit or not column.unit + column.currency
        )
        shapes = {
            "money": column.key == self.price,
            described: column.kind == "category" and described in ("place", "origin", "destination"),
            "unit": is_unit,
            "year": self._holds_years(column),
            "days": self.domain.hours and column.key == self.domain.hours.days,
        }
        return (*(shape for shape, holds in shapes.items() if holds), label if is_count else "noun")

    def _holds_years(self, column: Column) -> bool:
        is_bare = column.kind == "number" and column.key in self.domain.columns and not column.currency
        return is_bare and all(end in YEARS for end in self.catalog.extent(column.key))

    @cached_property
    def _twins(self) -> set[str]:
        """The categories that share a value, such as the colours of a frame and of its saddle."""
        keys = [key for key, column in self.domain.columns.items() if column.kind == "category"]
        values = {key: set(islice(self.catalog.values(key), MOST_COMPARED)) for key in keys}
        return {key for pair in combinations(keys, 2) if values[pair[0]] & values[pair[1]] for key in pair}

    def _is_plain(self, key: str) -> bool:
        kind = self.columns[key].kind
        is_timetable = (kind == "time" or "days" in self._shapes[key]) and not self.domain.name
        return is_timetable or (key in self.domain.search and kind not in ("flag", "list", "people"))

    def _in_name(self, row: int, key: str) -> bool:
        return f" {fold(str(self.catalog.cell(row, key)))} " in f" {fold(self.name(row))} "


def in_order(names: Iterable[str], bands: Sequence[str]) -> list[str]:
    """Bands from low to high, days by the week, and all else by the alphabet."""
    places = {name: bands.index(name) if name in bands else weekday(name) for name in names}
    return sorted(places, key=str.casefold if None in places.values() else lambda name: str(places[name]))
