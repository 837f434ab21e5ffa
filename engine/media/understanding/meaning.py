"""The values of a reading: its tagged units as the leaves of an utterance's graph."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from math import ceil

from dqchat.engine.language.date_phrases import DatePhrase
from dqchat.engine.language.dates import place, place_stay
from dqchat.engine.media import acts
from dqchat.engine.media.acts import Context
from dqchat.engine.media.frames import Concept
from dqchat.engine.media.understanding.concepts import Segment
from dqchat.engine.media.understanding.units import Unit

LONGEST_QUOTE = 40
# Of two values for one slot, as in "Lyon or Nice", the later is a little likelier to be the one meant.
LATER_SHARE = 0.6

_FIXED = {
    concept.slot: concept
    for concept in (
        *(acts.YES, acts.NO, acts.SKIP, acts.ANOTHER, acts.CHEAPER, acts.BETTER, acts.OUT_OF_SCOPE),
        *(acts.HELLO, acts.THANKS, acts.BYE, acts.RESTART, acts.REPEAT, acts.HELP, acts.START),
    )
}
# Each gives way to anything else that is said, and to those after it here.
_COURTESIES = (acts.HELLO, acts.THANKS, acts.BYE, acts.START, acts.HELP)
_TOPIC_SLOTS = {"price": "price_max", "stars": "stars", "city": "city"}
_DATE_SLOTS = {"arrival": "arrival", "departure": "departure", "last_night": "departure"}
_FIGURES = ("price_min", "price_max", "price_about")
_COUNTS = ("nights", "guests", "adults", "children", "rooms", "stars", *_FIGURES)


def interpret(
    text: str, units: Sequence[Unit], segments: Sequence[Segment], context: Context
) -> list[tuple[frozenset[Concept], float]]:
    """The sets of concepts that a reading may mean, with their shares."""
    segments = _join_quotes(segments)
    reading = _Reading(text, units, segments, context)
    concepts = [*reading.dates(), *reading.rooms()]
    concepts += [concept for segment in segments for concept in reading.concepts(segment)]
    for courtesy in _COURTESIES:
        if set(concepts) - {courtesy}:
            concepts = [concept for concept in concepts if concept != courtesy]
    if context.asks == "price_max" and any(c.slot in (*_FIGURES, "price_level") for c in concepts):
        concepts = [concept for concept in concepts if concept != acts.SKIP]  # "No idea, 90?"
    if {acts.CHEAPER, acts.BETTER}.intersection(concepts):
        concepts = [concept for concept in concepts if concept != acts.ANOTHER]
    if context.asks == "offer" and any(c.act in ("ask", "alternative", "problem") for c in concepts):
        concepts = [concept for concept in concepts if concept != acts.YES]  # "Lovely. Is there a pool?"
    # "Not 3 May, 3 May" cannot be meant, and comes from a misread denial.
    concepts = [c for c in concepts if c.act != "deny" or c._replace(act="inform") not in concepts]
    later = frozenset({_contest(concept): concept for concept in concepts}.values())
    earlier = frozenset({_contest(concept): concept for concept in reversed(concepts)}.values())
    return [(later, 1.0)] if later == earlier else [(later, LATER_SHARE), (earlier, 1 - LATER_SHARE)]


def _join_quotes(segments: Sequence[Segment]) -> list[Segment]:
    """The parts of one strange name or wish as one: "Saint-Jean-de-Monts", "an underwater casino"."""
    joined: list[Segment] = []
    for segment in segments:
        last = joined[-1] if joined else segment
        both = {last.concept, segment.concept}
        alike = both == {"unknown_city"} or ("unmet_wish" in both and both <= {"unmet_wish", "extra"})
        if joined and alike and last.act == segment.act and segment.start - last.end <= 3:
            joined[-1] = last._replace(end=segment.end)
        else:
            joined.append(segment)
    return joined


def _contest(concept: Concept) -> object:
    """Concepts for which this is equal cannot both hold."""
    if concept in (acts.YES, acts.NO):
        return "answer"
    return concept.slot if concept.act == "inform" else concept


class _Reading:
    def __init__(
        self, text: str, units: Sequence[Unit], segments: Sequence[Segment], context: Context
    ) -> None:
        self._text, self._units, self._segments, self._context = text, units, segments, context
        self._held = {
            slot: date.fromisoformat(str(context.goal[slot]))
            for slot in ("arrival", "departure")
            if slot in context.goal
        }

    def concepts(self, segment: Segment) -> Iterator[Concept]:
        name, act, value = segment.concept, segment.act, self._units[segment.start].value
        state = acts.deny if act == "deny" else acts.inform
        if name in _FIXED:
            yield _FIXED[name]
        elif name == "facility":
            yield {"inform": acts.inform, "withdraw": acts.withdraw, "ask": acts.ask}[act](value)
        elif name in ("extra", "unmet_wish"):
            if act != "withdraw":
                yield acts.ask("other") if act == "ask" else acts.problem("unmet_wish", self._quote(segment))
        elif name == "unknown_city" or (name == "city" and value is None):
            if act != "deny":
                yield acts.problem("unknown_city", self._quote(segment))
        elif name in ("city", "hotel"):
            yield acts.ask("city") if act == "ask" else state(name, value)
        elif name == "price_level":
            yield state(name, value)
        elif name in _COUNTS:
            yield state(name, ceil(value) if name in ("stars", "price_min") else int(value))
        elif name == "more_nights" and (nights := self._held_nights()):
            yield acts.inform("nights", nights + int(value))
        elif name == "price_total" and (nights := self._said_nights() or self._held_nights()):
            yield acts.inform("price_max", int(value / nights))
        elif act in ("ask", "any", "withdraw"):
            yield from self._topic(name.removeprefix("the_"), act)

    def _topic(self, topic: str, act: str) -> Iterator[Concept]:
        if act == "ask":
            yield acts.ask(topic)
        elif topic == "dates":
            yield from map(acts.withdraw, ("arrival", "departure", "nights"))
        elif topic in _TOPIC_SLOTS:
            yield (acts.no_preference if act == "any" else acts.withdraw)(_TOPIC_SLOTS[topic])
        elif act == "withdraw" and isinstance(wanted := self._context.goal.get("facilities"), list):
            yield from map(acts.withdraw, wanted)
        elif self._context.asks == "facilities":
            yield acts.SKIP

    def rooms(self) -> Iterator[Concept]:
        """Rooms of each type add up ("a double and two singles"), unless their number is said outright."""
        names = [segment.concept for segment in self._segments]
        typed = sum(int(self._units[s.start].value) for s in self._segments if s.concept == "rooms_of_a_type")
        typed += names.count("a_room_of_a_type")
        # "A room with a view" does not take back an earlier "three rooms".
        if "rooms" not in names and (typed or ("a_room" in names and "rooms" not in self._context.goal)):
            yield acts.inform("rooms", typed or 1)

    def dates(self) -> Iterator[Concept]:
        said = [segment for segment in self._segments if segment.concept in _DATE_SLOTS]
        wanted = {_DATE_SLOTS[segment.concept]: segment for segment in said if segment.act == "inform"}
        days = {segment: self._place(segment) for segment in said}
        if len(wanted) == 2:
            first, last = wanted["arrival"], wanted["departure"]
            opening, closing = self._units[first.start].value, self._units[last.start].value
            opening = opening if closing.month else self._in_held_month(opening)
            days[first], days[last] = place_stay(opening, closing, self._context.today)
        for segment, day in days.items():
            if day is not None:
                day += timedelta(segment.concept == "last_night" and day < date.max)
                yield (acts.deny if segment.act == "deny" else acts.inform)(_DATE_SLOTS[segment.concept], day)
            elif segment.act == "inform":
                yield acts.problem("impossible_date", self._quote(segment))

    def _place(self, segment: Segment) -> date | None:
        phrase = self._units[segment.start].value
        if segment.concept == "arrival":
            return place(self._in_held_month(phrase), self._context.today)
        return place(phrase, self._context.today, self._held.get("arrival"))

    def _in_held_month(self, phrase: DatePhrase) -> DatePhrase:
        """A correction such as "make it the 12th" stays in the month of the arrival that it corrects."""
        held = self._held.get("arrival")
        if held is None or phrase.day is None or phrase.month is not None or phrase.months_on is not None:
            return phrase
        moved = replace(phrase, month=held.month, year=held.year)
        day = place(moved, self._context.today)
        return moved if day and day >= self._context.today else phrase

    def _held_nights(self) -> int:
        return max(0, (self._held["departure"] - self._held["arrival"]).days) if len(self._held) == 2 else 0

    def _said_nights(self) -> int:
        days = {c.slot: date.fromisoformat(str(c.value)) for c in self.dates() if c.act == "inform"}
        if len(days) == 2:
            return max(0, (days["departure"] - days["arrival"]).days)
        return next((int(self._units[s.start].value) for s in self._segments if s.concept == "nights"), 0)

    def _quote(self, segment: Segment) -> str:
        words = self._text[self._units[segment.start].start : self._units[segment.end - 1].end]
        return " ".join(words.split())[:LONGEST_QUOTE]
