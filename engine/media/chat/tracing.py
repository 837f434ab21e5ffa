"""Turning a dialog's inner state into the trace that screens and `--json` show."""

from dqchat.engine.dialog.outcome import Outcome
from dqchat.engine.dialog.suggestions import quick_replies
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.actions import describe
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.goal import flat_goal
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import Concepts, State, state_graph
from dqchat.engine.media.trace import FlatGoal, Heard, Hypothesis, MediaTrace, Score
from dqchat.kb.domain import DEPARTURE, NIGHTS
from dqchat.kb.query import Query


def trace_of(
    dialog: Dialog, heard: NBest, said: Concepts | None, manager: Manager, words: Wording
) -> MediaTrace:
    action, top = dialog.action, dialog.situation.top
    asks, confirming = _awaited(dialog)
    row = action.row if action.form == "offer" else None
    held = held_in(dialog)
    return MediaTrace(
        heard=tuple(Heard(_label(utterance), p) for utterance, p in heard),
        said=None if said is None else _label(said),
        belief=tuple(_hypothesis(state, q, manager) for state, q in dialog.situation.belief),
        summary=manager.policy.summarize(dialog),
        scores=_scores(dialog, manager),
        action=action.summary,
        asks=asks,
        confirming=confirming,
        offer=None if row is None else manager.catalog.name(row),
        outcome=Outcome(
            manager.search.query(top),
            top.matches,
            row,
            wishes=words.phrases(held),
            quick_replies=quick_replies(words, "confirm" if action.proposes else asks, Query(held)),
        ),
    )


def _awaited(dialog: Dialog) -> tuple[str | None, FlatGoal | None]:
    """The `asks` and `confirming` of the JSON interface."""
    action, ontology = dialog.action, dialog.situation.ontology
    if not action.confirms:
        return "offer" if action.form == "offer" else action.asks and _goal_key(action.asks, ontology), None
    # Given the rest of the stay, nights read back as a departure.
    stay = [
        pair
        for pair in ontology.known(dialog.situation.top.values)
        if ontology.index[pair[0]] in ontology.stay
    ]
    keys = {_goal_key(slot, ontology) for slot, _ in action.says}
    return "confirm", {
        key: value for key, value in flat_goal([*stay, *action.says], ontology).items() if key in keys
    }


def _goal_key(slot: str, ontology: Ontology) -> str:
    if slot == NIGHTS and ontology.stay:
        return DEPARTURE
    groups = (question.slot for question in ontology.questions.values() if slot in question.covers)
    return next(groups, slot) if slot in ontology.columns and ontology.columns[slot].kind == "flag" else slot


def _label(utterance: Concepts) -> str:
    return " ".join(map(str, utterance)) or "nothing"


def _hypothesis(state: State, probability: float, manager: Manager) -> Hypothesis:
    ontology, row = manager.ontology, state.deal.row
    graph = state_graph(state, ontology, None if row is None else manager.catalog.name(row))
    return Hypothesis(probability, graph, flat_goal(ontology.known(state.values), ontology), state.matches)


def _scores(dialog: Dialog, manager: Manager) -> tuple[Score, ...]:
    decision = dialog.decision
    scores = (
        Score(
            describe(action, manager.search),
            rule if decision.values else decision.scores[number],
            decision.values[number] if decision.values else None,
            decision.scores[number],
            action == dialog.action,
        )
        for number, (action, rule) in enumerate(dialog.options)
    )
    return tuple(sorted(scores, key=lambda score: -score.mixed))
