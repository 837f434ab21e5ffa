"""Acts as text, and back: lexicalization for the chat."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import islice
from typing import cast

from dqchat.engine.language.dates import spell_date
from dqchat.engine.restaurant.chat.state import FIND, INVALID, Act, DialogState, Wish, booking_slots
from dqchat.engine.restaurant.chat.templates import FIELD, listed, stock_replies
from dqchat.engine.restaurant.entities import NAME, Entity
from dqchat.engine.restaurant.episodes import NOTE, Template
from dqchat.kb.catalog import Catalog, Row
from dqchat.kb.domain import Column

MOST_CHOICES = 12


class Wording:
    def __init__(self, catalog: Catalog, templates: Sequence[Template]) -> None:
        self.catalog = catalog
        self.domain = catalog.domain
        self.templates = {template.name: template for template in templates}
        self._words: Mapping[str, str] = stock_replies()["words"]
        self._texts = {t.name: t.text.format("{row}") for t in templates if t.name != NOTE}
        self._openings = [(FIELD.split(text)[0], name) for name, text in self._texts.items()]
        holes = "|".join(map(re.escape, self.templates[NOTE].holes))
        self._change = re.compile(rf"(?:^{NOTE}|;) ({holes})=")

    def say(self, act: Act, standing: DialogState) -> str:
        """The text of an act, given the standing before it."""
        if act.name == NOTE:
            changes = (f"{h}={v.value if isinstance(v, Entity) else f'<{v}>'}" for h, v in act.values.items())
            return f"{NOTE} {'; '.join(changes)}".strip()
        return FIELD.sub(
            lambda field: self._field(field[1], act, standing) or field[0], self._texts[act.name]
        )

    def recognize(self, text: str, standing: DialogState) -> Act | None:
        """The act whose text this is, if there is one."""
        if text.partition(" ")[0] == NOTE:
            return self._read_note(text)
        for opening, name in self._openings:
            if not text.startswith(opening):
                continue
            acts = [Act(name)]
            if name == FIND:
                acts = [Act(name, {NAME: Entity(NAME, text.removeprefix(opening))})]
            elif self.templates[name].holes:
                acts = [Act(name, {NAME: Entity(NAME, row.name)}) for row in standing.results.rows]
            if act := next((act for act in acts if self.say(act, standing) == text), None):
                return act
        return None

    def _read_note(self, text: str) -> Act | None:
        before, *parts = self._change.split(text)
        values: dict[str, Entity | str] = {}
        for hole, value in zip(parts[::2], parts[1::2], strict=True):
            if re.fullmatch(r"<[a-z_]+>", value):
                values[hole] = value[1:-1]
            else:
                slot = self.domain.slots[hole]
                as_hour = slot.kind == "time" and ":" not in value and value != INVALID
                values[hole] = Entity("NUM" if as_hour else slot.tag, value)
        return Act(NOTE, values) if before in ("", NOTE) else None

    def understood(self, standing: DialogState) -> dict[str, str]:
        """Each slot's standing, in a word or two."""
        shown = {"open": "?", "unsure": "?", "any": "any"}
        return {
            key: self._value(self.domain.slots[key], wish)
            if wish.status == "set"
            else shown.get(wish.status, f"{wish.value} (unavailable)".strip())
            for key, wish in standing.wishes.items()
        }

    def _field(self, field: str, act: Act, standing: DialogState) -> str:
        key = act.name.partition(":")[2]
        match field:
            case "row":
                return cast(Entity, act.values[NAME]).value
            case "about":
                name = cast(Entity, act.values[NAME]).value
                return next((self._about(row) for row in standing.results.rows if row.name == name), "")
            case "name" if standing.offer:
                return standing.offer.name
            case "fact" if standing.offer:
                return standing.offer.cells.get(key, self._words["missing"])
            case "booking" if standing.offer:
                return " ".join([standing.offer.name, *self._wishes(booking_slots(self.domain), standing)])
            case "query":
                return (
                    ", ".join(self._wishes(list(self.domain.search.values()), standing))
                    or self._words["anything"]
                )
            case "relax":
                labels = [self.domain.search[key].label for key in standing.results.relax]
                return listed(labels, "or") or self._words["search"]
            case "value":
                return standing.wishes[key].value
            case "choices":
                values = list(islice(self.catalog.values(key), MOST_CHOICES + 1))
                shown = values if len(values) <= MOST_CHOICES else [*values[:-1], self._words["more"]]
                return listed(shown, "and") or self._words["none"]
        return ""

    def _wishes(self, slots: Sequence[Column], standing: DialogState) -> list[str]:
        wishes = ((slot, standing.wishes[slot.key]) for slot in slots)
        return [described(slot, self._value(slot, wish)) for slot, wish in wishes if wish.status == "set"]

    def _value(self, slot: Column, wish: Wish) -> str:
        if slot.kind == "date":
            return spell_date(date.fromisoformat(wish.value))
        if slot.kind == "number" and wish.match != "equal":
            return f"{self._words[wish.match]} {wish.value}"
        return wish.value

    def _about(self, row: Row) -> str:
        ranked = self.domain.ranking[0]
        shown = [
            described(column, row.cells[key])
            for key, column in self.domain.columns.items()
            if key in row.cells and column.kind != "people"
            if key in self.domain.search or key == ranked or column.describe
        ]
        text = ", ".join(shown) or self._words["no_details"]
        return text[0].upper() + text[1:]


def described(column: Column, value: str) -> str:
    return (column.describe or f"{column.label}: {{}}").replace("{}", value)
