"""The restaurant agent on real typed turns: CamRest676 (Wen et al.), in ConvLab-3's format."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import Path

import msgspec

from dqchat.engine.dialog.bookings import LiveDesk
from dqchat.engine.dialog.watching import Watched
from dqchat.engine.experiments.scores import Score
from dqchat.engine.restaurant.agent import DomainAgent
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT
from dqchat.engine.restaurant.chat.learning.teaching import Teacher
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.engine.understanding.reading import Role
from dqchat.kb.domain import RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text
from dqchat.kb.loading import catalog_of
from dqchat.kb.search import Catalog
from dqchat.kb.table import Table

_COLUMNS = {"name": "name", "cuisine": "food", "location": "area", "price": "pricerange"}
_COLUMNS |= {key: key for key in ("phone", "address", "postcode")}
_SLOTS = {"cuisine": "food", "location": "area", "price": "price range"}
_MOST_QUESTIONS = 6
OPENING, LACKING, LATER = "camrest opening", "camrest lacking cuisine", "camrest later turns"
Query = Mapping[str, object]


class _Turn(msgspec.Struct):
    speaker: str
    utterance: str
    state: dict[str, dict[str, str]] = {}

    @property
    def query(self) -> dict[str, str | None]:
        state = self.state.get("restaurant", {})
        return {
            key: None if state.get(s) in (None, "", "dontcare") else state[s] for key, s in _SLOTS.items()
        }


class _Dialog(msgspec.Struct):
    data_split: str
    turns: list[_Turn]


@dataclass(frozen=True, slots=True)
class Case:
    kind: str
    text: str
    label: Query
    right: bool
    baseline_right: bool


def score_camrest(folder: Path, split: str = "validation") -> list[Score]:
    cases = list(camrest_cases(folder, split))
    groups = {kind: [case for case in cases if case.kind == kind] for kind in (OPENING, LACKING, LATER)}
    return [
        Score(kind, sum(c.right for c in group), len(group), sum(c.baseline_right for c in group))
        for kind, group in groups.items()
    ]


def camrest_cases(folder: Path, split: str, checkpoint: Path = CHAT_CHECKPOINT) -> Iterator[Case]:
    path = folder / "CamRestDB.json"
    try:
        rows = msgspec.json.decode(read_text(path), type=list[dict[str, object]])
        dialogs = msgspec.json.decode(read_text(path := folder / "dialogues.json"), type=list[_Dialog])
    except msgspec.DecodeError as error:
        raise InputError(f"this is not CamRest676's file: {error}", path) from None
    cells = [[str(row.get(column, "")) for column in _COLUMNS.values()] for row in rows]
    catalog = catalog_of(Table(path, tuple(_COLUMNS), range(len(rows)), cells), load_domain_file(RESTAURANT))
    with tempfile.TemporaryDirectory() as nothing_taught:
        teacher = Teacher(checkpoint, "builtin", catalog, Path(nothing_taught))
        agent = DomainAgent(Watched(lambda: (teacher, teacher.manager()), ()), date.today(), LiveDesk())
    baseline = _LastValueWins(catalog)
    for dialog in dialogs:
        turns = [turn for turn in dialog.turns if turn.speaker == "user"]
        if dialog.data_split == split and turns:
            yield _opening(agent, baseline, turns[0])
            yield from (
                _later(agent, baseline, now) for last, now in pairwise(turns) if last.query == now.query
            )


class _LastValueWins:
    """The rule to beat: each slot takes the last of its values in the text, by the agent's own synonyms."""

    def __init__(self, catalog: Catalog) -> None:
        self._meanings: dict[str, dict[str, str]] = {}
        for key in _SLOTS:
            slot, held = catalog.domain.search[key], list(map(str, catalog.values(key)))
            known = {value: value for value in (*held, *map(str.lower, slot.others))}
            groups = ((group, [word for word in (*held, *known) if word in group]) for group in slot.synonyms)
            synonyms = {word: values[0] for group, values in groups if values for word in group}
            self._meanings[key] = known | synonyms | {value: value for value in held}

    def update(self, query: Query, text: str) -> Query:
        updated = {}
        for key, meanings in self._meanings.items():
            phrases = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
            found = re.findall(rf"\b(?:{phrases})\b", text.lower())
            updated[key] = meanings[found[-1]] if found else query.get(key)
        return updated


def _converse(agent: DomainAgent, text: str) -> list[MemoryTrace]:
    """Send an opening turn, then answer each question with "any", or "two" for the party."""
    agent.reset()
    traces = [agent.respond(text).trace]
    while traces[-1].asks in agent.catalog.domain.search and len(traces) <= _MOST_QUESTIONS:
        traces.append(agent.respond("two" if traces[-1].asks == "party" else "any").trace)
    return traces


def _opening(agent: DomainAgent, baseline: _LastValueWins, turn: _Turn) -> Case:
    label, cuisines = turn.query, agent.catalog.values("cuisine")
    traces, guess = _converse(agent, turn.utterance), baseline.update({}, turn.utterance)
    if label["cuisine"] is None or label["cuisine"] in cuisines:
        query = traces[-1].query or {}
        right = bool(query) and all(query[key] == value for key, value in label.items())
        return Case(OPENING, turn.utterance, label, right, guess == label)
    lacking = traces[-1].outcome.readings[0].having(Role.LACKING)
    told = traces[-1].steps[-1].template == "lacks" and any(
        mention.column == "cuisine" for mention in lacking
    )
    right = told and not any(trace.offer for trace in traces)
    return Case(LACKING, turn.utterance, label, right, guess["cuisine"] not in (None, *cuisines))


def _later(agent: DomainAgent, baseline: _LastValueWins, turn: _Turn) -> Case:
    """Bring the agent to the labelled query, and see whether the turn then moves it."""
    label = turn.query
    forms = {"cuisine": "{} food", "location": "in the {}", "price": "{}"}
    wishes = ", ".join(forms[key].format(value) for key, value in label.items() if value)
    before = _converse(agent, wishes or "a restaurant")[-1].understood
    after = agent.respond(turn.utterance).trace.understood
    # An unasked slot and one with no preference make the same query.
    kept = all(
        before[key] == after[key] or (before[key], after[key]) == ("?", "any") for key in (*_SLOTS, "party")
    )
    return Case(LATER, turn.utterance, label, kept, baseline.update(label, turn.utterance) == label)
