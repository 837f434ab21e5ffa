"""Each chat screen at both sizes, in light and dark. The turns are recorded, so no weights bear on them."""

from dataclasses import replace
from pathlib import Path

import pytest

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.file import read_chat
from dqchat.engine.chats.setup import Setup
from dqchat.tui.chat.media_chat import MediaChat
from dqchat.tui.chat.memory_chat import MemoryChat
from dqchat.tui.chat.tour import GuidedMedia

CHATS = Path(__file__).parents[1] / "fixtures" / "chats"

pytestmark = pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["small", "large"])


class Recording:
    """An agent that gives a saved chat's answers, whatever it is told."""

    title, welcome, examples = "restaurant", "Hello!", ("something cheap",)

    def __init__(self, exchanges, notes):
        self.turns, self.notes, self.place = [exchange.turn for exchange in exchanges], notes, 0

    def respond(self, _):
        self.place += 1
        return self.turns[self.place - 1]

    respond_nbest = respond

    def decide_without(self, turn, step, memory):
        """As if the runner-up had won, on the next memory."""
        first = self.turns[turn].trace.steps[step]
        moved = tuple(float(number == memory + 1) for number in range(len(first.memories)))
        ranking = ((first.ranking[1][0], 0.8), (first.template, 0.2))
        attention = (*first.attention[:-1], moved)
        return replace(first, template=ranking[0][0], probability=0.8, attention=attention, ranking=ranking)


@pytest.fixture
def recorded(monkeypatch):
    def load(name, *, told=True, notes=()):
        saved = read_chat(CHATS / f"{name}.jsonl")
        monkeypatch.setattr(Setup, "load", lambda _: Recording(saved.exchanges, notes))
        conversation = Conversation(saved.setup)
        conversation.exchanges = saved.exchanges if told else ()
        return conversation

    return load


def assert_nothing_is_cut_off(user):
    assert "(Tab, F4)" not in user.sees()
    assert not [line for line in user.sees().splitlines() if line.rstrip(" │┃").endswith("…")]


async def test_a_student_asks_why_this_restaurant_was_offered(at, recorded, snapshot, size):
    async with at(lambda: MemoryChat(recorded("restaurant")), size) as user:
        assert "→100 result: [NAME-2] rank 1" in user.sees("#attention")
        assert_nothing_is_cut_off(user)
        await snapshot(user, "offer")

        await user.presses("f5")
        await snapshot(user, "which-memory")
        await user.picks("rank 1")
        assert "another choice" in user.sees("#templates")
        assert_nothing_is_cut_off(user)
        await snapshot(user, "memory-off")

        await user.presses("f5")
        assert "another choice" not in user.sees()
        await user.presses("f1", "end")
        assert "<unk>" in user.sees("#reader")
        await snapshot(user, "marks")


async def test_a_student_asks_why_the_manager_checked(at, recorded, snapshot, size):
    async with at(lambda: MediaChat(recorded("hotels"), show_belief=True), size) as user:
        assert "ask again for guests" in user.sees("#scores")
        assert "runner-up" in user.sees("#summary").lower()
        assert_nothing_is_cut_off(user)
        await snapshot(user, "check")

        await user.presses(*["pageup"] * 4)
        assert "city=Nîmes" in user.sees("#belief").splitlines()[2]
        assert_nothing_is_cut_off(user)
        await snapshot(user, "update")

        await user.presses("f4")
        assert "Hypothesis 2" in user.sees()
        await snapshot(user, "trees")


async def test_a_developer_lists_her_own_table(at, recorded, snapshot, size):
    cars = recorded("cars", notes=["line 7: “POA” is no price"])
    async with at(lambda: MediaChat(cars, show_belief=False), size) as user:
        assert "priced at" not in user.sees()
        await snapshot(user, "list")
        await user.presses("f2", "pageup")
        assert_nothing_is_cut_off(user)
        await snapshot(user, "own-table")


async def test_the_tour_points_at_the_summary(at, recorded, snapshot, size):
    async with at(lambda: GuidedMedia(recorded("hotels", told=False), True).begin_at(11), size) as user:
        await user.waits_for("the summary")
        assert_nothing_is_cut_off(user)
        await snapshot(user, "tour")
