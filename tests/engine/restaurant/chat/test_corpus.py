from dataclasses import replace

import pytest

from dqchat.engine.restaurant.babi.dialogs import Exchange, read_dialogs, split_file
from dqchat.engine.restaurant.chat.generation.corpus import generate, part_for
from dqchat.engine.restaurant.chat.learning import builtin
from dqchat.engine.restaurant.chat.learning.builtin import CHAT_CHECKPOINT, builtin_exams
from dqchat.engine.restaurant.chat.learning.domains import write_corpus
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.scoring import mark
from dqchat.kb.errors import InputError


def test_the_corpus_is_seeded_and_its_splits_differ(catalog):
    assert generate(catalog, 5, "tst", 5) == generate(catalog, 5, "tst", 5)
    assert (
        generate(catalog, 5, "tst", 5)
        != generate(catalog, 5, "trn", 5)
        != generate(catalog, 5, "trn", 5, seed=1)
    )


@pytest.mark.parametrize("key", ["cuisine", "location"])
def test_the_oov_split_shares_no_value_with_training(catalog, key):
    unseen = set(part_for(catalog, "tst-OOV").values(key))
    assert unseen and unseen.isdisjoint(part_for(catalog, "trn").values(key))


def test_the_corpus_covers_what_babi_leaves_out(catalog):
    dialogs = generate(catalog, 5, "trn", 200)
    text = "\n".join(line.system for dialog in dialogs for line in dialog if isinstance(line, Exchange))
    wanted = [
        "=<any>",
        "that matches",
        "no more options",
        "whose location is",
        "can't help with that",
        "Booked",
    ]
    assert [
        part for part in [*wanted, *(f"party={size}\n" for size in range(1, 9))] if part not in text
    ] == []


def test_written_files_hold_the_same_dialogs_and_score_alike(catalog, tmp_path):
    assert len(write_corpus(tmp_path, count=12)) == 21
    assert read_dialogs(tmp_path / split_file(3, "tst-OOV")) == generate(catalog, 3, "tst-OOV", 12)
    model = load_checkpoint(CHAT_CHECKPOINT).model()
    assert mark(model, builtin_exams(5, "tst-OOV", model, tmp_path)).per_response > 98
    with pytest.raises(InputError, match="exists already"):
        write_corpus(tmp_path)


def test_training_further_keeps_what_was_learned(tmp_path, monkeypatch):
    monkeypatch.setattr(builtin, "DIALOGS_AN_EPOCH", 40)
    monkeypatch.setattr(builtin, "FURTHER_RECIPE", replace(builtin.FURTHER_RECIPE, epochs=1))
    assert builtin.train_builtin(tmp_path / "model", further=CHAT_CHECKPOINT).per_response > 95


# The aim is 98. Both fall short of it, and are held to the figures in docs/results.md.
@pytest.mark.parametrize(("split", "floor"), [("tst", 97.2), ("tst-OOV", 97.1)])
def test_the_shipped_model_keeps_its_score(split, floor):
    model = load_checkpoint(CHAT_CHECKPOINT).model()
    assert mark(model, builtin_exams(5, split, model)).per_dialog >= floor
