"""The KB's side of a chat: pages of results, and the bAbI lines that stand for them."""

from collections.abc import Sequence
from typing import cast

from dqchat.engine.restaurant.babi.dialogs import NO_RESULT, Fact
from dqchat.engine.restaurant.chat.state import FIND, FIRST, PREVIOUS, Act, DialogState, Results
from dqchat.engine.restaurant.entities import NAME, Entity
from dqchat.kb.catalog import Catalog, Row
from dqchat.kb.domain import Domain

PAGE_SIZE = 3
_RELAX = "R_relax"


def look_up(act: Act, standing: DialogState, catalog: Catalog) -> Results:
    """Answer one of the network's `api_` decisions."""
    query = standing.query(catalog.domain)
    if act.name == FIND:
        return Results([catalog.named(cast(Entity, act.values[NAME]).value, query)])
    if act.name in (PREVIOUS, FIRST):
        place = standing.offered.index(standing.offer) if standing.offer in standing.offered else 1
        return Results([standing.offered[0 if act.name == FIRST else max(0, place - 1)]])
    rows = catalog.search(query, PAGE_SIZE, skip=[row.number for row in standing.offered])
    return Results(rows, () if rows or standing.offered else catalog.relaxable(query))


def best_first(rows: Sequence[Row], domain: Domain) -> list[Row]:
    key, ascending = domain.ranking
    sign = 1 if ascending else -1
    return sorted(rows, key=lambda row: sign * float(row.cells[key]) if key in row.cells else float("inf"))


def row_facts(row: Row, domain: Domain) -> list[Fact]:
    facts = [Fact(row.name, domain.columns[key].attribute, value) for key, value in row.cells.items()]
    return facts or [Fact(row.name, "R_listed", "yes")]


def result_lines(results: Results, domain: Domain) -> list[Fact]:
    if not results.rows:
        return [NO_RESULT, *(Fact(NO_RESULT.name, _RELAX, key) for key in results.relax)]
    return [fact for row in results.rows for fact in row_facts(row, domain)]


def read_results(facts: Sequence[Fact], domain: Domain) -> Results:
    keys = {column.attribute: key for key, column in domain.columns.items()}
    rows: dict[str, dict[str, str]] = {}
    for fact in facts:
        if fact.name != NO_RESULT.name:
            cells = rows.setdefault(fact.name, {})
            if fact.attribute in keys:
                cells[keys[fact.attribute]] = fact.value
    relax = [fact.value for fact in facts if fact.attribute == _RELAX and fact.value in domain.search]
    return Results([Row(name, cells) for name, cells in rows.items()], relax)
