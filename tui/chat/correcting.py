"""What a user may pick from when a turn was misread: its phrases, and what each could mean."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from dqchat.engine.understanding.reading import Mention, Reading, Role
from dqchat.kb.query import Constraint
from dqchat.kb.text import fold

if TYPE_CHECKING:
    from dqchat.kb.search import Catalog

LONGEST_PHRASE = 3  # words
MOST_VALUES = 20_000  # of a column, commonest first
_WORD = re.compile(r"\w+(?:['’.,:-]\w+)*")
_FITS = {"date": ("DATE",), "time": ("TIME",), "number": ("NUMBER", "STAY"), "people": ("NUMBER", "PEOPLE")}


def unmarked_phrases(text: str, reading: Reading) -> Iterator[tuple[int, int]]:
    """The spans of a few words that the reading has no mention for, shortest first."""
    words, marked = list(_WORD.finditer(text)), {(m.start, m.end) for m in reading.mentions}
    for length in range(LONGEST_PHRASE):
        spans = ((first.start(), last.end()) for first, last in zip(words, words[length:], strict=False))
        yield from (span for span in spans if span not in marked)


def meanings(
    text: str, start: int, end: int, catalog: "Catalog", today: date, lang: str
) -> Iterator[Mention]:
    """Wishes for the phrase's own figures or spelling first, then for each value, then against each."""
    from dqchat.engine.language.quantities import find_quantities

    def wish(key: str, constraint: Constraint) -> Mention:
        return Mention(start, end, Role.WISH, key, constraint)

    domain = catalog.domain
    figures = [found for found in find_quantities(text[start:end], today, lang) if not found.fault]
    for key, column in (domain.columns | domain.details).items():
        kinds = _FITS.get(column.kind, ())
        for value in dict.fromkeys(v for found in figures if found.kind.name in kinds for v in found.values):
            yield wish(key, Constraint.of(value))
            if key in domain.columns and column.kind != "people":
                yield from (wish(key, Constraint(high=value)), wish(key, Constraint(low=value)))
    listed = [
        (key, value)
        for key, column in domain.columns.items()
        if column.kind in ("category", "list")
        for value in list(catalog.values(key))[:MOST_VALUES]
    ]
    phrase = fold(text[start:end])
    listed.sort(key=lambda pair: fold(str(pair[1])) != phrase)
    flags = [key for key, column in domain.columns.items() if column.kind == "flag"]
    yield from (wish(key, Constraint.of(value)) for key, value in listed)
    yield from (wish(key, Constraint.of(wanted)) for key in flags for wanted in (True, False))
    yield from (wish(key, Constraint(none_of=(value,))) for key, value in listed)
    yield from (Mention(start, end, Role.ANY, key) for key in domain.columns)


def corrected(reading: Reading, start: int, end: int, right: Mention | None) -> Reading:
    """With the span read as `right`, or as nothing. A column keeps one mention."""
    kept = [
        mention
        for mention in reading.mentions
        if (mention.end <= start or mention.start >= end) and not (right and mention.column == right.column)
    ]
    mentions = sorted([*kept, *filter(None, [right])], key=lambda mention: mention.start)
    return replace(reading, mentions=tuple(mentions), probability=1.0)
