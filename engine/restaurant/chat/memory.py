"""The chat's memory. The live agent and the replay of dialog files both build their episodes here.

It extends the paper's in three ways: each system turn carries the query and the acts of the turn so far,
the user's turn stays the query until the agent next waits, and after a search the memory restarts,
renumbered, from its last turns.
"""

import copy
from collections.abc import Callable
from functools import lru_cache
from sys import intern
from typing import get_args

from dqchat.engine.restaurant.chat.lookups import PAGE_SIZE, best_first
from dqchat.engine.restaurant.chat.state import (
    REMEMBERED_PROMPTS,
    Act,
    DialogState,
    Results,
    Stage,
    Status,
    after,
    booking_slots,
    with_results,
)
from dqchat.engine.restaurant.chat.templates import GO_ON, INDICES
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.entities import NAME, Entity, LookupTable, Pieces, Sentence
from dqchat.engine.restaurant.episodes import SAME, Choice, Decision, Episode
from dqchat.engine.restaurant.vocabulary import UNKNOWN
from dqchat.kb.domain import Domain

HELD = "<held>"  # follows the mention of a value that is already in the query, or on offer
MOST_STEPS = 10
RESTART_MEMORIES = 14
RESTART_INDICES = 3
CARRIED_OVER = 3


@lru_cache(maxsize=100_000)
def _shared(at_hand: frozenset[str]) -> frozenset[str]:
    """One copy of each set, which halves the memory that training takes."""
    return at_hand


def marks_of(domain: Domain) -> list[str]:
    """The words that the memory adds to what is said."""
    asked = (*domain.slots, "offer", *REMEMBERED_PROMPTS)
    return [
        *(HELD, "<start>", "<results>", "offer:named", "offer:small"),
        *(f"rank:{rank}" for rank in range(1, PAGE_SIZE + 1)),
        *(f"stage:{stage}" for stage in get_args(Stage)),
        *(f"asked:{name}" for name in asked),
        *(f"{key}:{status}" for key in domain.slots for status in get_args(Status)),
    ]


def act_of(choice: Choice, table: LookupTable) -> Act:
    filled = zip(choice.template.holes, choice.fillers, strict=True)
    values = {hole: table.entities.get(filler) or filler.removeprefix(f"{hole}:") for hole, filler in filled}
    return Act(choice.template.name, {hole: value for hole, value in values.items() if value != SAME})


class Memory:
    def __init__(self, wording: Wording, new_table: Callable[[], LookupTable] = LookupTable) -> None:
        self._wording = wording
        self._domain = wording.domain
        self._new_table = new_table
        self._booking_slots = booking_slots(self._domain)
        self._search_slots = list(self._domain.search.values())
        self.standing = DialogState.at_start(self._domain)
        self.query: Sentence = ()
        self._said: list[Pieces] = [self._with_standing(("<start>",))]
        self._done: Sentence = ()  # what the agent has done since the user last spoke
        self._restart()

    def copy(self) -> "Memory":
        twin = copy.copy(self)
        twin.episode = Episode(list(self.episode.memories), [], self.episode.table.copy())
        return twin

    def hear(self, pieces: Pieces) -> None:
        episode = self.episode
        crowded = max(episode.table.counts.values(), default=0) > RESTART_INDICES
        if episode.memories and (self._searched or crowded or len(episode.memories) > RESTART_MEMORIES):
            self._restart()
        table, held = self.episode.table, self._held()
        words: list[str] = []
        for piece in pieces:
            if isinstance(piece, str):
                words.append(piece)
            elif table.find(piece) or table.counts.get(piece.tag, 0) < INDICES - PAGE_SIZE:
                words += [table.record(piece), HELD] if piece in held else [table.record(piece)]
            else:
                words.append(UNKNOWN)
        self.query, self._done = tuple(words), ()
        self.episode.memories.append(self.query)

    def decision(self) -> Decision:
        """The question now before the network."""
        standing = self.standing
        details = standing.offer is not None and standing.settled(self._booking_slots)
        details = details and not standing.offer_too_small(self._domain)
        facts = {
            GO_ON: len(self._done) < MOST_STEPS - 1,
            "offer": standing.offer is not None,
            "query": standing.settled(self._search_slots),
            "searched": bool(standing.offered) and not standing.named,
            "earlier": bool(standing.offered),
            "page": standing.stage == "found",
            "nothing": standing.stage == "nothing",
            "details": details,
            "read-back": details and standing.asked == "confirm",
        }
        # While a page waits, only its rows can be offered: the rest are no longer described by any result.
        rows = {row.name for row in standing.results.rows} if standing.stage == "found" else None
        placeholders = (
            token
            for token, entity in self.episode.table.entities.items()
            if rows is None or entity.tag != NAME or entity.value in rows
        )
        at_hand = _shared(frozenset([*placeholders, *(need for need, met in facts.items() if met)]))
        return Decision(self.query, len(self.episode.memories), at_hand)

    def choice_of(self, act: Act) -> Choice | None:
        """The candidate that stands for an act, if the lookup table holds all its values."""
        template, table = self._wording.templates[act.name], self.episode.table
        values = ((hole, act.values.get(hole, SAME)) for hole in template.holes)
        fillers = [
            table.find(value) if isinstance(value, Entity) else f"{hole}:{value}" for hole, value in values
        ]
        return None if None in fillers else Choice(template, tuple(filter(None, fillers)))

    def act(self, act: Act) -> None:
        self.standing = after(self.standing, act, self._wording.catalog)
        self._done += self._wording.templates[act.name].words
        self._remember(self._done)

    def receive(self, results: Results) -> None:
        """Take in a page of results, with each rating replaced by its rank."""
        self.standing = with_results(self.standing, results)
        self._searched = True
        ranked = best_first(results.rows, self._domain)
        for row in results.rows:
            line = (Entity(NAME, row.name), f"rank:{ranked.index(row) + 1}")
            self.episode.memories.append(self.episode.table.delexicalize(line))
        self._remember((*self._done, "<results>"))

    def _remember(self, words: Sentence) -> None:
        self._said = [*self._said[1 - CARRIED_OVER :], self._with_standing(words)]
        self.episode.memories.append(self.episode.table.delexicalize(self._said[-1]))

    def _restart(self) -> None:
        table = self._new_table()
        table.delexicalize(self._said[-1])  # what holds now gets the first indices
        self.episode = Episode([table.delexicalize(line) for line in self._said], [], table)
        self._searched = False

    def _held(self) -> list[Entity]:
        standing = self.standing
        wishes = ((slot, standing.wishes[key]) for key, slot in self._domain.slots.items())
        held = [Entity(slot.tag, wish.value) for slot, wish in wishes if wish.value and slot.tag]
        return [*held, Entity(NAME, standing.offer.name)] if standing.offer else held

    def _with_standing(self, words: Sentence) -> Pieces:
        standing = self.standing
        marks = [
            intern(f"{key}:{wish.status}") for key, wish in standing.wishes.items() if wish.status != "set"
        ]
        marks.append(f"stage:{standing.stage}")
        marks += [f"asked:{standing.asked}"] * bool(standing.asked)
        marks += ["offer:named"] * standing.named + ["offer:small"] * standing.offer_too_small(self._domain)
        return (*words, *self._held(), *marks)
