"""A place in a bAbI corpus, from which a chat can go on."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, slots=True)
class Bookmark:
    """A response in a bAbI test split, counted from 0."""

    task: Annotated[int, Meta(ge=1, le=6)]
    oov: bool
    dialog: int
    response: int
