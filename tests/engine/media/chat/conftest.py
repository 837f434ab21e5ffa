import json
from datetime import date
from functools import cache
from pathlib import Path

import pytest

from dqchat.engine.dialog.bookings import LiveDesk
from dqchat.engine.media.agent import load_media, load_table
from tests.engine.scripted import Scripted

TABLES = Path(__file__).parents[3] / "fixtures" / "tables"
TODAY = date(2027, 3, 10)
HOTELS = """name,city,price,stars,pool,parking,spa
Azur,Nice,80,2,no,yes,no
Baie,Nice,120,3,yes,no,no
Cap,Nice,200,5,yes,yes,
Docks,Lyon,90,3,no,yes,no
Azur,Nîmes,60,2,no,no,no
Eaux,Le Havre,70.5,1,no,no,no
"""
FERRIES = """from,to,departs,arrives,fare,cars
Oban,Craignure,07:30,08:20,£8.20,yes
Oban,Craignure,11:00,11:50,£8.20,yes
Oban,Craignure,17:45,18:35,£6.50,no
Oban,Lismore,09:00,09:55,£5.10,no
Craignure,Oban,08:45,09:35,£8.20,yes
Lismore,Oban,10:15,11:10,£5.10,no
"""


class Talk:
    """Says turns in the notation of `Scripted`, so that these tests are of the agent and not of a reader."""

    def __init__(self, agent, hook):
        self.agent = agent.fork(LiveDesk(hook))
        self.agent.reader = Scripted()

    def __call__(self, *turns):
        for text in turns:
            self.turn = self.agent.respond(text)
        self.reply = " ".join(self.turn.replies)
        self.answer = json.loads(json.dumps(self.turn.to_json()))
        self.goal = self.answer["belief"][0]["goal"]
        return self.answer


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "hotels.csv").write_text(HOTELS, encoding="utf-8")
    (folder / "ferries.csv").write_text(FERRIES, encoding="utf-8")

    @cache
    def load(table, **options):
        if table == "hotels":
            return load_media(folder / "hotels.csv", today=TODAY, reader="exact", **options)
        path = (folder if table == "ferries" else TABLES) / f"{table}.csv"
        return load_table(path, today=TODAY, reader="exact", **options)

    return lambda table="hotels", hook=None, **options: Talk(load(table, **options), hook)


@pytest.fixture
def talk(start):
    return start()


@pytest.fixture
def offered(talk):
    """Azur in Nice has just been offered."""
    assert talk("city=Nice arrival=2027-05-03 nights=2 guests=2 rest_any")["offer"] == "Azur"
    return talk
