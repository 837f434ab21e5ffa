"""A loaded table, manager and reader. It holds no dialog, so any number of chats can share one."""

from dataclasses import replace
from datetime import date
from functools import cache, partial
from random import Random
from typing import NamedTuple

from dqchat.engine.agent import Turn
from dqchat.engine.dialog.bookings import Desk
from dqchat.engine.dialog.language import language_of, load_language
from dqchat.engine.dialog.validation import asked_keys
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.actions import GREET
from dqchat.engine.media.chat.draft import ChatState, Draft
from dqchat.engine.media.chat.hearing import Texts, context_of, read_all
from dqchat.engine.media.chat.tracing import trace_of
from dqchat.engine.media.chat.turns import take
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.state import Action
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.understanding.reading import Context, Reader, Reading, Role

MOST_TRACED = 5  # readings


class Setting(NamedTuple):
    """What each chat has for itself."""

    reader: Reader
    desk: Desk
    today: date
    seed: int


class Service:
    def __init__(self, manager: Manager, reader: Reader, lang: str, noise: float = 0.0) -> None:
        self.manager = manager
        self.catalog = manager.catalog
        self.reader = reader
        self.words = cache(partial(Wording, self.catalog))
        self.start = ChatState(manager.start, load_language(lang).code)
        self._noise = noise

    def take(
        self, state: ChatState, texts: Texts, asked: tuple[str, ...] | None, setting: Setting
    ) -> tuple[ChatState, Turn[MediaTrace]]:
        """The state after a turn, and the answer. Nothing outside changes, but through the desk."""
        reader, desk, today, seed = setting
        spoken = state.lang if asked is not None else language_of(texts[0][0], state.lang)
        state = replace(state, lang=spoken)
        words, mishear = self.words(state.lang), None
        if self._noise:
            from dqchat.engine.simulation.errors import ErrorModel

            errors = ErrorModel(self._noise, self.manager.search, today)
            mishear = partial(errors.hear, random=Random(f"{seed} {state.turns + 1}"))
        draft = Draft(state, self.manager, words, today, desk, mishear)
        if asked is None:
            context = context_of(state.dialog, state.offers, today, spoken)
            context = replace(context, prompt="confirm") if state.cancelling else context
            read = read_all(reader, texts, self.catalog, context)
            draft.audible = sum(p for _, p in texts)
            take(draft, read[0][0], [reading for _, reading in read])
        else:
            keys = asked_keys(asked, words.domain)
            held = self.manager.search.query(state.dialog.situation.top).constraints
            context = Context(today, spoken, "question" if keys else "open", keys, held)
            read = read_all(reader, texts, self.catalog, context)
            take(draft, read[0][0], [self._wishes_alone(read[0][1])], self._question_on(keys))
        text = read[0][0]
        readings = tuple(reading for said, reading in read if said == text)[:MOST_TRACED]
        return draft.state, Turn(tuple(draft.replies), self._trace(draft, text, readings))

    def _question_on(self, keys: tuple[str, ...]) -> Action:
        slots = [self.manager.ontology.bounds.get(key, [key])[-1] for key in keys]
        return Action("ask", slots[0]) if slots else GREET

    def _wishes_alone(self, reading: Reading) -> Reading:
        """A turn of a recorded dialog answers nothing that this agent has said, and cannot be asked about."""
        return Reading(mentions=reading.having(Role.WISH, Role.ANY, Role.REOPEN, Role.LACKING, Role.SORT))

    def _trace(self, draft: Draft, text: str, readings: tuple[Reading, ...]) -> MediaTrace:
        state, words = draft.state, self.words(draft.state.lang)
        trace = trace_of(state.dialog, draft.heard, draft.said, self.manager, words, draft.before)
        outcome = replace(
            trace.outcome, listing=draft.listing, receipt=draft.receipt, text=text, readings=readings
        )
        if draft.aside:
            trace = replace(trace, action=draft.aside, scores=())
        if state.cancelling:
            trace = replace(trace, asks="confirm", confirming={})
            outcome = replace(outcome, quick_replies=(words("user.yes"), words("user.no")))
        return replace(trace, outcome=outcome, booking=state.booked and state.booked.booking.to_json())
