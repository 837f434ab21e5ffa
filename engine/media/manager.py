"""The dialog manager: from an n-best list to a master action. The chat and batch runs share it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from dqchat.engine.media.actions import GREET, BeliefFeatures, Option, Rules
from dqchat.engine.media.belief import Belief, NBest, update_belief
from dqchat.engine.media.goal import Search
from dqchat.engine.media.ontology import Likelihood
from dqchat.engine.media.questions import out_of_patience
from dqchat.engine.media.restating import restate, weigh_by_table
from dqchat.engine.media.state import Action, Concepts, Updater
from dqchat.engine.media.trace import Summary
from dqchat.engine.media.wide import WideRules
from dqchat.kb.search import Catalog

SummaryBelief = tuple[tuple[int, float], ...]  # the possible summary states and their probabilities
SILENCE: NBest = [((), 1.0)]


class Decision(NamedTuple):
    """A policy's view of one turn."""

    scores: Sequence[float]  # Q^mixed, for each legal action
    values: Sequence[float] | None = None  # Q^π
    observation: int = 0
    belief: SummaryBelief = ()
    memory: Any = None  # whatever else the policy wants to find in `before` in the next turn


class Policy(Protocol):
    wide: bool  # whether it has the added actions, and the further evidence in its belief

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: "Dialog") -> Decision:
        """Score the legal actions. `before` is the dialog as it stood when the user spoke."""

    def summarize(self, dialog: "Dialog") -> Summary:
        """The summary observation and belief, in words."""


class Dialog(NamedTuple):
    """A dialog just after the system's turn."""

    situation: BeliefFeatures
    options: Sequence[Option]
    decision: Decision
    action: Action
    asked: Mapping[str, int]  # how often each question had been put before this action


class Manager:
    def __init__(
        self, catalog: Catalog, policy: Policy, *, bare_product: bool = False, chat: bool = False
    ) -> None:
        """`chat` is for a person, who gets one thing at a time. `bare_product` weighs eq. 3 by q·p alone."""
        self.catalog = catalog
        self.policy = policy
        self.search = Search(catalog)
        self.ontology = self.search.ontology
        self.rules = (WideRules if policy.wide and not chat else Rules)(self.search, chat=chat)
        likelihood, evidence = (Likelihood(), False) if bare_product else (None, policy.wide)
        self.updater = Updater(self.ontology, self.search.count, likelihood, wide=evidence)
        self._chat = chat
        self._trusts_table = chat and not bare_product
        situation = self.rules.assess(((self.updater.start, 1.0),), {}, 0, SILENCE)
        self.start = Dialog(situation, (), Decision(()), GREET, {})

    def step(self, dialog: Dialog, heard: NBest) -> Dialog:
        restated: NBest = [
            (restate(said, dialog.action, self.ontology, chat=self._chat), p) for said, p in heard
        ]
        if self._trusts_table:
            restated = weigh_by_table(restated, self.search)
        belief = update_belief(dialog.situation.belief, restated, dialog.action, self.updater)
        return self._decide(dialog, belief, heard)

    def restate(self, utterance: Concepts, dialog: Dialog) -> Concepts:
        return restate(utterance, dialog.action, self.ontology, chat=self._chat)

    def insist(self, dialog: Dialog) -> Dialog:
        """After a turn with nothing usable in it: the same action, while it is worth repeating."""
        action, asked = dialog.action, _count_question(dialog)
        question = next((q for q in dialog.situation.missing if q.slot == action.asks), None)
        if action.form == "greet" or (action.form == "ask" and out_of_patience(question, asked)):
            dialog = self._decide(dialog, dialog.situation.belief, SILENCE)
            return dialog._replace(action=dialog.action._replace(topics=()))
        return dialog._replace(action=action._replace(topics=()), asked=asked)

    def _decide(self, dialog: Dialog, belief: Belief, heard: NBest) -> Dialog:
        asked = _count_question(dialog)
        situation = self.rules.assess(belief, asked, dialog.situation.turn + 1, heard)
        options = self.rules.legal_actions(situation, asked)
        decision = self.policy.decide(situation, options, dialog)
        best = decision.scores.index(max(decision.scores))
        return Dialog(situation, options, decision, options[best][0], asked)


def _count_question(dialog: Dialog) -> Mapping[str, int]:
    action, asked = dialog.action, dialog.asked
    put = action.asks if action.form == "ask" else "relax" if action.form == "relax" else None
    for question in (put, action.also_asks):
        if question:
            asked = {**asked, question: asked.get(question, 0) + 1}
    return asked
