"""A dialog whose moves are known, as episodes to learn from and, once worded, as a dialog file's lines."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from dqchat.engine.dialog.bookings import Desk, LiveDesk
from dqchat.engine.restaurant.babi.dialogs import NO_RESULT, SILENCE, Exchange, Fact
from dqchat.engine.restaurant.chat.memory import Memory
from dqchat.engine.restaurant.chat.notes import write_note
from dqchat.engine.restaurant.chat.replies import Replies
from dqchat.engine.restaurant.chat.state import LOOKUPS, DialogState, Move, after
from dqchat.engine.restaurant.entities import LookupTable
from dqchat.engine.restaurant.episodes import Choice, Episode
from dqchat.engine.restaurant.trace import Source
from dqchat.engine.understanding.reading import Reading, Role
from dqchat.kb.index import values_in
from dqchat.kb.search import Catalog


class Recording:
    def __init__(
        self, memory: Memory, replies: Replies | None = None, desk: Desk | None = None, *, guided: bool = True
    ) -> None:
        """Without `replies` nothing is worded, which is all that training needs."""
        self.memory = memory
        self.desk = desk or LiveDesk()
        self.episodes: list[Episode] = []
        self.sources: list[list[Source]] = []  # of each episode's memories
        self.lines: list[Exchange | Fact] = []
        self.responses: list[tuple[str, Callable[[Choice], str]]] = []  # each with how a choice there reads
        self._replies, self._guided = replies, guided
        self._user, self._today = SILENCE, date.min

    def hear(self, text: str, readings: Sequence[Reading], today: date) -> None:
        self.memory.hear(text, readings, today)
        self._user, self._today, state = text, today, self.memory.state
        if self._replies:
            noted = state.heard.changed | state.heard.reading.wishes.keys()
            changes = {key: state.wishes.get(key) for key in self.memory.setting.columns if key in noted}
            order = state.order if state.heard.reading.having(Role.SORT) else None
            if changes or order:
                self._write(write_note(changes, order))

    def act(self, move: Move | None, expected: str = "") -> None:
        """Take the next step. None is a response, `expected`, that the agent cannot give."""
        memory = self.memory
        if not self.episodes or self.episodes[-1] is not memory.episode:
            self.episodes.append(memory.episode)
            self.sources.append(memory.sources)
        decision, choice = memory.decision(guided=self._guided), move and memory.choice_of(move)
        possible = choice and decision.at_hand >= choice.template.needs.union(choice.fillers)
        memory.episode.decisions.append(
            decision._replace(right=(choice,)) if choice and possible else decision
        )
        if self._replies:
            expected = self.say(move) if move else expected
            self.responses.append((expected, partial(self._read, memory.state, memory.episode.table)))
            self._write(expected)
        if move:
            memory.act(move, self.desk)
        if self._replies and move and move.name in LOOKUPS:
            rows = sorted(memory.state.page)
            self.lines += [fact for row in rows for fact in row_facts(memory.setting.catalog, row)] or [
                NO_RESULT
            ]

    def say(self, move: Move, state: DialogState | None = None) -> str:
        """How a move would read, as one line."""
        assert self._replies is not None
        state = after(state or self.memory.state, move, self.memory.setting.catalog, LiveDesk())
        return " ".join(self._replies.say(move, state, self._today))

    def _read(self, state: DialogState, table: LookupTable, choice: Choice) -> str:
        return self.say(self.memory.move_of(choice, state, table), state)

    def _write(self, reply: str) -> None:
        self.lines.append(Exchange(self._user, reply))
        self._user = SILENCE


def row_facts(catalog: Catalog, row: int) -> list[Fact]:
    name, columns = catalog.name(row), catalog.domain.columns
    cells = {column.attribute: values_in(catalog.cell(row, key)) for key, column in columns.items()}
    facts = [Fact(name, attribute, ", ".join(map(_text, cell))) for attribute, cell in cells.items() if cell]
    return facts or [Fact(name, "R_listed", "yes")]


def _text(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
