"""The hand-made summary (§5.1.1): nine categories by rule, the number of matches and the belief's entropy."""

from math import log2

from dqchat.engine.media.actions import BeliefFeatures, stay_is_impossible, unanswered
from dqchat.engine.media.state import ACCEPTED, CONFIRMED, OFFERED, State

CATEGORIES = (
    "no city yet",
    "wishes to be asked",
    "stay or party to be asked",
    "a question is pending",
    "ready for an offer",
    "ready for an offer, all confirmed",
    "an offer stands",
    "offer accepted",
    "offer accepted, all confirmed",
)
MATCHES = ("no hotel matches", "one hotel matches", "several hotels match")
ENTROPIES = ("low entropy", "high entropy")
HIGH_ENTROPY = 1.0  # bits


def category(state: State) -> int:
    """rules(s), a place in CATEGORIES."""
    if state.deal.questions:
        return 3
    missing = ["departure"] if stay_is_impossible(state.values) else unanswered(state.values)
    if missing:
        return {"city": 0, "price_max": 1, "facilities": 1}.get(missing[0], 2)
    if state.deal.status == OFFERED:
        return 6
    confirmed = state.marks.count(CONFIRMED) >= 4  # as after a read-back: city, arrival, length and party
    return (7 if state.deal.status == ACCEPTED else 4) + confirmed


class HandMade:
    state_count = len(CATEGORIES) * len(MATCHES)
    observation_count = state_count * len(ENTROPIES)

    def state(self, true: State, situation: BeliefFeatures, hidden: object = None) -> int:
        return category(true) * len(MATCHES) + min(true.matches, 2)

    def observation(self, situation: BeliefFeatures) -> int:
        entropy = -sum(q * log2(q) for _, q in situation.belief)
        return self.state(situation.top, situation) * len(ENTROPIES) + (entropy > HIGH_ENTROPY)

    def describe_state(self, state: int) -> str:
        rule, matches = divmod(state, len(MATCHES))
        return f"{CATEGORIES[rule]}; {MATCHES[matches]}"

    def describe_observation(self, observation: int) -> str:
        state, entropy = divmod(observation, len(ENTROPIES))
        return f"{self.describe_state(state)}; {ENTROPIES[entropy]}"
