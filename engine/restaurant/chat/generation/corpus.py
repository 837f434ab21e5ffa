"""Generated dialogs, in tasks and splits. The OOV split is about values that no other split asks for."""

import random
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dqchat.engine.restaurant.chat.generation.noise import Noise
from dqchat.engine.restaurant.chat.generation.phrasebook import Phrasebook
from dqchat.engine.restaurant.chat.generation.script import scripted_move
from dqchat.engine.restaurant.chat.generation.user import User
from dqchat.engine.restaurant.chat.generation.wishes import TODAY
from dqchat.engine.restaurant.chat.memory import tag_of
from dqchat.engine.restaurant.chat.recording import Recording
from dqchat.engine.restaurant.chat.state import CALL
from dqchat.engine.restaurant.chat.templates import waits
from dqchat.kb.search import Catalog

SPLITS = ("trn", "dev", "tst", "tst-OOV")
DIALOGS = 1_000
MOST_TURNS = 20
_FEWEST_VALUES = 5  # a column with fewer keeps them all
_FEWEST_ROWS = 20
_MOST_ROWS = 5_000  # more teach nothing new, since the network sees no values


class Task(NamedTuple):
    emphasis: Mapping[str, float]  # on the user's moves
    ends_at: tuple[str, ...]  # the agent's moves that end the dialog
    times: int = 1  # once they have come this often


TASKS = {
    1: Task({"by_name": 0}, (CALL, "goodbye")),  # issuing a query
    2: Task({"by_name": 0, "change": 5, "yes": 0, "accept": 0, "bye": 0}, (CALL,), times=3),  # changing it
    3: Task(
        {"by_name": 0, "reject": 4, "no": 3, "facts": 0.2}, ("accept", "goodbye")
    ),  # going through options
    4: Task({"by_name": 30, "facts": 3}, ("goodbye", "book")),  # facts about a row
    5: Task({}, ("goodbye",)),  # all of it
}


class DialogGenerator:
    def __init__(self, catalog: Catalog, split: str, seed: int | str) -> None:
        """No two splits share a random stream."""
        self._domain, rng = catalog.domain, random.Random(f"{split} {seed}")
        self.book = Phrasebook(self._domain, rng)
        self.noise = Noise(self.book.words, list(map(tag_of, self._domain.slots.values())), rng)
        self._user = User(self.book, catalog, rows_for(catalog, split))

    def play(self, recording: Recording, task: int, *, messy: bool = False, noisy: bool = False) -> Recording:
        """Hold one dialog between the simulated user and the scripted agent."""
        emphasis, ends_at, times = TASKS[task]
        self._user.start(messy=messy)
        for _ in range(MOST_TURNS):
            text, meant = self._user.turn(recording.memory.state, emphasis)
            text, meant, heard = self.noise.blur(text, meant) if noisy else (text, meant, meant)
            recording.hear(text or "?", [heard], TODAY)  # a dialog file has no empty turn
            while True:
                recording.act(move := scripted_move(recording.memory.state, meant, self._domain))
                times -= move.name in ends_at
                if waits(move.name):
                    break
            if times <= 0:
                break
        return recording


def rows_for(catalog: Catalog, split: str) -> list[int]:
    """The rows that a split's users want: every fourth value of two large categories is kept for OOV."""
    rows = range(min(len(catalog), _MOST_ROWS))
    held_out = list(_held_out(catalog, rows))[:2] or [[row % 4 == 3 for row in rows]]
    chosen = [row for row in rows if not any(column[row] for column in held_out)]
    if split == "tst-OOV":
        chosen = [row for row in rows if all(column[row] for column in held_out)]
        if len(chosen) < _FEWEST_ROWS:
            chosen = [row for row in rows if any(column[row] for column in held_out)]
    return chosen or list(rows)


def _held_out(catalog: Catalog, rows: range) -> Iterator[list[bool]]:
    for key, slot in catalog.domain.search.items():
        cells = catalog.cells[key][: len(rows)]
        values = list(dict.fromkeys(filter(None, cells)))
        if slot.kind == "category" and len(values) >= _FEWEST_VALUES:
            unseen = set(values[3::4])
            yield [cell in unseen for cell in cells]
