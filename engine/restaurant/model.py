"""A network with its words and candidates: what decides, in the chat and in batch scoring alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from dqchat.engine.registry import Plugin, Registry
from dqchat.engine.restaurant.episodes import Choice, Decision, Episode, Template
from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch, by_length
from dqchat.engine.restaurant.layers.candidates import Candidates, Scores
from dqchat.engine.restaurant.network import Network, Output
from dqchat.engine.restaurant.trace import RANKING_LENGTH, Step
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.kb.errors import InputError

CPU = torch.device("cpu")

Replier = Callable[[list[str], list[str]], str]  # the history and the candidates, as plain text
ResponseModel = type[Network] | Replier
MODELS: Registry[ResponseModel] = Registry(
    "model",
    {
        "dqmemnn": "dqchat.engine.restaurant.network:DQMemNN",
        "memnn": "dqchat.engine.restaurant.baselines.memnn:MemNN",
        "gmemnn": "dqchat.engine.restaurant.baselines.memnn:GatedMemNN",
        "qrn": "dqchat.engine.restaurant.baselines.qrn:QRN",
        "hcn": "dqchat.engine.restaurant.baselines.hcn:HCN",
    },
    saved="a checkpoint, a file of predictions",
)


def network_of(plugin: Plugin[Any]) -> type[Network] | None:
    """The model's class, if it is a network."""
    model = plugin.load()
    return model if isinstance(model, type) and issubclass(model, Network) else None


def use_one_thread() -> None:
    """Networks this small run no faster on several threads, and on one their results are repeatable."""
    torch.set_num_threads(1)


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts when built without CUDA
        raise InputError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return device


class Model:
    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        templates: Sequence[Template],
        holes: Mapping[str, Sequence[str]],
        device: torch.device = CPU,
        plugin: Plugin[Any] | None = None,
    ) -> None:
        """A network that is not built in has to be given as `plugin`."""
        self._plugin = plugin or MODELS.builtin(architecture.model)
        network = network_of(self._plugin)
        if network is None:
            raise InputError(f"{self._plugin.name} is not a subclass of Network, so it has no weights")
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.holes = holes
        self.device = device
        with self._plugin.blamed():
            self.network = network(architecture, vocabulary, len(holes)).to(device).eval()
        self.candidates = Candidates(templates, holes, vocabulary, device)

    def scores(self, episodes: Sequence[Episode], *, fillable_only: bool) -> tuple[Scores, list[Decision]]:
        """The scores of all the episodes' decisions, in order."""
        output, decisions = self._run(episodes, fillable_only)
        return output.scores, decisions

    def _run(self, episodes: Sequence[Episode], fillable_only: bool) -> tuple[Output, list[Decision]]:
        decisions = [decision for episode in episodes for decision in episode.decisions]
        with self._plugin.blamed():
            output = self.network(Batch.of(episodes, self.vocabulary, self.device), self.candidates)
            if fillable_only:
                output = Output(self.candidates.fillable(output.scores, decisions), output.attention)
        return output, decisions

    @torch.inference_mode()
    def decide(
        self, episodes: Sequence[Episode], *, fillable_only: bool = True
    ) -> Iterator[tuple[int, list[Choice]]]:
        """Each episode's number with its choices, shortest episodes first."""
        for group in by_length(episodes, size=128):
            batch = [episodes[number] for number in group]
            if not any(episode.decisions for episode in batch):
                continue
            choices = iter(self.candidates.best(self.scores(batch, fillable_only=fillable_only)[0]))
            for number in group:
                yield number, [next(choices) for _ in episodes[number].decisions]

    @torch.inference_mode()
    def weigh(
        self, episodes: Sequence[Episode], *, fillable_only: bool = True
    ) -> Iterator[tuple[int, list[float], list[NDArray[Any]]]]:
        """Each episode's number, the probabilities of its choices, and each hop's attention [D, M]."""
        for group in by_length(episodes, size=128):
            output, _ = self._run([episodes[number] for number in group], fillable_only)
            probabilities = iter(self.candidates.best_probabilities(output.scores).tolist())
            for row, number in enumerate(group):
                own = [next(probabilities) for _ in episodes[number].decisions]
                yield number, own, [hop[row].cpu().numpy() for hop in output.attention]

    @torch.inference_mode()
    def explain(
        self, episode: Episode, decision: Decision, *, fillable_only: bool = True
    ) -> tuple[Choice, Step]:
        """One decision, with the attention and the ranking behind it."""
        memories = episode.memories[: decision.visible]
        # The context reader reads a memory only as some decision's query.
        earlier = episode.decisions if self.architecture.reader_channels else []
        decisions = [decision, *(other for other in earlier if other.visible < decision.visible)]
        output, _ = self._run([Episode(memories, decisions, episode.table, episode.replies)], fillable_only)
        ranking = self.candidates.ranking(output.scores, 0, RANKING_LENGTH)
        choice, probability = ranking[0]
        return choice, Step(
            template=str(choice),
            probability=probability,
            memories=tuple(map(self.vocabulary.as_seen, memories)),
            attention=tuple(tuple(hop[0, 0, : len(memories)].tolist()) for hop in output.attention),
            ranking=tuple((str(candidate), share) for candidate, share in ranking),
        )
