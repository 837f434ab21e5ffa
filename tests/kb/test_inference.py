"""What is made of a bare table, and `dqchat new`."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dqchat.kb.domain import Hours, load_domain_file, require_trainable
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog
from dqchat.kb.parsing.headers import label_of, measure_of
from dqchat.kb.query import Constraint, Order, Query
from dqchat.tui.cli import app

TABLES = Path(__file__).parent.parent / "fixtures" / "tables"
FLATS = "Name,Area,Rent (€),Pets,Notes\nA,Soho,900,oui,quiet\nB,Ealing,POA,non,\nC,Soho,700,non,\n"


def kinds(domain):
    return {key: column.kind for key, column in domain.columns.items()}


def needed(domain):
    return [key for key, detail in domain.details.items() if not detail.optional]


def new(*arguments):
    return CliRunner().invoke(app, ["new", *map(str, arguments)], catch_exceptions=False)


def test_cars():
    domain = open_catalog(TABLES / "cars.csv").domain
    assert (domain.thing, domain.name, needed(domain)) == ("car", "title", ["date", "time"])
    assert list(domain.search)[:3] == ["make", "body", "price"]
    assert [kinds(domain)[key] for key in ("model", "seats", "towbar", "features", "dealer_phone")] == [
        "category", "number", "flag", "list", "text",
    ]  # fmt: skip
    bounds = [domain.columns[key].match for key in ("price", "mileage", "seats", "year")]
    assert bounds == ["at_most", "at_most", "at_least", "equal"]


def test_clinics():
    domain = open_catalog(TABLES / "clinics.csv").domain
    assert (domain.thing, domain.rank, domain.hours) == ("clinic", "rating", Hours("days", "opens", "closes"))
    assert (domain.columns["fee"].currency, kinds(domain)["languages"]) == ("£", "list")
    french = domain.worded("fr")
    assert (french.thing, french.columns["area"].describe, "prix" in french.columns["fee"].nouns) == (
        "clinique",
        "à {}",
        True,
    )


@pytest.mark.parametrize(
    ("file", "text", "thing", "name", "held", "details"),
    [
        (
            "export.csv",
            "flight_no,from,to,departure,stops\nB1,LHR,JFK,2027-04-01T08:30,0\nA7,CDG,JFK,2027-04-02 9:00,1",
            "trip",
            "",
            {"flight_no": "text", "departure": "date", "departure time": "time", "stops": "number"},
            [],
        ),
        (
            "gîtes.csv",
            "Nom;Prix (€/nuit);Capacité;Téléphone\nLe Mas;120,50;6;04 90 00 00 01",
            "gîte",
            "Nom",
            {"Capacité": "people", "Téléphone": "text"},
            ["arrival", "departure", "nights"],
        ),
        (
            "data.csv",
            "restaurant_name,pricerange,seats\nCasa,cheap,4",
            "restaurant",
            "restaurant_name",
            {"seats": "people"},
            ["date", "time"],
        ),
        (
            "flats.csv",
            "id,Address,Bedrooms,Available from\n1,12A Mill Lane,2,15/04/2027\n2,3 Quay Road,Studio,",
            "flat",
            "Address",
            {"id": "text", "Bedrooms": "number", "Available from": "date"},
            ["date", "time"],
        ),
        (
            "my courses.csv",
            "Code,Course,Start date,Time\nCS1,Python,3 May 2027,6:30pm",
            "course",
            "Course",
            {"Start date": "date", "Time": "time"},
            [],
        ),
    ],
)
def test_tables_as_developers_bring_them(catalog, file, text, thing, name, held, details):
    domain = catalog(text, file).domain
    assert (domain.thing, domain.name, needed(domain)) == (thing, name, details)
    assert held.items() <= kinds(domain).items()


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("has_garage", "garage"),
        ("isFurnished", "furnished"),
        ("Pets allowed?", "pets"),
        ("pricerange", "price range"),
        ("price_per_night", "price"),
        ("Distance (km)", "distance"),
        ("num_doors", "number of doors"),
        ("Wi-Fi", "wifi"),
    ],
)
def test_labels(header, label):
    assert label_of(header) == label


def test_mixed_units_outside_a_price_leave_a_column_as_text(catalog):
    products = catalog("name,brand,size\nA,X,500 ml\nB,X,2 kg\n")
    assert kinds(products.domain)["size"] == "text"
    assert "line 3: '2 kg'" in products.notes[0]


def test_fifty_columns_can_be_searched_but_not_by_a_network(catalog):
    headers = [f"c{n}" for n in range(110)]
    text = f"name,{','.join(headers)}\nA{',v' * 110}\n"
    wide = catalog(text, search=headers[:50])
    assert list(wide.domain.search) == headers[:50]
    assert "not used: the columns 'c100', " in wide.notes[0]
    with pytest.raises(InputError, match="a network takes 12"):
        require_trainable(wide.domain)
    with pytest.raises(InputError, match="limits are 50"):
        catalog(text, search=headers[:51])


def test_every_column_that_real_users_searched_can_be_searched(public_data):
    folder = public_data / "tables" / "train"
    for table, given in json.loads((folder / "index.json").read_text()).items():
        domain = open_catalog(folder / f"{table}.csv").domain
        assert all(
            kinds(domain)[key] not in ("text", "list") for key in given["search"] if key != domain.name
        )
        assert domain.name == given["name"] or given["name"] in (None, "address")


def test_new_needs_only_a_table_and_says_what_it_decided(save, tmp_path):
    table = save(FLATS, "flats.csv")
    result = new(tmp_path / "d", "--from", table)
    assert 'number (€), a bare figure is a ceiling, called "rent"' in result.stdout
    assert "line 3: 'POA'" in result.stderr
    assert open_catalog(tmp_path / "d").domain.slots == open_catalog(table).domain.slots
    with pytest.raises(InputError, match="exists"):
        new(tmp_path / "d", "--from", table)


def test_new_takes_the_users_choices_and_a_table_in_place(save, tmp_path):
    choices = "--name name --search area,rent,pets --rank rent:asc --details date --thing flat"
    new(tmp_path, "--from", save(FLATS), *choices.split())
    domain = load_domain_file(tmp_path)
    assert {key: slot.kind for key, slot in domain.slots.items()} == {
        "area": "category", "rent": "number", "pets": "flag", "date": "date",
    }  # fmt: skip
    assert (domain.thing, domain.ranking, domain.search["rent"].match) == ("flat", ("rent", True), "at_most")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--search garden", "lacks the column 'garden'"),
        ("--name name --search name", "different columns"),
        ("--rank area", "cannot rank"),
        ("--details date,date", "once"),
        ("--sheet two", "no sheet"),
    ],
)
def test_new_names_a_mistake_and_writes_nothing(save, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        new(tmp_path / "d", "--from", save(FLATS), *options.split())
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize("prices", [("POA", "ask", "POA", "100"), ("10-20", "from 30", "20-30", "100")])
def test_prices_stay_numbers_however_few_can_be_read(catalog, prices):
    table = catalog("name,price\n" + "".join(f"Row {n},{price}\n" for n, price in enumerate(prices)))
    assert table.cells["price"] == [None, None, None, 100]
    assert "line 2" in table.notes[0]


def test_a_range_meets_a_wish_that_any_of_its_numbers_meets(catalog):
    courses = catalog("name,ages,level\nArt,5-11,20–90\nCode,12-15,30–40\nClay,16+,from 50\n")

    def found(key, **wish):
        return courses.search(Query({key: Constraint(**wish)}), 9)

    assert courses.domain.columns["ages"].match == "equal"
    assert [found("ages", any_of=(age,)) for age in (4, 7, 12, 70)] == [[], [0], [1], [2]]
    assert found("level", high=25) == [0]
    assert found("level", low=42, high=45) == [0]
    assert found("level", low=100) == [2]
    assert courses.search(Query(order=Order("level")), 9) == [0, 1, 2]


def test_millions_in_a_price_are_not_metres(catalog):
    assert catalog("name,price\nElm,1.2M\nOak,2M\n").cells["price"] == [1_200_000, 2_000_000]


def test_days_and_hours_may_share_a_cell(catalog):
    clinics = catalog("name,area,hours\nElm,Soho,Mon-Tue 9-5\nOak,Bow,Sat: 10am-2pm\n")
    hours = clinics.domain.hours
    assert [clinics.cells[key] for key in (hours.days, hours.opens, hours.closes)] == [
        [("Mon", "Tue"), ("Sat",)],
        ["09:00", "10:00"],
        ["17:00", "14:00"],
    ]


def test_a_header_tells_that_figures_are_times(catalog):
    trains = catalog("to,departs,starting_price\nLyon,9.30,9.30\nNice,14.05,14.05\n")
    assert (trains.cells["departs"], trains.cells["starting_price"]) == (["09:30", "14:05"], [9.3, 14.05])


def test_a_currency_may_follow_its_period():
    assert measure_of("hire_per_day_eur") == measure_of("hire (€ per day)")


def test_hours_with_no_colon_are_opening_hours(catalog):
    shops = catalog("name,hours,price\nAlpha,9-17,10\nBeta,8-18,12\nGamma,10-22,14\n")
    assert shops.search(Query({"time": Constraint.of("20:00")}), 9) == [2]


def test_an_age_is_not_under_or_over_itself(catalog):
    clubs = catalog("name,ages\nTots,under 5\nKids,5-9\nTweens,10-14\nTeens,over 14\n")
    found = [clubs.search(Query({"ages": Constraint.of(age)}), 9) for age in (4, 5, 14, 15)]
    assert found == [[0], [1], [2], [3]]
