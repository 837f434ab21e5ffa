"""Other people's policies: a function of the observation and the mask, or an object with `decide`."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from msgspec import structs

from dqchat.engine.media.actions import BeliefFeatures, Option
from dqchat.engine.media.manager import Decision, Dialog
from dqchat.engine.media.policies.observation import Observer, observe
from dqchat.engine.media.policies.rules import URGENT
from dqchat.engine.media.trace import Summary
from dqchat.engine.media.wide import MOVES
from dqchat.engine.registry import Plugin
from dqchat.kb.errors import InputError


class PluginPolicy(Observer):
    def __init__(self, plugin: Plugin[Any]) -> None:
        self._plugin = plugin
        own = plugin.load()
        with plugin.blamed():
            self._own = own() if isinstance(own, type) else own
        self._decides = hasattr(self._own, "decide")
        if not (self._decides or callable(self._own)):
            raise InputError(f"{plugin.name} is no policy: it is not a function, and has no method `decide`")
        self.wide = bool(getattr(self._own, "wide", not self._decides))
        self.illegal_moves = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker loads it for itself."""
        return PluginPolicy, (self._plugin,)

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        with self._plugin.blamed():
            if self._decides:
                return self._checked(self._own.decide(situation, options, before), options)
            memory = observe(situation, options, before)
            move = checked_move(self._own(memory.observation, memory.mask), self._plugin.name)
        self.illegal_moves += move not in memory.moves
        scores = [score for _, score in options]
        scores[memory.option_for(move)] = URGENT
        return Decision(scores, memory=memory)

    def summarize(self, dialog: Dialog) -> Summary:
        with self._plugin.blamed():
            return getattr(self._own, "summarize", super().summarize)(dialog)

    def _checked(self, answer: Any, options: Sequence[Option]) -> Decision:
        decision = answer if isinstance(answer, Decision) else Decision(answer)
        scores = np.asarray(decision.scores, dtype=float)
        if scores.shape != (len(options),) or not np.isfinite(scores).all():
            raise InputError(f"{self._plugin.name} must give one finite score for each of the options")
        return structs.replace(decision, scores=scores.tolist())


def checked_move(move: object, who: str) -> int:
    if isinstance(move, np.ndarray) and move.size == 1:
        move = move.item()
    if not isinstance(move, Integral) or not 0 <= int(move) < len(MOVES):
        raise InputError(f"{who} chose {move!r:.40}, and a move is a whole number from 0 to {len(MOVES) - 1}")
    return int(move)
