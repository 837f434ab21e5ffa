"""The classifier behind both steps: summed feature embeddings, a ReLU, a softmax over allowed labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def feature_keys(features: Iterable[str]) -> list[int]:
    return [crc32(feature.encode(errors="replace")) for feature in features]


@dataclass(frozen=True)
class Network:
    keys: NDArray[np.uint32]  # (features,), sorted
    embeddings: Floats  # (features, width)
    output: Floats  # (width, labels)

    def embed(self, features: Iterable[str]) -> Floats:
        """The sum of the embeddings of the features that training saw."""
        keys = np.array(feature_keys(features), dtype=np.uint32)
        rows = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        total: Floats = self.embeddings[rows[self.keys[rows] == keys]].sum(axis=0)
        return total

    def probabilities(self, hidden: Floats, allowed: NDArray[np.bool_]) -> Floats:
        return softmax(np.maximum(hidden, 0) @ self.output, allowed)

    def to_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """With each embedding as bytes and a scale, a quarter of the size."""
        scales = np.abs(self.embeddings).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
        return {
            f"{name}.keys": self.keys,
            f"{name}.embeddings": np.round(self.embeddings / scales).astype(np.int8),
            f"{name}.scales": scales,
            f"{name}.output": self.output,
        }

    @classmethod
    def from_arrays(cls, name: str, arrays: Mapping[str, NDArray[Any]]) -> "Network":
        embeddings = arrays[f"{name}.embeddings"] * arrays[f"{name}.scales"]
        return cls(arrays[f"{name}.keys"], embeddings, arrays[f"{name}.output"])


def softmax(scores: Floats, allowed: NDArray[np.bool_]) -> Floats:
    scores = np.where(allowed, scores, np.float32(-np.inf))
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares
