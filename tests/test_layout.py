"""The rules of the house: which way imports run, and what the wheel holds."""

import ast
import subprocess
import sys
import tomllib
from fnmatch import fnmatch
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ("tui", "engine", "kb", "checkpoints")
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def imports_under(folder):
    """Each (file, imported name), function-level imports included."""
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("kb", ("dqchat.engine", "dqchat.tui", "torch", "textual", "rich", "typer")),
        ("engine", ("dqchat.tui", "textual", "rich", "typer")),
        ("engine/restaurant", ("dqchat.engine.media",)),
        ("engine/media", ("dqchat.engine.restaurant", "torch")),
        ("engine/language", ("dqchat.engine.restaurant", "dqchat.engine.media", "torch")),
        (
            "engine/pomdp",
            ("dqchat.engine.restaurant", "dqchat.engine.media", "dqchat.engine.language", "torch"),
        ),
        ("tui", ("torch",)),
    ],
)
def test_imports_run_one_way(folder, banned):
    found = list(imports_under(folder))
    assert found
    assert [(path, name) for path, name in found if any(f"{name}.".startswith(f"{b}.") for b in banned)] == []


def test_the_engine_never_prints():
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "engine").rglob("*.py")}
    calls = [
        (path, node) for path, tree in trees.items() for node in ast.walk(tree) if isinstance(node, ast.Call)
    ]
    assert [path for path, call in calls if getattr(call.func, "id", "") == "print"] == []


def test_every_package_is_listed_for_the_wheel():
    folders = {path.parent for top in PACKAGES for path in (ROOT / top).rglob("*.py")}
    assert {".".join(("dqchat", *f.relative_to(ROOT).parts)) for f in folders} == set(SETUPTOOLS["packages"])


@pytest.mark.parametrize("top", PACKAGES)
def test_every_data_file_is_listed_for_the_wheel(top):
    patterns = SETUPTOOLS["package-data"]["*"] + SETUPTOOLS["package-data"].get(f"dqchat.{top}", [])
    files = [
        path for path in (ROOT / top).rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")
    ]
    assert [
        path for path in files if not any(fnmatch(path.name, p.removeprefix("**/")) for p in patterns)
    ] == []


def test_help_loads_nothing_heavy():
    code = "import sys, dqchat.tui.cli; print({'torch', 'scipy', 'textual'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
