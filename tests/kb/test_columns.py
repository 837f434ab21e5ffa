"""What cells mean."""

from collections import Counter
from math import inf
from pathlib import Path

import pytest

from dqchat.kb.domain import Column
from dqchat.kb.errors import InputError
from dqchat.kb.parsing.columns import kind_of, read_column
from dqchat.kb.table import Table


def read(kind, cells, header="value"):
    table = Table(Path("t.csv"), (header,), range(2, len(cells) + 2), [[cell] for cell in cells])
    return read_column(table, Column(kind=kind, column=header))


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        ("number", ["1 200,50", "1'300", "1\u202f400 €"], [1200.5, 1300, 1400]),
        ("number", ["1.5e-3", "2.5e-4"], [0.0015, 0.00025]),
        ("number", ["1,234", "5.5"], [1234, 5.5]),
        ("number", ["1,234", "5,5"], [1.234, 5.5]),
        ("number", ["1.234", "1.000.000"], [1234, 1e6]),
        ("number", ["£1,234", "free"], [1234, 0]),
        ("number", ["900", "1,200", "1,255"], [900, 1200, 1255]),
        ("number", ["0.125", "−3", "-€4", "9.525E+01", ".5"], [0.125, -3, -4, 95.25, 0.5]),
        ("number", ["", "n/a", "-", "7"], [None, None, None, 7]),
        ("number", ["★★★", "4*", "5 stars", "2 étoiles"], [3, 4, 5, 2]),
        ("number", ["4.5/5", "3 / 5"], [4.5, 3]),
        ("number", ["45 m²", "50m2"], [45, 50]),
        ("number", ["£65k", "£1.2m", "£2 million"], [65_000, 1_200_000, 2_000_000]),
        ("number", ["1h30", "45 min", "2 hours"], [90, 45, 120]),
        ("number", ["512GB", "1 TB"], [512, 1000]),
        ("flag", ["Oui", "n", "TRUE", "x", ""], [True, False, True, True, None]),
        ("number", ["1.2M", "900k", "1.5 mn"], [1_200_000, 900_000, 1_500_000]),
        ("number", ["12€50", "€9*", "4½"], [12.5, 9, 4.5]),
        ("number", ["Rs. 120", "Rs.90"], [120, 90]),
        ("flag", ["x", ""], [True, False]),
        ("flag", ["●", "○"], [True, False]),
        ("flag", ["〇", "✕"], [True, False]),
        ("flag", ["+", "-"], [True, False]),
        ("flag", ["Yes (free)", "no, street only"], [True, False]),
        ("time", ["1-5pm", "9-5pm", "7-9pm", "9.30"], ["13:00", "09:00", "19:00", "09:30"]),
        ("date", ["20270325"], ["2027-03-25"]),
        (
            "category",
            ["Thai & Lao", "Thai", "Lao", "Fish & Chips"],
            [("Thai", "Lao"), "Thai", "Lao", "Fish & Chips"],
        ),
        ("flag", ["✔️", "X", "✗"], [True, False, False]),
        (
            "date",
            ["2027-03-04", "4 March 2027", "Thu, Mar 4th, 2027", "4 mars 2027", "46450"],
            ["2027-03-04"] * 5,
        ),
        ("date", ["04/03/2027", "25.03.27"], ["2027-03-04", "2027-03-25"]),
        ("date", ["04/03/2027", "3/25/2027 9:00"], ["2027-04-03", "2027-03-25"]),
        (
            "time",
            ["9:05", "9.30pm", "18h", "12am", "07:00:00"],
            ["09:05", "21:30", "18:00", "00:00", "07:00"],
        ),
        ("category", ["NIMES.", "Nîmes", "", "Nîmes"], ["Nîmes", "Nîmes", None, "Nîmes"]),
        ("category", ["Paris, TX", "Austin, TX"], ["Paris, TX", "Austin, TX"]),
        ("category", ["Thai/Greek", "greek", "greek"], [("Thai", "greek"), "greek", "greek"]),
        ("list", ["A/C; wifi", "['wifi']"], [("A/C", "wifi"), ("wifi",)]),
        (
            "list",
            ["Sat-Mon", "weekends", "Mon & Sat"],
            [("Sat", "Sun", "Mon"), ("Sat", "Sun"), ("Mon", "Sat")],
        ),
    ],
)
def test_values(kind, cells, values):
    assert read(kind, cells)[1:] == (values, [])


@pytest.mark.parametrize(
    ("header", "cell", "value", "measure"),
    [
        ("rent", "£950 pcm", 950, ("£", "", "month")),
        ("Prix (€/nuit)", "80", 80, ("€", "", "night")),
        ("price_per_night", "80 CHF", 80, ("CHF", "", "night")),
        ("Price (£k)", "250", 250_000, ("£", "", "")),
        ("distance_km", "800 m", 0.8, ("", "km", "")),
        ("speed", "80 km/h", 80, ("", "km/h", "")),
        ("year", "2015", 2015, ("", "", "")),
    ],
)
def test_a_measure_comes_from_the_cells_or_the_header(header, cell, value, measure):
    column, cells, _ = read("number", [cell], header)
    assert (cells, (column.currency, column.unit, column.per)) == ([value], measure)


@pytest.mark.parametrize(
    ("kind", "cells", "message"),
    [
        ("number", ["2", "1,234"], r"line 3: '1,234'.* write 1.2340 or 1234"),
        ("number", ["5 €", "6 $"], r"line 3: .*is in \$, and the column is in €"),
        ("number", ["£1.2 lakh", "£800", "£900"], "line 2: .*is in lakh"),
        ("number", ["£300 pw", "£1,200", "£950"], "line 2: .*is per week, and the column is not"),
        ("flag", ["yes", "x"], "line 3: 'x' .* could be yes or no"),
        ("date", ["01/02/2027"], "line 2: .*write 2027-01-02 or 2027-02-01"),
    ],
)
def test_a_doubtful_cell_is_refused(kind, cells, message):
    with pytest.raises(InputError, match=message):
        read(kind, cells)


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        *[("number", cell) for cell in ("cheap", "€€", "120-80", "1e999", "1.2.3", "12A")],
        *[("flag", "maybe"), ("date", "30 February 2027"), ("time", "25:00")],
    ],
)
def test_an_unreadable_cell_is_unknown_and_noted(kind, cell):
    _, cells, (note,) = read(kind, ["", cell])
    assert cells == [None, None]
    assert f"line 3: {cell!r}" in note


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        ("number", ["20–30", "20-30k", "from 15", "9"], [(20, 30), (20_000, 30_000), (15, inf), 9]),
        ("number", ["10-15 min", "45 min to 1 hr", "1-2 hrs"], [(10, 15), (45, 60), (60, 120)]),
        ("number", ["1,5 à 2,5", "50+", "up to 4"], [(1.5, 2.5), (50, inf), (-inf, 4)]),
        ("people", ["4-6", "2", "3", "8+", "FULL"], [6, 2, 3, 8, 0]),
    ],
)
def test_ranges(kind, cells, values):
    _, read_cells, (note,) = read(kind, cells)
    assert read_cells == values
    assert f"line 2: {cells[0]!r}" in note


def test_a_stray_range_among_numbers_is_unknown_and_noted():
    _, cells, (note,) = read("number", ["12", "€10-20", "30"])
    assert cells == [12, None, 30]
    assert "line 3: '€10-20'" in note


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["x"], "flag"),
        (["0", "1"], "flag"),
        (["M", "F"], "category"),
        (["1"] * 20 + ["2"], "number"),
        (["120 €", "80 €", "ask"], "number"),
        (["€", "€€"], "category"),
        (["0123456", "0123457"], "category"),
        (["12", "14", "X5"], "category"),
        (["5-11", "11-16", "16+"], "number"),
        (["Under 5", "5-11", "Adults"], "category"),
        (["555-1234", "555-2000"], "category"),
        (["2023-24", "2024-25"], "category"),
        (["12 Mill Lane", "3 Quay Road"], "category"),
        (["Mon-Fri", "daily"], "list"),
    ],
)
def test_kind(cells, kind):
    assert kind_of(Counter(cells)) == kind
