"""Small corpora and plug-ins in the current folder, so that no screen shows a path or depends on weights."""

import json
from pathlib import Path

import pytest

from dqchat.engine.media import evaluation
from dqchat.engine.restaurant import experiments
from dqchat.engine.restaurant.babi.comparison import make_plan
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.kb.domain import HOTEL
from dqchat.kb.loading import open_catalog
from dqchat.tui.workbench.babi.bench import BabiBench
from dqchat.tui.workbench.media.bench import MediaBench
from dqchat.tui.workbench.tables.bench import TablesBench

DIALOGS = """\
1 hi\tHello , how may I help you ?
2 thai food\tWhat part of town do you have in mind?
3 north\tapi_call thai north
4 the phone number\tThe phone number of siam is siam_phone
5 bye\tyou are welcome

1 hello\tHello , how may I help you ?
2 in the south\tWhat kind of food would you like?
3 greek food\tapi_call greek south
4 thanks\tyou are welcome
"""
PLUGINS = """\
from dqchat.engine.understanding.reading import Mention, Reading, Role
from dqchat.kb.query import Constraint

def asker(history, candidates):
    if len(history) == 1:
        return "Hello , how may I help you ?"
    return "What part of town do you have in mind?"

def leaver(history, candidates):
    return "you are welcome"

def first(observation, mask):
    return int(mask.argmax())

class Lyon:
    def read(self, text, catalog, context):
        wish = Mention(0, len(text), Role.WISH, "city", Constraint.of("Lyon"), 0.7)
        return [Reading(mentions=(wish,), probability=0.7), Reading(probability=0.3)]
"""
REQUESTS = [
    [("a shop please", [], {}), ("Nice", ["city"], {"city": "Nice"})],
    [("hello", [], {}), ("the city of lights", ["city"], {"city": "Lyon"}), ("ok", [], {"city": "Lyon"})],
    [("in Lyon", [], {"city": "Lyon"})],
]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in experiments, evaluation:
        monkeypatch.setattr(module, "version", lambda _: "1.0")
    Path("mine.py").write_text(PLUGINS)


@pytest.fixture
def babi_bench(here):
    Path("calls").mkdir()
    for split in "train", "dev", "test":
        Path(f"calls/{split}.txt").write_text(DIALOGS)
    return lambda models: BabiBench(make_plan(Corpus("babi", Path("calls")), 6, model=models))


@pytest.fixture
def media_bench(here):
    def bench(policies, noise, dialogs, table=HOTEL, **world):
        catalog = open_catalog(table)

        def score(policy, noise, dialogs, progress):
            return evaluation.evaluate(policy, noise, dialogs, progress=progress, table=catalog, **world)

        return MediaBench(policies, noise, dialogs, score, catalog)

    return bench


@pytest.fixture
def tables_bench(here):
    Path("index.json").write_text(json.dumps({"shops": {"name": "name", "search": ["city"]}}))
    Path("shops.csv").write_text("name,city\nAlba,Lyon\nBora,Nice\nCima,Nice\n")
    dialogs = (
        {"id": f"d{number}", "turns": [dict(zip(("text", "asked", "query"), t, strict=True)) for t in turns]}
        for number, turns in enumerate(REQUESTS, 1)
    )
    Path("shops.jsonl").write_text("\n".join(map(json.dumps, dialogs)))
    return lambda reader: TablesBench(Path(), reader)
