"""Acting on a summary POMDP: the summary belief (§3.2), and its values mixed with the rules' (eq. 8)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from dqchat.engine.media.actions import SUMMARY_ACTIONS, BeliefFeatures, Option
from dqchat.engine.media.manager import Decision, Dialog, SummaryBelief, mixed
from dqchat.engine.media.policies.lookahead import TabledLookahead
from dqchat.engine.media.policies.tables import START, Tables
from dqchat.engine.media.summaries.learned import Hidden, Summarizer
from dqchat.engine.media.trace import Summary, SummaryState
from dqchat.engine.pomdp.values import ValueFunction

# The greeting is an open question.
ACTION_NUMBERS = {name: number for number, name in enumerate(SUMMARY_ACTIONS)} | {"greet": 0}


class PomdpPolicy:
    wide = False

    def __init__(self, summarizer: Summarizer, tables: Tables, values: ValueFunction, mix: float) -> None:
        """`mix` is λ."""
        self.summarizer = summarizer
        self.tables = tables
        self.values = values
        self.mix = mix
        model, states, observations = tables
        self._lookahead = TabledLookahead(model, values)
        self._place = {state: place for place, state in enumerate(states)}
        self._observation_place = {observation: place for place, observation in enumerate(observations)}
        # A summary belief has few states, so dictionaries update it many times faster than matrices do.
        self._successors = [_rows(table, states, states) for table in model.transitions]
        self._emitters = [
            _rows(sparse.csr_array(table.T), observations, states) for table in model.observations
        ]

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: Dialog) -> Decision:
        observation = self.summarizer.observation(situation)
        belief = self.update(before.decision.belief, ACTION_NUMBERS[before.action.summary], observation)
        if not belief:
            # Training never met this observation, so the rules decide alone.
            return Decision([rule for _, rule in options], None, observation)
        q = self.q_values(observation, belief)
        values = [q[ACTION_NUMBERS[action.summary]] for action, _ in options]
        return Decision(mixed(values, options, self.mix), values, observation, belief)

    def update(self, belief: SummaryBelief, action: int, observation: int) -> SummaryBelief:
        """b̃'(s') ∝ P(o | s', a) Σ_s P(s' | s, a) b̃(s), or the observation alone where that is 0."""
        likelihoods = self._emitters[action].get(observation, {})
        rows = [(self._successors[action][state], q) for state, q in belief or ((START, 1.0),)]
        weights = {}
        for after, likelihood in likelihoods.items():
            predicted = 0.0
            for row, q in rows:
                if after in row:
                    predicted += q * row[after]
            if predicted:
                weights[after] = predicted * likelihood
        weights = weights or likelihoods
        total = sum(weights.values())
        return tuple([(state, weight / total) for state, weight in weights.items()])

    def q_values(self, observation: int, belief: SummaryBelief) -> list[float]:
        """Q^π for each summary action, by one step of lookahead."""
        by_place = {self._place[state]: q for state, q in belief}
        return self._lookahead.q_values(self._observation_place[observation], by_place)

    def summarize(self, dialog: Dialog) -> Summary:
        summarizer = self.summarizer
        observation = summarizer.observation(dialog.situation)
        belief = dialog.decision.belief or (
            (summarizer.state(dialog.situation.top, dialog.situation, Hidden()), 1.0),
        )
        total = sum(q for _, q in belief)
        ranked = sorted(belief, key=lambda entry: -entry[1])
        states = tuple(
            SummaryState(state, summarizer.describe_state(state), q / total) for state, q in ranked
        )
        description = summarizer.describe_observation(observation)
        nearest, cues = summarizer.explain(dialog.situation)
        return Summary(observation, description, states, summarizer.state_count, nearest=nearest, cues=cues)


def _rows(
    table: sparse.csr_array, rows: Sequence[int], columns: Sequence[int]
) -> dict[int, dict[int, float]]:
    names, data, starts = (
        np.array(columns)[table.indices].tolist(),
        table.data.tolist(),
        table.indptr.tolist(),
    )
    spans = zip(rows, starts, starts[1:], strict=False)
    return {row: dict(zip(names[start:end], data[start:end], strict=True)) for row, start, end in spans}
