"""A corpus in bAbI's format with its own file names and entity types."""

import json
import random
from itertools import permutations
from pathlib import Path

import pytest

from dqchat.engine.restaurant.babi.dialogs import SILENCE, Exchange, Fact, write_dialogs, write_facts
from dqchat.engine.restaurant.babi.files import PARTS, find_file
from dqchat.kb.errors import InputError

SEEN, UNSEEN = ["oslo", "riga", "bern", "lima"], ["kyiv", "doha", "male"]


def facts(origin, destination, prefix):
    name = f"flight_{origin}_{destination}"
    values = {"origin": origin, "destination": destination, "gate": f"gate_{origin[0]}{destination[0]}"}
    return [Fact(name, prefix + attribute, value) for attribute, value in values.items()]


def dialog(cities, prefix, rng):
    origin, destination = rng.sample(cities, 2)
    wish = rng.choice([f"from {origin} to {destination}", f"get me to {destination} , leaving {origin}"])
    found = facts(origin, destination, prefix)
    return (
        Exchange("hi", "where to ?"),
        Exchange(wish, f"api_call {origin} {destination}"),
        *found,
        Exchange(SILENCE, f"take {found[0].name} at {found[2].value}"),
    )


def write_flights(folder, prefix="R_"):
    rng = random.Random(0)
    routes = [*permutations(SEEN, 2), *permutations(UNSEEN, 2)]
    write_facts(folder / "flights-kb.txt", [fact for route in routes for fact in facts(*route, prefix)])
    for name, cities, count in (
        ("train", SEEN, 96),
        ("valid", SEEN, 16),
        ("test", SEEN, 8),
        ("test_oov", UNSEEN, 16),
    ):
        write_dialogs(folder / f"flights.{name}.txt", [dialog(cities, prefix, rng) for _ in range(count)])


@pytest.mark.parametrize(("model", "prefix"), [("dqmemnn", "R_"), ("dqmemnn", ""), ("hcn", "R_")])
def test_flights_between_unseen_cities(dqchat, model, prefix):
    write_flights(Path("flights"), prefix)
    record = json.loads(dqchat(f"eval --data flights --oov --model {model} --json --export p.jsonl").stdout)
    assert (record["per_dialog"], record["paper"]) == (100, None)
    assert "[ORIGIN-" in json.loads(Path("p.jsonl").read_text().splitlines()[2])["query"]


def test_nothing_is_labelled_rdl_if_nothing_is_delexicalized(dqchat):
    write_flights(Path("flights"))
    for path in Path("flights").glob("flights.*"):
        path.write_text("1 hi\twhere to ?\n")
    with pytest.raises(InputError, match="nothing can be delexicalized"):
        dqchat("eval --data flights")
    assert "100 (100)" in dqchat("eval --data flights --no-rdl").stdout


def test_files_are_known_by_a_word_of_their_name_or_by_the_manifest(tmp_path):
    for name in (
        "a.train",
        "task2-dev.txt",
        "task1-dev.txt",
        "Test.TXT",
        "test-oov.txt",
        "train_kb.txt",
        "test.md",
    ):
        (tmp_path / name).touch()
    found = [path and path.name for path in (find_file(tmp_path, 1, part) for part in PARTS)]
    assert found == ["a.train", "task1-dev.txt", "Test.TXT", "test-oov.txt", "train_kb.txt", None]
    (tmp_path / "b.train").touch()
    with pytest.raises(InputError, match=r"a\.train and b\.train could both"):
        find_file(tmp_path, 1, "trn")
    (tmp_path / "corpus.toml").write_text('train = "monday.log"')
    assert find_file(tmp_path, 1, "trn").name == "monday.log"
    (tmp_path / "corpus.toml").write_text('trian = "monday.log"')
    with pytest.raises(InputError, match="'trian' is not one of"):
        find_file(tmp_path, 1, "trn")
