"""A domain's reply templates, and what may fill their holes."""

import re
from functools import cache
from typing import Any

from dqchat.engine.restaurant.chat.state import CALL, FIND, FIRST, NEXT, PREVIOUS, booking_slots
from dqchat.engine.restaurant.entities import NAME, placeholder
from dqchat.engine.restaurant.episodes import NOTE, SAME, Template
from dqchat.kb.domain import Column, Domain
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml

INDICES = 12  # of each entity type, between two restarts of the memory
FIELD = re.compile(r"\{(\w+)\}")
_ABOUT_VALUES = ("unsure", "lacks", "unknown", "still_lacks", "still_unknown", "choices")
GO_ON = "steps"  # at hand until a turn has used up its steps

# What each field, and each template that acts, is filled from.
_FIELD_NEEDS = {"name": "offer", "fact": "offer", "booking": "details"}
_NEEDS = {
    CALL: "query",
    NEXT: "searched",
    PREVIOUS: "earlier",
    FIRST: "earlier",
    "offer": "page",
    "offer_again": "offer",
    "no_results": "nothing",
    "accept": "offer",
    "confirm": "details",
    "book": "read-back",
}


@cache
def stock_replies() -> dict[str, Any]:
    return read_toml(SHIPPED / "language" / "en" / "replies.toml")


def listed(items: list[str], joiner: str) -> str:
    word = stock_replies()["words"][joiner]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def question_for(slot: Column) -> str:
    stock: str = stock_replies()["questions"].get(slot.match if slot.kind == "number" else slot.kind, "")
    return slot.ask or stock.replace("{label}", slot.label)


def holes_of(domain: Domain) -> dict[str, list[str]]:
    def indexed(*tags: str) -> list[str]:
        return [placeholder(tag, index) for tag in tags if tag for index in range(1, INDICES + 1)]

    holes = {NAME: indexed(NAME)}
    for key, slot in domain.slots.items():
        statuses = [SAME, "open"] if slot in booking_slots(domain) else [SAME, "open", "any"]
        statuses += {"category": ["unsure", "unknown"], "flag": ["yes", "no"]}.get(slot.kind, [])
        tags = (slot.tag, "NUM") if slot.kind == "time" else (slot.tag,)
        holes[key] = [f"{key}:{status}" for status in statuses] + indexed(*tags)
    return holes


def templates_for(domain: Domain) -> list[Template]:
    stock = stock_replies()
    groups = ("prompts", "asides", "slot_prompts", "slot_asides")
    texts = {name: text for group in groups for name, text in stock[group].items()}
    if unknown := domain.replies.keys() - texts.keys():
        raise InputError(f"[replies] has no reply called {min(unknown)!r}; there are {', '.join(texts)}")
    texts |= domain.replies
    searchable = listed([slot.label for slot in domain.search.values()], "and")

    def build(name: str, text: str, waits: bool, column: Column | None = None) -> Template:
        fixed = {"thing": domain.thing, "searchable": searchable}
        if column:
            fixed |= {"label": column.label, "ask": question_for(column)}
        return _template(name, FIELD.sub(lambda m: fixed.get(m[1], m[0]), text), waits)

    note_holes = tuple(hole for hole in holes_of(domain) if hole != NAME)
    templates = [Template(NOTE, (f"<{NOTE}>",), note_holes, frozenset([GO_ON]), NOTE, waits=False)]
    templates += [build(CALL, f"{CALL} {{query}}", False), build(FIND, f"{FIND} {{row}}", False)]
    templates += [build(name, name, False) for name in (NEXT, PREVIOUS, FIRST)]
    templates += [
        build(name, texts[name], group == "prompts") for group in groups[:2] for name in stock[group]
    ]
    for key, slot in domain.slots.items():
        kinds = _ABOUT_VALUES if slot.kind == "category" else ("invalid",)
        templates += [
            build(f"{kind}:{key}", texts[kind], kind != "choices", slot) for kind in ("ask", *kinds)
        ]
    for key, column in domain.columns.items():
        templates.append(build(f"tell:{key}", texts.get(f"tell_{column.kind}", texts["tell"]), False, column))
    return templates


def _template(name: str, text: str, waits: bool) -> Template:
    kind = name.partition(":")[0]
    fields = FIELD.findall(text)
    own = {"offer": {"row", "about"}, FIND: {"row"}, "tell": {"fact"}}.get(kind, set())
    if kind in _ABOUT_VALUES:
        own = {"value", "choices"}
    if strange := set(fields) - own - {"query", "relax", "name", "booking"}:
        raise InputError(f"the reply {kind!r} cannot use {{{min(strange)}}}")
    if fields.count("row") != ("row" in own):
        raise InputError(f"the reply {kind!r} must use {{row}} exactly once")
    needs = {_FIELD_NEEDS[field] for field in fields if field in _FIELD_NEEDS}
    needs |= {_NEEDS[name]} if name in _NEEDS else set()
    needs |= set() if waits else {GO_ON}
    escaped = text.replace("{", "{{").replace("}", "}}").replace("{{row}}", "{}")
    return Template(escaped, (f"<{name}>",), (NAME,) * ("row" in own), frozenset(needs), name, waits)
