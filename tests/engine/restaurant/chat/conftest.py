from datetime import date

import pytest

from dqchat.engine.restaurant.agent import load_restaurant
from dqchat.kb.domain import RESTAURANT
from dqchat.kb.loading import open_catalog

TODAY = date(2027, 3, 10)  # a Wednesday
TABLE = """\
name,cuisine,location,price,rating,seats,phone,address
Blue Door,Thai,São Paulo,cheap,4.1,4,555 0101,1 Elm Row
Green Gate,Thai,São Paulo,cheap,4.8,6,,2 Elm Row
Red Lamp,Thai,São Paulo,cheap,3.2,8,555 0103,3 Elm Row
Grey Mill,Thai,São Paulo,cheap,4.5,8,555 0104,4 Elm Row
Tall Pine,Thai,São Paulo,cheap,2.0,8,555 0105,5 Elm Row
Twin Oak,Modern European,Nice,expensive,4.0,8,555 0106,6 Elm Row
Twin Oak,Italian,Little Italy,moderate,3.0,8,555 0107,7 Elm Row
Ask,Italian,Nice,cheap,3.5,2,555 0108,8 Elm Row
[/bold] {name} [LOC-1],Georgian,Nice,moderate,4.0,8,555 0109,9 Elm Row
"""


@pytest.fixture(scope="session")
def catalog():
    return open_catalog(RESTAURANT)


@pytest.fixture
def small_kb(tmp_path):
    path = tmp_path / "restaurants.csv"
    path.write_text(TABLE, encoding="utf-8")
    return path


@pytest.fixture
def agent(small_kb):
    return load_restaurant(small_kb, today=TODAY)


@pytest.fixture
def say(agent):
    """Send some turns, and return the JSON answer to the last."""
    return lambda *texts: [agent.respond(text).to_json() for text in texts][-1]
