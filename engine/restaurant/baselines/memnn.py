"""The end-to-end memory network as Bordes et al. use it for dialog, and Perez and Liu's gated one."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch
from dqchat.engine.restaurant.layers.candidates import Candidates
from dqchat.engine.restaurant.layers.embedding import position_encode
from dqchat.engine.restaurant.network import Network, Output
from dqchat.engine.restaurant.vocabulary import Vocabulary

TIME_FEATURES = 1_000  # older memories share the last


class MemNN(Network):
    """Eq. 1-3. Each memory has two more features: who said it, and how many memories ago."""

    title = "MemNN"

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, hole_count: int) -> None:
        super().__init__()
        matrices, dim = architecture.hops + 1, architecture.dim
        # Adjacent sharing, as in DQMemNN.
        self.embeddings = nn.Parameter(0.1 * torch.randn(len(vocabulary), matrices, dim))
        self.speakers = nn.Parameter(0.1 * torch.randn(2, matrices, dim))
        self.times = nn.Parameter(torch.zeros(TIME_FEATURES, matrices, dim))

    def forward(self, batch: Batch, candidates: Candidates) -> Output:
        sentences = position_encode(self.embeddings, batch.sentences)  # [S, K + 1, d]
        slots = torch.arange(batch.memories.shape[1], device=sentences.device)
        speakers = torch.zeros_like(batch.memories)  # [B, M]
        for row, episode in enumerate(batch.episodes):
            speakers[row, [slot for slot in episode.replies if slot < len(episode.memories)]] = 1
        tables = sentences.unbind(1)
        cells = [
            F.embedding(batch.memories, table) + F.embedding(speakers, speaker)
            for table, speaker in zip(tables, self.speakers.unbind(1), strict=True)
        ]  # K + 1 times [B, M, d]
        # A memory's age differs between decisions, so its time feature is kept apart from its cell.
        times = self.times[: len(slots)].unbind(1)  # K + 1 times [T, d]
        ages = batch.visible[..., None] - 1 - slots  # [B, D, M]
        blocked = torch.where(ages >= 0, 0.0, -1e9)
        ages = ages.clamp(0, len(times[0]) - 1)
        has_memory = (batch.visible > 0)[..., None]

        u = F.embedding(batch.queries, tables[0])  # [B, D, d]
        attention = []
        for hop in range(len(cells) - 1):
            by_age = u @ times[hop].T  # [B, D, T]
            p = (torch.baddbmm(blocked, u, cells[hop].transpose(1, 2)) + by_age.gather(2, ages)).softmax(2)
            o = p @ cells[hop + 1] + torch.zeros_like(by_age).scatter_add(2, ages, p) @ times[hop + 1]
            u = self._next_query(hop, u, has_memory * o)
            attention.append(p)
        return Output(candidates.score(u[batch.real], self.embeddings[:, -1]), attention)

    def _next_query(self, hop: int, u: Tensor, o: Tensor) -> Tensor:
        return u + o


class GatedMemNN(MemNN):
    """A highway gate for each hop decides how much of what was read replaces the query."""

    title = "GMemNN"

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, hole_count: int) -> None:
        super().__init__(architecture, vocabulary, hole_count)
        dim = architecture.dim
        self.gates = nn.ModuleList(nn.Linear(dim, dim) for _ in range(architecture.hops))

    def _next_query(self, hop: int, u: Tensor, o: Tensor) -> Tensor:
        return torch.lerp(u, o, torch.sigmoid(self.gates[hop](u)))
