"""One dialog between the manager and a simulated user (§5.2)."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import NamedTuple

from msgspec import structs

from dqchat.engine.media.acts import BYE
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.state import Concepts
from dqchat.engine.simulation.errors import ErrorModel, NewErrors
from dqchat.engine.simulation.user import NewUser, User

MAX_TURNS = 25
SUCCESS_REWARD = 20.0
TURN_REWARD = -1.0
TODAY = date(2026, 1, 5)  # of batch runs, so that their results do not depend on the calendar
TOO_LONG = f"no booking in {MAX_TURNS} turns"
HUNG_UP = "the user hung up"


class Outcome(NamedTuple):
    seed: int
    turns: int
    fault: str | None  # None for a success

    @property
    def reward(self) -> float:
        return TURN_REWARD * self.turns + (0.0 if self.fault else SUCCESS_REWARD)


class Episode:
    """A turn is one utterance and the system's reply. The seed alone sets the goal, whatever the policy."""

    def __init__(
        self,
        manager: Manager,
        noise: float,
        seed: int,
        today: date = TODAY,
        user: NewUser = User,
        errors: NewErrors = ErrorModel,
    ) -> None:
        self._manager = manager
        self._seed = seed
        self._random = Random(str(seed))
        self._errors = errors(noise, manager.search, today)
        self._hung_up = False
        self.user = user(manager.search, today, self._random)
        self.dialog = manager.start

    def step(self) -> tuple[Concepts, NBest]:
        """Play a turn, and give what was said and what was heard."""
        [said], [heard] = Episode.step_all([self])
        return said, heard

    @staticmethod
    def step_all(episodes: Sequence["Episode"]) -> tuple[list[Concepts], list[NBest]]:
        """A turn of each of one manager's episodes, which is quicker than a turn of one after another."""
        said = [episode.user.respond(episode.dialog.action) for episode in episodes]
        heard = list(map(Episode._hear, episodes, said))
        dialogs = episodes[0]._manager.step_all([episode.dialog for episode in episodes], heard)
        for episode, dialog in zip(episodes, dialogs, strict=True):
            episode.dialog = dialog
        return said, heard

    def _hear(self, said: Concepts) -> NBest:
        self._hung_up = BYE in said
        return [(said, 1.0)] if self._hung_up else self._errors.hear(said, self._random, self.dialog)

    def choose(self, option: int) -> None:
        """Take another of the legal actions than the policy did."""
        self.dialog = structs.replace(self.dialog, action=self.dialog.options[option][0])

    def advance(self) -> tuple[float, bool]:
        """The reward for the chosen action, and whether it ended the dialog. If not, the user replies."""
        if not self.over:
            self.step()
            return TURN_REWARD, False
        return TURN_REWARD + SUCCESS_REWARD * (self.outcome().fault is None), True

    @property
    def over(self) -> bool:
        return self.dialog.action.form == "book" or self.dialog.situation.turn >= MAX_TURNS or self._hung_up

    def outcome(self) -> Outcome:
        action = self.dialog.action
        fault = HUNG_UP if self._hung_up else self.user.fault(action) if action.form == "book" else TOO_LONG
        return Outcome(self._seed, self.dialog.situation.turn, fault)


def play_out(episodes: Sequence[Episode]) -> list[Outcome]:
    playing = episodes
    while playing := [episode for episode in playing if not episode.over]:
        Episode.step_all(playing)
    return [episode.outcome() for episode in episodes]
