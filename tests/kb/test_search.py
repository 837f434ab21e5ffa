import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.kb.domain import HOTEL, parse_domain
from dqchat.kb.index import values_in
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint, Order, Query
from dqchat.kb.search import Catalog

KINDS = {"area": "category", "rent": "number", "pets": "flag", "extras": "list"}
FLATS = parse_domain(
    {
        "format": 1,
        "thing": "flat",
        "table": "-",
        "rank": "rent:asc",
        "search": {k: {"kind": v} for k, v in KINDS.items()},
    }
)
CELLS = {
    "area": ["North", "North", "South", "North"],
    "rent": [950.5, 700, None, 800],
    "pets": [True, False, True, None],
    "extras": [("lift", "bath"), ("bath",), None, ("lift",)],
}
FOUR = Catalog(FLATS, ["A", "B", "C", "a"], CELLS)
of = Constraint.of


def test_matches_come_best_first_and_unknown_cells_last():
    assert FOUR.search(Query(), 9) == [1, 3, 0, 2]
    assert FOUR.search(Query(), 1, skip=[1]) == [3]
    assert FOUR.search(Query(order=Order("rent", descending=True)), 9) == [0, 3, 1, 2]


def test_rows_of_one_name_are_told_apart():
    assert FOUR.named("A") == [3, 0]


def test_what_remains_of_a_column():
    north = Query({"area": of("North"), "rent": Constraint(high=900)})
    assert list(FOUR.values("area").items()) == [("North", 3), ("South", 1)]
    assert FOUR.values("extras", north) == {"bath": 1, "lift": 1}
    assert (FOUR.extent("rent", north), FOUR.extent("rent", Query({"area": of("South")}))) == (
        (700, 800),
        (None, None),
    )
    assert [FOUR.meets(row, "pets", of(True)) for row in range(4)] == [True, False, True, None]


def test_a_bound_is_relaxed_only_as_far_as_it_must():
    query = Query({"area": of("North"), "rent": Constraint(high=750), "pets": of(True)})
    assert FOUR.relaxations(query) == [{"pets": Constraint()}, {"rent": Constraint(high=950.5)}]
    assert FOUR.relaxations(Query({"area": of("East"), "pets": of(True)}), keep=["area"]) == []


def test_a_catalog_reaches_a_worker_whole():
    assert pickle.loads(pickle.dumps(FOUR)).search(Query({"pets": of(True)}), 9) == [0, 2]


def test_a_party_needs_that_many_seats_where_the_table_says(catalog):
    rooms = catalog("name,capacity\nA,2\nB,12\nC,\n")
    assert rooms.search(Query({"capacity": of(4)}), 9) == [1, 2]


@pytest.mark.parametrize(
    ("stay", "free"),
    [
        ({"arrival": "2027-12-30", "nights": 1}, [0, 1, 2]),
        ({"arrival": "2027-12-30", "nights": 2}, [1, 2]),
        ({"departure": "2028-01-03", "nights": 1}, [0, 2]),
        ({"arrival": "2029-01-01", "departure": "2029-01-05"}, [1, 2]),
        ({"arrival": "9999-12-30", "nights": 90}, [0, 1, 2]),
    ],
)
def test_a_stay_needs_each_of_its_nights(catalog, stay, free):
    text = "name,city,price,full\nA,Pau,70,12-31/01-01\nB,Pau,80,2028-01-02\nC,Pau,90,\n"
    hotels = catalog(text, domain=open_catalog(HOTEL).domain)
    assert hotels.search(Query({key: of(value) for key, value in stay.items()}), 9) == free
    assert hotels.stay_price(1, 3) == 240


@pytest.mark.parametrize(
    ("details", "open_rows"),
    [
        ({"date": "2027-03-13"}, [1, 2]),
        ({"time": "09:00"}, [0, 2]),
        ({"time": "17:30"}, [2]),
        ({"date": "2027-03-12", "time": "01:00"}, [1, 2]),
    ],
)
def test_a_visit_needs_the_place_to_be_open(catalog, details, open_rows):
    cafes = catalog("name,days,opening hours\nA,Mon-Fri,09:00-17:30\nB,daily,6pm - 2am\nC,,\n")
    assert [
        row for row in range(3) if cafes.available(row, {k: of(v) for k, v in details.items()})
    ] == open_rows


VALUES = {
    "area": st.sampled_from("abc"),
    "rent": st.integers(0, 5),
    "pets": st.booleans(),
    "extras": st.sampled_from("abc"),
}


def some(values):
    return st.lists(values, max_size=2, unique=True).map(tuple)


cells = {
    key: st.none() | (st.sampled_from([("a",), ("a", "b"), ("c", "b")]) if key == "extras" else values)
    for key, values in VALUES.items()
}
constraints = {
    key: st.one_of(
        st.builds(
            Constraint,
            any_of=some(values),
            none_of=some(values),
            all_of=st.just(()),
            low=st.none(),
            high=st.none(),
        ),
        st.builds(lambda held: Constraint(all_of=held), some(values)),
        st.builds(lambda low, high: Constraint(low=low, high=high), st.none() | values, st.none() | values),
    )
    for key, values in VALUES.items()
}


def plainly_meets(cell, wish):
    held = set(values_in(cell))
    within = [
        v for v in held if (wish.low is None or v >= wish.low) and (wish.high is None or v <= wish.high)
    ]
    listed = not wish.any_of or held & set(wish.any_of)
    return not wish or bool(within and listed and not held & set(wish.none_of) and held >= set(wish.all_of))


@given(
    st.lists(st.fixed_dictionaries(cells), min_size=1, max_size=12),
    st.fixed_dictionaries({}, optional=constraints),
)
def test_a_search_equals_a_plain_filter_and_each_relaxation_finds_something(rows, wishes):
    catalog = Catalog(FLATS, ["x"] * len(rows), {key: [row[key] for row in rows] for key in KINDS})
    matches = [
        n for n, row in enumerate(rows) if all(plainly_meets(row[k], wish) for k, wish in wishes.items())
    ]
    query = Query(wishes)
    assert (catalog.count(query), sorted(catalog.search(query, 99))) == (len(matches), matches)
    ways = catalog.relaxations(query)
    assert bool(ways) != bool(matches)
    assert all(catalog.count(Query(wishes | way)) for way in ways)
