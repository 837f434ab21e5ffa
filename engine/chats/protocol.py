"""The JSON protocol, which the pipe and the server share: a request in, a turn of any agent out."""

from typing import Any, Literal, Protocol, cast, runtime_checkable

import msgspec

from dqchat.engine.agent import Agent, Turn, check_length
from dqchat.engine.chats.file import Exchange, Said
from dqchat.engine.chats.setup import Host
from dqchat.kb.errors import InputError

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
    asked = () if said.asked is None else (said.asked,)
    if said.nbest is None:
        check_length(said.text)
        return Exchange(said, cast(Agent[Any], agent).respond(said.text, *asked))
    if not isinstance(agent, Listener):
        raise InputError('only the POMDP manager takes "nbest"; send "text"')
    return Exchange(said, agent.respond_nbest([list(entry) for entry in said.nbest], *asked))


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
