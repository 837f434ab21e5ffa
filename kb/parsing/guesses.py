"""What each column of a bare table holds, going by its cells and its header."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dqchat.kb.domain import RESERVED_KEYS, Column, Kind
from dqchat.kb.errors import InputError
from dqchat.kb.parsing.columns import filled, is_figure, kind_of, read_column
from dqchat.kb.parsing.figures import ranges_in
from dqchat.kb.parsing.headers import Sort, is_among, label_of, measure_of, sort_of, vocabulary
from dqchat.kb.parsing.moments import parse_days, parse_serial, parse_times
from dqchat.kb.table import Table
from dqchat.kb.text import fold

_CONTACT = re.compile(r"https?://\S+|www\.\S+|\S+@\S+\.\w+|[+(0][\d ().-]{7,}|\d{3}[ .-]\d{3}[ .-]\d{4}")
# Under these labels, 9.30 and 9-5 are times.
_CLOCKED = re.compile(
    "opens|closes|departs|departure|arrives|arrival|horaires?"
    "|(open|clos|depart|arriv|start)[a-z]* (time|hours)"
)
_CODE, _MOST_CODES = re.compile(r"[A-Za-z]+-?\d{2,}"), 1_000
_COUNTS = ("changes", "count", "people", "bedrooms", "bathrooms", "stars", "rating")  # even if all 0 or 1
_MOST_WORDS = {"category": 6, "list": 25}  # in an average cell. Any more make it prose


@dataclass
class Guess:
    """What is made of one column."""

    header: str
    key: str
    kind: Kind
    sort: Sort
    counts: Counter[str]  # its cells, in a sample of the rows
    label: str
    per: str = ""
    note: str = ""  # why it is left as text

    @property
    def variety(self) -> float:
        """1 where no cell recurs."""
        return len(self.counts) / (self.counts.total() or 1)

    @property
    def taken(self) -> list[str | int | bool]:
        """Its values that say that a row cannot be had now."""
        label = fold(self.label).replace(" ", "-")
        if self.kind == "category" and is_among(label.rpartition("-")[2], "stocked"):
            return [text for text in self.counts if is_among(fold(text).replace(" ", "-"), "taken")]
        if self.kind in ("flag", "number") and is_among(label, "stocked"):
            return [False if self.kind == "flag" else 0]
        return [True] if self.kind == "flag" and is_among(label, "taken") else []


def guess_columns(table: Table, searched: Mapping[str, str]) -> list[Guess]:
    """`searched` gives the keys that the user chose, by header. Those columns are never left as text."""
    guesses: list[Guess] = []
    for header in dict.fromkeys(map(table.header, table.columns)):
        counts = filled(table.texts(header))
        kind = _apparent_kind(header, counts)
        sort = sort_of(header, kind)
        key = _unused_key(searched.get(header, header), guesses)
        guesses.append(guess := Guess(header, key, sort.becomes or kind, sort, counts, label_of(header)))
        if guess.kind in ("number", "people"):
            try:
                guess.per = read_column(table, Column(kind=guess.kind, column=header)).column.per
            except InputError as error:
                if sort.key == "price" or header in searched:
                    raise
                guess.kind, guess.note = "text", f"{error}. Until then it is text"
        elif guess.kind in _MOST_WORDS:
            is_prose = sum(len(text.split()) for text in counts) > _MOST_WORDS[guess.kind] * len(counts)
            is_contact = 2 * sum(bool(_CONTACT.fullmatch(text)) for text in counts) > len(counts)
            guess.kind = "text" if is_prose or is_contact else guess.kind
        if guess.kind == "text" and header in searched:
            guess.kind = "category"
    return guesses


def _apparent_kind(header: str, counts: Counter[str]) -> Kind:
    """The kind that the cells show, unless the header explains them otherwise."""
    kind, label = kind_of(counts), label_of(header)
    if kind == "flag" and counts.keys() <= {"0", "1"} and not re.match("(has|is)[_ A-Z]", header):
        return "number" if sort_of(header, "number").key in _COUNTS else kind
    if kind == "number" and "date" in label.split() and all(map(parse_serial, counts)):
        return "date"
    if kind in ("category", "list") and sort_of(header, "number").key == "price":
        figures = [text for text in counts if re.search(r"\d", text)]  # among any number of "POA"
        return "number" if figures and all(map(is_figure, figures)) else kind
    is_clocked = _CLOCKED.fullmatch(label) or (label == "hours" and (kind == "category" or ranges_in(counts)))
    if kind in ("number", "category") and is_clocked:
        return "time" if all(parse_times(text, sure=True) for text in counts) else kind
    if kind == "time" and re.search("duration|durée|length|runtime", label):
        return "category" if any(":" in text for text in counts) else "number"  # 3:45 may be hours or minutes
    return kind


def in_context(guesses: Sequence[Guess], thing: str) -> list[Guess]:
    """Correct the guesses that depend on the rest of the table, and part the columns that hold two things."""
    sorts = vocabulary().sorts
    is_priced = any(guess.sort.key == "price" for guess in guesses)
    has_origin = any(guess.sort.key == "origin" for guess in guesses)
    has_destination = any(guess.sort.key == "destination" for guess in guesses)
    corrected: list[Guess] = []
    for guess in guesses:
        corrected.append(guess)
        times = [parse_times(text, sure=True) for text in guess.counts if guess.kind in ("date", "time")]
        if guess.kind == "time" and all(map(parse_days, guess.counts)):  # "Mon-Fri 9am-5pm"
            key = _unused_key("days", [*guesses, *corrected])
            corrected.append(replace(guess, key=key, kind="list", sort=sorts["days"], label="days"))
        if guess.kind in ("category", "list") and guess.counts and all(map(parse_days, guess.counts)):
            guess.sort = sorts["days"]  # whatever its header, such as "Sails on"
        elif guess.sort.key in ("origin", "destination") and not (has_origin and has_destination):
            guess.sort = sorts["city"] if has_destination else Sort()
        elif guess.kind == "number" and re.search(r"\bages?\b", guess.label) and ranges_in(guess.counts):
            guess.sort, guess.label = sorts["ages"], "age range"
        elif guess.per and not (guess.sort.key or is_priced) and measure_of(guess.header).currency:
            guess.sort, is_priced = sorts["price"], True  # "hire_per_day_eur"
        elif (
            guess.sort.key == "code"
            and len(guess.counts) < _MOST_CODES
            and all(map(_CODE.fullmatch, guess.counts))
        ):
            guess.kind = "category"  # people quote these
        elif guess.sort.key == "seats" and is_among(thing, "seating"):
            guess.kind, guess.sort = "people", sorts["people"]
        elif guess.kind == "date" and len({time for found in times for time in found}) > 1:
            key = _unused_key(f"{guess.key} time", [*guesses, *corrected])
            corrected.append(replace(guess, key=key, kind="time", label=f"{guess.label} time"))
        elif guess.sort.key in ("hours", "opens") and any(len(found) == 2 for found in times):
            guess.sort, guess.label = sorts["opens"], "opening time"
            key = _unused_key("closes", [*guesses, *corrected])
            corrected.append(replace(guess, key=key, sort=sorts["closes"], label="closing time"))
    return corrected


def _unused_key(header: str, guesses: Sequence[Guess]) -> str:
    key = " ".join(re.sub(r"[{}<>=;|\[\]]", " ", header).split()) or "column"
    while key in (*RESERVED_KEYS, *(guess.key for guess in guesses)):
        key += "_column"
    return key
