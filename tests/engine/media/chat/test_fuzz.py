"""Random dialogs: no traceback, no offer against a wish, no booking without consent, and true counts."""

import re
from random import Random

import pytest

from dqchat.engine.understanding.reading import Act
from dqchat.kb.index import values_in

DETAILS = {"date": ["2027-03-09", "2027-03-14", "2027-03-15", "2027-05-03"], "time": ["10:30", "23:00"]}
VISIT = "select row:=0 date=2027-03-15 time=10:30"
OPENINGS = {
    "hotels": "city=Nice arrival=2027-05-03 nights=2 rest_any",
    "cars": VISIT,
    "clinics": VISIT,
    "ferries": "select row:=0 date=2027-03-15 people=2",
}


def random_word(catalog, random):
    columns = catalog.domain.columns | catalog.domain.details
    key, row = (
        random.choice([key for key in columns if key in catalog.domain.slots]),
        random.randrange(len(catalog)),
    )
    kind = columns[key].kind
    cells = values_in(catalog.cell(row, key)) if key in catalog.cells else DETAILS.get(kind, [0, 1, 2, 400])
    value = (
        str(random.choice(cells or [1])).replace(" ", "_").replace("True", "true").replace("False", "false")
    )
    sign = random.choice(
        "==<>!" if kind in ("number", "time", "date") else "===!" if kind != "people" else "="
    )
    role = random.choice(["any", "reopen", "asked", "invalid", "lacking", "unplaced"])
    sort = random.choice(["lowest", "highest"]) if kind == "number" and key in catalog.cells else "asked"
    wish = f"{key}{sign}{value}" if cells else "yes"
    return random.choice(
        [
            *[wish] * 5,
            "yes",
            "rest_any",
            *random.sample(list(Act), 3),
            f"{role}:{key}",
            f"{sort}:{key}",
            f"row:={row}",
        ]
    )


def random_turn(catalog, random):
    def reading():
        words = [random_word(catalog, random) for _ in range(random.choice([1, 1, 2, 3]))]
        return " ".join({re.split("[=<>!]", word)[0]: word for word in words}.values())  # one wish a column

    return random.choice(
        ["yes", "yes", reading(), reading(), reading(), f"{reading()} @0.6 / {reading()} @0.3"]
    )


def meets(cell, wish):
    values = values_in(cell)
    return bool(values) and all(
        [
            "in" not in wish or any(value in wish["in"] for value in values),
            not any(value in wish.get("not", ()) for value in values),
            "min" not in wish or values[0] >= wish["min"],
            "max" not in wish or values[0] <= wish["max"],
        ]
    )


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("hotels", {}),
        ("hotels", {"lang": "fr", "noise": 0.2}),
        ("cars", {}),
        ("clinics", {}),
        ("ferries", {"lang": "fr"}),
    ],
)
def test_any_dialog_keeps_the_rules(start, table, options):
    random, events = Random(table), 0
    for _ in range(30):
        talk = start(table, **options)
        catalog = talk.agent.catalog
        last = talk(random.choice([OPENINGS[table], "hello"]))
        for _ in range(12):
            turn, shown = random_turn(catalog, random), talk.agent.state.dialog.action
            answer = talk(turn)
            assert talk.reply and "None" not in talk.reply and "{" not in talk.reply
            wishes = answer["constraints"].items()
            rows = [
                row + 1
                for row in range(len(catalog))
                if all(meets(catalog.cell(row, k), w) for k, w in wishes)
            ]
            is_timed = catalog.domain.hours and talk.goal.keys() & DETAILS
            assert answer["matches"] <= len(rows) if is_timed else answer["matches"] == len(rows)
            assert answer["row"] in (None, *rows)
            if "event" in answer and answer["booking"]:
                events += 1
                assert {"yes", "select"} & set(turn.split()) and not {"no", "hedge", "ask"} & set(
                    turn.split()
                )
                assert last["asks"] in ("offer", "confirm") and answer["booking"]["row"] == shown.row + 1
                assert talk.agent.service.words(talk.agent.state.lang).name(shown.row) in " ".join(
                    last["replies"]
                )
            last = answer
    assert events >= 3
