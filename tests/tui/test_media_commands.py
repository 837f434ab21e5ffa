import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dqchat.kb.errors import InputError
from dqchat.tui.cli import app

CARS = str(Path(__file__).parents[1] / "fixtures" / "tables" / "cars.csv")


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_eval_media_gives_every_policy_with_intervals():
    records = json.loads(run("eval", "media", "--dialogs", "20", "--json"))
    assert [record["policy"] for record in records] == ["baseline", "tuned", "hc", "cluster", "best"]
    for record in records:
        assert record["reward"] == pytest.approx(record["completion"] / 5 - record["turns"])
        assert record["reward_ci"][0] < record["reward"] < record["reward_ci"][1]


@pytest.mark.parametrize("policy", ["hc", "tuned", pytest.param("best", marks=pytest.mark.slow)])
def test_training_writes_a_new_file_that_eval_takes(tmp_path, monkeypatch, policy):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{policy}.safetensors").write_text("mine")
    written = run(
        "train", "media", "--policy", policy, "--iterations", "1", "--dialogs", "10", "--noise", "0.2"
    )
    assert written == f"{policy}-2.safetensors\n"
    assert (tmp_path / f"{policy}.safetensors").read_text() == "mine"
    assert (
        json.loads(run("eval", "media", "--policy", written.strip(), "--dialogs", "5", "--json"))["dialogs"]
        == 5
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eval media --policy bset", "no policy 'bset'"),
        ("eval media --policy baseline --lambda 1", "no λ"),
        ("eval media --policy best --policy best", "named twice"),
        ("eval media --user nobody", "no user 'nobody'"),
        ("eval media --export table.txt", "must end in"),
        ("train media --policy hc --general", "best or tuned"),
        ("train media --policy baseline", "nothing to train"),
        ("train media --policy hc --clusters 9", "no clusters"),
        ("train media --policy cluster --distance d4", "no distance"),
        ("train media --policy cluster --costs free", "no edit costs"),
    ],
)
def test_mistakes_are_named(command, cause):
    with pytest.raises(InputError, match=cause):
        run(*command.split())


def test_listed_and_repeated_policies_are_each_compared_with_the_first(tmp_path):
    export = tmp_path / "dialogs.jsonl"
    options = "--policy", "baseline,best", "--policy", "hc", "--dialogs", "30", "--export", str(export)
    first, *others = json.loads(run("eval", "policies", CARS, *options, "--json"))
    assert [record["policy"] for record in others] == ["best", "hc"] and "reward_gain" not in first
    for record in others:
        assert record["reward_gain"] == pytest.approx(record["reward"] - first["reward"])
        assert record["reward_gain_ci"][0] <= record["reward_gain"] <= record["reward_gain_ci"][1]
    assert len(export.read_text().splitlines()) == 90
    with pytest.raises(InputError, match="--force"):
        run("eval", "policies", CARS, *options)


def test_eval_media_takes_other_hotels(tmp_path):
    (tmp_path / "own.csv").write_text("name,city,price\nAzur,Nice,80\nDocks,Lyon,90\n")
    options = "--kb", str(tmp_path / "own.csv"), "--dialogs", "20", "--noise", "0", "--json"
    assert {record["completion"] for record in json.loads(run("eval", "media", *options))} == {100}


@pytest.mark.slow
def test_a_sweep_takes_a_policy_trained_for_a_table_and_a_plug_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def first(observation, mask):\n    return int(mask.argmax())\n")
    training = "--policy", "cluster", "--table", CARS, "--iterations", "0", "--dialogs", "50"
    policies = [run("train", "media", *training).strip(), "mine.py:first"]
    grid = "--policy", ",".join(policies), "--table", CARS, "--dialogs", "10", "--seeds", "1", "--jobs", "2"
    assert [record["policy"] for record in json.loads(run("sweep", *grid, "--json"))] == policies
