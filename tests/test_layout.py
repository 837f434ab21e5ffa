"""The rules of the house: which way imports run, and what the wheel holds."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ("tui", "engine", "kb", "checkpoints")
MANAGERS = ("dqchat.engine.restaurant", "dqchat.engine.media")
SOURCES = [path for top in PACKAGES for path in (ROOT / top).rglob("*.py")]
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
        ("engine/restaurant", ("dqchat.engine.media", "dqchat.engine.simulation")),
        ("engine/media", ("dqchat.engine.restaurant",)),
        ("engine/simulation", ("dqchat.engine.restaurant", "torch")),
        ("engine/dialog", (*MANAGERS, "torch")),
        ("engine/understanding", MANAGERS),
        ("engine/language", (*MANAGERS, "dqchat.engine.understanding", "dqchat.engine.dialog", "torch")),
        ("engine/pomdp", (*MANAGERS, "dqchat.engine.language", "dqchat.engine.dialog", "torch")),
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


def module_name(path):
    return ".".join(("dqchat", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")


def test_no_modules_import_each_other_in_a_circle():
    modules = {module_name(path) for path in SOURCES}
    graph = nx.DiGraph()
    for path, name in (found for top in PACKAGES for found in imports_under(top)):
        graph.add_edge(module_name(path), name if name in modules else name.rpartition(".")[0])
    assert [group for group in nx.strongly_connected_components(graph) if len(group) > 1] == []


def test_only_training_and_the_memory_network_import_torch():
    users = {
        path.relative_to(ROOT) for path, name in imports_under("engine") if name.split(".")[0] == "torch"
    }
    assert users
    assert [path for path in users if "restaurant" not in path.parts and "training" not in str(path)] == []


def test_no_folder_is_crowded():
    sizes = Counter(path.parent.relative_to(ROOT) for path in SOURCES if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 17} == {}


def test_no_module_only_passes_names_on():
    def is_hollow(path):
        body = ast.parse(path.read_text(encoding="utf-8")).body
        defines = any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in body)
        return not defines and any(ast.unparse(node).startswith("__all__") for node in body)

    assert [path for path in SOURCES if is_hollow(path)] == []


def test_every_weight_file_has_its_licence():
    folder = ROOT / "checkpoints"
    rows = [
        line.split("|")[1]
        for line in (folder / "LICENSES.md").read_text("utf-8").splitlines()
        if line.startswith("|")
    ]
    patterns = re.findall("`(.+?)`", " ".join(rows))
    weights = [
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.suffix in (".safetensors", ".onnx")
    ]
    assert weights
    assert [name for name in weights if not any(fnmatch(name, pattern) for pattern in patterns)] == []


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
