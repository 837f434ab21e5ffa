"""Correcting the agent from inside the chat: either agent's reader, and the memory network's replies."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual import work
from textual.binding import Binding, BindingType
from textual.content import Content

from dqchat.engine.chats.file import Said
from dqchat.engine.understanding.reading import Mention, Reading
from dqchat.kb.errors import InputError
from dqchat.tui.chat.correcting import corrected, meanings, unmarked_phrases
from dqchat.tui.chat.frame import ChatScreen
from dqchat.tui.chat.panes.reading import contrast, meaning
from dqchat.tui.dialogs import Reader
from dqchat.tui.drawing import percent, plain, wrap
from dqchat.tui.job import Monitor, Working
from dqchat.tui.picker import Picker
from dqchat.tui.teaching_report import report_lines
from dqchat.tui.text import counted

if TYPE_CHECKING:
    from dqchat.engine.restaurant.chat.learning.teaching import Report

T = TypeVar("T")

_NO_TURN = "Say something first. Then select the turn that went wrong, and teach."


class TeachableChat(ChatScreen):
    OWN_KEYS: ClassVar[dict[str, str]] = {
        "Ctrl+R": "Correct how the selected turn was read, or teach a word",
        "Ctrl+T": "Teach: correct the selected turn, and list or remove what was taught",
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "teach(True)", show=False),
        Binding("ctrl+t", "teach", "Teach"),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "teach" or self.conversation.setup.has_reader

    @work
    async def action_teach(self, reading: bool = False) -> None:
        if await self.ask_agent(lambda: self.ready):  # after the turns that are on their way
            lesson = Lesson(self)
            try:
                await (lesson.correct_reading() if reading else lesson.begin())
            except InputError as error:
                self.app.tell(str(error), "error")


class Lesson:
    """One visit to the teaching menu. Each choice is a window, and Esc in any of them ends the visit."""

    def __init__(self, chat: ChatScreen) -> None:
        self._chat = chat
        self._conversation = chat.conversation
        self._has_network = not chat.conversation.setup.is_pomdp
        agent: Any = chat.conversation.agent  # with a reader, and so a table and taught words
        self._agent, self._file = agent, agent.teacher.path if self._has_network else agent.corrections

    async def begin(self) -> None:
        from dqchat.engine.dialog.corrections import read_corrections

        options: list[tuple[str, Callable[[], Awaitable[None]]]] = []
        if (turn := self._chat.transcript.selected) is not None:
            options.append((f"Correct how turn {turn + 1} was read, or teach a word", self.correct_reading))
            options += [(f"Pick the right reply to turn {turn + 1}", self._correct_reply)] * self._has_network
        if corrections := read_corrections(self._file):
            options += [(f"Apply the corrections ({len(corrections)})", self._apply)] * self._has_network
            options.append(("List the corrections, or remove one", self._remove))
        if not options:
            raise InputError(_NO_TURN)
        if action := await self._pick("Teach the agent", options):
            await action()

    async def correct_reading(self) -> None:
        turn = await self._selected_turn()
        traces = [exchange.turn.trace for exchange in self._conversation.exchanges[turn:]]
        if any(trace.outcome.receipt for trace in traces):
            raise InputError("A booking has been made or changed since. Say what to change instead.")
        text, (best, *rivals) = traces[0].outcome.text, traces[0].outcome.readings or (Reading(),)
        options: list[tuple[str, tuple[int, int] | Reading]] = [
            *((f"“{text[m.start : m.end]}” is now: {meaning(m)}", (m.start, m.end)) for m in best.mentions),
            *(
                (f"The rival at {percent(r.probability).strip()} is right: {contrast(r, best)}", r)
                for r in rivals
            ),
            *((f"“{text[start:end]}”", (start, end)) for start, end in unmarked_phrases(text, best)),
        ]
        undoes = f" This undoes {counted(len(traces) - 1, 'later turn')}" * (len(traces) > 1)
        picked = await self._pick(f"What was misread?{undoes}", options)
        reading = await self._reread(text, best, *picked) if isinstance(picked, tuple) else picked
        if reading:
            said = Said(text, reading=replace(reading, probability=1.0))
            await self._chat.ask_agent(partial(self._conversation.say_instead, turn, said))
            self._chat.redraw()

    async def _reread(self, text: str, best: Reading, start: int, end: int) -> Reading | None:
        setup, phrase = self._conversation.setup, text[start:end]
        possible = meanings(text, start, end, self._agent.catalog, setup.today, setup.lang or "en")
        options: list[tuple[str, list[Mention]]] = [(meaning(mention), [mention]) for mention in possible]
        picked = await self._pick(f"What does “{phrase}” mean?", [("nothing", []), *options])
        if picked is None:
            return None
        right = next(iter(picked), None)
        column = right and self._agent.catalog.domain.columns.get(right.column)
        if right and column and column.kind in ("category", "list") and right.constraint.single is not None:
            always = await self._pick(
                f"“{phrase}” means {meaning(right)}", [("Only here", False), ("Always: teach it", True)]
            )
            if always is None:
                return None
            if always:
                teach = partial(self._agent.teach_word, phrase, right.column, right.constraint.single)
                await self._chat.ask_agent(teach)
        return corrected(best, start, end, right)

    async def _pick(self, question: str, options: Sequence[tuple[str, T]]) -> T | None:
        return await self._chat.app.push_screen_wait(Picker(question, options))

    async def _selected_turn(self) -> int:
        # A correction is to what the agent says now, which an old chat may not show.
        await self._chat.ask_agent(self._conversation.adopt_changes)
        self._chat.redraw_in_place()
        if self._chat.transcript.selected is None:
            raise InputError(_NO_TURN)
        return self._chat.transcript.selected

    async def _correct_reply(self) -> None:
        turn = await self._selected_turn()
        steps = self._conversation.exchanges[turn].turn.trace.steps
        options = [(f"{number + 1}. {step.template}", number) for number, step in enumerate(steps)]
        step = await self._pick("Which decision first went wrong?", options) if len(steps) > 1 else 0
        if step is None:
            return
        replies = self._agent.alternatives(turn, step)
        reply = await self._pick("What was right? An api_note changes the query", [(r, r) for r in replies])
        if reply is None:
            return
        self._agent.correct(turn, step, reply)
        if await self._pick("The correction is kept", [("Apply it now", True), ("Apply it later", False)]):
            await self._apply()

    async def _remove(self) -> None:
        from dqchat.engine.dialog.corrections import read_corrections, write_corrections

        corrections = read_corrections(self._file)
        wrong = await self._pick("Corrections: pick one to remove", [(str(one), one) for one in corrections])
        sure = [("Keep it", False), ("Remove it", True)]
        if wrong is not None and await self._pick(str(wrong), sure) is True:
            write_corrections(self._file, [one for one in corrections if one != wrong])
            await self._chat.restart()
            others = self._has_network and len(corrections) > 1
            self._chat.app.tell("Removed." + " Apply the others again to train them back in." * others)

    async def _apply(self) -> None:
        def train(monitor: Monitor) -> "Report":
            monitor.report("Scoring held-out dialogs", 0)
            report: Report = self._agent.teacher.apply(
                lambda progress: monitor.report("Training", progress.done)
            )
            return report

        report = await self._chat.app.push_screen_wait(Working("Applying the corrections", train))
        if report:
            await self._chat.restart()
            lines = [*report_lines(report), f"The corrections are in {self._file}"]
            self._chat.app.push_screen(Reader("Corrections applied", partial(_paragraphs, lines)))


def _paragraphs(lines: list[str], width: int) -> list[Content]:
    return [part for line in lines for part in wrap(plain(line), width)]
