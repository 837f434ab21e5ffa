"""One table of a sort, drawn at random: some of its columns, under some header, with some of their values."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from dqchat.engine.understanding.relations import ROWS
from dqchat.engine.understanding.training.made_up.phrasebook import ColumnSort, Phrasebook, Rules, TableSort
from dqchat.kb.domain import FORMAT, parse_domain
from dqchat.kb.files import SHIPPED
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Value
from dqchat.kb.search import Catalog

TODAY = date(2026, 10, 6)
ROW_COUNT = 24
MAX_COLUMNS = 10
MAX_VALUES = 14
CURRENCIES = ("€", "€", "£", "$")
_SCHEMA_KEYS = ("kind", "match", "unit", "per")


@dataclass(frozen=True, slots=True, eq=False)
class MadeUpColumn:
    key: str
    tags: frozenset[str]  # what a pattern may call it by
    rules: Rules
    listed: dict[str, list[str]]  # the values that the table has, each with other words for it
    missing: list[str]


@dataclass(frozen=True, slots=True)
class MadeUpTable:
    catalog: Catalog
    rules: Rules
    columns: list[MadeUpColumn]


def make_table(sort: TableSort, book: Phrasebook, rng: random.Random) -> MadeUpTable:
    currency = rng.choice(CURRENCIES if book.lang == "en" else CURRENCIES[:1])
    if "shipped" in sort.rules and rng.random() < 0.5:
        catalog, currency = open_catalog(SHIPPED / "domains" / sort.rules["shipped"]).worded(book.lang), "€"
        keys = {key: key for key in sort.columns if key in catalog.domain.slots | catalog.domain.facts}
    else:
        catalog, keys = _make_catalog(sort, book, currency, rng)
    columns = [_describe(key, sort.columns[own], catalog) for own, key in keys.items()]
    names = {name: _short_names(name) for name in map(catalog.name, range(len(catalog)))}
    columns.append(MadeUpColumn(ROWS, frozenset({"row"}), book.row.rules, names, []))
    return MadeUpTable(catalog, sort.rules | {"money": sort.rules[currency]}, columns)


def draw_cell(rules: Rules, rng: random.Random) -> Value:
    """A value for a column of a kind that has no list of them."""
    match rules["kind"]:
        case "flag":
            return rng.random() < 0.5
        case "date":
            return (TODAY + timedelta(rng.randrange(1, 120))).isoformat()
        case "time":
            return f"{rng.randint(*rules['range'][:2]):02}:{rng.choice((0, 0, 15, 30, 45)):02}"
        case "text":
            return str(rng.randrange(10**6))
    low, high, step = rules["range"]
    number: float = round(low + step * rng.randint(0, round((high - low) / step)), 2)
    return int(number) if number == int(number) else number


def _make_catalog(
    sort: TableSort, book: Phrasebook, currency: str, rng: random.Random
) -> tuple[Catalog, dict[str, str]]:
    """The catalog, and the key in it of each column of the sort that it has."""

    def say(patterns: str) -> str:
        return book.grammar.expand(rng.choice(patterns.splitlines()), rng)

    sections: dict[str, dict[str, Any]] = {"search": {}, "details": {}, "facts": {}}
    cells: dict[str, list[Any]] = {}
    keys: dict[str, str] = {}
    kept = set(rng.sample(list(sort.columns), min(len(sort.columns), MAX_COLUMNS)))
    for own, column in sort.columns.items():
        rules = column.rules
        header = say(rules.get("headers") or rules["noun"])
        key = header.lower().replace(" ", "_")
        if (own not in kept and not rules.get("always")) or key in keys.values():
            continue
        keys[own] = key
        entry = {name: rules[name] for name in _SCHEMA_KEYS if name in rules} | {"column": header}
        values = list(_values(rules))
        if "money" in column.lineage:
            entry["currency"] = currency
        if rules["kind"] == "number" and values:
            entry["bands"] = values
        section = rules.get("section", "search")
        sections[section][key] = entry
        if section != "details":
            cells[key] = _draw_cells(rules, values, rng)
    thing = sort.rules["thing"].split("|")[0]
    domain = parse_domain({"format": FORMAT, "thing": thing, "table": "-", "name": "name", **sections})
    return Catalog(domain, [say(sort.rules["names"]) for _ in range(ROW_COUNT)], cells), keys


def _draw_cells(rules: Rules, values: list[str], rng: random.Random) -> list[Any]:
    if rules["kind"] not in ("category", "list"):
        return [draw_cell(rules, rng) for _ in range(ROW_COUNT)]
    # Some values are left out, so that the same words are at times a value and at times a lacking one.
    held = rng.sample(values, len(values) if len(values) < 5 else min(MAX_VALUES, len(values) * 3 // 4))
    style = rng.choice((str, str, str.lower, lambda value: value[0].upper() + value[1:]))
    cells = [style(held[row % len(held)]) for row in range(ROW_COUNT)]
    return [tuple(dict.fromkeys((c, rng.choice(cells)))) for c in cells] if rules["kind"] == "list" else cells


def _values(rules: Rules) -> dict[str, list[str]]:
    """Read "Italian: pizza, pasta; Thai"."""
    entries = (entry.partition(": ") for entry in rules.get("values", "").replace("\n", ";").split(";"))
    return {name.strip(): words.split(", ") if words else [] for name, _, words in entries if name.strip()}


def _describe(key: str, sort: ColumnSort, catalog: Catalog) -> MadeUpColumn:
    domain, listed = catalog.domain, _values(sort.rules)
    missing: list[str] = []
    if sort.rules["kind"] in ("category", "list"):
        words = {value.lower(): others for value, others in listed.items()}
        present = {str(value).lower(): str(value) for value in catalog.values(key)}
        missing = [value for value in listed if value.lower() not in present]
        listed = {value: words.get(lowered, []) for lowered, value in present.items()}
    place = {"detail": domain.details, "fact": domain.columns, "slot": domain.slots}
    tags = {*sort.lineage, *(tag for tag, columns in place.items() if key in columns)}
    return MadeUpColumn(key, frozenset(tags), sort.rules, listed, missing)


def _short_names(name: str) -> list[str]:
    """People leave out a name's first word: "Lucciola" for "Osteria Lucciola"."""
    rest = name.partition(" ")[2]
    return [rest] if len(rest) > 4 else []
