"""The policies made of rules alone: `baseline` and `tuned`."""

from collections.abc import Sequence

from dqchat.engine.media.actions import Option, Situation
from dqchat.engine.media.manager import Decision, Dialog


class Baseline:
    """Q⁰ alone: the paper's fixed priorities."""

    def decide(self, situation: Situation, options: Sequence[Option], before: Dialog) -> Decision:
        return Decision([score for _, score in options])
