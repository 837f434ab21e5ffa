"""What a header says of its column: a readable label, a unit, and the sort of thing that it holds."""

import re
from functools import cache, lru_cache

import msgspec
from msgspec import Struct, field

from dqchat.kb.domain import Kind, Match, Words
from dqchat.kb.files import LANGUAGES, SHIPPED, read_toml
from dqchat.kb.parsing.numbers import UNITS, Measure, parse_measure
from dqchat.kb.text import fold

_BRACKETS = r"\((.*?)\)|\[(.*?)\]"
_FLAG_WORDS = (
    r"^(has|have|is|are|offers?|serves|allows?|accepts?|with|includes?) (an? )?"
    r"| (allowed|available|welcome|included|accepted|admis|inclus|y n)$"
)


class Sort(Words, kw_only=True):
    """A usual sort of column, such as a price, with its words in one language."""

    headers: list[str] = field(default_factory=list)  # words that mark it
    kinds: list[Kind] = field(default_factory=list)  # what its cells may look like; with none, anything
    becomes: Kind | None = None
    match: Match = "equal"
    unit: str = ""
    bands: list[str] = field(default_factory=list)
    says: list[str] = field(default_factory=list)
    worth: float = 0  # how much sooner or later than others it is asked about
    key: str = ""


class Things(Struct, forbid_unknown_fields=True):
    """What rows may be. en/columns.toml explains the fields."""

    visited: str
    lodging: str
    seating: str
    vague: str
    stocked: str
    taken: str
    irregular: dict[str, str]
    translated: dict[str, str] = {}  # from English


class Vocabulary(Struct, forbid_unknown_fields=True):
    sorts: dict[str, Sort]
    details: dict[str, Words]
    things: Things


@cache
def vocabulary(lang: str = "en") -> Vocabulary:
    words = msgspec.convert(read_toml(SHIPPED / "language" / lang / "columns.toml"), Vocabulary)
    for key, sort in words.sorts.items():
        sort.key = key
    return words


@cache
def _markers() -> list[tuple[Sort, list[str]]]:
    """Each sort, with the words that mark it in any language."""
    return [
        (sort, [fold(h) for lang in LANGUAGES for h in vocabulary(lang).sorts.get(key, Sort()).headers])
        for key, sort in vocabulary().sorts.items()
    ]


def sort_of(header: str, kind: Kind) -> Sort:
    """The first sort that a header names and its cells allow."""
    named = ["price"] if label_of(header) == "price" else _words(header)
    words = f" {fold(' '.join(named)).partition(' per ')[0]} "
    for sort, markers in _markers():
        if kind in (sort.kinds or [kind]) and any(f" {m} " in words or f" {m}s " in words for m in markers):
            return sort
    return Sort()


@lru_cache(maxsize=4_096)
def label_of(header: str) -> str:
    """ "has_garage" is "garage", "pricerange" is "price range" and "Distance (km)" is "distance"."""
    label = " ".join(_split_measure(header)[0])
    label = re.sub(r"^(num|no|nb|n|number)( of)? (?=[\w ]+s$)", "number of ", label)
    return re.sub(_FLAG_WORDS, "", label) or header


def measure_of(header: str) -> Measure:
    """The measure that "Rent (£ pcm)", "price_per_night" or "weight_kg" states."""
    bracketed = [fold("".join(groups)).removeprefix("in ") for groups in re.findall(_BRACKETS, header)]
    if bracketed:
        measure = parse_measure(re.sub(r"^(\W)(k|m)\b", r"\2\1", bracketed[0]))
        if measure.currency or measure.per or len(measure.unit) < 4 or measure.unit in UNITS.values():
            per = measure.per or _split_measure(header)[1].per  # "Rate/hr (AUD)"
            return measure._replace(unit="", per=per) if measure.currency else measure
    return _split_measure(header)[1]


def _split_measure(header: str) -> tuple[list[str], Measure]:
    words = _words(header)
    if words[-3:-2] == ["per"] and parse_measure(words[-1]).currency:  # "per day eur" is "eur per day"
        words[-3:] = [words[-1], *words[-3:-1]]
    if (whole := parse_measure(fold(" ".join(words)))).currency and not whole.unit:  # "CHF per hour"
        return ["price"], whole
    if words and parse_measure(words[0]).per and len(words) > 1:  # "nightly rate"
        return words, parse_measure(words[0])
    for cut in range(1, len(words)):
        measure = parse_measure(fold(" ".join(words[cut:])).removeprefix("in "))
        is_noun = words[cut - 1] in ("of", "number", "num", "no", "min", "max", "opening", "open")
        if (
            not is_noun
            and words[cut:] != ["year"]
            and (measure.unit in UNITS.values() if measure.unit else measure != Measure())
        ):
            return words[:cut], measure
    counted = " ".join(words).removeprefix("number of ")  # "minutes" are a unit, and the "year" is none
    return words, Measure(unit=UNITS.get(counted, "") if counted != "year" else "")


def _words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z])|(?<=^is)(?=[A-Z])", " ", re.sub(_BRACKETS, "", header[:200]))
    words = re.findall(r"[^\W_]+(?:['’][^\W_]+)?|[€$£¥%/]", re.sub(r"\b(wi|e)-", r"\1", spaced.lower()))
    return " ".join(_compounds().get(word, word) for word in words).split()


@cache
def _compounds() -> dict[str, str]:
    return {m.replace(" ", ""): m for sort in vocabulary().sorts.values() for m in sort.headers if " " in m}


def is_among(word: str, group: str) -> bool:
    """Whether a word is in one of the groups of `Things`, in any language."""
    return any(word in getattr(vocabulary(lang).things, group).split() for lang in LANGUAGES)
