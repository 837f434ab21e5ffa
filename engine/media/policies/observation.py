"""The belief and the dialog so far as a vector that names no column, for learned and plug-in policies."""

import struct
from collections.abc import Sequence
from math import log, sqrt

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from dqchat.engine.media.actions import BeliefFeatures, Option
from dqchat.engine.media.acts import NO, YES
from dqchat.engine.media.frames import ANY, Value
from dqchat.engine.media.manager import Decision, Dialog
from dqchat.engine.media.negotiation import ACCEPTED, DISPUTED, OFFERED, TAKEN
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.wide import MOVES, move_of

# Each is from 0 to 1. A doubt is a confidence on a log scale, where 0.998 or more is 0 and none at all is 1.
FEATURES = (
    *("confidence", "doubt", "consent", "weakest", "weakest_doubt", "has_rival", "weakest_exact", "top"),
    *("clarity", "turn_doubt", "concepts", "silence", "p_yes", "p_no", "yes", "no", "added", "replaced"),
    *("turn", "mean_turn_doubt", "no_match", "one_match", "matches", "details_open", "wishes_open"),
    *("offered", "accepted", "disputed", "taken", "has_offered", "refused", "question", "offers_are_final"),
    *("exact_values", "exact_unchecked", "exact_risk", "exact_log_risk", "worst_risk"),
    *("loose_values", "loose_unchecked", "loose_risk"),
    *("declined", "missed_risk", "missed_log_risk", "repeats", "wrong_row", "wrong_details"),
    *(f"last_{move}" for move in MOVES),
)
RESTATED = 0.1  # what is left of a value's risk once it has been heard again
LONG_DIALOG = 25

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]


class Evidence(Struct, frozen=True, gc=False):
    """What is known for a value of the top hypothesis."""

    value: Value
    exact: bool  # whether any other value would spoil the booking, as a stricter bound or a flag would not
    doubt: float  # of the turn in which it was heard
    unchecked: float  # the chance that it would have gone unremarked since, if it were wrong


class Memory(Struct, frozen=True, gc=False):
    features: bytes  # as float32, and not yet cut off at 1
    moves: list[int]  # of the options
    evidence: dict[str, Evidence]
    total_doubt: float = 0.0
    missed: tuple[float, float] = (0.0, 0.0)  # the risk of a wish that was said and never heard
    last: int = 0
    repeats: int = 0

    def option_for(self, move: int) -> int:
        """In place of an illegal move, the baseline's is made."""
        return self.moves.index(move) if move in self.moves else 0

    @property
    def observation(self) -> Observation:
        return _observations([self]).ravel()

    @property
    def mask(self) -> Mask:
        return _masks([self]).ravel()


def inputs_of(memories: Sequence[Memory]) -> NDArray[np.float32]:
    """What a network reads: for each turn, its observation and then its mask."""
    return np.concatenate([_observations(memories), _masks(memories)], axis=1)


def _observations(memories: Sequence[Memory]) -> Observation:
    features = np.frombuffer(b"".join([memory.features for memory in memories]), np.float32)
    return np.minimum(features.reshape(-1, len(FEATURES)), 1)


def _masks(memories: Sequence[Memory]) -> Mask:
    masks, width = np.zeros((len(memories), len(MOVES)), np.int8), len(MOVES)
    masks.put([row * width + move for row, memory in enumerate(memories) for move in memory.moves], 1)
    return masks


_BLANK = Memory(b"", [], {})
_pack = struct.Struct(f"{len(FEATURES)}f").pack  # several times as quick as making an array
_LAST = [tuple(float(move == other) for other in MOVES) for move in MOVES]


class Observer(Baseline):
    """Keeps an observation in each decision. By itself it decides as the baseline does."""

    wide = True

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        return Decision([score for _, score in options], memory=observe(situation, options, before))


def observe(situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Memory:
    past: Memory = before.decision.memory or _BLANK
    ontology, action, heard = situation.ontology, before.action, situation.heard
    values, deal, matches = situation.top.values, situation.top.deal, situation.top.matches
    said, turn_doubt = heard[0][0], _doubt(situation.clarity)
    yes, no, p_yes, p_no = YES in said, NO in said, 0.0, 0.0
    for entry, p in heard:
        p_yes, p_no = p_yes + p * (YES in entry), p_no + p * (NO in entry)
    overlooked = ontology.overlooked.get(action.kind, 1.0) if said and said != (NO,) else 1.0
    evidence, added, replaced = _weigh(situation, before, past.evidence, overlooked)
    kept = overlooked if action.form in ("offer", "read_back") else 1.0
    missed = past.missed[0] * kept + 1 - situation.clarity, past.missed[1] * kept + turn_doubt
    last = move_of(action, ontology)
    repeats = past.repeats + 1 if last == past.last else 0

    unanswered = situation.unanswered
    needed = sum([question.needed or not question.optional for question in unanswered])
    slot, weakest, rival = structs.astuple(situation.doubt)
    weakest_exact = slot is not None and ontology.slots[slot] in ontology.exact
    features = _pack(
        *(
            situation.confidence,
            _doubt(situation.confidence),
            abs(situation.consent),
            abs(weakest),
            _doubt(weakest),
        ),
        *(rival is not None, weakest_exact, situation.belief[0][1]),
        *(situation.clarity, turn_doubt, len(said) / 5, not said),
        *(p_yes, p_no, yes, no, added / 4, replaced / 3),
        *(situation.turn / LONG_DIALOG, (past.total_doubt + turn_doubt) / situation.turn),
        *(matches == 0, matches == 1, log(matches + 1) / 9, needed / 4, (len(unanswered) - needed) / 12),
        *(deal.status == OFFERED, deal.status == ACCEPTED, deal.status == DISPUTED, deal.choice == TAKEN),
        *(deal.row is not None, len(deal.refused) / 3, bool(deal.questions), ontology.offers_are_final),
        *(*_value_risks(evidence), values.count(ANY) / 4, missed[0] / 2, missed[1] / 4, repeats / 4),
        *_booking_risks(situation),
        *_LAST[last],
    )
    moves = [move_of(option, ontology) for option, _ in options]
    return Memory(features, moves, evidence, past.total_doubt + turn_doubt, missed, last, repeats)


def _weigh(
    situation: BeliefFeatures, before: Dialog, past: dict[str, Evidence], overlooked: float
) -> tuple[dict[str, Evidence], int, int]:
    """The evidence after a turn, and how many values it added and replaced."""
    ontology, said, spoken = situation.ontology, situation.heard[0][0], before.action.says
    evidence, added, replaced = {}, 0, 0
    for pair in situation.said:
        slot, value = pair
        entry = past.get(slot)
        if entry is None or entry.value != value:
            added, replaced = added + (entry is None), replaced + (entry is not None)
            entry = Evidence(value, slot in ontology.exact, _doubt(situation.clarity), 1.0)
        elif ("inform", slot, value) in said:
            entry = Evidence(value, entry.exact, entry.doubt, entry.unchecked * RESTATED)
        elif pair in spoken:
            entry = Evidence(value, entry.exact, entry.doubt, entry.unchecked * overlooked)
        evidence[slot] = entry
    return evidence, added, replaced


def _value_risks(evidence: dict[str, Evidence]) -> tuple[float, ...]:
    exact = unchecked = risk = log_risk = worst = loose = loose_unchecked = loose_risk = 0.0
    for entry in evidence.values():
        doubt, left = entry.doubt, entry.unchecked
        if entry.exact:
            own = left * doubt * doubt
            exact, unchecked, log_risk = exact + 1, unchecked + left, log_risk + left * doubt
            risk, worst = risk + own, own if own > worst else worst
        else:
            loose, loose_unchecked, loose_risk = loose + 1, loose_unchecked + left, loose_risk + left * doubt
    return (
        exact / 8,
        unchecked / 6,
        risk / 3,
        log_risk / 4,
        sqrt(worst),
        loose / 8,
        loose_unchecked / 6,
        loose_risk / 4,
    )


def _booking_risks(situation: BeliefFeatures) -> tuple[float, float]:
    """As doubts: that the accepted row fails the goal, and that a detail of its booking is wrong."""
    search, top = situation.search, situation.top
    if top.deal.status != ACCEPTED or top.deal.row is None:
        return 0.0, 0.0
    row, index = search.catalog.only(top.deal.row), search.ontology.index
    details = [index[slot] for slot in search.catalog.domain.details]
    fits = agrees = 1.0
    for state, q in situation.belief[1:]:
        same = state.values == top.values
        fits -= q * (top.deal.row in state.deal.refused or not (same or search.mask(state.values) & row))
        agrees -= q * (not same and any(state.values[slot] != top.values[slot] for slot in details))
    return _doubt(fits), _doubt(agrees)


def _doubt(confidence: float) -> float:
    return log(1e3 * (1 - confidence), 1e3) if confidence < 0.998 else 0.0
