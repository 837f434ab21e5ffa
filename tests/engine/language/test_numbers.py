import pytest

from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.tokens import tokenize

NUMBERS = {
    "en": {
        "a table for 4": [4],
        "1,200 or 4.5": [1200, 4.5],
        "twenty-five, then a hundred and fifty": [25, 150],
        "two thousand three hundred and six": [2306],
        "seven thirty": [7, 30],
        "a couple of nights": [2],
        "half a dozen": [6],
        "one": [1],
        "just one please": [1],
        "a table for one in town": [1],
        "only the one room": [1],
        "just the one": [1],
        "roughly one": [1],
        "that one": [],
        "show me another one": [],
        "is there a cheaper one": [],
        "one with a pool": [],
        "one moment": [],
        "on the 3rd": [],
        "9" * 5000: [],
    },
    "fr": {
        "4,5 étoiles": [4.5],
        "quatre-vingt-dix-sept": [97],
        "soixante et onze": [71],
        "deux cent cinquante euros": [250],
        "vingt et un": [21],
        "1 200 €": [1200],
        "80e maxi": [80],
        "un hôtel pour une nuit": [1],
        "une seule": [1],
        "une": [1],
        "une centaine d'euros": [100],
    },
}
PARTIES = {
    "en": {
        "me and my wife": [2],
        "me, myself and I": [1],
        "him plus seven board members": [8],
        "me, him and his mum and dad": [4],
        "her, her husband and me": [3],
        "I asked her and my sister agreed": [],
        "it's just me": [1],
        "just me and my son": [2],
        "4 adults and 2 kids": [6],
        "3 adults 1 child": [4],
        "myself plus three friends": [4],
        "me + 2": [3],
        "my husband and I would like a table": [2],
        "me, my partner, her parents and our two little girls": [6],
        "two of my colleagues and me": [3],
        "I'm coming with my sister": [2],
        "dinner with 3 friends": [4],
        "three couples": [6],
        "a couple and a toddler": [3],
        "me and a couple of friends": [3],
        "me and my 6 year old daughter": [2],
        "5 people including 2 children": [5],
        "4 people, 2 adults and 2 kids": [4],
        "it is for my parents": [2],
        "both of us": [2],
        "me and my godson": [2],
        "me n 4 of the lads": [5],
        "Myself and a photographer": [2],
        "me and the two weans": [3],
        "Two aunts and myself": [3],
        "I and 4 classmate": [5],
        "18 students and 2 teachers": [20],
        "my wife and me and two of our oldest friends": [4],
        "two families of four": [8],
        "Three clients and three of us": [6],
        "I want to take my two aunts": [3],
        "me and two running buddies": [3],
        "six runners and three supporters": [9],
        "14 girls plus the bride": [15],
        "just her and me": [2],
        "just me, mate": [1],
        "me, wife, son": [3],
        "a shower and 2 adults": [],
        "2 adults and 2 dogs": [],
        "2 adults and a balcony": [],
        "just me and a corner table": [1],
        "me and my dog": [],
        "my husband and I will be coming with our three sons": [5],
        "for my cousin and me my colleague said it was good": [2],
        "a table for 7, and my brother just got married": [],
        "me and the kids": [],
        "4 adults": [],
        "4 adults and I need parking": [],
        "find me a table": [],
        "my wife likes thai, I do not": [],
        "thai for me": [],
    },
    "fr": {
        "ma femme et moi": [2],
        "deux adultes et un enfant": [3],
        "je viens avec mon mari et nos 3 enfants": [5],
        "je serai seule": [1],
        "seul": [1],
        "on vient avec nos deux enfants": [4],
        "un couple avec deux enfants": [4],
        "4 personnes dont 2 enfants": [4],
        "trouvez-moi un hôtel": [],
    },
}


def cases(table):
    return [pytest.param(lang, *case, id=case[0][:40]) for lang in table for case in table[lang].items()]


@pytest.mark.parametrize(("lang", "text", "values"), cases(NUMBERS))
def test_numbers(lang, text, values):
    assert [span.value for span in find_numbers(tokenize(text), lang)] == values


@pytest.mark.parametrize(("lang", "text", "values"), cases(PARTIES))
def test_parties(lang, text, values):
    assert [span.value for span in find_parties(tokenize(text), lang)] == values
