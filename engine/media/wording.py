"""Goals, prices and lists in words, from the phrases in kb/domains/hotel/."""

from collections.abc import Iterable, Sequence
from datetime import date

from dqchat.engine.language.dates import spell_date
from dqchat.engine.media.frames import Value
from dqchat.engine.media.goal import stay_of
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml
from dqchat.kb.hotels import FACILITIES

LANGUAGES = ("en", "fr")
STAY_SLOTS = ("arrival", "departure", "nights")
PARTY_SLOTS = ("guests", "adults", "children", "rooms")


class Wording:
    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(f"there is no language {language!r}; choose {' or '.join(LANGUAGES)}")
        self.language = language
        self._texts = read_toml(SHIPPED / "domains" / "hotel" / f"replies_{language}.toml")
        self.examples: tuple[str, ...] = tuple(self._texts["examples"])

    def __call__(self, key: str, **fields: object) -> str:
        """The text "section.name", filled in. A `value` of 1 takes the singular, where there is one."""
        section, name = key.split(".")
        texts = self._texts[section]
        singular = texts.get(f"{name}_one") if fields.get("value") in (1, "1") else None
        text: str = (singular or texts[name]).format(**fields)
        for apart, joined in self._texts["contractions"].items():
            text = text.replace(apart, joined)
        return text

    def listing(self, items: Sequence[str]) -> str:
        return self("grammar.and").join(filter(None, (", ".join(items[:-1]), *items[-1:])))

    def names(self, slots: Iterable[str]) -> str:
        return self.listing([self(f"names.{slot}") for slot in slots])

    def number(self, value: float) -> str:
        return f"{value:g}".replace(".", self("grammar.decimal"))

    def money(self, amount: Value | float) -> str:
        digits = f"{float(amount):.2f}".removesuffix(".00").replace(".", self("grammar.decimal"))
        return self("grammar.money", amount=digits)

    def day(self, day: date) -> str:
        return spell_date(day, self.language)

    def goal(self, pairs: Iterable[tuple[str, Value]]) -> str:
        """Words that can follow "a hotel", with dates in full."""
        said = dict(pairs)
        parts = [self(f"phrase.{slot}", value=said[slot]) for slot in ("hotel", "city") if slot in said]
        bounds = {slot: self.money(said[slot]) for slot in ("price_min", "price_max") if slot in said}
        if len(bounds) == 2:
            parts.append(self("phrase.price_range", low=bounds["price_min"], high=bounds["price_max"]))
        else:
            parts += [self(f"phrase.{slot}", value=price) for slot, price in bounds.items()]
        if "stars" in said:
            parts.append(self("phrase.stars", value=said["stars"]))
        if wanted := [facility for facility in FACILITIES if facility in said]:
            parts.append(self("phrase.facilities", value=self.names(wanted)))
        return ", ".join(filter(None, (*parts, self.terms(said.items()))))

    def terms(self, pairs: Iterable[tuple[str, Value]]) -> str:
        """The stay and the party."""
        said = dict(pairs)
        arrival, departure = stay_of(*map(said.get, STAY_SLOTS))
        if arrival and departure and departure > arrival:
            days = {"arrival": self.day(arrival), "departure": self.day(departure)}
            parts = [self("phrase.stay", value=(departure - arrival).days, **days)]
        else:
            ends = (("arrival", arrival), ("departure", departure))
            parts = [self(f"phrase.{end}", value=self.day(day)) for end, day in ends if day]
            parts += [self("phrase.nights", value=said["nights"])] if "nights" in said else []
        parts += [self(f"phrase.{slot}", value=said[slot]) for slot in PARTY_SLOTS if slot in said]
        return ", ".join(parts)
