"""The master belief, an m-best list of states (eq. 4), and its update (eq. 3)."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from dqchat.engine.media.negotiation import OfferState
from dqchat.engine.media.ontology import Values
from dqchat.engine.media.state import Action, Concepts, State, Updater

Belief = tuple[tuple[State, float], ...]  # likeliest first
NBest = Sequence[tuple[Concepts, float]]  # what its probabilities leave over is the chance of none of them

KEEP = 6
NEGLIGIBLE = 0.004  # of the likeliest state's probability
UNWORTHY = 0.001  # of the likeliest pair's q·p: a pair below it is not worked out

# A new graph's total weight, then the weight, state and move of its likeliest pair, and its values and offer.
_Merged = list[Any]


def with_unheard(heard: NBest) -> NBest:
    unheard = 1.0 - sum([p for _, p in heard])
    return [*heard, ((), unheard)] if unheard > 1e-6 else heard


def update_belief(belief: Belief, heard: NBest, action: Action, updater: Updater, keep: int = KEEP) -> Belief:
    """Cross the m-best states with the n-best utterances, merge equal graphs and prune (eq. 3).

    Each pair weighs q·p times the utterance's likelihood in the state. Graphs that differ only in their
    grounding marks count as equal, so that they do not crowd out real rivals; the likeliest lends its marks.
    """
    spoken = updater.spoken(action)
    heard = with_unheard(heard)
    revise = updater.revise
    least = UNWORTHY * belief[0][1] * max(heard, key=itemgetter(1))[1]
    merged: dict[tuple[Values, OfferState], _Merged] = {}
    for utterance, p in heard:
        move = updater.read(utterance, action, spoken)
        for state, q in belief:
            if q * p < least:
                break
            values, deal, likelihood = revise(state, move)
            weight = q * p * likelihood
            fresh = [weight, weight, state, move, values, deal]
            if (entry := merged.setdefault((values, deal), fresh)) is not fresh:
                entry[0] += weight
                if weight > entry[1]:
                    entry[1:4] = weight, state, move

    ranked = sorted(merged.values(), key=itemgetter(0), reverse=True)[:keep]
    ranked = [entry for entry in ranked if entry[0] >= NEGLIGIBLE * ranked[0][0]]
    updated = []
    for weight, _, state, move, values, deal in ranked:
        matches = state.matches if values is state.values else updater.count(values)
        marks = updater.ground(state, values, move)
        prior = updater.unmatched if state.matches and not matches else 1.0
        updated.append((State(values, deal, marks, matches), weight * prior))
    updated.sort(key=itemgetter(1), reverse=True)
    total = sum([weight for _, weight in updated])
    return tuple([(state, weight / total) for state, weight in updated])
