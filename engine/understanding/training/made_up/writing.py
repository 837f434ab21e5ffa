"""How a made-up turn gets typed: its figures, spacing, case and slips, with labelled words kept track of."""

import random
import re

from dqchat.engine.understanding.training.made_up.phrasebook import Phrasebook

TYPO = 0.12  # the chance that a turn has one
# Labelled words travel between two private-use characters, of which the first gives the label's number.
_OPEN, _CLOSE = 0xE000, "\uf000"
_MARK = re.compile("[\ue000-\uf000]")
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"


def mark(text: str, number: int) -> str:
    return f"{chr(_OPEN + number)}{text.strip()}{_CLOSE}"


def take_marks(marked: str) -> tuple[str, dict[int, tuple[int, int]]]:
    """The plain text, and where in it each numbered piece lies."""
    spans: dict[int, tuple[int, int]] = {}
    number = start = 0
    for before, found in enumerate(_MARK.finditer(marked)):
        if found[0] == _CLOSE:
            spans[number] = start, found.start() - before
        else:
            number, start = ord(found[0]) - _OPEN, found.start() - before
    return _MARK.sub("", marked), spans


def write_number(number: float, book: Phrasebook, rng: random.Random) -> str:
    forms = [f"{number:.10g}"] * 2
    if isinstance(number, int) and number < len(book.numerals):
        forms.append(book.numerals[number])
    elif number >= 1000 and number % 100 == 0 and number != 2000:
        forms += [f"{number:,}", f"{number / 1000:g}k"]
    form = rng.choice(forms)
    return form.replace(",", " ").replace(".", ",") if book.lang == "fr" else form


def type_out(text: str, book: Phrasebook, rng: random.Random) -> str:
    text = re.sub(r" (?=[,.!?;])", "", " ".join(text.split()))
    text = re.sub(r"([,.!?;])[,.;]+(?<!\.\.)", r"\1", text).lstrip(",.; ").rstrip(",;- ")
    for old, new, chance in book.spelling:
        if rng.random() < chance:
            text = old.sub(new, text)
    if rng.random() < TYPO and (words := list(_LONG_WORD.finditer(text))):
        word = rng.choice(words)
        text = text[: word.start()] + _slip(word[0], rng) + text[word.end() :]
    style = rng.random()
    if style < 0.4:
        return text.lower()
    return text if style < 0.6 else re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    neighbour = _KEYS[_KEYS.find(letter) - 1].strip()
    return before + rng.choice((after, letter * 2 + after, neighbour + after, after[0] + letter + after[1:]))
