"""Taking the turns of many chats with one loaded agent.

The database is the truth. A chat's agent is only a cache: it is rebuilt by telling a fresh one the recorded
turns with the readings and the verdicts that they had, so neither the encoder nor the hook runs again.
"""

import hashlib
import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple, Protocol, Self

import msgspec

from dqchat.engine.agent import Turn
from dqchat.engine.chats.file import Said
from dqchat.engine.chats.protocol import fits, take_turn
from dqchat.engine.chats.setup import Host
from dqchat.engine.dialog.bookings import Desk, Hook, LiveDesk, Receipt, RecordedDesk
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.serving.limits import Limits, OverLimit
from dqchat.engine.serving.store import Store
from dqchat.engine.understanding.reading import AGREEING, Act, Context, Mention, Reader, Reading, Role
from dqchat.kb.errors import InputError
from dqchat.kb.search import Catalog

CHATS_IN_MEMORY = 300

Readings = tuple[Reading, ...]


class Servable(Host, Protocol):
    catalog: Catalog
    reader: Reader
    desk: Desk
    today: date

    def fork(self) -> Self:
        """A new dialog on the same model, and on the table as it now is."""


class _Record(msgspec.Struct, frozen=True):
    """All that is needed to take a turn again."""

    said: Said
    today: date
    heard: tuple[Readings, ...]  # one for each text that was read
    receipt: Receipt | None
    replies: tuple[str, ...]
    after_change: bool  # the user was told that the table had changed


class _Chat(NamedTuple):
    agent: Servable
    length: int
    has_changed: bool = False  # the agent no longer stands where the user was left


class _Ear:
    """Stands in for the reader for one turn: gives the known readings first, and keeps all that it gives."""

    def __init__(self, reader: Reader, known: Sequence[Readings] = (), *, wary: bool = False) -> None:
        self._reader, self._known, self._wary = reader, iter(known), wary
        self.heard: list[Readings] = []

    def read(self, text: str, catalog: Catalog, context: Context) -> Readings:
        readings = next(self._known, ())
        if not (readings and all(fits(reading, catalog) for reading in readings)):
            readings = tuple(self._reader.read(text, catalog, context))
        if self._wary:
            readings = tuple(map(_without_consent, readings))
        self.heard.append(readings)
        return readings


def _without_consent(reading: Reading) -> Reading:
    """A yes to an offer from the old table is no yes to what would be offered now."""
    acts = reading.acts - AGREEING
    return replace(
        reading, acts=acts if acts == reading.acts or reading.mentions else frozenset([Act.REPEAT])
    )


def _withdrawal(wish: str, words: Wording) -> Said:
    domain = words.domain
    if wish not in domain.columns | domain.details:
        raise InputError("there is no such wish to drop")
    text = words("user.withdraw", label=words.label(wish))
    is_needed = wish in domain.details or domain.columns[wish].kind == "people"
    mention = Mention(0, len(text), Role.REOPEN if is_needed else Role.ANY, wish)
    return Said(text, reading=Reading(mentions=(mention,)))


class Service:
    """Its methods may be called from many threads, and other processes may serve the same store."""

    def __init__(
        self,
        agent: Servable,
        store: Store,
        limits: Limits,
        lang: str = "en",
        hook: Hook | None = None,
        today: date | None = None,
    ) -> None:
        """Without `today`, each turn counts from the day on which it is taken."""
        self.agent, self.store, self.limits, self.lang = agent, store, limits, lang
        self._hook, self._today = hook, today
        self._words = Wording(agent.catalog, lang)
        self._chats: OrderedDict[str, _Chat] = OrderedDict()
        self._guard = threading.Lock()

    def say(self, chat: str, said: Said, key: str | None = None) -> str:
        """The answer as JSON, once it is stored."""
        return self._answer(chat, lambda _: said, key)

    def drop(self, chat: str, wish: str, key: str | None = None) -> str:
        """Take back one of an answer's `wishes`, with no words to be misread."""
        return self._answer(chat, lambda catalog: _withdrawal(wish, Wording(catalog, self.lang)), key)

    def _answer(self, chat: str, saying: Callable[[Catalog], Said], key: str | None) -> str:
        """`saying` is given the chat's own table, which an edit may have set apart from the others'."""
        with self.store.holding(chat) as length:
            if key is not None and (answer := self.store.answer_to(chat, key)):
                return answer
            if length >= self.limits.turns:
                raise OverLimit(f"a chat may have {self.limits.turns:,} turns; start a new one")
            agent, _, has_changed = resumed = self._resume(chat, length)
            # Were the server killed after the hook accepted, the turn sent again would bring the same id.
            booking_id = hashlib.sha256(f"{chat} {length}".encode()).hexdigest()[:12]
            ear, today = _Ear(agent.reader, wary=has_changed), self._today or date.today()
            try:
                said = saying(agent.catalog)
                turn = _take(agent, said, today, ear, LiveDesk(self._hook, new_id=lambda: booking_id))
            except InputError:  # it changes nothing, so the next turn need not replay the chat
                self._keep(chat, resumed)
                raise
            shown = turn.to_json()
            if has_changed:
                shown["replies"].insert(0, self._words("say.table_changed"))
            receipt = turn.trace.outcome.receipt
            record = _Record(said, today, tuple(ear.heard), receipt, turn.replies, has_changed)
            event = shown.get("event", {}).get("booking")
            answer = json.dumps(shown)
            self.store.add_turn(chat, length, key, msgspec.json.encode(record), answer, event)
            self._keep(chat, _Chat(agent, length + 1))
            return answer

    def _keep(self, chat: str, state: _Chat) -> None:
        with self._guard:
            self._chats[chat] = state
            if len(self._chats) > CHATS_IN_MEMORY:
                self._chats.popitem(last=False)

    def transcript(self, chat: str) -> list[dict[str, Any]]:
        self.store.length(chat)
        turns = self.store.turns(chat)
        return [
            {"text": _decode(record).said.text, "key": key, **json.loads(answer)}
            for record, answer, key in turns
        ]

    def delete(self, chat: str) -> None:
        with self.store.holding(chat):
            self.store.delete(chat)
            with self._guard:
                self._chats.pop(chat, None)

    def _resume(self, chat: str, length: int) -> _Chat:
        """The chat leaves the cache, so that a turn which fails half way leaves no trace in it."""
        with self._guard:
            cached = self._chats.pop(chat, None)
            agent, told, has_changed = cached or _Chat(self.agent.fork(), 0)
        for stored, *_ in self.store.turns(chat, told) if told < length else ():
            record = _decode(stored)
            ear, desk = _Ear(agent.reader, record.heard), RecordedDesk(record.receipt, has_hook=True)
            try:
                replies = _take(agent, record.said, record.today, ear, desk).replies
            except InputError:
                replies = ()
            has_changed = replies != record.replies or (has_changed and not record.after_change)
        return _Chat(agent, length, has_changed)


def _decode(record: bytes) -> _Record:
    return msgspec.json.decode(record, type=_Record)


def _take(agent: Servable, said: Said, today: date, ear: _Ear, desk: Desk) -> Turn[Any]:
    reader = agent.reader
    agent.reader, agent.desk, agent.today = ear, desk, today
    try:
        return take_turn(agent, said).turn
    finally:
        agent.reader = reader
