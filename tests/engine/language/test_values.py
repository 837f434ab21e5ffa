import pytest

from dqchat.engine.language.spelling import Speller, is_ordinary
from dqchat.engine.language.tokens import tokenize
from dqchat.engine.language.values import ValueIndex

NAMES = "Italian, thai, north, north american, seafood, Marseille, Saint-Étienne, St Malo, Fish & Chips"
NAMES += ", Joe's, Tours"


@pytest.fixture(scope="module")
def index():
    index = ValueIndex()
    for name in NAMES.split(", "):
        index.add(name, name)
    return index


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ITALIAN in the north", ["Italian", "north"]),
        ("north-american", ["north american"]),
        ("the north. American please", ["north"]),
        ("saint etienne or St. Malo", ["Saint-Étienne", "St Malo"]),
        ("fish and chips at joes", ["Fish & Chips", "Joe's"]),
        ("itallian in Marseile", ["Italian", "Marseille"]),
        ("north amercan", ["north american"]),
        ("sea food in saintetienne", ["seafood", "Saint-Étienne"]),
        ("that is worth more than yours, for hours", []),
    ],
)
def test_values_are_found(index, text, names):
    assert [name for span in index.find(tokenize(text)) for name in span.value] == names


def test_a_span_covers_the_original_words(index):
    text = "to  Saint-E\u0301tienne!"
    tokens = tokenize(text)
    [span] = index.find(tokens)
    assert text[tokens[span.start].start : tokens[span.end - 1].end] == "Saint-E\u0301tienne"


def test_an_ambiguous_phrase_has_all_its_meanings_once():
    index = ValueIndex()
    for meaning in ("city", "praise", "city"):
        index.add("nice", meaning)
    assert index.find(tokenize("Nice"))[0].value == ("city", "praise")


def test_near_matching_can_be_turned_off(index):
    assert index.find(tokenize("itallian"), near=False) == []
    strict = ValueIndex()
    strict.add("italian", 1, near=False)
    assert strict.find(tokenize("itallian")) == []
    strict.add("italian", 2)
    assert strict.find(tokenize("itallian"))[0].value == (2,)


def test_the_speller_leaves_ordinary_words_alone():
    speller = Speller(["cheap", "restaurant"])
    typed = ["chaep", "resturant", "cheat", "qwerty"]
    assert [speller.correct(word) for word in typed] == ["cheap", "restaurant", "cheat", "qwerty"]


def test_ordinary_words_are_folded_and_british_too():
    assert is_ordinary("colour") and is_ordinary("dont") and is_ordinary("reserver", "fr")
    assert not is_ordinary("itallian")
