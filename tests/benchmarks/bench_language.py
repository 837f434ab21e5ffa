"""The shared finders, and the hotel agent's understanding."""

import random
from datetime import date

from harness import Figure, cpu_seconds
from rapidfuzz import process
from rapidfuzz.distance import OSA

from dqchat.engine.language.dates import find_dates
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.times import find_times
from dqchat.engine.language.tokens import tokenize
from dqchat.engine.language.values import ValueIndex
from dqchat.engine.media.acts import Context
from dqchat.engine.media.understanding import load_understanding
from dqchat.kb.hotels import load_hotels

TODAY = date(2027, 3, 10)
TURN = "a quiet hotel in Marseile for me and my wife, 3rd to 5th of May, under 120 euros. "


def find_all(tokens):
    return find_dates(tokens, TODAY), find_times(tokens), find_parties(tokens), find_numbers(tokens)


def figures():
    hotels = load_hotels()
    understanding = load_understanding("en", hotels.cities, hotels.names)
    works = {
        "The four finders": lambda text: find_all(tokenize(text)),
        "Understanding": lambda text: understanding.understand([(text, 1.0)], Context(TODAY)),
    }
    for name, work in works.items():
        turn = 1000 * cpu_seconds(lambda work=work: work(TURN), repeats=20)
        paste = 1000 * cpu_seconds(lambda work=work: work(TURN * 60), repeats=3)
        yield f"{name}, one full turn: {turn:.2f} ms"
        yield Figure(f"{name}, a paste of 60 such turns", paste, "60 single turns", 60 * turn, "ms")

    rng = random.Random(0)
    names = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(5, 12))) for _ in range(100_000)]
    index = ValueIndex()
    indexing = cpu_seconds(lambda: ([index.add(name, name) for name in names], index.find(tokenize("warm"))))
    yield f"Indexing 100,000 names: {indexing:.2f} s"
    tokens = tokenize(TURN)
    found = cpu_seconds(lambda: index.find(tokens))
    scanned = cpu_seconds(
        lambda: [
            process.extractOne(token.text, names, scorer=OSA.distance, score_cutoff=2) for token in tokens
        ]
    )
    yield Figure(
        "Near matching among them", 1000 * found, "a scan of all names", 1000 * scanned, "ms", "5 ms"
    )
