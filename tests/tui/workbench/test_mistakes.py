"""Stories of someone narrowing down a model's mistakes, and setting a rival against it."""

from pathlib import Path

import pytest

from dqchat.engine.restaurant.babi.comparison import make_plan
from dqchat.engine.restaurant.chat.learning import evaluation
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.tui.workbench.babi.mistakes import user_turns


async def test_a_search_and_a_filter_narrow_the_groups_until_esc(at, babi_bench):
    async with at(lambda: babi_bench("mine.py:asker")) as user:
        assert "6 wrong responses" in user.sees("#mistakes")
        await user.presses("slash")
        await user.enters("API_CALL")
        assert "2 of 6 wrong responses" in user.sees("#mistakes")
        await user.presses("f")
        await user.picks("first mistake")
        assert "1 of 6" in user.sees("#mistakes") and "api_call thai north" in user.sees("#cases")
        await user.presses("enter")
        assert "dialog 1 · 1 of 1" in user.sees("#title") and "turn 3 of 5" in user.sees("#transcript")
        await user.presses("escape", "escape")
        assert "asker: 6 wrong responses" in user.sees("#mistakes")


async def test_a_cell_of_the_confusion_table_leads_to_its_mistakes(at, babi_bench):
    async with at(lambda: babi_bench("mine.py:asker")) as user:
        await user.presses("2", "ctrl+s")
        await user.enters("acts.csv")
        assert "2 mistakes" in user.sees("#caption")
        assert "expected act: bye, chosen act: request_area" in user.sees("#caption")
        await user.presses("enter")
        assert "2 of 6" in user.sees("#mistakes") and "#2 thanks" in user.sees("#cases")
    assert Path("acts.csv").read_text().splitlines()[:3] == [
        "Expected,request_area,api_call,bye,inform_phone,request_food",
        "request_area,0,0,0,0,0",
        "api_call,2,0,0,0,0",
    ]


async def test_a_typed_rival_stays_as_a_column_with_the_groups_where_the_two_differ(at, babi_bench):
    async with at(lambda: babi_bench("mine.py:asker"), (140, 40)) as user:
        await user.presses("enter", "enter", "m")
        await user.picks("mine.py:nobody")
        assert any("defines nothing called" in notice.message for notice in user.app._notifications)
        await user.presses("up", "m")
        await user.picks("mine.py:leaver")
        assert "turn 4 of 5" in user.sees("#transcript") and "mine.py:leaver · wrong" in user.sees()
        await user.presses("escape")
        assert "mine.py:leaver" in user.sees("#grid") and "22.2 (0.0)" in user.sees("#grid")
        assert "2 mine.py:leaver right, mine.py:asker wrong" in user.sees("#mistakes")
        assert "3 mine.py:asker right, mine.py:leaver wrong" in user.sees("#mistakes")
        await user.presses("escape", "end")
        assert "mine.py:leaver: 7 wrong responses" in user.sees("#mistakes")
        await user.presses("m", "enter")
        assert "right," not in user.sees("#mistakes") and "22.2 (0.0)" in user.sees("#grid")


async def test_eval_tables_leads_to_the_turn_from_which_the_query_stayed_wrong(at, tables_bench):
    async with at(lambda: tables_bench("exact"), (140, 40)) as user:
        assert "66.7" in user.sees("#grid") and "1 city: missed" in user.sees("#mistakes")
        await user.presses("enter", "enter")
        assert "dialog 2" in user.sees("#title") and "turn 2 of 3" in user.sees("#transcript")
        assert "the city of lights" in user.sees("#reading")
        await user.presses("m")
        await user.picks("mine.py:Lyon")
        assert "exact · query wrong" in user.sees() and "mine.py:Lyon · query right" in user.sees()
        await user.presses("escape", "escape", "down")
        assert "1 exact right, mine.py:Lyon wrong" in user.sees("#mistakes")
        await user.presses("2", "ctrl+s")
        await user.enters("curve.csv")
    assert Path("curve.csv").read_text().splitlines()[1:] == [
        "exact,5,100.0,80.0",
        "mine.py:Lyon,3,70.0,33.3",
    ]


@pytest.mark.slow
def test_a_response_of_the_built_in_corpus_has_its_turn_and_its_sources(monkeypatch):
    monkeypatch.setattr(evaluation.generated_eval_dialogs, "__defaults__", (3,))
    plan = make_plan(Corpus("builtin", None))
    result = plan.evaluate(plan.cells[0])
    turns = user_turns(result, 0)
    assert len(turns) == len(result.eval_dialogs[0].questions)
    trace = result.trace(0, len(turns) - 1)
    assert len(trace.sources) == len(trace.steps[0].memories)
    assert {source.text for source in trace.sources if source.kind == "user"} <= set(turns)
