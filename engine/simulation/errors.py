"""The error model, which turns what the user said into an n-best list (eq. 1)."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cached_property
from random import Random
from typing import Protocol

from dqchat.engine.media.acts import ANOTHER, NO, SKIP, YES, ask, inform
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.frames import ANY, Concept, Value
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.state import Concepts
from dqchat.engine.registry import Registry
from dqchat.engine.simulation.goals import Goals, goals_of
from dqchat.kb.query import Constraint, plain

DEFAULT_NOISE = 0.2  # set once, so that the baseline completes 72% of its dialogs, as the paper's does

SUBSTITUTED, DELETED = 0.6, 0.25  # shares of the errors; the rest are insertions
# Confidences overlap as in a real recognizer's lists: the top's is Beta-distributed, with means 0.9 and 0.7.
RIGHT_TOP, WRONG_TOP = (3.6, 0.4), (2.8, 1.2)
TRUTH_LISTED = 0.5  # where the top is wrong
LEAST_CONFIDENCE = 0.3
LEAST_LISTED = 0.01
RUNNERS_UP = (0.65, 0.25)  # their shares of what the top leaves


class Errors(Protocol):
    """Made anew for each dialog, as `NAME(noise, search, today)`. All its chance comes from `random`."""

    def hear(self, said: Concepts, random: Random, dialog: Dialog) -> NBest:
        """An n-best list, likeliest first, whose probabilities add up to 1 at most."""


class ErrorModel:
    """`noise` is the chance that a concept is misheard."""

    def __init__(self, noise: float, search: Search, today: date) -> None:
        self.noise = noise
        self._search = search
        self._today = today

    @cached_property
    def _goals(self) -> Goals:
        return goals_of(self._search)

    def hear(self, said: Concepts, random: Random, dialog: Dialog | None = None) -> NBest:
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
        if act != "answer" and slot in self._goals.flags:
            return Concept(act, random.choice(self._goals.flags), value)
        if act in ("inform", "deny") and value != ANY:
            return Concept(act, slot, self._near(slot, value, random))
        return random.choice((YES, NO)) if act == "alternative" else self._invent(random)

    def _near(self, slot: str, value: Value | None, random: Random) -> Value:
        """What a value may be taken for."""
        goals, kind = self._goals, self._search.ontology.columns[slot].kind
        said = value
        if value is None or isinstance(value, Constraint):
            value = goals.typical.get(slot, str(self._today))
        if kind == "date":
            shift = random.choice((-7, -3, -2, -1, 1, 2, 3, 7, 10))
            day = date.fromisoformat(str(value))
            return str(max(day + timedelta(shift), min(day, self._today)))
        if (step := goals.steps.get(slot)) and isinstance(value, int | float):
            moved = value + step * random.choice((-4, -3, -2, -1, 1, 2, 3, 5, 10))
            return plain(round(max(min(step, value), moved), 9))
        choices = goals.choices[slot]
        if kind in ("number", "people"):
            choices = [number for number in choices if number != said]
        if kind == "text":
            return f"{value}s"
        return random.choice(choices) if choices else value

    def _invent(self, random: Random) -> Concept:
        goals, kind = self._goals, random.random()
        if kind < 0.4 and goals.flags:
            return inform(random.choice(goals.flags))
        if 0.4 <= kind < 0.6 or not goals.invented:
            return random.choice((YES, NO))
        if 0.6 <= kind < 0.7:
            return random.choice((SKIP, ANOTHER, ask(goals.topics[0])))
        slot = random.choice(goals.invented)
        return inform(slot, self._near(slot, None, random))


NewErrors = Callable[[float, Search, date], Errors]
ERRORS: Registry[NewErrors] = Registry(
    "errors", {"concepts": ErrorModel, "sentences": "dqchat.engine.simulation.sentences:Sentences"}
)
