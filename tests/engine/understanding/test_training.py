"""Training, from the shipped vocabulary and random weights, so that nothing is fetched."""

import shutil
from dataclasses import replace
from itertools import islice
from random import Random

import pytest
import torch

from dqchat.engine.understanding.judge import JUDGE_FILE
from dqchat.engine.understanding.loading import SHIPPED_READER, load_reader
from dqchat.engine.understanding.packing import pack
from dqchat.engine.understanding.proposals import Table, Turn
from dqchat.engine.understanding.reading import Act
from dqchat.engine.understanding.training import fitting, made_up
from dqchat.engine.understanding.training.corpus import HELD_OUT, Corpus
from dqchat.engine.understanding.training.network import JudgeNetwork
from dqchat.engine.understanding.training.targets import targets_of
from dqchat.engine.understanding.vocabulary import Vocabulary

pytestmark = pytest.mark.slow


def test_nearly_every_real_value_is_proposed(public_data):
    corpus, vocabulary = Corpus(public_data / "tables" / "train"), Vocabulary(SHIPPED_READER)
    assert not any(
        name.startswith(HELD_OUT) and example.catalog is catalog
        for name, catalog, _ in corpus.tables
        for example in corpus.requests
    )
    examples = corpus.held_out[::4]
    tables = {catalog: Table(catalog, "en", vocabulary, {}) for catalog in {e.catalog for e in examples}}
    turns = [Turn(example.text, tables[example.catalog], example.context) for example in examples]
    missed = [
        targets_of(e, turn, pack(turn, vocabulary)).missed for e, turn in zip(examples, turns, strict=True)
    ]
    assert sum(map(len, missed)) < 0.02 * sum(len(example.labels) for example in examples)


def test_what_is_fitted_survives_the_export(tmp_path):
    shutil.copytree(SHIPPED_READER, tmp_path, dirs_exist_ok=True)
    torch.manual_seed(0)
    plain = next(iter(made_up.examples(1, 0)))
    examples = [replace(plain, text=act, acts={act}, labels=(), unknown=()) for act in (Act.YES, Act.NO)]
    turns = list(map(fitting.preparer(Vocabulary(tmp_path), Random(0)), examples))
    network, count = JudgeNetwork(len(Vocabulary(tmp_path))), 40 * fitting.BATCH
    fitting.fit(network, islice(turns * count, count), count, Random(0), print)
    fitting.export(network, turns[0], tmp_path / JUDGE_FILE)
    for example in examples:
        assert (
            load_reader(tmp_path).read(example.text, example.catalog, example.context)[0].acts == example.acts
        )
