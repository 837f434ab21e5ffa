"""The rules that list the legal master actions, with their baseline scores Q⁰ (§3.3, eq. 7)."""

from collections.abc import Mapping
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from dqchat.engine.media.belief import Belief, NBest
from dqchat.engine.media.frames import ANY, Value
from dqchat.engine.media.goal import CITY, INDEX, MAX_NIGHTS, SLOTS, Pairs, Search, known, stay
from dqchat.engine.media.state import ACCEPTED, CONFIRMED, DISPUTED, STATED, Action, State, Values
from dqchat.kb.hotels import FACILITIES, cheapest

SUMMARY_ACTIONS = ("ask", "confirm", "repeat", "read_back", "offer", "book", "relax", "answer", "query")
GREET = Action("greet")

# Q⁰: fixed priorities. The baseline always moves on, and never checks what it heard.
PRIORITY = {"answer": 10.0, "query": 10.0, "relax": 10.0, "book": 10.0, "offer": 8.0}
PRIORITY |= {"read_back": 7.0, "confirm": 6.5, "repeat": 6.0}
ASK_PRIORITY = {
    "city": 9.9,
    "price_max": 9.6,
    "facilities": 9.4,
    "arrival": 9.0,
    "departure": 8.8,
    "guests": 8.4,
}
OPTIONAL = ("price_max", "facilities", "guests")
PATIENCE = 3  # times that an optional question is put
SURE = 0.99

_HOTEL, _PRICE_MIN, _PRICE_MAX, _FACILITIES, _GUESTS, _ADULTS = (
    INDEX[slot] for slot in ("hotel", "price_min", "price_max", "facilities", "guests", "adults")
)
# No rule asks for these by name, so it matters if the top hypothesis has missed one.
_NEVER_ASKED = frozenset(INDEX[slot] for slot in ("stars", *FACILITIES))

Option = tuple[Action, float]  # a legal master action and its Q⁰


class Doubt(NamedTuple):
    """The slot on which the belief least agrees with its top hypothesis."""

    slot: int | None = None
    confidence: float = 1.0  # the probability of the top hypothesis's value
    rival: Value | None = None


class BeliefFeatures(NamedTuple):
    """What the rules and the policies read from a master belief."""

    belief: Belief
    top: State
    confidence: float  # the probability that the top hypothesis's values are right, as far as they go
    consent: float  # the probability of the top hypothesis's standing on the offer
    doubt: Doubt
    missing: list[str]
    turn: int
    clarity: float  # the probability of the top entry of the last n-best list
    length: int  # that entry's number of concepts


def assess(belief: Belief, asked: Mapping[str, int], turn: int, heard: NBest) -> BeliefFeatures:
    top, confidence = belief[0]
    values, status = top.values, top.deal.status
    consent = 1.0
    against: dict[int, float] = {}
    rivals: dict[int, Value] = {}
    for state, q in belief[1:]:
        other = state.values
        if other == values:
            confidence += q
            consent -= q * (state.deal.status != status)
            continue
        agrees = True
        for slot in compress(count(), map(ne, other, values)):
            own, rival = values[slot], other[slot]
            if rival is not None and rival != ANY:
                if own is None and slot not in _NEVER_ASKED:
                    continue
                rivals.setdefault(slot, rival)
            elif own is None or own == ANY:
                continue
            against[slot] = against.get(slot, 0.0) + q
            agrees = False
        confidence += q * agrees
    doubt = Doubt()
    if against:
        weakest = max(against, key=against.__getitem__)
        doubt = Doubt(weakest, 1.0 - against[weakest], rivals.get(weakest))
    missing = [slot for slot in unanswered(values) if not out_of_patience(slot, asked)]
    return BeliefFeatures(
        belief, top, confidence, consent, doubt, missing, turn, heard[0][1], len(heard[0][0])
    )


def out_of_patience(slot: str | None, asked: Mapping[str, int]) -> bool:
    return slot in OPTIONAL and asked.get(slot, 0) >= PATIENCE


def unanswered(values: Values) -> list[str]:
    """The questions still to be put before an offer."""
    missing = []
    if values[CITY] is None:
        missing.append("city")
    if values[_HOTEL] is None:
        if values[_PRICE_MAX] is None and values[_PRICE_MIN] is None:
            missing.append("price_max")
        if values[_FACILITIES] is None:
            missing.append("facilities")
    arrival, departure = stay(values)
    if not arrival:
        missing.append("arrival")
    elif not departure:
        missing.append("departure")
    if values[_GUESTS] is None and values[_ADULTS] is None:
        missing.append("guests")
    return missing


def stay_is_impossible(values: Values) -> bool:
    arrival, departure = stay(values)
    return bool(arrival and departure and not 0 < (departure - arrival).days <= MAX_NIGHTS)


def legal_actions(situation: BeliefFeatures, search: Search, asked: Mapping[str, int]) -> list[Option]:
    """The legal master actions. The first is the baseline's choice."""
    top = situation.top
    said = known(top.values)
    onward = _onward(situation, said, search, asked)
    if top.deal.questions:
        # A question always gets its answer, and the dialog moves on in the same breath, short of booking.
        action = next(action for action, _ in onward if action.form != "book")
        return [(action._replace(topics=top.deal.questions), PRIORITY["answer"])]
    if top.deal.status == DISPUTED:
        return onward
    return onward + _checks(situation, said)


def _onward(situation: BeliefFeatures, said: Pairs, search: Search, asked: Mapping[str, int]) -> list[Option]:
    values, deal, marks, matches = situation.top
    if deal.status == DISPUTED:
        return [(Action("read_back", None, said, True), PRIORITY["read_back"])]
    if stay_is_impossible(values):
        dates = tuple(pair for pair in said if pair[0] in ("arrival", "departure", "nights"))
        return [(Action("query", "departure", dates), PRIORITY["query"])]
    if not matches:
        return [(_relax(values, said, search, asked.get("relax", 0)), PRIORITY["relax"])]
    if situation.missing:
        fresh = tuple([pair for pair in said if marks[INDEX[pair[0]]] == STATED])
        return [(Action("ask", slot, fresh), ASK_PRIORITY[slot]) for slot in situation.missing]
    offer = Action("offer", None, said, hotel=_next_hotel(situation.top, search)), PRIORITY["offer"]
    if deal.status != ACCEPTED:
        return [offer]
    book = Action("book", None, said, hotel=deal.hotel), PRIORITY["book"]
    return [book, offer] if situation.consent < SURE or deal.questions else [book]


def _next_hotel(state: State, search: Search) -> int:
    """The hotel on offer if it fits and is not refused, else the cheapest such, else the refused in turn."""
    mask = search.mask(state.values)
    status, last, refused, _ = state.deal
    if last is None:
        return cheapest(mask)
    if mask >> last & 1 and (status or last not in refused):
        return last
    unseen = mask & ~sum(1 << hotel for hotel in refused)
    return cheapest(unseen or mask & -(2 << last) or mask)


def _relax(values: Values, said: Pairs, search: Search, tries: int) -> Action:
    ways = search.relaxations(values)
    if not ways:
        return Action("relax", "arrival", said)
    way = ways[tries % len(ways)]
    return Action("relax", way[0].slot, said, proposes=way)


def _checks(situation: BeliefFeatures, said: Pairs) -> list[Option]:
    values, _, marks, _ = situation.top
    slot, confidence, rival = situation.doubt
    options: list[Option] = []
    if slot is not None and confidence < SURE:
        name, value = SLOTS[slot], values[slot]
        candidates = tuple((name, v) for v in (value, rival) if v is not None and v != ANY)
        options.append((Action("confirm", None, candidates[:1], True), PRIORITY["confirm"]))
        if name not in FACILITIES:
            options.append(
                (Action("repeat", name, candidates[: 2 * (len(candidates) > 1)]), PRIORITY["repeat"])
            )
    if len(said) > 1 and (options or any(marks[INDEX[name]] != CONFIRMED for name, _ in said)):
        options.append((Action("read_back", None, said, True), PRIORITY["read_back"]))
    return options


def describe(action: Action, search: Search) -> str:
    """An action in the notation of dialog acts, such as confirm(city=Nice)."""
    if action.topics:
        return f"answer({', '.join(action.topics)})"
    if action.hotel is not None:
        detail = search.hotels.rows[action.hotel].name
    elif action.form == "confirm":
        slot, value = action.says[0]
        detail = slot if value is True else f"{slot}={value}"
    else:
        detail = action.asks or ""
    return f"{action.form}({detail})"
