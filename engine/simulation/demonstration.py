"""A simulated dialog, step by step and in words, for people to watch."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from dqchat.engine.agent import Turn
from dqchat.engine.dialog import answers
from dqchat.engine.dialog.language import capitalized
from dqchat.engine.dialog.terms import booking_of
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.chat.replies import Replies, welcome
from dqchat.engine.media.chat.source import Source, hotel_source
from dqchat.engine.media.chat.tracing import trace_of
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies.loading import load_policy
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.simulation.episode import Episode
from dqchat.engine.simulation.errors import DEFAULT_NOISE
from dqchat.engine.simulation.sentences import in_words


class Simulation:
    """It plays the very episode that an evaluation with the same seed, noise and day does."""

    def __init__(
        self, manager: Manager, episode_of: Callable[[int], Episode], seed: int, lang: str = "en"
    ) -> None:
        """`episode_of` makes the manager's episode for a seed."""
        self._manager = manager
        self._episode_of = episode_of
        self._words = Wording(manager.catalog, lang)
        self._seed = seed
        self.welcome = welcome(self._words)
        self.reset()

    @property
    def goal(self) -> str:
        return capitalized(self._words.wishes(self._manager.ontology.wishes(self._episode.user.goal.items())))

    @property
    def over(self) -> bool:
        return self._episode.over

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
        words, before = self._words, self._episode.dialog
        said, heard = self._episode.step()
        dialog = self._episode.dialog
        action, row = dialog.action, dialog.situation.top.deal.row
        facts = [
            answers.values(words, key) if row is None else answers.fact(words, row, key)
            for key in action.topics
            if key in words.domain.columns
        ]
        trace = trace_of(dialog, heard, said, self._manager, words, before)
        if action.form == "book" and action.row is not None:
            trace = replace(trace, booking=booking_of(words.catalog, action.row, held_in(dialog)).to_json())
        turn = Turn((*facts, Replies(words, dialog).act(before.action.row)), trace)
        return in_words(said, self._manager.ontology, words), turn

    def undo(self) -> None:
        turns = self._episode.dialog.situation.turn
        self.reset()
        for _ in range(turns - 1):
            self._episode.step()

    def reset(self, seed: int | None = None) -> None:
        self._seed = self._seed if seed is None else seed
        self._episode = self._episode_of(self._seed)


def load_simulation(
    kb: Path | Source | None = None,
    lang: str = "en",
    policy: str | Path = "best",
    noise: float | None = None,
    today: date | None = None,
    seed: int = 0,
    *,
    bare_product: bool = False,
) -> Simulation:
    """Over the shipped hotels, a file of hotels, or any source."""
    catalog = (kb if isinstance(kb, Source) else hotel_source(kb)).open()
    noise, day = DEFAULT_NOISE if noise is None else noise, today or date.today()
    manager = Manager(catalog, load_policy(policy, noise, catalog=catalog), bare_product=bare_product)
    return Simulation(manager, lambda seed: Episode(manager, noise, seed, day), seed, lang)
