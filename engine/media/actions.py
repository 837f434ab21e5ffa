"""The rules that list the legal master actions, with their baseline scores Q⁰ (§3.3, eq. 7)."""

from collections.abc import Mapping
from itertools import compress, count
from operator import ne

from msgspec import Struct, structs

from dqchat.engine.media.belief import Belief, NBest
from dqchat.engine.media.frames import ANY, Value, notation
from dqchat.engine.media.goal import Search, stay_is_impossible
from dqchat.engine.media.negotiation import ACCEPTED, DISPUTED, TAKEN
from dqchat.engine.media.ontology import Ontology, Pairs, Question, Values
from dqchat.engine.media.questions import Questioner, open_questions
from dqchat.engine.media.state import CONFIRMED, STATED, Action, State
from dqchat.kb.domain import DEPARTURE, STAY_SLOTS
from dqchat.kb.query import Order

SUMMARY_ACTIONS = ("ask", "confirm", "repeat", "read_back", "offer", "book", "relax", "answer", "query")
GREET = Action("greet")

# Q⁰: fixed priorities. The baseline always moves on, and never checks what it heard.
PRIORITY = {"answer": 10.0, "query": 10.0, "relax": 10.0, "book": 10.0, "offer": 8.0}
PRIORITY |= {"read_back": 7.0, "confirm": 6.5, "repeat": 6.0}
SURE = 0.99

Option = tuple[Action, float]  # a legal master action and its Q⁰


class Doubt(Struct, frozen=True, gc=False):
    """The slot on which the belief least agrees with its top hypothesis."""

    slot: int | None = None
    confidence: float = 1.0  # the probability of the top hypothesis's value
    rival: Value | None = None


class BeliefFeatures(Struct, frozen=True):
    """What the rules and the policies read from a master belief."""

    belief: Belief
    top: State
    confidence: float  # the probability that the top hypothesis's values are right, as far as they go
    consent: float  # the probability of the top hypothesis's standing on the offer
    doubt: Doubt
    missing: list[Question]
    turn: int
    clarity: float  # the probability of the top entry of the last n-best list
    length: int  # that entry's number of concepts
    heard: NBest
    said: Pairs  # the top hypothesis's values
    unanswered: list[Question]  # whether or not they are due
    search: Search

    @property
    def ontology(self) -> Ontology:
        return self.search.ontology


class Rules:
    """In a `chat` they suit a person: they doubt absurd numbers, and spend a budget on the best row."""

    def __init__(self, search: Search, *, chat: bool) -> None:
        self.search = search
        self.ontology = ontology = search.ontology
        self.questioner = Questioner(search, chat=chat)
        self._chat = chat
        # No rule is sure to ask for the others, so it matters if the top hypothesis has missed one.
        due = [q for q in ontology.questions.values() if ontology.in_order or q.needed]
        self._asked_anyway = frozenset(slot for question in due for slot in question.answered_by)

    def assess(self, belief: Belief, asked: Mapping[str, int], turn: int, heard: NBest) -> BeliefFeatures:
        top, confidence = belief[0]
        values, status = top.values, top.deal.status
        consent = 1.0
        against: dict[int, float] = {}
        rivals: dict[int, Value] = {}
        for state, q in belief[1:]:
            other = state.values
            if other == values:
                confidence += q
                consent -= q * (state.deal.status != status)
                continue
            agrees = True
            for slot in compress(count(), map(ne, other, values)):
                own, rival = values[slot], other[slot]
                if rival is not None and rival != ANY:
                    if own is None and slot in self._asked_anyway:
                        continue
                    rivals.setdefault(slot, rival)
                elif own is None or own == ANY:
                    continue
                against[slot] = against.get(slot, 0.0) + q
                agrees = False
            confidence += q * agrees
        doubt = Doubt()
        if against:
            weakest = max(against, key=against.__getitem__)
            doubt = Doubt(weakest, 1.0 - against[weakest], rivals.get(weakest))
        said, unanswered = self.ontology.known(values), open_questions(values, self.ontology)
        missing = self.questioner.missing(top, unanswered, asked)
        clarity, length = heard[0][1], len(heard[0][0])
        return BeliefFeatures(
            belief,
            top,
            confidence,
            consent,
            doubt,
            missing,
            turn,
            clarity,
            length,
            heard,
            said,
            unanswered,
            self.search,
        )

    def legal_actions(self, situation: BeliefFeatures, asked: Mapping[str, int]) -> list[Option]:
        """The legal master actions. The first is the baseline's choice."""
        top = situation.top
        onward = self._onward(situation, asked)
        if top.deal.questions:
            # A question always gets its answer, and the dialog moves on in the same breath, short of booking.
            action = next(action for action, _ in onward if action.form != "book")
            return [(structs.replace(action, topics=top.deal.questions), PRIORITY["answer"])]
        if top.deal.status == DISPUTED or (self._chat and onward[0][0].form in ("query", "confirm")):
            return onward
        return onward + self._checks(situation, onward[0][0])

    def _onward(self, situation: BeliefFeatures, asked: Mapping[str, int]) -> list[Option]:
        values, deal, said = situation.top.values, situation.top.deal, situation.said
        if deal.status == DISPUTED:
            return [(Action("read_back", None, said, True), PRIORITY["read_back"])]
        if stay_is_impossible(values, self.ontology):
            dates = tuple(pair for pair in said if pair[0] in STAY_SLOTS)
            return [(Action("query", DEPARTURE, dates), PRIORITY["query"])]
        if not situation.top.matches:
            return [(self._relax(situation.top, said, asked.get("relax", 0)), PRIORITY["relax"])]
        missing = situation.missing
        if missing and not self.ontology.in_order and deal.choice == TAKEN and not self._fits(situation.top):
            missing = []  # The details wait until the user has taken another row.
        if missing:
            fresh = self.fresh(situation.top, said)
            return [(Action("ask", question.slot, fresh), question.priority) for question in missing]
        offer = self.offer(situation.top, said), PRIORITY["offer"]
        if deal.status != ACCEPTED:
            return [offer]
        book = Action("book", None, said, row=deal.row), PRIORITY["book"]
        return [book, offer] if situation.consent < SURE or deal.questions else [book]

    def fresh(self, state: State, said: Pairs) -> Pairs:
        """The values that have not yet been said back."""
        index, marks = self.ontology.index, state.marks
        return tuple([pair for pair in said if marks[index[pair[0]]] == STATED])

    def offer(self, state: State, said: Pairs) -> Action:
        """An offer or, once the row is taken and the details are in, the read-back before the booking."""
        row = self._next_row(state)
        if not self.ontology.offers_are_final and state.deal.choice == TAKEN and row == state.deal.row:
            return Action("read_back", None, said, True, row=row, final=True)
        return Action("offer", None, said, row=row, final=self.ontology.offers_are_final)

    def _fits(self, state: State) -> bool:
        row = state.deal.row
        return row is not None and bool(self.search.mask(state.values) & self.search.catalog.only(row))

    def _next_row(self, state: State) -> int:
        """The row on offer if it fits and is not refused, else the best such, else the refused in turn."""
        search, values, deal = self.search, state.values, state.deal
        # A person who has changed a wish, and chosen no row, is owed the best one for the new wishes.
        stays = deal.status or deal.choice or not (self._chat or deal.row in deal.refused)
        if stays and deal.row is not None and self._fits(state):
            return deal.row
        unseen = search.first(values, deal.order or self._best_in_budget(values), deal.refused)
        if unseen is not None:
            return unseen
        assert deal.row is not None
        mask = search.mask(values)
        return search.catalog.best(mask & -(2 * search.catalog.only(deal.row)) or mask)[0]

    def _best_in_budget(self, values: Values) -> Order | None:
        """Whoever names a ceiling for what the rows are ranked by would rather have the best below it."""
        best, (ranked, _) = self.ontology.declared.get("best_in_budget"), self.ontology.domain.ranking
        budget = self.ontology.held(values).get(ranked) if self._chat and best else None
        return Order(str(best), descending=True) if budget and budget.high is not None else None

    def _relax(self, state: State, said: Pairs, tries: int) -> Action:
        for slot, value in said if self._chat else ():
            if state.marks[self.ontology.index[slot]] != CONFIRMED and self.search.far_fetched(slot, value):
                return Action("confirm", None, ((slot, value),), True)
        if ways := self.search.relaxations(state.values):
            way = ways[tries % len(ways)]
            return Action("relax", way[0].slot, said, proposes=way)
        # Nothing is available then, whatever is given up.
        shut = [slot for slot, value in said if not self.search.allowed(slot, value)]
        timed = [slot for slot, _ in said if self.ontology.columns[slot].kind in ("date", "time")]
        return Action("relax", [*shut, *timed, said[0][0]][0], said)

    def _checks(self, situation: BeliefFeatures, onward: Action) -> list[Option]:
        values, marks, said = situation.top.values, situation.top.marks, situation.said
        slot, confidence, rival = structs.astuple(situation.doubt)
        ontology = self.ontology
        options: list[Option] = []
        if slot is not None and confidence < SURE:
            name, value = ontology.slots[slot], values[slot]
            candidates = tuple([(name, v) for v in (value, rival) if v is not None and v != ANY])
            options.append((Action("confirm", None, candidates[:1], True), PRIORITY["confirm"]))
            if ontology.columns[name].kind != "flag":
                both = candidates[: 2 * (len(candidates) > 1)]
                options.append((Action("repeat", name, both), PRIORITY["repeat"]))
        unsure = options or any(marks[ontology.index[name]] != CONFIRMED for name, _ in said)
        # A person would not hear the goal twice in a row, and an offer speaks it too.
        if unsure and len(said) > 1 and onward.form not in ("read_back", self._chat and "offer"):
            options.append((Action("read_back", None, said, True), PRIORITY["read_back"]))
        return options


def describe(action: Action, search: Search) -> str:
    """An action in the notation of dialog acts, such as confirm(city=Nice)."""
    if action.topics:
        return f"answer({', '.join(action.topics)})"
    if action.row is not None:
        detail = search.catalog.name(action.row)
    elif action.form == "confirm":
        detail = notation(*action.says[0])
    else:
        detail = action.asks or ""
    return f"{action.form}({detail})"
