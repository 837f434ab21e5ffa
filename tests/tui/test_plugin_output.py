"""What a plug-in prints stays out of a command's results."""

import json
import subprocess
import sys

import pytest

NOISY = """
print("loading")

def act(observation, mask):
    print("deciding")
    return mask.argmax()

def reply(history, candidates):
    print("deciding")
    return candidates[0]
"""


@pytest.mark.parametrize(
    "command",
    [
        "eval media --policy noisy.py:act --dialogs 2",
        "eval --model noisy.py:reply --data .",
        "sweep --policy noisy.py:act --dialogs 2 --seeds 2 --jobs 2",
    ],
)
@pytest.mark.slow
def test_json_is_all_that_is_printed(tmp_path, command):
    (tmp_path / "noisy.py").write_text(NOISY)
    for split in ("train", "dev", "test"):
        (tmp_path / f"{split}.txt").write_text("1 hello\thi there\n2 bye\tsee you\n")
    program = [sys.executable, "-c", "from dqchat.tui.cli import main; main()", *command.split(), "--json"]
    result = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(result.stdout)
    assert "loading" in result.stderr and "deciding" in result.stderr
