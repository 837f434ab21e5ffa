"""`dqchat check reader`: a reader, tried on a few turns over the example table."""

from collections.abc import Iterator, Sequence
from datetime import date

from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Act, Context, Reader, Reading, Role
from dqchat.kb.domain import RESTAURANT
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog
from dqchat.kb.search import Catalog

_TODAY = date(2027, 3, 10)
_TURNS = [
    ("cheap Thai food in Lisbon for two", Context(_TODAY)),
    ("Porto", Context(_TODAY, prompt="question", asked=("location",))),
    ("yes", Context(_TODAY, prompt="offer", offered=(0,), current=0)),
    ("à São Paulo, s'il vous plaît 🙂", Context(_TODAY, lang="fr")),
    ("", Context(_TODAY)),
]


def check_reader(name: str | Reader) -> Iterator[str]:
    reader, catalog = load_reader(name), open_catalog(RESTAURANT)
    first = [reader.read(text, catalog, context) for text, context in _TURNS]
    for (text, _), readings in zip(_TURNS, first, strict=True):
        if fault := next(_faults(readings, text, catalog), None):
            raise InputError(f"reading {text!r}, {name} {fault}")
    yield "it gives readings, best first, whose probabilities sum to at most 1"
    yield "its mentions lie in the turn, and name the table's columns and rows"
    again = [reader.read(text, catalog, context) for text, context in reversed(_TURNS)]
    if again[::-1] != first:
        raise InputError(f"{name} reads the same turn in the same context differently the second time")
    yield "it keeps nothing from turn to turn"


def _faults(readings: Sequence[Reading], text: str, catalog: Catalog) -> Iterator[str]:
    if not (isinstance(readings, Sequence) and readings and all(isinstance(r, Reading) for r in readings)):
        yield f"returns {readings!r:.60}, and not a list of one Reading or more"
        return
    chances = [reading.probability for reading in readings]
    if chances != sorted(chances, reverse=True) or not 0 <= chances[-1] <= sum(chances) <= 1 + 1e-6:
        yield f"gives the probabilities {chances}, which must fall and sum to at most 1"
    keys = {*catalog.domain.columns, *catalog.domain.slots}
    for reading in readings:
        if not reading.acts <= set(Act):
            yield f"gives the acts {set(reading.acts)}, not all of which are an Act"
        if len(reading.wishes) < len(reading.having(Role.WISH)):
            yield "gives two wishes for one column"
        for mention in reading.mentions:
            if not 0 <= mention.start <= mention.end <= len(text):
                yield f"marks characters {mention.start} to {mention.end}, which the turn does not have"
            if mention.column not in keys and (mention.column or mention.role == Role.WISH):
                yield f"names the column {mention.column!r}; the keys are {', '.join(sorted(keys))}"
            if mention.row is not None and not 0 <= mention.row < len(catalog):
                yield f"names row {mention.row}, which the table does not have"
