"""The labels of the two steps: the concepts that words may carry, and the acts that each may serve."""

from typing import NamedTuple

OUTSIDE = "-"
WORD, CITY, HOTEL, DATE, STAY, PARTY, NUMBER = "WORD", "CITY", "HOTEL", "DATE", "STAY", "PARTY", "NUMBER"
FACILITY, LEVEL, EXTRA = "FACILITY", "LEVEL", "EXTRA"

ACTS = ("inform", "deny", "withdraw", "any", "ask")
_SAID = ("inform", "deny")

# A concept that takes its value from one unit: that unit's kinds, and the concept's acts.
VALUED = {
    "city": ((CITY,), (*_SAID, "ask")),
    "hotel": ((HOTEL,), _SAID),
    "arrival": ((DATE,), _SAID),
    "departure": ((DATE,), _SAID),
    "last_night": ((DATE,), ("inform",)),  # "Friday and Saturday night"
    "nights": ((STAY, NUMBER, PARTY), _SAID),  # "a couple"
    "more_nights": ((STAY, NUMBER), ("inform",)),
    "guests": ((PARTY, NUMBER), _SAID),
    "adults": ((NUMBER,), _SAID),
    "children": ((NUMBER,), _SAID),
    "rooms": ((NUMBER,), _SAID),
    "rooms_of_a_type": ((NUMBER,), ("inform",)),
    "stars": ((NUMBER,), _SAID),
    "price_min": ((NUMBER,), ("inform",)),
    "price_max": ((NUMBER,), _SAID),
    "price_about": ((NUMBER,), ("inform",)),
    "price_total": ((NUMBER,), ("inform",)),
    "price_level": ((LEVEL,), _SAID),
    "facility": ((FACILITY,), ("inform", "withdraw", "ask")),
    "extra": ((EXTRA,), ("inform", "withdraw", "ask")),
}
# A concept that a run of any units may carry, and its acts.
PHRASAL = {
    **dict.fromkeys(("the_price", "the_stars", "the_city", "the_facilities"), ("ask", "any", "withdraw")),
    "the_dates": ("ask", "withdraw"),
    **dict.fromkeys(("cities", "contact", "other"), ("ask",)),
    **dict.fromkeys(("yes", "no", "skip", "another", "cheaper", "better"), ("inform",)),
    **dict.fromkeys(("hello", "thanks", "bye", "restart", "repeat", "help", "start"), ("inform",)),
    **dict.fromkeys(("a_room", "a_room_of_a_type", "out_of_scope", "unmet_wish"), ("inform",)),
    "unknown_city": _SAID,
}
TAGS = (OUTSIDE, *VALUED, *PHRASAL)


class Segment(NamedTuple):
    """A concept over the units from `start` to `end`, and its act once that is known."""

    start: int
    end: int
    concept: str
    act: str = ""


def tags_for(kind: str) -> tuple[str, ...]:
    return (OUTSIDE, *(concept for concept, (kinds, _) in VALUED.items() if kind in kinds), *PHRASAL)


def acts_for(concept: str) -> tuple[str, ...]:
    return VALUED[concept][1] if concept in VALUED else PHRASAL[concept]
