"""Restating an utterance in the slots that a hotel state keeps."""

from math import ceil, floor

from dqchat.engine.media.actions import OPTIONAL
from dqchat.engine.media.acts import ANOTHER, BETTER, CHEAPER, NO, SKIP, inform, no_preference, withdraw
from dqchat.engine.media.frames import ANY, Concept
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.state import Action, Concepts
from dqchat.kb.hotels import FACILITIES, MAX_STARS, Hotels, cheapest

_STAY = frozenset(("arrival", "departure", "nights"))
_BOUNDS = ("price_min", "price_max")
_FACILITY = frozenset(FACILITIES)
_SPECIAL = frozenset(("price_level", "price_about", "hotel", "cheaper", "better", "another"))
_ALL_NAMED = no_preference("facilities")


def restate(utterance: Concepts, action: Action, hotels: Hotels, offered: int | None) -> Concepts:
    """`offered` is the last hotel offered, which "cheaper" and "better" refer to."""
    restated: list[Concept] = []
    for concept in utterance:
        act, slot, value = concept
        if slot in _SPECIAL and act != "ask":
            restated += _expand(concept, utterance, hotels, offered)
        elif act == "ask" and slot in _FACILITY and offered is None and not _names_hotel(utterance):
            # "Is there a pool?", with no hotel in view, is a wish.
            restated.append(inform(slot))
        elif value == 0:
            # No children, or at least no stars. States hold no zeros.
            restated.append(withdraw(slot))
        elif value == ANY and (slot in _STAY or slot in _FACILITY):
            # Nothing can be booked for "any date", and "any pool" is no wish.
            restated += [withdraw(slot)] if slot in _FACILITY else []
        elif slot == "price_max" and (act == "withdraw" or value == ANY):
            restated += _bounds(concept, set())
        elif slot == "skip" and action.asks in _STAY:
            continue
        elif slot == "skip" and action.proposes:
            restated += action.proposes
        else:
            restated.append(concept)
    if action.form == "ask" and action.asks in OPTIONAL:
        if utterance == (NO,):
            return (SKIP,)
        if action.asks == "facilities" and any(
            slot in _FACILITY or slot == "stars" for _, slot, _ in utterance
        ):
            restated.append(_ALL_NAMED)
    return tuple(restated)


def _names_hotel(utterance: Concepts) -> bool:
    return any(concept.slot == "hotel" for concept in utterance)


def _expand(concept: Concept, utterance: Concepts, hotels: Hotels, offered: int | None) -> list[Concept]:
    act, slot, value = concept
    given = {other.slot for other in utterance if other.act == "inform"}
    if slot in ("price_level", "price_about"):
        return [] if given.intersection(_BOUNDS) else _bounds(concept, given)
    if slot == "hotel":
        mask = hotels.having("hotel", value)
        if act == "deny" and offered is not None and mask >> offered & 1:
            return [concept, ANOTHER]
        if act == "inform" and mask.bit_count() == 1 and "city" not in given:
            return [inform("city", hotels.rows[cheapest(mask)].city), concept]
        return [concept]
    if offered is None:
        return _bounds(inform("price_level", "cheap"), given) if concept == CHEAPER and not given else []
    hotel = hotels.rows[offered]
    implied = [concept] if "hotel" in given else [concept, withdraw("hotel")]
    if concept == CHEAPER and not given & {"price_max", "price_about"}:
        implied += [withdraw("price_min"), inform("price_max", max(1, ceil(hotel.price) - 1))]
    if concept == BETTER and "stars" not in given:
        implied.append(inform("stars", min(int(hotel.stars or 0) + 1, MAX_STARS)))
    return implied


def _bounds(concept: Concept, given: set[str]) -> list[Concept]:
    """A word for a price, or a rough price, replaces both bounds."""
    act, slot, value = concept
    prices = hotel_ontology().prices
    if slot == "price_level" and "price_about" in given:
        return []
    if act == "withdraw" or value == ANY:
        return [withdraw("price_min"), no_preference("price_max")]
    if slot == "price_about":
        bounds = {bound: floor(int(value) * share + 0.5) for bound, share in prices["about"].items()}
    else:
        bounds = {bound: int(price) for bound, price in prices[str(value)].items()}
    if act == "deny":
        if "price_level" in given or len(bounds) > 1 or slot == "price_about":
            return [Concept("deny", bound, price) for bound, price in bounds.items()]
        # "Not expensive" is a ceiling where "expensive" is a floor, and the other way round.
        ((bound, price),) = bounds.items()
        bounds = {"price_max" if bound == "price_min" else "price_min": price}
    return [inform(bound, bounds[bound]) if bound in bounds else withdraw(bound) for bound in _BOUNDS]
