"""What every request must pass before it reaches a route, and how a failure is answered."""

import logging
import traceback
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dqchat.engine.serving.limits import Limits, NoSuchChat, OverLimit, Rate
from dqchat.kb.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")

_log = logging.getLogger(__name__)


def refusal(status: int, cause: str) -> JSONResponse:
    return JSONResponse({"error": cause}, status, {"Retry-After": "2"} if status == 429 else None)


class Guard:
    def __init__(self, app: ASGIApp, limits: Limits, origins: Collection[str], is_private: bool) -> None:
        """A private server answers only to its own names, so that no site can rebind one of its own to it."""
        self._app, self._limits, self._origins = app, limits, origins
        self._names = {*LOOPBACK, *(urlsplit(origin).hostname for origin in origins)} if is_private else None
        self._rate = Rate(limits.requests_a_minute, "requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            answer = await self._serve(scope, receive, send)
        except InputError as error:
            status = 404 if isinstance(error, NoSuchChat) else 429 if isinstance(error, OverLimit) else 422
            answer = refusal(status, str(error))
        except Exception as error:
            # Its message may quote the customer, so only the kind and the places are logged.
            _log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            answer = refusal(500, "the server failed, and the turn was not taken")
        if answer:
            await answer(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> JSONResponse | None:
        headers, limit = Headers(scope=scope), self._limits.body_bytes
        host, origin = headers.get("host", ""), headers.get("origin")
        name = host.partition("]")[0][1:] if host.startswith("[") else host.partition(":")[0]
        if self._names and name.lower() not in self._names:
            return refusal(403, "the server does not answer to this name; allow it with --origin")
        if origin and origin not in self._origins and origin.partition("://")[2] != host:
            return refusal(403, "this origin is not allowed; allow it with --origin")
        self._rate.spend((scope.get("client") or [""])[0])
        body, has_more = b"", True
        while has_more:
            message = await receive()
            body, has_more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > limit:
                return refusal(413, f"the body is larger than the limit of {limit:,} bytes")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send)
        return None
