"""The rows that a dialog has spoken of, to which "it" and "the first one" refer."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, slots=True)
class Offers:
    rows: tuple[int, ...] = ()  # each row offered so far, once, in order
    listed: tuple[int, ...] = ()  # the last list, until a row outside it is offered
    current: int | None = None  # the row last spoken of

    @property
    def counted(self) -> tuple[int, ...]:
        """The rows that "the second one" counts: a reader's `Context.offered`."""
        return self.listed or self.rows

    def offer(self, row: int) -> Self:
        rows = self.rows if row in self.rows else (*self.rows, row)
        return replace(self, rows=rows, listed=self.listed if row in self.listed else (), current=row)

    def show(self, rows: tuple[int, ...]) -> Self:
        return replace(self, listed=rows)

    def mention(self, row: int | None) -> Self:
        return replace(self, current=row)
