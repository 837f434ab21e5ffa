"""The policies made of rules alone: `baseline` and `tuned`."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dqchat.engine.media.actions import BeliefFeatures, Option
from dqchat.engine.media.frames import ANY
from dqchat.engine.media.manager import Decision, Dialog
from dqchat.engine.media.state import ECHOED, REPEATED, STATED, Action
from dqchat.engine.media.summaries.handmade import HandMade
from dqchat.engine.media.trace import Summary, SummaryState
from dqchat.engine.media.wide import MOVES, move_of

URGENT = 11.0  # above every fixed priority


class Baseline:
    """Q⁰ alone: the paper's fixed priorities."""

    wide = False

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
        description = summary.describe_observation(observation)
        return Summary(observation, description, belief, summary.state_count, used=False)


class Thresholds(NamedTuple):
    """The confidences below which `tuned` checks what it has heard."""

    early: float = 0.0  # of the weakest slot, while there are questions left
    late: float = 0.0  # of the weakest slot, once there are none
    repeat: float = 0.0  # of a slot being checked: ask for it again rather than confirm it
    before_offer: float = 0.9  # of the whole goal: read it back before an offer
    again: float = 0.8  # the same, where the user has confirmed all of it
    before_relax: float = 0.0  # the same, before saying that nothing matches
    before_booking: float = 0.6  # the same, before booking
    consent: float = 0.5  # of the yes to an offer: offer again
    deadline: float = 22  # the turn from which nothing is checked
    # The rest are for the added actions, which only a `wide` policy has. 0 is no, and 1 is yes.
    wide: float = 0
    few: float = 0  # the number of matching rows up to which no more wishes are asked for
    in_offer: float = 0.0  # of the whole goal: read it back in the offer itself
    ask_two: float = 0
    ask_first: float = 0  # whether the details are asked for before a row is taken
    confirm_ask: float = 0
    check_in_offer: float = 0  # whether a goal in doubt before booking is read back in a new offer


class Tuned(Baseline):
    """The baseline, with checks wherever confidence is below thresholds tuned for one noise level."""

    def __init__(self, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        self.wide = bool(thresholds.wide)

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        moves = {
            MOVES[move_of(options[at][0], situation.ontology)]: at for at in reversed(range(len(options)))
        }
        onward = next((moves[move] for move in self._onward(situation, options[0][0]) if move in moves), 0)
        wanted = [moves[move] for move in self._checks(situation, options[onward][0].form) if move in moves]
        scores = [score for _, score in options]
        for urgency, place in enumerate(reversed(wanted if not onward else [*wanted, onward])):
            scores[place] = URGENT + 1 + urgency
        return Decision(scores)

    def _onward(self, situation: BeliefFeatures, usual: Action) -> list[str]:
        """The ways to move on, best first, where they differ from the baseline's."""
        limits, deal = self.thresholds, situation.top.deal
        if not self.wide or usual.form == "book":
            return []
        wishes = ["ask_two_wishes"] * bool(limits.ask_two) + ["ask_wish"]
        details = ["ask_two"] * bool(limits.ask_two) + ["ask"]
        offers = ["read_back_offer", "offer"]
        offers = offers if situation.confidence < limits.in_offer else offers[::-1]
        first = situation.ontology.in_order or limits.ask_first
        narrowing = wishes if situation.top.matches > limits.few and deal.row is None else []
        return details + narrowing + offers if first else narrowing + offers + details

    def _checks(self, situation: BeliefFeatures, onward: str) -> list[str]:
        """The checks that are due, most pressing first."""
        limits, weakest = self.thresholds, situation.doubt.confidence
        checks: list[str] = []
        if situation.turn >= limits.deadline:
            return checks
        if weakest < (limits.early if onward == "ask" else limits.late):
            checks += ["repeat"] * (weakest < limits.repeat) + ["confirm_ask"] * bool(limits.confirm_ask)
            checks.append("confirm")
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
            checks += ["read_back_offer"] * bool(onward == "book" and limits.check_in_offer) + ["read_back"]
        if onward == "book" and situation.consent < limits.consent:
            offers = ["offer", "read_back_offer"]
            checks += offers[::-1] if limits.check_in_offer else offers
        return checks
