from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.engine.media.acts import Context, inform
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.understanding import load_understanding
from dqchat.engine.simulation.batches import hotels as shipped
from dqchat.kb.errors import InputError

TODAY = date(2027, 3, 10)
STAY = {"arrival": "2027-05-03", "departure": "2027-05-06"}
SIGNS = {"deny": "!", "withdraw": "-", "ask": "?"}

# What was asked, the turn, and its concepts: !denied, -withdrawn, ?asked.
ENGLISH = [
    (None, "a nice hotel in Paris", "city=Paris"),
    (None, "somewhere nice in nice", "city=Nice"),
    (None, "we're doing some wine tours near Dijon and need a place", "city=Dijon"),
    (None, "hotel in lile please", "city=Lille"),
    (None, "i lile the idea of Brest", "city=Brest"),
    (None, "somewhere posh in Marseile", "city=Marseille price_level=expensive"),
    (None, "3 stars for 4 people for 5 nights", "stars=3 guests=4 nights=5"),
    (None, "a double and two singles", "rooms=3"),
    (None, "I live in Lille and need a hotel in Nantes", "city=Nantes"),
    (None, "Can you book me a flight to Paris?", "out_of_scope"),
    (None, "I want a hotel in Berlin", "unknown_city"),
    (None, "the purple elephant dances", ""),
    ("city", "nice", "city=Nice"),
    ("offer", "asdf qwer", ""),
    ("offer", "blah", ""),
    ("offer", "Why would I want that?", ""),
    ("offer", "sounds good", "yes"),
    ("offer", "yes, no wait", "no"),
    ("city", "anywhere except Paris", "!city=Paris"),
    ("price_max", "keep it below 180", "price_max=180"),
    ("price_max", "I really can't go over 120", "price_max=120"),
    ("price_max", "more than 180", "price_min=180"),
    ("price_max", "250 a night or less", "price_max=250"),
    ("price_max", "one fifty", "price_max=150"),
    ("price_max", "between 80 and 120", "price_min=80 price_max=120"),
    ("price_max", "nothing too pricey", "!price_level=expensive"),
    ("price_max", "I don't have a budget but it needs a pool", "price_max=any pool"),
    ("price_max", "there will be 4 of us", "guests=4"),
    ("facilities", "no pool, no gym, just quiet", "-pool -gym quiet"),
    ("facilities", "I can't do without wifi", "wifi"),
    ("facilities", "a helipad", "unmet_wish"),
    ("arrival", "next friday for a week", "arrival=2027-03-12 nights=7"),
    ("arrival", "30 February", "impossible_date"),
    ("arrival", "10 May to 5 May", "arrival=2027-05-10 departure=2027-05-05"),
    ("arrival", "friday and saturday night", "arrival=2027-03-12 departure=2027-03-14"),
    ("departure", "3", "nights=3"),
    ("departure", "we're there a week, so the 10th", "nights=7 departure=2027-05-10"),
    ("departure", "monday to monday, seven nights", "nights=7"),
    ("departure", "the 7th", "departure=2027-05-07"),
    ("departure", "sorry, I arrive on the 4th", "arrival=2027-05-04"),
    ("guests", "3", "guests=3"),
    ("guests", "me, my wife and our two kids", "guests=4"),
    ("offer", "nice", "yes"),
    ("offer", "yse", "yes"),
    ("offer", "ok but is there a pool", "?pool"),
    ("offer", "is there anything with a pool", "pool"),
    ("offer", "I don't think that works for us", "no"),
    ("offer", "hmm bit steep, anything cheaper?", "cheaper"),
    ("offer", "can we stay one more night", "nights=4"),
    ("confirm", "not Paris, Lyon", "!city=Paris city=Lyon"),
    ("confirm", "no, we leave on the 7th", "no departure=2027-05-07"),
]
FRENCH = [
    (None, "un hôtel à Nimes du 1er au 15 août", "city=Nîmes arrival=2027-08-01 departure=2027-08-15"),
    (None, "jcherche un truc pas cher a st malo", "city=Saint-Malo price_level=cheap"),
    (None, "un hôtel à Saint-Jean-de-Monts", "unknown_city"),
    (None, "il fait beau à Brest ?", "out_of_scope"),
    ("price_max", "peu importe", "skip"),
    ("price_max", "160 ou moins", "price_max=160"),
    ("facilities", "pas besoin de parking", "-parking"),
    ("facilities", "pas de parking mais le wifi", "-parking wifi"),
    ("arrival", "les nuits du 19 et du 20 mai", "arrival=2027-05-19 departure=2027-05-21"),
    (None, "rouen 12/05 14/05", "city=Rouen arrival=2027-05-12 departure=2027-05-14"),
    ("departure", "une seule", "nights=1"),
    ("guests", "moi et mon mec", "guests=2"),
    ("offer", "ça me convient", "yes"),
    ("offer", "ça me convient pas", "no"),
    ("offer", "je ne vais pas réserver ça", "no"),
    ("facilities", "on aimerait voir la mer depuis la chambre", "sea_view"),
    ("offer", "ouiii 😍", "yes"),
    ("offer", "c'est combien ?", "?price"),
]


def understand(texts, asks=None, lang="en", cities=None, hotels=()):
    understanding = load_understanding(lang, cities or tuple(sorted(shipped().values("city"))), hotels)
    context = Context(TODAY, asks, STAY if asks in ("departure", "offer", "confirm") else {})
    texts = [(texts, 1.0)] if isinstance(texts, str) else texts
    return [(hotel_ontology().decompose(graph), p) for graph, p in understanding.understand(texts, context)]


def brief(concepts):
    return {
        SIGNS.get(act, "") + slot + ("" if value is True or act == "problem" else f"={value}")
        for act, slot, value in concepts
    }


@pytest.mark.parametrize(
    ("lang", "asks", "text", "meaning"), [("en", *row) for row in ENGLISH] + [("fr", *row) for row in FRENCH]
)
def test_the_likeliest_graph(lang, asks, text, meaning):
    assert brief(understand(text, asks, lang)[0][0]) == set(meaning.split())


EVERYDAY_YES = {
    "en": "yes|yes please|sure|ok|sounds good|sounds good, thanks|looks great|perfect, thanks!|"
    "omg yes 😍|book it",
    "fr": "oui|oui merci|d'accord|parfait, merci|super merci|ça me va|ça marche|c'est bon|je prends|mdr oui",
}


@pytest.mark.parametrize("asks", ["offer", "confirm"])
@pytest.mark.parametrize("lang", EVERYDAY_YES)
def test_everyday_ways_to_agree(lang, asks):
    heard = {text: brief(understand(text, asks, lang)[0][0]) for text in EVERYDAY_YES[lang].split("|")}
    assert {text: said for text, said in heard.items() if said - {"thanks"} != {"yes"}} == {}


def test_a_bare_number_keeps_its_three_readings():
    readings = {concepts[0].slot: p for concepts, p in understand("3") if concepts}
    assert min(readings[slot] for slot in ("nights", "guests", "stars")) > 0.1


def test_nice_alone_may_be_the_city_or_praise():
    assert [brief(concepts) for concepts, _ in understand("nice")[:2]] in (
        [{"city=Nice"}, {"yes"}],
        [{"yes"}, {"city=Nice"}],
    )


def test_texts_that_mean_the_same_pool_their_probability():
    heard = understand([("to Nîmes", 0.4), ("to Nice", 0.3), ("in Nice please", 0.3)], "city")
    assert heard[0] == ((inform("city", "Nice"),), pytest.approx(0.6, abs=0.02))
    assert heard[1] == ((inform("city", "Nîmes"),), pytest.approx(0.4, abs=0.02))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a hotel in llandudo", {"city=Llandudno"}),
        ("a hotel in Stratford", {"city=Stratford-upon-Avon"}),
        ("a hotel in Saint Ives", {"city=St. Ives"}),
        ("a hotel in Spa with a spa", {"city=Spa", "spa"}),
        ("a hotel in Londres", {"city=London"}),
        ("a hotel in Paris", {"unknown_city"}),
        ("I'd like the grand wyvern", {"hotel=Grand Wyvern"}),
        ("I'd like the Sea View", {"hotel=Sea View"}),
        ("I'd like a sea view", {"sea_view"}),
    ],
)
def test_a_users_own_names_need_no_training(text, meaning):
    cities = ("Llandudno", "Stratford-upon-Avon", "St. Ives", "Spa", "London")
    assert brief(understand(text, cities=cities, hotels=("Grand Wyvern", "Sea View"))[0][0]) == meaning


def test_an_unknown_language_is_named():
    with pytest.raises(InputError, match="no language 'de'"):
        load_understanding("de", (), ())


WORDS = "no not nice 0 3 999999999 31 feb may to the nights more total euros rooms pool , ? du au le pas"
TEXTS = st.text(max_size=20) | st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join)


@given(TEXTS, st.sampled_from([None, "city", "departure", "offer"]), st.sampled_from(["en", "fr"]))
def test_any_text_gives_a_ranked_list_of_distinct_graphs(text, asks, lang):
    graphs, chances = zip(*understand(text, asks, lang), strict=True)
    assert len(set(graphs)) == len(graphs)
    assert list(chances) == sorted(chances, reverse=True)
    assert chances[-1] > 0 and sum(chances) <= 1 + 1e-6
