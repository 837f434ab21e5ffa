"""Constraints as short text, for the lookup table and for a dialog file's `api_note` lines."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, time
from itertools import islice

from dqchat.engine.restaurant.episodes import NOTE
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.domain import Column, Domain
from dqchat.kb.query import Constraint, Order, Value, plain
from dqchat.kb.search import Catalog

MOST_VALUES = 30
_STATUSES = {"<any>": Role.ANY, "<open>": Role.REOPEN, "<unsure>": Role.REOPEN, "<unknown>": Role.LACKING}
_ORDERS = {False: "<lowest>", True: "<highest>"}
_STATUSES |= {"invalid": Role.INVALID} | dict.fromkeys(_ORDERS.values(), Role.SORT)
_SETTING = (Role.WISH, Role.ANY, Role.REOPEN, Role.SORT)
_FLAGS = {"<yes>": True, "<no>": False}


def spelled(wish: Constraint) -> str:
    """Such as "Thai|Greek", "≠Thai" or "≥10|≤15"."""
    parts = {"": wish.any_of, "≠": wish.none_of, "+": wish.all_of, "≥": [wish.low], "≤": [wish.high]}
    return "|".join(
        sign + (("<yes>" if value else "<no>") if isinstance(value, bool) else str(plain(value)))
        for sign, values in parts.items()
        for value in values
        if value is not None
    )


def write_note(changes: Mapping[str, Constraint | None], order: Order | None = None) -> str:
    """None is a slot that is open again."""
    parts = [
        f"{key}={'<open>' if wish is None else spelled(wish) or '<any>'}" for key, wish in changes.items()
    ]
    parts += [f"{order.column}={_ORDERS[order.descending]}"] if order else []
    return f"{NOTE} {'; '.join(parts)}"


def is_note(reply: str) -> bool:
    return reply.partition(" ")[0] == NOTE


def possible_notes(reading: Reading, catalog: Catalog) -> Iterator[str]:
    """For a user to pick from: no change, and the reading with one slot set otherwise."""
    yield NOTE
    for key, slot in catalog.domain.slots.items():
        said = (m.constraint for m in reading.mentions if m.constraint and slot.kind != "category")
        listed = islice(catalog.values(key), MOST_VALUES) if slot.kind in ("category", "flag") else ()
        for wish in (None, Constraint(), *said, *map(Constraint.of, listed)):
            with suppress(ValueError):
                with_note(reading, note := write_note({**reading.wishes, key: wish}), catalog.domain)
                yield note


def with_note(reading: Reading, note: str, domain: Domain) -> Reading:
    """A reading that sets the query as a note says. Raises ValueError if the note cannot be read."""
    columns = domain.columns | domain.details
    before, *parts = re.split(rf"(?:^{NOTE}|;) ({'|'.join(map(re.escape, columns))})=", note)
    if not is_note(note) or before not in ("", NOTE):
        raise ValueError(f"{note!r} does not start with a slot")
    noted, keys = list(zip(parts[::2], parts[1::2], strict=True)), set(parts[::2])
    # A slot that the reader found fault with is open already, and the fault is worth keeping.
    faulty = {m.column for m in reading.having(Role.LACKING, Role.INVALID) if (m.column, "<open>") in noted}
    overruled = (*_SETTING, Role.UNPLACED) if noted else _SETTING
    mentions = [m for m in reading.mentions if m.role not in overruled and m.column not in keys - faulty]
    for key, text in noted:
        if key not in faulty:
            found = next((m for m in reading.mentions if m.column == key), Mention(0, 0, Role.WISH))
            role = _STATUSES.get(text, Role.WISH)
            wish = _constraint(text, columns[key]) if role == Role.WISH else Constraint()
            mentions.append(
                Mention(found.start, found.end, role, key, wish, descending=text == _ORDERS[True])
            )
    acts = reading.acts - {Act.REST_ANY, Act.ANY} if noted else reading.acts - {Act.REST_ANY}
    return Reading(acts, tuple(sorted(mentions, key=lambda mention: mention.start)))


def _constraint(text: str, column: Column) -> Constraint:
    found: dict[str, list[Value]] = {sign: [] for sign in ("", "=", "≠", "+", "≥", "≤")}
    bare = {"at_most": "≤", "at_least": "≥"}.get(column.match, "") if column.kind == "number" else ""
    for part in text.split("|"):
        sign = part[:1] if part[:1] in found and column.kind != "text" else ""
        found[sign or bare].append(_value(part.removeprefix(sign), column))
    low, high = (next(iter(found[sign]), None) for sign in "≥≤")
    return Constraint((*found[""], *found["="]), tuple(found["≠"]), tuple(found["+"]), low, high)


def _value(text: str, column: Column) -> Value:
    match column.kind:
        case "number" | "people":
            return plain(float(text))
        case "date":
            return str(date.fromisoformat(text))
        case "time":  # format 1 noted a bare hour as it was said, and meant the evening by a small one
            clock = time.fromisoformat(text) if ":" in text else time(int(text) + 12 * (int(text) < 10))
            return f"{clock:%H:%M}"
    return _FLAGS.get(text, text)
