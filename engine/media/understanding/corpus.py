"""Annotated training turns, drawn from the patterns in kb/domains/hotel/.

In a pattern, `{city}` says the rule of that name and annotates it with that concept. `{deny city}` gives
it an act other than the concept's first, `{guests=party}` says another rule, and `{=city}` annotates nothing.
"""

import random
import re
import string
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from dqchat.engine.language.patterns import Grammar
from dqchat.engine.language.spelling import ordinary_words
from dqchat.engine.language.tokens import split_words
from dqchat.engine.media.acts import COUNTS
from dqchat.engine.media.understanding import concepts as kinds
from dqchat.engine.media.understanding.concepts import VALUED, Segment, acts_for
from dqchat.engine.media.understanding.features import NEGATION
from dqchat.engine.media.understanding.names import read_places, read_words
from dqchat.engine.media.understanding.units import NAMESAKE, RARE, SLIP, Unit, UnitReader
from dqchat.kb.files import SHIPPED, read_toml

_BLANK = re.compile(r"\{(?:(\w+) )?(\w*)(?:=(\w+))?\}")
_HOTELS = ("Hôtel Bellerive", "Le Clos Fleuri", "Villa Margaux")
_LATER_QUESTIONS = ("city", "price_max", "facilities", "arrival")
_ECHOING = 0.2  # of those questions: a count is said back first
# What the system may just have asked, what it read back, the rule for the answer, and its weight.
_SITUATIONS = (
    (None, (), "opening", 22),
    ("city", (), "asked_city", 12),
    ("price_max", (), "asked_price", 10),
    ("facilities", (), "asked_facilities", 11),
    ("arrival", (), "asked_arrival", 8),
    ("departure", (), "asked_departure", 6),
    ("guests", (), "asked_guests", 6),
    ("offer", (), "offered", 16),
    ("confirm", (), "read_back", 7),
    ("confirm", ("city",), "read_back_city", 1),
    ("confirm", ("guests",), "read_back_guests", 1),
    ("confirm", ("price_max",), "read_back_price", 1),
    ("confirm", ("stars",), "read_back_stars", 0.5),
    ("stars", (), "read_back_stars", 0.5),
    ("confirm", ("arrival",), "read_back_arrival", 1),
    ("confirm", ("departure",), "read_back_departure", 1),
    ("confirm", ("arrival", "departure"), "read_back_arrival", 0.5),
    *((asks, (count,), f"corrects_{count}", 0.2) for asks in _LATER_QUESTIONS for count in COUNTS),
)
# The chances that a word is hidden, that a stray one follows it, and that it is also a city's name.
_HIDDEN, _STRAY, _NAMESAKE = 0.05, 0.035, 0.003
# Most real turns are short, and so this share of ours goes without these rules.
_TERSE, _PADDING = 0.55, ("lead", "more", "tail")


class Example(NamedTuple):
    text: str
    asks: str | None
    confirming: tuple[str, ...]
    units: list[Unit]
    segments: list[Segment]


class Corpus:
    def __init__(self, language: str, seed: int) -> None:
        self._rng = random.Random(seed)
        folder = SHIPPED / "domains" / "hotel"
        patterns = read_toml(folder / "patterns.toml") | read_toml(folder / f"patterns_{language}.toml")
        rules = {name: text.strip().splitlines() for name, text in patterns.items()}
        words = read_words(language)
        listed = {
            "facility": ", ".join(words["facilities"].values()).split(", "),
            "extra": ", ".join(words["extras"].values()).split(", "),
            **{level: phrases.split(", ") for level, phrases in words["levels"].items()},
        }
        self._grammar = Grammar(rules | listed)
        self._terse = Grammar(rules | listed | dict.fromkeys(_PADDING, rules["nothing_more"]))
        self.vocabulary = tuple(sorted(word for word in self._grammar.words() if not word[0].isdecimal()))
        answers = (*rules["plain_yes"], *rules["plain_no"])
        named = split_words(" ".join([*words["cues"].values(), *answers, *chain(*listed.values())]))
        self._plain = frozenset(filter(str.isalpha, self.vocabulary)).difference(named)
        self._places = [names[0] for names in read_places()]
        # Names such as Nice and Tours are the hard ones, so they come up often.
        self._namesakes = [name for name in self._places if " ".join(split_words(name)) in self.vocabulary]
        self._rare = sorted(ordinary_words(language).difference(self.vocabulary))
        self._reader = UnitReader(language, self.vocabulary, self._places, _HOTELS)

    def examples(self, count: int) -> Iterator[Example]:
        weights = [weight for *_, weight in _SITUATIONS]
        for asks, confirming, rule, _ in self._rng.choices(_SITUATIONS, weights, k=count):
            if asks in _LATER_QUESTIONS and not confirming and self._rng.random() < _ECHOING:
                confirming = (self._rng.choice(COUNTS),)
            text, marks = self._write(rule)
            units = self._reader.read(text)
            # A turn in which the finders miss a value would teach the tagger to miss it too.
            if (segments := _align(units, marks)) is not None:
                yield Example(text, asks, confirming, self._blur(units, segments), segments)

    def _write(self, rule: str) -> tuple[str, list[Segment]]:
        """A turn, and its annotations by offset."""
        rng = self._rng
        pieces = _BLANK.split((self._terse if rng.random() < _TERSE else self._grammar).say(rule, rng))
        style = rng.random()
        unpunctuated = rng.random() < 0.35
        text, marks = "", []
        for i in range(0, len(pieces), 4):
            text += self._roughen(pieces[i], unpunctuated)
            if i + 1 < len(pieces):
                act, concept, source = pieces[i + 1 : i + 4]
                filling = self._fill(source or concept)
                filling = (
                    re.sub("[,.!?]", " ", filling) if unpunctuated and concept not in VALUED else filling
                )
                if concept:
                    marks.append(
                        Segment(len(text), len(text) + len(filling), concept, act or acts_for(concept)[0])
                    )
                text += filling
        return text.lower() if style < 0.4 else text[:1].upper() + text[1:], marks

    def _fill(self, rule: str) -> str:
        rng = self._rng
        if rule == "city":
            return rng.choice(self._namesakes if rng.random() < 0.2 else self._places)
        if rule == "hotel":
            return rng.choice(_HOTELS)
        if rule == "rare":
            return rng.choice(self._rare)
        if rule == "common":
            return rng.choice(self.vocabulary)
        if rule == "fragment":
            # One word of a long phrase means nothing alone: "depuis" is no "reprenons depuis le début".
            words = [word for word in split_words(self._fill("phrase")) if word in self._plain]
            return rng.choice(words) if len(words) > 2 else self._fill("small_word")
        if rule == "long_name":
            return rng.choice([" ", "-", "-" + self._fill("link") + "-"]).join(
                self._fill("name") for _ in range(2)
            )
        if rule in ("name", "gibberish"):
            letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9)))
            return (
                letters
                if rule == "gibberish"
                else rng.choice([letters, letters, rng.choice(self._rare)]).title()
            )
        said = self._grammar.say(rule, rng)
        return _BLANK.sub(lambda blank: self._fill(blank[3] or blank[2]), said)

    def _roughen(self, text: str, unpunctuated: bool) -> str:
        words = (re.sub("[,.!?]", " ", text) if unpunctuated else text).split(" ")
        for i in range(len(words) - 1):
            if self._rng.random() < _STRAY:
                words[i] += " " + self._fill(self._rng.choice(("rare", "stray", "fragment")))
        return " ".join(words)

    def _blur(self, units: list[Unit], segments: list[Segment]) -> list[Unit]:
        """Hides words and details, so that nothing rests on one word that a stranger may not use."""
        short = {
            i
            for s in segments
            if s.concept not in VALUED and s.end - s.start < 4
            for i in range(s.start, s.end)
        }
        for i, unit in enumerate(units):
            chance = self._rng.random()
            if unit.kind == kinds.WORD and unit.symbol.isalpha() and unit.cue != NEGATION:
                # A hidden cue keeps its class, which then serves for the words that no pattern has.
                if chance < (4 * _HIDDEN if unit.cue else 0 if i in short else _HIDDEN):
                    units[i] = unit._replace(symbol=RARE, details=("lower",))
                elif chance > 1 - _NAMESAKE and len(unit.symbol) > 3:
                    details = (kinds.CITY, self._rng.choice([unit.symbol, SLIP]), "lower")
                    units[i] = unit._replace(kind=kinds.CITY, symbol=NAMESAKE, details=details, cue=None)
            elif unit.symbol == NAMESAKE and chance < 0.2:
                units[i] = unit._replace(details=(kinds.CITY, self._fill("common"), unit.details[-1]))
            elif unit.symbol == kinds.CITY and chance < 0.07:
                case = self._rng.choice(["lower", "capital" if i else "opening"])
                units[i] = unit._replace(symbol=NAMESAKE, details=(kinds.CITY, SLIP, case))
        return units


def _align(units: list[Unit], marks: list[Segment]) -> list[Segment] | None:
    """Annotations by offset as segments of units, or None if one has no unit to carry it."""
    segments: list[Segment] = []
    for start, end, concept, act in marks:
        inside = [i for i, unit in enumerate(units) if unit.start < end and unit.end > start]
        if concept in VALUED:
            inside = [i for i in inside if units[i].kind in VALUED[concept][0]]
        if (
            not inside
            or (concept in VALUED and len(inside) > 1)
            or (segments and segments[-1].end > inside[0])
        ):
            return None
        segments.append(Segment(inside[0], inside[-1] + 1, concept, act))
    return segments
