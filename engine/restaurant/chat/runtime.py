"""A trained chat network, run from its ONNX graph so that a chat starts without torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dqchat.engine.restaurant.chat.templates import gated
from dqchat.engine.restaurant.entities import Sentence
from dqchat.engine.restaurant.episodes import Choice, Decision
from dqchat.engine.restaurant.header import GRAPH, INPUTS, read_checkpoint
from dqchat.engine.restaurant.trace import RANKING_LENGTH, Step
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.engine.storage import open_session
from dqchat.kb.errors import InputError


class ChatNetwork:
    """It holds no dialog state, and threads may share it."""

    def __init__(self, path: Path) -> None:
        header, arrays = read_checkpoint(path)
        self.card, self.templates = header.card, list(map(gated, header.templates or ()))
        self.vocabulary = Vocabulary(header.words)
        self._holes = list(header.holes)
        self._fillers = list(dict.fromkeys(filler for options in header.holes.values() for filler in options))
        graph = arrays.pop(GRAPH).tobytes() if GRAPH in arrays else _exported(path)
        arrays["reader.index_free"] = np.array(self.vocabulary.index_free())
        try:
            self._session = open_session(graph)
            names = (given.name for given in self._session.get_inputs() if given.name not in INPUTS)
            self._weights = {name: arrays[name.removeprefix("network.")] for name in names}
            self.weigh([("",)], [0], Decision(("",), 1, frozenset()))
        except Exception:  # the runtime's errors have no base of their own
            raise InputError(
                "this checkpoint is damaged: its weights do not fit its settings", path
            ) from None

    def weigh(
        self, memories: Sequence[Sentence], turns: Sequence[int], decision: Decision
    ) -> tuple[list[tuple[Choice, float]], Step]:
        """Every fillable candidate with its probability, best first. `turns` are the user's memories."""
        read = dict.fromkeys([decision.query, *(memories[turn] for turn in turns)])
        numbers = {sentence: number for number, sentence in enumerate(read | dict.fromkeys(memories))}
        places = np.array([[numbers[memory] for memory in memories]])
        arrays = (*self.vocabulary.lay_out(list(numbers)), places, np.array(len(read)))
        outputs = self._session.run(None, self._weights | dict(zip(INPUTS, arrays, strict=True)))
        templates, fillers, attention = (output.tolist() for output in outputs)
        scored = sorted(self._candidates(templates, fillers, decision.at_hand), key=lambda pair: -pair[1])
        weights = np.exp([score - scored[0][1] for _, score in scored])
        ranking = [
            (choice, float(share)) for (choice, _), share in zip(scored, weights / weights.sum(), strict=True)
        ]
        return ranking, Step(
            template=str(ranking[0][0]),
            probability=ranking[0][1],
            memories=tuple(map(self.vocabulary.as_seen, memories)),
            attention=tuple(map(tuple, attention)),
            ranking=tuple((str(choice), share) for choice, share in ranking[:RANKING_LENGTH]),
        )

    def _candidates(
        self, templates: list[float], fillers: list[list[float]], at_hand: frozenset[str]
    ) -> Iterator[tuple[Choice, float]]:
        """A candidate's score is its template's and its filler's. Only format 1 has more holes, for notes."""
        for template, score in zip(self.templates, templates, strict=True):
            if template.needs <= at_hand and not template.holes:
                yield Choice(template), score
            elif template.needs <= at_hand and len(template.holes) == 1:
                gains = zip(self._fillers, fillers[self._holes.index(template.holes[0])], strict=True)
                yield from (
                    (Choice(template, (name,)), score + gain) for name, gain in gains if name in at_hand
                )


def _exported(path: Path) -> bytes:
    """The graph of a format-1 checkpoint, which holds none."""
    from dqchat.engine.restaurant.chat.learning.export import graph_of
    from dqchat.engine.restaurant.checkpoints import load_checkpoint

    return graph_of(load_checkpoint(path).model())
