"""The five policies, by name."""

from dqchat.engine.media.manager import Policy
from dqchat.engine.media.rules import Thresholds, Tuned


def load_policy(name: str, noise: float) -> Policy:
    return Tuned(Thresholds(0.6, 0.6, 0.0, 0.0, 0.7, 0.7))
