"""Trained networks on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from dqchat.engine.registry import Plugin
from dqchat.engine.restaurant.episodes import Template
from dqchat.engine.restaurant.header import (
    FORMAT,
    GRAPH,
    KIND,
    Architecture,
    Card,
    Header,
    read_checkpoint,
)
from dqchat.engine.restaurant.model import CPU, MODELS, Model
from dqchat.engine.restaurant.vocabulary import Vocabulary
from dqchat.engine.storage import save_arrays
from dqchat.kb.errors import InputError


@dataclass(frozen=True, slots=True)
class Checkpoint:
    path: Path
    plugin: Plugin[Any]
    _header: Header
    _weights: dict[str, NDArray[Any]]

    @property
    def card(self) -> Card:
        return self._header.card

    @property
    def architecture(self) -> Architecture:
        return self._header.architecture

    @property
    def templates(self) -> list[Template] | None:
        return self._header.templates

    @property
    def words(self) -> list[str]:
        return self._header.words

    def require_corpus(self, *corpora: str) -> None:
        self.card.require_corpus(self.path, *corpora)

    def model(self, templates: Sequence[Template] | None = None, device: torch.device = CPU) -> Model:
        """The trained model. A checkpoint that carries no templates has to be given them."""
        header = self._header
        usable = [t for t in templates or header.templates or () if set(t.holes) <= set(header.holes)]
        if not usable:
            raise InputError("this checkpoint has no reply templates to choose from", self.path)
        try:
            model = Model(
                header.architecture, Vocabulary(header.words), usable, header.holes, device, self.plugin
            )
            model.network.load_state_dict(
                {name: torch.tensor(array) for name, array in self._weights.items()}
            )
        except (RuntimeError, ValueError, IndexError):
            raise InputError(
                "this checkpoint is damaged: its weights do not fit its settings", self.path
            ) from None
        return model


def save_checkpoint(
    path: Path, model: Model, card: Card, *, with_templates: bool, graph: bytes = b""
) -> None:
    header = Header(
        card=card,
        architecture=model.architecture,
        words=model.vocabulary.words,
        holes={hole: list(fillers) for hole, fillers in model.holes.items()},
        templates=model.candidates.templates if with_templates else None,
    )
    weights = {name: tensor.cpu().numpy() for name, tensor in model.network.state_dict().items()}
    if graph:
        weights[GRAPH] = np.frombuffer(graph, np.uint8)
    # A set's order changes from run to run, and the same training is to give the same file.
    templates = msgspec.to_builtins(header.templates, order="deterministic")
    save_arrays(path, KIND, FORMAT, weights, msgspec.to_builtins(header) | {"templates": templates})


def load_checkpoint(path: Path, *named: Plugin[Any]) -> Checkpoint:
    """The weights of a plug-in's network open only if the user has `named` that plug-in."""
    header, weights = read_checkpoint(path)
    weights.pop(GRAPH, None)
    model = header.architecture.model
    if model in MODELS.builtins:
        return Checkpoint(path, MODELS.builtin(model), header, weights)
    for plugin in named:
        if plugin.name.rpartition(":")[2] == model.rpartition(":")[2]:  # its file may have moved
            return Checkpoint(path, plugin, header, weights)
    raise InputError(f"these weights are for {model!r}, which runs only if you name it with --model", path)
