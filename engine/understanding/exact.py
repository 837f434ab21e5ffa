"""The baseline reader: exact words and parsed values, preferring the column that was asked about."""

from collections.abc import Sequence

from dqchat.engine.understanding.claims import Claim
from dqchat.engine.understanding.glossary import Taught, content_words
from dqchat.engine.understanding.meaning import mentions_of
from dqchat.engine.understanding.proposals import Turn, kept_tables
from dqchat.engine.understanding.reading import Act, Context, Reading
from dqchat.engine.understanding.relations import ROWS, Relation
from dqchat.kb.search import Catalog


class ExactReader:
    """Knows an act only by its own name, said alone: "yes", "another", "cancel"."""

    def __init__(self, taught: Taught) -> None:
        self._table = kept_tables(None, taught)

    def read(self, text: str, catalog: Catalog, context: Context) -> Sequence[Reading]:
        table = self._table(catalog, context.lang)
        turn, slots = Turn(text, table, context), table.domain.slots
        found = turn.spelled()
        found += [
            p for p in turn.measures() if p.column in context.asked or not (p.quantity and p.quantity.bare)
        ]
        found.sort(
            key=lambda p: (p.start - p.end, p.column not in context.asked, p.column in context.held, p.start)
        )
        claims: list[Claim] = []
        for one in found:
            is_free = not any(one.column == c.column or one.overlaps(c.start, c.end) for c in claims)
            if is_free and (one.column in slots or one.column == ROWS):
                claims.append(Claim(one.start, one.end, one.column, Relation.IS, proposal=one))
        for key, column in slots.items():
            for name in map(content_words, [column.label, *column.nouns] if column.kind == "flag" else ()):
                starts = [i for i in range(len(turn.words)) if tuple(turn.words[i : i + len(name)]) == name]
                claims += [Claim(start, start + len(name), key, Relation.IS) for start in starts[:1]]
        acts = frozenset(act for act in Act if content_words(act.replace("_", " ")) == content_words(text))
        return [Reading(acts, mentions_of(turn, acts, claims))]
