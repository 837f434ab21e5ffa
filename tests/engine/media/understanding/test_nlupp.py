import json

import pytest
from typer.testing import CliRunner

from dqchat.engine.media.understanding.nlupp import SCORED, STUDIED, score_nlupp
from dqchat.kb.errors import InputError
from dqchat.tui.cli import app


def day(number, month=4):
    return {"value": {"day": number, "month": month, "year": 2022}}


ENTRIES = [
    {"text": "from 2 April to 5 April", "slots": {"date_from": day(2), "date_to": day(5)}},
    {"text": "3 adults and 1 child", "slots": {"adults": {"value": 3}, "kids": {"value": 1}}},
    {"text": "two rooms", "slots": {"rooms": {"value": 3}}},  # A miss.
    {"text": "9 April to 1 April", "slots": {"date_from": day(9), "date_to": day(1)}},  # Only the arrival.
    {"text": "I came yesterday", "slots": {"date_from": day(14, month=3)}},  # Left out.
    {"text": "for six people"},  # Invented.
]


def test_the_command_counts_hits_misses_and_inventions(tmp_path):
    (tmp_path / "nlupp-hotels").mkdir()
    for fold in SCORED:
        (tmp_path / "nlupp-hotels" / f"fold{fold}.json").write_text(json.dumps(ENTRIES if fold == 5 else []))
    options = ["eval", "language", "--data", str(tmp_path), "--json"]
    total = json.loads(CliRunner().invoke(app, options).stdout)[0]
    assert (total["set"], total["cases"], total["accuracy"], total["invented"]) == ("nlupp-hotels", 5, 80, 1)
    assert total["accuracy_ci"][0] < 80 < total["accuracy_ci"][1]


@pytest.mark.parametrize(("content", "cause"), [("[{", "not valid JSON"), ("[3]", "not a fold of NLU")])
def test_a_bad_fold_is_named(tmp_path, content, cause):
    (tmp_path / "fold5.json").write_text(content)
    with pytest.raises(InputError, match=f"fold5.json.*{cause}"):
        score_nlupp(tmp_path)


def test_the_studied_folds_stay_above_the_target(public_data):
    assert score_nlupp(public_data / "nlupp-hotels", STUDIED)[0].accuracy >= 80
