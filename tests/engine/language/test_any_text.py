"""Whatever is typed, the finders return tidy spans."""

import random
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dqchat.engine.language.dates import find_dates, find_stays
from dqchat.engine.language.lexicon import Phrases, read_lexicon
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.quantities import Kind, changed, find_quantities
from dqchat.engine.language.times import find_times
from dqchat.engine.language.tokens import split_words, tokenize
from dqchat.kb.files import LANGUAGES

PIECES = """0 1 3 12 29 31 99 2027 999999999 3/5 0/0/0 7:30 1,200 ½ ² ٣ - , . th er the of to in at a
one twenty hundred half quarter past pm may feb friday next week weeks month days ago from tomorrow
and me my wife kids with plus couple du au le août dans mois et moi un""".split()  # noqa: SIM905
TEXTS = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join)


@settings(max_examples=500)
@given(TEXTS, st.sampled_from([date.min, date(2028, 2, 29), date.max]), st.sampled_from(["en", "fr"]))
def test_spans_are_in_order_and_inside_the_text(text, today, lang):
    tokens = tokenize(text)
    assert [token.text for token in tokens] == split_words(text)
    finders = (find_numbers, find_parties, find_stays)
    for spans in (
        find_dates(tokens, today, lang),
        find_times(tokens),
        *(find(tokens, lang) for find in finders),
    ):
        edges = [0, *(edge for span in spans for edge in span[:2]), len(tokens)]
        assert edges == sorted(edges)
        assert all(span.start < span.end for span in spans)


def listed_phrases(entry):
    if isinstance(entry, dict):
        return [
            phrase
            for key, value in entry.items()
            for phrase in listed_phrases(key if isinstance(value, int | float) else value)
        ]
    return entry.split(", ")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_jumble_of_known_phrases_raises_at_either_end_of_the_calendar(lang):
    rng = random.Random(0)
    lexicon = {name: section for name, section in read_lexicon(lang).items() if name != "spelling"}
    pools = [PIECES, *(listed_phrases(entry) for entry in (*lexicon.values(), *lexicon["dates"].values()))]
    days = [date.min, date(2028, 2, 29), date(9999, 12, 30)]
    for _ in range(1500):
        text = " ".join(rng.choice(rng.choice([PIECES, rng.choice(pools)])) for _ in range(rng.randint(1, 7)))
        for found in find_quantities(text, rng.choice(days), lang, rng.choice([None, *days])):
            assert 0 <= found.start < found.end <= len(text), text
            assert bool(found.values) != (found.fault == "impossible"), text
            if found.kind is Kind.CHANGE:
                changed(rng.choice(["9999-12-30", "0001-01-01", "23:30", 4]), found)


@pytest.mark.parametrize(
    "piece",
    ["the day after ", "1, 2 and ", "3 May, ", "next week 3 May ", "7 to ", "me and ", "2 kids of 5 ", "0 "],
)
def test_the_work_grows_in_step_with_the_text(piece, monkeypatch):
    """Counts the look-ups of phrases, since a clock would make the test flaky."""
    look_up, calls = Phrases.at, []
    monkeypatch.setattr(Phrases, "at", lambda *arguments: calls.append(1) or look_up(*arguments))

    def work(repeats):
        calls.clear()
        find_quantities(piece * repeats, date(2027, 3, 10))
        return len(calls)

    assert 0 < work(400) < 11 * work(40)


def test_contractions_are_the_same_with_any_apostrophe_or_none():
    assert split_words("DON’T don't dont") == ["dont"] * 3
    assert split_words("l'hôtel resto_2_x 7pm") == ["l", "'", "hotel", "resto_2_x", "7", "pm"]
