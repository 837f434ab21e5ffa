"""The manual's examples run, and its links lead somewhere.

A `python` or `console` block is run. An `sh` block, which installs, downloads or trains, is not.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SLOW = re.compile(r"import torch|sb3_contrib|evaluate\(|check_model|made_up|dqchat (sweep|replay|tour)")
NAME_OR_FIGURE = re.compile(r"(?<=[\w,:] )[A-Z]\w+|\d+(?:[.,:]\d+)*")


def examples(language):
    for page in PAGES:
        blocks = [code for kind, code in BLOCK.findall(page.read_text("utf-8")) if kind == language]
        for number, code in enumerate(blocks, 1):
            marks = [pytest.mark.slow] if SLOW.search(code) else []
            yield pytest.param(code, id=f"{page.name}-{number}", marks=marks)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A folder to write in, with the sample table where a clone has it."""
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs" / "flats.csv", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", list(examples("python")))
def test_a_python_example_runs(code, clone):
    exec(code, {"__name__": "__main__"})


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("session", list(examples("console")))
def test_a_shell_example_prints_the_names_and_figures_that_it_shows(session, clone):
    """`$ ` starts a command and `> ` a typed turn. Other lines are output, whose wording may drift."""
    lines = session.splitlines()
    script, typed = ("".join(f"{line[2:]}\n" for line in lines if line[:2] == mark) for mark in ("$ ", "> "))
    shown = "\n".join(line for line in lines if line[:2] not in ("$ ", "> "))
    settings = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    run = subprocess.run(["sh", "-ec", script], input=typed, env=settings, capture_output=True, text=True)
    assert run.returncode == 0 and run.stdout, run.stderr
    assert [fact for fact in NAME_OR_FIGURE.findall(shown) if fact not in run.stdout] == [], run.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    def is_there(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]

    links = re.findall(r"\]\((?!https?:)([^)\s]+)", page.read_text("utf-8"))
    assert [link for link in links if not is_there(link)] == []
