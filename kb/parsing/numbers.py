"""Numbers as people write them in a table's cells, with their currency, unit and period."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from dqchat.kb.files import SHIPPED, read_toml
from dqchat.kb.text import fold

_MEASURES = read_toml(SHIPPED / "language" / "measures.toml")
MONEY: str = _MEASURES["signs"]
SHARED_SIGNS: dict[str, list[str]] = _MEASURES["shared_signs"]
_CURRENCIES, UNITS, _PERIODS = (
    {str(word): str(name) for name, words in _MEASURES[part].items() for word in words.split()}
    for part in ("currencies", "units", "periods")
)
_CURRENCIES |= {sign: sign for sign in MONEY}
# Each unit that can be converted: its base unit, and how many of those it makes.
MULTIPLES = {
    "hour": ("minute", 60),
    "km": ("m", 1000),
    "kg": ("g", 1000),
    "l": ("ml", 1000),
    "tb": ("gb", 1000),
}
_SCALES = {"k": 1e3, "thousand": 1e3, "mil": 1e6, "million": 1e6, "millions": 1e6, "bn": 1e9, "billion": 1e9}

_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_STARS = re.compile("[*★⭐]+☆*")
_NUMBER = re.compile(
    rf"""'?(?P<sign>[-+]?)
    (?P<currency>{_CURRENCY})?(?:(?<=[a-z])\.)?\ ?
    (?P<late_sign>-?)
    (?P<digits>\d{{1,3}}(?:[ ']\d{{3}})+(?:[.,]\d+)? | [.,]?\d+(?:[.,]\d+)*)
    (?P<exponent>e[-+]?\d+)?
    (?:[.,]-)?\ ?
    (?P<suffix>(?:/|out\ of)\ ?\d+ | (?:[^\W\d]|[{MONEY}%*★⭐/°"])[^\d]{{0,24}}[23]?)?""",
    re.VERBOSE,
)
_SUFFIX = re.compile(
    rf"""(?:(?P<scale>{"|".join(_SCALES)}|m(?=\ ?(?:{_CURRENCY})))(?![a-z/])\ ?)?
    (?:(?P<currency>{_CURRENCY})(?![a-z])\ ?)?
    (?P<unit>.*?)\ ?
    (?:(?:/\ ?|\b(?:per|par|an?|la)\ )(?P<per>[a-z].*?) | \b(?P<period>{"|".join(_PERIODS)}))?""",
    re.VERBOSE,
)
_HOURS_AND_MINUTES = re.compile(r"(\d{1,3}) ?h(?:rs?|ours?)? ?(\d\d?) ?(?:m|mins?|minutes)?")
_RANGE = re.compile(
    r"(?:from |de )?(?P<low>\D*\d.*?) ?(?:(?<!\de)-| to | a ) ?(?P<high>\D*\d.*)"
    r"|(?:from |over |des |a partir de |[>≥]=? ?)(?P<floor>.+)|(?P<plus>.*\dk?) ?\+(?P<rest>.*)"
    r"|(?:up to |under |jusqu'a |[<≤]=? ?)(?P<ceiling>.+)"
)
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}(?:[{mark}]\d+)?")
    for mark, group in (".,", ",.")
}
_UNGROUPED = {mark: re.compile(rf"\d*[{mark}]?\d+") for mark in ".,"}


class Measure(NamedTuple):
    currency: str = ""
    unit: str = ""
    per: str = ""
    scale: float = 1


class WrittenNumber(NamedTuple):
    """A cell's value under each decimal mark that fits it: "1,250" has two, "1,25" has one."""

    readings: dict[str, float]
    measure: Measure = Measure()
    digits: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def parse_number(cell: str, *, is_amount: bool = False) -> WrittenNumber | None:
    """In an amount, such as a price, "m" is a million and a star points to a footnote."""
    if len(cell) > 60 or re.fullmatch(r"\d+[A-FI-JN-Za-fijn-z]", cell):  # "12A" is a flat, and "3d" no length
        return None
    text = fold(cell.replace("½", ".5")).replace("−", "-")
    if "€" in text:
        text = re.sub(r"^(\d+) ?€ ?(\d\d)$", r"\1,\2€", text)
    if is_amount:
        text = re.sub(r"(?<=\d) ?(m|mn|mill)\b", "million", text.rstrip("* "))
    if _STARS.fullmatch(text):
        return WrittenNumber(dict.fromkeys(".,", float(len(text.rstrip("☆")))), Measure(unit="star"))
    if duration := _HOURS_AND_MINUTES.fullmatch(text):
        return WrittenNumber(
            dict.fromkeys(".,", 60.0 * int(duration[1]) + int(duration[2])), Measure(unit="minute")
        )
    if not (match := _NUMBER.fullmatch(text)):
        return None
    digits = match["digits"].replace(" ", "").replace("'", "")
    sign = "-" if "-" in (match["sign"], match["late_sign"]) else ""
    readings = {
        mark: float(sign + digits.replace(group, "").replace(mark, ".") + (match["exponent"] or ""))
        for mark, group in (".,", ",.")
        if _UNGROUPED[mark].fullmatch(digits) or (_GROUPED[mark].fullmatch(digits) and not match["exponent"])
    }
    if not readings or not all(abs(reading) < 1e100 for reading in readings.values()):
        return None
    return WrittenNumber(readings, parse_measure(match["suffix"] or "", match["currency"] or ""), digits)


def split_range(cell: str) -> tuple[str, str] | None:
    """The ends of "£20-30k", "from 15" or "50+", each as a number that stands alone. An open one is ""."""
    if len(cell) > 60 or not (match := _RANGE.fullmatch(fold(cell))):
        return None
    if not match["low"]:
        ends = match["floor"] or (match["plus"] or "") + (match["rest"] or ""), match["ceiling"] or ""
        return ends if parse_number("".join(ends)) else None
    low, high = match["low"], match["high"]
    if low[-1].isdigit() and (whole := _NUMBER.fullmatch(high)):
        low += whole["suffix"] or ""
    is_amount = bool(re.search(rf"[{MONEY}]|\dk\b", low + high))
    first, last = (parse_number(end, is_amount=is_amount) for end in (low, high))
    if not first or not last or re.match(r"0\d", low):
        return None
    sizes = [max(n.readings.values()) * n.measure.scale * size_of(n.measure.unit) for n in (first, last)]
    return (low, high) if sizes[0] < sizes[1] else None


def base_of(unit: str) -> str:
    return MULTIPLES.get(unit, (unit, 1))[0]


def size_of(unit: str) -> int:
    """How many of its base unit it makes."""
    return MULTIPLES.get(unit, (unit, 1))[1]


@lru_cache(maxsize=1_000)
def parse_measure(suffix: str, currency: str = "") -> Measure:
    """What the folded words after a number say, such as "k€ a year"."""
    suffix = re.sub(r"\bp/(?=[a-z]\b)", "p", suffix.replace(".", "").replace("sq ", "sq"))
    suffix = re.sub(r"^m\b", "million", suffix) if currency else suffix
    match = _SUFFIX.fullmatch(suffix)
    assert match  # the unit takes whatever is left
    currency, unit = _CURRENCIES.get(currency or match["currency"], ""), match["unit"]
    per = _PERIODS.get(match["period"]) or UNITS.get(match["per"], match["per"] or "")
    if unit and per and not currency:  # "km/h"
        unit, per = suffix, ""
    unit = re.sub(r"^(/|out of) ?", "/", unit)
    unit = UNITS.get(unit) or (unit.removesuffix("s") if len(unit) > 3 else unit)
    return Measure(currency, unit, per, _SCALES.get(match["scale"], 1e6) if match["scale"] else 1)


def decimal_mark(numbers: Collection[WrittenNumber], *, money: bool, usual: str | None) -> str | None:
    """The decimal mark that a column's distinct numbers show, if they show one."""
    doubtful = [number for number in numbers if number.is_ambiguous]
    sure = [number for number in numbers if len(number.readings) == 1]
    if proven := {mark for number in sure for mark in number.readings}:
        mark = proven.pop()
        # Beside 89.5, "1.200" would be padded and a price of "1.234" too exact: they may be thousands.
        short = [n.readings[mark] for n in sure if not proven and re.search(rf"[{mark}]\d\d?$", n.digits)]
        exact = money and max(short, default=0) > 20
        odd = any(mark in n.digits and (exact or n.digits.endswith("0")) for n in doubtful)
        return None if proven or (short and odd) else mark
    # Money has no third decimal, and a column that writes "900" does not pad 1.2 to "1,200".
    unpadded, several = any(number.digits.isdigit() for number in numbers), len(doubtful) > 2
    proven = {
        "," if "." in number.digits else "."
        for number in doubtful
        if number.measure.currency or (number.digits.endswith("0") and (unpadded or (money and several)))
    }
    return proven.pop() if len(proven) == 1 else usual if several and not proven else None
