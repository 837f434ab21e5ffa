"""The server under 50 chats at once, and with 10,000 idle ones. It needs Linux's /proc."""

import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter

from harness import Figure

CITIES = ["Lyon", "Paris", "Nantes", "Lille", "Bordeaux"]
CHATS, ROUNDS = 50, 3


def script(number):
    opening = f"a hotel in {CITIES[number % 5]} for under {200 + number} euros"
    return [
        opening,
        "nothing else matters",
        "3 to 5 May",
        "two people",
        "does it have a pool?",
        "another one",
    ]


def is_own(answer, number):
    return answer["constraints"] == {"city": {"in": [CITIES[number % 5]]}, "price": {"max": 200 + number}}


@contextmanager
def server(workers):
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "dqchat",
            "serve",
            "media",
            "--port",
            "0",
            "--db",
            f"{folder}/db",
            "--workers",
            str(workers),
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
            finally:
                process.terminate()


def post(connection, path, body):
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    assert response.status == 200, response.read()
    return json.load(response)


def served_chat(port, number, length=None):
    connection = HTTPConnection("127.0.0.1", port)
    path = f"/api/chats/{post(connection, '/api/chats', {})['id']}/turns"
    answers = [post(connection, path, {"text": text}) for text in script(number)[:length]]
    return is_own(answers[-1], number)


def piped_chats(process, numbers):
    for number in numbers:
        for line in [*({"text": text} for text in script(number)), {"reset": True}]:
            print(json.dumps(line), file=process.stdin, flush=True)
            json.loads(process.stdout.readline())


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000


def figures():
    numbers = range(CHATS, CHATS * (ROUNDS + 1))  # the first round warms up
    turns = len(numbers) * len(script(0))
    pipe = subprocess.PIPE
    bare = [
        subprocess.Popen(["dqchat", "media", "--json"], stdin=pipe, stdout=pipe, text=True) for _ in range(2)
    ]
    with ThreadPoolExecutor(CHATS) as pool:
        list(pool.map(piped_chats, bare, [range(CHATS // 2)] * 2))
        started = perf_counter()
        list(pool.map(piped_chats, bare, [numbers[::2], numbers[1::2]]))
        baseline = (perf_counter() - started) / turns
        for process in bare:
            process.communicate()
        for workers in (1, 2):
            with server(workers) as (_, port):
                list(pool.map(served_chat, [port] * CHATS, range(CHATS)))
                started = perf_counter()
                right = sum(pool.map(served_chat, [port] * len(numbers), numbers))
                work = f"A served turn, of {CHATS} chats at once on --workers {workers}"
                yield Figure(
                    work,
                    (perf_counter() - started) / turns,
                    "two bare agents",
                    baseline,
                    target="at most 1.25×",
                )
                yield f"{right} of {len(numbers)} chats ended with their own wishes"
        with server(1) as (process, port):
            served_chat(port, 0)
            one = megabytes(process)
            list(pool.map(lambda number: served_chat(port, number % 100, 1), range(10_000)))
            yield Figure(
                "Memory with 10,000 idle chats", megabytes(process), "one", one, "MB", "under 100 MB more"
            )
