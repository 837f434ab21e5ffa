import asyncio
import os
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from textual.events import Key
from textual.widgets import Input

from dqchat.engine.agent import Turn
from dqchat.engine.chats.setup import Setup
from dqchat.engine.restaurant.trace import MemoryTrace, Step
from dqchat.kb.errors import InputError
from dqchat.tui.picker import Picker
from dqchat.tui.shell import Shell
from dqchat.tui.workbench.launch import STYLESHEET


class Parrot:
    """Stands in for a network: it repeats each turn, and remembers the earlier ones."""

    title, welcome, examples = "Parrot", "Hello there.", ("a table in Lisbon",)

    def __init__(self):
        self.heard = []
        self.verb = "heard"
        self.loaded = threading.Event()
        self.loaded.set()

    def respond(self, text):
        if text == "refuse":
            raise InputError("that turn is refused")
        memories = tuple(f"memory {earlier}" for earlier in self.heard)
        attention = (tuple(float(memory == memories[0]) for memory in memories),) * 3
        steps = tuple(
            Step(name, 0.9, memories, attention, ((name, 0.9), ("rival", 0.1))) for name in ("note", "reply")
        )
        self.heard.append(text)
        seen = text.replace("Lisbon", "[LOC-1]")
        entities = {"LOC-1": "Lisbon"} if "Lisbon" in " ".join(self.heard) else {}
        trace = MemoryTrace(seen, entities, steps, {"location": entities.get("LOC-1", "?")})
        return Turn((f"{self.verb} {len(self.heard)}: {text}",), trace)

    def undo(self):
        self.heard = self.heard[:-1]

    def reset(self):
        self.heard = []


@pytest.fixture
def parrot(monkeypatch):
    """The agent that every setup loads. Clear its `loaded` event to hold up the loading."""
    agent = Parrot()

    def load(setup):
        agent.loaded.wait(30)
        agent.reset()
        return agent

    monkeypatch.setattr(Setup, "load", load)
    return agent


class User:
    """Someone at the keyboard."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def waits(self):
        """Until no work is running and no message is on its way, a few times in a row."""
        calm = 0
        async with asyncio.timeout(120):
            while calm < 4:
                calm = 0 if self._is_busy() else calm + 1
                await (self.pilot.pause(0.003) if calm else asyncio.sleep(0.01))

    def _is_busy(self):
        if not self.app.is_running:
            return False
        nodes = [self.app, *self.app.screen.walk_children(with_self=True)]
        asking = isinstance(self.app.screen, Picker)  # a worker waits for the answer
        return (self.app.workers and not asking) or any(node.message_queue_size for node in nodes)

    async def waits_for(self, *texts):
        async with asyncio.timeout(60):
            while not all(text in self.sees() for text in texts):
                await self.pilot.pause(0.05)

    async def presses(self, *keys):
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))
            await self.waits()

    async def enters(self, *lines):
        for line in lines:
            self.app.focused.value = line
            await self.presses("enter")

    async def picks(self, *choices):
        for choice in choices:
            self.app.focused.value = choice
            await self.waits()
            await self.presses("enter")

    def sees(self, selector=None):
        """The text on the screen, or in one widget's part of it."""
        rows = self.app.screen._compositor.render_strips()
        if selector:
            region = self.app.screen.query_one(selector).region
            rows = [row.crop(region.x, region.right) for row in rows[region.y : region.bottom]]
        return "\n".join(row.text for row in rows)


@pytest.fixture
def at():
    """`async with at(lambda: SomeScreen()) as user:` runs a screen in the app."""

    @asynccontextmanager
    async def run(screen, size=(80, 24), wait=True):
        async with Shell(screen, STYLESHEET).run_test(size=size, notifications=True) as pilot:
            pilot.app.animation_level = "none"
            user = User(pilot)
            await (user.waits() if wait else pilot.pause(0.05))
            yield user

    return run


SNAPSHOTS = Path(__file__).with_name("snapshots")
LEAST_CONTRAST = 2.5  # of words against their background, as WCAG reckons it


def _luminance(colour):
    linear = [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in colour.normalized]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05


def _palette(screen):
    """Each style in which words are drawn, with the first of them. All must be legible."""
    first = {}
    for text, style, _ in (segment for strip in screen._compositor.render_strips() for segment in strip):
        if any(map(str.isalnum, text)):
            ink, paper = style.color.get_truecolor(), style.bgcolor.get_truecolor()
            dark, light = sorted(map(_luminance, (ink, paper)))
            assert light / dark >= LEAST_CONTRAST or screen.is_modal, f"{text!r} is {ink.hex} on {paper.hex}"
            effects = "".join(f" {name}" for name in ("bold", "italic", "strike") if getattr(style, name))
            first.setdefault(f"{ink.hex} on {paper.hex}{effects}", text.strip()[:40].rstrip())
    return [f"{style}: {words}" for style, words in first.items()]


@pytest.fixture
def snapshot():
    """`await snapshot(user, "name")` holds the screen's text, and its colours in dark and light, to a file.

    After a change that is meant, `DQCHAT_SNAPSHOTS=update pytest tests/tui` writes the files afresh.
    """

    async def check(user, name):
        for line in user.app.screen.query(Input):
            line.cursor_blink = False
        lines = [line.rstrip() for line in user.sees().split("\n")]
        for theme in ("light", "dark"):
            user.app.theme = f"textual-{theme}"
            await user.waits()
            lines += ["", theme, *_palette(user.app.screen)]
        path = SNAPSHOTS / f"{name}-{user.app.size.width}x{user.app.size.height}.txt"
        if os.environ.get("DQCHAT_SNAPSHOTS") == "update":
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        assert lines == path.read_text(encoding="utf-8").splitlines()

    return check
