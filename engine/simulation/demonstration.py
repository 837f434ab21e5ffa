"""A simulated dialog, step by step and in words, for people to watch."""

from datetime import date
from pathlib import Path

from dqchat.engine.agent import Turn
from dqchat.engine.media.frames import Concept
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.replies import Replies
from dqchat.engine.media.state import Concepts
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.media.tracing import trace_of
from dqchat.engine.media.wording import Wording
from dqchat.engine.simulation.episode import Episode
from dqchat.engine.simulation.errors import DEFAULT_NOISE
from dqchat.kb.hotels import FACILITIES, load_hotels


class Simulation:
    """It plays the very episode that an evaluation with the same seed, noise and day does."""

    def __init__(self, manager: Manager, words: Wording, noise: float, today: date, seed: int) -> None:
        self._manager = manager
        self._words = words
        self._replies = Replies(words, manager.search)
        self._noise = noise
        self._today = today
        self._seed = seed
        self.welcome = words("say.welcome" if manager.hotels is load_hotels() else "say.welcome_own")
        self.reset()

    @property
    def goal(self) -> str:
        return self._words("user.goal", goal=self._words.goal(self._episode.user.goal.items()))

    @property
    def over(self) -> bool:
        return self._episode.over

    @property
    def succeeded(self) -> bool:
        return self.over and self._episode.outcome().fault is None

    @property
    def verdict(self) -> str:
        """How the dialog ended, or "" while it goes on."""
        if not self.over:
            return ""
        outcome = self._episode.outcome()
        result = f"Failed: {outcome.fault}" if outcome.fault else "The booking meets the goal"
        return f"{result} ({outcome.turns} turns, reward {outcome.reward:g})."

    def step(self) -> tuple[str, Turn[MediaTrace]]:
        """What the user says next, and the system's turn."""
        said, heard = self._episode.step()
        dialog = self._episode.dialog
        action, state = dialog.action, dialog.situation.top
        replies = (*self._replies.answers(action.topics, action, state), self._replies.act(action, state))
        return self._in_words(said), Turn(replies, trace_of(dialog, heard, said, self._manager))

    def undo(self) -> None:
        turns = self._episode.dialog.situation.turn
        self.reset()
        for _ in range(turns - 1):
            self._episode.step()

    def reset(self, seed: int | None = None) -> None:
        self._seed = self._seed if seed is None else seed
        self._episode = Episode(self._manager, self._noise, self._seed, self._today)

    def _in_words(self, said: Concepts) -> str:
        informed = self._words.goal((slot, value) for act, slot, value in said if act == "inform")
        others = [self._phrase(concept) for concept in said if concept.act != "inform"]
        return ", ".join(filter(None, (*others, informed)))

    def _phrase(self, concept: Concept) -> str:
        act, slot, _ = concept
        if act == "withdraw" or slot in FACILITIES:
            key = "user.withdraw" if act == "withdraw" else "user.facility"
            return self._words(key, name=self._words.names([slot]))
        return self._words(f"user.{slot}")


def load_simulation(
    kb: Path | None = None,
    lang: str = "en",
    policy: str = "best",
    noise: float | None = None,
    today: date | None = None,
    seed: int = 0,
    *,
    bare_product: bool = False,
) -> Simulation:
    noise = DEFAULT_NOISE if noise is None else noise
    manager = Manager(load_hotels(kb), load_policy(policy, noise), bare_product=bare_product)
    return Simulation(manager, Wording(lang), noise, today or date.today(), seed)
