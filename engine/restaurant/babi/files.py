"""Which file of a folder is which part of a corpus in bAbI's format."""

import re
from pathlib import Path

from dqchat.engine.restaurant.babi.dialogs import TASK_NAMES, candidates_file, kb_file, split_file
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_toml

MANIFEST = "corpus.toml"
SPLITS = ("trn", "dev", "tst", "tst-OOV")
# The words that mark each part in a file's name. The first is also its key in the manifest.
PARTS = {
    "trn": ("train", "trn", "training"),
    "dev": ("dev", "valid", "validation", "val", "development"),
    "tst": ("test", "tst", "testing"),
    "tst-OOV": ("oov",),
    "kb": ("kb", "knowledge", "facts"),
    "candidates": ("candidates", "cands"),
}


def official_name(task: int, part: str) -> str:
    return {"kb": kb_file(task), "candidates": candidates_file(task)}.get(part) or split_file(task, part)


OFFICIAL_FILES = frozenset(official_name(task, part) for task in TASK_NAMES for part in PARTS)


def find_file(folder: Path, task: int, part: str) -> Path | None:
    """The file that the manifest names, or else the one with the official name, or with a telling one."""
    if named := _manifest(folder).get(PARTS[part][0]):
        return folder / named.replace("\\", "/")
    if (official := folder / official_name(task, part)).exists():
        return official
    found = sorted(path for path in folder.iterdir() if path.is_file() and _part_of(path.name, task) == part)
    if len(found) > 1:
        names = " and ".join(path.name for path in found[:2])
        raise InputError(f"{names} could both be the {PARTS[part][0]} file; name one in {MANIFEST}", folder)
    return found[0] if found else None


def require_file(folder: Path, task: int, part: str) -> Path:
    if path := find_file(folder, task, part):
        return path
    cause = (
        f"cannot read it: there is no such file, and no other for task {task} with {PARTS[part][0]!r} "
        f"in its name. A file of any name can be listed in {MANIFEST}"
    )
    raise InputError(cause, folder / official_name(task, part))


def _manifest(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    names = read_toml(path) if path.exists() else {}
    keys = [words[0] for words in PARTS.values()]
    for key, name in names.items():
        if key not in keys or not isinstance(name, str):
            raise InputError(f"{key!r} is not one of {', '.join(keys)}, set to a file's name", path)
    return names


def _part_of(name: str, task: int) -> str | None:
    if name in OFFICIAL_FILES or name.startswith(".") or re.search(rf"task[-_]?(?!{task})\d", name.lower()):
        return None
    words = re.findall("[a-z]+", name.lower())
    if Path(name).suffix.lower() not in (".txt", ".tsv"):
        words = words[-1:]  # as in flights.train
    # Later parts win, so that test-oov.txt is not the test file, nor train-kb.txt the train file.
    return next((part for part in reversed(PARTS) if set(words) & set(PARTS[part])), None)
