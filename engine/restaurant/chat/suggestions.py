"""Things for a newcomer to try, made from the table at hand."""

from dqchat.engine.restaurant.chat.templates import stock_replies
from dqchat.engine.restaurant.chat.wording import described
from dqchat.kb.catalog import Catalog


def things_to_try(catalog: Catalog) -> tuple[str, ...]:
    domain, stock = catalog.domain, stock_replies()["suggestions"]
    row = catalog.search({}, limit=1)[0]
    wishes = [
        described(slot, "2" if slot.kind == "people" else row.cells[key])
        for key, slot in domain.search.items()
        if slot.kind == "people" or key in row.cells
    ]
    suggestions = [", ".join(wishes)]
    for key, slot in domain.search.items():
        if slot.kind == "category" and len(values := list(catalog.values(key))) > 1:
            suggestions += [stock["change"].format(*values), stock["choices"].format(slot.label)]
            break
    suggestions += [stock["fact"].format(column.label) for column in list(domain.facts.values())[:2]]
    suggestions += [stock[slot.kind] for slot in domain.details.values() if slot.kind in stock]
    return (*filter(None, suggestions), *stock["always"])
