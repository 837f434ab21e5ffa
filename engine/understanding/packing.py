"""A turn, its columns and its proposals as one sequence, which the judge reads in a single pass.

    [CLS] a coach out of philly [SEP]   C from city   C to city   P philadelphia   P philadelphia

Each column has a marker C, and each proposal a marker P that starts as its span's own words, at their
position. A table of links says what each place may attend to, and in what capacity.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from math import log1p, tanh
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from dqchat.engine.language.quantities import Kind
from dqchat.engine.language.tokens import split_words
from dqchat.engine.understanding.proposals import Proposal, Turn
from dqchat.engine.understanding.reading import Prompt
from dqchat.engine.understanding.relations import ROWS
from dqchat.engine.understanding.vocabulary import Floats, Vocabulary
from dqchat.kb.domain import Column
from dqchat.kb.query import Value

MAX_NAME_PIECES = 5
NAMING_STEPS = (0.3, 0.55, 0.83)
DISTANCE_STEPS = (-4, -2, -1, 0, 1, 2, 3, 5)  # from a span, in words; 0 is within it


class Link(IntEnum):
    NONE = 0
    PLAIN = auto()  # within the turn, a name or a value
    COLUMN = auto()  # to some column's marker
    OWN_COLUMN = auto()
    OWN_VALUE = auto()
    PROPOSAL = auto()  # to some proposal's marker
    OWN_PROPOSAL = auto()
    SAME_SPAN = auto()
    SAME_COLUMN = auto()


# The other links come in fours, one for each step of how nearly a word names the column.
STEPS = len(NAMING_STEPS) + 1
NAMED = len(Link)  # from a word to a column's marker
NAMING = NAMED + STEPS  # the other way round
NEAR = NAMING + STEPS  # from a proposal to a word, by its distance
IN_SPAN = NEAR + (DISTANCE_STEPS.index(0) + 1) * STEPS
LINKS = NEAR + (len(DISTANCE_STEPS) + 1) * STEPS
_COLUMN_KINDS = ("category", "flag", "number", "people", "date", "time", "list", "text")
FEATURES = {
    name: place
    for place, name in enumerate(
        [
            *("turn", "name", "column", "proposal", "value", "foreign", "open question", "row on offer"),
            *(f"prompt {prompt}" for prompt in get_args(Prompt)),
            *(f"{said} {kind}" for said in ("holds", "asked") for kind in _COLUMN_KINDS),
            *(
                "rows",
                "searched",
                "detail",
                "asked",
                "held",
                "ranks",
                "money",
                "years",
                "at_most",
                "at_least",
            ),
            *("naming", "spelling", "cover", "shortened", "meaning", "exact", "listed", "alias", "lacking"),
            *(f"found {kind}" for kind in Kind),
            *("bare", "fault", "currency", "unit", "opens range", "ends range", "lowest", "highest"),
            *("in column", "below", "above", "is held", "held elsewhere", "under held", "over held"),
            *("named before", "named within", "named after", "outranked"),
        ]
    )
}

Features = Iterator[tuple[str, float]]


@dataclass(frozen=True, slots=True)
class Packed:
    vectors: Floats  # [places, size]
    pieces: NDArray[np.int64]  # [places]: the first that each is made of
    positions: NDArray[np.int64]  # [places]
    features: Floats  # [places, features]
    links: NDArray[np.int64]  # [places, places]
    words: NDArray[np.intp]  # the place of each word's first piece
    columns: dict[str, int]  # the place of each column's marker
    proposals: list[tuple[Proposal, int]]


class _Sequence:
    def __init__(self) -> None:
        self.pieces: list[list[int]] = []  # each place starts as the mean of these
        self.positions: list[int] = []
        self.features: list[dict[str, float]] = []

    def add(self, pieces: list[list[int]], position: int, features: dict[str, float]) -> slice:
        self.pieces += pieces
        self.positions += range(position, position + len(pieces))
        self.features += [features] * len(pieces)
        return slice(len(self.pieces) - len(pieces), len(self.pieces))

    def arrays(self, vocabulary: Vocabulary) -> tuple[Floats, NDArray[np.int64], NDArray[np.int64], Floats]:
        counts = np.array([len(pieces) for pieces in self.pieces])
        inputs = vocabulary.inputs([piece for pieces in self.pieces for piece in pieces])
        vectors = inputs[counts.cumsum() - counts]
        for place in np.flatnonzero(counts > 1):
            vectors[place] = (
                inputs[counts[:place].sum() :][: counts[place]].sum(axis=0) / counts[place] ** 0.5
            )
        features = np.zeros((len(counts), len(FEATURES)), np.float32)
        for row, given in zip(features, self.features, strict=True):
            for name, size in given.items():
                row[FEATURES[name]] = size
        firsts = np.array([pieces[0] for pieces in self.pieces], np.int64)
        return vectors, firsts, np.array(self.positions, np.int64), features


def pack(turn: Turn, vocabulary: Vocabulary) -> Packed:
    naming, proposals = turn.propose()
    lang, sequence = turn.context.lang, _Sequence()

    def pieces_of(text: str) -> list[int]:
        pieces = [piece for word in split_words(text) for piece in vocabulary.pieces(word, lang)]
        return pieces[:MAX_NAME_PIECES] or [vocabulary.special("[UNK]")]

    spelled = [vocabulary.pieces(word, lang) for word in turn.words]
    for one in filter(_is_settled, proposals):
        spelled[one.start : one.end] = [pieces_of(str(one.value))] + [[]] * (one.end - one.start - 1)
    word_of = np.array([word for word, pieces in enumerate(spelled) for _ in pieces], np.intp)
    firsts = 1 + np.searchsorted(word_of, np.arange(len(spelled)))
    general = {"turn": 1.0, "foreign": float(lang != "en")}
    sequence.add([[vocabulary.special("[CLS]")]], 0, general | dict(_context_features(turn)))
    words = sequence.add([[piece] for pieces in spelled for piece in pieces], 1, general)
    after = sequence.add([[vocabulary.special("[SEP]")]], words.stop, general).stop

    names, described = {}, {}
    for key, named in naming.items():
        described[key] = dict(_column_features(turn, turn.table.columns[key], named))
        label = pieces_of(turn.table.columns[key].label)
        marker = sequence.add([label], after, described[key] | {"column": 1}).start
        name = sequence.add([[piece] for piece in label if len(label) > 1], after + 1, {"name": 1})
        names[key] = slice(marker, name.stop)
    segments = []
    for one in proposals:
        features = described[one.column] | dict(_proposal_features(turn, one, proposals, naming[one.column]))
        said = [piece for pieces in spelled[one.start : one.end] for piece in pieces] or pieces_of("")
        marker = sequence.add([said], int(firsts[one.start]), features).start
        is_guess = one.likeness and (one.likeness.spelling < 1 or one.likeness.entry.source != "table")
        value = [[piece] for piece in pieces_of(str(one.value))] if is_guess else []
        segments.append(slice(marker, sequence.add(value, after + 1, {"value": 1}).stop))

    links = np.zeros((len(sequence.pieces),) * 2, np.int64)
    markers, proposed = [name.start for name in names.values()], [segment.start for segment in segments]
    steps = {key: np.digitize(named, NAMING_STEPS)[word_of] for key, named in naming.items()}
    links[:after, :after] = Link.PLAIN
    links[np.ix_([0, *markers], markers)] = Link.COLUMN
    links[np.ix_([0, *proposed], proposed)] = Link.PROPOSAL
    links[[*markers, *proposed], 0] = Link.PLAIN
    for key, name in names.items():
        links[name, name] = Link.OWN_COLUMN
        links[name, words] = NAMING + steps[key]
        links[words, name.start] = NAMED + steps[key]
    for one, segment in zip(proposals, segments, strict=True):
        marker = segment.start
        distances = np.minimum(word_of - one.start, 0) + np.maximum(word_of - one.end + 1, 0)
        near = np.digitize(distances, DISTANCE_STEPS) * STEPS + steps[one.column]
        for other, place in zip(proposals, proposed, strict=True):
            if other.column == one.column or other.overlaps(one.start, one.end):
                links[marker, place] = Link.SAME_COLUMN if other.column == one.column else Link.SAME_SPAN
        links[segment, words] = NEAR + near
        links[segment, names[one.column]] = Link.OWN_COLUMN
        links[segment, segment] = Link.OWN_VALUE
        links[[names[one.column].start, *(1 + np.flatnonzero(distances == 0))], marker] = Link.OWN_PROPOSAL
    columns = dict(zip(names, markers, strict=True))
    return Packed(
        *sequence.arrays(vocabulary), links, firsts, columns, list(zip(proposals, proposed, strict=True))
    )


def _is_settled(proposal: Proposal) -> bool:
    """Whether the judge is to read the value in place of its words: a taught word, or a listed phrase."""
    likeness = proposal.likeness
    if not likeness or likeness.spelling < 1 or isinstance(proposal.value, bool):
        return False
    source = likeness.entry.source
    return source == "taught" or (source == "synonym" and len(likeness.entry.words) > 1)


def _kind(turn: Turn, column: Column) -> str:
    """Prose is searched as a list of its words."""
    return "list" if column.kind == "text" and column.key in turn.table.glossary.valued else column.kind


def _context_features(turn: Turn) -> Features:
    context = turn.context
    yield f"prompt {context.prompt}", 1
    yield "row on offer", context.current is not None
    yield "open question", not context.asked
    for key in context.asked if context.prompt == "question" else ():
        if key in turn.table.columns:
            yield f"asked {turn.table.columns[key].kind}", 1


def _column_features(turn: Turn, column: Column, naming: Floats) -> Features:
    context, domain, key = turn.context, turn.table.domain, column.key
    yield f"prompt {context.prompt}", 1
    yield f"holds {_kind(turn, column)}", 1
    yield "rows", key == ROWS
    yield "searched", key in domain.search
    yield "detail", key in domain.details
    yield "open question", not context.asked
    yield "asked", key in context.asked
    yield "held", bool(context.held.get(key))
    yield "ranks", key == domain.ranking[0]
    yield "money", bool(column.currency or column.bands)
    yield "years", turn.table.holds_years(key)
    yield "at_most", column.match == "at_most"
    yield "at_least", column.match == "at_least"
    yield "naming", naming.max(initial=0)


def _proposal_features(turn: Turn, one: Proposal, proposals: list[Proposal], naming: Floats) -> Features:
    yield "proposal", 1
    yield "named before", naming[max(0, one.start - 3) : one.start].max(initial=0)
    yield "named within", naming[one.start : one.end].max(initial=0)
    yield "named after", naming[one.end : one.end + 2].max(initial=0)
    for key, wish in turn.context.held.items():
        if one.value is not None and one.value in (*wish.any_of, wish.low, wish.high):
            yield "is held" if key == one.column else "held elsewhere", 1
    if likeness := one.likeness:
        yield from ((name, getattr(likeness, name)) for name in ("spelling", "cover", "shortened", "meaning"))
        yield "exact", likeness.spelling == 1
        yield "listed", likeness.entry.source in ("synonym", "taught")
        yield "alias", likeness.entry.source == "alias"
        yield "lacking", likeness.entry.lacking
        rivals = [other.likeness for other in proposals if other.overlaps(one.start, one.end)]
        yield "outranked", 2 * (max(rival.strength for rival in rivals if rival) - likeness.strength)
    if quantity := one.quantity:
        yield f"found {quantity.kind}", 1
        yield from ((name, bool(getattr(quantity, name))) for name in ("bare", "fault", "currency", "unit"))
        for whole in turn.quantities:
            if whole.link and whole.kind is quantity.kind:
                yield from [("opens range", 1)] * (whole.start == quantity.start)
                yield from [("ends range", 1)] * (whole.end == quantity.end)
        if one.value is not None and quantity.kind is not Kind.CHANGE:
            alike = [
                p.value for p in proposals if p.quantity and p.quantity.kind is quantity.kind and p.value
            ]
            yield from _order_features(turn, one.column, one.value, alike)


def _order_features(turn: Turn, key: str, value: Any, alike: list[Any]) -> Features:
    """How a number, date or time lies among the turn's others, the column's own, and those held."""
    if len(set(alike)) > 1:
        yield "lowest", value == min(alike)
        yield "highest", value == max(alike)
    values: list[Any] = turn.table.values(key)
    yield "in column", bisect_left(values, value) < bisect_right(values, value)
    if extent := turn.table.extent(key):
        yield "below", tanh(max(0, log1p(abs(extent[0])) - log1p(abs(value))))
        yield "above", tanh(max(0, log1p(abs(value)) - log1p(abs(extent[1]))))
    columns = turn.table.columns
    for other, wish in turn.context.held.items():
        held: Value | None = wish.single
        if other in columns and columns[other].kind == columns[key].kind == "date" and isinstance(held, str):
            yield "under held" if value < held else "over held", value != held
