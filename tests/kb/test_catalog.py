import pytest

from dqchat.kb.catalog import Catalog, Condition, required_columns
from dqchat.kb.domain import RESTAURANT, load_domain_file, parse_domain
from dqchat.kb.errors import InputError
from dqchat.kb.table import read_table

SEARCH = {"area": {"kind": "category"}, "rent": {"kind": "number"}, "pets": {"kind": "flag"}}
FLATS = parse_domain(
    {"format": 1, "thing": "flat", "table": "-", "name": "name", "rank": "rent:asc", "search": SEARCH}
)
TABLE = 'name;area;rent;pets\nA;North;"950,50 €";oui\nB;north ;700 €;no\nC;South;;x\nD;North;800 €;\n'


@pytest.fixture
def read(tmp_path):
    def read(text, domain=FLATS):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return Catalog.from_table(domain, read_table(tmp_path / "t.csv", required_columns(domain)))

    return read


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({}, "BDAC"),
        ({"area": Condition("North")}, "BDA"),
        ({"area": Condition("East")}, ""),
        ({"rent": Condition("800", "at_most")}, "BD"),
        ({"rent": Condition("800", "at_least")}, "DA"),
        ({"rent": Condition("950.5")}, "A"),
        ({"pets": Condition("yes")}, "AC"),
        ({"pets": Condition("no")}, "B"),
    ],
)
def test_matches_come_best_first(read, query, names):
    catalog, found = read(TABLE), []
    while page := catalog.search(query, 1, skip=[row.number for row in found]):
        found += page
    assert "".join(row.name for row in found) == names


def test_it_knows_which_wish_stands_in_the_way(read):
    query = {"area": Condition("South"), "pets": Condition("no"), "rent": Condition("750", "at_most")}
    assert read(TABLE).relaxable(query) == ["area"]


def test_numbers_in_a_banded_column_become_bands(read):
    rows = "".join(f"R{price},thai,here,{price} €\n" for price in (12, 30, 80))
    catalog = read("name,cuisine,location,price\n" + rows, load_domain_file(RESTAURANT))
    assert catalog.cells["price"] == ["cheap", "moderate", "expensive"]


def test_a_row_with_no_name_is_refused_by_line(read):
    with pytest.raises(InputError, match="line 6: this row has no name"):
        read(TABLE + ";North;1;no\n")
