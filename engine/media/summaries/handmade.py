"""The hand-made summary (§5.1.1): nine categories by rule, the number of matches and the belief's entropy."""

from math import log2

from dqchat.engine.media.actions import BeliefFeatures
from dqchat.engine.media.goal import stay_is_impossible
from dqchat.engine.media.negotiation import ACCEPTED, OFFERED
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.questions import due_among, open_questions
from dqchat.engine.media.state import CONFIRMED, State

CATEGORIES = (
    "the first thing to be asked",
    "wishes to be asked",
    "details to be asked",
    "a question is pending",
    "ready for an offer",
    "ready for an offer, all confirmed",
    "an offer stands",
    "offer accepted",
    "offer accepted, all confirmed",
)
MATCHES = ("nothing matches", "one matches", "several match")
ENTROPIES = ("low entropy", "high entropy")
HIGH_ENTROPY = 1.0  # bits


def category(state: State, ontology: Ontology) -> int:
    """rules(s), a place in CATEGORIES."""
    if state.deal.questions:
        return 3
    if stay_is_impossible(state.values, ontology):
        return 2
    if missing := due_among(open_questions(state.values, ontology), state, ontology):
        return 2 if missing[0].needed else int(missing[0].optional)
    if state.deal.status == OFFERED:
        return 6
    confirmed = state.marks.count(CONFIRMED) >= 4  # as after a read-back: city, arrival, length and party
    return (7 if state.deal.status == ACCEPTED else 4) + confirmed


class HandMade:
    state_count = len(CATEGORIES) * len(MATCHES)
    observation_count = state_count * len(ENTROPIES)

    def state(self, true: State, situation: BeliefFeatures, hidden: object = None) -> int:
        return category(true, situation.ontology) * len(MATCHES) + min(true.matches, 2)

    def observation(self, situation: BeliefFeatures) -> int:
        entropy = -sum(q * log2(q) for _, q in situation.belief)
        return self.state(situation.top, situation) * len(ENTROPIES) + (entropy > HIGH_ENTROPY)

    def describe_state(self, state: int) -> str:
        rule, matches = divmod(state, len(MATCHES))
        return f"{CATEGORIES[rule]}; {MATCHES[matches]}"

    def describe_observation(self, observation: int) -> str:
        state, entropy = divmod(observation, len(ENTROPIES))
        return f"{self.describe_state(state)}; {ENTROPIES[entropy]}"

    def explain(self, situation: BeliefFeatures) -> tuple[tuple[()], str]:
        return (), ""
