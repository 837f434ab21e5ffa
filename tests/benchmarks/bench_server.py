"""The server under 50 chats at once, and with 10,000 idle ones. It needs Linux's /proc."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter

from harness import Figure, piped, served, served_chat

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


def chat_over_http(port, number, length=None):
    send = served_chat(port)
    answers = [send({"text": text}) for text in script(number)[:length]]
    return is_own(answers[-1], number)


def chats_through_pipe(send, numbers):
    for number in numbers:
        for request in [*({"text": text} for text in script(number)), {"reset": True}]:
            send(request)


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000


def figures():
    numbers = range(CHATS, CHATS * (ROUNDS + 1))  # the first round warms up
    turns = len(numbers) * len(script(0))
    with ThreadPoolExecutor(CHATS) as pool:
        with piped("media") as (_, first), piped("media") as (_, second):
            list(pool.map(chats_through_pipe, [first, second], [range(CHATS // 2)] * 2))
            started = perf_counter()
            list(pool.map(chats_through_pipe, [first, second], [numbers[::2], numbers[1::2]]))
            baseline = (perf_counter() - started) / turns
        for workers in (1, 2):
            with served("media", "--workers", workers) as (_, port):
                list(pool.map(chat_over_http, [port] * CHATS, range(CHATS)))
                started = perf_counter()
                right = sum(pool.map(chat_over_http, [port] * len(numbers), numbers))
                work = f"A served turn, of {CHATS} chats at once on --workers {workers}"
                yield Figure(
                    work,
                    (perf_counter() - started) / turns,
                    "two bare agents",
                    baseline,
                    target="at most 1.25×",
                )
                yield f"{right} of {len(numbers)} chats ended with their own wishes"
        with served("media") as (process, port):
            chat_over_http(port, 0)
            one = megabytes(process)
            list(pool.map(lambda number: chat_over_http(port, number % 100, 1), range(10_000)))
            yield Figure(
                "Memory with 10,000 idle chats", megabytes(process), "one", one, "MB", "under 100 MB more"
            )
