"""From a table file or a domain folder to a catalog."""

from collections.abc import Sequence
from pathlib import Path

from dqchat.kb.availability import FULL, parse_nights
from dqchat.kb.catalog import _cells
from dqchat.kb.domain import Domain, load_domain_file, parse_domain
from dqchat.kb.index import Cell
from dqchat.kb.query import plain
from dqchat.kb.search import Catalog
from dqchat.kb.table import Table, read_table


def open_catalog(
    path: Path,
    *,
    domain: Domain | None = None,
    name: str | None = None,
    search: Sequence[str] | None = None,
    sheet: str | None = None,
) -> Catalog:
    if path.is_dir():
        domain = domain or load_domain_file(path)
        path = path / domain.table
    required = [domain.name, *(c.column for c in domain.columns.values() if not c.optional)] if domain else []
    table = read_table(path, required)
    return catalog_of(table, domain or _infer(table, name, search))


def catalog_of(table: Table, domain: Domain) -> Catalog:
    cells: dict[str, list[Cell]] = {}
    for key, column in domain.columns.items():
        numeric, flag = column.kind in ("number", "people"), column.kind == "flag"
        texts = _cells(table, column)
        cells[key] = [
            (plain(float(t)) if numeric else t == "yes" if flag else t) if t else None for t in texts
        ]
    if domain.stay and domain.stay.unavailable in table:
        cells[FULL] = [parse_nights(text) for text in table.texts(domain.stay.unavailable)]
    numbered = [f"{domain.thing} {row + 1}" for row in range(len(table))]
    return Catalog(domain, table.texts(domain.name) if domain.name else numbered, cells)


def _infer(table: Table, name: str | None, search: Sequence[str] | None) -> Domain:
    name = next((h for h in table.columns if h.endswith(("name", "title"))), "") if name is None else name
    kinds = {h: table.kind(h).replace("text", "category") for h in table.columns if h and h != name}
    searched = {h: {"kind": kinds.pop(h)} for h in search or list(kinds)[:6]}
    facts = {header: {"kind": kind} for header, kind in kinds.items()}
    raw = {"format": 1, "thing": "option", "table": table.path.name, "name": name}
    return parse_domain(raw | {"search": searched, "facts": facts})
