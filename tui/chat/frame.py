"""The chat screen that both agents share: the conversation, the prompt and the keys."""

import asyncio
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Footer, Input, Static

from dqchat.engine.chats.conversation import Change, Conversation
from dqchat.engine.chats.file import Exchange, Said
from dqchat.kb.errors import InputError
from dqchat.kb.files import write_atomically
from dqchat.tui.chat.markdown import to_markdown
from dqchat.tui.chat.panes.reading import ReaderPane
from dqchat.tui.chat.prompt import Prompt
from dqchat.tui.chat.transcript import Entry, Transcript
from dqchat.tui.dialogs import SHARED_KEYS, FilePrompt, help_window
from dqchat.tui.shell import Page, title_line
from dqchat.tui.text import counted

T = TypeVar("T")

SETTLING_FRAMES = 3
KEYS = {
    "↑ ↓": "Recall what you typed",
    "PgUp PgDn": "Select an earlier or later turn, and see its trace (or click it)",
    "Ctrl+Z": "Undo the last turn",
    "Ctrl+N": "Start a new dialog",
    "Ctrl+S": "Save the chat with its traces, or export it as Markdown",
    "F2": "Show or hide the panes",
}


class ChatScreen(Page):
    """A subclass adds its agent's panes. The agent works in a thread, on one request at a time, in order."""

    AUTO_FOCUS = "Prompt"
    OWN_KEYS: ClassVar[dict[str, str]] = {}
    GLOSSARY: ClassVar[dict[str, dict[str, str]]] = {}  # the sections after the keys
    ZOOM = "#transcript"  # the pane that F4 enlarges while the prompt has the focus
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "help", "Help", key_display="F1"),
        Binding("pageup", "move(-1)", "Turn", key_display="PgUp", priority=True),
        Binding("pagedown", "move(1)", show=False, priority=True),
        Binding("ctrl+z", "undo", "Undo"),
        Binding("ctrl+n", "new", "New"),
        Binding("ctrl+s", "save", show=False),
        Binding("f2", "toggle_panes", "Panes", key_display="F2"),
        Binding("escape", "back", show=False),
    ]

    def __init__(self, conversation: Conversation, panes: Widget, summary: Widget) -> None:
        super().__init__()
        self.conversation = conversation
        self.panes, self.summary = panes, summary
        self.transcript = Transcript()
        self.reading = ReaderPane("Ctrl+R corrects")
        self.reading.set_class(not conversation.setup.has_reader, "-unused")
        self.prompt = Prompt([exchange.said.text for exchange in conversation.exchanges])
        self.ready = False
        self.opening: list[str] = []  # said for the user once the agent has loaded
        self._heading = Static(id="title")
        self._changes: dict[int, Change] = {}
        self._waiting: list[str] = []
        self._failure: InputError | None = None
        self._turnstile = asyncio.Lock()

    @property
    def nested(self) -> bool:
        """Whether the chat was opened from another screen."""
        return self.app.screen_stack[0] is not self

    def show_trace(self, trace: Any, before: Any) -> None:
        """Draw the selected turn's trace, or the empty panes for None. `before` is the turn before's."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self._heading
        with Horizontal(id="body"):
            with Vertical(id="talk"):
                yield self.transcript
                yield self.reading
                yield self.summary
                yield self.prompt
            yield self.panes
        yield Footer(compact=True)

    async def on_mount(self) -> None:
        self.redraw()
        await self._turnstile.acquire()  # so that what is typed meanwhile waits for the agent
        self._load()

    @work
    async def _load(self) -> None:
        for _ in range(SETTLING_FRAMES):  # importing torch would hold up the rest of the first screen
            await self.wait_for_refresh()
        await self._start_agent()
        self._turnstile.release()
        if self._failure and not self.conversation.exchanges and not self.nested:
            self.app.exit(self._failure)

    async def restart(self) -> None:
        """Load the agent again, and show which turns it now answers differently."""
        async with self._turnstile:
            await self._start_agent()

    async def _start_agent(self) -> None:
        try:
            changes = await asyncio.to_thread(self.conversation.start)
            while self.opening:
                await asyncio.to_thread(self.conversation.say, Said(self.opening.pop(0)))
        except InputError as error:
            self._failure = error
        else:
            self.ready = True
            self._changes = {change.turn - 1: change for change in changes}
        self.redraw_in_place()

    async def ask_agent(self, request: Callable[[], T]) -> T | None:
        """The request's result, or None once the user has been told why there is none."""
        async with self._turnstile:
            try:
                if self._failure:
                    raise self._failure
                return await asyncio.to_thread(request)
            except InputError as error:
                self.app.tell(str(error), "error")
                return None

    def redraw(self, selected: int | None = None) -> None:
        entries = list(map(self.entry, self.conversation.exchanges))
        for index, change in self._changes.items() if self.conversation.has_changes else ():
            entries[index] = Entry(change.said, change.before, now=change.now)
        welcome = self.conversation.agent.welcome if self.ready else ""
        self.transcript.notes = self.conversation.notes if self.ready else ()
        self.transcript.tell(entries, welcome, self.remark(), selected)
        self._heading.update(title_line(*self.facts()), layout=False)

    def redraw_in_place(self) -> None:
        self.redraw(self.transcript.selected)

    def facts(self) -> list[str]:
        """What the title bar says."""
        today = self.conversation.setup.today
        return [] if today == date.today() else [f"today is {today}"]

    def remark(self) -> str:
        """What to say under the last turn."""
        if self._failure:
            return f"This chat can be read but not continued. {self._failure}"
        if not self.ready:
            waiting = "".join(f" “{text}” is waiting." for text in self._waiting if text)
            return f"Loading the agent…{waiting or ' You can type already.'}"
        if self.conversation.write_error:
            return f"This chat is not being kept. {self.conversation.write_error}. Ctrl+S saves it elsewhere."
        if self.conversation.has_changes:
            changed = counted(len(self._changes), "turn")
            return f"The agent now answers {changed} differently (≠). Going on takes the new replies."
        return self.hint()

    def hint(self) -> str:
        examples = self.conversation.examples
        return f"Try “{examples[0]}”, or F1 for more." if examples and not self.conversation.exchanges else ""

    def entry(self, exchange: Exchange[Any]) -> Entry:
        aside = "read as you corrected it" if exchange.said.reading else ""
        listing = exchange.turn.trace.outcome.listing
        return Entry(exchange.said.text, exchange.turn.replies, aside=aside, listing=listing)

    def on_transcript_selected(self, event: Transcript.Selected) -> None:
        so_far = self.conversation.exchanges[: 0 if event.index is None else event.index + 1]
        before, trace = [None, None, *(exchange.turn.trace for exchange in so_far[-2:])][-2:]
        self.reading.show_readings(*((trace.outcome.text, trace.outcome.readings) if trace else ("", ())))
        self.show_trace(trace, before)

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.submit(self.prompt.take().strip())

    def submit(self, text: str) -> None:
        if text:
            self.say(Said(text))

    @work
    async def say(self, said: Said) -> None:
        self._waiting.append(said.text)
        if not self.ready:
            self.redraw()
        exchange = await self.ask_agent(lambda: self.conversation.say(said))
        self._waiting.remove(said.text)
        if exchange is None and not self.prompt.value:
            self.prompt.offer(said.text)
        self.redraw()

    @work
    async def action_undo(self) -> None:
        undone = await self.ask_agent(self.conversation.undo)
        if undone and not undone.said.simulated:
            self.app.tell(f"Undid “{undone.said.text[:60]}”. ↑ recalls what you typed.")
        self.redraw()

    @work
    async def action_new(self) -> None:
        await self.ask_agent(self.conversation.reset)
        self.redraw()

    def action_save(self) -> None:
        if not self.conversation.exchanges:
            self.app.tell("There is nothing to save yet.")
            return
        name = f"{self.conversation.setup.agent}-{datetime.now():%Y%m%d-%H%M%S}.jsonl"
        hint = (
            "A .jsonl file keeps the traces, for `dqchat open` and `dqchat replay`. A .md file is Markdown."
        )
        self.app.push_screen(FilePrompt("Save the chat", hint, name, self._write))

    def _write(self, path: Path) -> None:
        if path.suffix.lower() == ".md":
            write_atomically(path, to_markdown(self.conversation.setup, self.conversation.exchanges))
        else:
            self.conversation.save_as(path)
            self.redraw_in_place()

    def action_help(self) -> None:
        examples = dict.fromkeys(self.conversation.examples if self.ready else (), "")
        keys = KEYS | self.OWN_KEYS | SHARED_KEYS
        self.app.push_screen(help_window({"Things to try": examples, "Keys": keys, **self.GLOSSARY}))

    def action_move(self, step: int) -> None:
        self.transcript.move(step)

    def action_toggle_panes(self) -> None:
        self.minimize()
        self.toggle_class("-no-panes")
        self.prompt.focus()

    def action_zoom(self) -> None:
        if self.focused is self.prompt and not self.maximized:
            pane = self.transcript if self.has_class("-no-panes") else self.query_one(self.ZOOM)
            self.set_focus(pane)
        super().action_zoom()
        if not self.maximized:
            self.prompt.focus()

    def action_back(self) -> None:
        if self.maximized or self.focused is not self.prompt:
            self.minimize()
            self.prompt.focus()
        elif self.nested:
            self.dismiss()

    def on_key(self, event: events.Key) -> None:
        """Typing goes to the prompt even after a click on a pane."""
        if event.is_printable and event.character and self.focused is not self.prompt:
            self.minimize()
            self.set_focus(self.prompt)
            self.prompt.insert_text_at_cursor(event.character)
