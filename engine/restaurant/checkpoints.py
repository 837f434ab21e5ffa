"""Trained networks on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import torch
from numpy.typing import NDArray

from dqchat.engine.restaurant.batches import Vocabulary
from dqchat.engine.restaurant.episodes import Template
from dqchat.engine.restaurant.model import CPU, NETWORKS, Model
from dqchat.engine.restaurant.network import Architecture
from dqchat.engine.restaurant.training import Recipe
from dqchat.engine.storage import load_arrays, save_arrays
from dqchat.kb.errors import InputError

KIND = "network checkpoint"
FORMAT = 1


@dataclass(frozen=True, slots=True)
class Card:
    """How a checkpoint was made, and how it scored on the dev split."""

    corpus: str  # "babi", "permuted", "builtin", or "domain" for a user's own
    task: int
    recipe: Recipe
    seed: int
    tags: dict[str, str] = field(default_factory=dict)  # each attribute's entity type; none without RDL
    values: dict[str, list[str]] = field(default_factory=dict)  # by attribute, to rebuild the templates
    domain: str = ""  # a chat model's fingerprint of its domain file
    taught: list[str] = field(default_factory=list)  # the digests of the corrections that it has learned
    scores: dict[str, float] = field(default_factory=dict)
    version: str = field(default_factory=lambda: version("dqchat"))


@dataclass(frozen=True, slots=True)
class _Header:
    card: Card
    architecture: Architecture
    words: list[str]
    holes: dict[str, list[str]]
    templates: list[Template] | None  # none where they are sentences of someone else's corpus


@dataclass(frozen=True, slots=True)
class Checkpoint:
    path: Path
    _header: _Header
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

    def require_corpus(self, *corpora: str) -> None:
        if self.card.corpus not in corpora:
            cause = (
                f"this checkpoint was trained on the {self.card.corpus} corpus, and this needs {corpora[0]}"
            )
            raise InputError(cause, self.path)

    def model(self, templates: Sequence[Template] | None = None, device: torch.device = CPU) -> Model:
        """The trained model. A checkpoint that carries no templates has to be given them."""
        header = self._header
        usable = [t for t in templates or header.templates or () if set(t.holes) <= set(header.holes)]
        if not usable:
            raise InputError("this checkpoint has no reply templates to choose from", self.path)
        try:
            model = Model(header.architecture, Vocabulary(header.words), usable, header.holes, device)
            model.network.load_state_dict(
                {name: torch.tensor(array) for name, array in self._weights.items()}
            )
        except (RuntimeError, ValueError, IndexError):
            raise InputError(
                "this checkpoint is damaged: its weights do not fit its settings", self.path
            ) from None
        return model


def save_checkpoint(path: Path, model: Model, card: Card, *, with_templates: bool) -> None:
    header = _Header(
        card=card,
        architecture=model.architecture,
        words=model.vocabulary.words,
        holes={hole: list(fillers) for hole, fillers in model.holes.items()},
        templates=model.candidates.templates if with_templates else None,
    )
    weights = {name: tensor.cpu().numpy() for name, tensor in model.network.state_dict().items()}
    save_arrays(path, KIND, FORMAT, weights, msgspec.json.decode(msgspec.json.encode(header)))


def load_checkpoint(path: Path) -> Checkpoint:
    weights, raw = load_arrays(path, KIND, FORMAT)
    try:
        header = msgspec.convert(raw, _Header)
    except msgspec.ValidationError as error:
        raise InputError(f"this checkpoint is damaged: {error}", path) from None
    if header.architecture.model not in NETWORKS:
        raise InputError(f"this dqchat has no model called {header.architecture.model!r}", path)
    return Checkpoint(path, header, weights)
