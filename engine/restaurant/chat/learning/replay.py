"""Dialogs in bAbI's format through the reader and the chat's memory, for training, teaching and scoring."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import pairwise
from pathlib import Path

from dqchat.engine.language.spelling import is_ordinary
from dqchat.engine.language.tokens import split_words
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Dialog, Exchange, read_dialogs
from dqchat.engine.restaurant.chat.format1 import new_memory, recognize_format1
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.memory import Setting
from dqchat.engine.restaurant.chat.notes import is_note, with_note
from dqchat.engine.restaurant.chat.recording import Recording
from dqchat.engine.restaurant.chat.replies import Replies
from dqchat.engine.restaurant.chat.state import FIND, Move
from dqchat.engine.restaurant.chat.templates import GO_ON
from dqchat.engine.restaurant.episodes import NOTE, Template
from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Reader
from dqchat.kb.errors import InputError
from dqchat.kb.search import Catalog

MOST_REPLIES = 500
Unknown = Callable[[Recording, str], Move | None]


def replay(
    dialog: Dialog, setting: Setting, reader: Reader, today: date, unknown: Unknown = lambda *_: None
) -> Recording:
    """Each response as the live agent would face it, had it said all that the dialog says before.

    Only `api_note` lines set the query. `unknown` says what to make of a reply that the agent lacks.
    """
    recording = Recording(new_memory(setting), Replies(setting.catalog, setting.templates))
    for number, (user, system) in enumerate(line for line in dialog if isinstance(line, Exchange)):
        if user != SILENCE or not number:
            context = recording.memory.state.context(setting.domain, today)
            reading = reader.read(user, setting.catalog, context)[0]
            recording.hear(
                user, [with_note(reading, system if is_note(system) else NOTE, setting.domain)], today
            )
        if not is_note(system):
            recording.act(_recognize(recording, system) or unknown(recording, system), system)
    return recording


def _recognize(recording: Recording, text: str) -> Move | None:
    memory, (call, _, rest) = recording.memory, text.partition(" ")
    if call == FIND:
        rows = memory.setting.catalog.named(rest)
        return next((Move(FIND, row) for row in (*memory.state.heard.rows, *rows) if row in rows), None)
    moves = memory.moves(consenting=True)
    same = (move for move in moves if move.name == call or recording.say(move) == text)
    return next(same, None) or recognize_format1(text, memory)


class OwnDialogs:
    """A user's dialog files."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._dialogs = [(path, n, d) for path in paths for n, d in enumerate(read_dialogs(path), start=1)]
        self._reader = load_reader()

    def words(self, catalog: Catalog) -> set[str]:
        return ordinary_words([dialog for _, _, dialog in self._dialogs], catalog)

    def new_templates(self, setting: Setting) -> list[Template]:
        """One for each reply that only these dialogs have. They are added to `setting` too."""
        exchanges = (pairwise(_exchanges(dialog)) for _, _, dialog in self._dialogs)
        going_on = {
            line.system for pairs in exchanges for line, following in pairs if following.user == SILENCE
        }
        found: list[Template] = []

        def add(recording: Recording, said: str) -> Move | None:
            if said.startswith("api_"):
                return None
            if len(found) == MOST_REPLIES:
                raise ValueError(f"there are more than {MOST_REPLIES} replies of your own")
            offer, name = recording.memory.state.offer, f"own:{len(found)}"
            text = said if offer is None else said.replace(setting.catalog.name(offer), "{name}")
            needs = frozenset(["offer"] * (text != said) + [GO_ON] * (said in going_on))
            escaped = text.replace("{", "{{").replace("}", "}}")
            found.append(Template(escaped, (f"<{name}>",), (), needs, name, said not in going_on))
            setting.templates[name] = found[-1]
            return Move(name)

        list(self.played(setting, add))
        return found

    def played(self, setting: Setting, unknown: Unknown = lambda *_: None) -> Iterator[Recording]:
        for path, number, dialog in self._dialogs:
            try:
                yield replay(dialog, setting, self._reader, TODAY, unknown)
            except ValueError as error:
                raise InputError(f"dialog {number} cannot be read: {error}", path) from None


def ordinary_words(dialogs: Sequence[Dialog], catalog: Catalog) -> set[str]:
    """The ordinary words of the user's turns, less those that stand for the table's values."""
    said = " ".join(line.user for dialog in dialogs for line in _exchanges(dialog) if line.user != SILENCE)
    values = (str(value) for key in catalog.domain.search for value in catalog.values(key))
    return set(filter(is_ordinary, split_words(said))) - set(split_words(" ".join(values)))


def _exchanges(dialog: Dialog) -> list[Exchange]:
    return [line for line in dialog if isinstance(line, Exchange)]
