from datetime import date

import pytest

from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED
from dqchat.kb.hotels import FACILITIES, load_hotels


def load(tmp_path, text):
    (tmp_path / "hotels.csv").write_text(text, encoding="utf-8")
    return load_hotels(tmp_path / "hotels.csv")


def test_masks_agree_with_the_rows():
    hotels = load_hotels()
    assert len(hotels.names) == len(hotels.rows) >= 300
    tests = {
        ("city", "Nîmes"): lambda hotel: hotel.city == "Nîmes",
        ("price_max", 90): lambda hotel: hotel.price <= 90,
        ("price_min", 90): lambda hotel: hotel.price >= 90,
        ("stars", 4): lambda hotel: hotel.stars >= 4,
        **{(name, True): lambda hotel, name=name: name in hotel.facilities for name in FACILITIES},
    }
    for key, holds in tests.items():
        assert 0 < hotels.having(*key) == sum(holds(hotel) << n for n, hotel in enumerate(hotels.rows))
    free = sum((not hotel.full & {(7, 14), (7, 15)}) << n for n, hotel in enumerate(hotels.rows))
    assert hotels.free(date(2027, 7, 14), 2) == free != hotels.all


def test_a_users_hotels_are_always_free():
    hotels = load_hotels(SHIPPED / "domains" / "hotel" / "hotels.csv")
    assert hotels.free(date(2027, 1, 1), 365) == hotels.all


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    hotels = load(
        tmp_path, "Name;City;Price (€);Sea view\nA;Sète;89,50;Oui\nB;sete;70;\nB;Sète;70;\nB;Pau;70;non\n"
    )
    assert [(h.name, h.city, h.price, set(h.facilities)) for h in hotels.rows] == [
        ("B", "Pau", 70, set()),
        ("B", "Sète", 70, set()),
        ("A", "Sète", 89.5, {"sea_view"}),
    ]
    assert ["sea_view" in hotel.unknown for hotel in hotels.rows] == [False, True, False]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",Pau,70,3", "no name"),
        ("B,,70,3", "no city"),
        ("B,Pau,,3", "no price"),
        ("B,Pau,-5,3", "negative"),
        ("B,Pau,70,9", "stars go from"),
        ("a,Pau,75,3", "also on line 2"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        load(tmp_path, f"name,city,price,stars\nA,Pau,70,3\n{row}\n")
