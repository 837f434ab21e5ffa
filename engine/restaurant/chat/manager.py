"""One turn of a chat: the network decides, step by step, until it picks a reply that waits for the user."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from dqchat.engine.agent import Turn
from dqchat.engine.dialog.bookings import Desk
from dqchat.engine.dialog.outcome import Outcome
from dqchat.engine.dialog.suggestions import quick_replies
from dqchat.engine.restaurant.chat.format1 import new_memory
from dqchat.engine.restaurant.chat.memory import Memory, Setting
from dqchat.engine.restaurant.chat.notes import with_note
from dqchat.engine.restaurant.chat.replies import Replies
from dqchat.engine.restaurant.chat.runtime import ChatNetwork
from dqchat.engine.restaurant.chat.state import CALL, NEXT, DialogState
from dqchat.engine.restaurant.chat.templates import waits
from dqchat.engine.restaurant.episodes import Choice
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.engine.understanding.reading import Reader, Reading
from dqchat.kb.query import Constraint, Query, plain
from dqchat.kb.search import Catalog
from dqchat.kb.text import fold

_ASKS = {"offer": "offer", "offer_again": "offer", "confirm": "confirm", "cancel_it": "confirm"}


class Manager:
    """It holds no dialog state, so any number of chats and threads may share it."""

    def __init__(
        self, catalog: Catalog, network: ChatNetwork, reader: Reader, notes: Mapping[str, str]
    ) -> None:
        """`notes` are the `api_note` lines that a user has taught, by their folded turn."""
        self.catalog, self.network, self.reader = catalog, network, reader
        setting = Setting(catalog, network.vocabulary.words, network.templates)
        self.replies = Replies(catalog, setting.templates)
        self.start = new_memory(setting)
        self._notes = notes

    def taught(self, text: str, readings: Sequence[Reading]) -> Sequence[Reading]:
        note = self._notes.get(fold(text))
        return [with_note(readings[0], note, self.catalog.domain)] if note else readings

    def weigh(self, memory: Memory, without: int | None = None) -> tuple[list[tuple[Choice, float]], Step]:
        """The next decision, perhaps `without` one of the memories."""
        kept = [number for number in range(len(memory.sources)) if number != without]
        turns = [place for place, number in enumerate(kept) if memory.sources[number].kind == "user"]
        return self.network.weigh([memory.episode.memories[n] for n in kept], turns, memory.decision())

    def answer(
        self, memory: Memory, readings: Sequence[Reading], desk: Desk, today: date
    ) -> Turn[MemoryTrace]:
        """Answer the turn that `memory` has just heard, and leave the answer in it."""
        replies: list[str] = []
        steps: list[Step] = []
        listing, waiting = None, False
        while not waiting:
            ranking, step = self.weigh(memory)
            choice = ranking[0][0]
            move = memory.move_of(choice, memory.state, memory.episode.table)
            said = memory.act(move, desk, lambda state: self.replies.say(move, state, today))  # noqa: B023
            replies += [] if move.name.startswith("api_") else said
            listing = self.replies.listing(move, memory.state) or listing
            waiting = choice.template.waits if move.kind == "own" else waits(move.name)
            steps.append(step)
        state, domain, words = memory.state, self.catalog.domain, self.replies.words
        asks, row = _asks(state), move.row if move.name == "offer" else None
        outcome = Outcome(
            query=Query(
                {key: wish for key, wish in state.wishes.items() if key in domain.columns}, state.order
            ),
            matches=self.catalog.count(state.query),
            row=row,
            listing=listing,
            receipt=state.heard.receipt,
            text=state.heard.text,
            readings=tuple(readings),
            wishes=words.phrases(state.wishes),
            quick_replies=quick_replies(words, asks, state.query),
        )
        searched = any(done.name in (CALL, NEXT) for done in state.heard.done)
        trace = MemoryTrace(
            delexicalized=self.network.vocabulary.as_seen(memory.query),
            entities=memory.episode.table.to_json(),
            steps=tuple(steps),
            understood=self.replies.understood(state),
            asks=asks,
            query={key: _value(state.wishes.get(key)) for key in domain.search} if searched else None,
            offer=None if row is None else self.catalog.name(row),
            booking=state.booking.to_json() if state.booking else None,
            sources=tuple(memory.sources[: len(steps[-1].memories)]),
            renumbered=memory.renumbered,
            outcome=outcome,
        )
        return Turn(tuple(dict.fromkeys(replies)), trace)


def _asks(state: DialogState) -> str | None:
    last = state.heard.done[-1]
    if last.name == "lacks":  # the first time it only says so
        return state.asked if state.asked and state.asked == state.heard.after else None
    return last.key if last.kind == "ask" else _ASKS.get(last.name)


def _value(wish: Constraint | None) -> Any:
    """A wish for one value or one bound is that figure. Any other is given as in `constraints`."""
    if not wish:
        return None
    parts = wish.to_json()
    if parts.keys() in ({"min"}, {"max"}):
        return next(iter(parts.values()))
    return parts if wish.single is None else plain(wish.single)
