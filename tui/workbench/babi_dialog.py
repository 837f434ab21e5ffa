"""One dialog of a scored run in the chat's own panes, alone or beside another model."""

import asyncio
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Footer

from dqchat.engine.chats.conversation import Conversation, unnamed_chat
from dqchat.engine.chats.setup import Setup
from dqchat.engine.restaurant.babi.bookmark import Bookmark
from dqchat.engine.restaurant.babi.dialogs import KB_FILE, SILENCE, Exchange
from dqchat.engine.restaurant.babi.layouts import COLUMNS
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.experiments import Result, evaluate
from dqchat.engine.restaurant.model import MODELS
from dqchat.engine.restaurant.runs import Run
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.kb.errors import InputError
from dqchat.tui.chat.memory_chat import MemoryChat
from dqchat.tui.chat.panes.memory import PANES, MemoryPanes
from dqchat.tui.chat.transcript import Entry, Transcript
from dqchat.tui.drawing import BAD, GOOD, plain, wrap
from dqchat.tui.job import Monitor, Working
from dqchat.tui.pane import Pane
from dqchat.tui.picker import Picker
from dqchat.tui.shell import title_line
from dqchat.tui.workbench.stepper import Stepper
from dqchat.tui.workbench.training import network_observer


class Place(NamedTuple):
    dialog: int
    response: int


def _name(run: Run) -> str:
    return run.label + (f" ({run.recipe})" if run.rdl and run.recipe != "default" else "")


class ModelColumn(Vertical):
    """What one model made of the selected response."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
        self._verdict = Pane(_name(result.run), "", id="verdict")
        self._panes = MemoryPanes()

    def compose(self) -> ComposeResult:
        yield self._verdict
        yield self._panes

    @work(exclusive=True)
    async def show(self, place: Place) -> None:
        episode, decision = self.result.decisions(place.dialog)[place.response]
        step = await asyncio.to_thread(self.result.step, *place)
        self._panes.show(
            MemoryTrace(self.result.as_seen(decision.query), episode.known_entities(decision), (step,), {})
        )
        answer = self.result.marks.answers[place.dialog][place.response]
        mark = plain("✓ ", GOOD) if answer.right else plain("✗ ", BAD)
        self._verdict.show(
            lambda width: wrap(plain(answer.said), width, mark), "right" if answer.right else "wrong"
        )


class DialogScreen(Stepper):
    OWN_KEYS: ClassVar[dict[str, str]] = {
        "M": "Put another model beside this one, or take it away",
        "C": "Continue from the selected turn as a live chat",
    }
    PANES: ClassVar[dict[str, str]] = {"Dialog": "The file's turns; ✗ is what a model said instead", **PANES}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "compare", "Compare"),
        Binding("c", "continue", "Continue"),
    ]

    def __init__(
        self, result: Result, places: Sequence[Place], rivals: Sequence[Run], is_free: Callable[[], bool]
    ) -> None:
        super().__init__(len(places), len(result.exams))
        self._result, self._places, self._rivals, self._is_free = result, places, rivals, is_free
        self._columns = [ModelColumn(result)]
        self._place = places[0]

    def compose(self) -> ComposeResult:
        yield self.heading
        with Container(id="body"):
            yield Vertical(self.transcript, id="talk")
            yield Horizontal(*self._columns, id="models")
        yield Footer(compact=True)

    def open_member(self, position: int) -> None:
        self._open(self._places[position], self.where)

    def open_dialog(self, index: int) -> None:
        self._open(Place(index, 0))

    def _open(self, place: Place, *remarks: str) -> None:
        self._place = place
        task = f"task {self._result.run.task}{' OOV' * self._result.oov}"
        self.heading.update(title_line(task, f"dialog {place.dialog + 1}", *remarks))
        questions = self._result.exams[place.dialog].questions
        entries = [
            Entry(said, (" | ".join(question.expected),), self._mistakes(place.dialog, response))
            for response, (said, question) in enumerate(zip(self._user_turns(), questions, strict=True))
        ]
        self.transcript.tell(entries, selected=place.response)

    def _user_turns(self) -> list[str]:
        return [
            line.user for line in self._result.exams[self._place.dialog].dialog if isinstance(line, Exchange)
        ]

    def _mistakes(self, dialog: int, response: int) -> tuple[str, ...]:
        answers = [
            (column.result.run, column.result.marks.answers[dialog][response]) for column in self._columns
        ]
        return tuple(f"{_name(run)}: {answer.said}" for run, answer in answers if not answer.right)

    def on_transcript_selected(self, _: Transcript.Selected) -> None:
        self._place = Place(self._place.dialog, self.transcript.selected or 0)
        for column in self._columns:
            column.show(self._place)

    @work
    async def action_compare(self) -> None:
        if len(self._columns) > 1:
            await self._columns.pop().remove()
        elif self._is_free() and (rival := await self._score_rival()):
            self._columns.append(ModelColumn(rival))
            await self.query_one("#models").mount(self._columns[-1])
        self.set_class(len(self._columns) > 1, "-comparing")
        self._open(self._place)

    async def _score_rival(self) -> Result | None:
        own = self._result.run
        try:
            runs = [
                *self._rivals,
                *(Run(own.corpus, own.task, *system, own.seed) for system in COLUMNS.values()),
            ]
            options = await asyncio.to_thread(
                lambda: [_offer(run) for run in dict.fromkeys(runs) if run != own]
            )
        except InputError as error:
            self.app.tell(str(error), "error")
            return None
        run = await self.app.push_screen_wait(Picker("Compare with", options))
        if run is None:
            return None

        def score(monitor: Monitor) -> Result:
            return evaluate(run, oov=self._result.oov, observer=network_observer(monitor))

        return await self.app.push_screen_wait(Working(_name(run), score))

    def action_continue(self) -> None:
        if not self._is_free():
            return
        run, said = self._result.run, self._user_turns()[: self._place.response + 1]
        if run.corpus.name == "builtin":
            kb = run.corpus.folder and run.corpus.folder / KB_FILE
            setup = Setup("restaurant", TODAY, kb=kb, checkpoint=run.checkpoint)
            said = [text for text in said if text != SILENCE]
        else:
            bookmark = Bookmark(run.task, self._result.oov, *self._place)
            checkpoint = run.checkpoint_path() if run.network else None
            model = None if run.plugin.is_builtin else run.plugin.name
            if model and model not in MODELS:
                self.app.tell("Only a model that has a name can chat; a file of predictions cannot.")
                return
            setup = Setup(
                "babi", checkpoint=checkpoint, folder=run.corpus.folder, bookmark=bookmark, model=model
            )
        self.app.push_screen(MemoryChat(Conversation(setup, None, unnamed_chat), said))


def _offer(run: Run) -> tuple[str, Run]:
    return _name(run) + ", to be trained first (minutes)" * run.needs_training, run
