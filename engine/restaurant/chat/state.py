"""Where a chat stands, and what a turn or a decision does to that. Nothing here picks a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, NamedTuple

from dqchat.engine.dialog.answers import MOST_LISTED
from dqchat.engine.dialog.bookings import Booking, Desk, Receipt
from dqchat.engine.dialog.consent import SURE, consents, wants_cancelled
from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.terms import booked_keys, booking_of
from dqchat.engine.dialog.validation import Fault, screen
from dqchat.engine.understanding.reading import AGREEING, Act, Context, Prompt, Reading, Role, chance_of
from dqchat.kb.domain import Domain
from dqchat.kb.query import Constraint, Order, Query
from dqchat.kb.search import Catalog, Relaxation

PAGE_SIZE = 3
CALL, NEXT, FIND = LOOKUPS = "api_call", "api_next", "api_find"
ANY, RELAX = "api_any", "api_relax"

Stage = Literal["asking", "found", "nothing", "exhausted", "offered", "accepted", "booked"]
_PROMPTS: dict[str, Prompt] = {"offer": "offer", "no_more": "offer"}
_PROMPTS |= dict.fromkeys(("confirm", "no_results", "cancel_it"), "confirm")


class Move(NamedTuple):
    """A decision: a template's name, such as "offer" or "ask:price", and the row in its hole."""

    name: str
    row: int | None = None

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]

    @property
    def key(self) -> str:
        return self.name.partition(":")[2]


@dataclass(frozen=True, slots=True)
class Heard:
    """The user's last turn, and what has come of it so far."""

    text: str = ""
    reading: Reading = field(default_factory=Reading)
    faults: tuple[Fault, ...] = ()
    after: str = ""  # what the agent had asked
    rows: tuple[int, ...] = ()  # those that it points to
    agreed: bool = False  # it is consent to the booking that was read back
    cancels: bool = False  # it asks beyond doubt to cancel, or there is no booking to lose
    changed: frozenset[str] = frozenset()  # the slots and columns that are now wanted otherwise
    voided: bool = False  # the search and the offer no longer hold
    unfit: int | None = None  # a chosen row that cannot take the booking
    receipt: Receipt | None = None
    done: tuple[Move, ...] = ()

    @property
    def refused(self) -> bool:
        return self.receipt is not None and self.receipt.refusal is not None


@dataclass(frozen=True, slots=True)
class DialogState:
    wishes: Mapping[str, Constraint] = field(default_factory=dict)  # an empty one is no preference
    order: Order | None = None
    stage: Stage = "asking"
    asked: str = ""  # the slot last asked about, or the name of the last prompt
    page: tuple[int, ...] = ()  # the last results, best first
    offer: int | None = None
    named: bool = False  # the user chose the offer, and no search did
    seen: tuple[int, ...] = ()  # offered since the last new search
    offers: Offers = field(default_factory=Offers)
    booking: Booking | None = None
    amends: bool = False  # whether booking now would change that one, or make another
    heard: Heard = field(default_factory=Heard)

    @property
    def query(self) -> Query:
        return Query(self.wishes, self.order)

    @property
    def subject(self) -> int | None:
        """The row that a question is about."""
        return self.heard.rows[0] if self.heard.rows else None if self.heard.voided else self.offers.current

    def is_open(self, key: str, domain: Domain) -> bool:
        """Whether a slot is still to be asked about. A booking needs one value where a search takes any."""
        if key in domain.details or domain.search[key].kind == "people":
            optional = key in domain.details and domain.details[key].optional
            return not optional and self.wishes.get(key, Constraint()).single is None
        return key not in self.wishes

    def context(self, domain: Domain, today: date) -> Context:
        asked: tuple[str, ...] = (self.asked,) if self.asked in domain.slots else ()
        prompt = (
            "question" if asked else _PROMPTS.get(self.asked, "booked" if self.stage == "booked" else "open")
        )
        asked = tuple(booked_keys(domain)) if self.asked == "confirm" else asked
        held = {key: wish for key, wish in self.wishes.items() if wish}
        return Context(today, "en", prompt, asked, held, self.offers.counted, self.offers.current)

    def relaxations(self, catalog: Catalog) -> list[Relaxation]:
        return catalog.relaxations(self.query, keep=booked_keys(catalog.domain))

    def wanted(self, catalog: Catalog) -> Booking:
        """The booking that a yes to the read-back would make."""
        assert self.offer is not None
        booking = booking_of(catalog, self.offer, self.wishes)
        return self.booking.amended(booking) if self.booking and self.amends else booking


def at_start(catalog: Catalog) -> DialogState:
    """A column in which the table has no value is not worth a question."""
    searched = (key for key in catalog.domain.search if key not in booked_keys(catalog.domain))
    return DialogState({key: Constraint() for key in searched if all(c is None for c in catalog.cells[key])})


def hear(
    state: DialogState, text: str, readings: Sequence[Reading], catalog: Catalog, today: date
) -> DialogState:
    """The state once it holds the constraints of the top reading."""
    reading, faults = screen(readings[0], catalog.domain, today)
    if state.asked == "offer" and chance_of(AGREEING, readings) < SURE:
        reading = replace(reading, acts=reading.acts - AGREEING)  # a doubtful yes is left to the words
    reading = _in_context(reading, state)
    rows = tuple(dict.fromkeys(m.row for m in reading.having(Role.ROW) if m.row is not None))[:PAGE_SIZE]
    if Act.SELECT in reading.acts and not rows and state.offer is None and state.offers.current is not None:
        rows = (state.offers.current,)  # "I'll take it after all"
    read_back = state.offer if state.asked == "confirm" and not faults else None
    agreed = read_back is not None and consents(readings, catalog, read_back, state.wishes)
    cancelling = (
        wants_cancelled(readings, asked=state.asked == "cancel_it")
        if state.booking
        else Act.CANCEL in reading.acts
    )
    heard = Heard(text, reading, faults, state.asked, rows, agreed, cancelling)
    return _wished(replace(state, heard=heard), catalog)


def after(state: DialogState, move: Move, catalog: Catalog, desk: Desk) -> DialogState:
    """The state once the agent has done this."""
    state = _with(state, done=(*state.heard.done, move))
    match move.kind:
        case "api_any":
            return replace(state, wishes={**state.wishes, state.asked: Constraint()}, asked="")
        case "api_relax":
            way = next(iter(state.relaxations(catalog)), {})
            return replace(_unsearched(state), wishes={**state.wishes, **way})
        case "api_call" | "api_next":
            state = _unsearched(state) if move.name == CALL else replace(state, asked="")
            page = tuple(catalog.search(state.query, PAGE_SIZE, skip=state.seen))
            stage: Stage = "found" if page else "nothing" if state.offer is None else "exhausted"
            return replace(state, page=page, stage=stage, named=False)
        case "api_find" if move.row is not None:
            return _found(state, move.row, catalog)
        case "offer" if move.row is not None:
            seen = state.seen if state.named or move.row in state.seen else (*state.seen, move.row)
            offers = state.offers.offer(move.row)
            return replace(state, stage="offered", asked="offer", offer=move.row, seen=seen, offers=offers)
        case "offer_again" | "no_more" | "confirm":
            asked = move.name.removesuffix("_again")
            return replace(state, asked=asked, offers=state.offers.mention(state.offer))
        case "answer" | "tell" | "describe" if state.subject is not None:
            return replace(state, offers=state.offers.mention(state.subject))
        case "list":
            return replace(state, offers=state.offers.show(tuple(catalog.search(state.query, MOST_LISTED))))
        case "accept":
            return replace(state, stage="accepted", asked="")
        case "book":
            return _submitted(state, state.wanted(catalog), catalog, desk)
        case "cancel" if state.booking:
            return _submitted(state, state.booking.cancelled(), catalog, desk)
        case "drop":
            return _unsearched(state)
        case "start_over":
            return _wished(_with(_fresh(state, catalog), after=""), catalog)
        case "ask":
            return replace(state, asked=move.key)
        case "lacks":
            lacking = (mention.column for mention in state.heard.reading.having(Role.LACKING))
            return replace(state, asked=next((key for key in lacking if key in catalog.domain.slots), ""))
        case "no_results" | "what_to_change" | "cancel_it" | "anything_else" | "goodbye":
            return replace(state, asked=move.name)
    return state


def _in_context(reading: Reading, state: DialogState) -> Reading:
    # In "Thai or Swedish", what the table lacks is worth a remark, and does not stop the search.
    remarks = [m for m in reading.having(Role.LACKING) if m.column in reading.wishes]
    mentions = tuple(replace(m, role=Role.INVALID) if m in remarks else m for m in reading.mentions)
    acts = reading.acts
    if state.booking is None and state.offer is not None and reading.wishes:
        acts -= {Act.CANCEL}  # "one of us has cancelled" is only the change that it brings
    if state.asked == "offer" and not mentions:
        acts -= {Act.HEDGE}  # taking an offer books nothing, so the network may go by the words
    return replace(reading, acts=acts, mentions=mentions)


def _wished(state: DialogState, catalog: Catalog) -> DialogState:
    """Take in the turn's constraints, and void a search that they overtake."""
    domain, reading, before = catalog.domain, state.heard.reading, state
    wishes, sorts = _merged(state, domain), reading.having(Role.SORT)
    order = Order(sorts[-1].column, sorts[-1].descending) if sorts else state.order
    changed = frozenset(key for key in (*wishes, *state.wishes) if wishes.get(key) != state.wishes.get(key))
    state = _with(replace(state, wishes=wishes, order=order), changed=changed)
    if state.heard.agreed or (not changed and order == before.order):
        return state
    if state.offer is not None and order == before.order:
        # A row that the user has chosen, or is choosing, stays for as long as it fits.
        choosing = reading.acts & AGREEING and Act.HEDGE not in reading.acts
        chosen = choosing or state.named or state.stage in ("accepted", "booked")
        searched = changed.intersection(domain.columns).difference(booked_keys(domain) if chosen else ())
        if _misfits(state, state.offer, catalog):
            state = _with(state, unfit=state.offer if chosen and not searched else None)
        elif not searched or (chosen and searched <= wishes.keys() and Act.NO not in reading.acts):
            return replace(state, stage="accepted" if state.stage == "booked" else state.stage, asked="")
    return _with(_unsearched(state), voided=state.stage != "asking")


def _merged(state: DialogState, domain: Domain) -> dict[str, Constraint]:
    reading, asked, wishes = state.heard.reading, state.heard.after, dict(state.wishes)
    free = [mention.column for mention in reading.having(Role.ANY)]
    free += [
        m.column for m in reading.having(Role.SORT) if m.column in domain.search and m.column not in wishes
    ]
    free += [key for key in domain.search if key not in wishes and Act.REST_ANY in reading.acts]
    if asked in domain.search and all(mention.column != asked for mention in reading.mentions):
        if Act.ANY in reading.acts:
            free.append(asked)
        elif Act.YES in reading.acts and domain.search[asked].kind == "flag":
            wishes[asked] = Constraint.of(True)
    needed = booked_keys(domain)
    wishes |= {key: Constraint() for key in free if key in domain.columns and key not in needed}
    for mention in reading.having(Role.REOPEN, Role.LACKING, Role.INVALID):
        wishes.pop(mention.column, None)
    return {
        k: wish for k, wish in (wishes | reading.wishes).items() if k not in needed or wish.single is not None
    }


def _misfits(state: DialogState, row: int, catalog: Catalog) -> list[str]:
    """The wishes that a row does not meet."""
    return [key for key, wish in state.wishes.items() if wish and not _fits(row, key, wish, catalog)]


def _fits(row: int, key: str, wish: Constraint, catalog: Catalog) -> bool:
    if key in catalog.domain.details:
        return catalog.available(row, {key: wish})
    met = catalog.meets(row, key, wish)
    return catalog.domain.columns[key].kind == "people" if met is None else met


def _found(state: DialogState, row: int, catalog: Catalog) -> DialogState:
    """Choosing a row gives up the wishes that it does not meet, but never the booking's details."""
    misfits = _misfits(state, row, catalog)
    if not set(misfits).isdisjoint(booked_keys(catalog.domain)):
        return _with(replace(_unsearched(state), page=()), unfit=row)
    wishes = {**state.wishes, **dict.fromkeys(misfits, Constraint())}
    named = not state.seen or bool(misfits)
    return replace(
        state,
        wishes=wishes,
        stage="found",
        asked="",
        page=(row,),
        named=named,
        seen=() if named else state.seen,
    )


def _submitted(state: DialogState, booking: Booking, catalog: Catalog, desk: Desk) -> DialogState:
    receipt = desk.submit(booking)
    state = _with(replace(state, booking=receipt.standing(state.booking), asked=""), receipt=receipt)
    if receipt.refusal is not None:
        return state
    return replace(state, stage="booked", amends=True) if state.booking else _fresh(state, catalog)


def _unsearched(state: DialogState) -> DialogState:
    return replace(state, stage="asking", asked="", offer=None, named=False, seen=())


def _fresh(state: DialogState, catalog: Catalog) -> DialogState:
    return replace(at_start(catalog), booking=state.booking, heard=state.heard)


def _with(state: DialogState, **changes: Any) -> DialogState:
    return replace(state, heard=replace(state.heard, **changes))
