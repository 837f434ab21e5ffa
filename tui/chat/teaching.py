"""Correcting the agent from inside the chat."""

import re
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from textual.content import Content

from dqchat.tui.dialogs import Reader
from dqchat.tui.drawing import plain, wrap
from dqchat.tui.job import Monitor, Working
from dqchat.tui.picker import Picker
from dqchat.tui.teaching_report import report_lines

if TYPE_CHECKING:
    from dqchat.engine.restaurant.agent import DomainAgent
    from dqchat.engine.restaurant.chat.learning.teaching import Report
    from dqchat.tui.chat.memory_chat import MemoryChat

T = TypeVar("T")

LONGEST_PHRASE = 3  # words
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


class Lesson:
    """One visit to the teaching menu. Each choice is a window, and Esc in any of them ends the visit."""

    def __init__(self, chat: "MemoryChat") -> None:
        self._chat = chat
        self._conversation = chat.conversation
        self._agent = cast("DomainAgent", chat.conversation.agent)
        self._turn = chat.transcript.selected

    async def begin(self) -> None:
        options = []
        if self._turn is not None:
            options.append((f"Pick the right reply to turn {self._turn + 1}", self._correct_reply))
            options.append((f"Mark a word of turn {self._turn + 1} as meaning a value", self._mark_word))
        if corrections := self._agent.teacher.corrections():
            options.append((f"Apply the corrections ({len(corrections)})", self._apply))
            options.append(("List the corrections, or remove one", self._remove))
        if not options:
            self._chat.app.tell("Say something first. Then select the turn that went wrong, and teach.")
        elif action := await self._pick("Teach the agent", options):
            await action()

    async def _pick(self, question: str, options: list[tuple[str, T]]) -> T | None:
        return await self._chat.app.push_screen_wait(Picker(question, options))

    async def _correct_reply(self) -> None:
        # A correction is to what the agent says now, which an old chat may not show.
        await self._chat.ask_agent(self._conversation.adopt_changes)
        self._chat.redraw_in_place()
        if (turn := self._chat.transcript.selected) is None:
            return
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

    async def _mark_word(self) -> None:
        words = _WORD.findall(self._conversation.exchanges[self._turn or 0].said.text)
        phrases = dict.fromkeys(
            " ".join(words[start : start + length])
            for length in range(1, LONGEST_PHRASE + 1)
            for start in range(len(words) - length + 1)
        )
        phrase = await self._pick("Which word or phrase?", [(phrase, phrase) for phrase in phrases])
        if phrase is None:
            return
        catalog = self._agent.catalog
        columns = [key for key, slot in catalog.domain.search.items() if slot.kind == "category"]
        values = [
            (f"{value} ({key})", (key, value))
            for key in columns
            for value in sorted(map(str, catalog.values(key)))
        ]
        if meaning := await self._pick(f"What does “{phrase}” mean?", values):
            self._agent.teach_word(phrase, *meaning)
            await self._chat.restart()
            self._chat.app.tell(f"“{phrase}” now means {meaning[1]}.")

    async def _remove(self) -> None:
        teacher = self._agent.teacher
        options = [(str(correction), correction) for correction in teacher.corrections()]
        correction = await self._pick("Corrections: pick one to remove", options)
        if correction is None:
            return
        if await self._pick(str(correction), [("Keep it", False), ("Remove it", True)]):
            teacher.remove(correction)
            await self._chat.restart()
            again = " Apply the others again to train them back in." if len(options) > 1 else ""
            self._chat.app.tell(f"Removed.{again}")

    async def _apply(self) -> None:
        def train(monitor: Monitor) -> "Report":
            monitor.report("Scoring held-out dialogs", 0)
            return self._agent.teacher.apply(lambda progress: monitor.report("Training", progress.done))

        report = await self._chat.app.push_screen_wait(Working("Applying the corrections", train))
        if report:
            await self._chat.restart()
            lines = [*report_lines(report), f"The corrections are in {self._agent.teacher.path}"]
            self._chat.app.push_screen(Reader("Corrections applied", partial(_paragraphs, lines)))


def _paragraphs(lines: list[str], width: int) -> list[Content]:
    return [part for line in lines for part in wrap(plain(line), width)]
