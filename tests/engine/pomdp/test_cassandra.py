from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.engine.pomdp.cassandra import parse_pomdp, read_pomdp
from dqchat.kb.errors import InputError

HEAD = "discount: 0.5\nvalues: reward\nstates: dry wet\nactions: L R\nobservations: 2\n"
TABLES = "T: * identity\nO: * uniform\n"


def parse(text):
    return parse_pomdp(text, Path("test.pomdp"))


@pytest.mark.parametrize(
    "statements",
    [
        "T: R\n0.5 0.5\n1 0",
        "T:R:dry uniform # a comment\nT: 1 : 1 1e0 .0",
        "T: R : * : * 0.5\nT: R : wet : wet 0\nT: R : wet : dry +1.",
        "start: dry\nT: R uniform T: R : wet reset",
    ],
)
def test_every_way_to_write_a_table(statements):
    model = parse(HEAD + TABLES + statements)
    assert [table.toarray().tolist() for table in model.transitions] == [
        [[1, 0], [0, 1]],
        [[0.5, 0.5], [1, 0]],
    ]


@pytest.mark.parametrize(
    ("statement", "start"),
    [
        ("", [0.5, 0.5]),
        ("start: uniform", [0.5, 0.5]),
        ("start: 0.25 0.75", [0.25, 0.75]),
        ("start: 1 0", [1, 0]),
        ("start: 1", [0, 1]),
        ("start: wet", [0, 1]),
        ("start include: 0 wet", [0.5, 0.5]),
        ("start exclude: wet", [1, 0]),
    ],
)
def test_start(statement, start):
    assert parse(f"{HEAD}{statement}\n{TABLES}").start.tolist() == start


def test_reward_rows_matrices_and_costs():
    model = parse(HEAD.replace("reward", "cost") + TABLES + "R: L : * : wet 2 4\nR: R : *\n1 3\n5 7")
    assert model.rewards.tolist() == [[0, -3], [-2, -6]]


FIELD = st.sampled_from(["*", "0", "1"])


@given(st.lists(st.tuples(FIELD, FIELD, FIELD, FIELD, st.integers(-9, 9)), max_size=8))
def test_later_rewards_override_earlier_ones_as_in_a_dense_table(rules):
    moves, sights = np.array([[0.2, 0.8], [1, 0]]), np.array([[0.7, 0.3], [0.4, 0.6]])
    text, dense = HEAD + "T: * 0.2 0.8 1 0\nO: * 0.7 0.3 0.4 0.6\n", np.zeros((2, 2, 2, 2))
    for *fields, value in rules:
        text += f"R: {' : '.join(fields)} {value}\n"
        dense[tuple(slice(None) if field == "*" else int(field) for field in fields)] = value
    assert np.allclose(parse(text).rewards, np.einsum("st,to,asto->as", moves, sights, dense))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "'states:' must be given"),
        (HEAD.replace("0.5", "1"), "line 1: the discount"),
        (HEAD.replace("actions", "moves"), "line 4: expected a keyword.*'moves'"),
        (HEAD.replace("dry wet", "dry dry"), "line 3: 'dry' is repeated"),
        (HEAD.replace("dry wet", "999999999"), "line 3: .*limit"),
        (HEAD.replace("dry wet", "20000") + "T: * uniform", "line 6: .*limit"),
        (HEAD + "start: 0.5 0.6", "line 6: .*sums to 1.1"),
        (HEAD + "start: 0.5", "line 6: .*1 numbers for 2 states"),
        (HEAD + "T: * identity", "'O: L : dry' are not given"),
        (HEAD + TABLES + "T: R : wet : dry 0.5", "line 8: .*'T: R : wet' sum to 1.5"),
        (HEAD + TABLES + "T: R : damp : dry 1", "line 8: .*'damp'"),
        (HEAD + TABLES + "O: R : wet -1 2", "line 8: -1 is not a probability"),
        (HEAD + TABLES + "T: R\n1 0\n0", "line 10: .*the end of the file"),
        (HEAD + TABLES + "R: * : * : * : * nan", "line 8: expected a number"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


VALID = (
    (HEAD + "start: 0.5 0.5\n" + TABLES + "T: R : dry 0.5 0.5\nR: L : * : wet : 0 3")
    .replace(":", " : ")
    .split()
)
WORDS = st.sampled_from([*VALID, "", "-1", "1e999", "reset", "exclude", "#", "²"]) | st.text(max_size=3)


@given(st.lists(st.tuples(st.integers(0, len(VALID) - 1), WORDS), min_size=1, max_size=3))
def test_any_damage_gives_a_model_or_a_message(edits):
    words = list(VALID)
    for place, word in edits:
        words[place] = word
    try:
        model = parse("\n".join(words))
    except InputError as error:
        assert str(error).startswith("test.pomdp")
    else:
        assert all(np.allclose(table.sum(axis=1), 1) for table in model.transitions + model.observations)


@pytest.mark.parametrize(
    "rule", ["R: L : dry : * : * - 1", "R:L:dry:*:*-1", "R: L : dry : * -1-1", "R: L : dry : * : * -\n1"]
)
def test_a_sign_may_touch_or_stand_apart(rule):
    assert parse(HEAD.replace("reward", "rewards") + TABLES + rule).rewards.tolist() == [[-1, 0], [0, 0]]


def test_names_keep_their_hyphens_and_comments_hold_any_bytes(tmp_path):
    text = HEAD.replace("dry wet", "tiger-left s-1") + TABLES + "R: L : s-1 : * : * 3"
    (tmp_path / "a.pomdp").write_bytes(b"# caf\xe9 \x85 \xff\x00\n" + text.encode())
    assert read_pomdp(tmp_path / "a.pomdp").rewards.tolist() == [[0, 3], [0, 0]]


def test_a_given_discount_stands_in_for_the_files():
    assert parse_pomdp(HEAD.replace("0.5", "1") + TABLES, Path("a"), discount=0.9).discount == 0.9


def test_dense_tables_and_slow_files_are_refused():
    with pytest.raises(InputError, match="more entries than the limit"):
        parse("discount: 0.95 states: 3000 actions: 2 observations: 3000 T: * uniform O: * uniform")
    with pytest.raises(InputError, match="time allowed"):
        parse_pomdp(HEAD + TABLES, Path("a"), seconds=-1)
