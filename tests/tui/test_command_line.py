"""What holds for every command: no file is replaced unasked, and no bad argument ends in a traceback."""

import re

import pytest
import typer
from typer.main import get_command
from typer.testing import CliRunner

from dqchat.tui.cli import app, main

PROBLEM = "discount: 0.5 states: 1 actions: 1 observations: 1 T: * identity O: * uniform"


def commands(group, path=()):
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def test_every_command_that_writes_takes_force():
    options = {
        path: {name for parameter in command.params for name in parameter.opts}
        for path, command in commands(typer.main.get_command(app))
    }
    writers = {path for path, names in options.items() if names & {"--out", "--export", "--save"}}
    assert {path for path in writers if "--force" not in options[path]} == {("sweep",)}  # it resumes


@pytest.mark.parametrize(
    "command",
    [
        "train media --policy hc --out",
        "train tracker --data . --out",
        "train restaurant --corpus builtin --out",
        "eval --corpus builtin --task 1 --export",
        "solve a.pomdp --out",
    ],
)
def test_a_file_that_exists_is_kept(command, tmp_path):
    mine = tmp_path / "mine.jsonl"
    mine.write_text("mine")
    assert "--force" in str(CliRunner().invoke(app, [*command.split(), str(mine)]).exception)
    assert mine.read_text() == "mine"


def test_force_replaces_it(tmp_path):
    problem, out = tmp_path / "a.pomdp", tmp_path / "a.alpha"
    problem.write_text(PROBLEM)
    out.write_text("mine")
    CliRunner().invoke(app, ["solve", str(problem), "--out", str(out), "--force"])
    assert out.read_text() == "0\n0.0\n\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["media", "--json", "--kb", "x" * 300], "too long"),
        (["solve", "a.pomdp", "--out", "x" * 300], "too long"),
        (["teach", "--word", "caf\udce9", "cuisine", "Thai"], "not UTF-8"),
    ],
)
def test_a_bad_argument_gets_a_message(arguments, message, monkeypatch):
    monkeypatch.setattr("sys.argv", ["dqchat", *arguments])
    with pytest.raises(SystemExit, match=message):
        main()


def pages(command, *words):
    yield words
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from pages(subcommand, *words, name)


def test_help_shows_no_types_and_cuts_no_summary_short():
    for words in pages(get_command(app)):
        page = CliRunner().invoke(app, [*words, "--help"]).stdout
        assert page.startswith("Usage")
        assert not re.findall(r"<\S+|[{}]|\[\]|[a-z]\.\.\.$", page, re.MULTILINE), words
