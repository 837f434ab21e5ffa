from string import Formatter

import pytest

from dqchat.engine.dialog import answers
from dqchat.engine.dialog.language import language_of
from dqchat.engine.dialog.wording import Wording
from dqchat.kb.domain import HOTEL, parse_domain
from dqchat.kb.files import LANGUAGES, SHIPPED, read_toml
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog

WISHES = {
    "city": Constraint(none_of=("Le Havre",)),
    "price": Constraint(low=60.5, high=1400),
    "stars": Constraint(low=1),
    "pool": Constraint.of(True),
    "pets": Constraint.of(True),
    "spa": Constraint.of(False),
    "arrival": Constraint.of("2027-05-01"),
    "nights": Constraint.of(2),
    "rooms": Constraint.of(1),
}


def one_cell(label, cell, **column):
    raw = {
        "format": 1,
        "thing": "item",
        "table": "t",
        "name": "n",
        "search": {"it": {"label": label, **column}},
    }
    return Wording(Catalog(parse_domain(raw), ["Alba"], {"it": [cell]}))


def test_wishes_read_as_one_phrase():
    english, french = (Wording(open_catalog(HOTEL), lang).wishes(WISHES) for lang in LANGUAGES)
    assert english == (
        "not in Le Havre, €60.50 to €1,400 a night, at least 1 star, with pet-friendly rooms and a pool, "
        "no spa, from Saturday 1 May 2027 to Monday 3 May 2027 (2 nights), 1 room"
    )
    assert french == (
        "pas au Havre, de 60,50 à 1\u202f400 € par nuit, au moins 1 étoile, avec l'accueil des animaux "
        "et une piscine, sans spa, du samedi 1er mai 2027 au lundi 3 mai 2027 (2 nuits), 1 chambre"
    )


@pytest.mark.parametrize(
    ("label", "column", "cell", "fact", "question"),
    [
        ("sunroof", {"kind": "flag"}, False, "No, Alba has no sunroof.", "Do you need a sunroof?"),
        ("elevator", {"kind": "flag"}, True, "Yes, Alba has an elevator.", "Do you need an elevator?"),
        ("parking", {"kind": "flag"}, True, "Yes, Alba has parking.", "Do you need parking?"),
        ("furnished", {"kind": "flag"}, False, "No, Alba isn't furnished.", "Does it need to be furnished?"),
        (
            "pets allowed",
            {"kind": "flag"},
            False,
            "No, Alba doesn't allow pets.",
            "Does it need to allow pets?",
        ),
        ("closes", {"kind": "time"}, "18:00", "Alba closes at 18:00.", "When should it close?"),
        ("seats", {"kind": "number"}, 1, "Alba has 1 seat.", "How many seats do you need?"),
        ("year", {"kind": "number"}, 2020, "The year of Alba is 2020.", "Which year would you like?"),
        ("weight", {"kind": "number", "unit": "kg"}, 1.3, "The weight of Alba is 1.3 kg.", None),
        (
            "rent",
            {"kind": "number", "currency": "CHF", "per": "month"},
            1950,
            "Alba costs CHF 1,950 a month.",
            None,
        ),
        ("colour", {"kind": "category"}, None, "My list doesn't give the colour of Alba.", None),
    ],
)
def test_a_column_is_worded_by_the_shape_of_its_label(label, column, cell, fact, question):
    words = one_cell(label, cell, **column)
    assert answers.fact(words, 0, "it") == fact
    assert question in (None, words.question("it"))


def test_a_tables_text_stays_text():
    words = one_cell("note {0}", "{thing} {}", kind="category")
    assert answers.fact(words, 0, "it") == "The note {0} of Alba is {thing} {}."


def test_french_has_every_sentence_and_needs_no_field_that_english_lacks():
    english, french = (read_toml(SHIPPED / "language" / lang / "wording.toml") for lang in LANGUAGES)
    for section in ("grammar", "say", "note", "answer", "user"):
        assert french[section].keys() == english[section].keys()
        for key, text in french[section].items():
            own, other = (
                {field for _, field, _, _ in Formatter().parse(t)} for t in (text, english[section][key])
            )
            assert own - other <= {None, "unit"}, key


@pytest.mark.parametrize(
    ("text", "usual", "spoken"),
    [
        ("Bonjour, je cherche un hôtel", "en", "fr"),
        ("I need a room for two", "fr", "en"),
        ("I want the Hôtel Mon Repos à Nice", "en", "en"),
        ("merci", "en", "en"),
    ],
)
def test_a_turn_is_in_the_other_language_only_if_plainly_so(text, usual, spoken):
    assert language_of(text, usual) == spoken
