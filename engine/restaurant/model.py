"""A network with its words and candidates: what decides, in the chat and in batch scoring alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import torch

from dqchat.engine.restaurant.baselines.memnn import GatedMemNN, MemNN
from dqchat.engine.restaurant.baselines.qrn import QRN
from dqchat.engine.restaurant.episodes import Choice, Decision, Episode, Template
from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch, by_length
from dqchat.engine.restaurant.layers.candidates import Candidates, Scores
from dqchat.engine.restaurant.network import DQMemNN, Network
from dqchat.engine.restaurant.trace import Step
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.kb.errors import InputError

CPU = torch.device("cpu")
RANKING_LENGTH = 5
NETWORKS: dict[str, Callable[[Architecture, Vocabulary, int], Network]] = {
    "dqmemnn": DQMemNN,
    "memnn": MemNN,
    "gmemnn": GatedMemNN,
    "qrn": QRN,
}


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
    ) -> None:
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.holes = holes
        self.device = device
        self.network = NETWORKS[architecture.model](architecture, vocabulary, len(holes)).to(device).eval()
        self.candidates = Candidates(templates, holes, vocabulary, device)

    def scores(self, episodes: Sequence[Episode], *, fillable_only: bool) -> tuple[Scores, list[Decision]]:
        """The scores of all the episodes' decisions, in order."""
        scores = self.network(Batch.of(episodes, self.vocabulary, self.device), self.candidates).scores
        decisions = [decision for episode in episodes for decision in episode.decisions]
        return self.candidates.fillable(scores, decisions) if fillable_only else scores, decisions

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
    def explain(
        self, episode: Episode, decision: Decision, *, fillable_only: bool = True
    ) -> tuple[Choice, Step]:
        """One decision, with the attention and the ranking behind it."""
        memories = episode.memories[: decision.visible]
        batch = Batch.of(
            [Episode(memories, [decision], episode.table, episode.replies)], self.vocabulary, self.device
        )
        output = self.network(batch, self.candidates)
        ranking = self.candidates.ranking(
            self.candidates.fillable(output.scores, [decision]) if fillable_only else output.scores,
            0,
            RANKING_LENGTH,
        )
        choice, probability = ranking[0]
        return choice, Step(
            template=str(choice),
            probability=probability,
            memories=tuple(" ".join(memory) for memory in memories),
            attention=tuple(tuple(hop[0, 0, : len(memories)].tolist()) for hop in output.attention),
            ranking=tuple((str(candidate), share) for candidate, share in ranking),
        )
