"""The chat's memory: a line for each turn, decision and result. Chats and dialog files both build it here.

It extends the paper's in two ways. The user's turn stays the query until the agent next waits, and a full
memory restarts, renumbered, from a line for each thing that still holds.
"""

import copy
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import Self, get_args

from dqchat.engine.dialog.bookings import Desk
from dqchat.engine.language.spelling import Speller
from dqchat.engine.language.tokens import split_words
from dqchat.engine.restaurant.chat.notes import spelled
from dqchat.engine.restaurant.chat.state import (
    ANY,
    LOOKUPS,
    PAGE_SIZE,
    DialogState,
    Move,
    Stage,
    after,
    at_start,
    hear,
)
from dqchat.engine.restaurant.chat.templates import INDICES, at_hand
from dqchat.engine.restaurant.entities import NAME, Entity, LookupTable, Pieces, Sentence, placeholder
from dqchat.engine.restaurant.episodes import Choice, Decision, Episode, Template
from dqchat.engine.restaurant.trace import Source
from dqchat.engine.restaurant.vocabulary import UNKNOWN
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.domain import Column, Domain
from dqchat.kb.search import Catalog

HELD, EMPTY, START, RESULTS, EARLIER = "<held>", "<empty>", "<start>", "<results>", "<earlier>"
AGREED, CHANGED, UNFIT, REFUSED = "<agreed>", "<changed>", "<unfit>", "<refused>"
MOST_MEMORIES = 24
_WITHDRAWING = (Role.REOPEN, Role.LACKING, Role.INVALID)


def tag_of(column: Column) -> str:
    return column.tag or "VAL"


def marks_of(domain: Domain) -> list[str]:
    """The words that the memory adds to what is said and decided."""
    tags = dict.fromkeys([NAME, *map(tag_of, (domain.columns | domain.details).values())])
    return [
        *(HELD, EMPTY, START, RESULTS, EARLIER, AGREED, CHANGED, UNFIT, REFUSED),
        *(f"<act:{act}>" for act in Act),
        *(f"<role:{role}>" for role in Role),
        *(f"rank:{rank}" for rank in range(1, PAGE_SIZE + 1)),
        *(f"stage:{stage}" for stage in (*get_args(Stage), "named")),
        *(f"<{status}:{key}>" for key in domain.slots for status in ("set", "any", "open")),
        *(placeholder(tag, index) for tag in tags for index in range(1, INDICES + 1)),
    ]


class Setting:
    """What all the chats with one network over one table share."""

    def __init__(self, catalog: Catalog, words: Collection[str], templates: Sequence[Template]) -> None:
        self.catalog, self.domain = catalog, catalog.domain
        self.columns = self.domain.columns | self.domain.details
        self.words = frozenset(words)
        self.templates = {template.name: template for template in templates}
        self._speller = Speller(self.words)
        uses = Counter(map(tag_of, self.columns.values()))
        self.tells_slot = {
            key for key, c in self.columns.items() if uses[tag_of(c)] == 1 and c.kind != "flag"
        }

    def plain(self, text: str) -> list[str]:
        corrected = map(self._speller.correct, split_words(text))
        return [word if word in self.words else UNKNOWN for word in corrected]


class Memory:
    """All of one chat's state. Its size does not grow with the number of turns."""

    def __init__(self, setting: Setting, new_table: Callable[[], LookupTable] = LookupTable) -> None:
        self.setting = setting
        self.state = at_start(setting.catalog)
        self.query: Sentence = ()
        self.renumbered = False  # whether the last turn began with a restart
        self._new_table = new_table
        self._restart()

    def copy(self) -> Self:
        twin, episode = copy.copy(self), self.episode
        twin.episode = Episode([*episode.memories], [], episode.table.copy())
        twin.sources = [*self.sources]
        return twin

    def hear(self, text: str, readings: Sequence[Reading], today: date) -> None:
        self.renumbered = self._is_full()
        if self.renumbered:
            self._restart()
        before, self.state = self.state, hear(self.state, text, readings, self.setting.catalog, today)
        table, words = self.episode.table, list[str]()
        for piece in self._turn(before):
            if not isinstance(piece, str):  # the last indices are left for this turn's results
                room = table.find(piece) or table.counts.get(piece.tag, 0) < INDICES - PAGE_SIZE
                piece = table.record(piece) if room else UNKNOWN
            if words[-2:] != [piece, piece]:  # "!!!!!!" says no more than "!!"
                words.append(piece)
        self.query = tuple(words) or (EMPTY,)
        self._add(self.query, Source("user", text))

    def decision(self, *, guided: bool = True) -> Decision:
        """The question now before the network."""
        state, table = self.state, self.episode.table
        rows = state.page if state.stage == "found" else state.heard.rows
        names = filter(None, (table.find(self._name(row)) for row in rows))
        needs = frozenset(at_hand(state, self.setting.domain, guided=guided).union(names))
        return Decision(self.query, len(self.episode.memories), _shared(needs))

    def moves(self, *, consenting: bool = False) -> list[Move]:
        """All that could be done now. A dialog file may book, as if `consenting`, where a chat may not."""
        needs, table = set(self.decision(guided=not consenting).at_hand), self.episode.table
        needs.update(["read-back"] * (consenting and "details" in needs))
        names = [(token,) for token in table.entities if token in needs]
        usable = (t for t in self.setting.templates.values() if t.needs <= needs and len(t.holes) < 2)
        choices = (Choice(t, fillers) for t in usable for fillers in (names if t.holes else [()]))
        return list(dict.fromkeys(self.move_of(choice, self.state, table) for choice in choices))

    def move_of(self, choice: Choice, state: DialogState, table: LookupTable) -> Move:
        """What a choice stood for, where the dialog had this state and this lookup table."""
        return Move(choice.template.name, next((table.entities[name].row for name in choice.fillers), None))

    def choice_of(self, move: Move) -> Choice | None:
        """The candidate that stands for a move, if this network has one."""
        template = self.setting.templates.get(move.name)
        filler = None if move.row is None else self.episode.table.find(self._name(move.row))
        fillers = (filler,) if filler else ()
        return Choice(template, fillers) if template and len(template.holes) == len(fillers) else None

    def act(
        self, move: Move, desk: Desk, say: Callable[[DialogState], list[str]] = lambda state: []
    ) -> list[str]:
        """Take a step, and give what `say` makes of the state after it."""
        before, self.state = self.state, after(self.state, move, self.setting.catalog, desk)
        said = say(self.state)
        self._step(move, before, " ".join(said), self.state.page if move.name in LOOKUPS else None)
        return said

    def _step(self, move: Move, before: DialogState, said: str, page: Sequence[int] | None) -> None:
        heard, wishes = self.state.heard, self.state.wishes
        line: list[str | Entity] = [f"<{move.name}>"]
        line += [] if move.row is None else [self._name(move.row)]
        line += [f"<any:{before.asked}>"] * (move.name == ANY)
        line += [REFUSED] * (move.name in ("book", "cancel") and heard.refused)
        if move.name == "start_over" or (before.booking and not self.state.booking):
            line += [START, *(piece for key in wishes for piece in self._wish(key))]
        if page is not None and not page:
            line += [UNFIT if heard.unfit != before.heard.unfit else EMPTY]
        self._add(line, Source("agent", said))
        self._add_results(page or ())

    def _add_results(self, page: Sequence[int]) -> None:
        """In the table's order, with a rank for a rating, so the network has to look for the best."""
        for row in sorted(page):
            name = self._name(row)
            self._add((name, f"rank:{page.index(row) + 1}"), Source("result", name.value))

    def _turn(self, before: DialogState) -> Iterator[str | Entity]:
        """The user's words, with the reader's mentions as placeholders and marks."""
        heard, at = self.state.heard, 0
        for mention in heard.reading.mentions:
            yield from self.setting.plain(heard.text[at : mention.start])
            yield from self._mention(mention, heard.text[max(at, mention.start) : mention.end], before)
            at = max(at, mention.end)
        yield from self.setting.plain(heard.text[at:])
        yield from self._marks()

    def _mention(self, mention: Mention, said: str, before: DialogState) -> Iterator[str | Entity]:
        key = mention.column
        if mention.role == Role.ROW and mention.row is not None:
            yield self._name(mention.row)
            yield from [HELD] * (mention.row == before.offer)
        elif mention.role == Role.WISH:
            yield from self.setting.plain(said) if self.setting.columns[key].kind == "flag" else ()
            yield from (*self._wish(key), *[HELD] * (key not in self.state.heard.changed))
        else:
            yield from (*self.setting.plain(said), f"<role:{mention.role}>")

    def _marks(self) -> Iterator[str | Entity]:
        """The reader's acts, and what the turn has done that its placeholders do not show."""
        heard = self.state.heard
        yield from (f"<act:{act}>" for act in sorted(heard.reading.acts))
        unplaced = heard.changed - heard.reading.wishes.keys()
        yield from (
            piece for key in self.setting.domain.slots if key in unplaced for piece in self._wish(key)
        )
        yield from () if heard.reading.having(Role.ROW) else map(self._name, heard.rows)
        facts = {AGREED: heard.agreed or heard.cancels, CHANGED: heard.voided, UNFIT: heard.unfit is not None}
        yield from (mark for mark, holds in facts.items() if holds)

    def _wish(self, key: str) -> Pieces:
        """A placeholder for all that is wanted of a column, with the slot where its type does not say it."""
        setting, wish = self.setting, self.state.wishes.get(key)
        column = setting.columns[key]
        value = (Entity(tag_of(column), spelled(wish)),) if wish and column.kind != "flag" else ()
        if key not in setting.domain.slots:
            return value
        if self.state.is_open(key, setting.domain) or wish is None:
            return (*value, f"<open:{key}>")
        return (
            value if wish and key in setting.tells_slot else (*value, f"<{'set' if wish else 'any'}:{key}>")
        )

    def _is_full(self) -> bool:
        crowded = max(self.episode.table.counts.values(), default=0) > INDICES - 2 * PAGE_SIZE
        return bool(self.query) and (crowded or len(self.episode.memories) > MOST_MEMORIES + self._carried)

    def _restart(self) -> None:
        self.episode, self.sources = Episode([], [], self._new_table()), list[Source]()
        for line in self._carried_over():
            self._add(line, Source("earlier"))
        self._carried = len(self.sources)

    def _carried_over(self) -> Iterator[Pieces]:
        state = self.state
        yield from ((EARLIER, *self._wish(key)) for key in self.setting.domain.slots if key in state.wishes)
        if state.offer is not None or state.stage != "asking":
            offer = () if state.offer is None else (self._name(state.offer),)
            yield (EARLIER, *offer, f"stage:{state.stage}", *["stage:named"] * state.named)
        yield (f"<{state.heard.done[-1].name}>" if state.heard.done else START,)

    def _add(self, line: Sequence[str | Entity], source: Source) -> None:
        self.episode.memories.append(self.episode.table.delexicalize(line))
        self.sources.append(source)

    def _name(self, row: int) -> Entity:
        return Entity(NAME, self.setting.catalog.name(row), row)


@lru_cache(maxsize=20_000)
def _shared(needs: frozenset[str]) -> frozenset[str]:
    """One copy of each set, which halves the memory that training takes."""
    return needs
