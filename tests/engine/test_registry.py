import pickle
import sys

import pytest

from dqchat.engine.experiments.workers import on_this_machine
from dqchat.engine.registry import Registry, split_names
from dqchat.kb.errors import InputError

SOURCE = """\
from __future__ import annotations
from dataclasses import dataclass

@dataclass
class Adder:
    step: int
    def __call__(self):
        return 40 + self.step

answer = Adder(2)

def broken():
    return 1 / 0
"""
THINGS = Registry("thing", {"root": "math:sqrt", "absent": "no_such_module:x"}, saved="a thing file")


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "my things.py"
    path.write_text(SOURCE)
    return path


def install(folder, package, name):
    info = folder / f"{package}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[dqchat.thing]\n{name} = math:floor\n")


def test_a_name_is_a_builtin_an_entry_point_a_file_or_an_object(script, tmp_path, monkeypatch):
    install(tmp_path, "theirs", "floor")
    monkeypatch.syspath_prepend(tmp_path)
    assert THINGS.names() == ["root", "absent", "floor"]
    assert THINGS.find("root").load()(9) == 3
    assert THINGS.find("floor").load()(2.5) == 2
    assert THINGS.find(f"{script}:answer").load()() == 42
    assert (THINGS.find(abs).name, THINGS.find(abs).load()) == ("abs", abs)
    assert "floor" in THINGS and "mine.py:x" in THINGS and "mine.safetensors" not in THINGS


def test_a_name_claimed_twice_is_refused(tmp_path, monkeypatch):
    install(tmp_path, "theirs", "root")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"dqchat and theirs 1\.0 each have a thing called 'root'"):
        THINGS.find("root")
    assert split_names("a, b", "c") == ["a", "b", "c"]
    with pytest.raises(InputError, match="a is named twice"):
        split_names("a,b", "a")


def test_mistakes_are_named(script):
    for name, message in [
        ("rot", "choose from root, absent, a thing file or FILE.py:NAME"),
        (str(script), "say which thing"),
        (f"{script}:other", "defines nothing called 'other'"),
        ("nowhere.py:x", "nowhere.py"),
    ]:
        with pytest.raises(InputError, match=message):
            THINGS.find(name).load()
    plugin = THINGS.find(f"{script}:broken")
    with pytest.raises(InputError, match=r"line 13: .*ZeroDivisionError"), plugin.blamed():
        plugin.load()()
    script.write_text("def (")
    with pytest.raises(InputError, match=r"SyntaxError.*line 1"):
        THINGS.find(f"{script}:answer").load()


def test_a_name_from_a_saved_file_runs_no_plugin(script, tmp_path, monkeypatch):
    install(tmp_path, "theirs", "floor")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("floor", f"{script}:answer"):
        with pytest.raises(InputError, match="only if you name it"):
            THINGS.builtin(name)


def test_a_plugin_and_its_objects_reach_a_worker_without_the_file(script, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    plugin = pickle.loads(pickle.dumps(THINGS.find(f"{script}:answer")))
    script.unlink()
    works = {0: lambda: plugin.load()(), 1: plugin.load()}
    assert dict(on_this_machine(works, jobs=2)) == {0: 42, 1: 42}
