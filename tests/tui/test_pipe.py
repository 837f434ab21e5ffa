import json

import pytest
from typer.testing import CliRunner

from dqchat.engine.chats.file import read_chat
from dqchat.tui.cli import app


def dqchat(*arguments, stdin=b""):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


def answers(stdin):
    result = dqchat("restaurant", "--json", stdin=stdin)
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_plain_pipe_prints_only_replies_and_no_escapes(parrot):
    result = dqchat("restaurant", stdin=b"\xef\xbb\xbfone\r\n\xff\n\x1b[2Jtwo")
    assert result.stdout == "heard 1: one\nheard 2: \ufffd[2Jtwo\n"
    assert "line 2: that line is not UTF-8" in result.stderr


def test_json_answers_and_reset(parrot):
    first, reset, second = answers(b'{"text": "in Lisbon", "id": 7}\n{"reset": true}\n{"text": ""}\n')
    assert first["entities"] == {"LOC-1": "Lisbon"}
    assert reset == {"reset": True}
    assert second["replies"] == ["heard 1: "]


BAD_LINES = {
    "blank": b"",
    "words": b"hello",
    "list": b"[]",
    "no key": b"{}",
    "number": b'{"text": 3}',
    "two keys": b'{"text": "a", "reset": true}',
    "false reset": b'{"reset": false}',
    "n-best": b'{"nbest": [["a", 1]]}',
    "not UTF-8": b'{"text": "\xff"}',
    "surrogate": b'{"text": "\\ud800"}',
    "deep": b'{"x":' + b"[" * 200_000,
    "long turn": b'{"text": "%s"}' % (b"a" * 5001),
    "long line": b"a" * 2_500_000,
    "refused": b'{"text": "refuse"}',
}


@pytest.mark.parametrize("line", BAD_LINES.values(), ids=BAD_LINES)
def test_a_bad_line_gets_one_error_and_changes_nothing(parrot, line):
    _, error, after = answers(b'{"text": "a"}\n' + line + b'\n{"text": "b"}\n')
    assert list(error) == ["error"]
    assert after["replies"] == ["heard 2: b"]


def test_save_keeps_each_dialog_in_a_new_file(parrot, tmp_path):
    chat = tmp_path / "chat.jsonl"
    dqchat("restaurant", "--json", "--save", chat, stdin=b'{"text": "a"}\n{"reset": true}\n{"text": "b"}\n')
    assert "this file exists" in str(dqchat("restaurant", "--save", chat, stdin=b"c\n").exception)
    assert [read_chat(path).exchanges[0].said.text for path in (chat, tmp_path / "chat-2.jsonl")] == [
        "a",
        "b",
    ]


def test_a_saved_chat_is_continued_exported_and_replayed(parrot, tmp_path):
    chat = tmp_path / "chat.jsonl"
    dqchat("restaurant", "--save", chat, stdin=b"one\n")
    assert dqchat("open", chat, stdin=b"*two*\n").stdout == "heard 2: *two*\n"
    assert dqchat("export", chat).stdout.endswith("**User:** \\*two\\*\n\n**Agent:** heard 2: \\*two\\*\n")
    assert dqchat("replay", chat).exit_code == 0
    parrot.verb = "caught"
    before = chat.read_bytes()
    changed = dqchat("replay", chat)
    assert changed.exit_code == 1
    assert "  turn 1: one\n  - heard 1: one\n  + caught 1: one\n" in changed.stdout
    assert chat.read_bytes() == before


def test_replay_goes_on_past_a_file_that_is_no_chat(parrot, tmp_path):
    dqchat("restaurant", "--save", tmp_path / "good.jsonl", stdin=b"one\n")
    result = dqchat("replay", "--json", tmp_path / "missing.jsonl", tmp_path / "good.jsonl")
    missing, good = json.loads(result.stdout)
    assert result.exit_code == 2
    assert "cannot read it" in missing["error"]
    assert (good["turns"], good["changes"]) == (1, [])


def test_a_bad_date_is_named():
    result = dqchat("restaurant", "--today", "2027-02-30")
    assert result.exit_code == 2
    assert "2027-02-30" in result.stderr


def test_version():
    assert dqchat("--version").stdout.startswith("dqchat 0.")


def test_the_shell_completes_commands():
    request = {"_DQCHAT_COMPLETE": "complete_bash", "COMP_WORDS": "dqchat rest", "COMP_CWORD": "1"}
    assert CliRunner().invoke(app, env=request, prog_name="dqchat").stdout.split() == ["restaurant"]
