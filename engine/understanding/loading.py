"""Readers by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dqchat.engine.registry import Plugin, Registry
from dqchat.engine.storage import CHECKPOINTS
from dqchat.engine.understanding.reading import Context, Reader, Reading

if TYPE_CHECKING:
    from dqchat.engine.understanding.glossary import Taught
    from dqchat.kb.search import Catalog

SHIPPED_READER = CHECKPOINTS / "reader"


def _judge(taught: "Taught", folder: Path = SHIPPED_READER) -> Reader:
    from dqchat.engine.understanding.judge import JudgeReader

    return JudgeReader(folder, taught)


READERS: Registry[Any] = Registry(
    "reader",
    {"judge": _judge, "exact": "dqchat.engine.understanding.exact:ExactReader"},
    saved="a folder that `train reader` wrote",
)


@dataclass(frozen=True, slots=True)
class _PluggedIn:
    plugin: Plugin[Any]
    reader: Reader

    def read(self, text: str, catalog: "Catalog", context: Context) -> Sequence[Reading]:
        with self.plugin.blamed():
            return self.reader.read(text, catalog, context)


def load_reader(name: str | Path | Reader = "judge", taught: "Taught | None" = None) -> Reader:
    """The shipped "judge", the "exact" baseline, the judge in a folder of `train reader`, or a plug-in.

    `taught` leads from a user's own words to a column's key and a value. In a built-in reader they win over
    any other reading. A plug-in is a reader, or a class that makes one from no arguments.
    """
    if isinstance(name, Path) or (isinstance(name, str) and name not in READERS and Path(name).is_dir()):
        return _judge(taught or {}, Path(name))
    plugin = READERS.find(name)
    found = plugin.load()
    with plugin.blamed():
        if plugin.is_builtin:
            reader: Reader = found(taught or {})
            return reader
        return _PluggedIn(plugin, found() if isinstance(found, type) else found)
