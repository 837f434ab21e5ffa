"""One language's sentences and grammar, from kb/language/LANG/wording.toml."""

import re
from collections.abc import Iterable
from functools import cache

from dqchat.kb.errors import InputError
from dqchat.kb.files import LANGUAGES, SHIPPED, read_toml


class Language:
    def __init__(self, code: str) -> None:
        if code not in LANGUAGES:
            raise InputError(f"there is no language {code!r}; choose {' or '.join(LANGUAGES)}")
        self.code = code
        self._texts = read_toml(SHIPPED / "language" / code / "wording.toml")
        self.telltales = frozenset(self._texts["telltales"].split())

    def __call__(self, key: str, /, **fields: object) -> str:
        """The text "section.name", filled in. A `value` of 1 takes the singular, where there is one."""
        section, name = key.split(".")
        texts = self._texts[section]
        singular = texts.get(f"{name}_one") if is_one(fields.get("value")) else None
        text = self.contracted((singular or texts[name]).format(**fields))
        return text if section in ("grammar", "cell", "user") else capitalized(text)

    def contracted(self, text: str) -> str:
        for apart, joined in self._texts["contractions"].items():
            text = text.replace(apart, joined)
        return text

    def choose(self, section: str, *names: str) -> str:
        """The key of the first of these texts that the language has."""
        return next(f"{section}.{name}" for name in names if name in self._texts[section])

    def shape(self, label: str) -> str:
        """What a label is like, such as "plural" or "adjective"."""
        shapes = self._texts["shapes"].items()
        return next((shape for shape, pattern in shapes if re.search(pattern, label.lower())), "noun")

    def inflect(self, form: str, words: str) -> str:
        for pattern, replacement in self._texts["inflections"][form]:
            inflected, found = re.subn(pattern, replacement, words, count=1)
            if found:
                return inflected
        return words

    def unit(self, unit: str, amount: object = 1) -> str:
        """A unit is a word, which is translated and counted, or a symbol such as "km"."""
        word: str = self._texts["units"].get(unit, unit)
        is_word = unit in self._texts["units"] or (unit.isalpha() and unit.islower() and len(unit) > 3)
        return self.inflect("singular" if amount == 1 else "plural", word) if is_word else unit

    def number(self, value: float, *, grouped: bool = False, places: int | None = None) -> str:
        digits = format(value, ("," if grouped else "") + (".12g" if places is None else f".{places}f"))
        marks = {",": self("grammar.thousands"), ".": self("grammar.decimal")}
        return digits.translate(str.maketrans(marks))

    def listing(self, items: Iterable[str], link: str = "and") -> str:
        *most, last = [*items] or [""]
        return self(f"grammar.{link}").join(filter(None, (", ".join(most), last)))


@cache
def load_language(code: str) -> Language:
    return Language(code)


def language_of(text: str, usual: str) -> str:
    """The language that a turn is plainly in, or else the usual one."""
    words = set(re.findall(r"\w+", text.lower()))
    counts = {code: len(words & load_language(code).telltales) for code in LANGUAGES}
    return next((code for code in LANGUAGES if counts[code] >= 2 + 2 * counts[usual]), usual)


def is_one(value: object) -> bool:
    """Whether a count, or a bound such as "up to 1", takes the singular."""
    return str(value).split()[-1:] == ["1"] and not re.search(r"\d.* 1$", str(value))


def capitalized(text: str) -> str:
    """With a capital, unless it starts with a name such as "iPhone"."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
