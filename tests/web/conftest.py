import re
import subprocess
import sys

import httpx
import pytest

CLINICS = """name,specialty,area,fee,days,opens,closes
Ash Dental,dentistry,Camden,£60,"Mon, Tue, Wed, Thu, Fri",09:00,17:00
Birch Dental,dentistry,Hackney,£80,"Mon, Tue, Wed, Thu, Fri",09:00,17:00
<img src=x onerror=alert(1)>,dermatology,Hackney,£90,"Thu, Fri",09:00,17:00
=Cedar Skin,dermatology,Camden,£95,"Thu, Fri",09:00,17:00
"""


@pytest.fixture
def clinics(tmp_path):
    (tmp_path / "clinics.csv").write_text(CLINICS, encoding="utf-8")
    return tmp_path / "clinics.csv"


@pytest.fixture
def to_read_back():
    """Talks, through `say`, until one more yes would book."""

    def talk(say, wish="dentistry in Camden"):
        answers = {"offer": "yes", "date": "tomorrow", "time": "10am"}
        answer = say(wish)
        for _ in range(8):
            if answer["asks"] == "confirm":
                return answer
            answer = say(answers.get(answer["asks"], "any"))
        raise AssertionError(answer["replies"])

    return talk


@pytest.fixture
def start(tmp_path):
    """Runs `dqchat serve` with these arguments on a free port, and gives its process and a client."""
    processes = []

    def run(*arguments, port=0):
        code = "from dqchat.tui.cli import main; main()"
        command = [sys.executable, "-c", code, "serve", *map(str, arguments), "--port", str(port)]
        processes.append(
            process := subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        )
        for line in process.stderr:
            if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                return process, httpx.Client(base_url=address[0], timeout=60, trust_env=False)
        raise AssertionError(line)

    yield run
    for process in processes:
        process.kill()
        process.wait()
