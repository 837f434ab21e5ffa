"""A calibrated n-best list from a live recognizer's output.

For each slot, and for yes or no, a log-linear model picks among the concepts that any `slu-hyps` or
`asr-hyps` entry suggests, or none. It sees one turn and the system's last act; the belief does the rest.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import exp, log, sqrt

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from dqchat.engine.media.belief import NBest
from dqchat.engine.media.frames import ANY, Concept
from dqchat.engine.media.state import Concepts
from dqchat.engine.media.tracking.dstc2 import LogTurn

Features = dict[str, float]
Choice = dict[Concept, Features]  # rival concepts; choosing none of them scores 0

LIST_LENGTH = 12
NEAR = 70  # percent alike, for words that may be a misheard value
PENALTY = 0.5  # on the squared weights


class Evidence:
    def __init__(self, values: Mapping[str, Sequence[str]], weights: Mapping[str, float]) -> None:
        self.values = values
        self.weights = weights
        self._concepts = [Concept("inform", slot, value) for slot in values for value in values[slot]]
        self._spellings = [str(concept.value) for concept in self._concepts]
        self._resembles: dict[str, list[tuple[Concept, float]]] = {}

    def nbest(self, turn: LogTurn) -> NBest:
        heard: list[tuple[Concepts, float]] = [((), 1.0)]
        for choice in self.choices(turn):
            odds = {(concept,): exp(min(50, self._score(features))) for concept, features in choice.items()}
            total = 1 + sum(odds.values())
            extended = [
                (utterance + more, p * share / total)
                for utterance, p in heard
                for more, share in [((), 1.0), *odds.items()]
            ]
            heard = sorted(extended, key=lambda entry: -entry[1])[:LIST_LENGTH]
        total = sum(p for _, p in heard)
        return [(utterance, p / total) for utterance, p in heard]

    def _score(self, features: Features) -> float:
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items())

    def choices(self, turn: LogTurn) -> list[Choice]:
        found: dict[Concept, Features] = defaultdict(lambda: defaultdict(float))
        words: Features = defaultdict(float)
        for rank, (utterance, p) in enumerate(turn.slu):
            for concept in dict.fromkeys(utterance):
                found[concept]["slu"] += p
                found[concept]["slu top"] += rank == 0
        for rank, (text, p) in enumerate(turn.asr):
            # The posteriors are too sharp, so the mean over entries is given its say too.
            share = 1 / len(turn.asr)
            for word in dict.fromkeys(text.split()):
                words[word] += (p + share) / 2
            for concept, likeness in self._mentions(text).items():
                kind, strength = ("asr", 1.0) if likeness == 1 else ("near", likeness)
                found[concept][kind] += p * strength
                found[concept][f"{kind} count"] += share * strength
                found[concept][f"{kind} top"] += (rank == 0) * strength
        # These are said in many ways, so they are always candidates, and the words decide.
        found.update({concept: found[concept] for concept in self._wordy(turn)})
        choices: dict[str, Choice] = defaultdict(dict)
        for concept, features in found.items():
            head = concept.act if concept.act == "answer" else concept.slot
            choices[head][concept] = _describe(concept, features, words, turn)
        return list(choices.values())

    def _wordy(self, turn: LogTurn) -> list[Concept]:
        answers = [Concept("answer", "yes"), Concept("answer", "no")] if turn.action.confirms else []
        return [*answers, *(Concept("inform", slot, ANY) for slot in self.values)]

    def _mentions(self, text: str) -> dict[Concept, float]:
        """The values that some run of words is, or is near, with how near."""
        words = text.split()
        mentions: dict[Concept, float] = {}
        for phrase in (" ".join(words[at : at + length]) for length in (1, 2, 3) for at in range(len(words))):
            if phrase not in self._resembles:
                near = process.extract(phrase, self._spellings, scorer=fuzz.ratio, score_cutoff=NEAR)
                self._resembles[phrase] = [
                    (self._concepts[index], (score - NEAR) / (100 - NEAR)) for _, score, index in near
                ]
            for concept, likeness in self._resembles[phrase]:
                mentions[concept] = max(likeness, mentions.get(concept, 0.0))
        return mentions


def _describe(concept: Concept, found: Features, words: Features, turn: LogTurn) -> Features:
    act, slot, value = concept
    action = turn.action
    kind = slot if act == "answer" else "any" if value == ANY else act
    shared = {**found, **{f"root {name}": sqrt(size) for name, size in found.items()}, "bias": 1.0}
    shared["log slu"] = log(1 + 1000 * found.get("slu", 0.0)) / 3
    shared[f"after {action.form}"] = 1.0
    shared["asked"] = float(slot == action.asks)
    shared[f"spoken in {action.form}"] = float((slot, value) in action.says)
    shared[f"slot spoken in {action.form}"] = float(any(slot == spoken for spoken, _ in action.says))
    shared["asr confidence"] = turn.asr[0][1] if turn.asr else 0.0
    features = {
        f"{scope}: {name}": size for scope in (kind, f"{kind} {slot}") for name, size in shared.items()
    }
    features[f"{kind} {slot} is {value}"] = 1.0
    scopes = [f"{kind} {slot}", f"{kind} {'asked' if slot == action.asks else 'unasked'}"]
    return features | {f"{scope} with {word}": size for scope in scopes for word, size in words.items()}


def fit_evidence(values: Mapping[str, Sequence[str]], turns: Iterable[tuple[LogTurn, Concepts]]) -> Evidence:
    """Maximize the likelihood of what was really said. A concept that no entry suggests counts as none."""
    from scipy.optimize import minimize

    blank = Evidence(values, {})
    columns: dict[str, int] = {}
    groups: list[int] = []
    entries, chosen = [], []
    for group, (choice, said) in enumerate((c, said) for turn, said in turns for c in blank.choices(turn)):
        truth = next((concept for concept in said if concept in choice), None)
        for concept, features in choice.items():
            entries += [
                (len(groups), columns.setdefault(name, len(columns)), size) for name, size in features.items()
            ]
            groups.append(group)
            chosen.append(concept == truth)
    rows, places, sizes = zip(*entries, strict=True)
    table, group_of, target = sparse.csr_array((sizes, (rows, places))), np.array(groups), np.array(chosen)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ weights
        odds = np.exp(np.minimum(scores, 200))
        totals = 1 + np.bincount(group_of, odds)
        value = np.log(totals).sum() - scores[target].sum() + PENALTY * weights @ weights / 2
        return float(value), table.T @ (odds / totals[group_of] - target) + PENALTY * weights

    weights = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"maxiter": 400}).x
    return Evidence(
        values, {name: float(weights[at]) for name, at in columns.items() if abs(weights[at]) > 1e-3}
    )
