"""The master belief, an m-best list of states (eq. 4), and its update (eq. 3)."""

from collections.abc import Sequence
from operator import itemgetter

from dqchat.engine.media.state import Action, Concepts, Deal, Move, State, Updater, Values, negotiate

Belief = tuple[tuple[State, float], ...]  # likeliest first
NBest = Sequence[tuple[Concepts, float]]  # what its probabilities leave over is the chance of none of them

KEEP = 8
NEGLIGIBLE = 0.004  # of the likeliest state's probability


def update_belief(belief: Belief, heard: NBest, action: Action, updater: Updater, keep: int = KEEP) -> Belief:
    """Cross the m-best states with the n-best utterances, merge equal graphs and prune (eq. 3).

    Each pair weighs q·p times the utterance's likelihood in the state. Graphs that differ only in their
    grounding marks count as equal, so that they do not crowd out real rivals; the likeliest lends its marks.
    """
    spoken = updater.spoken(action)
    unheard = 1.0 - sum(p for _, p in heard)
    if unheard > 1e-6:
        heard = [*heard, ((), unheard)]
    revise = updater.revise
    totals: dict[tuple[Values, Deal], float] = {}
    sources: dict[tuple[Values, Deal], tuple[float, State, Move]] = {}
    for utterance, p in heard:
        move = updater.read(utterance, action, spoken)
        for state, q in belief:
            values, likelihood = revise(state.values, move)
            weight = q * p * likelihood
            key = values, negotiate(state, values, move, action, spoken)
            if key in totals:
                totals[key] += weight
                if weight <= sources[key][0]:
                    continue
            else:
                totals[key] = weight
            sources[key] = weight, state, move

    ranked = sorted(totals.items(), key=itemgetter(1), reverse=True)[:keep]
    ranked = [entry for entry in ranked if entry[1] >= NEGLIGIBLE * ranked[0][1]]
    total = sum(weight for _, weight in ranked)
    updated = []
    for key, weight in ranked:
        values, deal = key
        _, state, move = sources[key]
        matches = state.matches if values is state.values else updater.count(values)
        updated.append(
            (State(values, deal, updater.ground(state, values, move, spoken), matches), weight / total)
        )
    return tuple(updated)
