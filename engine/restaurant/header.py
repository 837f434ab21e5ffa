"""What a checkpoint says about its network. Imports no torch, so a chat can start without it."""

from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray

from dqchat.engine.restaurant.episodes import Template
from dqchat.engine.storage import load_arrays
from dqchat.kb.errors import InputError

KIND = "network checkpoint"
FORMAT = 1
GRAPH = "graph"  # beside a chat network's weights: the bytes of the ONNX graph that takes them
INPUTS = ("words", "sentence", "position", "starts", "memories", "turns")  # that graph's other inputs


@dataclass(frozen=True, slots=True)
class Architecture:
    model: str = "dqmemnn"
    dim: int = 64
    hops: int = 3
    shared_lstm: bool = True  # one LSTM for all hops, or one each
    reader_channels: int = 0  # above 0: our context reader, which the chat needs and the paper lacks


@dataclass(frozen=True, slots=True)
class Recipe:
    name: str = "default"
    epochs: int = 60
    optimizer: str = "adam"  # or "sgd"
    learning_rate: float = 0.01
    halve_every: int = 0  # epochs; 0 for a short warm-up and then a straight fall to zero
    weight_decay: float = 0.0
    batch_size: int = 16
    whole_dialogs: bool = True  # or single responses
    clip: float = 40.0  # on the gradient of the summed loss
    augment: bool = True
    fillable_only: bool = False  # whether training, too, leaves out what cannot be filled
    check_every: int = 2  # epochs between looks at the dev split
    perfect_checks: int = 3  # stop after this many faultless looks in a row; 0 for never
    fitted_loss: float = 0.0  # below this training loss, stop once the dev score has levelled off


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

    def require_corpus(self, path: Path, *corpora: str) -> None:
        if self.corpus not in corpora:
            cause = f"this checkpoint was trained on the {self.corpus} corpus, and this needs {corpora[0]}"
            raise InputError(cause, path)


@dataclass(frozen=True, slots=True)
class Header:
    card: Card
    architecture: Architecture
    words: list[str]
    holes: dict[str, list[str]]
    templates: list[Template] | None  # none where they are sentences of someone else's corpus


def read_checkpoint(path: Path) -> tuple[Header, dict[str, NDArray[Any]]]:
    arrays, raw = load_arrays(path, KIND, FORMAT)
    try:
        return msgspec.convert(raw, Header), arrays
    except msgspec.ValidationError as error:
        raise InputError(f"this checkpoint is damaged: {error}", path) from None
