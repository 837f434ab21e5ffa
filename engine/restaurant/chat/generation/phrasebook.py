"""A domain's phrase patterns, on top of the general ones."""

import random
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from dqchat.engine.language.patterns import Grammar
from dqchat.engine.language.tokens import split_words
from dqchat.kb.domain import Column, Domain
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml

Blank = str | Callable[[], str]
OWN_SHARE = 0.8  # how often a slot's own rule is used, where its kind has one too
_BLANK = re.compile(r"\{([^{}]+)\}")
# The network sees all unknown words alike, so a few stand for the rest.
_UNKNOWN_WORDS = ("wobble", "lantern", "gravel", "sundial", "velvet", "thimble", "puddle", "drizzle")


class Phrasebook:
    def __init__(self, domain: Domain, rng: random.Random) -> None:
        self.domain = domain
        self.rng = rng
        rules: dict[str, list[str]] = {}
        own = {key: {"phrase": slot.says} for key, slot in domain.slots.items() if slot.says}
        for source in (read_toml(SHIPPED / "language" / "en" / "phrases.toml"), domain.phrases, own):
            for name, patterns in _flattened(source):
                rules[name] = rules.get(name, []) + patterns
        self._grammar = Grammar(rules)
        self._labels = {
            noun for column in (domain.slots | domain.facts).values() for noun in self.nouns(column)
        }
        self._common: dict[str, Blank] = {
            **{key: partial(rng.choice, slot.others) for key, slot in domain.search.items() if slot.others},
            "thing": domain.thing,
            "word": self.unknown_word,
            "strange": self.unknown_word,
        }
        named = split_words(" ".join(f"{noun} {noun}s" for noun in [domain.thing, *self._labels]))
        self.words = sorted(
            word for word in self._grammar.words().union(named) if word.isalpha() or len(word) == 1
        )

    def __contains__(self, rule: str) -> bool:
        return rule in self._grammar

    def say(self, rule: str, **blanks: Blank) -> str:
        def fill(blank: re.Match[str]) -> str:
            filler = blanks.get(blank[1], self._common.get(blank[1]))
            if filler is None:
                raise InputError(f"a pattern of the rule {rule!r} cannot use {blank[0]}")
            return filler if isinstance(filler, str) else filler()

        return " ".join(_BLANK.sub(fill, self._grammar.say(rule, self.rng)).split())

    def apart_from_columns(self, rule: str) -> str:
        """A phrase that happens to name none of this domain's columns, which would change its meaning."""
        for _ in range(10):
            text = self.say(rule)
            if self._labels.isdisjoint(text.split()):
                break
        return text

    def has(self, column: Column, form: str) -> bool:
        return f"{column.key}.{form}" in self or _general(column, form) in self

    def about(self, column: Column, form: str, **blanks: Blank) -> str:
        """A phrase about a column, from its own rule or from that of its kind."""
        own, general = f"{column.key}.{form}", _general(column, form)
        use_own = own in self and (general not in self or self.rng.random() < OWN_SHARE)
        return self.say(own if use_own else general, noun=lambda: self.noun(column), **blanks)

    def nouns(self, column: Column) -> list[str]:
        return [column.label, column.label, column.key.replace("_", " "), *column.nouns]

    def noun(self, column: Column) -> str:
        return self.rng.choice(self.nouns(column))

    def unknown_word(self) -> str:
        """An ordinary word that the network will not know."""
        return self.rng.choice(_UNKNOWN_WORDS)


def _general(column: Column, form: str) -> str:
    return f"kinds.{'category' if column.kind in ('list', 'text') else column.kind}.{form}"


def _flattened(rules: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, value in rules.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
