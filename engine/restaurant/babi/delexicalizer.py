"""The paper's path from a bAbI dialog to an episode: string matching against the KB, then indexing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from dqchat.engine.language.tokens import Span, Token, split_words, tokenize
from dqchat.engine.language.values import ValueIndex
from dqchat.engine.restaurant.babi.dialogs import NO_RESULT, SILENCE, Dialog, Exchange, Fact
from dqchat.engine.restaurant.entities import LATER, NAME, Entity, LookupTable, Pieces, Sentence
from dqchat.engine.restaurant.episodes import Choice, Decision, Episode, Template
from dqchat.engine.restaurant.trace import Source
from dqchat.kb.text import fold

_HOLE = "\n"  # no utterance holds one
RATING = "R_rating"  # stays a word, so that a network has to sort
BABI_TAGS = {
    "R_cuisine": "CUI",
    "R_location": "LOC",
    "R_price": "PRI",
    "R_number": "NUM",
    "R_phone": "PHONE",
    "R_address": "ADDR",
    "R_post_code": "POST",
}


def entity_types(kb: Iterable[Fact]) -> dict[str, str]:
    """The type of each attribute. Those that share most values, like origin and destination, share one."""
    values: dict[str, set[str]] = defaultdict(set)
    for fact in kb:
        values[fact.attribute].add(fact.value)
    tags = dict(BABI_TAGS)
    for attribute, own in values.items():
        if attribute not in tags and attribute not in (RATING, NO_RESULT.attribute):
            name = re.sub("^R_|[^A-Z0-9]", "", fold(attribute).upper())
            tag = name if name[:1].isalpha() else f"TYPE{len(tags)}"
            for other, theirs in values.items():
                if other != RATING and 2 * len(own & theirs) > min(len(own), len(theirs)):
                    tags[other] = tag
    return tags


class Utterance(NamedTuple):
    pieces: Pieces
    template: Template
    entities: tuple[Entity, ...]  # one for each of the template's holes
    written: tuple[str, ...] = ()  # each entity as the text has it

    def with_words_for(self, literal: Collection[Entity]) -> "Utterance":
        """The same utterance, with these entities taken as plain words."""
        found = list(zip(self.entities, self.written, strict=True))
        written = dict(found)
        pieces: list[str | Entity] = []
        for piece in self.pieces:
            pieces += (
                split_words(written[piece]) if isinstance(piece, Entity) and piece in literal else [piece]
            )
        gaps = self.template.text.format(*(text if entity in literal else _HOLE for entity, text in found))
        return _assemble(pieces, gaps.split(_HOLE), [text for entity, text in found if entity not in literal])


class ParsedExchange(NamedTuple):
    user: Utterance
    replies: tuple[Utterance, ...]  # all that are right; the dialog goes on from the first


ParsedDialog = Sequence[ParsedExchange | Fact]


class Delexicalizer:
    """Finds the KB's values in dialogs. With no `tags` it finds none, which is the plain network's input."""

    def __init__(self, tags: Mapping[str, str], kb: Sequence[Fact], words: Sequence[Fact] = ()) -> None:
        """The values of `words` never become placeholders, but may fill a reply's holes as plain words."""
        self.tags = tags  # the entity type of each attribute; the others, such as ratings, stay words
        self._known: dict[tuple[str, str], Entity] = {}
        self._index: ValueIndex[Entity] = ValueIndex()
        self._fact_pieces: dict[Fact, Pieces] = {}
        self._utterances: dict[str, Utterance] = {}
        self._read_reply = Delexicalizer(tags, [*kb, *words]).read if words else self.read
        for entity in dict.fromkeys(entity for fact in kb for entity in self._entities_of(fact)):
            if self._known.setdefault((entity.tag, fold(entity.value)), entity) is entity:
                self._index.add(entity.value, entity, near=False)

    def _entities_of(self, fact: Fact) -> list[Entity]:
        if not self.tags or fact == NO_RESULT:
            return []
        tag = self.tags.get(fact.attribute)
        return [Entity(NAME, fact.name), *([Entity(tag, fact.value)] if tag else [])]

    def _as_in_kb(self, entity: Entity) -> Entity:
        return self._known.get((entity.tag, fold(entity.value)), entity)

    def fact_pieces(self, fact: Fact) -> Pieces:
        if fact not in self._fact_pieces:
            entities = [self._as_in_kb(entity) for entity in self._entities_of(fact)]
            name, value = entities[:1] or split_words(fact.name), entities[1:] or split_words(fact.value)
            self._fact_pieces[fact] = (*name, fact.attribute, *value)
        return self._fact_pieces[fact]

    def parse(self, dialog: Dialog, separator: str | None = None) -> ParsedDialog:
        """Find the entities of every line. `separator` parts a turn's several right replies."""
        pieces = (piece for line in dialog if isinstance(line, Fact) for piece in self.fact_pieces(line))
        entities = dict.fromkeys(piece for piece in pieces if isinstance(piece, Entity))
        strangers = [e for e in entities if (e.tag, fold(e.value)) not in self._known]
        own: ValueIndex[Entity] | None = ValueIndex() if strangers else None
        if own is not None:
            for entity in strangers:
                own.add(entity.value, entity, near=False)

        def parse_exchange(line: Exchange) -> ParsedExchange:
            replies = line.replies(separator)
            return ParsedExchange(
                self.read(line.user, own),
                tuple(_with_distinct_holes(self._read_reply(r, own)) for r in replies),
            )

        return [line if isinstance(line, Fact) else parse_exchange(line) for line in grouped(dialog)]

    def read(self, text: str, own: ValueIndex[Entity] | None = None) -> Utterance:
        """Find the values of the KB, and of a dialog's `own` result lines, in one utterance."""
        if text == SILENCE:
            return Utterance((SILENCE,), Template(SILENCE, (SILENCE,)), ())
        if text not in self._utterances:
            tokens = tokenize(text)
            self._utterances[text] = _utterance(text, tokens, self._index.find(tokens, near=False))
        if own is not None and (spans := own.find(tokens := tokenize(text), near=False)):
            return _utterance(text, tokens, spans + self._index.find(tokens, near=False))
        return self._utterances[text]

    def episode(self, dialog: ParsedDialog) -> Episode:
        """Everything said so far is memory, and the user's last turn is the query (§2.2)."""
        table = LookupTable()
        episode = Episode([], [], table)
        at_hand: frozenset[str] = frozenset()
        for line in dialog:
            if isinstance(line, Fact):
                episode.memories.append(table.delexicalize(self.fact_pieces(line)))
                continue
            query = table.delexicalize(line.user.pieces)
            if len(at_hand) != len(table.entities):
                at_hand = frozenset(table.entities)
            right = tuple(
                [Choice(reply.template, _recalled(reply.entities, table)) for reply in line.replies]
            )
            episode.decisions.append(Decision(query, len(episode.memories), at_hand, right))
            episode.replies.append(len(episode.memories) + 1)
            episode.memories.extend((query, _recalled(line.replies[0].pieces, table)))
        return episode


def grouped(dialog: Dialog) -> list[Exchange | Fact]:
    """The dialog with each restaurant's result lines together, as the official files have them."""
    lines: list[Exchange | Fact] = []
    for _, run in groupby(dialog, key=type):
        by_name: dict[str, list[Exchange | Fact]] = {}
        for line in run:
            by_name.setdefault(line.name if isinstance(line, Fact) else "", []).append(line)
        lines += [line for block in by_name.values() for line in block]
    return lines


def sources_of(dialog: Dialog) -> tuple[Source, ...]:
    """What each of the dialog's memories stands for."""
    sources: list[Source] = []
    for line in grouped(dialog):
        if isinstance(line, Fact):
            sources.append(Source("result", line.name))
        else:
            sources += Source("user", line.user), Source("agent", line.system)
    return tuple(sources)


def _with_distinct_holes(reply: Utterance) -> Utterance:
    """Holes of one name all take the same filler, so a reply's second city needs a hole of its own.

    In bAbI's own types such replies are fixed lists, like "cheap or dear", and those stay words.
    """
    if len(reply.entities) < 2 or len(set(reply.template.holes)) == len(set(reply.entities)):
        return reply
    tags = [entity.tag for entity in set(reply.entities) if entity.tag in BABI_TAGS.values()]
    reply = reply.with_words_for([entity for entity in reply.entities if tags.count(entity.tag) > 1])
    holes = []
    for entity in reply.entities:
        place = [e for e in dict.fromkeys(reply.entities) if e.tag == entity.tag].index(entity)
        holes.append(f"{entity.tag}{LATER}{place + 1}" if place else entity.tag)
    return reply._replace(template=reply.template._replace(holes=tuple(holes)))


def _recalled(pieces: Pieces, table: LookupTable) -> Sentence:
    """A reply brings no new entity: a value that the table lacks is a word, which the network must know."""
    return tuple([piece if isinstance(piece, str) else table.find(piece) or piece.value for piece in pieces])


def _utterance(text: str, tokens: list[Token], spans: list[Span[tuple[Entity, ...]]]) -> Utterance:
    pieces: list[str | Entity] = []
    between: list[str] = []
    written: list[str] = []
    position = offset = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= position:
            pieces += [*(token.text for token in tokens[position : span.start]), span.value[0]]
            between.append(text[offset : tokens[span.start].start])
            position, offset = span.end, tokens[span.end - 1].end
            written.append(text[tokens[span.start].start : offset])
    pieces += [token.text for token in tokens[position:]]
    return _assemble(pieces, [*between, text[offset:]], written)


def _assemble(pieces: list[str | Entity], between: list[str], written: list[str]) -> Utterance:
    entities = tuple(piece for piece in pieces if isinstance(piece, Entity))
    template = Template(
        text="{}".join(part.replace("{", "{{").replace("}", "}}") for part in between),
        words=tuple(piece for piece in pieces if isinstance(piece, str)),
        holes=tuple(entity.tag for entity in entities),
    )
    return Utterance(tuple(pieces), template, entities, tuple(written))
