"""The master state and its update (eq. 2), for any ontology.

A state's graph is determined by its leaves, so a state stores only those and `state_graph` nests them.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from dqchat.engine.media.frames import ANY, Concept, Frame, Node, Value
from dqchat.engine.media.ontology import STATE, Likelihood, Ontology

Values = tuple[Value | None, ...]  # one for each of the ontology's slots
Marks = tuple[str | None, ...]
Concepts = tuple[Concept, ...]

STATED, ECHOED, REPEATED, CONFIRMED, DENIED = "stated", "echoed", "repeated", "confirmed", "denied"
OFFERED, ACCEPTED, DISPUTED = "offered", "accepted", "disputed"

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
    says: tuple[tuple[str, Value], ...] = ()  # the slots and values that it speaks
    confirms: bool = False  # whether it asks if those are right
    proposes: Concepts = ()  # what a yes would mean besides
    hotel: int | None = None
    topics: tuple[str, ...] = ()  # the user's questions, answered first

    @property
    def summary(self) -> str:
        return "answer" if self.topics else self.form


class OfferState(NamedTuple):
    """Where the negotiation stands."""

    status: str | None = None
    hotel: int | None = None  # the last one offered
    refused: frozenset[int] = frozenset()
    questions: tuple[str, ...] = ()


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
    refuses: bool
    questions: tuple[str, ...]
    weight: float  # the part of the likelihood that is the same in all states


class Updater:
    """Update_s of eq. 2. `count` gives the number of venues that match a state's values."""

    def __init__(
        self, ontology: Ontology, count: Callable[[Values], int], likelihood: Likelihood | None = None
    ) -> None:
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
        edits, answer, refuses, questions = _interpret(utterance, action)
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
        weight = 1.0 if edits or answer or questions or refuses or action.form == "greet" else odds.silent
        asked = index.get(action.asks or "")
        for act, name, value in edits:
            slot = index[name]
            prompted = slot == asked or slot in spoken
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
        return Move(sets, drops, voids, checked, whole, answer, refuses, questions, weight)

    def revise(self, old: Values, move: Move) -> tuple[Values, float]:
        """The values after a move, and how likely the move is where the values were `old`."""
        sets, drops, voids, checked, whole, answer, _, _, weight = move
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


def _interpret(
    utterance: Concepts, action: Action
) -> tuple[list[Concept], str | None, bool, tuple[str, ...]]:
    """The edits, the answer, whether the offer is refused, and the questions, given what the system said."""
    answer, refuses = None, False
    questions: tuple[str, ...] = ()
    edits = []
    for concept in utterance:
        act = concept.act
        if act in ("inform", "deny", "withdraw"):
            edits.append(concept)
        elif act == "answer" and answer != "no":  # Beside a yes, a no is the safer reading.
            answer = concept.slot
        elif act == "ask":
            questions += (concept.slot,)
        elif act == "alternative":
            refuses = True
    if answer == "yes":
        edits[:0] = action.proposes
    elif answer == "skip" and action.asks and all(edit.slot != action.asks for edit in edits):
        edits.append(Concept("inform", action.asks, ANY))
    elif answer == "no" and action.hotel is not None and not edits:
        refuses = True
    return edits, answer, refuses, questions


def negotiate(
    state: State, values: Values, move: Move, action: Action, spoken: dict[int, Value]
) -> OfferState:
    """An offer stands, and can be accepted, only while the goal is the one that it spoke."""
    status, hotel, refused, questions = deal = state.deal
    if status is None and not (
        questions or move.questions or move.refuses or move.checked or action.form == "offer"
    ):
        return deal
    if action.hotel is not None:
        hotel = action.hotel
        stands = _is_all_of(spoken.items(), values)
        status = None if not stands else ACCEPTED if move.answer == "yes" else OFFERED
    elif values != state.values:
        status = None
    elif move.whole and move.checked and move.answer == "no":
        status = DISPUTED
    elif status == DISPUTED and move.answer:
        status = None
    if move.refuses and hotel is not None:
        status, refused = None, refused | {hotel}
    return OfferState(status, hotel, refused, move.questions)


def _is_all_of(spoken: Collection[tuple[int, Value]], values: Values) -> bool:
    for slot, value in spoken:
        if values[slot] != value:
            return False
    return len(spoken) == len(values) - values.count(None) - values.count(ANY)


def state_graph(state: State, ontology: Ontology, hotel_name: str | None = None) -> Frame:
    def leaf(part: str, slot: str, value: Value, grounding: str | None = None) -> Node:
        return Node(ontology.role(STATE, part, slot), value, grounding)

    leaves = [
        leaf("goal", slot, "?" if value is None else value, mark)
        for slot, value, mark in zip(ontology.slots, state.values, state.marks, strict=True)
        if mark
    ]
    status, _, refused, questions = state.deal
    offer = {"offered": hotel_name, "status": status, "refused": len(refused)}
    leaves += [leaf("offer", slot, value) for slot, value in offer.items() if value]
    leaves += [leaf("question", topic, True) for topic in questions]
    if "DATABASE" in ontology.frames:
        leaves.append(leaf("database", "matches", state.matches))
    return ontology.build(STATE, leaves)
