"""Running the app in one process or several."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import cast

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from dqchat.engine.chats.setup import Setup
from dqchat.engine.dialog.bookings import load_hook
from dqchat.engine.serving.limits import Limits
from dqchat.engine.serving.service import Servable, Service
from dqchat.engine.serving.store import Store
from dqchat.kb.errors import InputError
from dqchat.tui.text import printable
from dqchat.tui.web.guard import LOOPBACK
from dqchat.tui.web.routes import make_app


@dataclass(frozen=True)
class Site:
    """All that a worker needs. Called, it loads the agent and gives the app."""

    setup: Setup
    database: Path
    host: str
    origins: tuple[str, ...] = ()
    hook: str | None = None
    today: date | None = None
    limits: Limits = Limits()  # noqa: RUF009 (immutable)
    gc_threshold: tuple[int, ...] = field(default_factory=gc.get_threshold)  # a worker does not inherit it

    def service(self) -> Service:
        setup, hook = self.setup, load_hook(self.hook) if self.hook else None
        table = setup.kb or setup.folder
        agent = cast(Servable, setup.load())
        source = str(table.resolve()) if table else setup.agent
        store = Store(self.database, f"{source}#{setup.sheet}" if setup.sheet else source, self.limits)
        return Service(agent, store, self.limits, setup.lang or "en", hook, self.today)

    def app(self, service: Service) -> FastAPI:
        logging.basicConfig(format="dqchat: %(message)s")
        return make_app(service, self.origins, is_private=self.host in LOOPBACK)

    def __call__(self) -> FastAPI:
        gc.set_threshold(*self.gc_threshold)
        threading.Thread(target=_follow_parent, daemon=True).start()
        return self.app(self.service())


def run(site: Site, port: int, workers: int) -> None:
    service = site.service()  # here in any case, so that a mistake is told once and plainly
    for note in service.agent.catalog.notes:
        print(printable(f"dqchat: {note}"), file=sys.stderr)
    is_v6 = ":" in site.host
    try:
        listener = socket.create_server(
            (site.host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"cannot listen on {site.host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{site.host}]' if is_v6 else site.host}:{listener.getsockname()[1]}"
    print(printable(f"Serving on {address}, with chats and bookings in {site.database}"), file=sys.stderr)
    # An access log would hold the chats' ids, which are their only keys.
    config = uvicorn.Config(
        site if workers > 1 else site.app(service),
        factory=workers > 1,
        workers=workers,
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        del service
        Multiprocess(config, sockets=[listener]).run()


def _follow_parent() -> None:
    """A worker that outlived a killed server would keep its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
