"""The judge: a pretrained BERT encoder that attends along typed links, with three small heads."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from dqchat.engine.understanding.packing import FEATURES, IN_SPAN, LINKS, NAMED, NAMING, STEPS, Link
from dqchat.engine.understanding.reading import Act
from dqchat.engine.understanding.relations import Relation

SIZE, HEADS, LAYERS, POSITIONS = 384, 12, 6, 512
CUE_SIZE, HIDDEN_SIZE, POINTER_SIZE = 32, 256, 64
CUE_DROPOUT = 0.1
AROUND = (-3, -2, -1, 1, 2)  # in steps of distance from a span
HINTS = len(FEATURES) + (len(AROUND) + 3) * CUE_SIZE
GAIN = 6.0  # lets the numbers that are seldom or little used learn as fast as the others


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend, self.mix = nn.Linear(SIZE, 3 * SIZE), nn.Linear(SIZE, SIZE)
        self.up, self.down = nn.Linear(SIZE, 4 * SIZE), nn.Linear(4 * SIZE, SIZE)
        self.first_norm, self.second_norm = nn.LayerNorm(SIZE, eps=1e-12), nn.LayerNorm(SIZE, eps=1e-12)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.attend(x).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4).unbind()
        weights = (query * (SIZE // HEADS) ** -0.5) @ key.transpose(
            2, 3
        ) + bias  # [batch, heads, places, places]
        x = self.first_norm(x + self.mix((weights.softmax(dim=3) @ value).transpose(1, 2).flatten(2)))
        out: Tensor = self.second_norm(x + self.down(gelu(self.up(x))))
        return out


class JudgeNetwork(nn.Module):
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.positions = nn.Embedding(POSITIONS, SIZE)
        self.norm = nn.LayerNorm(SIZE, eps=1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.new = nn.ModuleDict(  # what is not pretrained
            {
                "links": nn.Embedding(LINKS, HEADS),
                "cues": nn.Embedding(pieces, CUE_SIZE),
                "cue of vector": nn.Linear(SIZE, CUE_SIZE, bias=False),
                "hints": nn.Linear(HINTS, SIZE, bias=False),
                "hidden": nn.Linear(3 * SIZE + HINTS, HIDDEN_SIZE),
                "gate": nn.Linear(SIZE + HINTS, HIDDEN_SIZE),
                "relations": nn.Linear(HIDDEN_SIZE, len(Relation)),
                "acts": nn.Sequential(nn.Linear(2 * SIZE, SIZE), nn.GELU(), nn.Linear(SIZE, len(Act))),
                "pointer": nn.Linear(SIZE, 2 * POINTER_SIZE),
            }
        )

    def forward(
        self, vectors: Tensor, pieces: Tensor, positions: Tensor, features: Tensor, links: Tensor
    ) -> tuple[Tensor, ...]:
        """Logits of the acts [batch, acts], of each place's relation [batch, places, relations], and of
        the places that each points to [batch, places, places]."""
        # The encoder takes "under" and "over", or "from" and "to", for much the same. So each piece also has
        # a small trained vector, and a marker starts with those around its span and in its column's name.
        if self.training:  # or the judge would be lost on words that it has not met
            pieces = pieces * (torch.rand(pieces.shape) > CUE_DROPOUT)
        cues = GAIN * self.new["cues"](pieces) + self.new["cue of vector"](GAIN * vectors)
        in_column, in_span = links == int(Link.OWN_COLUMN), _among(links, IN_SPAN)
        around = [_among(links, IN_SPAN + STEPS * distance) for distance in AROUND]
        around += [in_column, _among(links, NAMING + STEPS - 2, 2)]
        hints = torch.cat([features, cues, *(_mean(cues, chosen) for chosen in around)], dim=2)
        added = self.new["hints"](hints)
        x = self.norm(vectors + self.positions(positions)) + added
        bias = (GAIN * self.new["links"](links)).masked_fill(links[..., None] == 0, -1e4)
        bias = bias.permute(0, 3, 1, 2).to(added.dtype).contiguous()
        for layer in self.layers:
            x = layer(x, bias)
        span, column = _mean(x, in_span), _mean(x, in_column)
        hidden = gelu(self.new["hidden"](torch.cat([x, span, span * column, hints], dim=2)))
        # What a span's surroundings mean depends on the column: "from" is for an origin, and against a goal.
        hidden = hidden * (1 + self.new["gate"](torch.cat([column, hints], dim=2)))
        turn = _mean(x, links[:, :1] == int(Link.PLAIN))[:, 0]
        pointing, pointed = self.new["pointer"](x).split(POINTER_SIZE, dim=2)
        return (
            self.new["acts"](torch.cat([x[:, 0], turn], dim=1)),
            self.new["relations"](hidden),
            pointing @ pointed.transpose(1, 2) * POINTER_SIZE**-0.5,
        )

    @torch.no_grad()
    def start_from(self, bert: Mapping[str, Tensor]) -> None:
        """Take the pretrained weights, and point the heads of attention at what is likely to matter."""
        parts = {"mix": "attention.output.dense", "up": "intermediate.dense", "down": "output.dense"}
        parts |= {"first_norm": "attention.output.LayerNorm", "second_norm": "output.LayerNorm"}
        state = self.state_dict()
        first_type = bert["embeddings.token_type_embeddings.weight"][0]
        state["positions.weight"].copy_(bert["embeddings.position_embeddings.weight"] + first_type)
        for kind in ("weight", "bias"):
            state[f"norm.{kind}"].copy_(bert[f"embeddings.LayerNorm.{kind}"])
            for layer in range(LAYERS):
                theirs = f"encoder.layer.{layer}"
                three = [bert[f"{theirs}.attention.self.{name}.{kind}"] for name in ("query", "key", "value")]
                state[f"layers.{layer}.attend.{kind}"].copy_(torch.cat(three))
                for ours, part in parts.items():
                    state[f"layers.{layer}.{ours}.{kind}"].copy_(bert[f"{theirs}.{part}.{kind}"])
        state["new.hints.weight"].normal_(std=0.02)
        state["new.cues.weight"].zero_()
        state["new.relations.bias"][0] = 4.0  # most places say nothing
        state["new.acts.2.bias"].fill_(-3.0)
        links = state["new.links.weight"].normal_(std=0.3)
        links[Link.PLAIN] = 0
        links[[Link.COLUMN, Link.PROPOSAL, Link.OWN_PROPOSAL]] -= 1.5
        links[NAMED:NAMING] -= 2.5
        links[NAMED:, ::2] += 0.6 * (torch.arange(LINKS - NAMED) % STEPS)[:, None]
        links /= GAIN


def _among(links: Tensor, first: int, count: int = STEPS) -> Tensor:
    return (links >= first) & (links < first + count)


def _mean(x: Tensor, chosen: Tensor) -> Tensor:
    weights = chosen.to(x.dtype)
    return (weights / weights.sum(dim=2, keepdim=True).clamp(min=1)) @ x
