"""An example's labels as what the judge should answer at each place of its sequence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dqchat.engine.language.quantities import Kind
from dqchat.engine.understanding.judge import PLACES
from dqchat.engine.understanding.packing import Packed
from dqchat.engine.understanding.proposals import Proposal, Turn
from dqchat.engine.understanding.reading import Act
from dqchat.engine.understanding.relations import ROWS, Relation, of_column, of_value
from dqchat.engine.understanding.training.examples import Example, Label
from dqchat.engine.understanding.vocabulary import Floats
from dqchat.kb.domain import Column

UNKNOWN = -1.0


@dataclass(frozen=True, slots=True)
class Targets:
    acts: Floats  # [acts]: 0, 1 or UNKNOWN
    possible: NDArray[np.bool_]  # [places, relations]: those that the judge chooses among
    right: NDArray[np.bool_]  # [places, relations]: any one of these is right
    pointers: Floats  # [places, places]: 0, 1 or UNKNOWN
    missed: tuple[Label, ...]  # the labels for which nothing was proposed


def targets_of(example: Example, turn: Turn, packed: Packed) -> Targets:
    size, columns = len(packed.positions), turn.table.columns
    possible, right = np.zeros((2, size, len(Relation)), bool)
    possible[:, 0] = right[:, 0] = True
    pointers = np.full((size, size), UNKNOWN, np.float32)

    def allow(table: NDArray[np.bool_], place: int, *relations: Relation, only: bool = False) -> None:
        table[place] &= not only
        table[place, [PLACES[relation] for relation in relations]] = True

    for proposal, place in packed.proposals:
        allow(possible, place, *of_value(columns[proposal.column]))
        held = turn.context.held.get(proposal.column)
        if example.coarse and held and proposal.value in held.any_of:
            allow(right, place, Relation.IS)  # said again, which is not labelled
    for key, place in packed.columns.items():
        allow(possible, place, *of_column(columns[key], key in turn.table.domain.details))

    missed, taken, asides = [], set[int](), set[int]()
    for label in example.labels:
        start, end = turn.place(label.start, label.end)
        (asides if label.relation is Relation.ASIDE else taken).update(range(start, end))
        matches = _matches(label, start, end, packed)
        if matches:
            relations = _equivalents(label.relation, columns[label.column])
            for rank, (proposal, place) in enumerate(matches):
                is_sure = rank == 0 and (label.end > 0 or not _has_twin(matches))
                allow(right, place, *relations, only=is_sure)
                taken.update(
                    range(proposal.start, proposal.end) if label.relation is not Relation.ASIDE else ()
                )
        elif label.column not in packed.columns:
            missed += [label] * (label.relation is not Relation.ASIDE)
        elif label.value is None or columns[label.column].kind == "flag":
            place = packed.columns[label.column]
            allow(right, place, label.relation, only=True)
        else:
            missed.append(label)
            place, is_wish = packed.columns[label.column], label.relation in (Relation.IS, Relation.EITHER)
            allow(right, place, Relation.UNLISTED, only=is_wish and label.end > 0)
            for proposal, place in packed.proposals:
                is_guess = proposal.likeness and proposal.likeness.spelling < 1
                right[place] |= proposal.column == label.column and not is_guess
        if not matches and label.end and label.column in packed.columns:
            pointers[packed.columns[label.column], packed.words] = [
                start <= w < end for w in range(len(turn.words))
            ]
    for quantity in turn.quantities:
        start, end = turn.place(quantity.start, quantity.end)
        words, place = set(range(start, end)), packed.words[start]
        is_figure = any(turn.words[word][0].isdecimal() for word in words)
        matters = not example.coarse and (is_figure or (quantity.kind is Kind.NUMBER and quantity.value != 1))
        allow(possible, place, Relation.ASIDE)
        if not words & taken and not quantity.bare and (words & asides or not matters):
            allow(right, place, Relation.ASIDE, only=not (example.coarse and (missed or is_figure)))
    right &= possible
    right |= possible & ~right.any(axis=1, keepdims=True)
    acts = [UNKNOWN if act in example.unknown else act in example.acts for act in Act]
    return Targets(np.array(acts, np.float32), possible, right, pointers, tuple(missed))


def _equivalents(relation: Relation, column: Column) -> tuple[Relation, ...]:
    """The relations of a proposal that come to the same as a label's."""
    if relation is Relation.NONE:
        return Relation.IS, Relation.AT_LEAST, Relation.AT_MOST, Relation.ABOUT
    if relation is Relation.IS and column.match != "equal":
        return relation, Relation(column.match)
    return (Relation.IS if relation is Relation.UNLISTED else relation,)


def _matches(label: Label, start: int, end: int, packed: Packed) -> list[tuple[Proposal, int]]:
    """The proposals that a label may stand for, likeliest first."""

    def fits(one: Proposal) -> bool:
        if one.column != label.column or (label.end and not one.overlaps(start, end)):
            return False
        if label.relation is Relation.UNLISTED:
            return bool(
                one.quantity or (one.likeness and one.likeness.entry.lacking and one.likeness.spelling == 1)
            )
        if label.value is None:
            return False
        if one.quantity and one.quantity.half_open and str(one.value)[2:] == str(label.value)[2:]:
            return bool(label.end) or int(str(one.value)[:2]) % 12 == int(str(label.value)[:2]) % 12
        return one.value == label.value or bool(label.end and (one.quantity or one.column == ROWS))

    def merit(one: Proposal) -> tuple[float, ...]:
        is_change = one.quantity is not None and one.quantity.kind is Kind.CHANGE
        return (
            is_change == (label.relation in (Relation.MORE, Relation.LESS)),
            one.likeness.strength if one.likeness else one.value == label.value,
            -abs(one.start - start) - abs(one.end - end) if label.end else one.end - one.start,
        )

    return sorted(
        (pair for pair in packed.proposals if fits(pair[0])), key=lambda pair: merit(pair[0]), reverse=True
    )


def _has_twin(matches: list[tuple[Proposal, int]]) -> bool:
    """Whether the same quantity stands elsewhere too, as in "2 beds and 2 baths"."""
    best = matches[0][0]
    return bool(best.quantity) and any(not other.overlaps(best.start, best.end) for other, _ in matches)
