"""Response models that are not networks: a function of the plain text, and a file of predictions."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from dqchat.engine.language.values import ValueIndex
from dqchat.engine.registry import Plugin
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer, Utterance
from dqchat.engine.restaurant.babi.dialogs import Fact
from dqchat.engine.restaurant.entities import Entity, Pieces
from dqchat.engine.restaurant.episodes import Choice, Decision, Episode, Template
from dqchat.engine.restaurant.trace import Step
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text

PREDICTION_SUFFIXES = (".jsonl", ".txt")


class Verbatim(Delexicalizer):
    """Makes episodes in which each line is one word: its text as the file has it."""

    def __init__(self) -> None:
        super().__init__({}, [])

    def fact_pieces(self, fact: Fact) -> Pieces:
        return (" ".join(fact),)

    def read(self, text: str, own: ValueIndex[Entity] | None = None) -> Utterance:
        return Utterance((text,), Template.fixed(text), ())


@dataclass(frozen=True, slots=True)
class FunctionModel:
    plugin: Plugin[Any]
    candidates: Sequence[str]

    def __post_init__(self) -> None:
        if not callable(function := self.plugin.load()) or isinstance(function, type):
            raise InputError(
                f"{self.plugin.name} is not a function of (history, candidates), nor a subclass of Network"
            )

    def decide(
        self, episodes: Sequence[Episode], *, fillable_only: bool = True
    ) -> Iterator[tuple[int, list[Choice]]]:
        for number, episode in enumerate(episodes):
            yield number, [self._choose(episode, decision) for decision in episode.decisions]

    def explain(self, episode: Episode, decision: Decision) -> tuple[Choice, Step]:
        choice = self._choose(episode, decision)
        return choice, plain_step(episode, decision, choice)

    def _choose(self, episode: Episode, decision: Decision) -> Choice:
        history = [line for (line,) in (*episode.memories[: decision.visible], decision.query)]
        with self.plugin.blamed():
            reply = self.plugin.load()(history, list(self.candidates))
        if not isinstance(reply, str):
            raise InputError(f"{self.plugin.name} must return the reply's text, and returned {reply!r:.60}")
        return Choice(Template.fixed(reply.strip()))


def plain_step(episode: Episode, decision: Decision, choice: Choice) -> Step:
    """All there is to show of a model that gives only its reply."""
    history = tuple(line for (line,) in episode.memories[: decision.visible])
    return Step(str(choice), 1.0, history, (), ((str(choice), 1.0),))


class _Line(msgspec.Struct):
    said: str | None = None
    dialog: int | None = None
    response: int | None = None
    kind: str = ""
    task: int | None = None
    oov: bool | None = None


@dataclass(frozen=True, slots=True)
class Predictions:
    path: Path
    lines: Sequence[_Line]
    header: _Line  # what an export says that it is for

    def require_split(self, task: int, oov: bool) -> None:
        if self.header.task not in (None, task) or self.header.oov not in (None, oov):
            cause = f"these predictions are for --task {self.header.task}{' --oov' * bool(self.header.oov)}"
            raise InputError(cause, self.path)

    def decide(
        self, episodes: Sequence[Episode], *, fillable_only: bool = True
    ) -> Iterator[tuple[int, list[Choice]]]:
        places = [
            (d, r) for d, episode in enumerate(episodes, 1) for r in range(1, len(episode.decisions) + 1)
        ]
        if len(self.lines) != len(places):
            cause = f"it has {len(self.lines):,} predictions, and the split has {len(places):,} responses"
            raise InputError(cause, self.path)
        said = {
            place if line.dialog is None or line.response is None else (line.dialog, line.response): line.said
            or ""
            for line, place in zip(self.lines, places, strict=True)
        }
        if missing := next((place for place in places if place not in said), None):
            raise InputError("it lacks dialog {}, response {}; both count from 1".format(*missing), self.path)
        for number, episode in enumerate(episodes):
            yield (
                number,
                [Choice(Template.fixed(said[number + 1, r + 1])) for r in range(len(episode.decisions))],
            )


def read_predictions(path: Path) -> Plugin[Any]:
    """A reply a line, or JSON Lines as `export_predictions` writes them, of which only `said` is needed."""
    text = read_text(path)
    header, lines = _Line(), []
    for number, raw in enumerate(text.rstrip().split("\n"), start=1):
        if path.suffix.lower() == ".txt":
            lines.append(_Line(raw.strip()))
        elif raw.strip():
            try:
                line = msgspec.json.decode(raw, type=_Line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"this is not a prediction: {error}", path, number) from None
            if line.kind == "predictions":
                header = line
            elif line.said is None:
                raise InputError('a prediction needs its reply under "said"', path, number)
            else:
                lines.append(line)
    return Plugin(
        str(path), Predictions(path, lines, header), version=hashlib.sha256(text.encode()).hexdigest()
    )
