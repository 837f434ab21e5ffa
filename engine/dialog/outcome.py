"""The part of a turn's trace that is the same for both managers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dqchat.engine.dialog.bookings import Receipt
from dqchat.engine.understanding.reading import Reading
from dqchat.kb.query import Query


@dataclass(frozen=True, slots=True)
class Listing:
    """Rows that were listed or compared, for a front that can draw a table."""

    headings: tuple[str, ...]  # the first is over the names
    rows: tuple[int, ...]  # counted from 0
    cells: tuple[tuple[str, ...], ...]
    lines: tuple[str, ...]  # the replies that say the same, which such a front leaves out

    def to_json(self) -> dict[str, Any]:
        return {
            "headings": list(self.headings),
            "rows": [row + 1 for row in self.rows],
            "cells": [list(cells) for cells in self.cells],
            "lines": list(self.lines),
        }


@dataclass(frozen=True, slots=True)
class Outcome:
    """Every field has a default, since chats saved in format 1 have none of them."""

    query: Query = field(default_factory=Query)  # on the table's columns
    matches: int = 0
    row: int | None = None  # offered in this turn, counted from 0
    listing: Listing | None = None
    receipt: Receipt | None = None  # where a booking went to the desk in this turn
    text: str = ""  # the turn, in which the spans of `readings` lie
    readings: tuple[Reading, ...] = ()
    wishes: Mapping[str, str] = field(default_factory=dict)  # each wish and detail in words, by key
    quick_replies: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        answer = {
            **self.query.to_json(),
            "matches": self.matches,
            "row": None if self.row is None else self.row + 1,
            "listing": self.listing and self.listing.to_json(),
            "wishes": dict(self.wishes),
            "quick_replies": list(self.quick_replies),
        }
        if self.receipt and self.receipt.refusal is None:
            booking = self.receipt.booking
            answer["event"] = {"kind": booking.status, "booking": booking.to_json()}
        return answer
