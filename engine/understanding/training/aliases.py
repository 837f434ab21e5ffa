"""What people call a value in other words than its own, such as "Philly" or "second hand"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz

from dqchat.engine.understanding.glossary import CLOSE_SPELLING, content_words
from dqchat.engine.understanding.training.examples import Example
from dqchat.engine.understanding.training.made_up.synonyms import listed_synonyms
from dqchat.kb.search import Catalog

LEAST_COUNT = 2
LEAST_PRECISION = 0.6

Phrase = tuple[str, ...]


def aliases_in(examples: Iterable[Example]) -> dict[str, list[str]]:
    """The words that are labelled as a value, and the phrases that best explain a label without words."""
    labelled: dict[str, Counter[Phrase]] = defaultdict(Counter)
    unexplained: dict[str, list[set[Phrase]]] = defaultdict(list)
    usage: dict[Catalog, Counter[Phrase]] = defaultdict(Counter)
    homes: dict[str, set[Catalog]] = defaultdict(set)
    for example in examples:
        words = content_words(example.text)
        said = {words[start : start + size] for size in (1, 2, 3) for start in range(len(words) - size + 1)}
        usage[example.catalog].update(said if example.coarse else ())
        for label in example.labels:
            column, value = example.catalog.domain.columns.get(label.column), content_words(str(label.value))
            if (
                column
                and isinstance(label.value, str)
                and (column.kind in ("category", "list") or label.value in column.bands)
            ):
                name = " ".join(value)
                labelled[name].update([content_words(example.text[label.start : label.end])])
                if not label.end and not set(value) & set(words):
                    unexplained[name].append(said)
                    homes[name].add(example.catalog)
    aliases: dict[str, set[str]] = defaultdict(set)
    for spelling, others in listed_synonyms().items():
        aliases[" ".join(content_words(spelling))] |= others
    for name, counts in labelled.items():
        found: list[Phrase] = []
        for phrase, count in counts.most_common():
            # A slip of the value, or of a commoner alias, is found by its spelling.
            is_slip = any(
                fuzz.ratio("".join(phrase), "".join(known)) >= CLOSE_SPELLING
                for known in (name.split(), *found)
            )
            if count >= LEAST_COUNT and not is_slip and not set(phrase) <= set(name.split()):
                found.append(phrase)
        turns = [said for said in unexplained[name] if said.isdisjoint(found)]
        if found := found + list(_explanations(turns, [usage[home] for home in homes[name]])):
            aliases[name] |= set(map(" ".join, found))
    return {name: sorted(others) for name, others in aliases.items()}


def _explanations(turns: list[set[Phrase]], usage: list[Counter[Phrase]]) -> Iterator[Phrase]:
    """Greedily, the phrases that most of these turns hold, and few other turns over the same tables."""
    counts = Counter(phrase for said in turns for phrase in said)
    telling = {p for p, count in counts.items() if count >= LEAST_PRECISION * sum(uses[p] for uses in usage)}
    while left := Counter(phrase for said in turns for phrase in said & telling):
        count, _, best = max((count, len(phrase), phrase) for phrase, count in left.items())
        if count < LEAST_COUNT + len(best) // 2:
            return
        yield best
        turns = [said for said in turns if best not in said]
