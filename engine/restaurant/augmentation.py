"""New result lists for old training dialogs.

bAbI's training split has so few distinct lists of ratings that a network learns them by heart instead of
learning to sort. Every change made here leaves the dialog's replies right.
"""

import random
from collections.abc import Sequence
from itertools import groupby

from dqchat.engine.restaurant.delexicalizer import ParsedDialog, ParsedExchange
from dqchat.engine.restaurant.dialogs import Fact
from dqchat.kb.text import fold

RATING = "R_rating"
_OWN_ATTRIBUTES = ("R_phone", "R_address", "R_post_code")  # no two restaurants share these
_MADE_UP_SHARE = 0.5


def rating_scale(dialogs: Sequence[ParsedDialog]) -> list[int]:
    facts = (line for dialog in dialogs for line in dialog if isinstance(line, Fact))
    return sorted({int(fact.value) for fact in facts if fact.attribute == RATING and fact.value.isdecimal()})


def vary_results(dialog: ParsedDialog, scale: Sequence[int], rng: random.Random) -> ParsedDialog:
    """Redraw the ratings in the same rank order, add losers, and shuffle each list of results."""
    exchanges = [line for line in dialog if isinstance(line, ParsedExchange)]
    named = {fold(e.value) for line in exchanges for reply in line.replies for e in reply.entities}
    varied: list[ParsedExchange | Fact] = []
    for is_fact, run in groupby(dialog, key=lambda line: isinstance(line, Fact)):
        if not is_fact:
            varied += run
            continue
        restaurants: dict[str, list[Fact]] = {}
        for fact in run:
            assert isinstance(fact, Fact)
            restaurants.setdefault(fact.name, []).append(fact)
        varied += _shuffled(_rerated(restaurants, named, scale, rng), rng)
    return varied


def _rerated(
    restaurants: dict[str, list[Fact]], named: set[str], scale: Sequence[int], rng: random.Random
) -> list[list[Fact]]:
    ratings: dict[str, float] = {
        name: int(fact.value)
        for name, facts in restaurants.items()
        for fact in facts
        if fact.attribute == RATING and fact.value.isdecimal()
    }
    offered = [rating for name, rating in ratings.items() if fold(name) in named]
    room = len(scale) - len(set(ratings.values()))
    if offered and room > 0 and rng.random() < _MADE_UP_SHARE:
        model = restaurants[next(iter(ratings))]
        for number in range(rng.randint(1, room)):
            name = f"made_up_{number}"
            ratings[name] = min(offered) - rng.uniform(0.01, len(scale))
            restaurants[name] = [
                Fact(name, attribute, f"{name}_{attribute}" if attribute in _OWN_ATTRIBUTES else value)
                for _, attribute, value in model
            ]
    levels = sorted(set(ratings.values()))
    redrawn = dict(zip(levels, sorted(rng.sample(scale, len(levels))), strict=True))
    return [
        [
            Fact(name, RATING, str(redrawn[ratings[name]]))
            if fact.attribute == RATING and name in ratings
            else fact
            for fact in facts
        ]
        for name, facts in restaurants.items()
    ]


def _shuffled(restaurants: list[list[Fact]], rng: random.Random) -> list[Fact]:
    """Reorder the restaurants; at times also each one's lines, or all the lines as one list."""
    rng.shuffle(restaurants)
    disorder = rng.randrange(3)
    if disorder == 1:
        for facts in restaurants:
            rng.shuffle(facts)
    lines = [fact for facts in restaurants for fact in facts]
    if disorder == 2:
        rng.shuffle(lines)
    return lines
