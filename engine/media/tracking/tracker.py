"""The manager's own state and belief update (eq. 2 and 3), run over DSTC2's real n-best lists."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dqchat.engine.experiments.intervals import percent_interval
from dqchat.engine.media.belief import Belief, NBest, update_belief
from dqchat.engine.media.frames import Value
from dqchat.engine.media.ontology import Likelihood
from dqchat.engine.media.state import Updater
from dqchat.engine.media.tracking.dstc2 import (
    Call,
    Label,
    dstc2_ontology,
    read_calls,
    read_labels,
    read_values,
)
from dqchat.engine.media.tracking.evidence import Evidence, fit_evidence
from dqchat.engine.storage import CHECKPOINTS, load_arrays, save_arrays
from dqchat.kb.errors import InputError

KIND, FORMAT = "DSTC2 tracker", 1
SHIPPED_TRACKER = CHECKPOINTS / "media" / "tracker.safetensors"
CREDIT = "Fitted on DSTC2 (Henderson, Thomson and Williams, 2014), whose ontology gives the list of values."
FOLDS = 3
CANDIDATES = {
    "agrees": (1.0, 1.5, 2.5, 4.0),
    "conflicts": (1.0, 0.7, 0.5, 0.3),
    "affirms_other": (1.0, 0.5, 0.2),
    "denies_own": (1.0, 0.5, 0.2),
    "unprompted": (1.0, 1.5, 0.7),
    "silent": (1.0, 0.7, 1.5),
}

Goal = dict[str, Value]


class Tracker(NamedTuple):
    evidence: Evidence
    likelihood: Likelihood

    def track(self, call: Call) -> Iterator[Goal]:
        return follow(call, [self.evidence.nbest(turn) for turn in call.turns], self.likelihood)


def beliefs(call: Call, heard: Sequence[NBest], likelihood: Likelihood) -> Iterator[Belief]:
    updater = Updater(dstc2_ontology(), lambda values: 0, likelihood)
    belief: Belief = ((updater.start, 1.0),)
    for turn, nbest in zip(call.turns, heard, strict=True):
        belief = update_belief(belief, nbest, turn.action, updater)
        yield belief


def follow(call: Call, heard: Sequence[NBest], likelihood: Likelihood) -> Iterator[Goal]:
    """The likeliest goal after each turn."""
    for belief in beliefs(call, heard, likelihood):
        yield _goal(belief[0][0].values)


def _goal(values: Sequence[Value | None]) -> Goal:
    return {
        slot: value for slot, value in zip(dstc2_ontology().slots, values, strict=True) if value is not None
    }


def top_hypothesis(call: Call) -> Iterator[Goal]:
    """The baseline: the last value that a top `slu-hyps` entry gave or affirmed."""
    goal: Goal = {}
    for action, slu, _ in call.turns:
        for act, slot, value in slu[0][0] if slu else ():
            if act == "inform":
                goal[slot] = value
            elif slot == "yes" and action.confirms:
                goal.update(action.says)
        yield dict(goal)


def score(tracker: Tracker, folder: Path) -> dict[str, Any]:
    """Joint goal accuracy over all turns, and over the callers that fitting leaves alone."""
    calls = read_calls(folder)
    hits = []
    for call in calls:
        bare = follow(call, [turn.slu for turn in call.turns], Likelihood())
        goals = list(zip(tracker.track(call), top_hypothesis(call), bare, strict=True))
        labels = read_labels(call)
        hits.append(
            [[goal == label.goal for goal in turn] for turn, label in zip(goals, labels, strict=True)]
        )
    held_out = [own for own, call in zip(hits, calls, strict=True) if call.held_out and own]
    return {**_figures(hits), "held_out": _figures(held_out) if held_out else None}


def _figures(hits: list[list[list[bool]]]) -> dict[str, Any]:
    turns = np.array([turn for dialog in hits for turn in dialog])
    figures: dict[str, Any] = {"dialogs": len(hits), "turns": len(turns)}
    for name, right in zip(
        ("joint_goal", "top_hypothesis", "bare_product"), turns.sum(axis=0).tolist(), strict=True
    ):
        figures |= {name: 100 * right / len(turns), f"{name}_ci": percent_interval(right, len(turns))}
    return figures


def fit(folder: Path) -> Tracker:
    """Fit on half of the callers."""
    values = read_values(folder)
    calls = [(call, read_labels(call)) for call in read_calls(folder) if not call.held_out and call.turns]
    callers = sorted({call.caller for call, _ in calls})
    if len(callers) < FOLDS:
        raise InputError(
            f"fitting needs {FOLDS} callers that are not held out, and there are {len(callers)}", folder
        )

    def fit_on(part: Sequence[tuple[Call, list[Label]]]) -> Evidence:
        pairs = (zip(call.turns, (label.said for label in labels), strict=True) for call, labels in part)
        return fit_evidence(values, (pair for call in pairs for pair in call))

    # The likelihoods are chosen on lists from models that never saw their callers, as will be so in use.
    unseen = []
    for fold in range(FOLDS):
        left_out = callers[fold::FOLDS]
        evidence = fit_on([entry for entry in calls if entry[0].caller not in left_out])
        unseen += [
            (c, [*map(evidence.nbest, c.turns)], labels) for c, labels in calls if c.caller in left_out
        ]

    def accuracy(likelihood: Likelihood) -> int:
        tracked = (
            zip(follow(call, heard, likelihood), labels, strict=True) for call, heard, labels in unseen
        )
        return sum(goal == label.goal for call in tracked for goal, label in call)

    likelihood = Likelihood()
    for name, candidates in CANDIDATES.items():
        likelihood = max((likelihood._replace(**{name: value}) for value in candidates), key=accuracy)
    return Tracker(fit_on(calls), likelihood)


def save_tracker(tracker: Tracker, path: Path) -> None:
    evidence, likelihood = tracker
    header = {"credit": CREDIT, "values": evidence.values, "features": list(evidence.weights)}
    weights = np.array(list(evidence.weights.values()), dtype=np.float32)
    save_arrays(path, KIND, FORMAT, {"weights": weights}, {**header, "likelihood": likelihood._asdict()})


def load_tracker(path: Path = SHIPPED_TRACKER) -> Tracker:
    arrays, header = load_arrays(path, KIND, FORMAT)
    try:
        weights = dict(zip(header["features"], map(float, arrays["weights"]), strict=True))
        likelihood = Likelihood(**{name: float(value) for name, value in header["likelihood"].items()})
        return Tracker(Evidence(header["values"], weights), likelihood)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"this {KIND} is damaged ({error})", path) from None
