"""From a table to a domain folder with a commented domain file, and an account of what was decided."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dqchat.kb.domain import DOMAIN_FILE, EXAMPLE, RANKING_KINDS, Column, Domain, parse_domain
from dqchat.kb.errors import InputError
from dqchat.kb.inference import Settings, infer_domain
from dqchat.kb.loading import catalog_of, open_catalog
from dqchat.kb.parsing.formats import read_content
from dqchat.kb.search import Catalog
from dqchat.kb.table import Table, read_table, split_sheet

DETAIL_KINDS = ("date", "time", "people", "stay")

_COMMENTS = {
    "thing": "what a row is",
    "name": "the column that names a row, if one does",
    "rank": 'the column whose highest value is offered first; add ":asc" for the lowest',
    "search": """\
The agent asks about these, in order. A kind is "category", "list", "flag" (yes or no), "number", "people",
"date" or "time". `ask` is the question, `nouns` are other names for the column, and each list in `synonyms`
names one value in several ways. `match` is what a bare number means: "at_most", "at_least" or "equal".""",
    "details": """\
What a booking needs. A kind is "date", "time", "people", "number", "text" or "stay".
An optional detail is kept if it is given, but never asked.""",
    "facts": """\
What the agent can tell about an offer. Without a trained network, all but "text" can be searched too.""",
    "hours": "No booking is taken when a row is shut.",
    "wording": "Words by language.",
}
_BOUNDS = {"at_most": "a bare figure is a ceiling", "at_least": "a bare figure is a floor", "equal": ""}


class Draft(NamedTuple):
    """A domain that is not written yet."""

    files: dict[str, bytes]  # by their names in the folder
    catalog: Catalog


def draft_domain(
    source: Path,
    name: str | None = None,
    search: Sequence[str] = (),
    rank: str = "",
    thing: str = "",
    details: Sequence[str] = (),
    sheet: str = "",
) -> Draft:
    """Where `search` is given, the user is choosing, so no ranking and no details are assumed."""
    if not set(details) <= set(DETAIL_KINDS) or len(set(details)) < len(details):
        raise InputError(
            f"--details takes each of {', '.join(DETAIL_KINDS)} once; others go in the domain file"
        )
    file = split_sheet(source)[0]
    content = read_content(file)
    table = read_table(source, [*filter(None, [name]), *search], sheet, content)
    settings, notes = infer_domain(table, name, search, thing, details if details or search else None)
    settings["rank"] = _rank(rank, settings, table) if rank else "" if search else settings["rank"]
    settings["table"] = (
        file.name if file.suffix and file.name != DOMAIN_FILE else "table" + ".csv" * bool(table.delimiter)
    )
    text = _domain_text(settings)
    catalog = catalog_of(
        table, parse_domain(tomllib.loads(text)), notes
    )  # refuse now what the chat would refuse
    return Draft({settings["table"]: content, DOMAIN_FILE: text.encode()}, catalog)


def draft_example() -> Draft:
    catalog = open_catalog(EXAMPLE)
    return Draft(
        {name: (EXAMPLE / name).read_bytes() for name in (catalog.domain.table, DOMAIN_FILE)}, catalog
    )


def decisions(domain: Domain) -> list[tuple[str, str, str]]:
    """For each column: its header, its use, and what it is taken to hold."""
    rows = [(domain.name, "names a row", "")] if domain.name else []
    rows += [(column.column, "asked about", _holding(column)) for column in domain.search.values()]
    for column in domain.facts.values():
        rows.append(
            (column.column, "told" if column.kind == "text" else "searched on request", _holding(column))
        )
    for key, detail in domain.details.items():
        rows.append((f"({key})", "kept if given" if detail.optional else "asked to book", detail.kind))
    return rows


def _holding(column: Column) -> str:
    measure = " ".join(filter(None, [column.currency, column.unit, column.per and f"per {column.per}"]))
    label = f'called "{column.label}"' if column.label != column.column else ""
    return ", ".join(
        filter(None, [f"{column.kind} ({measure})" if measure else column.kind, _BOUNDS[column.match], label])
    )


def _rank(rank: str, settings: Settings, table: Table) -> str:
    ranked = re.sub(r":(asc|desc)$", "", rank).strip()
    table.require([ranked])
    for key, column in (settings["search"] | settings["facts"]).items():
        if (
            table.header(column.get("column", key)) == table.header(ranked)
            and column["kind"] in RANKING_KINDS
        ):
            return f"{key}{rank[len(ranked) :].strip()}"
    raise InputError(
        f"the column {ranked!r} cannot rank the rows, because it does not hold numbers", table.path
    )


def _domain_text(settings: Settings) -> str:
    text = "# Edit this file and the table freely. The chat says when a network must be trained again.\n"
    for key, value in settings.items():
        if key == "sheet" and not value:
            continue
        if isinstance(value, str | int):
            text += f"{key} = {_toml(value)}" + (f"  # {_COMMENTS[key]}\n" if key in _COMMENTS else "\n")
            continue
        text += "\n" + re.sub("(?m)^", "# ", _COMMENTS[key]) + "\n" if value or key == "details" else ""
        if key == "hours":
            text += _block(["hours"], value)
        elif key == "wording":
            for lang, words in value.items():
                text += _block([key, lang], {"thing": words["thing"]} if words["thing"] else {})
                text += _block([key, lang, "columns"], words["columns"])
        else:
            text += "".join(_block([key, name], column) for name, column in value.items())
    return text


def _block(title: Sequence[str], settings: Mapping[str, Any] | None) -> str:
    lines = [f"{_key(name)} = {_toml(value)}\n" for name, value in (settings or {}).items()]
    return f"\n[{'.'.join(map(_key, title))}]\n{''.join(lines)}" if lines else ""


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml(key)


def _toml(value: Any) -> str:
    """A value on one line. All but a table are written alike in JSON and TOML."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(part)}" for key, part in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
