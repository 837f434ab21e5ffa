"""Scoring the hotel agent on the hotel utterances of NLU++ (Casanueva et al., PolyAI)."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from dqchat.engine.experiments.scores import Score
from dqchat.engine.media.agent import load_media
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

TODAY = date(2022, 3, 15)  # The day from which the corpus counts.
STUDIED, SCORED = range(5), range(5, 10)
KEYS = ("arrival", "departure", "guests", "rooms")


class Case(NamedTuple):
    text: str
    expected: dict[str, str | int]
    labelled: set[str]  # keys that the labels speak of, scored or not
    loose: set[str | int]  # dates and numbers that are labelled with no role


def score_nlupp(folder: Path, folds: Sequence[int] = SCORED, reader: str = "judge") -> list[Score]:
    """Each utterance opens a dialog, and the likeliest goal is compared with its labels.

    The baseline is the same agent with the reader of exact words.
    """
    cases = [case for fold in folds for case in read_cases(folder / f"fold{fold}.json")]
    counts = Counter(key for case in cases for key in case.expected)
    (hits, invented), (baseline, _) = _tally(cases, reader), _tally(cases, "exact")
    return [
        Score("nlupp-hotels", hits.total(), counts.total(), baseline.total(), invented.total()),
        *(Score(f"nlupp-hotels/{key}", hits[key], counts[key], baseline[key], invented[key]) for key in KEYS),
    ]


def _tally(cases: Sequence[Case], reader: str) -> tuple[Counter[str], Counter[str]]:
    """By key, the values that were right and those that were invented."""
    agent = load_media(today=TODAY, reader=reader)
    hits, invented = Counter[str](), Counter[str]()
    for case in cases:
        agent.reset()
        goal = agent.respond(case.text).trace.belief[0].goal
        for key in KEYS:
            if key in case.expected:
                hits[key] += goal.get(key) == case.expected[key]
            elif key in goal and key not in case.labelled and goal[key] not in case.loose:
                invented[key] += 1
    return hits, invented


def read_cases(path: Path) -> Iterator[Case]:
    try:
        for entry in json.loads(read_text(path)):
            slots = {name: slot.get("value") for name, slot in entry.get("slots", {}).items()}
            yield _case(entry["text"].strip(), slots)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error.msg}", path, error.lineno) from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"this is not a fold of NLU++ ({error!r})", path) from None


def _case(text: str, slots: Mapping[str, Any]) -> Case:
    days = {
        name: date(value["year"], value["month"], value["day"])
        for name in ("date_from", "date_to", "date")
        if (value := slots.get(name))
    }
    arrival, departure = days.get("date_from"), days.get("date_to")
    expected: dict[str, str | int] = {}
    if arrival and arrival >= TODAY:
        expected["arrival"] = arrival.isoformat()
    if departure and departure >= TODAY and (arrival is None or departure > arrival):
        expected["departure"] = departure.isoformat()
    if guests := slots.get("people") or (slots.get("adults") or 0) + (slots.get("kids") or 0):
        expected["guests"] = guests
    if slots.get("rooms"):
        expected["rooms"] = slots["rooms"]
    labelled = {key for key, day in (("arrival", arrival), ("departure", departure)) if day}
    if "date_period" in slots:  # A length of stay implies the other end of it.
        labelled |= {"arrival", "departure"} if days else set()
    loose = {days["date"].isoformat()} if "date" in days else set()
    return Case(text, expected, labelled, loose | {slots.get("number") or 0})
