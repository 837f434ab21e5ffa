"""Stories of someone going from a figure to the dialog behind it."""

import json
import shutil
import threading

import pytest

from dqchat.engine.chats.conversation import Conversation, latest_chat
from dqchat.engine.restaurant.babi.agent import load_babi_agent
from dqchat.engine.restaurant.babi.bookmark import Bookmark
from dqchat.engine.restaurant.babi.comparison import make_plan
from dqchat.engine.restaurant.babi.dialogs import Exchange, Fact, read_dialogs, split_file, write_dialogs
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.runs import Report
from dqchat.engine.restaurant.training import DevScore, Progress
from dqchat.engine.storage import CHECKPOINTS
from dqchat.tui.job import Job, Stopped
from dqchat.tui.workbench.babi.bench import BabiBench
from dqchat.tui.workbench.training import NETWORK_CHARTS, TrainingScreen, network_observer


@pytest.fixture(scope="module")
def plan(public_data, tmp_path_factory):
    """Task 5 cut short, with the greeting of the second test dialog changed so that the network misses it."""
    official, folder = public_data / "dialog-bAbI-tasks", tmp_path_factory.mktemp("corpus")
    shutil.copy(official / "dialog-babi-kb-all.txt", folder)
    for split in "trn", "dev":
        shutil.copy(official / split_file(5, split), folder)
    first, second, third = read_dialogs(official / split_file(5, "tst"))[:3]
    second = (second[0]._replace(system="[b]ahoy"), *second[1:])
    write_dialogs(folder / split_file(5, "tst"), [first, second, third])
    return make_plan(Corpus("babi", folder), 5)


async def test_two_keys_lead_from_a_figure_to_the_mistake_and_one_more_to_a_chat(at, plan):
    async with at(lambda: BabiBench(plan)) as user:
        assert "(66.7)" in user.sees("#grid")
        assert "1 ✓ expected [b]ahoy" in user.sees("#mistakes")
        await user.presses("enter", "enter")
        assert "dialog 2" in user.sees("#title")
        assert "▌● [b]ahoy" in user.sees() and "▌✗ DQMemNN+RDL: " in user.sees()
        await user.presses("down")
        assert "[b]ahoy" in user.sees("#transcript") and "2 memories" in user.sees("#attention")
        await user.presses("c")
        assert "turn 2 of 2" in user.sees("#transcript")
        await user.enters("in paris")
        assert "paris" in user.sees("#lookup")
        await user.presses("escape", "g")
        await user.picks("3")
        assert "dialog 3" in user.sees("#title")
    assert Conversation.open(latest_chat()).start() == []


@pytest.mark.slow
async def test_a_checkpoint_as_the_rival_stands_beside_the_model(at, plan, monkeypatch):
    monkeypatch.chdir(CHECKPOINTS)
    async with at(lambda: BabiBench(plan), (140, 40)) as user:
        await user.presses("m")
        await user.picks("babi-task1.safetensors")
        await user.presses("enter", "home", "down", "enter")
        assert "DQMemNN+RDL · right" in user.sees() and "babi-task1.safetensors · wrong" in user.sees()
        assert user.sees().count("hop 1→") == 2
        await user.presses("m", "enter")
        assert user.sees().count("Attention") == 1


async def test_exports(at, plan, tmp_path):
    async with at(lambda: BabiBench(plan)) as user:
        for name in "table.csv", "table.md", "predictions.jsonl", "table.doc":
            await user.presses("ctrl+s")
            await user.enters(str(tmp_path / name))
        assert "Choose another ending" in user.sees()
    assert "per_dialog" in (tmp_path / "table.csv").read_text()
    assert "| T5 |" in (tmp_path / "table.md").read_text()
    record, *responses = map(json.loads, (tmp_path / "predictions.jsonl").read_text().splitlines())
    assert len(responses) == record["responses"]


def test_the_live_agent_decides_as_batch_scoring_does(plan):
    result = plan.evaluate(plan.cells[0])
    turns = [line for line in result.eval_dialogs[0].dialog if isinstance(line, Exchange)]
    place = Bookmark(5, False, 0, len(turns) - 1)
    agent = load_babi_agent(result.run.corpus.folder, result.run.checkpoint_path(), place)
    steps = [agent.respond(line.user).trace.steps[0] for line in turns]
    assert [step.template for step in steps] == [str(answer.choice) for answer in result.marks.answers[0]]
    assert steps == result.steps(0)


def test_the_live_agent_searches_the_kb_and_needs_no_silence_typed(plan):
    run = plan.cells[0].run
    dialog = run.source.dialogs("tst")[0]
    agent = load_babi_agent(run.corpus.folder, run.checkpoint_path(), Bookmark(5, False, 0, 0))
    first_result = next(index for index, line in enumerate(dialog) if isinstance(line, Fact))
    said = [line.user for line in dialog[:first_result] if line.user != "<SILENCE>"]
    replies = [reply for text in said for reply in agent.respond(text).replies]
    call = next(index for index, reply in enumerate(replies) if reply.startswith("api_call"))
    assert replies[: call + 1] == [line.system for line in dialog[: call + 1]]
    cuisine, city = replies[call].split()[1:3]
    assert cuisine in replies[call + 1] and city in replies[call + 1]


async def test_training_draws_its_curves_and_stops_when_the_user_leaves(at):
    def train(monitor):
        observe = network_observer(monitor)
        for epoch in 1, 2:
            observe(
                Report("Training", epoch / 4, Progress(0, epoch, 1 / epoch, 0, DevScore(90, 40 * epoch, 0.3)))
            )
        while not threading.Event().wait(0.01):
            observe(Report("Training", 0.5))

    job = Job(train)
    async with at(lambda: TrainingScreen(job, NETWORK_CHARTS), wait=False) as user:
        await user.waits_for("■\u00a0per dialog", "50%")
        await user.pilot.press("ctrl+c")
    assert isinstance(job.future.exception(timeout=10), Stopped)
