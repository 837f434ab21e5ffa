import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.kb.domain import RESTAURANT, load_domain_file, parse_domain
from dqchat.kb.errors import InputError

HEAD = 'format = 1\nthing = "flat"\ntable = "t.csv"\nname = "name"\n'
AREA = '[search.area]\nkind = "category"\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "domain.toml").write_text(text)
        return load_domain_file(tmp_path)

    return load


def test_the_restaurant_has_the_papers_entity_types():
    assert {"CUI", "LOC", "PRI", "NUM", "PHONE", "ADDR"} <= set(load_domain_file(RESTAURANT).tags.values())


def test_columns_get_distinct_tags(load):
    domain = load(HEAD + AREA + '[search.area_code]\nkind = "category"\n')
    assert [slot.tag for slot in domain.search.values()] == ["AREA", "AREA2"]


def test_only_what_a_network_depends_on_calls_for_training(load):
    trained = load(HEAD + AREA).network_fingerprint
    assert load(HEAD.replace("t.csv", "u.csv") + AREA + 'ask = "Where?"\n').fits(trained)
    assert not load(HEAD + AREA.replace("category", "flag")).fits(trained)


def test_a_stay_is_three_slots_and_another_language_has_no_english_sentence(load):
    french = '[wording.fr.columns]\nnights = { label = "nuits" }\n'
    domain = load(HEAD + AREA + 'ask = "Where?"\n[details.stay]\nkind = "stay"\n' + french).worded("fr")
    assert [(slot.label, slot.kind, slot.ask) for slot in domain.slots.values()] == [
        ("area", "category", None),
        ("arrival", "date", None),
        ("departure", "date", None),
        ("nuits", "number", None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (AREA, "format = 1"),
        (HEAD + "[search.area\n", "line 5"),
        (HEAD + AREA + "asks = 1\n", "unknown field `asks`"),
        (HEAD + AREA.replace("category", "text"), "the kind must be one of"),
        (HEAD + 'rank = "area"\n' + AREA, "`rank` must name"),
        (HEAD + AREA + 'describe = "in"\n', "needs one {}"),
        (HEAD + "".join(AREA.replace("area", f"c{n}") for n in range(51)), "the limits are 50"),
    ],
)
def test_a_mistake_is_named(load, text, cause):
    with pytest.raises(InputError, match=r"domain\.toml") as error:
        load(text)
    assert cause in str(error.value)


_values = st.none() | st.integers() | st.text(max_size=4) | st.lists(st.text(max_size=3), max_size=2)
_columns = st.fixed_dictionaries(
    {"kind": st.sampled_from(["category", "number", "flag", "people", "date", "text"])},
    optional=dict.fromkeys(["tag", "label", "says", "describe", "attribute", "match"], _values),
)
_sections = st.dictionaries(st.text(max_size=3), _columns, max_size=3)


@given(
    st.fixed_dictionaries(
        {"search": _sections}, optional={"details": _sections, "facts": _sections, "rank": _values}
    )
)
def test_any_content_gives_a_complete_domain_or_our_error(raw):
    try:
        domain = parse_domain({"format": 1, "thing": "x", "table": "t", "name": "n", **raw})
    except InputError:
        return
    assert all(slot.tag or slot.kind == "flag" for slot in domain.slots.values())
    assert len({column.attribute for column in domain.columns.values()}) == len(domain.columns)
