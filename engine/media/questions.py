"""What is left to ask: a domain's own questions in their order, or the one that best narrows the rows."""

from collections.abc import Mapping

from dqchat.engine.media.frames import ANY
from dqchat.engine.media.goal import Search, stay
from dqchat.engine.media.negotiation import TAKEN
from dqchat.engine.media.ontology import Ontology, Question, Values
from dqchat.engine.media.state import DENIED, State
from dqchat.kb.domain import ARRIVAL, DEPARTURE, Column
from dqchat.kb.query import Query, Value
from dqchat.kb.search import Mask

PATIENCE = 3  # times that an optional question is put
TACT = 2  # the same, for a wish that a person keeps passing over
MOST_QUESTIONS = 3  # that narrow a table before an offer
MOST_DECLINED = 2  # of those: a user who does not care twice wants to see something
FEW_ROWS = 3  # offering them one by one takes no longer than a question would
LEAST_NARROWING = 0.85  # the share of the rows that a question worth asking leaves, at most
CLOSE = 1.3  # times the rows that the best question leaves
FEW_VALUES = 6  # among more numbers or times than these, people name a bound
REOPENED = 9.0  # Q⁰ of a question on a value that was taken back
REMEMBERED = 1 << 12


def open_questions(values: Values, ontology: Ontology) -> list[Question]:
    arrival, departure = stay(values, ontology)
    unknown = {ARRIVAL: not arrival, DEPARTURE: arrival and not departure} if ontology.stay else {}
    questions = []
    for slot, question in ontology.questions.items():
        if slot in unknown:
            questions += [question] if unknown[slot] else []
            continue
        for place in question.answered_by:
            if values[place] is not None:
                break
        else:
            questions.append(question)
    return questions


def due_among(questions: list[Question], state: State, ontology: Ontology) -> list[Question]:
    """Those of a state's open questions that are due whatever the table holds."""
    if ontology.in_order and not state.deal.hurried:
        return questions
    if not ontology.in_order and state.deal.choice != TAKEN:
        return []
    return [question for question in questions if question.needed or not question.optional]


def out_of_patience(question: Question | None, asked: Mapping[str, int]) -> bool:
    return question is not None and question.optional and asked.get(question.slot, 0) >= PATIENCE


class Questioner:
    def __init__(self, search: Search, *, chat: bool) -> None:
        self._search = search
        self._ontology = search.ontology
        self._chat = chat
        self._shares: dict[tuple[str, Mask], float] = {}

    def missing(self, state: State, unanswered: list[Question], asked: Mapping[str, int]) -> list[Question]:
        """What to ask before the next offer or read-back, most pressing first."""
        ontology = self._ontology
        due = due_among(unanswered, state, ontology)
        if self._chat:
            due = [q for q in due if q.needed or not q.optional or asked.get(q.slot, 0) < TACT]
            due = list(dict.fromkeys([*self._reopened(state), *due]))
        if due and asked and max(asked.values()) >= PATIENCE:
            due = [question for question in due if not out_of_patience(question, asked)]
        if due or ontology.in_order or not self._pays_to_ask(state, asked):
            return due
        return self.narrowing(state, asked)[:1]

    def narrowing(self, state: State, asked: Mapping[str, int]) -> list[Question]:
        """The open questions that would narrow the matching rows, the one that leaves fewest first."""
        values, ontology = state.values, self._ontology
        settled = set(asked)
        if hours := ontology.domain.hours:  # a date has its day of the week
            dates = [key for key, detail in ontology.domain.details.items() if detail.kind == "date"]
            settled |= {hours.days for key in dates if values[ontology.index[key]] is not None}
        questions = [
            question
            for question in ontology.questions.values()
            if question.narrows and values[question.answered_by[0]] is None and question.slot not in settled
        ]
        shares = self._shares_left(values, [question.slot for question in questions])
        # A table's first columns tend to matter most, so they win where it is close.
        close = CLOSE * min(shares, default=0)
        ranked = sorted(
            (max(share, close), place) for place, share in enumerate(shares) if share <= LEAST_NARROWING
        )
        return [questions[place] for _, place in ranked]

    def _pays_to_ask(self, state: State, asked: Mapping[str, int]) -> bool:
        deal, questions = state.deal, self._ontology.questions
        if deal.row is not None or deal.hurried or state.matches <= FEW_ROWS:
            return False
        put = sum(times for slot, times in asked.items() if slot in questions)
        return put < MOST_QUESTIONS and state.values.count(ANY) < MOST_DECLINED

    def _reopened(self, state: State) -> list[Question]:
        """A value that was taken back, with nothing in its place, is asked for even if nothing else is."""
        ontology = self._ontology
        if DENIED not in state.marks:
            return []
        filled = {
            ontology.column_of(s) for s, v in zip(ontology.slots, state.values, strict=True) if v is not None
        }
        return [
            ontology.questions.get(slot) or Question(slot, (place,), REOPENED, True, True, False)
            for place, (slot, mark) in enumerate(zip(ontology.slots, state.marks, strict=True))
            if mark == DENIED and ontology.column_of(slot) not in filled and place not in ontology.stay
        ]

    def _shares_left(self, values: Values, slots: list[str]) -> list[float]:
        search, mask = self._search, self._search.mask(values)
        if len(self._shares) > REMEMBERED:
            self._shares.clear()
        if fresh := [slot for slot in slots if (slot, mask) not in self._shares]:
            query, rows = Query(self._ontology.held(values)), mask.bit_count()
            for slot in fresh:
                column = self._ontology.columns[slot]
                self._shares[slot, mask] = share_left(column, search.catalog.values(column.key, query), rows)
        return [self._shares[slot, mask] for slot in slots]


def share_left(column: Column, counts: Mapping[Value, int], rows: int) -> float:
    """The share of the rows that an answer is expected to leave, if the user wants one of them."""
    total = sum(counts.values())
    if not total:
        return 1.0
    if column.kind == "flag":  # whoever does not ask for it does not mind it
        having = counts.get(True, 0) / rows
        return 1 - having + having**2
    alike = sum(count * count for count in counts.values()) / (total * rows)
    many = column.kind in ("number", "time") and len(counts) > FEW_VALUES
    if many or column.kind == "people" or column.match != "equal":
        alike = (1 + alike) / 2  # a bound leaves the rows on one side as well
    known = min(1.0, total / rows)
    return known * alike + 1 - known
