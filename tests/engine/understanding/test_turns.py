"""The shipped judge on the turns of turns.toml."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

import msgspec
import pytest

from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Context, Role
from dqchat.kb.domain import HOTEL, RESTAURANT
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint

TODAY = date(2027, 3, 10)
TABLES = Path(__file__).parents[2] / "fixtures" / "tables"
reader = cache(load_reader)


@cache
def catalog(name):
    return open_catalog({"hotel": HOTEL, "restaurant": RESTAURANT}.get(name, TABLES / f"{name}.csv"))


def cases(path):
    for given in tomllib.loads(path.read_text("utf-8"))["contexts"]:
        offered, held = tuple(given.get("offered", ())), given.get("held", {})
        context = Context(
            TODAY,
            given.get("lang", "en"),
            given.get("prompt", "open"),
            tuple(given.get("asked", ())),
            msgspec.convert(held, dict[str, Constraint]),
            offered,
            offered[-1] if offered else None,
        )
        yield from ((given["table"], context, text, wanted) for text, wanted in given["turns"].items())


def notation(reading):
    yield from (f"@{act}" for act in reading.acts)
    for mention in reading.mentions:
        key, wish = mention.column, mention.constraint
        if mention.role is Role.WISH:
            parts = {
                "=": "|".join(map(str, wish.any_of)) or "&".join(wish.all_of) or None,
                "!=": "|".join(map(str, wish.none_of)) or None,
                ">=": wish.low,
                "<=": wish.high,
            }
            yield from (f"{key}{sign}{part}" for sign, part in parts.items() if part is not None)
        elif mention.role is Role.SORT:
            yield f"{'highest' if mention.descending else 'lowest'}:{key}"
        elif mention.role is not Role.ASIDE:
            yield f"{mention.role}:{key if mention.row is None else mention.row}"


def compared(reading, wanted):
    """What was read and what was wanted, without the acts that may go either way."""
    wanted = set(filter(None, wanted.split(", ")))
    watched = wanted | {"@cancel"} | (set() if "?yes" in wanted else {"@yes"})
    return {part for part in notation(reading) if part[0] != "@" or part in watched}, wanted - {"?yes"}


CASES = list(cases(Path(__file__).with_name("turns.toml")))
# Each must fail, so that it is noticed once it passes.
MISREAD = {"i need a 7 seater that can tow a caravan": "the caravan is taken for a saloon"}


def named(case):
    text = case[2]
    known = pytest.mark.xfail(text in MISREAD, reason=MISREAD.get(text, ""), strict=True)
    return pytest.param(*case, id=text, marks=known)


@pytest.mark.parametrize(("table", "context", "text", "wanted"), [named(case) for case in CASES])
def test_a_turn_is_read(table, context, text, wanted):
    read, wanted = compared(reader().read(text, catalog(table), context)[0], wanted)
    assert read == wanted


def test_too_expensive_asks_for_less():
    context = Context(TODAY, prompt="question", asked=("colour",), held={"price": Constraint(high=15_000)})
    assert reader().read("too expensive", catalog("cars"), context)[0].wishes["price"].high < 15_000


def test_a_span_of_time_is_no_head_count():
    readings = reader().read("a kia for 3 months from March 20", catalog("cars"), Context(TODAY))
    assert not any("people" in reading.wishes for reading in readings)


def test_a_figure_corrects_the_column_that_holds_the_one_denied():
    context = Context(TODAY, prompt="question", asked=("price",), held={"party": Constraint.of(33)})
    assert reader().read("3 not 33 lol", catalog("restaurant"), context)[0].wishes == {
        "party": Constraint.of(3)
    }


def test_no_heavier_is_a_ceiling(tmp_path):
    (tmp_path / "tools.csv").write_text("name,weight kg\nDrill,2\nSaw,9\nBreaker,16\n")
    reading = reader().read("no heavier than 10 kg", open_catalog(tmp_path / "tools.csv"), Context(TODAY))[0]
    assert list(reading.wishes.values()) == [Constraint(high=10)]
