"""A language's wording for made-up turns, as kb/language/LANG/training holds it."""

import re
from dataclasses import dataclass
from typing import Any

from dqchat.engine.language.patterns import Grammar
from dqchat.kb.domain import HOTEL, STAY_SLOTS
from dqchat.kb.files import SHIPPED, read_toml

FOLDER = SHIPPED / "language"
_CLAUSE = re.compile(r"<([\w.]+)>")
BLANK = re.compile(r"\{([^{}]+)\}")
# Each detail that the inference may give a table, and the shared column that speaks of it.
_DETAILS = {"date": "day", "time": "hour"} | {key: key for key in ("people", *STAY_SLOTS)}
_SHORTHANDS = {"flags": "feature", "counts": "count"}  # columns that a table lists by their names alone
Rules = dict[str, Any]  # mostly patterns, one a line


@dataclass(frozen=True, slots=True)
class ColumnSort:
    lineage: tuple[str, ...]  # its own key, then all that it is `like`
    rules: Rules


@dataclass(frozen=True, slots=True)
class TableSort:
    rules: Rules
    columns: dict[str, ColumnSort]
    weight: int


@dataclass(frozen=True, slots=True)
class Phrasebook:
    lang: str
    grammar: Grammar
    tables: list[TableSort]
    row: ColumnSort  # how rows are named and counted
    details: dict[str, ColumnSort]
    numerals: list[str]
    spelling: list[tuple[re.Pattern[str], str, float]]  # a rewrite of the finished turn, and its chance


def load_phrasebook(lang: str) -> Phrasebook:
    folder = FOLDER / lang / "training"
    rules: dict[str, list[str]] = {}
    for path in [FOLDER / "turns.toml", *sorted(folder.glob("clauses*.toml"))]:
        for name, patterns in read_toml(path).items():
            rules.setdefault(name, []).extend(patterns.splitlines())
    hotel = read_toml(HOTEL / "patterns.toml") | read_toml(HOTEL / f"patterns_{lang}.toml")
    rules |= _borrowed("hotel", {name: patterns.splitlines() for name, patterns in hotel.items()})
    network = read_toml(FOLDER / "en" / "phrases.toml")
    rules |= _borrowed("network", {name: rule for name, rule in network.items() if isinstance(rule, list)})
    library = read_toml(folder / "kinds.toml") | read_toml(folder / "columns.toml")
    writing = read_toml(folder / "writing.toml")
    tables = [
        _table_sort(raw, library)
        for path in sorted(folder.glob("tables/*.toml"))
        for raw in read_toml(path).values()
    ]
    spelling = [(re.compile(old), new, chance) for old, new, chance in writing["rewrites"]]
    row = _column_sort("row", library["row"], library)
    details = {key: _column_sort(key, {"like": like}, library) for key, like in _DETAILS.items()}
    return Phrasebook(lang, Grammar(rules), tables, row, details, writing["numerals"].split(), spelling)


def read_values(text: str) -> dict[str, list[str]]:
    """From "Italian: pizza, pasta; Thai", each value with the other words for it."""
    entries = (entry.partition(": ") for entry in text.replace("\n", ";").split(";"))
    return {name.strip(): words.split(", ") if words else [] for name, _, words in entries if name.strip()}


def _borrowed(prefix: str, theirs: dict[str, list[str]]) -> dict[str, list[str]]:
    """Another generator's rules under a prefix, with their blanks put into this notation."""
    blanks = read_toml(FOLDER / "borrowed_blanks.toml")[prefix]

    def translate(blank: re.Match[str]) -> str:
        concept, _, rule = blank[1].partition("=")
        ours: str = blanks.get(blank[1]) or blanks.get(concept, "{unfit}")
        return ours.replace("%", f"<{prefix}:{rule}>")

    def rename(rule: re.Match[str]) -> str:
        return f"<{prefix}:{rule[1]}>" if rule[1] in theirs else "{unfit}"

    return {
        f"{prefix}:{name}": [BLANK.sub(translate, _CLAUSE.sub(rename, pattern)) for pattern in patterns]
        for name, patterns in theirs.items()
    }


def _table_sort(raw: Rules, library: dict[str, Rules]) -> TableSort:
    columns = {key: {"like": key} for key in raw.get("shared", "").split()}
    for name, like in _SHORTHANDS.items():
        for key, words in read_values(raw.get(name, "")).items():
            columns[key] = {"like": like, "headers": key, "noun": "|".join([key, *words])}
    columns |= {key: {"like": "category"} | own for key, own in raw.items() if isinstance(own, dict)}
    sorts = {key: _column_sort(key, own, library) for key, own in columns.items()}
    rules = {name: rule for name, rule in raw.items() if name not in columns}
    return TableSort(library["table"] | rules, sorts, raw.get("weight", 1))


def _column_sort(key: str, own: Rules, library: dict[str, Rules]) -> ColumnSort:
    if "like" not in own:
        return ColumnSort((key,), own)
    parent = _column_sort(own["like"], library[own["like"]], library)
    rules = parent.rules | own
    return ColumnSort((key, *parent.lineage), {name: rule for name, rule in rules.items() if rule != ""})
