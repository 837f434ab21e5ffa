"""A domain for a bare table: what each column holds, which to ask about, and what a booking needs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from dqchat.kb.domain import FORMAT, LENGTH, MAX_SECTION, STAY_SLOTS
from dqchat.kb.errors import InputError
from dqchat.kb.files import LANGUAGES
from dqchat.kb.parsing.guesses import Guess, guess_columns, in_context
from dqchat.kb.parsing.headers import Sort, is_among, label_of, measure_of, vocabulary
from dqchat.kb.table import Table

MOST_ASKED = 8
_SAMPLE_ROWS = 2_000
_FEW_ROWS = 12  # in a table this short, a category's values need not recur
_NAME_WORDS = ("name", "title", "nom", "titre", "intitulé")
_WORTH_BY_KIND = {"category": 1, "date": 3.2, "time": 0.5, "flag": -2.5, "text": -9}

Settings = dict[str, Any]  # as in a domain file


def infer_domain(
    table: Table,
    name: str | None = None,
    search: Sequence[str] | None = None,
    thing: str = "",
    details: Sequence[str] | None = None,
) -> tuple[Settings, list[str]]:
    """A domain file's content, and notes on what was not read. A `name` of "" says that rows have none."""
    table.require([*filter(None, [name]), *(search or [])])
    spelled = {table.header(column): column for column in search or []}
    if len(spelled) < len(search or []) or (name and table.header(name) in spelled):
        raise InputError("--name and --search must all be different columns")
    step = len(table) // _SAMPLE_ROWS + 1
    sample = replace(table, lines=table.lines[::step], rows=table.rows[::step])
    guesses = guess_columns(sample, spelled)
    notes = [guess.note for guess in guesses if guess.note]
    thing = thing or _thing(table, guesses)
    if name is None:
        name = _name_column([g for g in guesses if g.header not in spelled], thing, len(sample))
    guesses = [
        g for g in guesses if g.header != table.header(name or "?") and (g.counts or g.header in spelled)
    ]
    guesses = in_context(guesses, thing)
    by_header = {guess.header: guess for guess in reversed(guesses)}
    asked = [by_header[header] for header in spelled] or _worth_asking(guesses, sample)
    if not asked:
        raise InputError("no column can be searched; name one with --search", table.path)
    # Past the limit, the columns of a known sort and then those that tell rows apart are kept.
    told = [guess for guess in guesses if guess not in asked]
    kept = sorted(told, key=lambda guess: (not guess.sort.key, len(guess.counts) < 2))[:MAX_SECTION]
    told = [guess for guess in told if guess in kept]
    guesses = asked + told
    hours = _hours(guesses, thing)
    needs = _details(guesses, thing, bool(hours)) if details is None else dict.fromkeys(details, True)
    collected = {kind: _detail(kind, needed, guesses) for kind, needed in needs.items()}
    domain = {
        "format": FORMAT,
        "thing": thing,
        "table": table.path.name,
        "sheet": table.sheet,
        "name": name,
        "rank": next((g.key for g in guesses if (g.sort.key, g.kind) == ("rating", "number")), ""),
        "search": {guess.key: _settings(guess, guesses) for guess in asked},
        "details": collected
        | (_length_of_hire(guesses, thing) if details is None and "date" in needs else {}),
        "facts": {guess.key: _settings(guess, guesses) | {"optional": True} for guess in told},
        "hours": hours or None,
        "wording": {lang: _wording(lang, thing, guesses, collected) for lang in LANGUAGES},
    }
    return domain, notes


def _name_column(guesses: Sequence[Guess], thing: str, rows: int) -> str:
    """The header of the column that names a row, or "" for a table such as a timetable."""

    def claim(guess: Guess) -> int:
        words = guess.label.split()
        if guess.label in (*_NAME_WORDS, *(f"{thing} {word}" for word in _NAME_WORDS), thing):
            return 4 if guess.label != "title" else 3
        if words[-1] in _NAME_WORDS or words[0] in _NAME_WORDS[2:]:
            return 2 * (guess.sort.key not in ("origin", "destination", "city", "area", "brand", "type"))
        leads = guess.kind == "category" and not guess.sort.key and guess is wordy[0]
        return (leads or guess.sort.key == "address") and guess.variety > 0.8

    named = [g for g in guesses if g.counts and (g.kind in ("category", "text", "list") or g.label == "name")]
    wordy = [guess for guess in named if guess.sort.key != "code"]
    candidates = [g for g in named if claim(g) > 1 or (claim(g) and g.counts.total() == rows)]
    best = max(candidates, key=lambda g: (claim(g), g.sort.key != "address", len(g.counts)), default=None)
    return best.header if best else ""


def _worth_asking(guesses: Sequence[Guess], table: Table) -> list[Guess]:
    """The columns that people choose by, in the order in which to ask. All others can be searched too."""

    def worth(guess: Guess) -> float:
        if guess.taken and guess.kind == "category":  # nobody would choose what is sold
            return -9
        scattered = guess.kind == "category" and len(table) > _FEW_ROWS and guess.variety > 0.5
        sparse = 2 * guess.counts.total() < len(table) and guess.kind != "flag"
        dull = len(guess.counts) < 2 and guess.kind != "flag"
        return guess.sort.worth + _WORTH_BY_KIND.get(guess.kind, 0) - 5 * scattered - 4 * sparse - 3 * dull

    def is_stop(guess: Guess) -> bool:
        return bool(re.search("station|airport|terminal|gare", guess.label))

    def follows(guess: Guess, other: Guess) -> bool:
        """Whether one answer all but settles the other, as a city does its airport, or a model its make."""
        if guess.kind != "category" or other.kind != "category" or len(table) <= _FEW_ROWS:
            return False
        if guess.sort.key == other.sort.key and is_stop(guess):
            return True
        pairs = set(zip(table.texts(guess.header), table.texts(other.header), strict=True))
        return len(other.counts) > 3 and len(pairs) <= 1.1 * len(guess.counts) < len(table) / 2

    ranked = sorted(
        (g for g in guesses if g.kind != "text"), key=lambda g: (-worth(g), is_stop(g), len(g.counts))
    )
    asked: list[Guess] = []
    for guess in ranked:
        if not asked or (worth(guess) > -3 and not any(follows(guess, other) for other in asked)):
            asked.append(guess)
        if len(asked) == MOST_ASKED:
            break
    return asked


def _hours(guesses: Sequence[Guess], thing: str) -> dict[str, str]:
    hours = {g.sort.key: g.key for g in reversed(guesses) if g.sort.key in ("days", "opens", "closes")}
    travels = any(guess.sort.key == "origin" for guess in guesses)
    return (
        hours
        if "days" in hours or travels or is_among(thing, "visited") or {"opens", "closes"} <= hours.keys()
        else {}
    )


def _details(guesses: Sequence[Guess], thing: str, has_hours: bool) -> dict[str, bool]:
    """The kinds of detail that a booking holds beyond the table's columns, and whether each is needed."""
    taken = {guess.key for guess in guesses}
    held = {g.kind for g in guesses if g.sort.key not in ("opens", "closes", "secondary", "available")}
    is_visited = has_hours or is_among(thing, "visited") or "time" in held
    if (
        (_nightly_price(guesses) or is_among(thing, "lodging"))
        and "date" not in held
        and taken.isdisjoint([*STAY_SLOTS, "stay"])
    ):
        needs = {"stay": True, "people": False}
    else:
        needed = is_visited and "date" not in held
        has_seats = is_among(thing, "seating") or "time" in held  # a timetable sells places
        needs = {"date": needed, "time": needed, "people": needed and has_seats}
    return {kind: needed for kind, needed in needs.items() if kind not in held | taken}


def _detail(kind: str, needed: bool, guesses: Sequence[Guess]) -> Settings:
    if kind == "stay":
        return {"kind": kind, "price": _nightly_price(guesses), "limits": [1, 365]}
    return {"kind": kind} | _given(vocabulary().details[kind]) | ({} if needed else {"optional": True})


def _length_of_hire(guesses: Sequence[Guess], thing: str) -> Settings:
    """What is priced by a period is booked for some of them. A flat, let by the month, is only viewed."""
    prices = [guess for guess in guesses if guess.sort.key == "price"]
    periods = ("day", "hour") if is_among(thing, "visited") else ("day", "hour", "week", "month")
    units = [unit for g in prices for unit in periods if unit in (g.per, *g.label.split())]
    if not units or any(guess.key == LENGTH for guess in guesses):
        return {}
    words = {"label": f"number of {units[0]}s", "describe": "for {}"}
    return {LENGTH: {"kind": "number", "unit": units[0], "optional": True, **words}}


def _nightly_price(guesses: Sequence[Guess]) -> str:
    return next((guess.key for guess in guesses if guess.sort.key == "price" and guess.per == "night"), "")


def _settings(guess: Guess, guesses: Sequence[Guess]) -> Settings:
    sort, numeric = guess.sort, guess.kind in ("number", "time")
    measure = measure_of(guess.header)
    is_plain = _is_plain(guess, guesses)
    settings = {
        "kind": guess.kind,
        "column": guess.header if guess.header != guess.key else "",
        "label": guess.label if guess.label != guess.key.replace("_", " ") else "",
        "nouns": _nouns(sort, guess, guesses) if is_plain else [],
        "describe": sort.describe if is_plain else "",
        "says": sort.says if is_plain and guess.kind == "category" else [],
        "match": _match(guess) if numeric else "",
        "unit": sort.unit if guess.kind == "number" and not measure.unit else "",
        "bands": sort.bands if is_plain else [],
        "synonyms": sort.synonyms if is_plain else [],
        "taken": guess.taken,
    }
    return {name: value for name, value in settings.items() if value}


def _match(guess: Guess) -> str:
    """Whoever gives a figure for "max weight" needs a row whose limit is that much at least."""
    limits = {"max": "at_least", "maximum": "at_least", "min": "at_most", "minimum": "at_most"}
    is_limit = guess.kind == "number" and guess.sort.key != "price"
    return limits.get(guess.label.split()[0], guess.sort.match) if is_limit else guess.sort.match


def _is_plain(guess: Guess, guesses: Sequence[Guess]) -> bool:
    """Whether it borrows its sort's words. Only one column may, or they could not be told apart."""
    rivals = [other for other in guesses if other.sort.key == guess.sort.key]
    return guess is min(rivals, key=lambda other: other.label not in guess.sort.headers)


def _nouns(sort: Sort, guess: Guess, guesses: Sequence[Guess]) -> list[str]:
    others = {word for other in guesses if other is not guess for word in (other.label, *other.label.split())}
    return [noun for noun in sort.nouns if noun not in others and noun != guess.label]


def _wording(lang: str, thing: str, guesses: Sequence[Guess], details: Mapping[str, Settings]) -> Settings:
    """What a language adds to the English settings."""
    words = vocabulary(lang)
    keys = [*STAY_SLOTS * ("stay" in details), *(key for key in details if key != "stay" and lang != "en")]
    columns = {key: _given(words.details[key]) for key in keys}
    for guess in guesses:
        if lang != "en" and (sort := words.sorts.get(guess.sort.key)) and _is_plain(guess, guesses):
            is_usual = guess.label in guess.sort.headers[:1] and sort.nouns
            label = sort.nouns[0] if is_usual else ""
            nouns = [guess.label] * bool(label) + _nouns(sort, guess, guesses)
            given = {"label": label, "nouns": nouns, "describe": sort.describe, "synonyms": sort.synonyms}
            columns[guess.key] = {name: value for name, value in given.items() if value}
    return {
        "thing": words.things.translated.get(thing, ""),
        "columns": {k: c for k, c in columns.items() if c},
    }


def _thing(table: Table, guesses: Sequence[Guess]) -> str:
    """What a row is, from the name of the sheet or the file, or from a header such as "hotel_name"."""
    titled = label_of(f"{table.sheet} {table.path.stem}".replace("_", " ")).split()
    words = [word for word in re.findall(r"[^\W\d]{3,}", " ".join(titled)) if not is_among(word, "vague")]
    owners = [
        g.label.split()[0] for g in guesses if re.fullmatch(r"\w+ (name|title)", g.label) and not g.sort.key
    ]
    owners = [owner for owner in owners if owner not in ("first", "last", "full", "display", "contact")]
    plurals = [singular for word in words if (singular := _singular(word)) != word]
    known = [word for word in (*words, *(g.label for g in guesses[:1])) if is_among(word, "visited")]
    travels = {"origin", "destination"} <= {guess.sort.key for guess in guesses}
    agreed = [owner for owner in owners if owner in plurals]
    return next(iter([*agreed, *owners[: len(owners) == 1], *plurals, *known, *["trip"] * travels]), "option")


def _singular(word: str) -> str:
    irregular = {k: v for lang in LANGUAGES for k, v in vocabulary(lang).things.irregular.items()}
    regular = re.sub(r"(?<=.ss|.ch|.sh|..x|bus)es$|(?<![sui])s$", "", re.sub("ies$", "y", word))
    return next((one for many, one in irregular.items() if word.endswith(many)), regular)


def _given(words: object) -> Settings:
    return {name: value for name, value in msgspec.to_builtins(words).items() if value}
