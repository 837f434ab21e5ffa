"""Numbers with what they measure: prices, distances, lengths of time, and changes by so much."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import counted_at, find_numbers, read_number
from dqchat.engine.language.tokens import Span, Token, Words, scan

# Lengths of time are given in the smaller unit, which is the one that clocks and calendars count.
_SMALLER_UNITS = {"hour": (60, "minute"), "week": (7, "day"), "fortnight": (14, "day")}
_TIME_UNITS = ("minute", "day", "night", "month", "year")
_LONGEST_FILLER = 5
_LONGEST_DESCRIPTION = 2
_FULLEST_ROOM = 6  # "2 rooms, 120 each" gives their price.


class Amount(NamedTuple):
    value: float
    unit: str = ""
    currency: str = ""
    per: str = ""
    implied: bool = False  # by an article or a pronoun: "a double room", "I want one"


def find_amounts(tokens: Sequence[Token], lang: str) -> list[Span[Amount]]:
    words, numbers = Words(tokens), {number.start: number for number in find_numbers(tokens, lang)}

    def read(start: int) -> Span[Amount] | None:
        sign = named(lang, "currencies").at(words, start)
        if sign and sign.end in numbers and (len(words[start]) == 3 or not words[start].isalpha()):
            return _with_rate(words, _after_sign(words, sign, numbers[sign.end], lang), lang)
        if words[start] == "'" and lang == "en" and (year := _short_year(words, start)):
            return year
        if start in numbers:
            return _with_rate(words, _read_amount(tokens, words, numbers[start], lang), lang)
        return _implied_one(words, start, lang)

    return scan(range(len(tokens)), read)


def heads_in_rooms(
    words: Words, amounts: Sequence[Span[Amount]], parties: Sequence[Span[int]], lang: str
) -> list[Span[int]]:
    """The head counts, with one that is given by the room multiplied: "2 rooms for 2 people each"."""
    rooms = next((span for span in amounts if span.value.unit == "room"), None)
    if rooms is None:
        return list(parties)
    after_of = phrases(lang, "amounts")["each"].at(words, rooms.end)
    for start, end, (count, unit, currency, per, _) in amounts:
        is_each = per in ("each", "room") or rooms.value.per == "each" or (after_of and after_of.end == start)
        are_people = unit in ("person", "adult", "child") or not (unit or currency or count > _FULLEST_ROOM)
        if is_each and are_people:
            party = next((span for span in parties if span.start <= start < span.end), None)
            first, heads = (party.start, party.value) if party else (start, count)
            total = Span(first, end, int(heads * rooms.value.value))
            return [total, *(span for span in parties if span is not party)]
    return list(parties)


def _short_year(words: Words, start: int) -> Span[Amount] | None:
    """Reads the end of "from '19", but not of "5'10"."""
    if words[start - 1].isdecimal() or not re.fullmatch("[0-9][0-9]", words[start + 1]):
        return None
    return Span(start, start + 2, Amount(datetime.strptime(words[start + 1], "%y").year))


def _after_sign(words: Words, sign: Span[str], number: Span[float], lang: str) -> Span[Amount]:
    _, end, value = number
    if words[end] == "m":  # Without a sign it would be metres.
        end, value = end + 1, round(value * 1e6, 6)
    elif words[end].isalpha():
        end = named(lang, "currencies").skip(words, end)  # "$20 dollars"
    return Span(sign.start, end, Amount(value, currency=sign.value))


def _implied_one(words: Words, start: int, lang: str) -> Span[Amount] | None:
    """Reads "a sea view room", and a "one" that may as well be a pronoun."""
    lexicon, countable = phrases(lang, "numbers"), phrases(lang, "amounts")["countable"]
    is_article = words[start] in lexicon["article"]
    is_one = words[start] in lexicon["one"] and not lexicon["before_pronoun"].before(words, start)
    if not (is_article or is_one):
        return None
    for position in range(start + 1, start + _LONGEST_DESCRIPTION + 2):
        if words[position] in countable and (unit := read_unit(words, position, lang)):
            return Span(start, unit.end, Amount(1, unit.value, implied=True))
        if len(words[position]) < 3 or words[position] in phrases(lang, "parties")["joiner"]:
            break
    return None if is_article else Span(start, start + 1, Amount(1, implied=True))


def _read_amount(tokens: Sequence[Token], words: Words, number: Span[float], lang: str) -> Span[Amount]:
    """A number with the currency or unit after it: "89 euros 50", "40k miles"."""
    start, end, value = number
    if currency := named(lang, "currencies").at(words, end):
        cents = _read_cents(words, currency.end, lang)
        # The sign in "for 2 €80" touches the number that it belongs to.
        is_apart = tokens[end - 1].end < tokens[end].start
        if is_apart and words[end + 1][:1].isdecimal() and tokens[end].end == tokens[end + 1].start:
            return Span(start, end, Amount(value))
        value += cents.value / 100 if cents else 0
        return Span(start, (cents or currency).end, Amount(value, currency=currency.value))
    if unit := read_unit(words, end, lang):
        return Span(start, unit.end, Amount(value, unit.value))
    is_age = phrases(lang, "amounts")["aged"].before(words, start)
    return Span(start, end, Amount(value, "age" if is_age else ""))


def _with_rate(words: Words, amount: Span[Amount], lang: str) -> Span[Amount]:
    """Adds "a night", "pp" or "each"."""
    per = phrases(lang, "amounts")["per"].at(words, amount.end)
    rate = (per and named(lang, "units").at(words, per.end)) or named(lang, "rates").at(words, amount.end)
    return Span(amount.start, rate.end, amount.value._replace(per=rate.value)) if rate else amount


def read_unit(words: Words, start: int, lang: str) -> Span[str] | None:
    """The unit after a count: "-star", "+ beds", "double rooms"."""
    describing, units = phrases(lang, "amounts")["describing"], named(lang, "units")
    start += words[start] in ("-", "+")
    return units.at(words, describing.skip(words, describing.skip(words, start))) or units.at(words, start)


def read_duration(words: Words, start: int, lang: str) -> Span[Amount] | None:
    """Reads "half an hour", "a week and a half", "1 hour 30", "2 nights"."""
    count = _read_count(words, start, lang)
    if count is None or words[start] in phrases(lang, "amounts")["definite"]:
        return None
    length = _with_unit(words, count, lang)
    return length if length.value.unit in _TIME_UNITS else None


def read_change(words: Words, start: int, lang: str) -> Span[Amount] | None:
    """A signed amount whose count starts here: "an hour later", "one less", "push it back a week"."""
    lexicon = phrases(lang, "amounts")
    count = _read_count(words, start, lang)
    if count is None:
        return None
    within = lexicon["change_within"].at(words, count.end)
    size = _with_unit(words, count._replace(end=within.end) if within else count, lang)
    after = lexicon["change_after"].at(words, size.end)
    position = start
    while (filler := lexicon["filler"].before(words, position)) and start - position < _LONGEST_FILLER:
        position = filler.start
    before = lexicon["change_before"].at(words, start) or lexicon["change_before"].before(words, position)
    sign = after or within or (None if words[start] in lexicon["definite"] else before)
    end = after.end if after else size.end
    if sign is None or lexicon["not_after_change"].at(words, end):
        return None
    if size.value.unit not in _TIME_UNITS:
        # Neither "a cheaper one" nor "another 3 star hotel" changes anything by so much.
        is_counted = read_number(words, start, lang) or (size.value.unit and sign is not after)
        is_other = sign.start < start and words[sign.start] in lexicon["counts"]
        is_other = is_other and size.value.unit != "person"
        if not is_counted or is_other or lexicon["timely"].at(words, sign.start):
            return None
    return Span(min(start, sign.start), end, size.value._replace(value=sign.value * size.value.value))


def _read_count(words: Words, start: int, lang: str) -> Span[float] | None:
    number, count = read_number(words, start, lang), phrases(lang, "amounts")["counts"].at(words, start)
    if count is None or (number and number.end >= count.end):
        return number
    return Span(start, count.end, float(count.value))


def _with_unit(words: Words, count: Span[float], lang: str) -> Span[Amount]:
    unit = read_unit(words, count.end, lang)
    if unit is None:
        currency = named(lang, "currencies").at(words, count.end)
        sign = currency.value if currency else ""
        return Span(count.start, (currency or count).end, Amount(count.value, currency=sign))
    half = phrases(lang, "numbers")["and_a_half"].at(words, unit.end)
    factor, name = _SMALLER_UNITS.get(unit.value, (1, unit.value))
    end, value = (half or unit).end, (count.value + (0.5 if half else 0)) * factor
    joined = words[end].isalpha() and words[end] in named(lang, "links")
    if factor > 1 and not half and (rest := read_number(words, end + joined, lang)):
        smaller = named(lang, "units").at(words, rest.end)
        are_minutes = name == "minute" and not joined and rest.value in range(10, 60, 5)  # "1 hour 30"
        if smaller.value == name if smaller else are_minutes:
            end, value = (smaller or rest).end, value + rest.value
    return Span(count.start, end, Amount(value if factor == 1 else int(value), name))


def _read_cents(words: Words, start: int, lang: str) -> Span[float] | None:
    """The 50 of "89 euros 50", but not the 12 of "89 euros 12 June" or of "89 euros 12 people"."""
    cents = read_number(words, start, lang)
    if cents is None or cents.value not in range(100) or len(words[start]) == 1:
        return None
    if marked := phrases(lang, "amounts")["cents"].at(words, cents.end):
        return cents._replace(end=marked.end)
    is_taken = counted_at(words, cents.end, lang) or words[cents.end] in phrases(lang, "dates")["months"]
    is_taken = is_taken or words[cents.end] in named(lang, "links")
    return cents if cents.value >= 10 and cents.value % 5 in (0, 4) and not is_taken else None
