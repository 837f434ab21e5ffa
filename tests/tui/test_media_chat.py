"""The hotel chat, with the real manager."""

import json
import subprocess
import sys
from datetime import date

from typer.testing import CliRunner

from dqchat.engine.chats.conversation import Conversation, latest_chat, unnamed_chat
from dqchat.engine.chats.file import read_chat
from dqchat.engine.chats.setup import Setup
from dqchat.engine.media.frames import Element, Frame
from dqchat.engine.media.trace import Hypothesis
from dqchat.tui.chat.media_chat import MediaChat, SimulatedChat
from dqchat.tui.chat.panes.frame_trees import belief_lines
from dqchat.tui.cli import app


def hotels(**options):
    setup = Setup("media", date(2027, 3, 1), **{"policy": "best", "seed": 0, **options})
    return Conversation(setup, None, unnamed_chat)


def test_trees_pick_out_what_differs():
    def state(probability, city, *more):
        place = Element("place", Frame("LOCATION", (Element("city", city, "stated"),)))
        graph = Frame("STATE", (place, Element("stars", 3, "confirmed"), *more))
        return Hypothesis(probability, graph, {}, 2)

    belief = [state(0.7, "Nice", Element("pool", True)), state(0.3, "Nîmes")]
    left, right = zip(
        *((line.plain[:40].strip(), line.plain[40:].strip()) for line in belief_lines(belief, 80)),
        strict=True,
    )
    assert left[1:] == ("├ LOCATION › ≠city=Nice ○", "├ stars=3 ✓", "└ ≠pool")
    assert right[1:] == ("├ LOCATION › ≠city=Nîmes ○", "└ stars=3 ✓", "≠no pool")


async def test_the_chat_is_clean_until_a_key_shows_the_belief(at):
    async with at(lambda: MediaChat(hotels(), show_belief=False), (140, 40)) as user:
        await user.enters("a hotel in Lyon with a pool")
        assert "Belief" not in user.sees()
        await user.presses("f2")
        assert "inform(city=Lyon)" in user.sees("#heard")
        assert "city=Lyon" in user.sees("#belief")
        assert "▶" in user.sees("#scores")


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
