"""The JSON protocol, which the pipe and the server share: a request in, a turn of any agent out."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, cast, runtime_checkable

import msgspec

from dqchat.engine.agent import Agent, Turn, check_length
from dqchat.engine.chats.file import Exchange, Said
from dqchat.engine.chats.setup import Host
from dqchat.engine.understanding.reading import Context, Reading
from dqchat.kb.errors import InputError

if TYPE_CHECKING:
    from dqchat.kb.search import Catalog

MAX_REQUEST_BYTES = 1_000_000
MOST_SHOWN = 10  # entries of an n-best list, in a transcript


@runtime_checkable
class Listener(Protocol):
    """An agent that takes a recognizer's n-best lists."""

    def respond_nbest(self, nbest: object, asked: tuple[str, ...] | None = None) -> Turn[Any]: ...


@runtime_checkable
class Simulator(Protocol):
    """An agent together with a simulated user."""

    @property
    def goal(self) -> str: ...

    @property
    def over(self) -> bool: ...

    @property
    def verdict(self) -> str: ...

    def step(self) -> tuple[str, Turn[Any]]: ...


def fits(reading: Reading, catalog: "Catalog") -> bool:
    """Whether the table still has the columns and rows of a stored reading."""
    keys = {"", *catalog.domain.columns, *catalog.domain.details}
    return all(m.column in keys and 0 <= (m.row or 0) < len(catalog) for m in reading.mentions)


class _Corrected(NamedTuple):
    """A reader that gives the user's own reading."""

    reading: Reading

    def read(self, text: str, catalog: "Catalog", context: Context) -> list[Reading]:
        if not fits(self.reading, catalog):
            raise InputError("the corrected reading does not fit the table as it is now")
        return [self.reading]


class Request(msgspec.Struct):
    text: str | None = None
    nbest: tuple[tuple[str, float], ...] | None = None
    asked: tuple[str, ...] | None = None
    reset: bool = False

    def meaning(self) -> Said | Literal["reset"]:
        match self:
            case Request(text=str(text), nbest=None, reset=False):
                return Said(text, asked=self.asked)
            case Request(text=None, nbest=tuple(nbest), reset=False):
                shown = " | ".join(f"{text} ({score:g})" for text, score in nbest[:MOST_SHOWN])
                return Said(shown, nbest, asked=self.asked)
            case Request(text=None, nbest=None, reset=True):
                return "reset"
        raise InputError('a line needs exactly one of "text", "nbest" and "reset": true')


def parse_line(line: bytes, as_json: bool) -> Said | Literal["reset"]:
    if len(line) > MAX_REQUEST_BYTES:
        raise InputError(f"that line is longer than the limit of {MAX_REQUEST_BYTES:,} bytes")
    try:
        text = line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError("that line is not UTF-8 text") from None
    if "\0" in text:  # half the bytes of UTF-16, which would otherwise pass for UTF-8
        raise InputError("that line is not UTF-8 text; it may be UTF-16")
    if not as_json:
        return Said(text)
    try:
        return msgspec.json.decode(text, type=Request).meaning()
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f'that line is not a JSON object such as {{"text": "hello"}}: {error}') from None


def take_turn(agent: Host, said: Said) -> Exchange[Any]:
    """The answer is `exchange.turn.to_json()`. Raises `InputError`, changing nothing, for a bad turn."""
    if said.simulated != isinstance(agent, Simulator):
        raise InputError("the simulated user and a real one cannot share a dialog")
    if isinstance(agent, Simulator):
        if agent.over:
            raise InputError("the simulated dialog is over")
        text, turn = agent.step()
        return Exchange(Said(text, simulated=True), turn)
    if said.reading is not None:
        return Exchange(said, _take_corrected(agent, said, said.reading))
    asked = () if said.asked is None else (said.asked,)
    if said.nbest is None:
        check_length(said.text)
        return Exchange(said, cast(Agent[Any], agent).respond(said.text, *asked))
    if not isinstance(agent, Listener):
        raise InputError('only the POMDP manager takes "nbest"; send "text"')
    return Exchange(said, agent.respond_nbest([list(entry) for entry in said.nbest], *asked))


def _take_corrected(agent: Any, said: Said, reading: Reading) -> Turn[Any]:
    if not hasattr(agent, "reader"):
        raise InputError("this agent has no reader to correct")
    reader, agent.reader = agent.reader, _Corrected(reading)
    try:
        return take_turn(agent, Said(said.text, asked=said.asked)).turn
    finally:
        agent.reader = reader


def retell(agent: Host, saved: Exchange[Any]) -> Exchange[Any]:
    """Take a saved turn again. No hook runs: a booking gets the id and the verdict that it got then."""
    from dqchat.engine.dialog.bookings import Booker, RecordedDesk

    if not isinstance(agent, Booker):
        return take_turn(agent, saved.said)
    desk = agent.desk
    agent.desk = RecordedDesk(saved.turn.trace.outcome.receipt, desk.has_hook)
    try:
        return take_turn(agent, saved.said)
    finally:
        agent.desk = desk
