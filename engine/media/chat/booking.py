"""The turns that make, amend or cancel a booking, or leave it behind."""

from collections.abc import Sequence
from dataclasses import replace

from dqchat.engine.dialog.bookings import Booking
from dqchat.engine.dialog.consent import consents, wants_cancelled
from dqchat.engine.dialog.terms import booking_in_words, booking_of, receipt_in_words
from dqchat.engine.media.actions import GREET
from dqchat.engine.media.acts import ANOTHER, YES
from dqchat.engine.media.chat.draft import Booked, ChatState, Draft
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.negotiation import ACCEPTED
from dqchat.engine.media.state import Action
from dqchat.engine.understanding.reading import Reading


def is_consent(draft: Draft, readings: Sequence[Reading]) -> bool:
    action = draft.action
    if action.row is None or not action.final:
        return False
    return consents(readings, draft.words.catalog, action.row, held_in(draft.state.dialog))


def accept(draft: Draft) -> None:
    """The user has agreed to all that was read back, so only noise can stand in the way."""
    before, read_back = draft.state.dialog, draft.action
    draft.step([((YES,), 1.0)])
    if draft.mishear and draft.state.dialog.situation.top.deal.status != ACCEPTED:
        draft.prompt(before)
        return
    assert read_back.row is not None
    draft.put(Action("book", None, read_back.says, row=read_back.row))
    domain = draft.words.domain
    # A stay is booked in a place and at a price.
    cells = [*list(domain.search)[:1], *filter(None, [domain.stay.price])] if domain.stay else []
    wanted = booking_of(draft.words.catalog, read_back.row, held_in(before), cells)
    if _submit(draft, draft.state.booked.booking.amended(wanted) if draft.state.booked else wanted):
        assert draft.receipt
        draft.state = replace(draft.state, booked=Booked(draft.receipt.booking, draft.state.dialog))
    else:
        draft.put(GREET)
        draft.replies.append(draft.words("say.what_next"))
        draft.aside = "refused"


def _submit(draft: Draft, booking: Booking) -> bool:
    draft.receipt = draft.desk.submit(booking)
    draft.replies.append(receipt_in_words(draft.words, draft.receipt))
    return draft.receipt.refusal is None


def consider_cancelling(draft: Draft, readings: Sequence[Reading]) -> None:
    words, booked = draft.words, draft.state.booked
    draft.aside = "cancel"
    if booked is None:
        if has_row := draft.state.offers.current is not None:
            draft.follow(draft.manager.step(draft.state.dialog, [((ANOTHER,), 1.0)]))
        draft.put(GREET)
        draft.replies.append(words("say.called_off" if has_row else "say.nothing_to_cancel"))
    elif draft.action.form == "book" and wants_cancelled(readings, asked=False):
        cancel(draft)
    else:  # "cancel that" may be about a change under way
        draft.state = replace(draft.state, cancelling=True, dialog=booked.dialog)
        draft.replies.append(words("say.cancel_it", booking=booking_in_words(words, booked.booking)))


def cancel(draft: Draft) -> None:
    assert draft.state.booked
    draft.aside = "cancel"
    if _submit(draft, draft.state.booked.booking.cancelled()):
        draft.state = ChatState(draft.manager.start, draft.state.lang, turns=draft.state.turns)


def restart(draft: Draft) -> None:
    if draft.state.booked:
        draft.keep_booking()
    draft.state, draft.aside = ChatState(draft.manager.start, draft.state.lang, turns=draft.state.turns), None
    draft.replies.append(draft.words("say.restarted"))


def part(draft: Draft) -> None:
    """After a goodbye nothing stays on the table for a stray yes to book."""
    booked = draft.state.booked
    if booked and draft.action.form != "book":
        draft.keep_booking()
    elif not booked:
        draft.put(GREET)
    draft.replies.append(draft.words("note.bye_booked" if booked else "note.bye"))
    draft.aside = "bye"
