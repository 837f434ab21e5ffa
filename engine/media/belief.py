"""The master belief, an m-best list of states (eq. 4), and its update (eq. 3)."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from dqchat.engine.media.negotiation import OfferState
from dqchat.engine.media.ontology import Values
from dqchat.engine.media.state import Action, Concepts, State, Updater

Belief = tuple[tuple[State, float], ...]  # likeliest first
NBest = Sequence[tuple[Concepts, float]]  # what its probabilities leave over is the chance of none of them


class Pruning(NamedTuple):
    keep: int = 6
    negligible: float = 0.004  # of the likeliest state's probability
    unworthy: float = 0.001  # of the likeliest pair's q·p: a pair below it is not worked out


FULL = Pruning()
LEAN = Pruning(4, 0.01, 0.01)  # with further evidence, this earns as much in less time

# A new graph's total weight, then the weight, state and move of its likeliest pair, and its values and offer.
_Merged = list[Any]
_TOTAL, _CHANCE = itemgetter(0), itemgetter(1)


def with_unheard(heard: NBest) -> NBest:
    unheard = 1.0 - sum(map(_CHANCE, heard))
    return [*heard, ((), unheard)] if unheard > 1e-6 else heard


def update_belief(
    belief: Belief, heard: NBest, action: Action, updater: Updater, keep: int | None = None
) -> Belief:
    """Cross the m-best states with the n-best utterances, merge equal graphs and prune (eq. 3).

    Each pair weighs q·p times the utterance's likelihood in the state. Graphs that differ only in their
    grounding marks count as equal, so that they do not crowd out real rivals; the likeliest lends its marks.
    """
    usual, negligible, unworthy = LEAN if updater.wide else FULL
    spoken = updater.spoken(action)
    heard = with_unheard(heard)
    revise = updater.revise
    least = unworthy * belief[0][1] * max(map(_CHANCE, heard))
    merged: dict[tuple[Values, OfferState], _Merged] = {}
    for utterance, p in heard:
        if p * belief[0][1] < least:
            continue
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

    ranked = sorted(merged.values(), key=_TOTAL, reverse=True)[: keep or usual]
    updated = []
    for weight, _, state, move, values, deal in ranked:
        if weight < negligible * ranked[0][0]:
            break
        matches = state.matches if values == state.values else updater.count(values)
        marks = updater.ground(state, values, move)
        prior = updater.ontology.unmatched if updater.wide and state.matches and not matches else 1.0
        updated.append((State(values, deal, marks, matches), weight * prior))
    updated.sort(key=_CHANCE, reverse=True)
    total = sum(map(_CHANCE, updated))
    return tuple([(state, weight / total) for state, weight in updated])
