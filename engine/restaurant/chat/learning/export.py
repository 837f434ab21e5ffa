"""A chat model as a checkpoint, with the ONNX graph of one decision traced from the network itself."""

import io
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from dqchat.engine.restaurant.checkpoints import save_checkpoint
from dqchat.engine.restaurant.header import INPUTS, Card
from dqchat.engine.restaurant.layers.batches import Bags, Batch
from dqchat.engine.restaurant.model import CPU, Model


class _OneDecision(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.network, self.candidates = model.network, model.candidates

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The scores [T] and [H, F], and the attention [K, M]. The query is the first sentence."""
        *bags, memories, turns = inputs
        first = torch.zeros(1, 1, dtype=torch.long)
        batch = Batch([], Bags(*bags), turns, memories, first, first + memories.shape[1], first == 0)  # type: ignore[arg-type]
        output = self.network(batch, self.candidates)
        return output.scores.templates[0], output.scores.fillers[0], torch.stack(output.attention)[:, 0, 0]


def graph_of(model: Model) -> bytes:
    """It takes the weights as inputs, so they are stored only once."""
    twin = Model(model.architecture, model.vocabulary, model.candidates.templates, model.holes, CPU)
    sentences = [("a", *twin.candidates.fillers[:2]), ("b", "c"), ("d",)]
    example = (
        *map(torch.from_numpy, twin.vocabulary.lay_out(sentences)),
        torch.tensor([[2, 1, 2, 0]]),
        torch.tensor(2),
    )
    axes = {name: {0: name} for name in INPUTS[:4]} | {"memories": {1: "memories"}}
    with io.BytesIO() as file, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneDecision(twin).eval(),
            example,
            file,  # type: ignore[arg-type]
            input_names=list(INPUTS),
            dynamic_axes=axes,
            export_params=False,
            do_constant_folding=False,
            dynamo=False,  # the newer exporter cannot follow shapes that depend on the words
        )
        return file.getvalue()


def save_chat_model(path: Path, model: Model, card: Card) -> None:
    save_checkpoint(path, model, card, with_templates=True, graph=graph_of(model))
