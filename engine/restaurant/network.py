"""The Dynamic Query Memory Network (Wu et al., eq. 1-6), run over whole dialogs at once.

The LSTM over the memories is causal, so one pass serves every decision of a dialog: each decision masks the
memories that come after it, and reads the LSTM's state at its own last memory.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch
from dqchat.engine.restaurant.layers.candidates import Candidates, Scores
from dqchat.engine.restaurant.layers.embedding import ContextReader, position_encode
from dqchat.engine.restaurant.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Output:
    """For a batch's R real decisions, in order."""

    scores: Scores
    attention: Sequence[Tensor] = ()  # for each hop, [B, D, M]


class Network(nn.Module):
    """What training and scoring ask of a model, built as `cls(architecture, vocabulary, hole_count)`."""

    title: ClassVar[str] = ""  # a built-in's name in tables
    recipe_changes: ClassVar[Mapping[str, Any]] = {}  # fields of `Recipe` that it needs set otherwise
    has_hops: ClassVar[bool] = True
    tracks_entities: ClassVar[bool] = False  # reads a tracked state instead of indexed placeholders

    def forward(self, batch: Batch, candidates: Candidates) -> Output:
        raise NotImplementedError


class DQMemNN(Network):
    title = "DQMemNN"

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, hole_count: int) -> None:
        super().__init__()
        dim, hops, channels = architecture.dim, architecture.hops, architecture.reader_channels
        # Adjacent sharing (§4.2): matrix 0 is B and A_1, matrix k is C_k and A_k+1.
        self.embeddings = nn.Parameter(0.1 * torch.randn(len(vocabulary), hops + 1, dim))
        self.lstms = nn.ModuleList(
            nn.LSTM(dim, dim, batch_first=True) for _ in range(1 if architecture.shared_lstm else hops)
        )
        for weights in self.lstms.parameters():
            nn.init.normal_(weights, std=0.1)
        self.reader = ContextReader(vocabulary, channels, (hops + 1) * dim) if channels else None
        # Sums alone cannot say that "any" is about whichever slot was asked for; one hidden layer can.
        self.head = _hidden_layer(dim) if channels else None
        self.pointer = nn.Parameter(0.02 * torch.randn(hole_count, dim + 1, channels)) if channels else None
        # The chat's one hole is for a row. Its networks of format 1 had one for each slot, and lack this.
        self.attentive = bool(channels) and hole_count == 1

    def forward(self, batch: Batch, candidates: Candidates) -> Output:
        gate, context, turns = self.reader(batch) if self.reader else (None, None, None)
        sentences = position_encode(self.embeddings, batch.sentences, gate)  # [S, K + 1, d]
        if turns is not None:
            sentences = sentences + turns.view_as(sentences)
        tables = sentences.unbind(1)
        cells = [F.embedding(batch.memories, table) for table in tables]  # K + 1 times [B, M, d]
        hidden = self._hidden_states(cells[1:])  # K times [B, M, d]
        readable = torch.arange(batch.memories.shape[1], device=sentences.device) < batch.visible[..., None]
        if self.attentive:  # the turn is also a memory, and would match itself best
            readable = readable & (batch.memories[:, None] != batch.queries[..., None])
        blocked = torch.where(readable, 0.0, -1e9)  # [B, D, M]
        has_memory = (batch.visible > 0)[..., None]
        last = (batch.visible - 1).clamp(min=0)[..., None].expand(-1, -1, sentences.shape[2])

        u = F.embedding(batch.queries, tables[0])  # [B, D, d]
        attention, read = [], torch.zeros_like(u)
        for hop, h in enumerate(hidden):
            m, c = cells[hop], cells[hop + 1]
            match = torch.baddbmm(blocked, u, m.transpose(1, 2))  # eq. 1
            if hop > 0:
                match = match + (hidden[hop - 1] * m).sum(2)[:, None]  # eq. 5-6: q_i = u + h_i
            attention.append(p := match.softmax(2))
            read = read + (o := p @ c)  # eq. 2
            u = u + has_memory * (o + h.gather(1, last))  # eq. 4

        state = u[batch.real]  # [R, d]
        if self.head:
            state = state + self.head(state)
        scores = candidates.score(state, self.embeddings[:, -1])  # eq. 3
        if self.attentive:  # a row is chosen by what attention read, since the LSTM could carry it unseen
            scores = replace(
                scores, fillers=candidates.score(read[batch.real], self.embeddings[:, -1]).fillers
            )
        if context is not None:
            scores = replace(scores, fillers=scores.fillers + self._point(batch, candidates, state, context))
        return Output(scores, attention)

    def _hidden_states(self, outputs: list[Tensor]) -> list[Tensor]:
        if len(self.lstms) == 1:
            return list(self.lstms[0](torch.cat(outputs))[0].chunk(len(outputs)))
        return [lstm(c)[0] for lstm, c in zip(self.lstms, outputs, strict=True)]

    def _point(self, batch: Batch, candidates: Candidates, state: Tensor, context: Tensor) -> Tensor:
        """[R, H, F]: what a filler gains from its context in the query, whatever its index."""
        assert self.pointer is not None
        filler = candidates.filler_of_word[batch.sentences.words[: context.shape[0]]]  # [n]
        mentions = (filler >= 0).nonzero().squeeze(1)
        rows, which = (batch.queries[batch.real][:, None] == batch.sentences.sentence[mentions]).nonzero().T
        wanted = torch.einsum("pd,hdc->phc", F.pad(state[rows], (0, 1), value=1.0), self.pointer)
        gain = (wanted * context[mentions[which], None]).sum(2)  # [P, H]
        bonus = state.new_zeros(len(state), len(candidates.fillers), len(candidates.holes))
        return bonus.index_put((rows, filler[mentions[which]]), gain, accumulate=True).transpose(1, 2)


def _hidden_layer(dim: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, 4 * dim), nn.ReLU(), nn.Linear(4 * dim, dim))
