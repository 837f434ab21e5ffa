"""Chatting through standard input and output, a line at a time."""

import json
import sys
from collections.abc import Iterator
from typing import Any, TextIO

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.file import Exchange, Said
from dqchat.engine.chats.protocol import MAX_REQUEST_BYTES, parse_line
from dqchat.kb.errors import InputError
from dqchat.tui.text import one_line


def chat_through_pipe(conversation: Conversation, as_json: bool, out: TextIO) -> None:
    """The answers go to `out`, and nothing else does."""
    for number, line in enumerate(_lines(), 1):
        try:
            said = parse_line(line, as_json)
            if said == "reset":
                conversation.reset()
                _print_json({"reset": True}, out)
                continue
            exchange = conversation.say(said)
        except InputError as error:
            if as_json:
                _print_json({"error": str(error)}, out)
            else:
                print(f"dqchat: line {number}: {one_line(str(error))}", file=sys.stderr)
            continue
        _print_answer(exchange, as_json, out)
        if conversation.write_error:
            raise conversation.write_error


def print_simulation(conversation: Conversation, as_json: bool, out: TextIO) -> None:
    """Let the simulated user talk until the dialog ends. Nothing is read."""
    user = conversation.simulator
    if not as_json:
        print(one_line(f"Goal: {user.goal}"), file=out)
    while not user.over:
        exchange = conversation.say(Said("", simulated=True))
        if as_json:
            outcome = {"true_goal": user.goal, "verdict": user.verdict if user.over else None}
            _print_json({"user": exchange.said.text, **exchange.turn.to_json(), **outcome}, out)
        else:
            lines = [f"User: {exchange.said.text}", *(f"Agent: {reply}" for reply in exchange.turn.replies)]
            print(*map(one_line, lines), sep="\n", file=out, flush=True)
    if not as_json:
        print(one_line(user.verdict), file=out)
    if conversation.write_error:
        raise conversation.write_error


def _lines() -> Iterator[bytes]:
    """Standard input's lines, each cut off just past the limit so that none can fill the memory."""
    while sys.stdin and (line := sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1)):
        rest = line
        while len(rest) > MAX_REQUEST_BYTES and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1)
        yield from [line] if len(line) > MAX_REQUEST_BYTES else line.splitlines()


def _print_answer(exchange: Exchange[Any], as_json: bool, out: TextIO) -> None:
    if as_json:
        _print_json(exchange.turn.to_json(), out)
    else:
        print(*map(one_line, exchange.turn.replies), sep="\n", file=out, flush=True)


def _print_json(answer: dict[str, Any], out: TextIO) -> None:
    print(json.dumps(answer), file=out, flush=True)
