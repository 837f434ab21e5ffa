"""One table of a sort, drawn at random: some of its columns, under some header, with some of their values."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from dqchat.engine.understanding.relations import ROWS
from dqchat.engine.understanding.training.made_up.phrasebook import (
    ColumnSort,
    Phrasebook,
    Rules,
    TableSort,
    read_values,
)
from dqchat.kb.domain import FORMAT, Domain, parse_domain
from dqchat.kb.files import SHIPPED
from dqchat.kb.index import Cell
from dqchat.kb.inference import infer_domain
from dqchat.kb.loading import catalog_of, open_catalog
from dqchat.kb.query import Value
from dqchat.kb.search import Catalog
from dqchat.kb.table import Table

TODAY = date(2026, 10, 6)
ROW_COUNT = 24
MAX_COLUMNS = 10
MAX_VALUES = 14
CURRENCIES = ("€", "€", "£", "$")
SHIPPED_SHARE, INFERRED_SHARE = 0.7, 0.6


@dataclass(frozen=True, slots=True, eq=False)
class MadeUpColumn:
    key: str  # in the domain
    name: str  # in the phrasebook
    tags: frozenset[str]  # what else a pattern may call it by
    rules: Rules
    listed: dict[str, list[str]]  # the values that the table has, each with other words for it
    missing: list[str]
    weight: float = 1  # how often it is spoken of


@dataclass(frozen=True, slots=True)
class MadeUpTable:
    catalog: Catalog
    rules: Rules
    columns: list[MadeUpColumn]


def make_table(sort: TableSort, book: Phrasebook, rng: random.Random) -> MadeUpTable:
    """Its domain is the shipped one, or is declared as a developer would, or is inferred from the cells."""
    if "shipped" in sort.rules and rng.random() < SHIPPED_SHARE:
        catalog = _shipped(sort.rules["shipped"], book.lang)
        sorts, currency = sort.columns, "€"
    else:
        currency = rng.choice([sign for sign in CURRENCIES if sign in sort.rules])
        sorts = _draw_columns(sort, book, rng)
        names = [_say(sort.rules["names"], book, rng) for _ in range(ROW_COUNT)]
        cells = {key: _draw_cells(one.rules, rng) for key, one in sorts.items() if not _is_detail(one)}
        thing = sort.rules["thing"].split("|")[0]
        if rng.random() < INFERRED_SHARE:
            catalog = _infer(thing, names, cells, sorts, currency)
            sorts = {key: sorts[key] for key in cells} | book.details
        else:
            catalog = Catalog(_declare(thing, sorts, currency), names, cells)
    known = catalog.domain.slots | catalog.domain.facts
    kept = {key: one for key, one in sorts.items() if key in known and known[key].kind == one.rules["kind"]}
    if any("weekday" in one.lineage for one in kept.values()):  # "on Friday" can have only one label
        kept = {key: one for key, one in kept.items() if one.rules["kind"] != "date"}
    columns = [_describe(key, one, catalog) for key, one in kept.items()]
    rows = {name: _short_names(name) for name in catalog.names}
    columns.append(MadeUpColumn(ROWS, "row", frozenset(), book.row.rules, rows, []))
    # A feature that this table happens to lack makes a wish that no column holds.
    absent = [one for one in sort.columns.values() if "flag" in one.lineage and one not in sorts.values()]
    columns += [MadeUpColumn("", "", frozenset({"absent"}), one.rules, {}, []) for one in absent]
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


@cache
def _shipped(name: str, lang: str) -> Catalog:
    return open_catalog(SHIPPED / "domains" / name).worded(lang)


def _say(patterns: str, book: Phrasebook, rng: random.Random) -> str:
    return book.grammar.expand(rng.choice(patterns.splitlines()), rng)


def _is_detail(sort: ColumnSort) -> bool:
    return sort.rules.get("section") == "details"


def _draw_columns(sort: TableSort, book: Phrasebook, rng: random.Random) -> dict[str, ColumnSort]:
    """Some of a sort's columns, each under one of its headers."""
    columns = list(sort.columns.values())
    drawn = rng.sample(columns, min(len(columns) - 1, MAX_COLUMNS))
    return {
        _say(one.rules.get("headers") or one.rules["noun"], book, rng).lower().replace(" ", "_"): one
        for one in columns
        if one in drawn or one.rules.get("always")
    }


def _draw_cells(rules: Rules, rng: random.Random) -> list[Cell]:
    if "values" not in rules or rules["kind"] == "number":
        return [draw_cell(rules, rng) for _ in range(ROW_COUNT)]
    # Some values are left out, so that the same words are at times a value and at times a lacking one.
    values = list(read_values(rules["values"]))
    if rules["kind"] == "text":
        return [f"{rules['prose']} {values[row % len(values)]}" for row in range(ROW_COUNT)]
    if len(values) > 4:
        values = rng.sample(values, min(MAX_VALUES, len(values) * 4 // 5))
    if rng.random() < 0.3:
        values = [value[0].upper() + value[1:] for value in values]
    cells = [values[row % len(values)] for row in range(ROW_COUNT)]
    return [tuple(dict.fromkeys((c, rng.choice(cells)))) if rules["kind"] == "list" else c for c in cells]


def _declare(thing: str, sorts: dict[str, ColumnSort], currency: str) -> Domain:
    sections: dict[str, Rules] = {"search": {}, "details": {}, "facts": {}}
    for key, sort in sorts.items():
        entry: Rules = {
            name: sort.rules[name] for name in ("kind", "match", "unit", "per") if name in sort.rules
        }
        if "money" in sort.lineage:
            entry["currency"] = currency
        if {"price", "ordered"} & {*sort.lineage[1:]}:
            entry["bands"] = list(read_values(sort.rules["values"]))
        sections[sort.rules.get("section", "search")][key] = entry
    return parse_domain({"format": FORMAT, "thing": thing, "table": "-", "name": "name", **sections})


def _infer(
    thing: str, names: list[str], cells: dict[str, list[Cell]], sorts: dict[str, ColumnSort], currency: str
) -> Catalog:
    def written(cell: Cell, key: str) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        sign = currency if "money" in sorts[key].lineage else ""
        return "; ".join(map(str, cell)) if isinstance(cell, tuple) else f"{sign}{cell}"

    rows = [(name, *(written(cells[key][row], key) for key in cells)) for row, name in enumerate(names)]
    table = Table(Path(f"{thing}.csv"), ("name", *cells), tuple(range(len(rows))), tuple(rows))
    return catalog_of(table, parse_domain(infer_domain(table, name="name", thing=thing)[0]))


def _describe(key: str, sort: ColumnSort, catalog: Catalog) -> MadeUpColumn:
    domain, listed = catalog.domain, read_values(sort.rules.get("values", ""))
    missing: list[str] = []
    if sort.rules["kind"] in ("category", "list"):
        words = {value.lower(): others for value, others in listed.items()}
        present = {str(value).lower(): str(value) for value in catalog.values(key)}
        missing = [value for value in listed if value.lower() not in present]
        listed = {value: words.get(lowered, []) for lowered, value in present.items()}
    elif sort.rules["kind"] == "number":  # levels such as "cheap", which the domain may not have
        column = (domain.slots | domain.facts)[key]
        listed = {level: words for level, words in listed.items() if level in (column.levels or column.bands)}
    is_optional = key in domain.details and domain.details[key].optional
    weight = sort.rules.get("weight", 1) * (0.3 if is_optional else 1)
    place = {"detail": domain.details, "fact": domain.columns, "slot": domain.slots}
    tags = {*sort.lineage, *(tag for tag, columns in place.items() if key in columns)}
    return MadeUpColumn(key, sort.lineage[0], frozenset(tags), sort.rules, listed, missing, weight)


def _short_names(name: str) -> list[str]:
    """People leave out a name's first word: "Lucciola" for "Osteria Lucciola"."""
    rest = name.partition(" ")[2]
    return [rest] if len(rest) > 4 else []
