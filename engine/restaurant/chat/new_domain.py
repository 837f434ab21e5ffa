"""From a table to a domain folder with a short, commented domain file."""

import json
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from dqchat.engine.language.spelling import is_ordinary
from dqchat.engine.restaurant.chat.files import EXAMPLE_CHECKPOINT, model_path
from dqchat.engine.restaurant.chat.templates import question_for
from dqchat.kb.catalog import Catalog
from dqchat.kb.domain import (
    DOMAIN_FILE,
    EXAMPLE,
    FORMAT,
    MAX_FACTS,
    RESERVED_KEYS,
    RESTAURANT,
    Column,
    load_domain_file,
    parse_domain,
)
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml, write_atomically
from dqchat.kb.table import Table, read_table
from dqchat.kb.text import fold

MOST_SYNONYMS = 10
_GENERIC_STEMS = ("table", "data", "db", "list", "export", "sheet", "file", "kb")

_HEADING = """\
# Editing the table needs no retraining. After editing this file, run `dqchat train domain` again.
format = {format}
thing = {thing}  # what a row is
table = {table}
name = {name}  # the column that names a row
{rank}  # the number column whose highest value is offered first; add ":asc" for the lowest

# The agent asks about these in order. A kind is "category", "flag" (yes or no), "number" or "people".
# `nouns` are other names for the column, `says` are patterns such as "(in|near) {{value}}", and each list
# in `synonyms` names one value in several ways. `match` is what a bare number means: "at_most",
# "at_least" or "equal".
"""
_DETAILS = """
# Details to collect before confirming. A kind is "date", "time", "people" or "number".
"""
_FACTS = """
# What the agent can tell about an offer, besides the searched columns.
"""


def create_domain(
    folder: Path,
    source: Path,
    name: str,
    search: Sequence[str],
    rank: str = "",
    thing: str = "",
    details: Sequence[str] = (),
) -> Path:
    """Write `folder`'s domain file, with a copy of the table beside it."""
    ranked = re.sub(r":(asc|desc)$", "", rank).strip()
    table = read_table(source, [name, *search, *filter(None, [ranked])])
    searched = {table.header(column): column for column in search}
    if table.header(name) in searched or len(searched) < len(search):
        raise InputError("--name and --search must all be different columns")
    if ranked and table.kind(ranked) == "text":
        raise InputError(
            f"the column {ranked!r} cannot rank the rows, because it does not hold numbers", source
        )
    others = [c for c in dict.fromkeys(table.columns) if c not in (table.header(name), *searched, *details)]
    others = sorted(others, key=lambda c: not ranked or c != table.header(ranked))[:MAX_FACTS]
    keys = {header: _key(column) for header, column in (searched | {c: c for c in others}).items()}
    rank_key = keys.get(table.header(ranked), "") + rank[len(ranked) :].strip() if ranked else ""
    text = _HEADING.format(
        format=FORMAT,
        thing=_toml(thing or _thing(source)),
        table=_toml(source.name),
        name=_toml(name),
        rank=f"rank = {_toml(rank_key)}",
    )
    for header, column in searched.items():
        text += _block("search", keys[header], column, _searched(table, column))
    text += _DETAILS + "".join(_block("details", kind, kind, {"kind": kind}) for kind in details)
    text += '# [details.date]\n# kind = "date"\n' * (not details) + _FACTS
    for header in others:
        is_rank = bool(ranked) and header == table.header(ranked)
        settings = {"kind": "number"} if is_rank else {"kind": "text", "optional": True}
        text += _block("facts", keys[header], header, settings | _names(header, table, searched=False))
    Catalog.from_table(parse_domain(tomllib.loads(text)), table)  # refuse now what training would refuse
    return _write(folder, text, source)


def copy_example(folder: Path) -> Path:
    """Write the shipped example into `folder`, trained."""
    text = (EXAMPLE / DOMAIN_FILE).read_text(encoding="utf-8")
    path = _write(folder, text, EXAMPLE / load_domain_file(EXAMPLE).table)
    write_atomically(model_path(folder), EXAMPLE_CHECKPOINT.read_bytes())
    return path


def _write(folder: Path, text: str, table: Path) -> Path:
    copy = folder / table.name
    in_place = copy.exists() and copy.samefile(table)
    if taken := [
        path for path in (folder / DOMAIN_FILE, model_path(folder), *[copy] * (not in_place)) if path.exists()
    ]:
        raise InputError("this file exists already; name another folder", taken[0])
    if not in_place:
        write_atomically(copy, table.read_bytes())
    write_atomically(folder / DOMAIN_FILE, text)
    return folder / DOMAIN_FILE


def _searched(table: Table, column: str) -> dict[str, Any]:
    guessed = table.kind(column)
    kind = "category" if guessed == "text" else guessed
    usual = _usual(column)
    settings: dict[str, Any] = {"kind": kind, **_names(column, table, searched=True)}
    if kind == "number":
        settings["match"] = usual.get("match", "equal")
    if kind == "category":
        settings |= {name: usual[name] for name in ("describe", "says") if name in usual}
        values = set(map(fold, set(table.texts(column))))
        groups = (group for slot in load_domain_file(RESTAURANT).search.values() for group in slot.synonyms)
        # Only a column of the same sort borrows synonyms: "high" is "expensive" among prices alone.
        fitting = [
            g[:MOST_SYNONYMS]
            for g in groups
            if usual.get("also") and values & set(map(fold, g[:4] if "match" in usual else g[:1]))
        ]
        settings |= {"synonyms": fitting} if fitting else {}
    slot = Column(kind=settings["kind"], match=settings.get("match", "equal"), label=_label(column))
    return settings | {"ask": question_for(slot)}


def _label(column: str) -> str:
    """ "Price_range (€)" and "pricerange" are both "price range"."""
    words = re.findall(r"[^\W_]+", re.sub(r"\(.*?\)|\[.*?\]", "", column).lower()) or ["value"]
    return " ".join(_split(word) for word in words)


def _split(word: str) -> str:
    halves = ((word[:cut], word[cut:]) for cut in range(len(word) - 4, 3, -1))
    pair = None if is_ordinary(word) else next((h for h in halves if all(map(is_ordinary, h))), None)
    return " ".join(pair) if pair else word


@cache
def _usual(column: str) -> dict[str, Any]:
    label = f" {_label(column)} "
    sorts = read_toml(SHIPPED / "language" / "en" / "columns.toml")["column"]
    return next((sort for sort in sorts if any(f" {noun} " in label for noun in sort["nouns"])), {})


def _names(column: str, table: Table, *, searched: bool) -> dict[str, Any]:
    label = _label(column)
    usual = _usual(column)
    # Two columns of one sort, such as `area` and `location`, could not be told apart by shared nouns.
    rivals = [_label(other) for other in table.columns if _usual(other) == usual]
    nouns = (
        [noun for noun in usual.get("also", []) if noun not in rivals] if searched or len(rivals) == 1 else []
    )
    return ({"label": label} if label != column.replace("_", " ") else {}) | (
        {"nouns": nouns} if nouns else {}
    )


def _key(column: str) -> str:
    key = " ".join(re.sub(r"[{}<>=;|\[\]]", " ", column).split()) or "column"
    return f"{key}_column" if key in RESERVED_KEYS else key


def _thing(source: Path) -> str:
    words = re.findall(r"[A-Z]?[a-z]+", source.stem)
    nouns = [word for word in map(str.lower, words) if word not in _GENERIC_STEMS and is_ordinary(word)]
    plural = next((noun for noun in reversed(nouns) if noun.endswith("s")), "")
    singulars = (re.sub("ies$", "y", plural), plural[:-1], plural[:-2])
    return next(
        (word for word in singulars if word != plural and is_ordinary(word)),
        nouns[0] if len(nouns) == 1 else "option",
    )


def _block(section: str, key: str, column: str, settings: dict[str, Any]) -> str:
    settings = settings | ({"column": column} if column != key else {})
    title = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml(key)
    return f"\n[{section}.{title}]\n" + "".join(
        f"{name} = {_toml(value)}\n" for name, value in settings.items()
    )


def _toml(value: Any) -> str:
    """Strings, booleans and lists of them are written alike in JSON and TOML."""
    return json.dumps(value, ensure_ascii=False)
