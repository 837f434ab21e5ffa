"""One dialog with an agent, kept in a file turn by turn. The app, the pipes and `replay` all drive this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Protocol, Self, cast

from dqchat.engine.chats.file import Exchange, Said, append_turn, read_chat, remove_turn, write_chat
from dqchat.engine.chats.protocol import Simulator, retell, take_turn
from dqchat.engine.chats.setup import Host, Setup
from dqchat.engine.dialog.bookings import Booker, Hook, LiveDesk
from dqchat.kb.errors import InputError


class Seeded(Protocol):
    def reset(self, seed: int | None = None) -> None: ...


@dataclass(frozen=True, slots=True)
class Change:
    """A saved turn that the agent now answers differently."""

    turn: int  # counted from 1
    said: str
    before: tuple[str, ...]
    now: tuple[str, ...]


def chats_folder() -> Path:
    """Where the app keeps the chats that were given no name."""
    from platformdirs import user_data_path

    return user_data_path("dqchat") / "chats"


def unnamed_chat(setup: Setup) -> Path:
    return chats_folder() / f"{setup.agent}-{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"


def latest_chat() -> Path:
    chats = list(chats_folder().glob("*.jsonl"))
    if not chats:
        raise InputError("there is no chat here yet; name a saved chat to open", chats_folder())
    return max(chats, key=lambda path: path.stat().st_mtime)


class Conversation:
    """`start` must be called before the first turn; until then, saved turns can only be read.

    `next_file` names the file for each dialog that has none, and without it such a dialog is not kept.
    """

    agent: Host

    def __init__(
        self, setup: Setup, path: Path | None = None, next_file: Callable[[Setup], Path] | None = None
    ) -> None:
        self.setup = setup
        self.path = path
        self.hook: Hook | None = None  # never saved, and run only by new turns
        self.exchanges: tuple[Exchange[Any], ...] = ()
        self.write_error: InputError | None = None  # why the file is behind, if it is
        self._next_file = next_file
        self._in_step = False  # whether the file holds exactly these turns, so that only its end need change
        self._is_opened = False
        self._opened_turns = 0
        self._size = _size_of(path)  # as we left it
        self._retold: tuple[Exchange[Any], ...] | None = None

    @classmethod
    def open(cls, path: Path) -> Self:
        saved = read_chat(path)
        conversation = cls(saved.setup, path, unnamed_chat)
        conversation.exchanges = saved.exchanges
        conversation._is_opened, conversation._opened_turns = True, len(saved.exchanges)
        return conversation

    @property
    def examples(self) -> tuple[str, ...]:
        """Things to try, where the user does the talking."""
        return getattr(self.agent, "examples", ())

    @property
    def notes(self) -> Sequence[str]:
        """What the table's owner should know of how it was read."""
        return getattr(self.agent, "notes", ())

    @property
    def has_changes(self) -> bool:
        """Whether some turn still shows replies that the agent would no longer give."""
        return self._retold is not None

    @property
    def simulator(self) -> Simulator:
        return cast(Simulator, self.agent)

    def start(self) -> list[Change]:
        """Load the agent and tell it the turns so far. Returns those that it now answers differently.

        The turns keep their old replies until the dialog goes on.
        """
        if self._is_opened:
            self.setup.require_no_code()
        agent = self.setup.load()
        if isinstance(agent, Booker):
            agent.desk = LiveDesk(self.hook, self.setup.seed or 0)
        retold, changes = [], []
        for number, old in enumerate(self.exchanges, 1):
            try:
                retold.append(retell(agent, old))
                now = retold[-1].turn.replies
            except InputError as error:
                now = (f"(no reply: {error})",)
            if now != old.turn.replies:
                changes.append(Change(number, old.said.text, old.turn.replies, now))
        self.agent, self._retold = agent, tuple(retold) if changes else None
        return changes

    def say(self, said: Said) -> Exchange[Any]:
        """Take a turn. Raises `InputError`, changing nothing, if the agent cannot use it."""
        exchange = take_turn(self.agent, said)
        self.adopt_changes()
        self.exchanges += (exchange,)
        self._write(append_turn, exchange)
        return exchange

    def undo(self) -> Exchange[Any] | None:
        self.adopt_changes()
        if not self.exchanges:
            return None
        self.agent.undo()
        self.exchanges, undone = self.exchanges[:-1], self.exchanges[-1]
        if len(self.exchanges) < self._opened_turns:
            self._leave_file()
        self._write(remove_turn, undone)
        return undone

    def say_instead(self, turn: int, said: Said) -> Exchange[Any]:
        """Undo back to before a turn, counted from 0, and take this one in its place."""
        while len(self.exchanges) > turn:
            self.undo()
        return self.say(said)

    def reset(self) -> None:
        """Start a new dialog, and leave the last one in its file."""
        if self.setup.seed is None:
            self.agent.reset()
        else:  # each dialog has a seed of its own, so that its file can be replayed alone
            self.setup = replace(self.setup, seed=self.setup.seed + 1)
            cast(Seeded, self.agent).reset(self.setup.seed)
        if self.exchanges:
            self._leave_file()
        self.exchanges, self._retold, self._in_step = (), None, False

    def adopt_changes(self) -> None:
        """Take the agent's present replies in place of the saved ones, and go on in another file."""
        if self._retold is not None:
            self.exchanges, self._retold = self._retold, None
            self._leave_file()

    def save_as(self, path: Path) -> None:
        """Write the dialog to this file, and keep it there from now on."""
        write_chat(path, self.setup, self.exchanges)
        self.path, self._in_step, self.write_error = path, True, None
        self._opened_turns, self._size = 0, _size_of(path)

    def _leave_file(self) -> None:
        # What was in a file when it was opened may be someone's regression test, so it is only added to.
        self.path, self._in_step, self._opened_turns = None, False, 0

    def _write(self, change: Callable[[Path, Exchange[Any]], None], latest: Exchange[Any]) -> None:
        if _size_of(self.path) not in (None, self._size):  # another dqchat is writing there
            self._leave_file()
        if self.path is None and self._next_file is not None:
            self.path = self._next_file(self.setup)
        if self.path is None:
            return
        try:
            if self._in_step:
                change(self.path, latest)
            else:
                write_chat(self.path, self.setup, self.exchanges, private=self.path.parent == chats_folder())
        except InputError as error:  # a full disk must not cost the user the turn
            self._in_step, self.write_error = False, error
        else:
            self._in_step, self.write_error = True, None
        self._size = _size_of(self.path)


def numbered_files(first: Path) -> Callable[[Setup], Path]:
    """Names for the dialogs that follow the one in chat.jsonl: chat-2.jsonl, chat-3.jsonl and so on."""
    names = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    return lambda _: next(name for name in names if not name.exists())


def _size_of(path: Path | None) -> int | None:
    try:
        return path.stat().st_size if path else None
    except OSError:
        return None
