"""The readers as a whole: taught words, any text, scoring and training."""

import json
from datetime import date
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Context
from dqchat.engine.understanding.scoring import accuracy, read_tables, score_dialog
from dqchat.kb.domain import HOTEL, RESTAURANT
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint
from dqchat.tui.cli import app

CARS = Path(__file__).parents[2] / "fixtures" / "tables" / "cars.csv"
OPEN = Context(date(2027, 3, 10))
WORDS = "not no yes or to 0 7 -3 1e9 99999999999 12k € 3pm 30 May July next week later more night one first"
WORDS += " years old cheaper Lyon Thai Kia pool , ? 👍"
reader, catalog = cache(load_reader), cache(open_catalog)


@pytest.mark.parametrize("name", ["judge", "exact"])
def test_a_taught_word_wins(name):
    taught = load_reader(name, {"blorp": ("make", "Kia"), "ford": ("make", "Tesla")})
    for text, make in (("a blorp please", "Kia"), ("a ford", "Tesla")):
        assert taught.read(text, catalog(CARS), OPEN)[0].wishes == {"make": Constraint.of(make)}


def test_a_taught_word_can_be_refused():
    taught = load_reader(taught={"blorp": ("make", "Kia")})
    [best, *_] = taught.read("anything but a blorp", catalog(CARS), OPEN)
    assert best.wishes == {"make": Constraint(none_of=("Kia",))}


@given(
    st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join),
    st.sampled_from([CARS, HOTEL, RESTAURANT]),
    st.sampled_from(["en", "fr"]),
)
def test_any_text_gives_a_distribution_of_readings(text, table, lang):
    held = {
        "arrival": Constraint.of("2027-05-03"),
        "time": Constraint.of("20:00"),
        "price": Constraint(high=90),
    }
    held = {key: wish for key, wish in held.items() if key in catalog(table).domain.details}
    readings = reader().read(text, catalog(table), Context(OPEN.today, lang, "offer", (), held, (0, 1), 1))
    chances = [reading.probability for reading in readings]
    assert 0 < sum(chances) < 1.0001
    assert chances == sorted(chances, reverse=True)
    assert all(0 <= m.start < m.end <= len(text) for reading in readings for m in reading.mentions)


def test_a_folder_without_a_judge_is_refused(tmp_path):
    with pytest.raises(InputError, match="not the folder of a reader"):
        load_reader(tmp_path)
    (tmp_path / "judge.onnx").write_text("cut short")
    with pytest.raises(InputError, match="damaged"):
        load_reader(tmp_path)


def test_eval_tables_scores_the_last_query_beside_exact_words(tmp_path):
    (tmp_path / "index.json").write_text('{"cars": {"name": "title", "search": ["make", "price"]}}')
    (tmp_path / "cars.csv").write_bytes(CARS.read_bytes())
    requests = [("a Kia", {"make": "Kia"}), ("a vw under 9000", {"make": "Volkswagen", "price": "9000"})]
    requests.append(("a Ford", {"make": "Kia"}))
    lines = [{"id": text, "turns": [{"text": text, "asked": [], "query": query}]} for text, query in requests]
    (tmp_path / "cars.jsonl").write_text("\n".join(map(json.dumps, lines)))
    cars, total = json.loads(
        CliRunner().invoke(app, ["eval", "tables", "--data", str(tmp_path), "--json"]).stdout
    )
    assert (cars["table"], cars["dialogs"], cars["accuracy"], cars["exact_words"]) == ("cars", 3, 66.7, 33.3)
    assert sum(point["turns"] for point in total["reliability"]) == 3


@pytest.mark.slow
def test_the_judge_reads_real_requests_over_other_tables(public_data):
    tables = read_tables(public_data / "tables" / "dev")
    records = [score_dialog(reader(), name, table, one) for name, table, dialogs in tables for one in dialogs]
    assert accuracy(records)["accuracy"] >= 93
