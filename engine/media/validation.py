"""Keeping what cannot be booked out of the state, and saying why."""

from datetime import date, timedelta
from typing import NamedTuple

from dqchat.engine.media.acts import SKIP, YES, withdraw
from dqchat.engine.media.frames import ANY, Concept
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.state import Concepts
from dqchat.engine.media.wording import STAY_SLOTS, Wording

MAX_DAYS_AHEAD = 5 * 366
LONGEST_QUOTE = 60


class Screened(NamedTuple):
    concepts: Concepts  # those that bear on the state
    notes: tuple[str, ...]  # what the user must be told of the rest


def screen(utterance: Concepts, asks: str | None, today: date, words: Wording) -> Screened:
    """A value that cannot be used also withdraws the one that it was meant to replace."""
    kept: list[Concept] = []
    notes: list[str] = []
    voided: list[str] = []
    for concept in utterance:
        act, slot, value = concept
        if act == "problem":
            notes.append(words(f"note.{slot}", value=str(value)[:LONGEST_QUOTE]))
            voided += {"unknown_city": ["city"], "impossible_date": _meant_dates(utterance, asks)}.get(
                slot, []
            )
        elif (concept == SKIP and asks in STAY_SLOTS) or (value == ANY and slot in STAY_SLOTS):
            notes.append(words("note.need_dates"))
        elif act == "inform" and value != ANY and (fault := _fault(concept, utterance, today, words)):
            notes.append(fault)
            voided += STAY_SLOTS[1:] if slot in STAY_SLOTS[1:] else [slot]
            voided += ["guests", "adults"] if slot in ("guests", "adults", "children") else []
        elif act != "control":
            kept.append(concept)
    if notes:
        # "Yes, if it has a balcony" must not book.
        kept = [concept for concept in kept if concept != YES]
    given = {slot for act, slot, _ in kept if act == "inform"}
    kept += [withdraw(slot) for slot in dict.fromkeys(voided) if slot not in given and slot != "price_about"]
    return Screened(tuple(kept), tuple(dict.fromkeys(notes)))


def _meant_dates(utterance: Concepts, asks: str | None) -> list[str]:
    """The slots that a date which does not exist may have been meant for."""
    has_arrival = any(concept[:2] == ("inform", "arrival") for concept in utterance)
    if has_arrival or asks == "departure":
        return ["departure", "nights"]
    return ["arrival"] if asks == "arrival" else list(STAY_SLOTS)


def _fault(concept: Concept, utterance: Concepts, today: date, words: Wording) -> str | None:
    _, slot, value = concept
    if slot in ("arrival", "departure"):
        day = date.fromisoformat(str(value))
        if (day - today).days > MAX_DAYS_AHEAD:
            return words("note.far_date", value=words.day(day))
        given = {other.slot: other.value for other in utterance if other.act == "inform"}
        nights = given.get("nights")
        if slot == "departure" and "arrival" not in given and isinstance(nights, int) and day >= today:
            day -= timedelta(min(nights, MAX_DAYS_AHEAD))
        if day < today:
            return words("note.past_date", value=words.day(day), today=words.day(today))
    elif limits := hotel_ontology().limits.get(slot):
        low, high = limits
        if not low <= int(value) <= high:
            return words("note.out_of_range", value=value, name=words.names([slot]), low=low, high=high)
    return None
