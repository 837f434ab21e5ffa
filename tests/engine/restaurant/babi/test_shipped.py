"""The shipped checkpoints on the official corpus."""

import random
import shutil
from itertools import groupby

import pytest

from dqchat.engine.restaurant.babi.dialogs import (
    KB_FILE,
    Fact,
    read_dialogs,
    read_facts,
    split_file,
    write_dialogs,
    write_facts,
)
from dqchat.engine.restaurant.checkpoints import load_checkpoint
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.experiments import evaluate
from dqchat.engine.restaurant.runs import Run
from dqchat.engine.storage import CHECKPOINTS


@pytest.fixture
def official(public_data):
    return public_data / "dialog-bAbI-tasks"


@pytest.mark.parametrize("task", [1, 2, 3, 4])
def test_tasks_1_to_4(official, task):
    assert evaluate(Run(Corpus("babi", official), task), oov=True).marks.per_dialog >= 99


def test_task_5_with_every_entity_renamed_and_the_result_lines_shuffled(official, tmp_path):
    kb, rng = read_facts(official / KB_FILE), random.Random(0)
    values = sorted({f.name for f in kb} | {f.value for f in kb if f.attribute != "R_rating"})
    names = {value: f"Château {number} d'Été" for number, value in enumerate(values)}

    def renamed(line):
        return type(line)(*(" ".join(names.get(word, word) for word in text.split()) for text in line))

    def edited(dialog):
        for kind, run in groupby(map(renamed, dialog), key=type):
            lines = list(run)
            yield from rng.sample(lines, len(lines)) if kind is Fact else lines

    test = split_file(5, "tst-OOV")
    write_facts(tmp_path / KB_FILE, map(renamed, kb))
    write_dialogs(tmp_path / test, (tuple(edited(dialog)) for dialog in read_dialogs(official / test)))
    shutil.copy(official / split_file(5, "trn"), tmp_path)
    marks = evaluate(Run(Corpus("babi", tmp_path)), oov=True).marks
    assert marks.per_response >= 99.9
    assert marks.per_dialog >= 99


def test_task_6_keeps_its_score(official):
    assert evaluate(Run(Corpus("babi", official), 6)).marks.per_response >= 48.5


@pytest.mark.parametrize("task", range(1, 7))
def test_they_hold_no_sentence_and_follow_the_default_recipe(task):
    checkpoint = load_checkpoint(CHECKPOINTS / f"babi-task{task}.safetensors")
    architecture, card = Run(Corpus("babi", None), task).settings()
    assert checkpoint.templates is None
    assert (checkpoint.architecture, checkpoint.card.recipe) == (architecture, card.recipe)
