"""One dialog of a scored run in the chat's own panes, alone or beside a rival."""

import asyncio
from collections.abc import Callable
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from dqchat.engine.chats.conversation import Conversation, unnamed_chat
from dqchat.engine.chats.setup import Setup
from dqchat.engine.restaurant.babi.bookmark import Bookmark
from dqchat.engine.restaurant.babi.dialogs import KB_FILE, SILENCE
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.experiments import Result
from dqchat.engine.restaurant.model import MODELS
from dqchat.tui.chat.memory_chat import MemoryChat
from dqchat.tui.chat.panes.memory import PANES, MemoryPanes
from dqchat.tui.chat.transcript import Entry
from dqchat.tui.drawing import BAD, GOOD, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.workbench.babi.mistakes import user_turns
from dqchat.tui.workbench.bench import Spot
from dqchat.tui.workbench.mistakes import Place
from dqchat.tui.workbench.stepper import Stepper, Walk


class ModelColumn(Vertical):
    """What one model made of the selected response."""

    def __init__(self, name: str, result: Result) -> None:
        super().__init__()
        self.result = result
        self._verdict = Pane(name, "", id="verdict")
        self._panes = MemoryPanes()

    def compose(self) -> ComposeResult:
        yield self._verdict
        yield self._panes

    @work(exclusive=True)
    async def show(self, place: Place) -> None:
        self._panes.show(await asyncio.to_thread(self.result.trace, *place))
        answer = self.result.marks.answers[place.dialog][place.turn]
        mark = plain("✓ ", GOOD) if answer.right else plain("✗ ", BAD)
        self._verdict.show(
            lambda width: wrap(plain(answer.said), width, mark), "right" if answer.right else "wrong"
        )


class DialogScreen(Stepper):
    OWN_KEYS: ClassVar[dict[str, str]] = {"C": "Continue from the selected turn as a live chat"}
    PANES: ClassVar[dict[str, str]] = {"Dialog": "The file's turns; ✗ is what a model said instead", **PANES}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("c", "continue", "Continue")]

    def __init__(self, results: dict[Spot, Result], walk: Walk, is_free: Callable[[], bool]) -> None:
        own, self._result = next(iter(results.items()))
        super().__init__(own.ground, walk, len(results))
        self._is_free = is_free
        self._columns = {spot.name: ModelColumn(spot.name, result) for spot, result in results.items()}

    def compose_body(self) -> ComposeResult:
        yield Vertical(self.transcript, id="talk")
        yield Horizontal(*self._columns.values(), id="sides")

    def show_dialog(self, place: Place) -> None:
        turns = zip(
            user_turns(self._result, place.dialog),
            self._result.eval_dialogs[place.dialog].questions,
            strict=True,
        )
        entries = [
            Entry(said, (" | ".join(question.expected),), self._mistakes(place.dialog, response))
            for response, (said, question) in enumerate(turns)
        ]
        self.transcript.tell(entries, selected=place.turn)

    def _mistakes(self, dialog: int, response: int) -> tuple[str, ...]:
        answers = {name: side.result.marks.answers[dialog][response] for name, side in self._columns.items()}
        return tuple(f"{name}: {answer.said}" for name, answer in answers.items() if not answer.right)

    def show_turn(self, place: Place) -> None:
        for column in self._columns.values():
            column.show(place)

    def action_continue(self) -> None:
        if not self._is_free():
            return
        run, said = self._result.run, user_turns(self._result, self.place.dialog)[: self.place.turn + 1]
        if run.corpus.name == "builtin":
            kb = run.corpus.folder and run.corpus.folder / KB_FILE
            setup = Setup("restaurant", TODAY, kb=kb, checkpoint=run.checkpoint)
            said = [text for text in said if text != SILENCE]
        else:
            bookmark = Bookmark(run.task, self._result.oov, *self.place)
            checkpoint = run.checkpoint_path() if run.network else None
            model = None if run.plugin.is_builtin else run.plugin.name
            if model and model not in MODELS:
                self.app.tell("Only a model that has a name can chat; a file of predictions cannot.")
                return
            setup = Setup(
                "babi", checkpoint=checkpoint, folder=run.corpus.folder, bookmark=bookmark, model=model
            )
        self.app.push_screen(MemoryChat(Conversation(setup, None, unnamed_chat), said))
