"""The live agent over any domain. Every reply is the network's choice."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from dqchat.engine.agent import Turn, check_length
from dqchat.engine.dialog.corrections import ReplyCorrection, WordCorrection
from dqchat.engine.language.tokens import split_words
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Dialog, Exchange
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT, load_catalog, load_trained
from dqchat.engine.restaurant.chat.learning.alternatives import alternatives
from dqchat.engine.restaurant.chat.learning.teaching import Teacher
from dqchat.engine.restaurant.chat.lookups import look_up, result_lines
from dqchat.engine.restaurant.chat.memory import Memory, act_of
from dqchat.engine.restaurant.chat.state import (
    CALL,
    LOOKUPS,
    NEXT,
    QUESTIONS,
    Act,
    DialogState,
    Wish,
    booking_slots,
)
from dqchat.engine.restaurant.chat.suggestions import things_to_try
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.episodes import NOTE, Choice
from dqchat.engine.restaurant.model import use_one_thread
from dqchat.engine.restaurant.trace import MemoryTrace, Step, Value
from dqchat.kb.domain import RESTAURANT, Column, load_domain_file
from dqchat.kb.errors import InputError


class _Done(NamedTuple):
    """One step of a turn."""

    before: Memory
    lines: Dialog  # the step as a dialog file would hold it


class _Past(NamedTuple):
    steps: list[_Done]
    after: Memory


class DomainAgent:
    """An `Agent[MemoryTrace]` that can be taught."""

    def __init__(self, teacher: Teacher, today: date) -> None:
        use_one_thread()
        self.teacher = teacher
        self.catalog = catalog = teacher.catalog
        self.model = teacher.model()
        self._today = today
        self._wording = Wording(catalog, self.model.candidates.templates)
        self._reader = teacher.reader(self.model, today)
        self._turns: list[_Past] = []
        self.title = catalog.domain.thing
        self.welcome = self._wording.say(Act("hello"), DialogState.at_start(catalog.domain))
        self.examples = things_to_try(catalog)
        # Word lists and torch's kernels load on first use, which should not be the user's first turn.
        self.respond("warm upp 2")
        self.reset()

    def reset(self) -> None:
        self._turns.clear()

    def undo(self) -> None:
        del self._turns[-1:]

    def respond(self, text: str) -> Turn[MemoryTrace]:
        check_length(text)
        domain = self.catalog.domain
        memory = self._turns[-1].after.copy() if self._turns else Memory(self._wording)
        memory.hear(self._reader.read(text))
        replies: list[str] = []
        steps: list[Step] = []
        done: list[_Done] = []
        query = None
        waits = False
        while not waits:
            before = memory.copy()
            choice, step = self.model.explain(memory.episode, memory.decision())
            act, waits = act_of(choice, memory.episode.table), choice.template.waits
            said = self._wording.say(act, memory.standing)
            lines: Dialog = (Exchange(SILENCE if steps else text, said),)
            memory.act(act)
            if act.name in LOOKUPS:
                memory.receive(results := look_up(act, memory.standing, self.catalog))
                lines += tuple(result_lines(results, domain))
            elif act.name != NOTE:
                replies.append(said)
            if act.name in (CALL, NEXT):
                query = {
                    key: _value(slot, memory.standing.wishes[key]) for key, slot in domain.search.items()
                }
            steps.append(step)
            done.append(_Done(before, lines))
        self._turns.append(_Past(done, memory))
        standing = memory.standing
        trace = MemoryTrace(
            delexicalized=" ".join(memory.query),
            entities=memory.episode.table.to_json(),
            steps=tuple(steps),
            understood=self._wording.understood(standing),
            asks=_asks(choice, standing),
            query=query,
            offer=standing.offer.name if standing.offer and act.name == "offer" else None,
            booking=self._booking(standing),
        )
        return Turn(tuple(replies), trace)

    def dialog(self) -> Dialog:
        """The chat so far in bAbI's format, with its `api_` lines and results."""
        return tuple(line for turn in self._turns for done in turn.steps for line in done.lines)

    def alternatives(self, turn: int, step: int) -> list[str]:
        """What could have been said at one step of one turn, both counted from 0."""
        memory = self._turns[turn].steps[step].before
        acts = (act_of(choice, memory.episode.table) for choice in alternatives(self.model, memory))
        return list(dict.fromkeys(self._wording.say(act, memory.standing) for act in acts))

    def correct(self, turn: int, step: int, reply: str) -> None:
        """Keep one of the `alternatives` as the right reply there. `teacher.apply` trains it in."""
        if reply not in self.alternatives(turn, step):
            raise InputError(f"the agent cannot say {reply!r} at that point")
        steps = [
            *(done for past in self._turns[:turn] for done in past.steps),
            *self._turns[turn].steps[: step + 1],
        ]
        lines = [list(line) for done in steps[:-1] for line in done.lines]
        self.teacher.add(ReplyCorrection(self._today, [*lines, [steps[-1].lines[0][0], reply]]))

    def teach_word(self, phrase: str, column: str, value: str) -> None:
        """From now on, take a word or phrase to mean one of the table's values."""
        slot = self.catalog.domain.search.get(column)
        if slot is None or slot.kind != "category" or value not in self.catalog.values(column):
            raise InputError(f"the table has no {column} {value!r} to search by")
        if not split_words(phrase):
            raise InputError("there is no word to teach")
        self.teacher.add(WordCorrection(" ".join(phrase.split()), column, value))
        self._reader = self.teacher.reader(self.model, self._today)

    def _booking(self, standing: DialogState) -> dict[str, Value] | None:
        if standing.booking is None:
            return None
        name, wishes = standing.booking
        return {"name": name} | {s.key: _value(s, wishes[s.key]) for s in booking_slots(self.catalog.domain)}


def _asks(choice: Choice, standing: DialogState) -> str | None:
    kind = choice.template.name.partition(":")[0]
    return standing.asked if kind in (*QUESTIONS, "offer", "offer_again", "confirm") else None


def _value(slot: Column, wish: Wish) -> Value:
    if wish.status != "set":
        return None
    if slot.kind in ("number", "people"):
        number = float(wish.value)
        return int(number) if number.is_integer() else number
    return wish.value == "yes" if slot.kind == "flag" else wish.value


def load_restaurant(
    kb: Path | None = None, checkpoint: Path | None = None, today: date | None = None
) -> DomainAgent:
    """The restaurant agent, over the shipped restaurants or those of a CSV or bAbI KB file."""
    domain = load_domain_file(RESTAURANT)
    catalog = load_catalog(domain, kb or RESTAURANT / domain.table)
    trained = load_checkpoint(checkpoint or CHAT_CHECKPOINT)
    trained.require_corpus("builtin")
    return DomainAgent(
        Teacher(trained, catalog, user_data_path("dqchat") / "restaurant"), today or date.today()
    )


def load_domain(folder: Path, today: date | None = None) -> DomainAgent:
    """The agent of a folder that `dqchat new` made and `dqchat train domain` trained."""
    domain = load_domain_file(folder)
    catalog = load_catalog(domain, folder / domain.table)
    return DomainAgent(Teacher(load_trained(folder, domain), catalog, folder), today or date.today())
