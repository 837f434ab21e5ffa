"""One wish of a simulated user: a value for a slot, and the ways to put it into words."""

import re
from dataclasses import dataclass
from datetime import date

from dqchat.engine.language.dates import find_dates
from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.parties import find_parties
from dqchat.engine.language.times import find_times
from dqchat.engine.language.tokens import tokenize
from dqchat.engine.restaurant.chat.generation.phrasebook import Phrasebook
from dqchat.engine.restaurant.chat.state import INVALID, SIGNS
from dqchat.engine.restaurant.entities import Entity
from dqchat.kb.catalog import Catalog, Row, number_text
from dqchat.kb.domain import Column
from dqchat.kb.text import fold

TODAY = date(2030, 1, 15)  # in every generated dialog
Changes = dict[str, Entity | str]


@dataclass(slots=True)
class Said:
    """A wish in each of the places where it can stand. An empty form does not suit this wish."""

    slot: Column
    changes: Changes
    value: str = ""  # the bare value
    adjective: str = ""  # before the noun
    phrase: str = ""  # after the noun
    fragment: str = ""  # alone, or inside a sentence that suits any slot
    sentence: str = ""
    answer: str = ""  # understood only just after the question


class Wishes:
    def __init__(self, book: Phrasebook, catalog: Catalog, whole: Catalog) -> None:
        """Values come from `catalog`, which is a part of the `whole` table."""
        self._book, self._rng, self._catalog = book, book.rng, catalog
        slots = book.domain.search.values()
        self._aliases = {slot.key: _aliases(slot, whole) for slot in slots if slot.kind == "category"}
        self._lacking = {
            key: [v for v in book.domain.search[key].others if not any(fold(v) in fold(a) for a in every)]
            for key, aliases in self._aliases.items()
            for every in [[alias for names in aliases.values() for alias in names]]
        }
        numbers = [slot for slot in slots if slot.kind == "number"]
        # The column that "under 900" is about, when nothing else says.
        self._main_number = next(
            (s for s in numbers if s.match == "at_most"), numbers[0] if numbers else None
        )

    def of(self, slot: Column, row: Row, asked: str) -> Said:
        """A wish that `row` meets."""
        cell = row.cells.get(slot.key, "")
        match slot.kind:
            case "category" if cell:
                return self._category(slot, cell)
            case "flag" if cell:
                return self._flag(slot, cell)
            case "number" if slot.key in self._book.domain.details:
                return self._number(slot, str(self._rng.randint(1, 20)), asked)
            case "number" if re.fullmatch(r"\d{1,9}(\.\d\d?)?", cell):
                return self._number(slot, cell, asked)
            case "people":
                return self._people(slot, int(float(cell or 12)), asked)
            case "date" | "time":
                return self._moment(slot)
        return self.indifferent(slot)

    def surface(self, slot: Column, value: str) -> str:
        """A category's value as someone might type it."""
        aliases = self._aliases[slot.key].get(value, ())
        return self._rng.choice(aliases) if aliases and self._rng.random() < 0.4 else value

    def other_value(self, slot: Column, *taken: str) -> str | None:
        values = [value for value in self._catalog.values(slot.key) if value not in taken]
        return self._rng.choice(values) if values else None

    def indifferent(self, slot: Column) -> Said:
        book, noun = self._book, lambda: self._book.noun(slot)
        own = [book.has(slot, form) and self._rng.random() < 0.4 for form in ("any_phrase", "any")]
        answer = (
            book.about(slot, "any_answer")
            if book.has(slot, "any_answer") and own[1]
            else book.apart_from_columns("any_asked")
        )
        return Said(
            slot,
            {slot.key: "any"},
            phrase=book.about(slot, "any_phrase") if own[0] else book.say("any_phrase", noun=noun),
            sentence=book.about(slot, "any") if own[1] else book.say("any_named", noun=noun),
            answer=answer,
        )

    def unmeetable(self, slot: Column, asked: str) -> Said | None:
        """A value that the table lacks, or one that cannot be."""
        book = self._book
        if slot.kind in ("date", "time"):
            return self._forms(slot, Entity(slot.tag, INVALID), book.about(slot, "impossible"))
        if slot.kind == "people":
            size = self._rng.choice(["0", "1000", "2.5"])
            return self._forms(slot, Entity(slot.tag, size), size) if asked == slot.key else None
        if slot.kind != "category" or slot.bands:
            return None
        if self._lacking[slot.key] and self._rng.random() < 0.55:
            return self._category(slot, self._rng.choice(self._lacking[slot.key]))
        strange = self._rng.random() < 0.6 or not book.has(slot, "unknown_adjective")
        word = book.strange_word().title() if strange else book.unknown_word()
        said = Said(slot, {slot.key: "unknown"}, sentence=book.about(slot, "unknown", value=word))
        if book.has(slot, "unknown_phrase") and (strange or book.has(slot, "unknown_adjective")):
            said.phrase = book.about(slot, "unknown_phrase", value=word)
        if book.has(slot, "unknown_adjective") and strange and self._rng.random() < 0.5:
            said.adjective = word
        return said

    def narrowed(self, slot: Column, row: Row) -> Said | None:
        """A value of the table beside one that it lacks, as in "north London" or "vegan Thai"."""
        if slot.bands or not self._lacking.get(slot.key) or slot.key not in row.cells:
            return None
        value, other = row.cells[slot.key], self._rng.choice(self._lacking[slot.key])
        text = self._book.say("narrowed", value=self.surface(slot, value), other=other)
        return self._forms(slot, Entity(slot.tag, value), text)

    def _forms(self, slot: Column, entity: Entity, value: str) -> Said:
        forms = ("adjective", "phrase", "fragment", "sentence")
        made = {
            form: self._book.about(slot, form, value=value) for form in forms if self._book.has(slot, form)
        }
        # "at" + "at 7" and "on" + "in a week" are one preposition too many.
        tidy = {
            form: re.sub(r"\b(?:at|on|for|by|about|around) (?=(?:at|in) \w)", "", text)
            for form, text in made.items()
        }
        return Said(slot, {slot.key: entity}, value, **(tidy if slot.kind in ("date", "time") else made))

    def _category(self, slot: Column, value: str) -> Said:
        return self._forms(slot, Entity(slot.tag, value), self.surface(slot, value))

    def _flag(self, slot: Column, value: str) -> Said:
        about = self._book.about
        phrase = about(slot, "phrase" if value == "yes" and slot.says else value)
        adjective = self._book.noun(slot) if value == "yes" and self._rng.random() < 0.3 else ""
        sentence, answer = about(slot, f"{value}_fragment"), about(slot, f"{value}_answer")
        return Said(slot, {slot.key: value}, "", adjective, phrase, "", sentence, answer)

    def _number(self, slot: Column, value: str, asked: str) -> Said:
        book, rng = self._book, self._rng
        match = "same"
        if slot.key in book.domain.search:
            match = rng.choice(["same", "same", slot.match, slot.match, "at_most", "at_least", "equal"])
        sign = next((sign for sign, meaning in SIGNS.items() if meaning == match), "")
        changes: Changes = {slot.key: Entity(slot.tag, sign + value)}
        number = self._spelt(value)
        priced = book.about(slot, "value", n=number) if slot.match == "at_most" else number
        amount = book.about(slot, match, value=priced, unit="")
        counted = book.about(slot, match, value=number, unit=book.noun(slot))
        forms = {
            form: book.about(slot, form, amount=amount, counted=counted, value=number)
            for form in ("phrase", "fragment", "answer")
        }
        asked_slot = book.domain.slots.get(asked)
        free = asked_slot is None or asked_slot.kind != "number"
        if slot is self._main_number and match != "same" and free and rng.random() < 0.6:
            forms["phrase"] = forms["fragment"] = book.about(slot, "nounless", amount=amount)
        return Said(slot, changes, adjective=counted if rng.random() < 0.3 else "", **forms)

    def _people(self, slot: Column, most: int, asked: str) -> Said:
        book, rng = self._book, self._rng
        if rng.random() < 0.15:
            group = book.about(slot, "group", few=lambda: self._spelt(str(rng.randint(2, 4))))
            size = (find_parties(tokenize(group)) or find_numbers(tokenize(group)))[0].value
            forms = {
                f: book.about(slot, f"group_{f}", value=group) for f in ("phrase", "fragment", "sentence")
            }
            return Said(slot, {slot.key: Entity(slot.tag, number_text(size))}, **forms)
        size = rng.randint(1, max(1, min(most, rng.choice([4, 8, 20]))))
        value = self._spelt(str(size))
        said = self._forms(slot, Entity(slot.tag, str(size)), value)
        said.answer = book.about(slot, "answer", value=value)
        if size == 1 and rng.random() < 0.5:
            said.phrase, said.answer = book.about(slot, "one"), book.about(slot, "one_answer")
        asked_slot = book.domain.slots.get(asked)
        if asked_slot and asked_slot.kind in ("time", "date", "number"):  # a bare number would answer that
            said.value, said.phrase = "", book.about(slot, "explicit", value=value)
            said.fragment = said.phrase
        return said

    def bare_hour(self, slot: Column) -> Said:
        """A time that only the question before it makes one."""
        hour = self._book.about(slot, "hour")
        entity = Entity("NUM", number_text(find_numbers(tokenize(hour))[0].value))
        return Said(slot, {slot.key: entity}, answer=self._book.about(slot, "answer", value=hour))

    def _moment(self, slot: Column) -> Said:
        book = self._book
        text = book.about(slot, "value")
        if slot.kind == "date":
            return self._forms(slot, Entity(slot.tag, str(find_dates(tokenize(text), TODAY)[0].value)), text)
        return self._forms(slot, Entity(slot.tag, f"{find_times(tokenize(text))[0].value:%H:%M}"), text)

    def _spelt(self, number: str) -> str:
        names = self._book.say("number_names").split()
        small = number.isdecimal() and 1 < int(number) < len(names)  # "one" is mostly a pronoun
        return names[int(number)] if small and self._rng.random() < 0.4 else number


def _aliases(slot: Column, catalog: Catalog) -> dict[str, list[str]]:
    """Each value's names: its own, and the synonyms that are not other values of the table."""
    in_table = {fold(value): value for value in catalog.values(slot.key)}
    aliases = {value: [value] for value in in_table.values()}
    for group in slot.synonyms:
        if value := next((in_table[word] for word in map(fold, group) if word in in_table), None):
            aliases[value] += [word for word in group if fold(word) not in in_table and word[0].isalpha()]
    return aliases
