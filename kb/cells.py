"""Numbers and yes/no values as people write them in a table's cells."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

from dqchat.kb.text import fold

BLANKS = frozenset({"", "-", "--", "?", "n/a", "na", "#n/a", "n.a.", "nan", "null", "unknown", "inconnu"})
FLAGS = {
    **dict.fromkeys(["yes", "y", "true", "t", "oui", "o", "vrai", "ja", "si", "1", "1.0", "1,0"], True),
    **dict.fromkeys(["x", "✓", "✔", "☑", "✅"], True),
    **dict.fromkeys(["no", "n", "false", "f", "non", "faux", "nein", "0", "0.0", "0,0", "☐", "❌"], False),
}

_CURRENCIES = {"eur": "€", "euro": "€", "usd": "$", "dollar": "$", "gbp": "£", "chf": "chf", "¥": "¥"}
_MONEY = "€$£¥₹"
_STARS = re.compile("[*★⭐]+☆*")
_NUMBER = re.compile(
    rf"""(?P<sign>[-+]?)
    (?P<currency>[{_MONEY}]|eur|usd|gbp|chf)?\ ?
    (?P<late_sign>-?)
    (?P<digits>\d{{1,3}}(?:[ ']\d{{3}})+(?:[.,]\d+)? | [.,]?\d+(?:[.,]\d+)*)
    (?P<exponent>e[-+]?\d+)?
    (?:[.,]-)?\ ?
    (?P<unit>/\ ?\d+ | (?:[^\W\d]|[{_MONEY}%*★⭐/°])[^\d]{{0,15}}[23]?)?""",
    re.VERBOSE,
)
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}(?:[{mark}]\d+)?")
    for mark, group in (".,", ",.")
}
_UNGROUPED = {mark: re.compile(rf"\d*[{mark}]?\d+") for mark in ".,"}


@dataclass(frozen=True, slots=True)
class WrittenNumber:
    """A cell's value under each decimal mark that fits it: "1,250" has two, "1,25" has one."""

    readings: dict[str, float]
    unit: str
    digits: str

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def parse_number(cell: str) -> WrittenNumber | None:
    text = fold(cell).replace("−", "-")
    if _STARS.fullmatch(text):
        return WrittenNumber(dict.fromkeys(".,", float(len(text.rstrip("☆")))), "", "")
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    digits = match["digits"].replace(" ", "").replace("'", "")
    sign = "-" if "-" in (match["sign"], match["late_sign"]) else ""
    unit = _unit(match["currency"] or match["unit"] or "")
    readings = {}
    for mark, group in (".,", ",."):
        if _UNGROUPED[mark].fullmatch(digits) or _GROUPED[mark].fullmatch(digits):
            readings[mark] = float(
                sign + digits.replace(group, "").replace(mark, ".") + (match["exponent"] or "")
            )
    scaled = re.match(r"(k|bn|million|thousand)\b", match["unit"] or "") or (
        match["currency"] and match["unit"] == "m"
    )
    if scaled or not readings or not all(map(math.isfinite, readings.values())):
        return None
    return WrittenNumber(readings, unit, digits)


def _unit(written: str) -> str:
    """One name for a unit's spellings: "euros", "EUR" and "€ / night" are all "€"."""
    if not written or written[0] in _MONEY:
        return written[:1]
    if written[0] == "/":
        return written.replace(" ", "")
    word = re.split("[ /]", written)[0].rstrip(".")
    word = word.removesuffix("s") if len(word) > 3 else word
    return "" if word in ("star", "etoile") or _STARS.fullmatch(word) else _CURRENCIES.get(word, word)


def decimal_mark(numbers: Collection[WrittenNumber]) -> str | None:
    """The decimal mark that a column's numbers prove, if they prove one."""
    proven = {next(iter(number.readings)) for number in numbers if len(number.readings) == 1}
    if proven:
        return proven.pop() if len(proven) == 1 else None
    # Money has no third decimal, and a column that writes "900" does not pad 1.2 to "1,200".
    unpadded = any(number.digits.isdigit() for number in numbers)
    proven = {
        "," if "." in number.digits else "."
        for number in numbers
        if number.is_ambiguous
        and ((number.unit and number.unit in _MONEY) or (unpadded and number.digits[-1] == "0"))
    }
    return proven.pop() if len(proven) == 1 else None
