"""Generated dialogs in bAbI's format: a simulated user, and the scripted agent that the network imitates."""

import random
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dqchat.engine.restaurant.babi.dialogs import SILENCE, Dialog, Exchange, Fact
from dqchat.engine.restaurant.chat.generation.moves import Move
from dqchat.engine.restaurant.chat.generation.phrasebook import Phrasebook
from dqchat.engine.restaurant.chat.generation.user import User
from dqchat.engine.restaurant.chat.lookups import best_first, look_up, result_lines
from dqchat.engine.restaurant.chat.state import (
    CALL,
    FIND,
    FIRST,
    LOOKUPS,
    NEXT,
    PREVIOUS,
    Act,
    DialogState,
    after,
    booking_slots,
    with_results,
)
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.entities import NAME, Entity
from dqchat.engine.restaurant.episodes import NOTE
from dqchat.kb.catalog import Catalog

MOST_TURNS = 20


class Task(NamedTuple):
    emphasis: Mapping[str, float]  # on the user's moves
    ends_at: tuple[str, ...]  # the agent's acts that end the dialog
    times: int = 1  # once they have come this often


_NO_DECISION = dict.fromkeys(("yes", "accept", "bye"), 0.0)
TASKS = {
    1: Task({"by_name": 0}, (CALL, "goodbye")),  # issuing a query
    2: Task({"by_name": 0, "change": 5, **_NO_DECISION}, (CALL,), times=3),  # changing it
    3: Task(
        {"by_name": 0, "reject": 4, "no": 3, "facts": 0.2}, ("accept", "goodbye")
    ),  # going through options
    4: Task({"by_name": 30, "facts": 3}, ("goodbye", "book")),  # facts about a row
    5: Task({}, ("goodbye",)),  # all of it
}


class ScriptedPolicy:
    def __init__(self, wording: Wording, part: Catalog, seed: int | str) -> None:
        """Dialogs about one `part` of the table that `wording` speaks for."""
        self._wording, self._part, self._domain = wording, part, wording.domain
        self.book = Phrasebook(self._domain, random.Random(seed))
        self._user = User(self.book, part, wording.catalog)
        self._standing = DialogState.at_start(self._domain)

    def dialog(self, task: int, *, messy: bool = False) -> Dialog:
        emphasis, ends_at, times = TASKS[task]
        self._standing = DialogState.at_start(self._domain)
        self._user.start(messy=messy)
        lines: list[Exchange | Fact] = []
        for _ in range(MOST_TURNS):
            move = self._user.move(self._standing, emphasis)
            heard = move.text or "?"  # the format has no empty turn
            for act in self._reply(move):
                lines.append(Exchange(heard, self._wording.say(act, self._standing)))
                heard, times = SILENCE, times - (act.name in ends_at)
                self._standing = after(self._standing, act, self._wording.catalog)
                if act.name in LOOKUPS:
                    results = look_up(act, self._standing, self._part)
                    self._standing = with_results(self._standing, results)
                    lines += result_lines(results, self._domain)
            if times <= 0:
                break
        return tuple(lines)

    def _reply(self, move: Move) -> Iterator[Act]:
        """The agent's acts. Each one changes `_standing` before the next is chosen."""
        asked = self._standing.asked
        if move.intent == "start_over" or (move.intent == "cancel" and self._standing.stage != "booked"):
            yield Act("start_over")
        elif move.intent == "cancel":
            yield Act("cannot_cancel")
        if move.changes:
            holes = self._wording.templates[NOTE].holes
            yield Act(NOTE, {hole: move.changes[hole] for hole in holes if hole in move.changes})
        if move.name and not (self._standing.offer and self._standing.offer.name == move.name):
            yield Act(FIND, {NAME: Entity(NAME, move.name)})
        yield from (Act(aside) for aside in move.asides if aside != "no_such_fact" or self._standing.offer)
        if self._standing.offer:
            yield from (Act(f"tell:{key}") for key in self._domain.columns if key in move.facts)
        elif move.facts and not move.changes:
            yield Act("no_offer_yet")
        if self._standing.offer_too_small(self._domain):
            yield Act("too_small")
        if decided := self._decision(move, asked):
            yield decided
            if self._wording.templates[decided.name].waits:
                return
        while not self._wording.templates[(act := self._prompt()).name].waits:
            yield act
        yield act

    def _decision(self, move: Move, asked: str) -> Act | None:
        standing, intent = self._standing, move.intent
        if intent == "no" and not move.changes:
            replies = {"confirm": "what_to_change", "anything_else": "goodbye", "goodbye": "goodbye"}
            if asked in replies:
                return Act(replies[asked])
            intent = "reject" if asked == "offer" else ""
        if intent == "bye":
            return Act("goodbye")
        if intent in ("previous", "first") and standing.offered:
            return Act(PREVIOUS if intent == "previous" else FIRST)
        if standing.offer is None:
            return None
        if intent == "reject":
            return Act("drop" if standing.named else NEXT)
        if intent in ("yes", "accept") and standing.asked == "confirm":
            return Act("book")
        # To answer an offer with a day or a time is to take it.
        agrees = intent == "yes" or not move.changes.keys().isdisjoint(self._domain.details)
        takes_it = intent == "accept" or (agrees and asked in ("offer", "no_more"))
        return Act("accept") if takes_it and standing.stage in ("offered", "exhausted") else None

    def _prompt(self) -> Act:
        standing, domain = self._standing, self._domain
        needed = booking_slots(domain)
        for key, slot in domain.slots.items():
            status = standing.wishes[key].status
            if status in ("lacking", "unknown") and slot in needed:
                return Act(f"invalid:{key}")
            if status in ("lacking", "unknown") and not standing.named:
                kind = "lacks" if status == "lacking" else "unknown"
                return Act(f"still_{kind}:{key}" if standing.asked == key else f"{kind}:{key}")
        if standing.stage == "found":
            return Act("offer", {NAME: Entity(NAME, best_first(standing.results.rows, domain)[0].name)})
        if standing.stage not in ("asking", "accepted"):
            prompts = {"offered": "offer_again", "nothing": "no_results", "exhausted": "no_more"}
            return Act(prompts.get(standing.stage, "anything_else"))
        slots = list(domain.search.values()) if standing.stage == "asking" else needed
        for status, kind in (("unsure", "unsure"), ("open", "ask")):
            if key := next((slot.key for slot in slots if standing.wishes[slot.key].status == status), ""):
                return Act(f"{kind}:{key}")
        return Act(CALL if standing.stage == "asking" else "confirm")
