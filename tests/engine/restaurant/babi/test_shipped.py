"""The shipped checkpoints on the official corpus."""

import json
import random
import shutil
from itertools import groupby

import pytest
from typer.testing import CliRunner

from dqchat.engine.restaurant.babi.agent import load_babi_agent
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
from dqchat.engine.restaurant.experiments import evaluate, paper_figure
from dqchat.engine.restaurant.runs import Run
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.errors import InputError
from dqchat.tui.cli import app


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


@pytest.mark.parametrize(
    ("name", "old", "new", "is_shipped", "has_paper"),
    [
        (split_file(1, "trn"), "\n", "\r\n", True, True),
        (split_file(1, "trn"), "i'm on it", "right away", False, False),
        (split_file(1, "dev"), "i'm on it", "right away", False, False),
        (split_file(1, "tst"), "i'm on it", "right away", True, False),
        (KB_FILE, "\tseoul", "\tbusan", True, False),  # a city that training never names
        (KB_FILE, "\tparis", "\tlyon", False, False),
        (KB_FILE, "\tseoul", "\ttable", False, False),  # a word of the training dialogs
        (KB_FILE, "R_number", "R_seats", False, False),
    ],
)
def test_a_shipped_model_goes_only_with_the_files_it_was_trained_on(
    official, tmp_path, name, old, new, is_shipped, has_paper
):
    for path in [official / KB_FILE, *official.glob("*task1*")]:
        text = path.read_text("utf-8")
        assert path.name != name or old in text
        (tmp_path / path.name).write_bytes((text.replace(old, new) if path.name == name else text).encode())
    run = Run(Corpus("babi", tmp_path), 1)
    assert run.checkpoint_path().is_relative_to(CHECKPOINTS) == is_shipped
    assert bool(paper_figure(run, oov=False)) == has_paper


def test_only_task_6_does_without_its_kb(official, tmp_path):
    for path in official.glob("*task[56]*"):
        if "kb" not in path.name:
            shutil.copy(path, tmp_path)
    result = evaluate(Run(Corpus("babi", tmp_path), 6))
    assert result.record["checkpoint"] == "babi-task6.safetensors"
    assert result.marks.per_response >= 48
    with pytest.raises(InputError, match=KB_FILE):
        evaluate(Run(Corpus("babi", tmp_path), 5))


def test_restaurant_chats_with_a_babi_network_over_its_kb(official):
    line = ["restaurant", "--json", "--checkpoint", str(CHECKPOINTS / "babi-task5.safetensors")]
    turns = ["hello", "can you book a table in paris with french food for four in a cheap price range"]
    typed = "".join(json.dumps({"text": turn}) + "\n" for turn in turns)
    printed = CliRunner().invoke(app, [*line, "--data", str(official)], typed, catch_exceptions=False).stdout
    last = json.loads(printed.splitlines()[-1])
    ratings = {
        fact.name: int(fact.value)
        for fact in read_facts(official / KB_FILE)
        if fact.attribute == "R_rating" and fact.name in last["entities"].values()
    }
    assert len(ratings) > 1
    assert max(ratings, key=ratings.get) == last["offer"]
    kinds = [source["kind"] for source in last["sources"]]
    assert [kind == "result" for kind in kinds] == [" R_" in line for line in last["steps"][-1]["memories"]]
    assert {"constraints", "order", "matches", "row", "asks", "booking"} <= last.keys()


def test_without_the_best_rating_in_memory_another_restaurant_is_offered(official):
    agent = load_babi_agent(official, CHECKPOINTS / "babi-task5.safetensors")
    agent.respond("hello")
    steps = agent.respond(
        "book a table in paris with french food for four in a cheap price range"
    ).trace.steps
    best = next(slot for slot, memory in enumerate(steps[-1].memories) if memory.endswith("R_rating 8"))
    again = agent.decide_without(1, len(steps) - 1, best)
    assert again.template != steps[-1].template and again.memories == steps[-1].memories
    assert [hop[best] for hop in again.attention] == [0, 0, 0]


def test_task_6_keeps_its_score(official):
    record = evaluate(Run(Corpus("babi", official), 6)).record
    assert record["per_act"] > record["per_response"] >= 48.5


@pytest.mark.parametrize("task", range(1, 7))
def test_they_hold_no_sentence_and_follow_the_default_recipe(official, task):
    checkpoint = load_checkpoint(CHECKPOINTS / f"babi-task{task}.safetensors")
    architecture, card = Run(Corpus("babi", official), task).settings()
    assert checkpoint.templates is None
    assert (checkpoint.architecture, checkpoint.card.recipe) == (architecture, card.recipe)
