"""The tour, on the shipped agents: its turns must do what its sentences say."""

import pytest
from typer.testing import CliRunner

from dqchat.engine.chats.conversation import Conversation
from dqchat.tui.chat.tour import STOPS, Tour, heading
from dqchat.tui.chat.tour_script import CHECKS, TOUR, play
from dqchat.tui.cli import app


def visit(chapter):
    """The trace and the trial at each stop, by its title."""
    conversation, seen = Conversation(chapter.setup), {}
    conversation.start()
    for stop in chapter.stops:
        _, trial = play(conversation, stop)
        seen[stop.title] = conversation.exchanges and conversation.exchanges[-1].turn.trace, trial
    return seen


def test_the_network_does_what_the_tour_says():
    seen = visit(TOUR[0])
    assert seen["placeholders"][0].delexicalized.startswith("[CUI-1] food in [LOC-1]")
    offer, trial = seen["switching a memory off"]
    assert offer.understood["location"] == "Porto"
    assert [step.template.split()[0] for step in offer.steps][-2:] == ["api_call", "offer"]
    assert offer.steps[-1].memories[trial.memory].endswith("rank:1")
    assert max(hop[trial.memory] for hop in offer.steps[-1].attention) > 0.3
    assert trial.step.template != offer.steps[-1].template


def test_the_manager_does_what_the_tour_says():
    seen = {title: trace for title, (trace, _) in visit(TOUR[1]).items()}
    assert [one.goal.get("city") for one in seen["the belief"].belief[:2]] == ["Nice", "Nîmes"]
    top, rival = seen["the update"].belief[:2]
    assert (top.goal["city"], rival.goal["city"]) == ("Nîmes", "Nantes")
    assert top.update.heard < rival.update.heard and top.update.fit > rival.update.fit
    assert seen["choosing an action"].scores[0].chosen
    best = seen["when checking pays"].scores[0]
    assert best.chosen and best.label.startswith(CHECKS) and "guests" in best.label


def test_piped_it_is_text():
    printed = CliRunner().invoke(app, ["tour"]).stdout
    assert all(heading(place) in printed for place in range(len(STOPS)))
    assert printed.count("User: make that Porto") == 1
    assert "as the tour expects" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_enter_walks_through_it_and_a_stray_turn_does_not_derail_it(at, size):
    async with at(Tour, size, wait=False) as user:
        for place, (_, stop) in enumerate(STOPS):
            await user.waits_for(heading(place))
            await user.pilot.pause(0.2)
            assert user.app.screen.guide.max_scroll_y == 0
            assert not [pane for pane in stop.panes if "(Tab, F4)" in user.sees(f"#{pane}")]
            if place == 2:
                await user.pilot.press(*"hi", "enter")
                await user.waits_for("❯ hi")
            if place == 8:
                await user.pilot.press("ctrl+b")
                await user.waits_for(heading(7), "another choice")
                await user.pilot.press("enter")
                await user.waits_for(heading(8))
            assert ("❯ hi" in user.sees()) == (place == 2)
            await user.pilot.press("enter")
    assert not user.app.is_running
