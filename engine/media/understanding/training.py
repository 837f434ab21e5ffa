"""Training both steps on generated turns."""

from array import array
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dqchat.engine.media.understanding.concepts import ACTS, OUTSIDE, TAGS, VALUED, acts_for
from dqchat.engine.media.understanding.corpus import Corpus, Example
from dqchat.engine.media.understanding.features import Turn, of_history
from dqchat.engine.media.understanding.model import Model, allowed_acts, allowed_tags
from dqchat.engine.media.understanding.network import Floats, Network, feature_keys, softmax

EPOCHS = 3
BATCH = 512
WIDTH = 36
LEARNING_RATE = 0.06
DROPOUT = 0.2
RAREST_FEATURE = 20


class _Rows:
    """A step's training rows: features, the labels allowed, and the right one."""

    def __init__(self) -> None:
        self.keys = array("I")
        self.ends = array("q", [0])
        self.allowed: list[NDArray[np.bool_]] = []
        self.labels: list[int] = []

    def add(self, features: list[str], allowed: NDArray[np.bool_], label: int) -> None:
        self.keys.extend(feature_keys(features))
        self.ends.append(len(self.keys))
        self.allowed.append(allowed)
        self.labels.append(label)

    def matrix(self) -> tuple[NDArray[np.uint32], csr_array]:
        """The features that are common enough to keep, and which rows have them."""
        keys = np.frombuffer(self.keys, dtype=np.uint32)
        distinct, counts = np.unique(keys, return_counts=True)
        kept = distinct[counts >= RAREST_FEATURE]
        columns = np.minimum(kept.searchsorted(keys), len(kept) - 1).astype(np.int32)
        present = (kept[columns] == keys).astype(np.float32)
        ends = np.array(self.ends, dtype=np.int32)
        matrix = csr_array((present, columns, ends), shape=(len(self.labels), len(kept)))
        matrix.eliminate_zeros()
        return kept, matrix


def train_model(
    language: str, turns: int, seed: int = 0, report: Callable[[str], None] = lambda note: None
) -> Model:
    corpus = Corpus(language, seed)
    tagging, composing = _Rows(), _Rows()
    for example in corpus.examples(turns):
        _add_rows(example, tagging, composing)
    rng = np.random.default_rng(seed)
    tagger = _fit(tagging, rng, lambda note: report(f"{language}: tagging, {note}"))
    composer = _fit(composing, rng, lambda note: report(f"{language}: composition, {note}"))
    return Model(language, corpus.vocabulary, tagger, composer, {"turns": turns, "seed": seed})


def _add_rows(example: Example, tagging: _Rows, composing: _Rows) -> None:
    turn = Turn(example.units, example.asks, example.confirming)
    tags = {i: segment.concept for segment in example.segments for i in range(segment.start, segment.end)}
    previous = valued = OUTSIDE
    for i, unit in enumerate(example.units):
        tag = tags.get(i, OUTSIDE)
        tagging.add(turn.of_unit(i) + of_history(previous, valued), allowed_tags(unit.kind), TAGS.index(tag))
        previous, valued = tag, tag if tag in VALUED else valued
    for before, segment in zip([None, *example.segments], example.segments, strict=False):
        if len(acts_for(segment.concept)) > 1:
            composing.add(
                turn.of_segment(segment, before), allowed_acts(segment.concept), ACTS.index(segment.act)
            )


def _fit(rows: _Rows, rng: np.random.Generator, report: Callable[[str], None]) -> Network:
    """Cross-entropy by Adagrad, with features dropped at random."""
    keys, matrix = rows.matrix()
    allowed, labels = np.array(rows.allowed), np.array(rows.labels)
    embeddings = 0.01 * rng.standard_normal((len(keys), WIDTH), dtype=np.float32)
    output = 0.2 * rng.standard_normal((WIDTH, allowed.shape[1]), dtype=np.float32)
    embedding_squares = np.full((len(keys), 1), 0.01, dtype=np.float32)
    output_squares = np.full_like(output, 0.01)
    for epoch in range(EPOCHS):
        loss = 0.0
        for batch in np.array_split(rng.permutation(len(labels)), max(1, len(labels) // BATCH)):
            used, inputs = _drop_features(matrix[batch], rng)
            hidden: Floats = np.maximum(inputs @ embeddings[used], 0)  # (batch, width)
            error = softmax(hidden @ output, allowed[batch])  # (batch, labels)
            right = (np.arange(len(batch)), labels[batch])
            loss -= float(np.log(error[right] + 1e-9).sum())
            error[right] -= 1
            gradient = inputs.T @ ((error @ output.T) * (hidden > 0))  # (used, width)
            embedding_squares[used] += np.square(gradient).mean(axis=1, keepdims=True)
            embeddings[used] -= LEARNING_RATE * gradient / np.sqrt(embedding_squares[used])
            gradient = hidden.T @ error
            output_squares += np.square(gradient)
            output -= LEARNING_RATE * gradient / np.sqrt(output_squares)
        report(f"epoch {epoch + 1} of {EPOCHS}: loss {loss / len(labels):.4f}")
    return Network(keys, embeddings, output)


def _drop_features(batch: csr_array, rng: np.random.Generator) -> tuple[NDArray[np.int32], csr_array]:
    """The features that a batch uses, and the batch over just those, with some dropped."""
    used, columns = np.unique(batch.indices, return_inverse=True)
    kept = (rng.random(len(columns), dtype=np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
    return used, csr_array((kept, columns, batch.indptr), shape=(batch.shape[0], len(used)))
