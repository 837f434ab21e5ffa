"""The code in a Hybrid Code Network: it tracks entities, describes the state, and fills and masks templates.

A placeholder names a role: `[LOC-wish]` is the last location that was asked for, `[NAME-current]` the row
under discussion, and `[NAME-next]` the best rated that has not been offered. So the network chooses the
wording and whether to move on, and never sees a value.
"""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from dqchat.engine.restaurant.babi.delexicalizer import RATING, Delexicalizer, ParsedDialog, Utterance
from dqchat.engine.restaurant.babi.dialogs import API_CALL, Dialog, Exchange, Fact
from dqchat.engine.restaurant.entities import NAME, Entity, LookupTable, Sentence
from dqchat.engine.restaurant.episodes import Choice, Decision, Episode, Template
from dqchat.kb.text import fold

# "center" is "centre" and "moderately" is "moderate", but "for" is not "four".
_SHORTEST_VARIANT, _VARIANT_SIMILARITY = 6, 83
_COMMON = 100  # times in the training split

Row = dict[str, Entity]  # by attribute
Roles = dict[tuple[str, str], Entity]  # by attribute or type, and role


@dataclass(slots=True)
class _State:
    rows: ChainMap[str, Row]  # by name: the dialog's own results, then the KB
    wishes: dict[str, Entity] = field(default_factory=dict)  # by type
    earlier: dict[str, Entity] = field(default_factory=dict)  # the wishes that those replaced
    heard: dict[str, Entity] = field(default_factory=dict)  # the wishes as the system has repeated them
    searched: dict[str, Entity] | None = None  # the wishes at the last API call
    results: list[str] | None = None  # best first
    offered: set[str] = field(default_factory=set)
    current: str | None = None

    def note_said(self, entity: Entity) -> None:
        if entity.tag == NAME:
            # Once a row is under discussion, "the venue" is that row, and not the one called Venue.
            self.current = self.current or entity.value
        elif (held := self.wishes.setdefault(entity.tag, entity)) != entity:
            self.earlier[entity.tag], self.wishes[entity.tag] = held, entity

    def note_reply(self, reply: Utterance) -> None:
        if name := _named(reply):
            self.current = name
            self.offered.add(name)
            return
        if reply.pieces[:1] == (API_CALL,):
            self.searched, self.heard = dict(self.wishes), {}
        self.heard |= {entity.tag: entity for entity in reply.entities}

    def suits(self, name: str) -> bool:
        return set(self.wishes.values()) <= set(self.rows.get(name, {}).values())

    def unoffered(self, names: Iterable[str] | None) -> list[str]:
        return [name for name in names or () if name not in self.offered]


class Tracker(Delexicalizer):
    def __init__(
        self, tags: Mapping[str, str], kb: Sequence[Fact], words: Sequence[Fact], training: Sequence[Dialog]
    ) -> None:
        """`words` are values that no row has. `training` shows how replies spell values."""
        super().__init__(tags, [*kb, *words])
        for entity in self._known.values():
            if "_" in entity.value:
                self._index.add(entity.value.replace("_", " "), entity, near=False)
        exchanges = [line for dialog in training for line in dialog if isinstance(line, Exchange)]
        replies = Counter(line.system for line in exchanges)
        self._keep_fixed_replies(replies)
        offers = Counter(_named(self.read(line.system)) for line in exchanges)
        self._rows = dict(sorted(self._rows_of(kb).items(), key=lambda row: -offers[row[0]]))
        self._spelling: dict[Entity, str] = {}
        for text, _ in replies.most_common():
            self._learn_from(self.read(text))
        said = (entity for line in exchanges for entity in self.read(line.user).entities)
        self._wished = {entity.value: entity for entity in said if entity.tag != NAME}
        self._variant = cache(self._variant_of)
        self._matches = cache(self._rows_with)

    def episode(self, dialog: ParsedDialog) -> Episode:
        """Three memories a turn: the last action, the user's words and the state's features."""
        episode, state = Episode([], [], LookupTable()), _State(ChainMap({}, self._rows))
        action: Sentence = ("<start>",)
        results: list[Fact] = []
        for line in dialog:
            if isinstance(line, Fact):
                results.append(line)
                continue
            if results:
                self._receive(state, results)
            pieces = [self._variant(p) if isinstance(p, str) else p for p in line.user.pieces]
            before = dict(state.wishes)
            for piece in pieces:
                if isinstance(piece, Entity):
                    state.note_said(piece)
            words = tuple(piece if isinstance(piece, str) else _token(piece.tag, "said") for piece in pieces)
            features = (*self._features(state, before), *["results:new"] * bool(results))
            episode.memories.extend((action, words, features))
            roles = self._roles(state)
            right = tuple(Choice(_template(reply, roles)) for reply in line.replies)
            values = {_token(*key): self._spelling.get(held, held.value) for key, held in roles.items()}
            episode.decisions.append(
                Decision(words, len(episode.memories), frozenset(values), right, tuple(values.items()))
            )
            state.note_reply(line.replies[0])
            action, results = right[0].template.words, []
        return episode

    def _keep_fixed_replies(self, replies: Counter[str]) -> None:
        """A common reply that never varies has no holes: "You can ask" is not about the row called Ask."""
        variants = Counter(self.read(text).template for text in replies)
        for text, count in replies.items():
            if count >= _COMMON and variants[(reply := self.read(text)).template] == 1:
                self._utterances[text] = reply.with_words_for(reply.entities)

    def _learn_from(self, reply: Utterance) -> None:
        """How values are spelled, and what the KB does not say of the row."""
        row = self._rows.get(_named(reply) or "", {})
        for entity, written in zip(reply.entities, reply.written, strict=True):
            self._spelling.setdefault(entity, written)
            for attribute in (attribute for attribute, tag in self.tags.items() if tag == entity.tag):
                row.setdefault(attribute, entity)

    def _rows_of(self, facts: Sequence[Fact]) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        for fact in facts:
            entities = [piece for piece in self.fact_pieces(fact) if isinstance(piece, Entity)]
            if entities:  # a name, and a value unless it is a rating
                rows.setdefault(entities[0].value, {}).update(
                    zip((NAME, fact.attribute), entities, strict=False)
                )
        return rows

    def _receive(self, state: _State, facts: Sequence[Fact]) -> None:
        rows = self._rows_of(facts)
        state.rows.update({name: self._rows.get(name, {}) | row for name, row in rows.items()})
        ratings = {fold(f.name): int(f.value) for f in facts if f.attribute == RATING and f.value.isdecimal()}
        state.results = sorted(rows, key=lambda name: -ratings.get(fold(name), 0))
        state.offered = set()

    def _variant_of(self, word: str) -> str | Entity:
        if len(word) < _SHORTEST_VARIANT:
            return word
        near = extractOne(word, list(self._wished), scorer=ratio, score_cutoff=_VARIANT_SIMILARITY)
        return self._wished[near[0]] if near else word

    def _rows_with(self, wishes: frozenset[Entity]) -> list[str]:
        return [name for name, row in self._rows.items() if wishes.issubset(row.values())]

    def _roles(self, state: _State) -> Roles:
        results = state.unoffered(state.results)
        matches = state.unoffered(self._matches(frozenset(state.wishes.values())))
        upcoming = next(iter([*filter(state.suits, results), *matches, *results]), "")
        groups = {
            "next": state.rows.get(upcoming, {}),
            "current": state.rows.get(state.current or "", {}),
            "wish": state.wishes,
            "heard": state.heard,
            "earlier": state.earlier,
        }
        return {(key, role): entity for role, group in groups.items() for key, entity in group.items()}

    def _features(self, state: _State, before: Mapping[str, Entity]) -> Iterator[str]:
        for tag, wish in state.wishes.items():
            yield f"{tag}:known"
            yield f"{tag}:{'kept' if before.get(tag) == wish else 'changed' if tag in before else 'new'}"
            if not self._matches(frozenset([wish])):
                yield f"{tag}:unlisted"
        for tag, heard in state.heard.items():
            yield f"{tag}:{'heard' if state.wishes.get(tag) == heard else 'misheard'}"
        yield f"known:{'+'.join(sorted(state.wishes))}"
        yield f"matches:{_how_many(self._matches(frozenset(state.wishes.values())))}"
        if state.searched is not None:
            yield f"search:{'same' if state.searched == state.wishes else 'stale'}"
        if state.results is not None:
            yield f"results:{_how_many(state.results)}"
            yield f"left:{_how_many(state.unoffered(state.results))}"
        if state.current:
            yield f"current:{'suits' if state.suits(state.current) else 'unsuited'}"


def _token(key: str, role: str) -> str:
    return f"[{key}-{role}]"


def _how_many(names: Sequence[str]) -> str:
    return ("none", "one", "several")[min(len(names), 2)]


def _named(reply: Utterance) -> str | None:
    return next((entity.value for entity in reply.entities if entity.tag == NAME), None)


def _template(reply: Utterance, roles: Roles) -> Template:
    """The reply with roles for its values. A value that has no role gets one that is always masked."""
    order = ["wish", "heard", "earlier", "current"]
    if name := _named(reply):
        order = [role for role in ("next", "current") if roles.get((NAME, role)) == Entity(NAME, name)][:1]
    tokens = {entity: _token(entity.tag, "other") for entity in reply.entities}
    for role in reversed(order):
        tokens |= {held: _token(*key) for key, held in roles.items() if key[1] == role and held in tokens}
    text = reply.template.text.format(*(tokens[entity] for entity in reply.entities))
    # Its words let like actions share what they learn, and its whole text tells it from them.
    words = (text, *(piece if isinstance(piece, str) else tokens[piece] for piece in reply.pieces))
    return Template.fixed(text, words, frozenset(tokens.values()))
