"""The hotel chat, with the real manager."""

import json
import subprocess
import sys
from datetime import date

from typer.testing import CliRunner

from dqchat.engine.chats.conversation import Conversation, latest_chat, unnamed_chat
from dqchat.engine.chats.file import read_chat
from dqchat.engine.chats.setup import Setup
from dqchat.tui.chat.media_chat import MediaChat, SimulatedChat
from dqchat.tui.cli import app


def hotels(**options):
    setup = Setup("media", date(2027, 3, 1), **{"policy": "best", "seed": 0, **options})
    return Conversation(setup, None, unnamed_chat)


async def test_the_chat_is_clean_until_a_key_shows_the_belief(at):
    async with at(lambda: MediaChat(hotels(), show_belief=False), (140, 40)) as user:
        await user.enters("a hotel in Lyon with a pool")
        assert "Belief" not in user.sees()
        assert "policy careful" in user.sees("#title")
        await user.presses("f2")
        assert "inform(city=Lyon" in user.sees("#heard")
        assert "city=Lyon" in user.sees("#belief")
        assert "▶" in user.sees("#scores")
        await user.enters("in Nice 0.6 | in Nîmes")
        assert "each part its probability" in user.sees()
        await user.enters("in Nice 0.6 | in Nîmes 0.4")
        assert "city=Nice" in user.sees("#belief") and "city=Nîmes" in user.sees("#belief")


async def test_the_simulated_user_talks_at_each_enter_and_each_dialog_replays(at):
    async with at(lambda: SimulatedChat(hotels(simulate=True, noise=0.3), show_belief=True)) as user:
        first_goal = user.sees("#goal")
        await user.presses("enter", "ctrl+n", "enter", "enter", "ctrl+z", "x", "enter")
        assert user.sees("#goal") != first_goal
        assert "turn 2 of 2" in user.sees("#transcript")
    assert read_chat(latest_chat()).setup.seed == 1
    assert Conversation.open(latest_chat()).start() == []


def test_a_piped_simulation_runs_to_its_verdict():
    turns = CliRunner().invoke(app, ["media", "--simulate", "--noise", "0", "--json"]).stdout.splitlines()
    assert json.loads(turns[0])["verdict"] is None
    assert "meets the goal" in json.loads(turns[-1])["verdict"]


def test_a_noisy_chat_with_an_nbest_list_replays_without_torch(tmp_path):
    chat = str(tmp_path / "chat.jsonl")
    lines = '{"nbest": [["in Lyon", 0.6], ["in Lille", 0.4]]}\n{"nbest": []}\n{"text": "with a pool"}\n'
    result = CliRunner().invoke(app, ["media", "--json", "--noise", "0.3", "--save", chat], input=lines)
    assert ["error" in json.loads(line) for line in result.stdout.splitlines()] == [False, True, False]
    script = "import sys; sys.modules['torch'] = None; from dqchat.tui.cli import main; main()"
    replay = subprocess.run([sys.executable, "-c", script, "replay", chat], capture_output=True, text=True)
    assert (replay.returncode, replay.stdout) == (0, f"{chat}: none of 2 turns changed\n")
