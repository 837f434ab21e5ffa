"""The claims of one reading as its mentions: one wish for each column, and whatever was left unplaced."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from math import ceil
from typing import Any

from dqchat.engine.language.lexicon import phrases
from dqchat.engine.language.quantities import Kind
from dqchat.engine.language.tokens import Words
from dqchat.engine.understanding.claims import Claim, mention_of
from dqchat.engine.understanding.proposals import Turn
from dqchat.engine.understanding.reading import Act, Mention, Role
from dqchat.engine.understanding.relations import NTH, ROWS, Relation
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, DEPARTURE, LENGTH
from dqchat.kb.query import Constraint, Value, plain

# By the unit of its length: the detail that a hire starts and ends in, and the unit's size in hours.
_HIRES = {"hour": ("time", 1), "day": ("date", 24), "week": ("date", 7 * 24), "month": ("date", 31 * 24)}
_WISHES = (Relation.IS, Relation.AT_LEAST, Relation.AT_MOST)


def mentions_of(turn: Turn, acts: frozenset[Act], claims: Sequence[Claim]) -> tuple[Mention, ...]:
    claims = _with_whole_ranges(turn, _with_compared_rows(turn, claims) if Act.COMPARE in acts else claims)
    claims = _questions_as_wishes(turn, acts, claims)
    wishes: dict[str, Mention] = {}
    others: list[Mention] = []
    choices = {claim.column for claim in claims if claim.relation is Relation.EITHER}
    # A query has no "or" between columns. The first of "a spa or a pool" does, and the agent says so.
    either = [claim for claim in claims if claim.relation is Relation.EITHER and not claim.proposal]
    spare = sorted(either, key=lambda claim: claim.start)[1:]
    # A price comes last, since one for the whole stay needs the dates.
    priced = turn.table.domain.stay and turn.table.domain.stay.price
    for claim in sorted(claims, key=lambda claim: (claim.column == priced, claim.start)):
        so_far = {**turn.context.held, **{key: wish.constraint for key, wish in wishes.items()}}
        mention = mention_of(turn, claim, so_far)
        if claim in spare:
            mention = replace(mention, role=Role.INVALID, fault="alternative")
        if mention.role is not Role.WISH:
            others.append(mention)
        elif earlier := wishes.get(claim.column):
            wishes[claim.column] = _together(turn, earlier, mention, claim.column in choices)
        else:
            wishes[claim.column] = mention
    wishes |= _hire(turn, wishes)
    mentions = [
        replace(wish, constraint=_settled(turn, key, wish.constraint)) for key, wish in wishes.items()
    ]
    mentions += [m for m in others if m.column not in wishes or m.role not in (Role.ANY, Role.REOPEN)]
    mentions += [*_moved_stay(turn, claims, mentions), *_unplaced(turn, acts, claims)]
    return tuple(sorted(mentions, key=lambda mention: mention.start))


def _questions_as_wishes(turn: Turn, acts: frozenset[Act], claims: Sequence[Claim]) -> list[Claim]:
    """With no row in view, "is there a pool?" asks for one. So does "how many have a pool?"."""
    context, domain = turn.context, turn.table.domain
    in_view = context.current is not None or context.offered or any(c.column == ROWS for c in claims)
    is_search = not in_view or acts & {Act.COUNT, Act.LIST}

    def is_wish(claim: Claim) -> bool:
        if claim.relation is not Relation.ASKED or Act.VALUES in acts:
            return False
        # "Could they fit three?" answers "How many people?"
        is_answer = context.prompt == "question" and claim.column in context.asked
        # Where no hours can answer it, "is it free on Sunday?" says when it is wanted.
        is_arranging = claim.column in domain.details and not domain.hours
        has_value = claim.proposal or turn.table.columns[claim.column].kind == "flag"
        return bool(has_value and (is_search or is_answer or is_arranging))

    return [replace(claim, relation=Relation.IS) if is_wish(claim) else claim for claim in claims]


def _with_compared_rows(turn: Turn, claims: Sequence[Claim]) -> Sequence[Claim]:
    """The judge points to one row by its place, and a comparison may count two: "the first or the third"."""
    counted = [
        Claim(*turn.place(one.start, one.end), ROWS, relation)
        for one in turn.quantities
        for relation, place in NTH.items()
        if one.kind is Kind.ORDINAL and 0 <= place < len(turn.context.offered) and one.value == place + 1
    ]
    return (
        [*(claim for claim in claims if claim.relation not in NTH), *counted] if len(counted) > 1 else claims
    )


def _with_whole_ranges(turn: Turn, claims: Sequence[Claim]) -> Sequence[Claim]:
    """If one end of a range is wished for, so is the other. Of a stay, they are its two dates."""
    for whole in turn.quantities:
        is_stay = whole.kind is Kind.DATE and turn.table.domain.stay
        if whole.link != "to" and not (is_stay and whole.link == "and"):
            continue
        start, end = turn.place(whole.start, whole.end)
        within = [claim for claim in claims if claim.proposal and claim.proposal.overlaps(start, end)]
        wished = [c for c in within if c.relation in _WISHES and c.proposal and c.proposal.quantity]
        if not wished or (len(within) > 1 and not is_stay):
            continue
        keys = (ARRIVAL, DEPARTURE) if is_stay else (wished[0].column,) * 2
        members = [one for one in turn.measures() if one.quantity and one.quantity.kind is whole.kind]
        first = [one for one in members if (one.column, one.start) == (keys[0], start)]
        last = [one for one in members if (one.column, one.end) == (keys[1], end)]
        if first and last and wished[0].column in keys and (is_stay or whole.kind is not Kind.DATE):
            if is_stay and last[0].value and _names_nights(turn, start, end):
                last = [replace(last[0], value=str(date.fromisoformat(str(last[0].value)) + timedelta(1)))]
            ends = [
                replace(wished[0], start=p.start, end=p.end, column=p.column, proposal=p)
                for p in (first[0], last[0])
            ]
            claims = [*(claim for claim in claims if claim not in within), *ends]
    return claims


def _names_nights(turn: Turn, start: int, end: int) -> bool:
    """Whether these dates are nights slept, as in "Friday and Saturday night", and so end a day later."""
    lexicon = phrases(turn.context.lang, "dates")
    is_listed = any(word in lexicon["and"] for word in turn.words[start:end])
    words = Words(turn.tokens)
    is_led = lexicon["nights_of"].before(words, start - (words[start - 1] in lexicon["article"]))
    return is_listed and bool(is_led or lexicon["nights"].at(words, end))


def _together(turn: Turn, earlier: Mention, later: Mention, is_choice: bool) -> Mention:
    """Two wishes of one turn for one column."""
    first, second = earlier.constraint, later.constraint
    values = tuple(dict.fromkeys((*first.any_of, *first.all_of, *second.any_of)))
    low = first.low if second.low is None else second.low
    high = first.high if second.high is None else second.high
    ends: list[Any] = [
        end for end in (*values, first.low, first.high, second.low, second.high) if end is not None
    ]
    if len(ends) == 2 and any(
        one.link == "to" and one.start < later.start < one.end for one in turn.quantities
    ):
        values, low, high = (), min(ends), max(ends)  # a range, whatever each end was heard as
    elif is_choice and len(ends) > 1 and not values:  # of levels, such as "cheap or moderate"
        low = None if None in (first.low, second.low) else min(ends)
        high = None if None in (first.high, second.high) else max(ends)
    elif low is not None and high is not None and low > high:  # type: ignore[operator]
        low, high = second.low, second.high  # the later bound corrects the earlier
    is_list = turn.table.columns[later.column].kind == "list"
    is_all = is_list and len(values) > 1 and not is_choice
    none_of = tuple(dict.fromkeys((*first.none_of, *second.none_of))) if is_list or not values else ()
    both = Constraint(() if is_all else values, none_of, values if is_all else (), low, high)
    return replace(
        later, start=earlier.start, constraint=both, probability=min(earlier.probability, later.probability)
    )


def _settled(turn: Turn, key: str, wish: Constraint) -> Constraint:
    """A wish with what still stands of the one held. A booking needs one time and one head count."""
    held, column = turn.context.held.get(key, Constraint()), turn.table.columns[key]
    low: Any = wish.low
    high: Any = wish.high
    if column.kind == "people" or key in turn.table.domain.details:
        values = [value for value in (low, *wish.any_of, high) if value is not None]
        if values and not (column.kind == "date" and len(wish.any_of) > 1):
            return Constraint.of(max(values) if column.kind == "people" else values[0])
    if wish == Constraint(none_of=wish.none_of):
        kept = tuple(value for value in held.any_of if value not in wish.none_of)
        none_of = tuple(dict.fromkeys((*held.none_of, *wish.none_of)))
        return Constraint.of(*kept) if kept else replace(held, any_of=(), all_of=(), none_of=none_of)
    if wish == Constraint(high=high) and held.low is not None and held.low < high != held.high:
        return replace(wish, low=held.low)
    if wish == Constraint(low=low) and held.high is not None and held.low != low < held.high:
        return replace(wish, high=held.high)
    return wish


def _hire(turn: Turn, wishes: Mapping[str, Mention]) -> dict[str, Mention]:
    """The start and length of a hire whose end is given."""
    details = turn.table.domain.details
    kind, size = _HIRES.get(details[LENGTH].unit if LENGTH in details else "", ("", 0))
    wish = next((wish for key, wish in wishes.items() if key in details and details[key].kind == kind), None)
    if wish is None or LENGTH in wishes:
        return {}
    start, end = _ends(turn, wish)
    if start is None or end is None:
        return {}
    first, last = (datetime.fromisoformat(f"{date.min} " * (kind == "time") + str(at)) for at in (start, end))
    hours = (last - first) / timedelta(hours=1)
    length = round(hours, 4) if kind == "time" else ceil(hours / size)  # a week begun is paid for
    if length <= 0:
        return {}
    return {
        wish.column: replace(wish, constraint=Constraint.of(start)),
        LENGTH: replace(wish, column=LENGTH, constraint=Constraint.of(plain(length))),
    }


def _ends(turn: Turn, wish: Mention) -> tuple[Value | None, Value | None]:
    """Of "Friday to Sunday", "2 to 4pm" or, once there is a start, "until 4"."""
    said, held = wish.constraint, turn.context.held.get(wish.column)
    place, words = turn.place(wish.start, wish.end)[0], phrases(turn.context.lang, "hires")
    if any(word in words["window"] for word in turn.words[max(0, place - 4) : place]):
        return None, None
    if said.low and said.high:
        return said.low, said.high
    for whole in turn.quantities:  # "move it from Friday to Sunday" wishes for the last day
        if (
            whole.link == "to"
            and whole.start <= wish.start < whole.end
            and (said.single or said.low) == whole.values[0]
        ):
            return whole.values[0], whole.values[-1]
    if held and any(word in words["until"] for word in turn.words[max(0, place - 3) : place + 1]):
        return held.single, said.single or said.high
    return None, None


def _moved_stay(turn: Turn, claims: Sequence[Claim], mentions: Sequence[Mention]) -> Iterator[Mention]:
    """An arrival that is moved, not given anew, takes the departure with it. So does a new month."""
    held = dict(zip((ARRIVAL, DEPARTURE), stay_dates(turn.context.held), strict=True))
    moves = [mention for mention in mentions if mention.column in held]
    if not turn.table.domain.stay or len(moves) != 1 or moves[0].role is not Role.WISH:
        return
    key, day = moves[0].column, moves[0].constraint.single
    other = DEPARTURE if key == ARRIVAL else ARRIVAL
    said = [c.proposal.quantity for c in claims if c.column == key and c.proposal and c.proposal.quantity]
    is_whole = any(
        one.kind is Kind.PERIOD or (one.kind is Kind.CHANGE and (key == ARRIVAL or one.unit == "month"))
        for one in said
    )
    if is_whole and day and (this := held[key]) and (that := held[other]):
        moved = date.fromisoformat(str(day)) + (that - this)
        yield replace(moves[0], column=other, constraint=Constraint.of(moved.isoformat()))


def _unplaced(turn: Turn, acts: frozenset[Act], claims: Sequence[Claim]) -> Iterator[Mention]:
    taken = {word for claim in claims for word in range(claim.start, claim.end)}
    # A value may be said twice, and a comparison may count its rows: "which of the two".
    spare = {claim.proposal.value for claim in claims if claim.proposal}
    spare |= {2, len(turn.context.offered)} if Act.COMPARE in acts else set()
    for quantity in sorted(turn.quantities, key=lambda quantity: quantity.start - quantity.end):
        words = set(range(*turn.place(quantity.start, quantity.end)))
        is_spare = quantity.bare or (quantity.value in spare and not quantity.unit and not quantity.link)
        if quantity.kind not in (Kind.PHONE, Kind.ORDINAL) and not is_spare and not words & taken:
            taken |= words
            yield Mention(quantity.start, quantity.end, Role.UNPLACED)
    yield from _stray_negations(turn, acts, claims)
    if any(map(str.isalnum, turn.text[turn.read :])):
        yield Mention(turn.read, len(turn.text), Role.UNPLACED)


def _stray_negations(turn: Turn, acts: frozenset[Act], claims: Sequence[Claim]) -> Iterator[Mention]:
    """Those that stand just before a value which was nonetheless taken as wanted."""
    for claim in claims:
        quantity = claim.proposal and claim.proposal.quantity
        is_bound = quantity and quantity.kind is not Kind.DATE  # "no more than 2" may well want 2
        place = turn.negation(claim.start) if claim.proposal and not is_bound else None
        if place is not None and claim.relation is Relation.IS and not (place == 0 and Act.NO in acts):
            is_taken = any(other.end > place and other.start < claim.start for other in claims)
            yield from [] if is_taken else [Mention(*turn.characters(place, place + 1), Role.UNPLACED)]
