"""Turning a dialog's inner state into the trace that screens and `--json` show."""

from dqchat.engine.dialog.outcome import Outcome
from dqchat.engine.dialog.suggestions import quick_replies
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.actions import describe
from dqchat.engine.media.belief import Belief, NBest, with_unheard
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.goal import flat_goal
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import Concepts, State, state_graph
from dqchat.engine.media.trace import FlatGoal, Heard, Hypothesis, MediaTrace, Score, Update
from dqchat.kb.domain import DEPARTURE, NIGHTS
from dqchat.kb.query import Query


def trace_of(
    dialog: Dialog,
    heard: NBest,
    said: Concepts | None,
    manager: Manager,
    words: Wording,
    before: Dialog | None = None,
) -> MediaTrace:
    """`before` is the dialog that `heard` was an answer to, if the manager took a step."""
    updates = _updates(before, heard, dialog.situation.belief, manager) if before else {}
    action, top = dialog.action, dialog.situation.top
    asks, confirming = _awaited(dialog)
    row = action.row if action.form == "offer" else None
    held = held_in(dialog)
    return MediaTrace(
        heard=tuple(Heard(_label(utterance), p) for utterance, p in heard),
        said=None if said is None else _label(said),
        belief=tuple(_hypothesis(s, q, updates.get(s), manager) for s, q in dialog.situation.belief),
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
        confidence=dialog.situation.confidence,
    )


def _updates(before: Dialog, heard: NBest, belief: Belief, manager: Manager) -> dict[State, Update]:
    """Each state's likeliest origin. It is found again here, so that batch runs need not keep it."""
    updater, action = manager.updater, before.action
    origins: dict[object, tuple[float, float, float]] = {}
    for utterance, p in with_unheard(heard):
        move = updater.read(manager.restate(utterance, before), action, updater.spoken(action))
        for state, q in before.situation.belief:
            values, deal, likelihood = updater.revise(state, move)
            origins[values, deal] = max(origins.get((values, deal), (0.0, q, p)), (q * p * likelihood, q, p))
    found = [origins.get((state.values, state.deal), (0.0, 0.0, 0.0)) for state, _ in belief]
    if not all(weight for weight, _, _ in found):  # the chat has moved the manager on since
        return {}
    fits = [posterior / (q * p) for (_, posterior), (_, q, p) in zip(belief, found, strict=True)]
    return {
        state: Update(q, p, fit / max(fits))
        for (state, _), (_, q, p), fit in zip(belief, found, fits, strict=True)
    }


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


def _goal(state: State, ontology: Ontology) -> FlatGoal:
    """The hotels' keys are plain values: `stars` is a floor, so "3 at most" is in `constraints` alone."""
    goal = flat_goal(ontology.known(state.values), ontology)
    return {key: value for key, value in goal.items() if not (ontology.declared and isinstance(value, dict))}


def _hypothesis(state: State, probability: float, update: Update | None, manager: Manager) -> Hypothesis:
    ontology, row = manager.ontology, state.deal.row
    graph = state_graph(state, ontology, None if row is None else manager.catalog.name(row))
    goal = _goal(state, ontology)
    return Hypothesis(probability, graph, goal, state.matches, update)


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
