"""What a network trains on and is asked about: memories, and the decisions taken among them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dqchat.engine.restaurant.entities import LookupTable, Sentence

NOTE = "api_note"  # the chat's template that changes the query: it has a hole for each slot
SAME = "same"  # `cuisine:same` fills the cuisine's hole when the turn leaves it alone


class Template(NamedTuple):
    """A reply with holes, which stands for the reply with any fillers in them."""

    text: str  # `str.format` text with a `{}` for each hole
    words: Sentence  # what the network embeds
    holes: tuple[str, ...] = ()  # an entity type, or a slot of the chat
    needs: frozenset[str] = frozenset()  # what must be at hand, besides the fillers
    name: str = ""  # the chat's name for it
    waits: bool = True  # in the chat, whether the user speaks next

    @classmethod
    def fixed(cls, text: str, words: Sentence = (), needs: frozenset[str] = frozenset()) -> "Template":
        """One with no holes, whatever braces its text has."""
        return cls(text.replace("{", "{{").replace("}", "}}"), words, needs=needs)


class Choice(NamedTuple):
    """One candidate: a template and a filler for each of its holes."""

    template: Template
    fillers: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.template.name != NOTE:
            return self.template.text.format(*self.fillers)
        changes = zip(self.template.holes, self.fillers, strict=True)
        shown = [f"{h}={f.removeprefix(f'{h}:')}" for h, f in changes if f != f"{h}:{SAME}"]
        return " ".join([NOTE, *shown])


class Decision(NamedTuple):
    query: Sentence
    visible: int  # how many of the episode's memories come before it
    at_hand: frozenset[str]  # the placeholders and needs that can be filled here
    right: tuple[Choice, ...] = ()  # the replies that count as right, where they are known
    tracked: tuple[tuple[str, str], ...] = ()  # HCN's placeholders, whose values change from turn to turn


@dataclass(frozen=True, slots=True)
class Episode:
    """A stretch of dialog over one growing memory and one lookup table."""

    memories: list[Sentence]
    decisions: list[Decision]
    table: LookupTable
    replies: list[int] = field(default_factory=list)  # which memories the system said; MemNN asks

    def say(self, decision: Decision, choice: Choice) -> str:
        """A choice with its values put back."""
        text = self.table.lexicalize(str(choice))
        for token, value in decision.tracked:
            text = text.replace(token, value)
        return text

    def known_entities(self, decision: Decision) -> dict[str, str]:
        """The lookup table as it stood at a decision."""
        listed = [(token, e.value) for token, e in self.table.entities.items() if token in decision.at_hand]
        return {token[1:-1]: value for token, value in (*listed, *decision.tracked)}


def templates_of(episodes: Iterable[Episode]) -> list[Template]:
    """The distinct templates of the right replies, in order of appearance."""
    choices = (choice for episode in episodes for decision in episode.decisions for choice in decision.right)
    return list(dict.fromkeys(choice.template for choice in choices))
