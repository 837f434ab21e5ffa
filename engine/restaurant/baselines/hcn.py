"""Hybrid Code Networks (Williams, Asadi and Zweig): an LSTM over turns, which chooses among masked templates.

`tracker.py` is its hand-written half. The paper's utterance embedding is pretrained, and ours is learned.
"""

from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import nn

from dqchat.engine.restaurant.header import Architecture
from dqchat.engine.restaurant.layers.batches import Batch
from dqchat.engine.restaurant.layers.candidates import Candidates
from dqchat.engine.restaurant.network import Network, Output
from dqchat.engine.restaurant.vocabulary import Vocabulary

DROPOUT = 0.3
WORD_DROPOUT = 0.1
ACTION_DROPOUT = 0.25  # so that it leans on the state, which means the same under any dialog policy


class HCN(Network):
    title = "HCN"
    has_hops = False
    tracks_entities = True
    # Training keeps the masked templates, so that a reply which no state could supply teaches no wrong one.
    recipe_changes: ClassVar = {"epochs": 15, "check_every": 5, "weight_decay": 0.3, "fillable_only": False}

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary, hole_count: int) -> None:
        super().__init__()
        dim = architecture.dim
        self.bag = nn.Parameter(0.1 * torch.randn(len(vocabulary), dim))
        self.words = nn.Parameter(0.3 * torch.randn(len(vocabulary), dim))
        self.pairs = nn.Linear(2 * dim, dim)
        self.lstm = nn.LSTM(4 * dim, 2 * dim, batch_first=True)
        self.output = nn.Sequential(nn.Linear(6 * dim, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, dim))
        self.actions = nn.Parameter(0.1 * torch.randn(len(vocabulary), dim))

    def forward(self, batch: Batch, candidates: Candidates) -> Output:
        bags = batch.sentences
        kept = F.dropout(torch.ones_like(bags.position), WORD_DROPOUT, self.training)
        sums = F.embedding_bag(bags.words, self.bag, bags.starts, mode="sum", per_sample_weights=kept)
        # The utterance embedding: the strongest of its word pairs' features.
        words = F.embedding(bags.words, self.words) * kept[:, None]
        follows = (bags.sentence == bags.sentence.roll(1))[:, None]
        pairs = F.relu(self.pairs(torch.cat([words.roll(1, 0) * follows, words], 1)))
        strongest = torch.zeros_like(sums).scatter_reduce(
            0, bags.sentence[:, None].expand_as(pairs), pairs, "amax"
        )

        # The tracker lays each turn out as three memories.
        action, utterance, state = batch.memories.view(len(batch.memories), -1, 3).unbind(2)  # [B, T] each
        last = F.dropout1d(sums[action], ACTION_DROPOUT, self.training)
        turns = torch.cat([last, sums[utterance], strongest[utterance], sums[state]], 2)
        turns = F.dropout(turns, DROPOUT, self.training)
        features = torch.cat([F.dropout(self.lstm(turns)[0], DROPOUT, self.training), turns], 2)
        rows = batch.real.nonzero()[:, 0]
        return Output(
            candidates.score(self.output(features[rows, batch.visible[batch.real] // 3 - 1]), self.actions)
        )
