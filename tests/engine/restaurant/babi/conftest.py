import random

import pytest
from typer.testing import CliRunner

from dqchat.engine.restaurant.babi.dialogs import (
    KB_FILE,
    SILENCE,
    Exchange,
    Fact,
    candidates_file,
    split_file,
    write_dialogs,
    write_facts,
)
from dqchat.tui.cli import app

CITIES = {"tst-OOV": ["São Paulo", "Cape Town"]} | dict.fromkeys(["trn", "dev", "tst"], ("Porto", "Ghent"))


def facts(city):
    return [Fact(f"Inn of {city}", "R_location", city), Fact(f"Inn of {city}", "R_rating", "3")]


def dialog(city):
    return (
        Exchange("evening", "which town ?"),
        Exchange(f"dinner in {city.lower()}", f"search {city}"),
        *facts(city),
        Exchange(SILENCE, f"try Inn of {city}"),
    )


@pytest.fixture
def tiny_corpus(tmp_path):
    """Tasks 1-5, all alike and learnt in a second, under bAbI's file names."""
    folder, rng = tmp_path / "corpus", random.Random(0)
    cities = [*CITIES["trn"], *CITIES["tst-OOV"]]
    write_facts(folder / KB_FILE, [fact for city in cities for fact in facts(city)])
    replies = [line.system for city in cities for line in dialog(city) if isinstance(line, Exchange)]
    (folder / candidates_file(1)).write_text("".join(f"1 {reply}\n" for reply in replies), encoding="utf-8")
    for task in range(1, 6):
        for split, own in CITIES.items():
            dialogs = [dialog(rng.choice(own)) for _ in range(48 if split == "trn" else 4)]
            write_dialogs(folder / split_file(task, split), dialogs)
    return folder


@pytest.fixture
def dqchat(tiny_corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DQCHAT_DATA", str(tiny_corpus))
    return lambda line, typed=None: CliRunner().invoke(app, line.split(), input=typed, catch_exceptions=False)
