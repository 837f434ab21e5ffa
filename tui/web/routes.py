"""The HTTP interface: the pipe's protocol, a chat at a time."""

import asyncio
import base64
import hashlib
import re
import sqlite3
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakValueDictionary

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from dqchat.engine.agent import MAX_TURN_CHARACTERS
from dqchat.engine.chats import protocol
from dqchat.engine.chats.file import Said
from dqchat.engine.serving.limits import Rate
from dqchat.engine.serving.service import Service
from dqchat.kb.errors import InputError
from dqchat.tui.web.guard import Guard, refusal

PAGE = Path(__file__).with_name("page.html")
EXPIRE_EVERY_SECONDS = 60
UNCACHED = {"Cache-Control": "no-store"}

Text = Annotated[str, Field(max_length=MAX_TURN_CHARACTERS)]
Key = Annotated[str, Field(min_length=1, max_length=200)]


class TurnRequest(BaseModel):
    """Exactly one of `text`, `nbest` and `drop`."""

    text: Text | None = None
    nbest: list[tuple[Text, Annotated[float, Field(ge=0, le=1)]]] | None = None
    drop: Key | None = Field(None, description="A key of `wishes`, to take back.")
    asked: list[Key] | None = Field(None, description="The columns that the turn answers.")
    key: Key | None = Field(None, description="The same key again gets the same answer, and does nothing.")


class Answer(BaseModel, extra="allow"):
    """What `--json` prints in a pipe. The agent's own trace adds further keys."""

    replies: list[str]
    asks: str | None
    offer: str | None
    booking: dict[str, Any] | None
    constraints: dict[str, dict[str, Any]]
    order: dict[str, Any] | None
    matches: int
    row: int | None


class Chat(BaseModel):
    id: str
    welcome: str
    turns: list[Answer] = Field(description="Each answer, with the `text` and `key` of its turn.")


class Refusal(BaseModel):
    error: str


def make_app(service: Service, origins: Collection[str] = (), *, is_private: bool = True) -> FastAPI:
    @asynccontextmanager
    async def expiring(app: FastAPI) -> AsyncIterator[None]:
        async def expire() -> None:
            while True:
                with suppress(sqlite3.Error):  # a busy or full database must not end expiry for good
                    await run_in_threadpool(service.store.expire)
                await asyncio.sleep(EXPIRE_EVERY_SECONDS)

        task = asyncio.create_task(expire())
        yield
        task.cancel()

    app = FastAPI(
        title="dqchat",
        version=version("dqchat"),
        lifespan=expiring,
        docs_url=None,  # these pages load scripts from elsewhere
        redoc_url=None,
        responses={status: {"model": Refusal} for status in (400, 403, 404, 413, 422, 429)},
        exception_handlers={RequestValidationError: _malformed, HTTPException: _unroutable},
    )
    app.add_middleware(Guard, limits=service.limits, origins=origins, is_private=is_private)
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=list(origins), allow_methods=["GET", "POST", "DELETE"]
        )
    page = PAGE.read_text(encoding="utf-8").replace('<html lang="en">', f'<html lang="{service.lang}">')
    page_headers = {"Content-Security-Policy": _policy(page, origins), "X-Content-Type-Options": "nosniff"}
    rate = Rate(service.limits.turns_a_minute, "turns")
    # A chat's turns wait here in order of arrival, where they hold up no thread.
    queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @app.get("/", response_class=HTMLResponse)
    async def chat_page() -> Response:
        return HTMLResponse(page, headers=page_headers)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.post("/api/chats")
    def start_chat() -> Chat:
        return Chat(id=service.store.new_chat(), welcome=service.agent.welcome, turns=[])

    @app.get("/api/chats/{id}", response_model=Chat)
    def read_chat(id: str) -> Response:
        chat = {"id": id, "welcome": service.agent.welcome, "turns": service.transcript(id)}
        return JSONResponse(chat, headers=UNCACHED)

    @app.delete("/api/chats/{id}", status_code=204)
    def delete_chat(id: str) -> None:
        """Its bookings stand."""
        service.delete(id)

    @app.post("/api/chats/{id}/turns", response_model=Answer)
    async def take_turn(id: str, turn: TurnRequest) -> Response:
        if [turn.text, turn.nbest, turn.drop].count(None) != 2:
            raise InputError('a turn needs exactly one of "text", "nbest" and "drop"')
        rate.spend(id[:64])
        work = partial(service.drop, id, turn.drop) if turn.drop else partial(service.say, id, _said(turn))
        async with queues.setdefault(id, asyncio.Lock()):
            return Response(await run_in_threadpool(work, turn.key), 200, UNCACHED, "application/json")

    return app


def _said(turn: TurnRequest) -> Said:
    nbest, asked = (None if given is None else tuple(given) for given in (turn.nbest, turn.asked))
    said = protocol.Request(turn.text, nbest, asked).meaning()  # type: ignore[arg-type]
    assert isinstance(said, Said)
    return said


def _policy(page: str, origins: Collection[str]) -> str:
    """Only the page's own script and style run, it talks to its server alone, and few may frame it."""

    def own(tag: str) -> str:
        (inline,) = re.findall(f"<{tag}>(.*?)</{tag}>", page, re.DOTALL)
        return f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"

    framers = " ".join(["'self'", *origins])
    fixed = "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'"
    return f"{fixed}; {own('script')}; {own('style')}; frame-ancestors {framers}"


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


async def _unroutable(request: Request, error: HTTPException) -> Response:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
