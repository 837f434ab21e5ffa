"""A simulated user's words about one column, with the mentions that a faultless reader would find in them."""

import re
from dataclasses import replace
from datetime import date, timedelta

from dqchat.engine.restaurant.chat.generation.phrasebook import Phrasebook
from dqchat.engine.understanding.reading import Mention, Role
from dqchat.kb.domain import Column
from dqchat.kb.index import values_in
from dqchat.kb.query import Constraint, Value
from dqchat.kb.search import Catalog

TODAY = date(2030, 1, 15)  # in every generated dialog
# A mention's words go through the patterns between two private characters, with its number after the first.
_MARKED = re.compile("\ue000([0-9]+)\ue001(.*?)\ue002")


class Wishes:
    def __init__(self, book: Phrasebook, catalog: Catalog, rows: list[int]) -> None:
        """Values come from these `rows` of the table."""
        self.book, self.rng, self.domain, self.catalog = book, book.rng, book.domain, catalog
        self._rows = rows
        self._mentions: list[Mention] = []
        self._lacking = {
            key: [value for value in slot.others if value.casefold() not in held] or [book.unknown_word()]
            for key, slot in self.domain.search.items()
            for held in [{str(value).casefold() for value in catalog.values(key)}]
        }

    def any_row(self) -> int:
        return self.rng.choice(self._rows)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def mark(self, words: str, role: Role, key: str = "", wish: Constraint = Constraint()) -> str:  # noqa: B008
        return self._marked(words, Mention(0, 0, role, key, wish))

    def mark_row(self, row: int, words: str = "") -> str:
        return self._marked(words or self.catalog.name(row), Mention(0, 0, Role.ROW, row=row))

    def mark_order(self, words: str, key: str, descending: bool) -> str:
        return self._marked(words, Mention(0, 0, Role.SORT, key, descending=descending))

    def unmark(self, marked: str) -> tuple[str, tuple[Mention, ...]]:
        """The text, and the mentions that found their way into it."""
        text, *parts = _MARKED.split(marked)
        mentions: dict[tuple[Role, str, int | None], Mention] = {}
        for number, words, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            mention = replace(self._mentions[int(number)], start=len(text), end=len(text + words))
            mentions.setdefault((mention.role, mention.column, mention.row), mention)
            text += words + rest
        self._mentions.clear()
        return text, tuple(mentions.values())

    def wish(self, slot: Column, row: int, form: str = "fragment") -> str:
        """A wish that `row` mostly meets, as an "adjective", "phrase", "fragment", "sentence" or "answer"."""
        book, key = self.book, slot.key
        cell = self._cell(slot, row)
        if cell is None or (key in self.domain.search and slot.kind != "people" and self.chance(0.1)):
            return self.indifferent(slot, form)
        if slot.kind == "flag":
            rule = "phrase" if cell and slot.says else "yes" if cell else "no"
            rule = rule if form in ("adjective", "phrase") else "yes_fragment" if cell else "no_fragment"
            return self.mark(book.about(slot, rule), Role.WISH, key, Constraint.of(cell))
        if slot.kind == "category" and self.chance(0.06):
            refused = self.mark(str(cell), Role.WISH, key, Constraint(none_of=(cell,)))
            return book.say("exclude", old=refused, noun=book.noun(slot))
        value = self.value(slot, cell)
        form = form if book.has(slot, form) else "fragment"
        return book.about(slot, form, value=value, amount=value, counted=f"{value} {book.noun(slot)}")

    def value(self, slot: Column, cell: Value) -> str:
        """A value's own words. Now and then the table lacks it, or it cannot be."""
        book, key, words, wish = self.book, slot.key, str(cell), Constraint.of(cell)
        if slot.kind in ("date", "time") and self.chance(0.05):
            return self.mark(book.about(slot, "impossible"), Role.INVALID, key)
        if slot.kind == "category" and not slot.bands and key in self._lacking and self.chance(0.06):
            return self.mark(self.rng.choice(self._lacking[key]), Role.LACKING, key)
        if slot.kind == "date":
            day = date.fromisoformat(words)
            near = f"{day:%A}" if 0 < (day - TODAY).days < 7 else f"{day.day} {day:%B %Y}"
            words = "tomorrow" if (day - TODAY).days == 1 else near
        elif slot.kind == "people" and self.chance(0.02):
            words, wish = "0", Constraint.of(0)
        elif slot.kind == "number" and key in self.domain.columns:
            bound = self.rng.choice([slot.match, slot.match, slot.match, "at_most", "at_least"])
            wish = {"at_most": Constraint(high=cell), "at_least": Constraint(low=cell)}.get(bound, wish)
            words = book.about(slot, "same" if bound == slot.match else bound, value=words, unit="")
        elif slot.kind == "category" and self.chance(0.08):
            other = self._cell(slot, self.any_row())
            if other not in (None, cell):
                words, wish = f"{cell} or {other}", Constraint.of(cell, other)
        return self.mark(words, Role.WISH, key, wish)

    def indifferent(self, slot: Column, form: str = "sentence") -> str:
        own, general = ("any_phrase",) * 2 if form in ("adjective", "phrase") else ("any", "any_named")
        return self.mark(self.naming(slot, own, general), Role.ANY, slot.key)

    def naming(self, column: Column, own: str, general: str) -> str:
        """Words that name a column, from its `own` rule if it has one or from a `general` rule."""
        if self.book.has(column, own) and self.chance(0.5):
            return self.book.about(column, own)
        return self.book.say(general, noun=self.book.noun(column))

    def _cell(self, slot: Column, row: int) -> Value | None:
        cells = values_in(self.catalog.cell(row, slot.key)) if slot.key in self.domain.columns else ()
        if slot.kind == "people":
            return self.rng.randint(
                1, max(1, min(int(cells[0]) if cells else 20, self.rng.choice([4, 8, 20])))
            )
        if slot.key in self.domain.columns:
            return self.rng.choice(cells) if cells else None
        match slot.kind:
            case "date":
                return str(TODAY + timedelta(self.rng.randint(1, self.rng.choice([6, 60]))))
            case "time":
                return f"{self.rng.randint(10, 21)}:{self.rng.choice(['00', '30'])}"
            case "number":
                return self.rng.randint(1, 9)
        return self.book.unknown_word().title()

    def _marked(self, words: str, mention: Mention) -> str:
        self._mentions.append(mention)
        return f"\ue000{len(self._mentions) - 1}\ue001{words}\ue002"
