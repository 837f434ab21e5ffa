"""Labelled turns over made-up tables: what the corpus of real dialogs cannot teach."""

import random
from collections import Counter
from collections.abc import Iterator

from dqchat.engine.understanding.training.examples import Example
from dqchat.engine.understanding.training.made_up.phrasebook import load_phrasebook
from dqchat.engine.understanding.training.made_up.tables import make_table
from dqchat.engine.understanding.training.made_up.turns import make_turn

LANGUAGES = {"en": 3, "fr": 1}  # and their shares of the turns
MAX_REPEATS = 15  # of a turn after one prompt: "ok" is common, and still must not crowd others out
TABLES_OF_A_SORT = 5  # each with other headers, columns and values


def examples(count: int, seed: int, basics: bool = False) -> Iterator[Example]:
    """A seed always gives the same turns. `basics` are the plainest ones alone."""
    rng = random.Random(seed)
    books = {lang: load_phrasebook(lang) for lang in LANGUAGES}
    tables = {
        lang: [
            make_table(sort, book, rng) for sort in book.tables for _ in range(TABLES_OF_A_SORT * sort.weight)
        ]
        for lang, book in books.items()
    }
    if basics:  # a bare place could be either end of a journey
        tables = {
            lang: [t for t in some if not any("origin" in c.tags for c in t.columns)]
            for lang, some in tables.items()
        }
    seen: Counter[tuple[str, str]] = Counter()
    while count > 0:
        (lang,) = rng.choices(list(LANGUAGES), list(LANGUAGES.values()))
        example = make_turn(tables[lang], books[lang], rng, basics)
        key = example.text, example.context.prompt
        seen[key] += 1
        if basics or seen[key] <= MAX_REPEATS:
            count -= 1
            yield example
