"""Labelled turns over made-up tables: what the corpus of real dialogs cannot teach."""

import random
from collections.abc import Iterator

from dqchat.engine.understanding.training.examples import Example
from dqchat.engine.understanding.training.made_up.phrasebook import load_phrasebook
from dqchat.engine.understanding.training.made_up.tables import make_table
from dqchat.engine.understanding.training.made_up.turns import make_turn

LANGUAGES = {"en": 3, "fr": 1}  # and their shares of the turns
TABLES_OF_A_SORT = 5  # each with other headers, columns and values


def examples(count: int, seed: int) -> Iterator[Example]:
    """Turns that differ from one another in their words or their prompt. A seed always gives the same."""
    rng = random.Random(seed)
    books = {lang: load_phrasebook(lang) for lang in LANGUAGES}
    tables = {
        lang: [
            make_table(sort, book, rng) for sort in book.tables for _ in range(TABLES_OF_A_SORT * sort.weight)
        ]
        for lang, book in books.items()
    }
    seen: set[tuple[str, str, tuple[str, ...]]] = set()
    while len(seen) < count:
        (lang,) = rng.choices(list(LANGUAGES), list(LANGUAGES.values()))
        example = make_turn(tables[lang], books[lang], rng)
        key = example.text, example.context.prompt, example.context.asked
        if key not in seen:
            seen.add(key)
            yield example
