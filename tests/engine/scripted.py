"""A reader of a small notation, for testing what an agent does with a reading."""

import re
from contextlib import suppress

from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.query import Constraint

_MENTION = re.compile(r"(?:(?P<role>\w+):)?(?P<key>\w*)(?:(?P<sign>[=<>!])(?P<value>.+))?")


class Scripted:
    """Reads "yes city=Nice price<90 fuel!diesel asked:pool row:=2 highest:stars @0.6 / no @0.4"."""

    def read(self, text, catalog, context):
        self.context = context
        return [reading_of(part) for part in text.split(" / ")]


def reading_of(text):
    text, _, probability = text.partition(" @")
    words = list(re.finditer(r"\S+", text))
    acts = frozenset(Act(word[0]) for word in words if word[0].replace("_", "").isalpha())
    mentions = tuple(_mention(word) for word in words if word[0] not in acts)
    return Reading(acts, mentions, float(probability or 1))


def _mention(word):
    role, key, sign, text = _MENTION.fullmatch(word[0]).groups()
    values = tuple(map(_value, text.split(","))) if text else ()
    if role == "row":
        return Mention(*word.span(), Role.ROW, row=values[0])
    if role in ("lowest", "highest"):
        return Mention(*word.span(), Role.SORT, key, descending=role == "highest")
    parts = {"=": {"any_of": values}, "!": {"none_of": values}, None: {}}
    parts |= {"<": {"high": values[0]}, ">": {"low": values[0]}} if values else {}
    return Mention(*word.span(), Role(role or "wish"), key, Constraint(**parts[sign]))


def _value(text):
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text, text.replace("_", " "))
