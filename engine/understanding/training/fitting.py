"""Training the judge and writing a reader's folder."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from itertools import chain, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel

from dqchat.engine.understanding.judge import INPUTS, JUDGE_FILE
from dqchat.engine.understanding.packing import pack
from dqchat.engine.understanding.proposals import Table, Turn
from dqchat.engine.understanding.training import made_up
from dqchat.engine.understanding.training.aliases import aliases_in
from dqchat.engine.understanding.training.corpus import Corpus
from dqchat.engine.understanding.training.examples import Example
from dqchat.engine.understanding.training.network import JudgeNetwork
from dqchat.engine.understanding.training.targets import UNKNOWN, targets_of
from dqchat.engine.understanding.training.words import ENCODER, write_vocabulary
from dqchat.engine.understanding.vocabulary import TOKENIZER_FILE, VECTORS_FILE, WORDS_FILE, Vocabulary
from dqchat.kb.files import write_atomically
from dqchat.kb.search import Catalog

FILES = (JUDGE_FILE, TOKENIZER_FILE, VECTORS_FILE, WORDS_FILE)
# The shares of real turns with values and without, made-up ones and basics, in each fifth of the training.
EARLY, MIDDLE, LATE = (0.24, 0.07, 0.69, 0.0), (0.21, 0.06, 0.49, 0.24), (0.18, 0.09, 0.35, 0.38)
STRETCHES = (EARLY, EARLY, MIDDLE, MIDDLE, LATE)
BATCH, POOL = 16, 960  # turns; a pool is sorted by length before it is cut into batches
PRETRAINED_RATE, NEW_RATE, WARM_UP = 2e-4, 1e-3, 0.03
TEMPERATURES = (0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5, 1.7, 2.0)
ALIAS_TURNS = 60_000
CALIBRATION_TURNS = 1500  # made-up ones, beside the held-out services

Arrays = tuple[np.ndarray[Any, Any], ...]  # a turn's INPUTS, then its targets
PLACE_AXES = (1, 1, 1, 1, 2, 0, 1, 1, 2)  # how many of each array's axes run over the places
Report = Callable[[str], None]


def train_reader(data: Path, out: Path, turns: int, seed: int, report: Report) -> None:
    """A reader that is already in `out` stands until the new one is finished."""
    corpus = Corpus(data)
    with TemporaryDirectory() as name:
        folder = Path(name)
        report("Embedding words")
        write_vocabulary(
            folder, aliases_in([*corpus.requests, *made_up.examples(min(turns, ALIAS_TURNS), seed)])
        )
        torch.manual_seed(seed)
        vocabulary = Vocabulary(folder)
        network = JudgeNetwork(len(vocabulary))
        network.start_from(AutoModel.from_pretrained(ENCODER).state_dict())
        prepare = preparer(vocabulary, Random(seed))
        stretches = (
            mixture(corpus, shares, turns // len(STRETCHES), seed + 2 * n)
            for n, shares in enumerate(STRETCHES)
        )
        fit(network, map(prepare, chain.from_iterable(stretches)), turns, Random(seed), report)
        unseen = [*corpus.held_out[::2], *made_up.examples(CALIBRATION_TURNS, seed + 1)]
        calibrate(network, batches(map(prepare, unseen), Random(seed)), report)
        export(network, prepare(unseen[0]), folder / JUDGE_FILE)
        for file in FILES:
            write_atomically(out / file, (folder / file).read_bytes())


def mixture(corpus: Corpus, shares: Sequence[float], turns: int, seed: int) -> Iterator[Example]:
    random = Random(seed)

    def real(examples: list[Example]) -> Iterator[Example]:
        while True:
            yield from (corpus.varied(example, random) for example in random.sample(examples, len(examples)))

    invented = (made_up.examples(turns, seed, basics) for basics in (False, True))
    sources = real(corpus.requests), real(corpus.replies), *invented
    return map(next, random.choices(sources, shares, k=turns))


def preparer(vocabulary: Vocabulary, random: Random) -> Callable[[Example], Arrays]:
    # Some tables go without the aliases, so that the judge also learns to tell a synonym by its meaning.
    plain = copy(vocabulary)
    plain.aliases = {}

    @cache
    def table(catalog: Catalog, lang: str) -> Table:
        return Table(catalog, lang, plain if random.random() < 0.3 else vocabulary, {})

    def prepare(example: Example) -> Arrays:
        turn = Turn(example.text, table(example.catalog, example.context.lang), example.context)
        packed = pack(turn, vocabulary)
        wanted = targets_of(example, turn, packed)
        inputs = (getattr(packed, name) for name in INPUTS)
        return *inputs, wanted.acts, wanted.possible, wanted.right, wanted.pointers - UNKNOWN

    return prepare


def batches(turns: Iterable[Arrays], random: Random) -> Iterator[list[Tensor]]:
    stream = iter(turns)
    while pool := sorted(islice(stream, POOL), key=lambda arrays: len(arrays[0])):
        starts = range(0, len(pool), BATCH)
        for start in random.sample(starts, len(starts)):
            batch = pool[start : start + BATCH]
            # A few lengths, so that the kernels compiled for each stay cached.
            length = math.ceil(len(batch[-1][0]) / 4) * 4
            yield [
                _padded(arrays, length, axes)
                for arrays, axes in zip(zip(*batch, strict=True), PLACE_AXES, strict=True)
            ]


def fit(network: JudgeNetwork, turns: Iterable[Arrays], count: int, random: Random, report: Report) -> None:
    pretrained = [weight for name, weight in network.named_parameters() if not name.startswith("new.")]
    groups = [
        {"params": pretrained, "lr": PRETRAINED_RATE},
        {"params": network.new.parameters(), "lr": NEW_RATE},
    ]
    optimizer, steps = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), count / BATCH
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: max(0, min((step + 1) / (WARM_UP * steps), 1 - step / steps))
    )
    recent = []
    for step, batch in enumerate(batches(turns, random), 1):
        losses = _losses(_logits(network, batch), batch)
        torch.autograd.backward(losses.sum())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        recent.append(losses.detach())
        if step % 300 == 0:
            acts, relations, pointers = torch.stack(recent[-300:]).mean(dim=0).tolist()
            report(
                f"{step * BATCH:,} of {count:,} turns. Loss: {acts=:.3f}, {relations=:.3f}, {pointers=:.3f}"
            )


@torch.no_grad()
def calibrate(network: JudgeNetwork, unseen: Iterable[list[Tensor]], report: Report) -> None:
    """Scale the heads of acts and relations by the temperatures that suit unseen turns best."""
    network.eval()
    losses = torch.zeros(len(TEMPERATURES), 3)
    for batch in unseen:
        logits = _logits(network, batch)
        losses += torch.stack([_losses([part / heat for part in logits], batch) for heat in TEMPERATURES])
    for place, head in enumerate(("acts.2", "relations")):
        loss, best = losses[:, place].min(dim=0)
        report(f"Unseen turns, {head}: loss {loss:.1f} at temperature {TEMPERATURES[best]}")
        for weight in network.new.get_submodule(head).parameters():
            weight.div_(TEMPERATURES[best])


def export(network: JudgeNetwork, sample: Arrays, path: Path) -> None:
    inputs = tuple(torch.from_numpy(array[None]) for array in sample[: len(INPUTS)])
    axes = {name: {1: "places"} for name in INPUTS} | {"links": {1: "places", 2: "places"}}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact = Path(folder) / JUDGE_FILE
        torch.onnx.export(
            network.eval(), inputs, exact, input_names=[*INPUTS], dynamic_axes=axes, dynamo=False
        )
        # Seven bits a weight, since eight overflow on processors without VNNI.
        quantize_dynamic(exact, path, ["MatMul", "Gather"], per_channel=True, reduce_range=True)


def _logits(network: JudgeNetwork, batch: Sequence[Tensor]) -> list[Tensor]:
    with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        return [logits.float() for logits in network(*batch[: len(INPUTS)])]


def _losses(logits: Sequence[Tensor], batch: Sequence[Tensor]) -> Tensor:
    """Of the acts, the relations and the pointers, for each turn."""
    acts, possible, right, pointers = batch[len(INPUTS) :]

    def binary(given: Tensor, wanted: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(
            given[wanted != UNKNOWN], wanted[wanted != UNKNOWN], reduction="sum"
        )

    among, chosen = (logits[1].masked_fill(~kept, -1e4).logsumexp(dim=2) for kept in (possible, right))
    parts = binary(logits[0], acts), (among - chosen).sum(), 0.3 * binary(logits[2], pointers + UNKNOWN)
    return torch.stack(parts) / len(acts)


def _padded(arrays: Arrays, length: int, axes: int) -> Tensor:
    padded = np.zeros((len(arrays), *[length] * axes, *arrays[0].shape[axes:]), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
