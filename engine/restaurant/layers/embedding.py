"""Sentences as vectors: the paper's position encoding, and our context reader for the chat."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dqchat.engine.restaurant.layers.batches import Bags, Batch
from dqchat.engine.restaurant.vocabulary import Vocabulary


def position_encode(table: Tensor, bags: Bags, gate: Tensor | None = None) -> Tensor:
    """Sum each sentence's words under Sukhbaatar et al.'s weights l_kj = (1 - j/J) - (k/d)(1 - 2j/J).

    `table` is [V, ..., d], so that several matrices are read in one pass. The result is [S, ..., d].
    """
    dim = table.shape[-1]
    k = torch.arange(1, dim + 1, device=table.device) / dim
    constant, slope = 1 - bags.position, 2 * bags.position - 1  # [N] each
    if gate is not None:
        constant, slope = constant * gate, slope * gate
    # Two weighted bags, so that no [N, d] tensor is ever made.
    first, second = (
        F.embedding_bag(bags.words, table.flatten(1), bags.starts, mode="sum", per_sample_weights=weights)
        for weights in (constant, slope)
    )
    return first.view(-1, *table.shape[1:]) + k * second.view(-1, *table.shape[1:])


class ContextReader(nn.Module):
    """Convolutions over the user's index-free words, so that "not [CUI-1]" differs from "[CUI-1]".

    It gives each word a gate and a context, and each turn the strongest of its words' contexts.
    """

    WIDTH = 5
    WORD_DROPOUT = 0.06
    FEATURE_DROPOUT = 0.1
    index_free: Tensor
    droppable: Tensor

    def __init__(self, vocabulary: Vocabulary, channels: int, out: int) -> None:
        super().__init__()
        self.register_buffer("index_free", torch.tensor(vocabulary.index_free()), persistent=False)
        plain_words = torch.tensor([word[0].isalpha() for word in vocabulary.words])
        self.register_buffer("droppable", plain_words, persistent=False)
        self.words = nn.Embedding(len(vocabulary), channels // 2)
        nn.init.normal_(self.words.weight, std=0.3)
        self.first = nn.Linear(self.WIDTH * (channels // 2), channels)
        self.second = nn.Linear(3 * channels, channels)
        self.gate = nn.Linear(channels, 1)
        self.pooled = nn.Linear(channels, out)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The gate [N] of all words, the context [n, c] of the queries' words, and the turns [S, out]."""
        bags = batch.sentences
        sentence = bags.sentence[bags.sentence < batch.query_count]  # [n]
        words = self.index_free[bags.words[: sentence.shape[0]]]
        if self.training:
            dropped = self.droppable[words] & (torch.rand_like(words, dtype=torch.float) < self.WORD_DROPOUT)
            words = words.masked_fill(dropped, 0)
        near = F.relu(self.first(_window(self.words(words), sentence, (-2, -1, 0, 1, 2))))  # [n, c]
        context = near + F.relu(self.second(_window(near, sentence, (-3, 0, 3))))
        strongest = context.new_zeros(bags.starts.shape[0], context.shape[1]).scatter_reduce(
            0, sentence[:, None].expand_as(context), context, "amax"
        )
        gate = torch.sigmoid(self.gate(context).squeeze(1) - 2)  # words start out mostly shut
        turns = self.pooled(F.dropout(strongest[: batch.query_count], self.FEATURE_DROPOUT, self.training))
        return (
            F.pad(gate, (0, bags.words.shape[0] - gate.shape[0]), value=1.0),
            context,
            F.pad(turns, (0, 0, 0, bags.starts.shape[0] - turns.shape[0])),
        )


def _window(features: Tensor, sentence: Tensor, offsets: tuple[int, ...]) -> Tensor:
    """Each word's neighbours side by side, with zeros outside its sentence: [n, len(offsets) * c]."""
    count = sentence.shape[0]
    at = torch.arange(count, device=sentence.device)[:, None] + torch.tensor(offsets, device=sentence.device)
    inside = (at >= 0) & (at < count) & (sentence[at % count] == sentence[:, None])
    rows = F.pad(features, (0, 0, 0, 1)).index_select(0, at.where(inside, count).flatten())
    return rows.view(count, len(offsets) * features.shape[1])
