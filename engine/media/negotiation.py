"""How an offer stands, and how the user's reply changes that."""

from functools import lru_cache

from msgspec import Struct, structs

from dqchat.engine.media.frames import Concept
from dqchat.kb.query import Order

OFFERED, ACCEPTED, DISPUTED = "offered", "accepted", "disputed"
PICKED, TAKEN = "picked", "taken"  # of a row: the user has asked to see it, or wants it


class OfferState(Struct, frozen=True, gc=False, cache_hash=True):
    """Where the negotiation stands."""

    status: str | None = None
    row: int | None = None  # the last one offered or picked
    refused: frozenset[int] = frozenset()
    questions: tuple[str, ...] = ()
    choice: str | None = None  # PICKED or TAKEN. Unlike the status, it outlasts a change of the goal
    order: Order | None = None
    hurried: bool = False  # the user wants an offer without more questions on what to search for


class Exchange(Struct, frozen=True, gc=False, cache_hash=True):
    """All that bears on the offer in the system's action and the user's reply."""

    row: int | None
    final: bool
    booked: bool
    answer: str | None
    denies_goal: bool  # a bare no to a read-back
    steers: tuple[Concept, ...]  # questions, refusals, picks and orders


@lru_cache(maxsize=1 << 10)
def negotiate(deal: OfferState, exchange: Exchange, stands: bool) -> OfferState:
    """An offer `stands`, and can be accepted, only while the goal is the one that it spoke."""
    status, row, refused, _, choice, order, hurried = structs.astuple(deal)
    if exchange.row is not None:
        agreed = exchange.answer == "yes"
        status = None if not stands else ACCEPTED if agreed and exchange.final else OFFERED
        if exchange.booked or (agreed and not exchange.final):
            choice = TAKEN
        elif exchange.row != row:
            choice = None
        row = exchange.row
    elif not stands or (status == DISPUTED and exchange.answer):
        status = None
    if exchange.denies_goal and stands:
        status = DISPUTED
    questions: tuple[str, ...] = ()
    for act, slot, value in exchange.steers:
        if act == "ask":
            questions += (slot,)
        elif act == "alternative" and row is not None:
            status, refused, choice = None, refused | {row}, None
        elif act == "sort":
            status, choice, order, hurried = None, None, Order(str(value), slot == "descending"), True
        elif act == "pick":
            assert isinstance(value, int)
            status, row, refused, choice, hurried = None, value, refused - {value}, slot, True
        elif act == "answer":
            hurried = True
    return OfferState(status, row, refused, questions, choice, order, hurried)
