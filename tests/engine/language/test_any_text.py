"""Whatever is typed, the finders return tidy spans."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from dqchat.engine.language.dates import find_dates, find_stays
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.times import find_times
from dqchat.engine.language.tokens import split_words, tokenize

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


def test_contractions_are_the_same_with_any_apostrophe_or_none():
    assert split_words("DON’T don't dont") == ["dont"] * 3
    assert split_words("l'hôtel resto_2_x 7pm") == ["l", "'", "hotel", "resto_2_x", "7", "pm"]
