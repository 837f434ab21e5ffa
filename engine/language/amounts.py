"""Numbers with what they measure: prices, distances, lengths of time, and changes by so much."""

from dataclasses import dataclass, replace

from dqchat.engine.language.lexicon import named, phrases
from dqchat.engine.language.numbers import read_number
from dqchat.engine.language.tokens import Span, Words

# Lengths of time are given in the smaller unit, which is the one that clocks and calendars count.
_SMALLER_UNITS = {"hour": (60, "minute"), "week": (7, "day"), "fortnight": (14, "day")}
TIME_UNITS = ("minute", "day", "night", "month", "year")
_LONGEST_FILLER = 5


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    unit: str = ""
    currency: str = ""
    per: str = ""


def read_amount(words: Words, number: Span[float], lang: str) -> Span[Amount]:
    """A number with the currency, unit and rate around it: "£20", "89 euros 50", "40k miles a year"."""
    lexicon, currencies = phrases(lang, "amounts"), named(lang, "currencies")
    start, end, value = number
    currency, unit = currencies.at(words, end), None
    sign = currencies.before(words, start)
    # The sign in "80€ 2 adults" is taken, and "euros" only ever follows its number.
    if sign and not words[sign.start - 1][:1].isdecimal() and len(words[sign.start]) <= 3:
        start, currency = sign.start, sign
        if (again := currencies.at(words, end)) and again.value == sign.value:
            end = again.end  # "$20 dollars"
        elif words[end] == "m":
            end, value = end + 1, round(value * 1e6, 6)
    elif currency:
        end = currency.end
        if cents := _read_cents(words, end, lang):
            end, value = cents.end, value + cents.value / 100
    elif unit := named(lang, "units").at(words, end + (words[end] in ("-", "+"))):
        end = unit.end
    rate = named(lang, "rates").at(words, end)
    if per := lexicon["per"].at(words, end):
        rate = named(lang, "units").at(words, per.end) or rate
    said = [span.value if span else "" for span in (unit, currency, rate)]
    return Span(start, rate.end if rate else end, Amount(value, *said))


def read_duration(words: Words, start: int, lang: str) -> Span[Amount] | None:
    """Reads "half an hour", "a week and a half", "1 hour 30", "2 nights"."""
    count = _read_count(words, start, lang)
    length = count and _with_unit(words, count, lang)
    return (
        length if length and length.value.unit in TIME_UNITS and words[start] not in _definite(lang) else None
    )


def read_change(words: Words, start: int, lang: str) -> Span[Amount] | None:
    """A signed amount whose count starts here: "an hour later", "one less", "push it back a week"."""
    lexicon = phrases(lang, "amounts")
    count = _read_count(words, start, lang)
    if count is None:
        return None
    within = lexicon["change_within"].at(words, count.end)
    size = _with_unit(words, count._replace(end=within.end) if within else count, lang)
    after = lexicon["change_after"].at(words, size.end)
    before = lexicon["change_before"].at(words, start)
    for position in range(start, start - _LONGEST_FILLER, -1):
        before = before or lexicon["change_before"].before(words, position)
        if words[position - 1] not in lexicon["filler"]:
            break
    sign = after or within or (None if words[start] in _definite(lang) else before)
    end = after.end if after else size.end
    is_measured = size.value.unit or size.value.currency or read_number(words, start, lang)
    if sign is None or not is_measured or lexicon["not_after_change"].at(words, end):
        return None
    return Span(min(start, sign.start), end, replace(size.value, value=sign.value * size.value.value))


def _definite(lang: str) -> frozenset[str]:
    """Articles that count one only in a change: "the week after" is one, and "the week" is no length."""
    return phrases(lang, "amounts")["definite"].first_words


def _read_count(words: Words, start: int, lang: str) -> Span[float] | None:
    lexicon = phrases(lang, "amounts")
    counts = (read_number(words, start, lang), lexicon["counts"].at(words, start))
    longest = max(filter(None, counts), key=lambda count: count.end, default=None)
    return longest and Span(start, longest.end, float(longest.value))


def _with_unit(words: Words, count: Span[float], lang: str) -> Span[Amount]:
    unit = named(lang, "units").at(words, count.end + (words[count.end] == "-"))
    if unit is None:
        currency = named(lang, "currencies").at(words, count.end)
        return Span(
            count.start,
            (currency or count).end,
            Amount(count.value, currency=currency.value if currency else ""),
        )
    half = phrases(lang, "numbers")["and_a_half"].at(words, unit.end)
    factor, name = _SMALLER_UNITS.get(unit.value, (1, unit.value))
    end, value = (half or unit).end, (count.value + (0.5 if half else 0)) * factor
    if factor > 1 and not half:
        rest = read_number(words, end + (words[end] in named(lang, "links") and words[end].isalpha()), lang)
        smaller = rest and named(lang, "units").at(words, rest.end)
        if rest and smaller and smaller.value == name:
            end, value = smaller.end, value + rest.value
        elif (
            rest and not smaller and name == "minute" and rest.start == end and rest.value in range(10, 60, 5)
        ):
            end, value = rest.end, value + rest.value
    return Span(count.start, end, Amount(value if factor == 1 else int(value), name))


def _read_cents(words: Words, start: int, lang: str) -> Span[float] | None:
    """The 50 of "89 euros 50", but not the 12 of "89 euros 12 June" or of "89 euros 12 people"."""
    cents = read_number(words, start, lang)
    if cents is None or cents.value not in range(100) or len(words[start]) == 1:
        return None
    if marked := phrases(lang, "amounts")["cents"].at(words, cents.end):
        return cents._replace(end=marked.end)
    taken = (named(lang, "units"), named(lang, "currencies"), phrases(lang, "dates")["months"])
    is_taken = any(table.at(words, cents.end) for table in taken)
    return cents if cents.value >= 10 and cents.value % 5 in (0, 4) and not is_taken else None
