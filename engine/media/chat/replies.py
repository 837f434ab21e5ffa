"""Master actions in words."""

from collections.abc import Iterator

from dqchat.engine.dialog import answers
from dqchat.engine.dialog.bookings import Booking
from dqchat.engine.dialog.terms import booking_in_words, booking_of, details_in_words
from dqchat.engine.dialog.validation import stay_fault
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.negotiation import DISPUTED
from dqchat.engine.media.ontology import Pairs
from dqchat.engine.understanding.reading import Reading, Role
from dqchat.kb.domain import ARRIVAL, STAY_SLOTS
from dqchat.kb.query import Constraint, Query

EXAMPLES = 3  # of the flags that one question covers


def welcome(words: Wording) -> str:
    hello = words.domain.replies.get("hello", "")
    if not hello or "{" in hello:
        hello = words("say.welcome", value=words.language.number(len(words.catalog), grouped=True))
    return f"{hello} {words('say.open')}"


class Replies:
    """What the system says at one point of a dialog."""

    def __init__(self, words: Wording, dialog: Dialog) -> None:
        self._words = words
        self._action = dialog.action
        self._deal = dialog.situation.top.deal
        self._ontology = dialog.situation.ontology
        self._held = held_in(dialog)
        self._query = Query(self._held, self._deal.order)

    def act(self, known: int | None, standing: Booking | None = None, *, again: bool = False) -> str:
        """The row `known` needs no introduction. Said `again`, an action is cut down to its question."""
        words, action = self._words, self._action
        if action.row is not None:
            return " ".join(self._offer(action.row, known, standing))
        match action.form:
            case "greet":
                parts = [words("say.open")]
            case "ask":
                echo = self._spoken(action.says)
                parts = [words("say.noted", wishes=echo) if echo and not again else "", self._question()]
            case "confirm":
                parts = [words("say.confirm", wishes=self._spoken(action.says))]
            case "repeat" if action.says:
                first, second = (words.wishes(self._ontology.wishes([pair])) for pair in action.says)
                parts = [words("say.choose", first=first, second=second)]
            case "repeat":
                parts = [words("say.repeat"), self._question()]
            case "read_back":
                key = "say.disputed" if self._deal.status == DISPUTED else "say.read_back"
                parts = [words(key, wishes=words.wishes(self._held))]
            case "relax":
                parts = [
                    "" if again else words("say.no_match", wishes=words.wishes(self._held)),
                    self._way_out(),
                ]
            case _:
                parts = [stay_fault(self._held, words) or "", self._question()]
        return " ".join(filter(None, parts))

    def _spoken(self, pairs: Pairs) -> str:
        """Part of a stay brings the rest, and one bound the other, so that a misreading shows."""
        said = self._ontology.wishes(pairs)
        keys = [*said, *STAY_SLOTS] if self._ontology.stay and said.keys() & STAY_SLOTS else said
        held = {key: self._held[key] for key in keys if key in self._held}
        return self._words.wishes(held | said if self._action.confirms else said | held)

    def _question(self) -> str:
        slots = filter(None, (self._action.asks, self._action.also_asks))
        return " ".join(map(self._question_on, slots))

    def _question_on(self, slot: str) -> str:
        words, question = self._words, self._ontology.questions.get(slot)
        if question and question.covers:
            flags = [key for key in question.covers if words.columns[key].kind == "flag"]
            if self._held.keys() & flags:
                return words("say.ask_group_more")
            shortest = sorted(map(words.a_label, flags), key=len)[:EXAMPLES]
            return words("say.ask_group", names=words.listing(shortest, "or"))
        if slot == ARRIVAL and self._ontology.stay:  # the domain's own question may ask for the length too
            if self._held.keys() & STAY_SLOTS:
                return words("ask.arrival")
            return words.columns[ARRIVAL].ask or words("say.ask_stay")
        if slot != self._ontology.column_of(slot) and self._ontology.match(slot) == "at_least":
            return words.of_column("ask", "at_least", self._ontology.column_of(slot))
        return words.question(self._ontology.column_of(slot), self._query)

    def _way_out(self) -> str:
        if not self._action.proposes:
            return self._words("say.other_dates" if self._ontology.stay else "say.other_times")
        ontology, proposes = self._ontology, self._action.proposes
        given_up = {ontology.column_of(slot): Constraint() for _, slot, _ in proposes}
        stretched = ontology.wishes((slot, value) for act, slot, value in proposes if act == "inform")
        return answers.proposal(self._words, given_up | stretched, self._held)

    def _offer(self, row: int, known: int | None, standing: Booking | None) -> Iterator[str]:
        words, action = self._words, self._action
        booking = booking_of(words.catalog, row, self._held)
        if action.form == "book":
            yield words("say.made", booking=booking_in_words(words, booking))
            return
        # An offer that reads the wishes back too.
        with_goal = action.form == "read_back" and not action.confirms
        if with_goal and (wishes := {k: w for k, w in self._held.items() if k in words.domain.columns}):
            yield words("say.noted", wishes=words.wishes(wishes))
        is_new = (action.form == "offer" or with_goal) and row != known
        if action.form == "offer" and row in self._deal.refused and self._deal.status is None:
            yield words("say.no_other")
        if is_new:
            about = words.about(row, self._query)
            yield words("say.offer" if about else "say.offer_bare", name=words.name(row), about=about)
        if not action.final:
            yield words("say.take_it" if is_new else "say.take_that", name=words.name(row))
        elif standing:
            yield words("say.amend_it", booking=booking_in_words(words, booking))
            yield from [words("say.book_apart")] * (is_new and standing.row != row)
        elif is_new:
            details = details_in_words(words, booking)
            yield words("say.book_on" if details else "say.book_this", details=details)
        else:
            yield words("say.book_it", booking=booking_in_words(words, booking))


def noted(words: Wording, before: Dialog, after: Dialog) -> list[str]:
    """What has just changed that an offer does not say itself."""
    old, action = held_in(before), after.action

    def is_said(key: str, wish: Constraint) -> bool:
        if key in words.domain.details:
            return action.final
        return (
            action.form == "offer"
            and action.row is not None
            and wish.single == words.catalog.cell(action.row, key)
        )

    changed = {
        key: wish for key, wish in held_in(after).items() if wish != old.get(key) and not is_said(key, wish)
    }
    return [words("say.noted", wishes=words.wishes(changed))] if changed else []


def dropped(words: Wording, before: Dialog, after: Dialog, reading: Reading) -> list[str]:
    """The wishes that have just been given up, rather than put in question."""
    kept = {*held_in(after), *(m.column for m in reading.having(Role.REOPEN, Role.LACKING, Role.INVALID))}
    if words.domain.hours and reading.wishes:  # A weekday that a new date replaces is not given up.
        kept.add(words.domain.hours.days)
    gone = {
        key: wish for key, wish in held_in(before).items() if key in words.domain.columns and key not in kept
    }
    return [words("say.dropped", wishes=words.wishes(gone))] if gone and not before.action.confirms else []
