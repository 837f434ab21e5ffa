"""The memory network's live agent over any domain. Every reply is the network's choice."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from dqchat.engine.agent import Turn, check_length
from dqchat.engine.dialog.bookings import Desk, Hook, LiveDesk, RecordedDesk
from dqchat.engine.dialog.consent import cautioned
from dqchat.engine.dialog.corrections import ReplyCorrection, corrections_file, word_correction
from dqchat.engine.dialog.suggestions import things_to_try
from dqchat.engine.dialog.validation import asked_keys
from dqchat.engine.dialog.watching import Watched, files_of
from dqchat.engine.restaurant.babi.dialogs import Dialog, Exchange
from dqchat.engine.restaurant.chat.files import (
    CHAT_CHECKPOINT,
    load_catalog,
    model_path,
    require_fit,
    trained_path,
)
from dqchat.engine.restaurant.chat.learning.teaching import Teacher
from dqchat.engine.restaurant.chat.manager import Manager
from dqchat.engine.restaurant.chat.memory import Memory
from dqchat.engine.restaurant.chat.notes import possible_notes
from dqchat.engine.restaurant.chat.recording import Recording
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.engine.understanding.reading import Reading
from dqchat.kb.domain import RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog


class _Past(NamedTuple):
    readings: Sequence[Reading]
    today: date
    after: Memory


class DomainAgent:
    """One dialog, which can be taught. Its table and its models are shared with its forks."""

    def __init__(self, loaded: Watched[tuple[Teacher, Manager]], today: date, desk: Desk) -> None:
        self.today, self.desk = today, desk
        self._loaded = loaded
        self.reset()

    @property
    def title(self) -> str:
        return self.catalog.domain.thing

    @property
    def welcome(self) -> str:
        return self.manager.replies.welcome()

    @property
    def examples(self) -> tuple[str, ...]:
        return things_to_try(self.manager.replies.words)

    @property
    def notes(self) -> Sequence[str]:
        return self.catalog.notes

    @property
    def memory(self) -> Memory:
        """All that the next answer depends on."""
        return self._turns[-1].after if self._turns else self.manager.start

    def reset(self) -> None:
        """Start a new dialog, on the table as it is now."""
        self.teacher, self.manager = self._loaded.refresh()
        self.catalog, self.reader = self.manager.catalog, self.manager.reader
        self._turns: list[_Past] = []

    def fork(self, desk: Desk | None = None, today: date | None = None) -> "DomainAgent":
        """A new dialog with the same table and models, which costs next to nothing."""
        return DomainAgent(self._loaded, today or self.today, desk or self.desk)

    def undo(self) -> None:
        del self._turns[-1:]

    def respond(self, text: str, asked: tuple[str, ...] | None = None) -> Turn[MemoryTrace]:
        check_length(text)
        memory, domain = self.memory.copy(), self.catalog.domain
        context = memory.state.context(domain, self.today)
        if asked is not None:
            asked = asked_keys(asked, domain)
            memory.state = replace(
                memory.state, asked=next((key for key in asked if key in domain.slots), "")
            )
            context = replace(context, prompt="question" if asked else "open", asked=asked)
        readings = self.manager.taught(text, self.reader.read(text, self.catalog, context))
        changes_offer = memory.state.asked == "offer" and readings[0].wishes.keys() & domain.columns.keys()
        if memory.state.asked == "confirm" or changes_offer:
            readings = cautioned(text, readings)
        memory.hear(text, readings, self.today)
        turn = self.manager.answer(memory, readings, self.desk, self.today)
        self._turns.append(_Past(readings, self.today, memory))
        return turn

    def dialog(self) -> Dialog:
        """The chat so far in bAbI's format, with its `api_` lines and results."""
        return tuple(self._up_to(len(self._turns) - 1, None).lines)

    def decide_without(self, turn: int, step: int, memory: int) -> Step:
        """One step of one turn, decided again with one memory switched off. All three count from 0."""
        before = self._up_to(turn, step).memory
        if not 0 <= memory < len(before.sources):
            raise InputError(f"that step has no memory {memory}")
        _, again = self.manager.weigh(before, without=memory)
        attention = tuple((*hop[:memory], 0.0, *hop[memory:]) for hop in again.attention)
        return replace(again, memories=self.manager.weigh(before)[1].memories, attention=attention)

    def alternatives(self, turn: int, step: int) -> list[str]:
        """What could have been said at one step of one turn, likeliest first."""
        recording = self._up_to(turn, step)
        memory = recording.memory
        ranking, _ = self.manager.weigh(memory)
        moves = (memory.move_of(choice, memory.state, memory.episode.table) for choice, _ in ranking)
        notes = () if step else possible_notes(memory.state.heard.reading, self.catalog)
        return list(dict.fromkeys([*map(recording.say, moves), *notes]))

    def correct(self, turn: int, step: int, reply: str) -> None:
        """Keep one of the `alternatives` as the right reply there. `teacher.apply` trains it in."""
        if reply not in self.alternatives(turn, step):
            raise InputError(f"the agent cannot say {reply!r} at that point")
        if reply.startswith("api_note"):
            lines = [
                *self._up_to(turn - 1, None).lines,
                Exchange(self._turns[turn].after.state.heard.text, reply),
            ]
        else:
            recording = self._up_to(turn, step)
            recording.act(None, reply)
            lines = recording.lines
        self.teacher.add(ReplyCorrection(self._turns[turn].today, [list(line) for line in lines]))

    def teach_word(self, phrase: str, column: str, value: str) -> None:
        """From now on, take a word or phrase to mean one of the table's values."""
        self.teacher.add(word_correction(self.catalog, phrase, column, value))
        self.reader = self.teacher.reader()

    def _up_to(self, turn: int, step: int | None) -> Recording:
        """The chat played again as far as a step of a turn, or through that turn."""
        recording = Recording(self.manager.start.copy(), self.manager.replies)
        for number, (readings, today, after) in enumerate(self._turns[: turn + 1]):
            heard = after.state.heard
            recording.memory.state = replace(recording.memory.state, asked=heard.after)
            recording.desk = RecordedDesk(heard.receipt, False)
            recording.hear(heard.text, readings, today)
            for move in heard.done[: step if number == turn else None]:
                recording.act(move)
        return recording


def load_restaurant(
    kb: Path | None = None,
    checkpoint: Path | None = None,
    today: date | None = None,
    *,
    reader: str | Path = "judge",
    hook: Hook | None = None,
) -> DomainAgent:
    """The restaurant agent, over the shipped restaurants or those of a table or a bAbI KB file."""
    domain = load_domain_file(RESTAURANT)
    table, folder = kb or RESTAURANT / domain.table, corrections_file(RESTAURANT).parent

    def load() -> tuple[Teacher, Manager]:
        teacher = Teacher(
            checkpoint or CHAT_CHECKPOINT, "builtin", load_catalog(domain, table), folder, reader
        )
        if checkpoint is None:
            teacher.catch_up()
        return teacher, teacher.manager()

    files = [*files_of(table), corrections_file(RESTAURANT)]
    return DomainAgent(Watched(load, files), today or date.today(), LiveDesk(hook))


def load_domain(
    folder: Path, today: date | None = None, *, reader: str | Path = "judge", hook: Hook | None = None
) -> DomainAgent:
    """The agent of a folder that `dqchat new` made and `dqchat train domain` trained."""

    def load() -> tuple[Teacher, Manager]:
        teacher = Teacher(trained_path(folder), "domain", open_catalog(folder), folder, reader)
        require_fit(teacher.card, teacher.catalog.domain, folder)
        teacher.catch_up()
        return teacher, teacher.manager()

    files = [*files_of(folder), model_path(folder), corrections_file(folder)]
    return DomainAgent(Watched(load, files), today or date.today(), LiveDesk(hook))
