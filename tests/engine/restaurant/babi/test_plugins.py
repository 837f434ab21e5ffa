"""Response models that are not built in, and comparing models."""

import json
import random
from pathlib import Path

import pytest

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.restaurant.babi.comparison import paired_gains
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.experiments import evaluate
from dqchat.engine.restaurant.runs import Run
from dqchat.kb.errors import InputError

MINE = """\
from pathlib import Path

import torch
from dqchat.engine.restaurant.layers.embedding import position_encode
from dqchat.engine.restaurant.network import Network, Output

Path(__file__).with_name("ran").touch()

def ask(history, candidates):
    return next(reply for reply in candidates if reply.endswith("?"))

def nothing(history, candidates):
    pass

def crash(history, candidates):
    return history[99]

class Query(Network):
    def __init__(self, architecture, vocabulary, hole_count):
        super().__init__()
        self.words = torch.nn.Parameter(0.1 * torch.randn(len(vocabulary), architecture.dim))

    def read(self, batch):
        return batch.queries

    def forward(self, batch, candidates):
        sentences = position_encode(self.words, batch.sentences)
        return Output(candidates.score(sentences[self.read(batch)[batch.real]], self.words))

class Peeking(Query):
    def read(self, batch):
        return batch.memories[:, -1:].expand_as(batch.queries)
"""


@pytest.fixture(autouse=True)
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)


def test_a_function_gets_the_plain_history_and_the_candidates(tiny_corpus):
    seen = []

    def spy(history, candidates):
        seen.append((history, candidates))
        return "which town ?"

    result = evaluate(Run(Corpus("babi", tiny_corpus), model=spy))
    history, candidates = seen[2]
    city = history[3].removeprefix("search ")
    assert history == [
        *["evening", "which town ?", f"dinner in {city.lower()}", f"search {city}"],
        *[f"Inn of {city} R_location {city}", f"Inn of {city} R_rating 3", "<SILENCE>"],
    ]
    assert f"try Inn of {city}" in candidates
    assert (result.record["model"], result.marks.per_response) == ("spy", pytest.approx(100 / 3))
    assert result.step(0, 2).template == "which town ?" and len(seen) == 12


def test_any_mixture_is_compared_with_the_first(dqchat):
    dqchat("train restaurant --model qrn --out own.safetensors")
    dqchat("eval --model mine.py:ask --export asked.jsonl")
    Path("silent.txt").write_text("hm\n" * 12)
    models = "mine.py:ask,memnn,own.safetensors,asked.jsonl,silent.txt,mine.py:Query"
    first, *others = json.loads(dqchat(f"eval --model {models} --json").stdout)
    assert "per_response_gain" not in first
    assert [round(record["per_response_gain"]) for record in others] == [67, 67, 0, -33, 67]
    assert others[0]["per_dialog_gain_ci"] == [100, 100]
    assert "+66.67 (+66.67 to +66.67)" in dqchat(f"eval --model {models}").stdout


def test_the_interval_of_a_gain_covers_the_truth_though_responses_fail_together():
    rng, covered = random.Random(0), 0
    for _ in range(400):
        sizes = [rng.randint(2, 20) for _ in range(100)]
        ours, theirs = ([(size * (rng.random() < p), size) for size in sizes] for p in (0.7, 0.5))
        low, high = paired_gains(ours, theirs)["per_response_gain_ci"]
        covered += low <= 20 <= high
    assert 0.92 < covered / 400 < 0.98


def test_a_network_is_trained_again_when_its_file_changes(dqchat):
    def trains():
        return "Training" in dqchat("eval --model mine.py:Query").stderr

    assert [trains(), trains()] == [True, False]
    Path("mine.py").write_text(MINE.replace("0.1", "0.2"))
    assert trains()


def test_a_checkpoint_or_a_chat_never_runs_the_plugin_that_it_mentions(dqchat):
    dqchat("train restaurant --model mine.py:Query --out own.safetensors")
    assert (
        dqchat("restaurant --model mine.py:ask --save chat.jsonl", "hello\n").stdout.strip() == "which town ?"
    )
    Path("ran").unlink()
    Path("mine.py").write_text(MINE + "# run me afresh")
    for line in "eval --checkpoint", "eval --model", "restaurant --checkpoint":
        with pytest.raises(InputError, match="only if you name it"):
            dqchat(f"{line} own.safetensors")
    with pytest.raises(InputError, match="only if you name it"):
        Conversation.open(Path("chat.jsonl")).start()
    assert not Path("ran").exists()
    assert "100 (100)" in dqchat("eval --checkpoint own.safetensors --model mine.py:Query").stdout


@pytest.mark.slow
def test_a_sweep_takes_them_to_its_workers(dqchat):
    dqchat("train restaurant --out own.safetensors")
    line = "sweep --model mine.py:ask,mine.py:Query,own.safetensors --dim 8,16 --seeds 2 --jobs 2 --json"
    rows = [row for row in json.loads(dqchat(line).stdout) if not row["oov"]]
    assert [(row["model"], row.get("dim"), row["seeds"]) for row in rows] == [
        ("mine.py:ask", None, 1),
        ("mine.py:Query+RDL", 8, 2),
        ("mine.py:Query+RDL", 16, 2),
        ("own.safetensors", 64, 1),
    ]


@pytest.mark.parametrize("name", ["mine.py:ask", "mine.py:Query", "dqmemnn", "qrn", "hcn"])
def test_sound_models_conform(dqchat, name):
    assert dqchat(f"check model {name}").stdout.endswith("conforms.\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check model mine.py:Peeking", "nothing later in its dialog"),
        ("check model mine.py:nothing", "must return the reply's text, and returned None"),
        ("check model mine.py:torch", "not a function"),
        ("check modle qrn", "no kind of plug-in"),
        ("eval --model mine.py:crash", "line 16: mine.py:crash raised IndexError"),
        ("train restaurant --model mine.py:ask", "cannot be trained"),
        ("eval --model short.txt", "1 predictions, and the split has 12"),
        ("eval --model other.jsonl", "are for --task 3"),
        ("eval --model twice.jsonl", "lacks dialog 1, response 2"),
        ("eval --model bad.jsonl", 'line 1: .*"said"'),
    ],
)
def test_faults_are_named(dqchat, line, message):
    Path("short.txt").write_text("hello\n")
    Path("other.jsonl").write_text('{"kind": "predictions", "task": 3}\n')
    Path("twice.jsonl").write_text('{"dialog": 1, "response": 1, "said": "hi"}\n' * 12)
    Path("bad.jsonl").write_text('{"reply": "hi"}\n')
    with pytest.raises(InputError, match=message):
        dqchat(line)
