"""What kind of turn a user has taken."""

from collections.abc import Sequence
from dataclasses import replace

from dqchat.engine.dialog.consent import SURE, cautioned, news_in, wants_cancelled
from dqchat.engine.dialog.validation import explain, screen
from dqchat.engine.media.chat.answering import QUESTIONS
from dqchat.engine.media.chat.booking import accept, cancel, consider_cancelling, is_consent, part, restart
from dqchat.engine.media.chat.draft import Draft
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.chat.steering import EDITS, as_text, pointed
from dqchat.engine.media.chat.talking import converse
from dqchat.engine.media.state import Action
from dqchat.engine.understanding.reading import Act, Reading, Role, chance_of

_COURTESIES = {Act.HELLO: "note.hello", Act.OUT_OF_SCOPE: "note.out_of_scope", Act.UNMET: "note.unmet"}


def take(draft: Draft, text: str, readings: Sequence[Reading], prompt: Action | None = None) -> None:
    """`text` is that of the best reading. `prompt` stands in for what the system last said."""
    words, was_cancelling = draft.words, draft.state.cancelling
    draft.state = replace(draft.state, cancelling=False, turns=draft.state.turns + 1)
    if chance_of({Act.RESTART}, readings) >= SURE:
        restart(draft)
        readings = [replace(reading, acts=reading.acts - {Act.YES, Act.NO}) for reading in readings]
    draft.replies += [words(key) for act, key in _COURTESIES.items() if act in readings[0].acts]
    if draft.action.proposes and readings[0].acts - {Act.YES} == {Act.CANCEL} and not draft.state.booked:
        readings = [replace(readings[0], acts=frozenset({Act.YES}))]  # "Drop it" is about the wish.
    readings = [as_text(readings[0], text, prompt or draft.action, words.domain), *readings[1:]]
    screened = [screen(reading, words.domain, draft.today) for reading in readings]
    draft.replies += dict.fromkeys(explain(fault, text, words, draft.today) for fault in screened[0].faults)
    readings = [pointed(entry.reading, draft.action, draft.state.offers) for entry in screened]
    if (booked := draft.state.booked) and (was_cancelling or Act.CANCEL in readings[0].acts):
        terms = held_in(booked.dialog)  # "cancel Friday's" only says which booking is meant
        readings = [news_in(reading, words.catalog, booked.booking.row, terms) for reading in readings]
    if is_consent(draft, readings):
        readings = cautioned(text, readings)
    top = readings[0]
    acts = frozenset() if top.having(*EDITS, Role.ASKED) else top.acts  # where they are all of the turn
    # "No, that's all" answers "Anything else it must have?".
    is_open_question = draft.action.form == "ask" and draft.action.asks not in words.domain.slots
    ends_a_list = is_open_question and Act.NO in acts
    if was_cancelling and wants_cancelled(readings, asked=True):
        cancel(draft)
    elif is_consent(draft, readings):
        accept(draft)
    elif Act.CANCEL in acts and not (was_cancelling and Act.NO in acts):
        consider_cancelling(draft, readings)
    elif Act.BYE in acts and not acts & {Act.SELECT, Act.ANOTHER, *QUESTIONS} and not ends_a_list:
        part(draft)
    elif booked and acts - {Act.THANKS, Act.CANCEL} == {Act.NO} and (was_cancelling or draft.action.final):
        draft.keep_booking()
    else:
        converse(draft, readings, prompt)
