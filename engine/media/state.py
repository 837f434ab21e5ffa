"""The master state and its update (eq. 2), for any ontology.

A state's graph is determined by its leaves, so a state stores only those and `state_graph` nests them.
"""

from collections.abc import Callable
from operator import itemgetter

from msgspec import Struct, structs

from dqchat.engine.media.acts import ANOTHER, ENOUGH
from dqchat.engine.media.frames import ANY, Concept, Frame, Node, Value, label_of
from dqchat.engine.media.negotiation import Exchange, OfferState, negotiate
from dqchat.engine.media.ontology import STATE, Likelihood, Ontology, Pairs, Values

Marks = tuple[str | None, ...]
Concepts = tuple[Concept, ...]

STATED, ECHOED, REPEATED, CONFIRMED, DENIED = "stated", "echoed", "repeated", "confirmed", "denied"

# The grounding state machine, for events that leave a value as it is. A new value starts as STATED.
GROUNDING: dict[tuple[str | None, str], str] = {
    (STATED, "echo"): ECHOED,
    (STATED, "inform"): REPEATED,
    (ECHOED, "inform"): REPEATED,
    (STATED, "affirm"): CONFIRMED,
    (ECHOED, "affirm"): CONFIRMED,
    (REPEATED, "affirm"): CONFIRMED,
}


# The records of a turn hold no cycles, and are made faster with `gc=False`.
class Action(Struct, frozen=True, gc=False):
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


class State(Struct, frozen=True, gc=False):
    values: Values
    deal: OfferState
    marks: Marks
    matches: int


class Spoken:
    """The values that an action speaks, by the number of their slot."""

    def __init__(self, values: dict[int, Value]) -> None:
        self.values = values
        self._get = itemgetter(*values) if values else len
        self._own = self._get(values) if values else None

    def held_by(self, values: Values) -> bool:
        return not self.values or self._get(values) == self._own

    def are_all_of(self, values: Values) -> bool:
        if not self.held_by(values):
            return False
        others = len(values) - len(self.values) - values.count(None)
        return not others or others == values.count(ANY)


class Move(Struct, frozen=True, gc=False):
    """An utterance read as a reply to the system's action, ready to be applied to any state."""

    sets: list[tuple[int, Value, float, float]]  # slot, value, likelihood where it agrees and conflicts
    drops: list[tuple[int, Value | None, float]]  # slot, the value denied or None for any, likelihood
    voids: list[tuple[int, int]]  # a slot, and one that a new value for it voids
    checks: Callable[[Values], bool] | None  # whether a state holds the values that its yes or no is about
    unopposed: list[tuple[int, Value]]  # the values that were said back, and that it leaves alone
    overlooked: float  # its likelihood where one of those is not held
    weight: float  # the part of the likelihood that is the same in all states
    spoken: Spoken
    exchange: Exchange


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
        self.wide = wide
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
        move = self.read(utterance, action, self.spoken(action))
        values, deal, _ = self.revise(state, move)
        return State(values, deal, self.ground(state, values, move), self.count(values))

    def spoken(self, action: Action) -> Spoken:
        return Spoken({self._index[slot]: value for slot, value in action.says})

    def read(self, utterance: Concepts, action: Action, spoken: Spoken) -> Move:
        """Look up the slots that an utterance edits, and weigh each edit against what was asked."""
        odds, index, said = self.likelihood, self._index, spoken.values
        edits, answer, steers = _interpret(utterance, action)
        sets: list[tuple[int, Value, float, float]] = []
        drops: list[tuple[int, Value | None, float]] = []
        voids = []
        checked = bool(action.confirms and said) and answer in ("yes", "no")
        if checked and answer == "yes":
            sets = [(slot, value, 1.0, 1.0) for slot, value in said.items()]
        elif checked:
            drops = [(slot, value, 1.0) for slot, value in said.items() if len(said) == 1]
            # A no that comes with a correction is about the corrected values alone.
            checked = not edits
        weight = 1.0 if edits or answer or steers or action.form == "greet" else odds.silent
        asked = index.get(action.asks or "")
        for act, name, value in edits:
            slot = index[name]
            prompted = slot == asked or slot in said or name == action.also_asks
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
        checks = (spoken.are_all_of if whole else spoken.held_by) if checked else None
        unopposed, overlooked = [], 1.0
        if self.wide and said and not checked and (edits or answer == "yes" or steers):
            overlooked, touched = (
                self.ontology.overlooked.get(action.kind, 1.0),
                [index[edit[1]] for edit in edits],
            )
            if action.row is None or answer != "yes":
                unopposed = [pair for pair in said.items() if pair[0] not in touched]
        denied = whole and checked and answer == "no"
        exchange = Exchange(action.row, action.final, action.form == "book", answer, denied, steers)
        return Move(sets, drops, voids, checks, unopposed, overlooked, weight, spoken, exchange)

    def revise(self, state: State, move: Move) -> tuple[Values, OfferState, float]:
        """A state's values and offer after a move, and how likely the move is in that state."""
        checks, weight, exchange = move.checks, move.weight, move.exchange
        values = old = state.values
        for slot, value in move.unopposed:
            if old[slot] != value:
                weight *= move.overlooked
        if checks and (holds := checks(old)) != (exchange.answer == "yes"):
            weight *= self.likelihood.denies_own if holds else self.likelihood.affirms_other
        if move.sets or move.drops:
            values, weight = _edited(old, move, weight)
        if exchange.row is None:
            return values, negotiate(state.deal, exchange, values == old), weight
        stands = move.spoken.are_all_of(values)
        if not stands and exchange.answer == "yes":
            weight *= move.overlooked
        return values, negotiate(state.deal, exchange, stands), weight

    def ground(self, state: State, values: Values, move: Move) -> Marks:
        """Run the grounding state machine on each slot that the system or the user spoke of."""
        old, marks, spoken = state.values, list(state.marks), move.spoken.values
        for slot, value in spoken.items() if STATED in marks else ():
            if marks[slot] == STATED and old[slot] == value:
                marks[slot] = GROUNDING[STATED, "echo"]
        for slot, _, _ in move.drops:
            if values[slot] is None and old[slot] is not None:
                marks[slot] = DENIED
        affirmed = move.checks and move.exchange.answer == "yes"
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


def _edited(old: Values, move: Move, weight: float) -> tuple[Values, float]:
    new = list(old)
    for slot, denied, conflicts in move.drops:
        held = old[slot]
        if held is not None and (denied is None or denied == held):
            new[slot] = None
            weight *= conflicts
    for slot, value, agrees, conflicts in move.sets:
        held = new[slot]
        if held is not None:
            weight *= agrees if old[slot] == value else conflicts
        new[slot] = value
    for slot, other in move.voids:
        if new[slot] != old[slot]:
            new[other] = None
    return tuple(new), weight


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


def state_graph(state: State, ontology: Ontology, row_name: str | None = None) -> Frame:
    def leaf(part: str, slot: str, value: Value, grounding: str | None = None) -> Node:
        return Node(ontology.role(STATE, part, slot), label_of(value), grounding)

    leaves = [
        leaf("goal", slot, "?" if value is None else value, mark)
        for slot, value, mark in zip(ontology.slots, state.values, state.marks, strict=True)
        if mark
    ]
    status, _, refused, questions, choice, order, _ = structs.astuple(state.deal)
    offer = {"offered": row_name, "status": status or choice, "refused": len(refused)}
    offer["order"] = order and f"{'highest' if order.descending else 'lowest'} {order.column}"
    leaves += [leaf("offer", slot, value) for slot, value in offer.items() if value]
    leaves += [leaf("question", topic, True) for topic in questions]
    if "DATABASE" in ontology.frames:
        leaves.append(leaf("database", "matches", state.matches))
    return ontology.build(STATE, leaves)
