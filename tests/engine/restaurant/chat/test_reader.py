from datetime import date

import pytest

from dqchat.engine.restaurant.chat.files import load_catalog
from dqchat.engine.restaurant.chat.reader import Reader
from dqchat.engine.restaurant.entities import Entity, LookupTable


@pytest.fixture
def reader(catalog, small_kb):
    return Reader(
        load_catalog(catalog.domain, small_kb),
        ["a", "table", "in", "for", "nice", "under", "or"],
        date(2027, 3, 10),
    )


@pytest.mark.parametrize(
    ("text", "delexicalized", "values"),
    [
        ("A table in SAO PAULO for two", "a table in [LOC-1] for [NUM-1]", ["São Paulo", "2"]),
        ("thai or italian or Thai", "[CUI-1] or [CUI-2] or [CUI-1]", ["Thai", "Italian"]),
        ("a tabel in nice", "a table in nice <or> [LOC-1]", ["Nice"]),
        ("inexpensive european", "[PRI-1] [CUI-1]", ["cheap", "Modern European"]),
        ("under $20", "under <unk> [NUM-1]", ["20"]),
        ("tomorrow 7pm", "[DATE-1] [TIME-1]", ["2027-03-11", "19:00"]),
        ("last saturday in may, the 29th", "[DATE-1] <unk> <unk> [DATE-1]", ["2027-05-29"]),
        ("in Zorblax", "in <strange>", []),
        ("a table in Nice", "a table in [LOC-1]", ["Nice"]),
        ("thai in Tokyo", "[CUI-1] in [LOC-1] <absent>", ["Thai", "Tokyo"]),
        ("moderate's", "[PRI-1]", ["moderate"]),
        ("not dirt cheap but not too posh", "[PRI-1]", ["moderate"]),
        ("neither the dearest nor the cheapest", "[PRI-1]", ["moderate"]),
        ("not cheap, posh", "<unk> [PRI-1] <unk> [PRI-2]", ["cheap", "expensive"]),
        ("cheap if poss", "[PRI-1] <unk> <unk>", ["cheap"]),
        ("  ", "<empty>", []),
    ],
)
def test_a_turn_is_delexicalized(reader, text, delexicalized, values):
    table = LookupTable()
    assert " ".join(table.delexicalize(reader.read(text))) == delexicalized
    assert list(table.to_json().values()) == values


def test_a_word_of_two_columns_keeps_both_readings(catalog, tmp_path):
    path = tmp_path / "kb.csv"
    path.write_text("name,cuisine,location,price\nOne Pot,Sichuan,Leeds,cheap\nTwo Pots,Thai,Sichuan,cheap\n")
    pieces = Reader(load_catalog(catalog.domain, path), [], date.today()).read("sichuan")
    assert set(pieces) == {Entity("CUI", "Sichuan"), "<or>", Entity("LOC", "Sichuan")}
