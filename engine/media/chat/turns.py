"""One turn of a chat: all that happens around the manager's step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from dqchat.engine.dialog import answers
from dqchat.engine.dialog.bookings import Booking, Desk, Receipt
from dqchat.engine.dialog.consent import consents, news_in, wants_cancelled
from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.outcome import Listing
from dqchat.engine.dialog.terms import booking_in_words, booking_of, receipt_in_words
from dqchat.engine.dialog.validation import explain, screen
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.actions import GREET
from dqchat.engine.media.acts import ANOTHER, YES
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.chat.answering import QUESTIONS, Answer, is_question
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.chat.replies import Replies, dropped, noted
from dqchat.engine.media.chat.steering import EDITS, as_meant, as_text, for_manager, pointed
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.negotiation import ACCEPTED
from dqchat.engine.media.normalization import concepts_of
from dqchat.engine.media.state import Action, Concepts
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.query import Query

_COURTESIES = {Act.HELLO: "note.hello", Act.OUT_OF_SCOPE: "note.out_of_scope", Act.UNMET: "note.unmet"}


class Booked(NamedTuple):
    booking: Booking
    dialog: Dialog  # as it stood then, to return to if a change is dropped


@dataclass(frozen=True, slots=True)
class ChatState:
    """All that a dialog remembers."""

    dialog: Dialog
    lang: str
    offers: Offers = Offers()  # noqa: RUF009 (it is frozen)
    booked: Booked | None = None
    cancelling: bool = False  # whether the user has just been asked if the booking is to be cancelled
    turns: int = 0


class Move:
    """Working out one turn. Afterwards its public attributes say what came of it."""

    def __init__(
        self,
        state: ChatState,
        manager: Manager,
        words: Wording,
        today: date,
        desk: Desk,
        mishear: Callable[[Concepts], NBest] | None,
    ) -> None:
        self.state = state
        self.replies: list[str] = []
        self.heard: NBest = [((), 1.0)]
        self.before: Dialog | None = None  # what the manager stepped from, if it did
        self.said: Concepts | None = None  # before the noise, where there is any
        self.aside: str | None = None  # what the agent did, where that was not the manager's action
        self.listing: Listing | None = None
        self.receipt: Receipt | None = None
        self._described: int | None = None  # a row that this turn has told of, before offering it
        self._manager = manager
        self._words = words
        self._today = today
        self._desk = desk
        self._mishear = mishear

    def take(
        self, text: str, readings: Sequence[Reading], prompt: Action | None = None, audible: float = 1.0
    ) -> None:
        """`text` is that of the best reading, and `audible` the probability of all the texts that were read.

        `prompt` stands in for what the system last said.
        """
        self._audible = audible
        words, was_cancelling = self._words, self.state.cancelling
        self.state = replace(self.state, cancelling=False, turns=self.state.turns + 1)
        if Act.RESTART in readings[0].acts:
            self._restart()
            readings = [replace(reading, acts=reading.acts - {Act.YES, Act.NO}) for reading in readings]
        readings = [as_text(readings[0], text, prompt or self._action, words.domain), *readings[1:]]
        screened = [screen(reading, words.domain, self._today) for reading in readings]
        self.replies += dict.fromkeys(
            explain(fault, text, words, self._today) for fault in screened[0].faults
        )
        readings = [pointed(entry.reading, self._action, self.state.offers) for entry in screened]
        if (booked := self.state.booked) and (was_cancelling or Act.CANCEL in readings[0].acts):
            terms = held_in(booked.dialog)  # "cancel Friday's" only says which booking is meant
            readings = [news_in(reading, words.catalog, booked.booking.row, terms) for reading in readings]
        top = readings[0]
        self.replies += [words(key) for act, key in _COURTESIES.items() if act in top.acts]
        acts = frozenset() if top.having(*EDITS, Role.ASKED) else top.acts  # where they are all of the turn
        if was_cancelling and wants_cancelled(readings, asked=True):
            self._cancel()
        elif self._consents(readings):
            self._accept()
        elif Act.CANCEL in acts and not (was_cancelling and Act.NO in acts):
            self._consider_cancelling(readings)
        elif Act.BYE in acts and not acts & {Act.SELECT, Act.ANOTHER, *QUESTIONS}:
            self._part()
        elif (
            booked and acts - {Act.THANKS, Act.CANCEL} == {Act.NO} and (was_cancelling or self._action.final)
        ):
            self._keep_booking()
        else:
            self._converse(readings, prompt)

    @property
    def _action(self) -> Action:
        return self.state.dialog.action

    def _put(self, action: Action) -> None:
        self.state = replace(self.state, dialog=self.state.dialog._replace(action=action))

    def _follow(self, dialog: Dialog) -> None:
        """Take the manager's decision. Whatever it believes, only the user's consent books."""
        self.state = replace(self.state, dialog=dialog)
        if dialog.action.form == "book":
            self._put(self._manager.rules.offer(dialog.situation.top, dialog.action.says))

    def _consents(self, readings: Sequence[Reading]) -> bool:
        action = self._action
        if action.row is None or not action.final:
            return False
        return consents(readings, self._words.catalog, action.row, held_in(self.state.dialog))

    def _step(self, heard: NBest, prompt: Action | None = None) -> None:
        self.heard = heard
        if self._mishear:
            self.said = heard[0][0]
            self.heard = self._mishear(self.said)
        self.before = self.state.dialog._replace(action=prompt or self._action)
        self._follow(self._manager.step(self.before, self.heard))

    def _accept(self) -> None:
        """The user has agreed to all that was read back, so only noise can stand in the way."""
        before, read_back = self.state.dialog, self._action
        self._step([((YES,), 1.0)])
        if self._mishear and self.state.dialog.situation.top.deal.status != ACCEPTED:
            self._prompt(before)
            return
        assert read_back.row is not None
        self._put(Action("book", None, read_back.says, row=read_back.row))
        domain = self._words.domain
        # A stay is booked in a place and at a price.
        cells = [*list(domain.search)[:1], *filter(None, [domain.stay.price])] if domain.stay else []
        wanted = booking_of(self._words.catalog, read_back.row, held_in(before), cells)
        if self._submit(self.state.booked.booking.amended(wanted) if self.state.booked else wanted):
            assert self.receipt
            self.state = replace(self.state, booked=Booked(self.receipt.booking, self.state.dialog))
        else:
            self._put(GREET)
            self.replies.append(self._words("say.what_next"))
            self.aside = "refused"

    def _submit(self, booking: Booking) -> bool:
        self.receipt = self._desk.submit(booking)
        self.replies.append(receipt_in_words(self._words, self.receipt))
        return self.receipt.refusal is None

    def _consider_cancelling(self, readings: Sequence[Reading]) -> None:
        words, booked = self._words, self.state.booked
        self.aside = "cancel"
        if booked is None:
            if has_row := self.state.offers.current is not None:
                self._follow(self._manager.step(self.state.dialog, [((ANOTHER,), 1.0)]))
            self._put(GREET)
            self.replies.append(words("say.called_off" if has_row else "say.nothing_to_cancel"))
        elif self._action.form == "book" and wants_cancelled(readings, asked=False):
            self._cancel()
        else:  # "cancel that" may be about a change under way
            self.state = replace(self.state, cancelling=True, dialog=booked.dialog)
            self.replies.append(words("say.cancel_it", booking=booking_in_words(words, booked.booking)))

    def _cancel(self) -> None:
        assert self.state.booked
        self.aside = "cancel"
        if self._submit(self.state.booked.booking.cancelled()):
            self.state = ChatState(self._manager.start, self.state.lang, turns=self.state.turns)

    def _keep_booking(self) -> None:
        assert self.state.booked
        booking, dialog = self.state.booked
        self.state = replace(self.state, dialog=dialog, offers=self.state.offers.mention(booking.row))
        self.replies.append(self._words("say.kept", booking=booking_in_words(self._words, booking)))
        self.aside = "answer"

    def _restart(self) -> None:
        if self.state.booked:
            self._keep_booking()
        self.state, self.aside = ChatState(self._manager.start, self.state.lang, turns=self.state.turns), None
        self.replies.append(self._words("say.restarted"))

    def _part(self) -> None:
        """After a goodbye nothing stays on the table for a stray yes to book."""
        booked = self.state.booked
        if booked and self._action.form != "book":
            self._keep_booking()
        elif not booked:
            self._put(GREET)
        self.replies.append(self._words("note.bye_booked" if booked else "note.bye"))
        self.aside = "bye"

    def _converse(self, readings: Sequence[Reading], prompt: Action | None) -> None:
        before, offers = self.state.dialog, self.state.offers
        meant = [as_meant(reading, before, offers, self._words, self._today) for reading in readings]
        top, notes = meant[0]
        self.replies += notes
        self.heard = self._concepts([for_manager(reading, before, offers) for reading, _ in meant])
        has_news = bool(self.heard[0][0])
        if has_news:
            self._step(self.heard, prompt)
            self.replies += dropped(self._words, before, self.state.dialog, top)
            for mention in top.having(Role.LACKING):  # That wish is not to be passed over.
                if mention.column in self._manager.ontology.index and mention.column not in top.wishes:
                    self._put(Action("ask", mention.column, self._action.says * (self._action.form == "ask")))
        if is_question(top):
            self.aside = None if has_news else "answer"
            if has_news and not top.having(Role.ROW) and Act.COMPARE not in top.acts:  # "it" is the new offer
                self.state = replace(self.state, offers=offers.mention(self._action.row))
            self._answer(top)
        elif not has_news:
            self._acknowledge(top)
            if self._action.form != "book":
                self._follow(self._manager.insist(before))
        if self._action.form == "book" and not has_news:
            self.aside = "answer"
            if not self.replies:
                self._keep_booking()
        elif self._action.form == "greet" and self.state.offers.listed:
            self.replies.append(self._words("answer.which"))
        else:
            self._prompt(before, top)

    def _concepts(self, readings: Sequence[Reading]) -> NBest:
        """Readings that differ only in what the manager ignores are one."""
        merged: dict[Concepts, float] = {}
        for reading in readings:
            concepts = concepts_of(reading, self.state.dialog, self._manager.search)
            merged[concepts] = merged.get(concepts, 0.0) + reading.probability
        # A reader gives only its best readings. What they leave over is no sign that nothing was said.
        scale = self._audible / (sum(merged.values()) or 1)
        return sorted(((concepts, p * scale) for concepts, p in merged.items()), key=lambda entry: -entry[1])

    def _answer(self, reading: Reading) -> None:
        dialog = self.state.dialog
        query = Query(held_in(dialog), dialog.situation.top.deal.order)
        answer = Answer(self._words, reading, query, self.state.offers)
        self.listing, self.state = answer.listing, replace(self.state, offers=answer.offers)
        self.replies += [" ".join(answer.sentences)] * bool(answer.sentences)
        self.replies += answer.listing.lines if answer.listing else ()
        action, row = self._action, answer.focus
        if self.state.booked or (row is not None and row == action.row):
            return
        is_free = action.row is None and (action.form == "greet" or row != dialog.situation.top.deal.row)
        matching = self._manager.search.mask(dialog.situation.top.values)
        fits = row is not None and matching & self._words.catalog.only(row)
        if fits and (is_free or reading.acts & {Act.DESCRIBE, Act.COMPARE, Act.LIST}):
            # With nothing else on the table, the row that the user is asking about is the one to offer.
            pick = Reading(mentions=(Mention(0, 0, Role.ROW, row=row),))
            self._put(GREET)
            self._follow(
                self._manager.step(
                    self.state.dialog, [(concepts_of(pick, self.state.dialog, self._manager.search), 1.0)]
                )
            )
            self._described = row
        elif answer.listing:
            self._put(GREET)
        elif action.form == "greet" and not answer.offers.listed:
            self._follow(self._manager.insist(dialog))

    def _acknowledge(self, reading: Reading) -> None:
        """Of a turn that says nothing of the goal."""
        words, acts, action = self._words, reading.acts, self._action
        if Act.HELP in acts:
            self.replies.append(words("note.help", names=answers.searchable(words)))
        elif Act.THANKS in acts and not acts & {Act.HEDGE, Act.YES}:
            self.replies.append(words("note.thanks"))
        elif action.final and acts & {Act.HEDGE, Act.YES}:
            self.replies.append(words("say.no_hurry"))
        elif not (acts or self.replies or action.form == "book"):
            hint = "" if held_in(self.state.dialog) else words("note.hint", names=answers.searchable(words))
            self.replies.append(f"{words('note.nonsense')} {hint}".strip())

    def _prompt(self, before: Dialog, reading: Reading = Reading()) -> None:  # noqa: B008 (it is frozen)
        """Say the manager's action."""
        words, dialog, action, booked = self._words, self.state.dialog, self._action, self.state.booked
        is_told = bool(reading.acts & {Act.COUNT, Act.LIST})  # the wishes were said back with the count
        if action.row is not None:
            if booked and _is_booked(booking_of(words.catalog, action.row, held_in(dialog)), booked.booking):
                self._keep_booking()
                return
            self.replies += noted(words, before, dialog) * (not is_told)
            offers = self.state.offers.offer(action.row)
            is_aside = self.aside == "answer" and action == before.action  # "it" is the row asked about
            self.state = replace(self.state, offers=self.state.offers if is_aside else offers)
        in_full = Act.REPEAT in reading.acts
        again = not in_full and (action.form == "ask" if is_told else action == before.action)
        is_searching = any(m.column in words.domain.columns for m in reading.having(Role.WISH, Role.SORT))
        known = None if in_full or is_searching else before.action.row
        known = known if self._described is None else self._described
        self.replies.append(Replies(words, dialog).act(known, booked and booked.booking, again=again))


def _is_booked(wanted: Booking, booking: Booking) -> bool:
    return wanted.row == booking.row and wanted.details.items() <= booking.details.items()
