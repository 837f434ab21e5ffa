import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.engine.language.patterns import Grammar
from dqchat.kb.errors import InputError


def test_a_rule_says_all_its_sentences_and_no_others():
    grammar = Grammar({"ask": [r"(a|one) [<size>] table in {city}\|"], "size": ["big"]})
    rng = random.Random(0)
    assert {grammar.say("ask", rng) for _ in range(100)} == {
        f"{article} {size}table in {{city}}|" for article in ("a", "one") for size in ("", "big ")
    }
    assert grammar.words() == {"a", "one", "big", "table", "in", "|"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"a": ["(x|y"]}, "lacks a closing"),
        ({"a": ["x]"]}, "stray"),
        ({"a": ["<b>"]}, "no such rule"),
        ({"a": ["<b>"], "b": ["[<a>]"]}, "may not use itself"),
        ({"a": []}, "one or more patterns"),
        ({"a": "text"}, "one or more patterns"),
        ({"a": [3]}, "must be text"),
        ({"a": ["(" * 2000]}, "nests"),
    ],
)
def test_a_bad_grammar_names_its_fault(rules, cause):
    with pytest.raises(InputError, match=cause):
        Grammar(rules)


def test_a_sentence_cannot_grow_without_bound():
    grammar = Grammar({f"r{i}": [f"<r{i + 1}><r{i + 1}>"] for i in range(40)} | {"r40": ["x"]})
    with pytest.raises(InputError, match="grows past"):
        grammar.say("r0", random.Random(0))


@given(st.text("ab ()[]<>{}|\\", max_size=12))
def test_any_pattern_gives_a_tidy_sentence_or_our_error(pattern):
    with contextlib.suppress(InputError):
        sentence = Grammar({"a": ["x"]}).expand(pattern, random.Random(0))
        assert sentence == " ".join(sentence.split())
