"""The paper's tagger as a `Reader` for the hotels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import ceil

from dqchat.engine.media import acts
from dqchat.engine.media.frames import ANY, Concept
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.understanding import load_understanding
from dqchat.engine.understanding.reading import Act, Context, Mention, Reading, Role
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog

ABOUT = 1.2  # "about 100" is a ceiling this many times the figure: nobody who says it turns down 70

_ACTS = {act.value: act for act in Act} | {"skip": Act.ANY, "unmet_wish": Act.UNMET}
_TOPICS = {"cities": Act.VALUES, "facilities": Act.DESCRIBE}
_KEYS = {"cities": "city", "dates": ARRIVAL, "adults": "guests", "children": "guests"}


class TaggerReader:
    """The tagger gives no spans, so a mention covers the words that it quotes, or none."""

    def read(self, text: str, catalog: Catalog, context: Context) -> Sequence[Reading]:
        understanding = load_understanding(context.lang, *_names(catalog))
        graphs = understanding.understand([(text, 1.0)], _tagger_context(context))
        readings = [
            _reading(hotel_ontology().decompose(graph), p, text, catalog, context) for graph, p in graphs
        ]
        return readings or [Reading()]


@lru_cache(maxsize=4)
def _names(catalog: Catalog) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(sorted(map(str, catalog.values("city")))), tuple(sorted(set(catalog.names)))


def _tagger_context(context: Context) -> acts.Context:
    slots = tuple({"price": "price_max", NIGHTS: DEPARTURE}.get(key, key) for key in context.asked)
    asks = "facilities" if len(slots) > 1 else next(iter(slots), None)
    held = {key: wish.single for key, wish in context.held.items() if wish.single is not None}
    days = zip((ARRIVAL, DEPARTURE), stay_dates(context.held), strict=True)
    goal = {**held, **{key: str(day) for key, day in days if day}}
    flags = [key for key, value in held.items() if value is True]
    if context.prompt in ("offer", "confirm"):
        return acts.Context(context.today, context.prompt, {**goal, "facilities": flags}, slots)
    return acts.Context(context.today, asks, {**goal, "facilities": flags})


def _reading(concepts: Sequence[Concept], p: float, text: str, catalog: Catalog, context: Context) -> Reading:
    found = {_ACTS[slot] for act, slot, _ in concepts if act != "ask" and slot in _ACTS}
    found |= {_TOPICS.get(slot, Act.ASK) for act, slot, _ in concepts if act == "ask"}
    mentions: dict[object, Mention] = {}
    for mention in (m for concept in concepts for m in _mentions(concept, text, catalog, context)):
        earlier = mentions.get((mention.role, mention.column))
        if earlier and mention.role == Role.WISH:
            mention = replace(
                mention, constraint=_joined(earlier.constraint, mention.constraint, mention.column)
            )
        mentions[mention.role, mention.column] = mention
    return Reading(frozenset(found), tuple(mentions.values()), p)


def _mentions(concept: Concept, text: str, catalog: Catalog, context: Context) -> Iterator[Mention]:
    act, slot, value = concept
    assert not isinstance(value, Constraint)
    key = "price" if slot.startswith("price") else _KEYS.get(slot, slot)
    column = (catalog.domain.columns | catalog.domain.details).get(key)
    start = max(text.find(str(value)), 0)
    end = start + len(str(value))
    if slot == "unknown_city":
        yield Mention(start, end, Role.LACKING, "city")
    elif slot == "impossible_date":
        yield Mention(start, end, Role.INVALID, DEPARTURE if DEPARTURE in context.asked else ARRIVAL)
    elif concept in (acts.CHEAPER, acts.BETTER):
        yield _comparative(concept == acts.BETTER, catalog, context)
    elif slot == "hotel" and act == "inform":
        yield from (Mention(0, 0, Role.ROW, row=row) for row in catalog.named(str(value))[:1])
    elif column is None:
        return
    elif act == "ask":
        yield Mention(0, 0, Role.ASKED, key)
    elif value == ANY or (act == "withdraw" and key in catalog.domain.columns):
        yield Mention(0, 0, Role.ANY, key)
    elif slot == "price_level" and (level := column.levels.get(str(value))):
        opposite = Constraint(low=level.high) if level.low is None else Constraint(high=level.low)
        yield Mention(0, 0, Role.WISH, key, opposite if act == "deny" else level)
    elif act != "inform":
        yield Mention(0, 0, Role.REOPEN, key)
    elif slot == "price_about":
        yield Mention(0, 0, Role.WISH, key, Constraint(high=round(float(value) * ABOUT)))
    elif slot != "price_level" and (value or slot != "children"):
        is_slot = slot in hotel_ontology().index
        yield Mention(
            0,
            0,
            Role.WISH,
            key,
            hotel_ontology().constraint(slot, value) if is_slot else Constraint.of(value),
        )


def _comparative(is_better: bool, catalog: Catalog, context: Context) -> Mention:
    key = "stars" if is_better else "price"
    cell = None if context.current is None else catalog.cell(context.current, key)
    if not isinstance(cell, int | float):
        return Mention(0, 0, Role.SORT, key, descending=is_better)
    return Mention(
        0, 0, Role.WISH, key, Constraint(low=int(cell) + 1) if is_better else Constraint(high=ceil(cell) - 1)
    )


def _joined(first: Constraint, second: Constraint, key: str) -> Constraint:
    """Adults and children add up, and a floor goes with a ceiling."""
    if key == "guests":
        return Constraint.of(sum(int(count) for count in (*first.any_of, *second.any_of)))
    return replace(second, low=first.low or second.low, high=first.high or second.high)
