"""New result lists for old training dialogs.

bAbI's training split has so few distinct lists of ratings that a network learns them by heart instead of
learning to sort, and few of its users turn down more than three offers. Every change made here leaves the
dialog's replies right.
"""

import random
from collections.abc import Sequence
from itertools import groupby

from dqchat.engine.restaurant.babi.delexicalizer import RATING, ParsedDialog, ParsedExchange
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Fact
from dqchat.engine.restaurant.entities import NAME, Entity
from dqchat.kb.text import fold

_OWN_ATTRIBUTES = ("R_phone", "R_address", "R_post_code")  # no two restaurants share these
_MADE_UP_SHARE = 0.5
_DISORDERED_SHARE = 0.3

Line = ParsedExchange | Fact


def rating_scale(dialogs: Sequence[ParsedDialog]) -> list[int]:
    facts = (line for dialog in dialogs for line in dialog if isinstance(line, Fact))
    return sorted({int(fact.value) for fact in facts if _is_rating(fact)})


def vary_results(dialog: ParsedDialog, scale: Sequence[int], rng: random.Random) -> ParsedDialog:
    """Add made-up restaurants, redraw the ratings in the same rank order, and shuffle each list of results.

    A made-up restaurant loses to all that are offered, or beats them all and is offered and turned down.
    """
    exchanges = [line for line in dialog if isinstance(line, ParsedExchange)]
    named = {fold(e.value) for line in exchanges for reply in line.replies for e in reply.entities}
    runs = [list(run) for _, run in groupby(dialog, key=type)]
    for number, run in enumerate(runs):
        if not isinstance(run[0], Fact):
            continue
        results = _Results(run, label=f"made_up_{number}")
        offered = [rating for name, rating in results.ratings.items() if fold(name) in named]
        room = len(scale) - len(results.restaurants)
        if offered and room > 0 and rng.random() < _MADE_UP_SHARE:
            after = runs[number + 1] if number + 1 < len(runs) else []
            refusal = _first_refusal(after)
            for _ in range(rng.randint(1, room)):
                if refusal and rng.random() < 0.5:
                    place, offer, answer = refusal
                    winner = results.make_up(max(results.ratings.values()) + 1)
                    after[place:place] = _offering(winner, offer), answer
                else:
                    results.make_up(min(offered) - rng.uniform(0.01, len(scale)))
        run[:] = results.redrawn(scale, rng)
    return [line for run in runs for line in run]


class _Results:
    """One list of results, by restaurant."""

    def __init__(self, lines: Sequence[Line], label: str) -> None:
        self._label = label
        self.restaurants: dict[str, list[Fact]] = {}
        self.ratings: dict[str, float] = {}
        for fact in lines:
            assert isinstance(fact, Fact)
            self.restaurants.setdefault(fact.name, []).append(fact)
            if _is_rating(fact):
                self.ratings[fact.name] = int(fact.value)

    def make_up(self, rating: float) -> str:
        name = f"{self._label}_{len(self.restaurants)}"
        self.restaurants[name] = [
            Fact(name, attribute, f"{name}_{attribute}" if attribute in _OWN_ATTRIBUTES else value)
            for _, attribute, value in self.restaurants[next(iter(self.ratings))]
        ]
        self.ratings[name] = rating
        return name

    def redrawn(self, scale: Sequence[int], rng: random.Random) -> list[Fact]:
        levels = sorted(set(self.ratings.values()))
        # A dev split may have more levels than the training split's scale.
        marks = sorted(rng.sample(scale, len(levels))) if len(levels) <= len(scale) else map(int, levels)
        rerated = dict(zip(levels, map(str, marks), strict=True))
        blocks = [
            [Fact(name, RATING, rerated[self.ratings[name]]) if _is_rating(fact) else fact for fact in facts]
            for name, facts in self.restaurants.items()
        ]
        rng.shuffle(blocks)
        if rng.random() < _DISORDERED_SHARE:
            for block in blocks:
                rng.shuffle(block)
        return [fact for block in blocks for fact in block]


def _is_rating(fact: Fact) -> bool:
    return fact.attribute == RATING and fact.value.isdecimal()


def _first_refusal(lines: Sequence[Line]) -> tuple[int, ParsedExchange, ParsedExchange] | None:
    """The first offer's place, the offer, and the exchange that turns it down for another, if one does."""
    exchanges = [line for line in lines if isinstance(line, ParsedExchange)]
    offers = [place for place, line in enumerate(exchanges) if line.replies[0].template.holes == (NAME,)]
    if len(offers) < 2 or offers[1] != offers[0] + 2:
        return None
    offer, answer, following = exchanges[offers[0] : offers[0] + 3]
    unprompted = offer.user.pieces == following.user.pieces == (SILENCE,)
    return (offers[0], offer, answer) if unprompted else None


def _offering(name: str, offer: ParsedExchange) -> ParsedExchange:
    reply, entity = offer.replies[0], Entity(NAME, name)
    pieces = tuple(piece if isinstance(piece, str) else entity for piece in reply.pieces)
    return ParsedExchange(offer.user, (reply._replace(pieces=pieces, entities=(entity,), written=(name,)),))
