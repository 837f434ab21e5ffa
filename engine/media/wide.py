"""More to decide than in the paper: when to offer, and whether to do two things at once."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from dqchat.engine.media.actions import BeliefFeatures, Option, Rules
from dqchat.engine.media.goal import stay_is_impossible
from dqchat.engine.media.negotiation import ACCEPTED, TAKEN
from dqchat.engine.media.ontology import Ontology, Pairs
from dqchat.engine.media.questions import out_of_patience
from dqchat.engine.media.state import Action, State

# A "wish" is a question that only narrows the search, so that an offer can be made without it.
MOVES = (
    *("ask", "ask_wish", "ask_two", "ask_two_wishes", "confirm", "confirm_ask", "repeat", "read_back"),
    *("offer", "read_back_offer", "book", "relax", "query"),
)
ADDED = 5.0  # Q⁰ of the added actions, below that of all the paper's

_NUMBERS = {move: number for number, move in enumerate(MOVES)}
_OF_WISHES = {"ask": "ask_wish", "ask_two": "ask_two_wishes"}


def move_of(action: Action, ontology: Ontology) -> int:
    """An action's place in MOVES. The greeting is an open question."""
    kind = action.kind
    if action.form == "ask" and action.asks in ontology.wishes_asked:
        kind = _OF_WISHES[kind]
    return _NUMBERS.get(kind, 0)


class WideRules(Rules):
    def legal_actions(self, situation: BeliefFeatures, asked: Mapping[str, int]) -> list[Option]:
        """The paper's actions come first. A booking still needs a yes to an offer with all of its terms."""
        top = situation.top
        if top.deal.status == ACCEPTED:
            situation = structs.replace(situation, missing=[])
        options = self._onward(situation, asked)
        onward = options[0][0]
        checks = self._checks(situation, onward)
        stuck = not top.matches or stay_is_impossible(top.values, self.ontology)
        added = [] if stuck else self._added(situation, asked, onward, checks)
        options = [*options, *checks, *[(action, ADDED) for action in added]]
        if topics := top.deal.questions:
            return [
                (structs.replace(action, topics=topics), q) for action, q in options if action.form != "book"
            ]
        return options

    def offer(self, state: State, said: Pairs) -> Action:
        """A user who is weighing a row overlooks more of a read-back, so a yes to both confirms no value."""
        action = super().offer(state, said)
        return structs.replace(action, confirms=False) if action.confirms else action

    def _added(
        self, situation: BeliefFeatures, asked: Mapping[str, int], onward: Action, checks: Sequence[Option]
    ) -> list[Action]:
        top, said, ontology = situation.top, situation.said, self.ontology
        unanswered = [q for q in situation.unanswered if not out_of_patience(q, asked)]
        due = [question for question in unanswered if question.needed or not question.optional]
        needed = [question.slot for question in due if question.slot not in ontology.wishes_asked]
        narrowing = unanswered if ontology.in_order else self.questioner.narrowing(top, asked)
        wishes = [question.slot for question in narrowing if question.slot in ontology.wishes_asked]
        fresh = onward.says if onward.form == "ask" else self.fresh(top, said)
        actions, listed = [], [question.slot for question in situation.missing]
        for slots in (needed + wishes) if needed else (), wishes:
            if slots and slots[0] not in listed:
                actions.append(Action("ask", slots[0], fresh))
            if len(slots) > 1:
                actions.append(Action("ask", slots[0], fresh, also_asks=slots[1]))
        if checks and checks[0][0].form == "confirm":
            doubted = checks[0][0].says[0][0]
            if following := next((slot for slot in needed + wishes if slot != doubted), None):
                actions.append(structs.replace(checks[0][0], also_asks=following))
        complete = all(question.optional for question in due) if ontology.in_order else not due
        if complete or not (ontology.in_order or top.deal.choice == TAKEN):
            offer = onward if onward.row is not None and onward.form != "book" else self.offer(top, said)
            actions += [] if offer is onward else [offer]
            if complete and said and offer.form == "offer":
                actions.append(Action("read_back", None, said, row=offer.row, final=True))
        return actions
