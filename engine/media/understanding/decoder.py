"""Beam search through both steps, summed over all the readings that give the same graph."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dqchat.engine.media.acts import Context, utterance
from dqchat.engine.media.frames import Concept, Frame
from dqchat.engine.media.understanding.concepts import ACTS, OUTSIDE, TAGS, VALUED, Segment, acts_for
from dqchat.engine.media.understanding.features import Turn, of_history
from dqchat.engine.media.understanding.meaning import interpret
from dqchat.engine.media.understanding.model import Model, allowed_acts, allowed_tags
from dqchat.engine.media.understanding.units import UnitReader

BEAM = 8
N_BEST = 5
MOST_TEXTS = 30
NEGLIGIBLE = 0.002


class Reading(NamedTuple):
    probability: float
    segments: tuple[Segment, ...]


class Understanding:
    def __init__(self, model: Model, cities: Sequence[str], hotels: Sequence[str]) -> None:
        self._model = model
        self._reader = UnitReader(model.language, model.vocabulary, cities, hotels)
        self._history = cache(lambda tag, valued: model.tagger.embed(of_history(tag, valued)))
        self._reader.read("warm up the word lists: xqzt")

    def understand(self, texts: Sequence[tuple[str, float]], context: Context) -> list[tuple[Frame, float]]:
        """The likeliest graphs, with P(graph) = Σ P(text) P(tags | text) P(acts | tags)."""
        totals: dict[frozenset[Concept], float] = defaultdict(float)
        for text, weight in sorted(texts, key=lambda entry: -entry[1])[:MOST_TEXTS]:
            turn = Turn(self._reader.read(text), context.asks, context.confirming)
            for tagged in self.tag(turn):
                for composed in self.compose(turn, tagged.segments):
                    for concepts, share in interpret(text, turn.units, composed.segments, context):
                        totals[concepts] += weight * tagged.probability * composed.probability * share
        ranked = sorted(totals.items(), key=lambda entry: -entry[1])[:N_BEST]
        floor = NEGLIGIBLE * ranked[0][1] if ranked else 0.0
        return [(utterance(*concepts), min(p, 1.0)) for concepts, p in ranked if p > floor]

    def tag(self, turn: Turn) -> list[Reading]:
        """Step 1: a maximum-entropy Markov model over concept tags."""
        tagger = self._model.tagger
        beam = [Reading(1.0, ())]
        for i, unit in enumerate(turn.units):
            histories = [_history(reading.segments, i) for reading in beam]
            hidden = tagger.embed(turn.of_unit(i)) + np.array([self._history(*past) for past in histories])
            chances = tagger.probabilities(hidden, allowed_tags(unit.kind))
            chances *= np.array([[reading.probability] for reading in beam], dtype=np.float32)
            merged: dict[Hashable, Reading] = {}
            for row, column in zip(*np.nonzero(chances > NEGLIGIBLE / 4 * chances.max()), strict=True):
                reading = Reading(float(chances[row, column]), _extend(beam[row].segments, i, TAGS[column]))
                key = (column, _gist(reading.segments))
                if twin := merged.get(key):
                    reading = max(twin, reading)._replace(probability=twin.probability + reading.probability)
                merged[key] = reading
            beam = _prune(list(merged.values()))
        return beam

    def compose(self, turn: Turn, segments: Sequence[Segment]) -> list[Reading]:
        """Step 2: each concept gets the act under which it enters the graph, given the act before."""
        composer = self._model.composer
        beam = [Reading(1.0, ())]
        for segment in segments:
            grown = []
            for probability, done in beam:
                choices = {acts_for(segment.concept)[0]: 1.0}
                if len(acts_for(segment.concept)) > 1:
                    hidden = composer.embed(turn.of_segment(segment, done[-1] if done else None))
                    chances = composer.probabilities(hidden, allowed_acts(segment.concept))
                    choices = dict(zip(ACTS, chances.tolist(), strict=True))
                grown += [
                    Reading(probability * chance, (*done, segment._replace(act=act)))
                    for act, chance in choices.items()
                    if chance > NEGLIGIBLE
                ]
            beam = _prune(grown)
        return beam


def _history(segments: Sequence[Segment], position: int) -> tuple[str, str]:
    previous = segments[-1].concept if segments and segments[-1].end == position else OUTSIDE
    return previous, next((s.concept for s in reversed(segments) if s.concept in VALUED), OUTSIDE)


def _extend(segments: tuple[Segment, ...], position: int, tag: str) -> tuple[Segment, ...]:
    if tag == OUTSIDE:
        return segments
    if tag not in VALUED and segments and segments[-1].end == position and segments[-1].concept == tag:
        return (*segments[:-1], segments[-1]._replace(end=position + 1))
    return (*segments, Segment(position, position + 1, tag))


def _gist(segments: Sequence[Segment]) -> Hashable:
    """Taggings that differ only in where a phrase starts and ends share one place in the beam."""
    return frozenset([segment if segment.concept in VALUED else segment.concept for segment in segments])


def _prune(readings: list[Reading]) -> list[Reading]:
    kept = sorted(readings, reverse=True)[:BEAM]
    total = sum(reading.probability for reading in kept)
    return [Reading(probability / total, segments) for probability, segments in kept]
