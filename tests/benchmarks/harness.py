"""What a benchmark needs: a figure to yield, a clock, the public data, and dqchat in a process of its own."""

import json
import os
import re
import select
import subprocess
import tempfile
import time
import tracemalloc
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    """A cost beside its baseline's, from the same run. Lower is better."""

    work: str
    cost: float
    against: str
    baseline: float
    unit: str = "s"
    target: str = ""

    def __str__(self):
        ratio = self.baseline / self.cost
        verdict = f"{ratio:,.1f}× less" if ratio >= 1 else f"{1 / ratio:,.2f}× as much"
        target = f"; target: {self.target}" if self.target else ""
        return (
            f"{self.work}: {self.cost:.4g} {self.unit}\n"
            f"    {verdict} against {self.against} ({self.baseline:.4g} {self.unit}){target}"
        )


class Skipped(Exception):
    pass


def cpu_seconds(work, repeats=1):
    """The least CPU time that `work()` takes."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def peak_megabytes(work):
    """The most memory that Python and numpy hold during `work()`. Torch's own is not seen."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def public_data(name):
    if not os.environ.get("DQCHAT_TEST_DATA"):
        raise Skipped("DQCHAT_TEST_DATA does not name a folder of public corpora")
    return Path(os.environ["DQCHAT_TEST_DATA"], name).resolve()


def cpu_clock(process):
    """The CPU seconds that all threads of a running process have used. Linux only."""
    return time.clock_gettime(~process.pid << 3 | 2)  # the id that C's clock_getcpuclockid gives


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def piped(*arguments):
    """The process, and a function from a request to its answer."""

    def send(request):
        print(json.dumps(request), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
        assert "error" not in answer, answer
        return answer

    pipe = subprocess.PIPE
    with running("dqchat", *arguments, "--json", stdin=pipe, stdout=pipe, text=True) as process:
        yield process, send


@contextmanager
def served(*arguments):
    """The process, and its port."""
    with tempfile.TemporaryDirectory() as folder:
        command = "dqchat", "serve", *arguments, "--port", 0, "--db", f"{folder}/db"
        with running(*command, stderr=subprocess.PIPE, text=True) as process:
            line = next(line for line in process.stderr if line.startswith("Serving"))
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", line)[1])


def served_chat(port):
    """A new chat, as a function from a request to its answer."""
    connection = HTTPConnection("127.0.0.1", port)

    def post(path, body):
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()  # the server has hung up on an idle one
        connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)

    path = f"/api/chats/{post('/api/chats', {})['id']}/turns"
    return lambda request: post(path, request)


@contextmanager
def on_terminal(home, lines, columns, *command):
    """The process, the terminal's other end, and a function that waits until some text is painted."""
    import pty
    import termios

    def await_text(text):
        painted = b""
        while text.encode() not in painted:
            painted += screen.read(65536)

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (lines, columns))
    environment = {"TERM": "xterm-256color", "HOME": str(home), "PYTHONUTF8": "1"}
    environment |= {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with os.fdopen(ours, "r+b", 0) as screen, running(*command, env=environment, **streams) as process:
        os.close(theirs)
        yield process, screen, await_text
