"""Finding policies, users, models and the like by name: built-ins, installed plug-ins and `FILE.py:NAME`.

Nothing is imported until it is loaded. `Registry.find` is for names that the user has just given;
a name read from a saved file goes to `Registry.builtin`, which never leads to anyone else's code.
"""

import hashlib
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeVar, cast

from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

T = TypeVar("T")

_IN_FILE = re.compile(r"(?P<file>.+\.py)(?::(?P<name>[^:/\\]*))?")


class _Script(NamedTuple):
    """A user's file with its text, so that a worker needs no copy of it."""

    path: Path
    text: str


@dataclass(frozen=True)
class Plugin(Generic[T]):
    """What a name stands for. It pickles, so it can be sent to a joblib or Dask worker and loaded there."""

    name: str
    target: str | T  # `module:attribute`, an attribute of the script, or the object itself
    script: _Script | None = None
    version: str | None = None  # changes when the code does; none for an object, whose code is unknown
    is_builtin: bool = False

    def load(self) -> T:
        if not isinstance(self.target, str):
            return self.target
        with self.blamed():
            if not self.script:
                return cast(T, pkgutil.resolve_name(self.target))
            module = _run(self.script)
        if not hasattr(module, self.target):
            raise InputError(f"it defines nothing called {self.target!r}", self.script.path)
        return cast(T, getattr(module, self.target))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a failure inside as the plug-in's, with the line of its file. Ours keep their traceback."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if self.is_builtin or isinstance(error, InputError):
                raise
            path = self.script and self.script.path
            frames = traceback.extract_tb(error.__traceback__)
            line = next((frame.lineno for frame in reversed(frames) if frame.filename == str(path)), None)
            cause = f"{self.name} raised {type(error).__name__}: {error}"
            raise InputError(cause, path if line else None, line) from error


class Registry(Generic[T]):
    """The things of one kind. Installed packages add theirs under the entry point group `dqchat.KIND`."""

    def __init__(self, kind: str, builtins: Mapping[str, str | T], *, saved: str = "") -> None:
        """A built-in is an object or, lazily, `module:attribute`. `saved` names the kind's files, if any."""
        self.kind = kind
        self.builtins = dict(builtins)
        self._saved = saved

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.builtins, *(plugin.name for plugin in self._installed())]))

    def __contains__(self, name: str) -> bool:
        """Whether `find` is the place to ask. If not, the name may be that of a saved file."""
        return name in self.builtins or bool(_IN_FILE.fullmatch(name)) or name in self.names()

    def find(self, name: str | Plugin[T] | T) -> Plugin[T]:
        """What the user means by a name, or by an object passed in Python."""
        if isinstance(name, Plugin):
            return name
        if not isinstance(name, str):
            return Plugin(getattr(name, "__name__", type(name).__name__), name)
        if match := _IN_FILE.fullmatch(name):
            if not match["name"]:
                raise InputError(f"say which {self.kind} in it is meant, as {match['file']}:NAME")
            path = Path(match["file"]).expanduser().absolute()
            text = read_text(path)
            return Plugin(name, match["name"], _Script(path, text), hashlib.sha256(text.encode()).hexdigest())
        found = [self.builtin(name)] if name in self.builtins else []
        found += [plugin for plugin in self._installed() if plugin.name == name]
        if len(found) > 1:
            owners = " and ".join(str(plugin.version) for plugin in found)
            raise InputError(f"{owners} each have a {self.kind} called {name!r}; rename or uninstall one")
        if not found:
            choices = ", ".join(filter(None, [*self.names(), self._saved]))
            choices = f"choose from {choices} or" if choices else "name one as"
            raise InputError(f"there is no {self.kind} {name!r}; {choices} FILE.py:NAME")
        return found[0]

    def builtin(self, name: str) -> Plugin[T]:
        """What a saved file means by a name. Whoever wrote the file must not choose what code runs."""
        if name not in self.builtins:
            raise InputError(
                f"the {self.kind} {name!r} is not built in, and runs only if you name it yourself"
            )
        return Plugin(name, self.builtins[name], version="dqchat", is_builtin=True)

    def _installed(self) -> list[Plugin[T]]:
        return _entry_points(f"dqchat.{self.kind}", tuple(sys.path))


def split_names(*lists: str) -> list[str]:
    """The names in the values of an option that takes `A,B,...` and may be repeated."""
    names = [name.strip() for listed in lists for name in listed.split(",") if name.strip()]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is named twice")
    return names


@cache
def _entry_points(group: str, search_path: tuple[str, ...]) -> list[Plugin[Any]]:
    """Looking takes milliseconds, so it is done again only when the search path changes."""
    from importlib.metadata import entry_points

    return [
        Plugin(point.name, point.value, version=f"{dist.name} {dist.version}")
        for point in entry_points(group=group)
        if (dist := point.dist)
    ]


@cache
def _run(script: _Script) -> ModuleType:
    """Run a file once in each process. It may import the files beside it, as a program may."""
    module = ModuleType(f"dqchat_plugin_{script.path.stem}")
    module.__file__ = str(script.path)
    if str(script.path.parent) not in sys.path:
        sys.path.append(str(script.path.parent))
    # Dataclasses look their module up while they are defined. Afterwards it must not be found, so that its
    # objects are pickled by value: a worker could not import it.
    sys.modules[module.__name__] = module
    try:
        with redirect_stdout(sys.stderr):  # a worker runs it too, as it unpickles its work
            exec(compile(script.text, script.path, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module
