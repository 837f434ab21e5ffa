"""One dialog between the manager and the simulated user (§5.2)."""

from datetime import date
from random import Random
from typing import NamedTuple

from dqchat.engine.media.belief import NBest
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.state import Concepts
from dqchat.engine.simulation.errors import ErrorModel
from dqchat.engine.simulation.user import User

MAX_TURNS = 25
SUCCESS_REWARD = 20.0
TURN_REWARD = -1.0
TODAY = date(2026, 1, 5)  # of batch runs, so that their results do not depend on the calendar
TOO_LONG = f"no booking in {MAX_TURNS} turns"


class Outcome(NamedTuple):
    seed: int
    turns: int
    fault: str | None  # None for a success

    @property
    def reward(self) -> float:
        return TURN_REWARD * self.turns + (0.0 if self.fault else SUCCESS_REWARD)


class Episode:
    """A turn is one utterance and the system's reply. The seed alone sets the goal, whatever the policy."""

    def __init__(self, manager: Manager, noise: float, seed: int, today: date = TODAY) -> None:
        self._manager = manager
        self._seed = seed
        self._random = Random(str(seed))
        self._errors = ErrorModel(noise, manager.hotels.cities, today)
        self.user = User(manager.search, today, self._random)
        self.dialog = manager.start

    def step(self) -> tuple[Concepts, NBest]:
        """Play a turn, and give what was said and what was heard."""
        said = self.user.respond(self.dialog.action)
        heard = self._errors.hear(said, self._random)
        self.dialog = self._manager.step(self.dialog, heard)
        return said, heard

    @property
    def over(self) -> bool:
        return self.dialog.action.form == "book" or self.dialog.situation.turn >= MAX_TURNS

    def outcome(self) -> Outcome:
        action = self.dialog.action
        fault = self.user.fault(action) if action.form == "book" else TOO_LONG
        return Outcome(self._seed, self.dialog.situation.turn, fault)

    def play(self) -> Outcome:
        while not self.over:
            self.step()
        return self.outcome()
