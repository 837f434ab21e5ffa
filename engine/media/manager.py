"""The dialog manager: from an n-best list to a master action. The chat and batch runs share it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from msgspec import Struct, structs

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


class Decision(Struct, frozen=True):
    """A policy's view of one turn."""

    scores: Sequence[float]  # Q^mixed, for each legal action
    values: Sequence[float] | None = None  # Q^π
    observation: int = 0
    belief: SummaryBelief = ()
    memory: Any = None  # whatever else the policy wants to find in `before` in the next turn


class Policy(Protocol):
    """It may also have `decide_all`, which takes a list for each argument of `decide`."""

    wide: bool  # whether it has the added actions, and the further evidence in its belief

    def decide(self, situation: BeliefFeatures, options: Sequence[Option], before: "Dialog") -> Decision:
        """Score the legal actions. `before` is the dialog as it stood when the user spoke."""

    def summarize(self, dialog: "Dialog") -> Summary:
        """The summary observation and belief, in words."""


class Dialog(Struct, frozen=True):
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
        return self.step_all([dialog], [heard])[0]

    def step_all(self, dialogs: Sequence[Dialog], heard: Sequence[NBest]) -> list[Dialog]:
        """A turn of each dialog. Running one stage for all before the next suits the processor's caches."""
        restated: list[NBest] = [
            [(restate(said, dialog.action, self.ontology, chat=self._chat), p) for said, p in nbest]
            for dialog, nbest in zip(dialogs, heard, strict=True)
        ]
        if self._trusts_table:
            restated = [weigh_by_table(nbest, self.search) for nbest in restated]
        beliefs = [
            update_belief(dialog.situation.belief, nbest, dialog.action, self.updater)
            for dialog, nbest in zip(dialogs, restated, strict=True)
        ]
        return self._decide(dialogs, beliefs, heard)

    def restate(self, utterance: Concepts, dialog: Dialog) -> Concepts:
        return restate(utterance, dialog.action, self.ontology, chat=self._chat)

    def insist(self, dialog: Dialog) -> Dialog:
        """After a turn with nothing usable in it: the same action, while it is worth repeating."""
        action, asked = dialog.action, _count_question(dialog)
        question = next((q for q in dialog.situation.missing if q.slot == action.asks), None)
        if action.form == "greet" or (action.form == "ask" and out_of_patience(question, asked)):
            [dialog] = self._decide([dialog], [dialog.situation.belief], [SILENCE])
            return structs.replace(dialog, action=structs.replace(dialog.action, topics=()))
        return structs.replace(dialog, action=structs.replace(action, topics=()), asked=asked)

    def _decide(
        self, dialogs: Sequence[Dialog], beliefs: Sequence[Belief], heard: Sequence[NBest]
    ) -> list[Dialog]:
        asked = list(map(_count_question, dialogs))
        turns = [dialog.situation.turn + 1 for dialog in dialogs]
        situations = list(map(self.rules.assess, beliefs, asked, turns, heard))
        options = list(map(self.rules.legal_actions, situations, asked))
        decide_all = getattr(self.policy, "decide_all", None) or partial(map, self.policy.decide)
        decisions = list(decide_all(situations, options, dialogs))
        return list(map(Dialog, situations, options, decisions, map(_chosen, options, decisions), asked))


def mixed(values: Sequence[float], options: Sequence[Option], mix: float) -> list[float]:
    """Q^mixed (eq. 8), given Q^π and λ."""
    return [mix * value + (1 - mix) * options[place][1] for place, value in enumerate(values)]


def _chosen(options: Sequence[Option], decision: Decision) -> Action:
    return options[decision.scores.index(max(decision.scores))][0]


def _count_question(dialog: Dialog) -> Mapping[str, int]:
    action, asked = dialog.action, dialog.asked
    put = action.asks if action.form == "ask" else "relax" if action.form == "relax" else None
    for question in (put, action.also_asks):
        if question:
            asked = {**asked, question: asked.get(question, 0) + 1}
    return asked
