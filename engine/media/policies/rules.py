"""The policies made of rules alone: `baseline` and `tuned`."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dqchat.engine.media.actions import BeliefFeatures, Option
from dqchat.engine.media.frames import ANY
from dqchat.engine.media.manager import Decision, Dialog
from dqchat.engine.media.state import ECHOED, REPEATED, STATED
from dqchat.engine.media.summaries.handmade import HandMade
from dqchat.engine.media.trace import Summary, SummaryState

URGENT = 11.0  # above every fixed priority


class Baseline:
    """Q⁰ alone: the paper's fixed priorities."""

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        return Decision([score for _, score in options])

    def summarize(self, dialog: Dialog) -> Summary:
        """Rules keep no summary belief, so show the master belief in the hand-made categories."""
        summary, situation = HandMade(), dialog.situation
        shares: Counter[int] = Counter()
        for state, q in situation.belief:
            shares[summary.state(state, situation)] += q  # type: ignore[assignment]
        belief = tuple(
            SummaryState(state, summary.describe_state(state), q) for state, q in shares.most_common()
        )
        observation = summary.observation(situation)
        return Summary(observation, summary.describe_observation(observation), belief, summary.state_count)


class Thresholds(NamedTuple):
    """The confidences below which `tuned` checks what it has heard. Tuning starts from these."""

    early: float = 0.0  # of the weakest slot, while there are questions left
    late: float = 0.0  # of the weakest slot, once there are none
    repeat: float = 0.0  # of a slot being checked: ask for it again rather than confirm it
    before_offer: float = 0.9  # of the whole goal: read it back before an offer
    again: float = 0.8  # the same, where the user has confirmed all of it
    before_relax: float = 0.0  # the same, before saying that nothing matches
    before_booking: float = 0.6  # the same, before booking
    consent: float = 0.5  # of the yes to an offer: offer again
    deadline: float = 22  # the turn from which nothing is checked


class Tuned(Baseline):
    """The baseline, with checks wherever confidence is below thresholds tuned for one noise level."""

    def __init__(self, thresholds: Thresholds) -> None:
        self.thresholds = thresholds

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        wanted = self._checks(situation, options[0][0].form)
        scores = [
            URGENT + len(wanted) - wanted.index(action.form) if action.form in wanted else score
            for action, score in options
        ]
        return Decision(scores)

    def _checks(self, situation: BeliefFeatures, onward: str) -> list[str]:
        """The checks that are due, most pressing first."""
        limits, weakest = self.thresholds, situation.doubt.confidence
        checks: list[str] = []
        if situation.turn >= limits.deadline:
            return checks
        if weakest < (limits.early if onward == "ask" else limits.late):
            checks += ["repeat", "confirm"] if weakest < limits.repeat else ["confirm"]
        confirmed = not {STATED, ECHOED, REPEATED} & {
            mark
            for value, mark in zip(situation.top.values, situation.top.marks, strict=True)
            if value != ANY
        }
        before = {
            "offer": limits.again if confirmed else limits.before_offer,
            "relax": limits.before_relax,
            "book": limits.before_booking,
        }
        if situation.confidence < before.get(onward, 0):
            checks.append("read_back")
        if onward == "book" and situation.consent < limits.consent:
            checks.append("offer")
        return checks
