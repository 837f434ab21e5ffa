"""Where a chat stands, and what each of the network's decisions does to that. Nothing here picks a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, cast

from dqchat.engine.language.times import time_from_hour
from dqchat.engine.restaurant.entities import NAME, Entity
from dqchat.engine.restaurant.episodes import NOTE
from dqchat.kb.catalog import Catalog, Condition, Row
from dqchat.kb.domain import Column, Domain, Match

CALL, NEXT, FIND, PREVIOUS, FIRST = LOOKUPS = (
    "api_call",
    "api_next",
    "api_find",
    "api_previous",
    "api_first",
)
QUESTIONS = ("ask", "unsure", "still_lacks", "still_unknown", "invalid")  # each followed by ":" and a slot
REMEMBERED_PROMPTS = ("no_results", "no_more", "confirm", "what_to_change", "anything_else", "goodbye")
INVALID = "invalid"  # the value of a date or time that cannot be
SIGNS: dict[str, Match] = {
    "≤": "at_most",
    "≥": "at_least",
    "=": "equal",
}  # a number's value may start with one
LARGEST_PARTY = 500

# "lacking" is a value that the table lacks or that cannot be; "unknown" is one that we cannot even name.
Status = Literal["open", "set", "any", "unsure", "lacking", "unknown"]
Stage = Literal["asking", "found", "nothing", "exhausted", "offered", "accepted", "booked"]


class Wish(NamedTuple):
    status: Status = "open"
    value: str = ""
    match: Match = "equal"


class Act(NamedTuple):
    """A decision with its values put back: a template's name, and what is in each hole that it fills."""

    name: str
    values: Mapping[str, Entity | str] = {}


class Results(NamedTuple):
    rows: Sequence[Row]
    relax: Sequence[str] = ()  # with no rows: the keys that stand in the way


@dataclass(frozen=True, slots=True)
class DialogState:
    wishes: Mapping[str, Wish]
    stage: Stage = "asking"
    asked: str = ""  # the slot last asked about, or the name of the last prompt
    results: Results = Results(())  # noqa: RUF009 (immutable)
    offer: Row | None = None
    named: bool = False  # the user chose the offer by name, so no search is needed
    offered: tuple[Row, ...] = ()  # since the last new search
    booking: tuple[str, Mapping[str, Wish]] | None = None

    @classmethod
    def at_start(cls, domain: Domain) -> "DialogState":
        return cls(dict.fromkeys(domain.slots, Wish()))

    def query(self, domain: Domain) -> dict[str, Condition]:
        wishes = ((key, self.wishes[key]) for key in domain.search)
        return {key: Condition(wish.value, wish.match) for key, wish in wishes if wish.status == "set"}

    def settled(self, slots: Sequence[Column]) -> bool:
        return all(self.wishes[slot.key].status in ("set", "any") for slot in slots)

    def offer_too_small(self, domain: Domain) -> bool:
        return self.offer is not None and any(
            slot.kind == "people"
            and self.wishes[key].status == "set"
            and float(self.offer.cells.get(key, "inf")) < float(self.wishes[key].value)
            for key, slot in domain.search.items()
        )


def booking_slots(domain: Domain) -> list[Column]:
    """The slots that a booking holds. None of them can be "any"."""
    return [slot for key, slot in domain.slots.items() if slot.kind == "people" or key in domain.details]


def after(standing: DialogState, act: Act, catalog: Catalog) -> DialogState:
    """The standing once the agent has done this. A lookup's results follow through `with_results`."""
    kind, _, key = act.name.partition(":")
    if act.name == NOTE:
        return _noted(standing, act.values, catalog)
    if act.name == CALL:
        return replace(standing, offer=None, named=False, offered=(), asked="")
    if act.name in LOOKUPS:
        return replace(standing, named=standing.named or act.name == FIND, asked="")
    if kind in (*QUESTIONS, "lacks", "unknown"):
        return replace(standing, asked=key)
    match act.name:
        case "offer":
            name = cast(Entity, act.values[NAME]).value
            row = next(row for row in standing.results.rows if row.name == name)
            offered = standing.offered if row in standing.offered else (*standing.offered, row)
            return replace(standing, stage="offered", asked="offer", offer=row, offered=offered)
        case "offer_again":
            return replace(standing, asked="offer")
        case "accept":
            return replace(standing, stage="accepted", asked="")
        case "book" if standing.offer:
            return replace(standing, stage="booked", asked="", booking=(standing.offer.name, standing.wishes))
        case "drop" | "too_small":
            return replace(standing, stage="asking", asked="", offer=None, named=False)
        case "start_over":
            return replace(DialogState.at_start(catalog.domain), booking=standing.booking)
    return replace(standing, asked=act.name) if act.name in REMEMBERED_PROMPTS else standing


def with_results(standing: DialogState, results: Results) -> DialogState:
    if not results.rows:
        return replace(standing, results=results, stage="exhausted" if standing.offer else "nothing")
    # A row asked for by name can be told about before it is offered.
    return replace(
        standing, results=results, stage="found", offer=results.rows[0] if standing.named else None
    )


def _noted(standing: DialogState, values: Mapping[str, Entity | str], catalog: Catalog) -> DialogState:
    domain = catalog.domain
    wishes = dict(standing.wishes)
    for key, slot in domain.slots.items():
        if key in values:
            wishes[key] = _wish(slot, values[key], catalog)
    changed = [slot for key, slot in domain.slots.items() if wishes[key] != standing.wishes[key]]
    if not changed:
        return standing
    chosen = standing.named or standing.stage in ("accepted", "booked")
    if any(slot.key in domain.search and not (chosen and slot.kind == "people") for slot in changed):
        still_unmet = standing.asked in wishes and wishes[standing.asked].status in ("lacking", "unknown")
        return DialogState(wishes, asked=standing.asked if still_unmet else "", booking=standing.booking)
    stage = "accepted" if standing.stage == "booked" else standing.stage
    return replace(standing, wishes=wishes, stage=stage, asked="")


def _wish(slot: Column, said: Entity | str, catalog: Catalog) -> Wish:
    if isinstance(said, str):
        return Wish("set", said) if said in ("yes", "no") else Wish(cast(Status, said))
    value = said.value
    if slot.kind == "category":
        return Wish("set" if value in catalog.values(slot.key) else "lacking", value)
    match = SIGNS.get(value[:1], slot.match) if slot.kind == "number" else slot.match
    value = value.lstrip("".join(SIGNS))
    if slot.kind == "time" and said.tag != slot.tag:
        clock = time_from_hour(float(value))
        value = f"{clock:%H:%M}" if clock else INVALID
    if slot.kind == "people" and not (value.isdecimal() and 1 <= int(value) <= LARGEST_PARTY):
        value = INVALID
    return Wish("lacking") if value == INVALID else Wish("set", value, match)
