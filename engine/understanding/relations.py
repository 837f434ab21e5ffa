"""What some words of a turn can say of a column: the classes that the judge tells apart."""

from enum import StrEnum

from dqchat.kb.domain import Column

ROWS = "@row"  # the key under which rows are named or counted, as if they were the values of a column


class Relation(StrEnum):
    NONE = "none"
    # Of a value. A flag has no value: IS wants it, and NOT wants it absent
    IS = "is"
    EITHER = "either"  # one of several values joined by "or". Several IS on a list column are all wanted
    NOT = "not"
    AT_LEAST = "at_least"  # also "after 6pm", "2020 or newer", and the first figure of a range
    AT_MOST = "at_most"  # also "budget 12k", "anything over 120 is too much", and the end of a range
    ABOUT = "about"
    TOTAL = "total"  # a ceiling for the whole stay, of a price by the night
    ASIDE = "aside"  # only mentioned: "my old HP died", "it's my son's 18th", the 6 of "not 6, 7"
    # Of a value or, without one, of the column
    MORE = "more"  # than the value held or offered: by an amount ("an hour later"), or just "newer"
    LESS = "less"
    ASKED = "asked"  # "what colour is it?", or with a value "is it red?"
    # Of the column
    ANY = "any"  # "any colour", "no need for a pool"
    REOPEN = "reopen"  # "a different day"
    HIGHEST = "highest"
    LOWEST = "lowest"
    UNLISTED = "unlisted"  # the words are the value: one that the table lacks, or a name given as a detail
    # Of ROWS
    FIRST = "first"
    SECOND = "second"
    THIRD = "third"
    FOURTH = "fourth"
    FIFTH = "fifth"
    LAST = "last"
    PREVIOUS = "previous"


NTH = {
    Relation.FIRST: 0,
    Relation.SECOND: 1,
    Relation.THIRD: 2,
    Relation.FOURTH: 3,
    Relation.FIFTH: 4,
    Relation.LAST: -1,
}
_OF_VALUES = (Relation.IS, Relation.EITHER, Relation.NOT, Relation.ASKED, Relation.ASIDE)
_BOUNDS = (Relation.AT_LEAST, Relation.AT_MOST)
_OF_COLUMNS = (Relation.ASKED, Relation.ANY, Relation.REOPEN)
_OF_ORDERS = (Relation.MORE, Relation.LESS, Relation.HIGHEST, Relation.LOWEST)


def of_value(column: Column) -> tuple[Relation, ...]:
    """The relations that a proposed value can have to its column, NONE aside."""
    if column.key == ROWS:
        return Relation.IS, Relation.NOT, Relation.ASIDE
    if column.kind in ("category", "list", "text"):
        return (*_OF_VALUES, *(_BOUNDS if column.bands else ()))
    return (*_OF_VALUES, *_BOUNDS, Relation.ABOUT, Relation.TOTAL, Relation.MORE, Relation.LESS)


def of_column(column: Column, is_detail: bool) -> tuple[Relation, ...]:
    """The relations that a turn can have to a column without giving a value, NONE aside."""
    if column.key == ROWS:
        return (*NTH, Relation.PREVIOUS, Relation.UNLISTED)
    if column.kind == "flag":
        return Relation.IS, Relation.EITHER, Relation.NOT, Relation.ASKED, Relation.ANY
    if column.kind == "text":
        return (*_OF_COLUMNS, Relation.UNLISTED) if is_detail else (Relation.ASKED,)
    if column.kind in ("category", "list") and not column.bands:
        return (*_OF_COLUMNS, Relation.UNLISTED)
    return (*_OF_COLUMNS, *_OF_ORDERS)
