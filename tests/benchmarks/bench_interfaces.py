"""Both managers through each interface: the first answer, and a turn's CPU time as the work grows."""

import random
import resource
import select
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count, cycle, islice, product
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple

from harness import Figure, cpu_clock, on_terminal, piped, served, served_chat

from dqchat.engine.media.agent import load_table
from dqchat.engine.restaurant.agent import load_restaurant

VALUES = {
    "cuisine": ["Thai", "Greek", "French", "Indian", "Korean", "Mexican", "Italian", "Turkish"],
    "location": ["Lisbon", "Porto", "Rome", "Madrid", "Berlin", "Vienna", "Prague", "Dublin"],
    "price": ["cheap", "moderate", "expensive"],
}
TURNS = [
    "{cuisine} in {location}, {price}, for {people}",
    "what's its rating?",
    "another one",
    "actually, {cuisine}",
    "any price",
]
LONG = (  # ten times the mean of those
    "We are in town for my sister's birthday and she was let down last year, so I want somewhere {cuisine} "
    "in {location} for {people} of us, not too expensive, if you can find one"
)
ROUNDS = 5
QUIET_SECONDS = 0.05  # after which the app has finished painting


class Agent(NamedTuple):
    load: object
    chat: tuple  # the arguments before the table's path
    serve: tuple
    panes: tuple = ()


AGENTS = {
    "The memory network": Agent(load_restaurant, ("restaurant", "--kb"), ("restaurant", "--kb")),
    "The POMDP manager": Agent(load_table, ("chat",), (), ("--show-belief",)),
}

# Each interface gives a function that takes a turn, and the CPU clock of the process that answers.


@contextmanager
def through_python(agent, table):
    dialog = agent.load(table)
    yield lambda text: dialog.respond(text).to_json(), process_time


@contextmanager
def through_pipe(agent, table):
    with piped(*agent.chat, table) as (process, send):
        yield lambda text: send({"text": text}), partial(cpu_clock, process)


@contextmanager
def through_http(agent, table):
    with served(*agent.serve, table) as (process, port):
        send = served_chat(port)
        yield lambda text: send({"text": text}), partial(cpu_clock, process)


@contextmanager
def through_app(agent, table):
    def say(text):
        screen.write(f"\x1b[200~{text}\x1b[201~\r".encode())  # pasted, so that typing is not counted
        await_text("turn {0} of {0}".format(next(numbers)))

    def clock():
        while select.select([screen], [], [], QUIET_SECONDS)[0]:
            screen.read(65536)
        return cpu_clock(process)

    numbers, command = count(1), ("dqchat", *agent.chat, table, *agent.panes)
    with on_terminal(table.parent, 40, 140, *command) as (process, screen, await_text):
        await_text("F1 for more")
        yield say, clock


INTERFACES = {
    "Python": through_python,
    "the pipe": through_pipe,
    "HTTP": through_http,
    "the app": through_app,
}


def write_table(rows, folder):
    rng, path = random.Random(0), Path(folder, f"restaurants-{rows}.csv")
    cells = (",".join(map(rng.choice, VALUES.values())) for _ in range(rows))
    lines = (f"Casa {number} Azul,{row},{rng.randint(1, 50)}\n" for number, row in enumerate(cells))
    path.write_text("name,cuisine,location,price,rating\n" + "".join(lines))
    return path


def filled(patterns, seed):
    """Endless turns. Their values vary, so that caches help no more than in a real chat."""
    rng = random.Random(seed)
    for pattern in cycle(patterns):
        yield pattern.format(people=rng.randint(1, 8), **{key: rng.choice(VALUES[key]) for key in VALUES})


def milliseconds(chats, patterns):
    """A turn's mean cost in each chat. They take their rounds in turn, as a machine's speed drifts."""
    texts, rounds = filled(patterns, seed=1), {name: [] for name in chats}
    for _ in range(ROUNDS):
        batch = list(islice(texts, len(patterns)))
        for name, (say, clock) in chats.items():
            readings = [clock()]
            for text in batch:
                say(text)
                readings.append(clock())
            rounds[name].append(readings[-1] - readings[0])
    return {name: 1000 * median(costs) / len(patterns) for name, costs in rounds.items()}


def turn_figures(name, agent, tables):
    """`tables` has one for turn 10 and one for turn 200."""
    with ExitStack() as stack:
        chats = {}
        for (interface, through), (turn, table) in product(INTERFACES.items(), tables.items()):
            say, _ = chats[interface, turn] = stack.enter_context(through(agent, table))
            for text in islice(filled(TURNS, seed=0), turn):
                say(text)
        usual = milliseconds(chats, TURNS)
        long = milliseconds({interface: chats[interface, 10] for interface in INTERFACES}, [LONG])
    for interface in INTERFACES:
        work = f"{name} through {interface}: turn 200 with 100,000 rows"
        yield Figure(
            work, usual[interface, 200], "turn 10 with 1,000", usual[interface, 10], "ms", "at most 1.3×"
        )
        costs = {f"turn {turn}": usual[interface, turn] / usual["Python", turn] for turn in tables}
        costs[f"ten times the words ({long[interface]:.0f} ms)"] = long[interface] / long["Python"]
        yield "    against Python: " + ", ".join(f"{what} {ratio:.1f}×" for what, ratio in costs.items())


def command_seconds(*command):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, input=next(filled(TURNS, 0)), text=True, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return median(once() for _ in range(5))


def figures():
    with tempfile.TemporaryDirectory() as folder:
        small, large = write_table(1_000, folder), write_table(100_000, folder)
        torch = command_seconds(sys.executable, "-c", "import torch")
        for name, arguments in {
            "chat, on 1,000 rows": ("chat", small),
            "restaurant": ("restaurant",),
            "media": ("media",),
        }.items():
            yield Figure(
                f"The first piped answer of {name}",
                command_seconds("dqchat", *arguments),
                "import torch",
                torch,
            )
        for name, agent in AGENTS.items():
            yield from turn_figures(name, agent, {10: small, 200: large})
