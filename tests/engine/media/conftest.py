from datetime import date

import pytest

from dqchat.engine.media.acts import utterance
from dqchat.engine.media.agent import MediaAgent
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.wording import Wording
from dqchat.kb.hotels import load_hotels

HOTELS = """name,city,price,stars,pool,parking,spa
Azur,Nice,80,2,no,yes,no
Baie,Nice,120,3,yes,no,no
Cap,Nice,200,5,yes,yes,
Docks,Lyon,90,3,no,yes,no
Azur,Nîmes,60,2,no,no,no
Eaux,Le Havre,70.5,1,no,no,no
"""


class Scripted:
    """Stands in for the understanding, so that these tests are of the manager alone."""

    def understand(self, texts, context):
        return self.heard


class Talk:
    def __init__(self, hotels, policy, language):
        self._understanding = Scripted()
        manager = Manager(hotels, policy)
        self.agent = MediaAgent(manager, self._understanding, Wording(language), 0.0, date(2027, 3, 1), 0)

    def __call__(self, *concepts):
        return self.hear((concepts, 1.0))

    def hear(self, *nbest):
        self._understanding.heard = [(utterance(*concepts), p) for concepts, p in nbest]
        turn = self.agent.respond("")
        self.reply, self.goal = " ".join(turn.replies), turn.trace.belief[0].goal
        return turn.trace


@pytest.fixture(scope="session")
def few_hotels_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("kb") / "hotels.csv"
    path.write_text(HOTELS, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def start_talk(few_hotels_file):
    return lambda policy=None, language="en": Talk(
        load_hotels(few_hotels_file), policy or Baseline(), language
    )


@pytest.fixture
def talk(start_talk):
    return start_talk()
