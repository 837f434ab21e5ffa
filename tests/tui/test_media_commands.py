import json

import pytest
from typer.testing import CliRunner

from dqchat.kb.errors import InputError
from dqchat.tui.cli import app


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_eval_media_gives_every_policy_with_intervals():
    records = json.loads(run("eval", "media", "--dialogs", "20", "--json"))
    assert [record["policy"] for record in records] == ["baseline", "tuned", "hc", "cluster", "best"]
    for record in records:
        assert record["reward"] == pytest.approx(record["completion"] / 5 - record["turns"])
        assert record["reward_ci"][0] < record["reward"] < record["reward_ci"][1]


@pytest.mark.parametrize("policy", ["hc", "tuned"])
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
        ("train media --policy baseline", "nothing to train"),
        ("train media --policy hc --clusters 9", "no clusters"),
        ("train media --policy cluster --distance d4", "no distance"),
        ("train media --policy cluster --costs free", "no edit costs"),
    ],
)
def test_mistakes_are_named(command, cause):
    with pytest.raises(InputError, match=cause):
        run(*command.split())
