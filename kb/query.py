"""What a user wants of a table: a constraint for each column, and an order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Text is spelled as in the table. Dates are ISO and times are HH:MM, so both compare as text.
Value = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Constraint:
    """All that is asked of one column. Every part must hold, and bounds include their figure."""

    any_of: tuple[Value, ...] = ()
    none_of: tuple[Value, ...] = ()
    all_of: tuple[Value, ...] = ()  # of a cell that holds several values
    low: Value | None = None
    high: Value | None = None

    @classmethod
    def of(cls, *values: Value) -> "Constraint":
        return cls(any_of=values)

    def __bool__(self) -> bool:
        """An empty constraint asks nothing: the column does not matter."""
        return bool(self.any_of or self.none_of or self.all_of) or (self.low, self.high) != (None, None)

    @property
    def single(self) -> Value | None:
        """The value, where exactly one is asked for and nothing else."""
        return self.any_of[0] if len(self.any_of) == 1 and self == Constraint(self.any_of) else None

    def to_json(self) -> dict[str, Any]:
        lists = {"in": self.any_of, "not": self.none_of, "all": self.all_of}
        bounds = {"min": self.low, "max": self.high}
        return {
            **{key: [plain(value) for value in values] for key, values in lists.items() if values},
            **{key: plain(bound) for key, bound in bounds.items() if bound is not None},
        }


class Order(NamedTuple):
    column: str
    descending: bool = False

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


@dataclass(frozen=True, slots=True)
class Query:
    constraints: Mapping[str, Constraint] = field(default_factory=dict)  # by the column's key
    order: Order | None = None  # without one, the domain's own ranking holds

    def to_json(self) -> dict[str, Any]:
        """The keys `constraints` and `order` of an agent's answer."""
        return {
            "constraints": {key: wish.to_json() for key, wish in self.constraints.items() if wish},
            "order": self.order and self.order.to_json(),
        }


def plain(value: Value) -> Value:
    """A whole number without its ".0"."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
