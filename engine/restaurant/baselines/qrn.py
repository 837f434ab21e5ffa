"""The Query-Reduction Network of Seo et al., in its "2r" form: two layers with tied weights and a reset gate.

    z_t = σ(W_z (x_t ∘ q_t) + b_z)      r_t = σ(W_r (x_t ∘ q_t) + b_r)      ĥ_t = tanh(W_h [x_t; q_t] + b_h)
    h_t = z_t r_t ĥ_t + (1 - z_t) h_t-1

The first layer runs both ways, and the sum of its two h_t is the second layer's q_t. The second runs
forwards, without r. A linear map of its last state ranks the candidates, as in the other networks.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch
from dqchat.engine.restaurant.layers.candidates import Candidates
from dqchat.engine.restaurant.layers.embedding import position_encode
from dqchat.engine.restaurant.network import Network, Output
from dqchat.engine.restaurant.vocabulary import Vocabulary

FORGET_BIAS = 2.5  # update gates start out nearly shut
DECISIONS_AT_ONCE = 64


class QRN(Network):
    title = "QRN"
    has_hops = False

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, hole_count: int) -> None:
        super().__init__()
        dim = architecture.dim
        # One matrix for the dialog, large enough that x ∘ q moves the gates, and one for the candidates.
        self.embeddings = nn.Parameter(torch.randn(len(vocabulary), 2, dim) * torch.tensor([[0.5], [0.1]]))
        self.update = nn.Linear(dim, 1)
        self.reset = nn.Linear(dim, 2)  # forwards, backwards
        self.from_sentence = nn.Linear(dim, dim)
        self.from_query = nn.Linear(dim, dim, bias=False)
        self.output = nn.Linear(dim, dim)

    def forward(self, batch: Batch, candidates: Candidates) -> Output:
        sentences = position_encode(self.embeddings[:, 0], batch.sentences)  # [S, d]
        visible, queries = batch.visible[batch.real], batch.queries[batch.real]  # [R] each
        width = batch.memories.shape[1]
        slots = torch.arange(width + 1, device=sentences.device)
        # A decision reads its memories and then its query, so that a first turn has something to reduce.
        stories = F.pad(batch.memories, (0, 1))[batch.real.nonzero()[:, 0]]
        stories = stories.where(slots < visible[:, None], queries[:, None])  # [R, M + 1]

        # Every decision needs a pass of its own, so those of like length go together.
        order = visible.argsort()
        states, gates = [], []
        for rows in torch.split(order, DECISIONS_AT_ONCE):
            length = int(visible[rows[-1]]) + 1
            x, q = F.embedding(stories[rows, :length], sentences), F.embedding(queries[rows, None], sentences)
            state, z = self._reduce(x, q, slots[:length] > visible[rows, None])
            states.append(state)
            gates.append(F.pad(z.detach(), (0, width + 1 - length)))
        restored = order.argsort()
        attention = sentences.new_zeros(*batch.real.shape, 2, width)
        attention[batch.real] = torch.cat(gates)[restored, :, :width]
        scores = candidates.score(self.output(torch.cat(states)[restored]), self.embeddings[:, 1])
        return Output(scores, list(attention.unbind(2)))

    def _reduce(self, x: Tensor, q: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """The last state [n, d] and both layers' update gates [n, 2, T], for x [n, T, d] and q [n, 1, d]."""
        from_x = self.from_sentence(x)
        z, kept = self._update_gate(match := x * q, padding)  # [n, T] each
        forwards, backwards = (z[..., None] * torch.sigmoid(self.reset(match))).unbind(2)
        # The recurrence unrolled: h_t = Σ_i≤t z_i r_i ĥ_i Π_i<j≤t (1 - z_j), and likewise backwards.
        through = kept.cumsum(1)
        before = through - kept
        weights = (through[:, :, None] - through[:, None]).tril().exp().tril() * forwards[:, None]
        weights = weights + (before[:, None] - before[:, :, None]).triu().exp().triu() * backwards[:, None]
        q = weights @ torch.tanh(from_x + self.from_query(q))  # [n, T, d]

        last_z, kept = self._update_gate(x * q, padding)
        weights = last_z * (kept.sum(1, keepdim=True) - kept.cumsum(1)).exp()
        state = weights[:, None] @ torch.tanh(from_x + self.from_query(q))
        return state.squeeze(1), torch.stack([z, last_z], 1)

    def _update_gate(self, match: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """z and log(1 - z)."""
        logit = (self.update(match).squeeze(2) - FORGET_BIAS).masked_fill(padding, -1e9)
        return torch.sigmoid(logit), F.logsigmoid(-logit)
