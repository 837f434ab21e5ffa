"""What some words of a turn can say of a column: the classes that the judge tells apart."""

from enum import StrEnum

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
