"""From a table to a working agent."""

import csv
import json
import random
from dataclasses import replace
from datetime import date

import pytest

from dqchat.engine.restaurant.agent import load_domain
from dqchat.engine.restaurant.chat.learning import training
from dqchat.engine.restaurant.chat.learning.evaluation import evaluate_domain
from dqchat.kb.errors import InputError
from dqchat.tui.commands.new import new


def write_csv(path, rows):
    columns = list(dict.fromkeys(key for row in rows for key in row))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def flats(tmp_path):
    rng = random.Random(0)
    areas = ["Camden", "Notting Hill", "Soho", "Ealing", "Brixton"]
    rows = [
        {
            "Name": f"Flat {chr(65 + n % 26)}{n}",
            "Area": areas[n % 5],
            "Rent (€)": 500 + 7 * n,
            "Pets": rng.choice(["oui", "non"]),
        }
        for n in range(100)
    ]
    return write_csv(tmp_path / "flats.csv", rows)


@pytest.fixture
def train_briefly(monkeypatch):
    monkeypatch.setattr(training, "DIALOGS_AN_EPOCH", 220)
    return lambda folder, **options: training.train_domain(
        folder, recipe=replace(training.DOMAIN_RECIPE, epochs=3), **options
    )


def first_offer(agent, opening):
    trace = agent.respond(opening).trace
    while trace.asks in agent.catalog.domain.search:
        assert len(agent.dialog()) < 50
        trace = agent.respond("any").trace
    return trace


@pytest.mark.slow
def test_a_new_domain_works_learns_own_dialogs_and_follows_its_files(flats, tmp_path, train_briefly):
    folder, own = tmp_path / "domain", tmp_path / "own.txt"
    new(folder, flats, name="name", search="area,rent,pets", rank="rent:asc")
    own.write_text(
        "1 do you charge a commission\tNo, it is {free}.\n2 <SILENCE>\tWhich area would you like?\n"
    )
    train_briefly(folder, dialogs=[own])
    trace = first_offer(load_domain(folder), "a flat in notting hill under 900")
    assert (trace.query, trace.offer) == ({"area": "Notting Hill", "rent": 900, "pets": None}, "Flat B1")
    assert load_domain(folder).respond("do you charge a commission").replies[0] == "No, it is {free}."
    assert evaluate_domain(folder, dialogs=[own]).per_dialog == 100

    with (folder / "flats.csv").open("a", encoding="utf-8") as table:
        table.write("The Attic,Crouch End,450,oui\n")
    assert first_offer(load_domain(folder), "something in crouch end").offer == "The Attic"
    domain_file = folder / "domain.toml"
    domain_file.write_text(
        domain_file.read_text().replace("[search.area]", '[search.area]\nask = "Where to?"')
    )
    assert load_domain(folder).respond("hello").replies[-1].startswith("Where to?")
    domain_file.write_text(domain_file.read_text() + '\n[details.reference]\nkind = "text"\n')
    with pytest.raises(InputError, match="has changed since training; retrain"):
        load_domain(folder)


def test_an_interrupted_training_leaves_the_old_model(tmp_path, train_briefly):
    new(tmp_path, example=True)
    before = (tmp_path / "model.safetensors").read_bytes()

    def interrupt(progress):
        if progress.dev:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_briefly(tmp_path, on_progress=interrupt)
    assert (tmp_path / "model.safetensors").read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "search", "opening", "wanted"),
    [
        (
            "multiwoz/hotel_db.json",
            "area,pricerange,parking",
            "a cheap one in the north with parking",
            ["north", "cheap", True],
        ),
        (
            "camrest676/CamRestDB.json",
            "food,area,pricerange",
            "expensive thai food in the west",
            ["thai", "west", "expensive"],
        ),
    ],
)
def test_a_public_table_gets_a_correct_first_offer(
    public_data, tmp_path, train_briefly, source, search, opening, wanted
):
    rows = json.loads((public_data / source).read_text())
    new(tmp_path / "domain", write_csv(tmp_path / "db.csv", rows), name="name", search=search)
    keys = search.split(",")
    train_briefly(tmp_path / "domain")
    trace = first_offer(load_domain(tmp_path / "domain"), opening)
    assert list(trace.query.values()) == wanted
    cells = ["yes" if value is True else value for value in wanted]
    assert trace.offer == next(row["name"] for row in rows if [row.get(key) for key in keys] == cells)


def test_the_example_comes_trained_and_books_a_visit(tmp_path):
    new(tmp_path, example=True)
    agent = load_domain(tmp_path, date(2027, 3, 10))
    trace = first_offer(agent, "a plumber for my boiler in millbrook, under 80 an hour")
    assert [trace.query[key] for key in ("job", "district", "rate")] == ["boilers", "Millbrook", 80]
    booking = [agent.respond(text).trace.booking for text in ("yes", "3 May", "9am", "yes")][-1]
    assert booking.items() >= {"name": trace.offer, "date": "2027-05-03", "time": "09:00"}.items()
