"""The master state and its update (eq. 2), for any ontology.

A state's graph is determined by its leaves, so a state stores only those and `state_graph` nests them.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from dqchat.engine.media.acts import ANOTHER, ENOUGH
from dqchat.engine.media.frames import ANY, Concept, Frame, Node, Value, label_of
from dqchat.engine.media.ontology import STATE, Likelihood, Ontology, Pairs, Values
from dqchat.kb.query import Order

Marks = tuple[str | None, ...]
Concepts = tuple[Concept, ...]

STATED, ECHOED, REPEATED, CONFIRMED, DENIED = "stated", "echoed", "repeated", "confirmed", "denied"
OFFERED, ACCEPTED, DISPUTED = "offered", "accepted", "disputed"
PICKED, TAKEN = "picked", "taken"  # of a row: the user has asked to see it, or wants it

# The grounding state machine, for events that leave a value as it is. A new value starts as STATED.
GROUNDING: dict[tuple[str | None, str], str] = {
    (STATED, "echo"): ECHOED,
    (STATED, "inform"): REPEATED,
    (ECHOED, "inform"): REPEATED,
    (STATED, "affirm"): CONFIRMED,
    (ECHOED, "affirm"): CONFIRMED,
    (REPEATED, "affirm"): CONFIRMED,
}


class Action(NamedTuple):
    """A master action."""

    form: str  # such as "ask" or "offer"
    asks: str | None = None  # the slot that it wants a value for
    says: Pairs = ()  # the slots and values that it speaks
    confirms: bool = False  # whether it asks if those are right
    proposes: Concepts = ()  # what a yes would mean besides
    row: int | None = None
    topics: tuple[str, ...] = ()  # the user's questions, answered first
    final: bool = False  # whether a yes to it books the row
    also_asks: str | None = None  # a further question, put in the same breath

    @property
    def summary(self) -> str:
        return "answer" if self.topics else self.form

    @property
    def kind(self) -> str:
        """Like the form, but it tells apart the actions that do two things at once."""
        if self.also_asks:
            return "ask_two" if self.form == "ask" else "confirm_ask"
        return "read_back_offer" if self.form == "read_back" and self.final else self.form


class OfferState(NamedTuple):
    """Where the negotiation stands."""

    status: str | None = None
    row: int | None = None  # the last one offered or picked
    refused: frozenset[int] = frozenset()
    questions: tuple[str, ...] = ()
    choice: str | None = None  # PICKED or TAKEN. Unlike the status, it outlasts a change of the goal
    order: Order | None = None
    hurried: bool = False  # the user wants an offer without more questions on what to search for


class State(NamedTuple):
    values: Values
    deal: OfferState
    marks: Marks
    matches: int


class Move(NamedTuple):
    """An utterance read as a reply to the system's action, ready to be applied to any state."""

    sets: list[tuple[int, Value, float, float]]  # slot, value, likelihood where it agrees and conflicts
    drops: list[tuple[int, Value | None, float]]  # slot, the value denied or None for any, likelihood
    voids: list[tuple[int, int]]  # a slot, and one that a new value for it voids
    checked: Sequence[tuple[int, Value]]  # the values that its yes or no is about
    whole: bool  # whether those are put as the whole goal
    answer: str | None
    steers: Concepts  # all that bears on the offer: questions, refusals, picks and orders
    unopposed: Sequence[
        tuple[int, Value, float]
    ]  # slot, the value said back, likelihood where it is not held
    weight: float  # the part of the likelihood that is the same in all states


class Updater:
    """Update_s of eq. 2. `count` gives the number of rows that match a state's values."""

    def __init__(
        self,
        ontology: Ontology,
        count: Callable[[Values], int],
        likelihood: Likelihood | None = None,
        *,
        wide: bool = False,
    ) -> None:
        """With `wide`, the user's silence on a value that was said back, and the table, are evidence too."""
        self.unmatched = ontology.unmatched if wide else 1.0
        self._overlooked = ontology.overlooked if wide else {}
        self.ontology = ontology
        self.count = count
        self.likelihood = likelihood or ontology.likelihood
        self._index = ontology.index
        self._replaces = {
            self._index[slot]: [self._index[other] for other in others]
            for slot, others in ontology.replaces.items()
        }
        blank = (None,) * len(ontology.slots)
        self.start = State(blank, OfferState(), blank, count(blank))

    def update(self, state: State, utterance: Concepts, action: Action) -> State:
        spoken = self.spoken(action)
        move = self.read(utterance, action, spoken)
        values, _ = self.revise(state.values, move)
        deal = negotiate(state, values, move, action, spoken)
        return State(values, deal, self.ground(state, values, move, spoken), self.count(values))

    def spoken(self, action: Action) -> dict[int, Value]:
        return {self._index[slot]: value for slot, value in action.says}

    def read(self, utterance: Concepts, action: Action, spoken: dict[int, Value]) -> Move:
        """Look up the slots that an utterance edits, and weigh each edit against what was asked."""
        odds, index = self.likelihood, self._index
        edits, answer, steers = _interpret(utterance, action)
        sets: list[tuple[int, Value, float, float]] = []
        drops: list[tuple[int, Value | None, float]] = []
        voids = []
        checked = list(spoken.items()) if action.confirms and answer in ("yes", "no") else ()
        if checked and answer == "yes":
            sets = [(slot, value, 1.0, 1.0) for slot, value in checked]
        elif checked:
            drops = [(*checked[0], 1.0)] if len(checked) == 1 else []
            # A no that comes with a correction is about the corrected values alone.
            checked = () if edits else checked
        weight = 1.0 if edits or answer or steers or action.form == "greet" else odds.silent
        asked = index.get(action.asks or "")
        for act, name, value in edits:
            slot = index[name]
            prompted = slot == asked or slot in spoken or name == action.also_asks
            conflicts = 1.0 if prompted else odds.conflicts
            if act != "inform":
                drops.append((slot, value if act == "deny" else None, conflicts))
                if checked:
                    sets = [entry for entry in sets if entry[0] != slot]
                continue
            sets.append((slot, value, odds.agrees, conflicts))
            if asked is not None and not prompted:
                weight *= odds.unprompted
            if slot in self._replaces:
                given = [index[edit[1]] for edit in edits]
                voids += [(slot, other) for other in self._replaces[slot] if other not in given]
        whole = action.form == "read_back"
        unopposed = []
        if self._overlooked and spoken and not checked and (edits or answer == "yes" or steers):
            chance, touched = self._overlooked.get(action.kind, 1.0), [index[edit[1]] for edit in edits]
            unopposed = [(slot, value, chance) for slot, value in spoken.items() if slot not in touched]
        return Move(sets, drops, voids, checked, whole, answer, steers, unopposed, weight)

    def revise(self, old: Values, move: Move) -> tuple[Values, float]:
        """The values after a move, and how likely the move is where the values were `old`."""
        sets, drops, voids, checked, whole, answer, _, unopposed, weight = move
        for slot, value, chance in unopposed:
            if old[slot] != value:
                weight *= chance
        if not sets and not drops and not checked:
            return old, weight
        if checked:
            holds = _is_all_of(checked, old) if whole else all(old[slot] == value for slot, value in checked)
            if holds != (answer == "yes"):
                weight *= self.likelihood.denies_own if holds else self.likelihood.affirms_other
        new = list(old)
        for slot, denied, conflicts in drops:
            held = old[slot]
            if held is not None and (denied is None or denied == held):
                new[slot] = None
                weight *= conflicts
        for slot, value, agrees, conflicts in sets:
            held = new[slot]
            if held is not None:
                weight *= agrees if old[slot] == value else conflicts
            new[slot] = value
        for slot, other in voids:
            if new[slot] != old[slot]:
                new[other] = None
        return tuple(new), weight

    def ground(self, state: State, values: Values, move: Move, spoken: dict[int, Value]) -> Marks:
        """Run the grounding state machine on each slot that the system or the user spoke of."""
        old, marks = state.values, list(state.marks)
        for slot, value in spoken.items():
            if marks[slot] == STATED and old[slot] == value:
                marks[slot] = GROUNDING[STATED, "echo"]
        for slot, _, _ in move.drops:
            if values[slot] is None and old[slot] is not None:
                marks[slot] = DENIED
        affirmed = move.checked and move.answer == "yes"
        for slot, value, _, _ in move.sets:
            event = "affirm" if affirmed and spoken.get(slot) == value else "inform"
            if old[slot] == value:
                marks[slot] = GROUNDING.get((marks[slot], event), marks[slot])
            else:
                marks[slot] = CONFIRMED if event == "affirm" else STATED
        for _, other in move.voids:
            if values[other] is None:
                marks[other] = None
        return tuple(marks)


def _interpret(utterance: Concepts, action: Action) -> tuple[list[Concept], str | None, Concepts]:
    """The edits, the answer, and what bears on the offer, given what the system said."""
    answer = None
    edits = []
    steers: Concepts = ()
    for concept in utterance:
        act = concept.act
        if act in ("inform", "deny", "withdraw"):
            edits.append(concept)
        elif act in ("ask", "alternative", "pick", "sort") or concept == ENOUGH:
            steers += (concept,)
        elif act == "answer" and answer != "no":  # Beside a yes, a no is the safer reading.
            answer = concept.slot
    if answer == "yes":
        edits[:0] = action.proposes
    elif answer == "skip" and action.asks and all(edit.slot != action.asks for edit in edits):
        edits.append(Concept("inform", action.asks, ANY))
    elif answer == "no" and action.form == "offer" and not edits and not any(map(_redirects, steers)):
        steers += (ANOTHER,)
    return edits, answer, steers


def _redirects(concept: Concept) -> bool:
    return concept.act in ("pick", "sort")


def negotiate(
    state: State, values: Values, move: Move, action: Action, spoken: dict[int, Value]
) -> OfferState:
    """An offer stands, and can be accepted, only while the goal is the one that it spoke."""
    deal = state.deal
    if deal.status is None and action.row is None and not (deal.questions or move.steers or move.checked):
        return deal
    status, row, refused, _, choice, order, hurried = deal
    if move.whole and move.checked and move.answer == "no" and values == state.values:
        status = DISPUTED
    elif action.row is not None:
        agreed = move.answer == "yes"
        stands = _is_all_of(spoken.items(), values)
        status = None if not stands else ACCEPTED if agreed and action.final else OFFERED
        if action.form == "book" or (agreed and not action.final):
            choice = TAKEN
        elif action.row != row:
            choice = None
    elif values != state.values or (status == DISPUTED and move.answer):
        status = None
    if action.row is not None:
        row = action.row
    questions: tuple[str, ...] = ()
    for act, slot, value in move.steers:
        if act == "ask":
            questions += (slot,)
        elif act == "alternative" and row is not None:
            status, refused, choice = None, refused | {row}, None
        elif act == "sort":
            status, choice, order, hurried = None, None, Order(str(value), slot == "descending"), True
        elif act == "pick":
            assert isinstance(value, int)
            status, row, refused, choice, hurried = None, value, refused - {value}, slot, True
        elif act == "answer":
            hurried = True
    return OfferState(status, row, refused, questions, choice, order, hurried)


def _is_all_of(spoken: Collection[tuple[int, Value]], values: Values) -> bool:
    for slot, value in spoken:
        if values[slot] != value:
            return False
    return len(spoken) == len(values) - values.count(None) - values.count(ANY)


def state_graph(state: State, ontology: Ontology, row_name: str | None = None) -> Frame:
    def leaf(part: str, slot: str, value: Value, grounding: str | None = None) -> Node:
        return Node(ontology.role(STATE, part, slot), label_of(value), grounding)

    leaves = [
        leaf("goal", slot, "?" if value is None else value, mark)
        for slot, value, mark in zip(ontology.slots, state.values, state.marks, strict=True)
        if mark
    ]
    status, _, refused, questions, choice, order, _ = state.deal
    offer = {"offered": row_name, "status": status or choice, "refused": len(refused)}
    offer["order"] = order and f"{'highest' if order.descending else 'lowest'} {order.column}"
    leaves += [leaf("offer", slot, value) for slot, value in offer.items() if value]
    leaves += [leaf("question", topic, True) for topic in questions]
    if "DATABASE" in ontology.frames:
        leaves.append(leaf("database", "matches", state.matches))
    return ontology.build(STATE, leaves)
