"""The generated turns are the reader's only teacher for most of what it must understand."""

import re
from collections import Counter
from random import Random

import pytest

from dqchat.engine.language.quantities import find_quantities
from dqchat.engine.understanding.reading import Act
from dqchat.engine.understanding.relations import ROWS, Relation
from dqchat.engine.understanding.training import made_up
from dqchat.engine.understanding.training.made_up.phrasebook import BLANK, FOLDER, load_phrasebook
from dqchat.engine.understanding.training.made_up.synonyms import listed_synonyms
from dqchat.engine.understanding.training.made_up.tables import make_table
from dqchat.engine.understanding.training.made_up.turns import make_turn
from dqchat.engine.understanding.training.made_up.writing import mark, take_marks, type_out


@pytest.fixture(scope="module", params=made_up.LANGUAGES)
def book(request):
    return load_phrasebook(request.param)


@pytest.fixture(scope="module")
def turns(book):
    rng = Random(0)
    tables = [make_table(sort, book, rng) for sort in book.tables for _ in range(sort.weight)]
    return [make_turn(tables, book, rng) for _ in range(4000)]


def test_every_act_and_relation_is_taught(turns):
    assert {act for turn in turns for act in turn.acts} == set(Act)
    assert {label.relation for turn in turns for label in turn.labels} == set(Relation) - {Relation.NONE}


def test_no_notation_is_left_in_a_turn(turns):
    assert [turn.text for turn in turns if re.search(r"[{}\[\]|\ue000-\uf000]|<\w+>", turn.text)] == []


def test_a_label_has_words_and_a_column_of_its_table(turns):
    for turn in turns:
        keys = {*turn.catalog.domain.slots, *turn.catalog.domain.facts, ROWS}
        for label in turn.labels:
            assert turn.text[label.start : label.end].strip(), turn.text
            assert label.column in keys or label.relation is Relation.ASIDE, turn.text


def test_a_value_is_spelled_as_in_the_table_and_a_lacking_one_is_not_there(turns):
    for turn in turns:
        for label in turn.labels:
            column = turn.catalog.domain.columns.get(label.column)
            if column and column.kind in ("category", "list"):
                values = turn.catalog.values(label.column)
                assert label.value is None or label.value in values, turn.text
                if label.relation is Relation.UNLISTED:
                    assert turn.text[label.start : label.end] not in values, turn.text


def test_a_hedge_or_a_refusal_is_never_taught_as_consent(turns):
    assert [turn.text for turn in turns if Act.YES in turn.acts and turn.acts & {Act.HEDGE, Act.NO}] == []


def test_the_finders_propose_nearly_every_labelled_number(turns):
    found = Counter(
        any(
            one.start < label.end and label.start < one.end
            for one in find_quantities(turn.text, turn.context.today, turn.context.lang, None)
        )
        for turn in turns[:1500]
        for label in turn.labels
        if isinstance(label.value, int | float)
    )
    assert found[True] > 0.98 * found.total() > 100


def test_every_pattern_parses_and_every_blank_names_a_rule(book):
    """A misspelt blank would only be passed over, and its wording would never be taught."""
    columns = [book.row, *(column for table in book.tables for column in table.columns.values())]
    rules = [(name, rule) for sort in (*columns, *book.tables) for name, rule in sort.rules.items()]
    for text in {rule for name, rule in rules if isinstance(rule, str) and name != "values"}:
        for pattern in text.splitlines():
            book.grammar.expand(pattern, Random(0))
    paths = FOLDER.glob(f"{book.lang}/training/**/*.toml")
    blanks = BLANK.findall("".join(path.read_text(encoding="utf-8") for path in paths))
    used = {re.split("[ .]", blank)[-1] for blank in blanks if re.fullmatch(r"[\w .]+", blank)}
    assert used - {name for name, _ in rules} == {"value", "missing", "n", "money"}


def test_labelled_words_are_kept_track_of_through_typing(book):
    for seed in range(20):
        text, spans = take_marks(type_out(f" , so  a {mark('red', 3)} one , ", book, Random(seed)))
        assert text[slice(*spans[3])] == "red"


def test_synonyms_run_both_ways_but_examples_only_one():
    synonyms = listed_synonyms()
    assert {"dentist", "toothache"} <= synonyms["dentistry"]
    assert "dentistry" in synonyms["dentist"]
    assert "toothache" not in synonyms


@pytest.mark.slow
def test_a_seed_gives_the_same_turns():
    first, again = ([(e.text, e.labels, e.context) for e in made_up.examples(50, 1)] for _ in "12")
    assert first == again
