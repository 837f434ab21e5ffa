"""The error model, which turns what the user said into an n-best list (eq. 1)."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random

from dqchat.engine.media.acts import ANOTHER, NO, SKIP, YES, ask, inform
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.frames import ANY, Concept, Value
from dqchat.engine.media.state import Concepts
from dqchat.kb.hotels import FACILITIES

DEFAULT_NOISE = 0.2  # set once, so that the baseline completes 72% of its dialogs, as the paper's does

SUBSTITUTED, DELETED = 0.6, 0.25  # shares of the errors; the rest are insertions
# Confidences overlap as in a real recognizer's lists: the top's is Beta-distributed, with means 0.9 and 0.7.
RIGHT_TOP, WRONG_TOP = (3.6, 0.4), (2.8, 1.2)
TRUTH_LISTED = 0.5  # where the top is wrong
LEAST_CONFIDENCE = 0.3
LEAST_LISTED = 0.01
RUNNERS_UP = (0.65, 0.25)  # their shares of what the top leaves

_RANGES = {
    "stars": (1, 5),
    "nights": (1, 9),
    "guests": (1, 6),
    "adults": (1, 6),
    "children": (1, 4),
    "rooms": (1, 4),
}


class ErrorModel:
    """`noise` is the chance that a concept is misheard."""

    def __init__(self, noise: float, cities: Sequence[str], today: date) -> None:
        self.noise = noise
        self._cities = cities
        self._today = today

    def hear(self, said: Concepts, random: Random) -> NBest:
        if not self.noise or not said:
            return [(said, 1.0)]
        top: Concepts = ()
        for concept in said:
            top += self._mishear(concept, said, random) if random.random() < self.noise else (concept,)
        confidence = max(LEAST_CONFIDENCE, random.betavariate(*(RIGHT_TOP if top == said else WRONG_TOP)))
        heard = {top: confidence}
        truth_rank = None
        if top != said and random.random() < TRUTH_LISTED:
            truth_rank = int(random.random() > RUNNERS_UP[0] / sum(RUNNERS_UP))
        for rank, share in enumerate(RUNNERS_UP):
            probability = min(confidence, share * (1 - confidence))
            if probability < LEAST_LISTED and truth_rank is None:
                break
            # A wrong runner-up is a slip on the top, so that the list's shape does not give the truth away.
            rival = said if rank == truth_rank else self._slip(top or said, random)
            if rival not in heard and (rival != said or rank == truth_rank):
                heard[rival] = probability
        return list(heard.items())

    def _slip(self, utterance: Concepts, random: Random) -> Concepts:
        at = int(random.random() * len(utterance))
        return utterance[:at] + self._mishear(utterance[at], utterance, random) + utterance[at + 1 :]

    def _mishear(self, concept: Concept, utterance: Concepts, random: Random) -> Concepts:
        kind = random.random()
        if kind < SUBSTITUTED:
            other = self._substitute(concept, random)
            return () if other in utterance else (other,)
        if kind < SUBSTITUTED + DELETED:
            return ()
        while True:
            extra = self._invent(random)
            if all(extra.slot != other.slot for other in utterance) or random.random() < 0.1:
                return (concept, extra)

    def _substitute(self, concept: Concept, random: Random) -> Concept:
        act, slot, value = concept
        if concept in (YES, NO):
            return NO if concept == YES else YES
        if slot in FACILITIES:
            return Concept(act, random.choice(FACILITIES), value)
        if act in ("inform", "deny") and value != ANY:
            return Concept(act, slot, self._near(slot, value, random))
        return random.choice((YES, NO)) if act == "alternative" else self._invent(random)

    def _near(self, slot: str, value: Value, random: Random) -> Value:
        if slot == "city":
            return random.choice(self._cities)
        if slot in _RANGES:
            low, high = _RANGES[slot]
            return random.choice([number for number in range(low, high + 1) if number != value])
        if slot in ("arrival", "departure"):
            day = date.fromisoformat(str(value)) + timedelta(random.choice((-7, -3, -2, -1, 1, 2, 3, 7, 10)))
            return max(day, self._today).isoformat()
        if isinstance(value, int):
            return max(10, value + 10 * random.choice((-4, -3, -2, -1, 1, 2, 3, 5, 10)))
        return value

    def _invent(self, random: Random) -> Concept:
        kind = random.random()
        if kind < 0.4:
            return inform(random.choice(FACILITIES))
        if kind < 0.6:
            return random.choice((YES, NO))
        if kind < 0.7:
            return random.choice((SKIP, ANOTHER, ask("price")))
        slot = random.choice(("city", "stars", "nights", "guests", "price_max"))
        return inform(slot, self._near(slot, 100, random))
