import json

import pytest

from dqchat.engine.media.tracking.dstc2 import read_calls
from dqchat.engine.media.tracking.tracker import load_tracker, score, top_hypothesis
from dqchat.kb.errors import InputError


def turn(system, words, *slu):
    def acts(pairs):
        return [{"act": act, "slots": slots} for act, slots in pairs]

    live = {
        "asr-hyps": [{"asr-hyp": words, "score": -0.1}],
        "slu-hyps": [{"slu-hyp": acts(pairs), "score": 1 / len(slu)} for pairs in slu],
    }
    return {"output": {"dialog-acts": acts(system)}, "input": {"live": live}}


LOG = {
    "caller-id": "a",
    "turns": [
        turn([("welcomemsg", [])], "i fancy korean food tonight", [("inform", [["food", "korean"]])]),
        turn([("request", [["slot", "area"]])], "any", [("inform", [["this", "dontcare"]])]),
        turn([("expl-conf", [["pricerange", "cheap"]])], "yes", [("affirm", [])]),
    ],
}


def test_tracking_needs_no_labels_and_reads_the_systems_act(tmp_path):
    (tmp_path / "log.json").write_text(json.dumps(LOG))
    (call,) = read_calls(tmp_path)
    for goals in (load_tracker().track(call), top_hypothesis(call)):
        assert list(goals)[-1] == {"food": "korean", "area": "any", "pricerange": "cheap"}


@pytest.mark.parametrize(
    ("log", "label", "cause"),
    [
        (None, None, "no DSTC2 dialog"),
        ("{", None, "not valid JSON"),
        ('{"turns": [{}]}', None, "lacks the key"),
        ("[]", None, "not in DSTC2's format"),
        (json.dumps(LOG), None, "label.json"),
        (json.dumps(LOG), '{"turns": []}', "has 0 turns"),
    ],
)
def test_bad_files_are_named(tmp_path, log, label, cause):
    for name, text in (("log.json", log), ("label.json", label)):
        if text:
            (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        score(load_tracker(), tmp_path)


def test_held_out_callers_gain_three_points(public_data):
    record = score(load_tracker(), public_data / "dstc2")
    assert (record["dialogs"], round(record["top_hypothesis"], 1)) == (400, 71.9)
    assert record["held_out"]["joint_goal"] >= record["held_out"]["top_hypothesis"] + 3
