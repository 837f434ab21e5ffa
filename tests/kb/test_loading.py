"""Awkward files under the shipped domains and under inferred ones."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dqchat.kb.domain import EXAMPLE, HOTEL, RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint, Order, Query

TABLES = Path(__file__).parent.parent / "fixtures" / "tables"
HOTELS, RESTAURANTS = load_domain_file(HOTEL), load_domain_file(RESTAURANT)
SEASIDE = {"city": ["Sète", "Nîmes"], "price": [89, 120], "stars": [3, 4], "pool": [True, False]}


@pytest.mark.parametrize(
    ("file", "domains", "cells", "note"),
    [
        *[(file, (HOTELS, None), SEASIDE, "") for file in ("cp1252.csv", "u16.txt", "h.xlsx")],
        ("tick.csv", (HOTELS, None), {"pool": [True, False]}, ""),
        ("yen.csv", (HOTELS, None), {"price": [12_000]}, ""),
        ("pm.csv", (None,), {"price": [1_200_000, 800_000]}, ""),
        ("unit.csv", (None,), {"flat": ["12A", "14A", "12"]}, ""),
        ("poa.csv", (None,), {"rent": [950, None, 1200, 700]}, "line 3: 'POA'"),
        ("onebad.csv", (None,), {"price": [12, 25, 60, None]}, "line 5: 'ask'"),
        ("onebad.csv", (RESTAURANTS,), {"price": ["cheap", "moderate", "expensive", None]}, "line 5: 'ask'"),
        ("ranges.csv", (RESTAURANTS, None), {"price": [None] * 3}, "line 2: '€10-20'"),
        ("stars.csv", (RESTAURANTS,), {"party": [2, 40], "rating": [1, 5], "phone": ["555", "556"]}, ""),
        (
            "fac.csv",
            (HOTELS,),
            {"stars": [4], "pool": [True], "parking": [True]},
            "not used: the column 'AC'",
        ),
        ("wide.csv", (None,), {"phone": ["555"]}, ""),
        ("md.csv", (RESTAURANTS, None), {"cuisine": ["Thai"]}, ""),
        ("foot.csv", (RESTAURANTS, None), {"cuisine": ["Thai"]}, "line 3: this is a total"),
    ],
)
def test_an_awkward_file_is_read(file, domains, cells, note):
    for domain in domains:
        catalog = open_catalog(TABLES / file, domain=domain)
        assert {key: catalog.cells[key] for key in cells} == cells
        assert note in catalog.notes[0] if note else not catalog.notes


@pytest.mark.parametrize(
    ("file", "domains", "message"),
    [
        ("xo.csv", (HOTELS, None), "line 2: 'x' .* could be yes or no beside 'o'"),
        ("week.csv", (HOTELS, None), "per week"),
        ("pcm.csv", (None,), "line 3: '£300 pw'"),
        ("thous3.csv", (HOTELS, None), "line 2: '1.200' .* could be a decimal or thousands"),
    ],
)
def test_an_ambiguous_file_is_refused(file, domains, message):
    for domain in domains:
        with pytest.raises(InputError, match=message):
            open_catalog(TABLES / file, domain=domain)


@pytest.mark.parametrize("domain", [RESTAURANTS, None])
def test_one_of_several_values_and_a_price_sign_are_found(domain):
    assert (
        open_catalog(TABLES / "multi.csv", domain=domain).count(Query({"cuisine": Constraint.of("Thai")}))
        == 2
    )
    levels = open_catalog(TABLES / "dollars.csv", domain=domain).domain.columns["price"].levels
    assert levels["expensive"] == Constraint.of("$$$", "$$$$")


def test_the_tables_currency_replaces_the_domains_with_its_figures():
    assert open_catalog(TABLES / "gbp.csv", domain=HOTELS).domain.columns["price"].currency == "£"
    price = open_catalog(TABLES / "yen.csv", domain=HOTELS).domain.columns["price"]
    assert (price.currency, price.limits, price.levels["cheap"]) == ("¥", None, Constraint(high=12_000))
    assert open_catalog(HOTEL).domain.columns["price"].levels["cheap"] == Constraint(high=80)


@pytest.mark.parametrize("folder", [RESTAURANT, HOTEL, EXAMPLE])
def test_a_shipped_table_is_used_whole(folder):
    assert open_catalog(folder).notes == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",Pau,70,3", "no name"),
        ("B,,70,3", "no city"),
        ("B,Pau,,3", "no price"),
        ("B,Pau,-5,3", "not between 0 and"),
        ("B,Pau,70,9", "not between 0 and 5"),
    ],
)
def test_a_bad_hotel_is_named(catalog, row, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        catalog(f"name,city,price,stars\nA,Pau,70,3\n{row}\n", domain=HOTELS)


@pytest.mark.parametrize(
    "full", ["25/08/2027", "25 Aug 2027", "46624", "08-24 to 08-26", "12-01/08-25", "2026-08-01/2027-09-01"]
)
def test_a_full_night_may_be_written_as_any_date(catalog, full):
    hotels = catalog(f"name,city,price,full\nA,Pau,70,{full}\nB,Pau,80,-\n", domain=HOTELS)
    stay = {"arrival": Constraint.of("2027-08-25"), "nights": Constraint.of(1)}
    assert (hotels.search(Query(stay), 9), hotels.notes) == ([1], [])


def test_usual_names_stand_for_needed_columns_and_a_false_friend_is_only_noted(catalog):
    hotels = catalog("Hotel;Ville;Tarif;Star rating\nA;Pau;70;8.7\n", domain=HOTELS)
    assert (hotels.names, hotels.cell(0, "city"), hotels.cell(0, "price")) == (["A"], "Pau", 70)
    assert hotels.cell(0, "stars") is None
    assert "not used: the column 'Star rating'" in hotels.notes[-1]


_HEADERS = "name|Name|price|Price (€/night)|rent pcm|date|time|from|to|days|opens|hours|seats|nights||()|stay"
_PIECES = [*'01,;/-:"€£kmh xoa²٣[{', "12", "1.200", "e9", "yes", "Mon", "2027-03-04", "1/2/27", "9:30", "pm"]
_cells = st.lists(st.sampled_from([*_PIECES, "per night", "Total", "---"]), max_size=4).map("".join)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(_HEADERS.split("|")), min_size=1, max_size=4),
    st.lists(st.lists(_cells, min_size=1, max_size=4), max_size=4),
    st.sampled_from("\t,;"),
)
def test_any_table_gives_a_catalog_or_a_message(tmp_path_factory, header, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "hotels.csv"
    path.write_text(
        "\n".join(delimiter.join(row[: len(header)]) for row in [header, *rows]), encoding="utf-8"
    )
    try:
        catalog = open_catalog(path)
    except InputError as error:
        assert re.match(rf"{re.escape(str(path))}(, line \d+)?: ", str(error))
        return
    for key in catalog.domain.columns:
        assert sorted(catalog.search(Query(order=Order(key)), 9)) == list(range(len(catalog)))


@given(
    st.sampled_from([b"", b"PK\3\4", b"SQLite format 3\0", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b'{"a"']),
    st.binary(),
)
def test_any_bytes_give_a_catalog_or_a_message(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(start + rest)
    try:
        assert len(open_catalog(path)) > 0
    except InputError as error:
        assert str(path) in str(error)
