"""The simulated dialogs as Gymnasium environments."""

from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from dqchat.engine.media.chat.source import hotel_source
from dqchat.engine.media.policies.loading import checked_noise
from dqchat.engine.media.policies.observation import FEATURES, Mask, Memory, Observation, Observer
from dqchat.engine.media.policies.plugins import checked_move
from dqchat.engine.media.wide import MOVES
from dqchat.engine.simulation.batches import BLOCK, training_seeds, world_of
from dqchat.engine.simulation.episode import Episode
from dqchat.engine.simulation.errors import DEFAULT_NOISE, NewErrors
from dqchat.engine.simulation.user import NewUser
from dqchat.kb.search import Catalog

Info = dict[str, Any]


class DialogEnv(gymnasium.Env[Observation, np.int64]):
    """`reset(seed=n)` starts dialog n of an evaluation with seed 0, and each `reset()` after it the next.

    With `training`, or before any seed is given, the dialogs are ones that no evaluation plays.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": []}  # type: ignore[misc]

    def __init__(
        self,
        table: Catalog | Path | str | None,
        noise: float = DEFAULT_NOISE,
        user: str | NewUser = "agenda",
        errors: str | NewErrors = "concepts",
        training: bool = False,
    ) -> None:
        self.observation_space = Box(0, 1, (len(FEATURES),), np.float32)
        self.action_space = Discrete(len(MOVES))
        self._noise = checked_noise(noise)
        self._training = training
        self._world = world_of(table, user, errors)
        self._manager = self._world.manager(Observer())
        self._next_seed: int | None = None
        self._episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if seed is not None and not self._training:
            self._next_seed = seed
        elif seed is not None or self._next_seed is None:
            self._next_seed = training_seeds(int(self.np_random.integers(1, BLOCK)), 0, BLOCK).start
        self._episode = self._world.episode(self._manager, self._noise, self._next_seed)
        self._next_seed += 1
        self._episode.step()
        return self._memory.observation, {"action_mask": self.action_masks()}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Info]:
        """The limit on turns is part of the task, so it terminates a dialog and never truncates one."""
        episode = self._playing
        episode.choose(self._memory.option_for(checked_move(action, "the agent")))
        reward, over = episode.advance()
        info: Info = {"action_mask": self.action_masks()}
        if over:
            _, turns, fault = episode.outcome()
            info |= {"is_success": fault is None, "fault": fault, "turns": turns}
        return self._memory.observation, reward, over, False, info

    def action_masks(self) -> Mask:
        """1 for each legal move. Libraries that mask actions look for this name."""
        return self._memory.mask

    @property
    def _playing(self) -> Episode:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset() to start a dialog")
        return self._episode

    @property
    def _memory(self) -> Memory:
        memory: Memory = self._playing.dialog.decision.memory
        return memory


class HotelEnv(DialogEnv):
    def __init__(self, kb: Path | str | None = None, **settings: Any) -> None:
        super().__init__(hotel_source(Path(kb)).open() if kb else None, **settings)
