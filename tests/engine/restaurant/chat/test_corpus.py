from dataclasses import replace
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from dqchat.engine.restaurant.babi.dialogs import Exchange, read_dialogs, split_file
from dqchat.engine.restaurant.chat.files import CHAT_CHECKPOINT
from dqchat.engine.restaurant.chat.generation.corpus import rows_for
from dqchat.engine.restaurant.chat.learning import replay, training
from dqchat.engine.restaurant.chat.learning.evaluation import (
    builtin_eval_dialogs,
    generated_eval_dialogs,
    setting_of,
)
from dqchat.engine.restaurant.chat.memory import Memory
from dqchat.engine.restaurant.chat.notes import spelled, with_note, write_note
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.scoring import mark
from dqchat.engine.understanding.reading import Reading
from dqchat.kb.query import Constraint
from dqchat.tui.cli import app


@pytest.fixture(scope="module")
def model():
    return load_checkpoint(CHAT_CHECKPOINT).model()


@pytest.fixture
def generate(model, catalog):
    return lambda *options: [
        eval_dialog.dialog for eval_dialog in generated_eval_dialogs(setting_of(model, catalog), *options)
    ]


def test_the_corpus_is_seeded_and_its_splits_differ(generate):
    assert generate(5, "tst", 5) == generate(5, "tst", 5) != generate(5, "trn", 5)


@pytest.mark.parametrize("key", ["cuisine", "location"])
def test_the_oov_split_shares_no_value_with_training(catalog, key):
    seen, unseen = (
        {catalog.cell(row, key) for row in rows_for(catalog, split)} for split in ("trn", "tst-OOV")
    )
    assert unseen and unseen.isdisjoint(seen)


def test_the_corpus_covers_what_babi_leaves_out(generate):
    lines = (line for dialog in generate(5, "trn", 200) for line in dialog if isinstance(line, Exchange))
    text = "\n".join(line.system for line in lines)
    wanted = [
        "=<any>",
        "=≠",
        "|",
        "that match",
        "no other",
        "nothing for",
        "can't help",
        "Booked",
        "cancelled",
    ]
    assert [part for part in wanted if part not in text] == []


def test_a_note_reads_back_as_it_was_written(catalog):
    wishes = {
        "cuisine": Constraint(("Thai", "Greek")),
        "location": Constraint(none_of=("Rome",)),
        "rating": Constraint(low=4, high=4.5),
        "time": Constraint.of("19:30"),
    }
    assert with_note(Reading(), write_note(wishes), catalog.domain).wishes == wishes
    assert spelled(wishes["rating"]) == "≥4|≤4.5"


@pytest.mark.slow
def test_written_files_hold_the_same_dialogs_and_score_alike(model, generate, tmp_path, monkeypatch):
    command = ["generate", str(tmp_path), "--dialogs", "12"]
    assert "Wrote 21 files" in CliRunner().invoke(app, command).stdout
    # A file holds no readings, so a faultless reader gives the ones that it was written from.
    readings, hear = [], Memory.hear
    with monkeypatch.context() as spying:
        spying.setattr(Memory, "hear", lambda self, *turn: readings.append(turn[1]) or hear(self, *turn))
        assert read_dialogs(tmp_path / split_file(5, "tst-OOV")) == generate(5, "tst-OOV", 12)
    monkeypatch.setattr(replay, "load_reader", lambda: SimpleNamespace(read=lambda *turn: readings.pop(0)))
    assert mark(model, builtin_eval_dialogs(5, "tst-OOV", model, tmp_path)).per_response > 98
    assert "this file exists" in str(CliRunner().invoke(app, command).exception)


@pytest.mark.slow
def test_training_further_keeps_what_was_learned(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "DIALOGS_AN_EPOCH", 40)
    monkeypatch.setattr(training, "FURTHER_RECIPE", replace(training.FURTHER_RECIPE, epochs=1))
    assert training.train_builtin(tmp_path / "model", further=CHAT_CHECKPOINT).per_response > 95


@pytest.mark.slow
@pytest.mark.parametrize("split", ["tst", "tst-OOV"])
def test_the_shipped_model_keeps_its_score(model, split):
    assert mark(model, builtin_eval_dialogs(5, split, model)).per_dialog >= 98
