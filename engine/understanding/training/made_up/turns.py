"""One labelled turn: a pattern whose blanks are filled, as docs/training-sentences.md describes."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dqchat.engine.understanding.reading import Act, Context, Prompt
from dqchat.engine.understanding.relations import Relation
from dqchat.engine.understanding.training.examples import Example, Label
from dqchat.engine.understanding.training.made_up.phrasebook import BLANK, Phrasebook
from dqchat.engine.understanding.training.made_up.tables import TODAY, MadeUpColumn, MadeUpTable, draw_cell
from dqchat.engine.understanding.training.made_up.writing import (
    mark,
    take_marks,
    type_out,
    write_number,
)
from dqchat.kb.query import Constraint, Value

PROMPTS: dict[Prompt, int] = {"open": 27, "question": 22, "offer": 35, "confirm": 12, "booked": 4}
BASIC_PROMPTS = (43, 13, 25, 17, 2)  # in the same order
SHARES_HELD = {"open": 0.03, "question": 0.25, "offer": 0.35, "confirm": 0.5, "booked": 0.5}  # of the slots
TABLE_TRIES = 12  # for a turn, since some need a stay or a timetable
TRIES = 4  # of a blank, before the pattern around it is given up
BEYOND_THE_TABLE = 0.12  # the chance that a sum of money is well above any that the table has
OTHER_WORDS = 0.55  # the chance that a value with other words for it is said in one of those

_RULE = re.compile(r"(?:(\w+) )?(?:(\w+)\.)?(\w+)")
_WORDS = re.compile(r"(\w*)(?: (\w+))?([:=])([^→]+)(?:→(.+))?")
_SHIFTS = {Relation.MORE, Relation.LESS}
_WISHES = {Relation.IS, Relation.EITHER, Relation.NOT, Relation.AT_LEAST, Relation.AT_MOST, Relation.ABOUT}


class _UnfitError(Exception):
    """The table has no column, or the column no wording, for a blank."""


class _Scope(NamedTuple):
    column: MadeUpColumn | None = None
    relation: Relation = Relation.IS


def _can_say(column: MadeUpColumn, rule: str) -> bool:
    drawn = {
        "n": column.rules.get("kind") in ("number", "people"),
        "value": column.listed,
        "missing": column.missing,
    }
    return bool(drawn.get(rule, rule in column.rules))


def make_turn(
    tables: Sequence[MadeUpTable], book: Phrasebook, rng: random.Random, basics: bool = False
) -> Example:
    while True:
        (prompt,) = rng.choices(list(PROMPTS), BASIC_PROMPTS if basics else list(PROMPTS.values()))
        pattern = book.grammar.say(f"basic_{prompt}" if basics else prompt, rng)
        for table in rng.sample(tables, TABLE_TRIES):
            asked = rng.choice([column for column in table.columns if "slot" in column.tags])
            try:
                return _Turn(table, book, rng, prompt, asked).write(pattern)
            except _UnfitError:
                continue


@dataclass(slots=True)
class _Turn:
    table: MadeUpTable
    book: Phrasebook
    rng: random.Random
    prompt: Prompt
    asked: MadeUpColumn  # if the prompt is a question
    # What the blanks have yielded: labels, acts as "@yes" or "?yes", and columns with the tag that chose them
    notes: list[Label | str | tuple[str, MadeUpColumn]] = field(default_factory=list)

    def write(self, pattern: str) -> Example:
        text, spans = take_marks(type_out(self._fill(pattern, _Scope()), self.book, self.rng))
        if not text:
            raise _UnfitError
        labels = tuple(
            replace(note, start=spans[i][0], end=spans[i][1])
            for i, note in enumerate(self.notes)
            if isinstance(note, Label)
        )
        acts, unknown = (
            frozenset(Act(note[1:]) for note in self.notes if isinstance(note, str) and note[0] == sign)
            for sign in "@?"
        )
        if any(label.relation in _WISHES for label in labels):
            unknown |= {Act.START}
        return Example(text, self.table.catalog, self._context(labels), acts, labels, unknown - acts)

    def _fill(self, text: str, scope: _Scope) -> str:
        return BLANK.sub(lambda blank: self._retry(lambda: self._blank(blank[1], scope)), text)

    def _retry(self, draw: Callable[[], str]) -> str:
        known = len(self.notes)
        for _ in range(TRIES):
            try:
                return draw()
            except _UnfitError as error:
                del self.notes[known:]
                if error.args:  # nothing was left to chance
                    break
        raise _UnfitError

    def _blank(self, blank: str, scope: _Scope) -> str:
        if blank[0] == "!":
            self.asked = self._choose(blank[1:], "kind")
            return ""
        if blank[0] in "@?":
            self.notes.append(blank)
            return ""
        if words := _WORDS.fullmatch(blank):
            relation, tag, sign, pattern, value = words.groups()
            text = self.book.grammar.expand(pattern, self.rng)
            if "{" in text:
                raise _UnfitError
            column = self._choose(tag, "kind") if tag else scope.column
            if value and column and value not in column.listed:
                raise _UnfitError(value)
            scope = _Scope(column, Relation(relation or scope.relation))
            return self._label(text, scope, value or text if sign == "=" else None)
        if not (parts := _RULE.fullmatch(blank)):
            raise ValueError(f"{{{blank}}} is not a blank")
        relation, tag, rule = parts.groups()
        column = self._choose(tag, rule) if tag else scope.column
        scope = _Scope(column, Relation(relation or (Relation.IS if tag else scope.relation)))
        known = len(self.notes)
        text = self._say(rule, scope)
        if relation and not any(isinstance(note, Label) for note in self.notes[known:]):
            return self._label(text, scope, None)
        return text

    def _choose(self, tag: str, rule: str) -> MadeUpColumn:
        """The column of this name, or else one with this tag that the turn has not yet spoken of."""
        used = [note[1] for note in self.notes if isinstance(note, tuple)]
        wanted = {"held": "some"}.get(tag, tag)
        columns = [c for c in self.table.columns if wanted in c.tags and _can_say(c, rule) and c not in used]
        if tag == "asked":
            columns = [self.asked]
        elif named := [column for column in self.table.columns if column.name == tag]:
            columns = named
        if not columns:
            raise _UnfitError(tag)
        (column,) = self.rng.choices(columns, [column.weight for column in columns])
        self.notes.append((tag, column))
        return column

    def _say(self, rule: str, scope: _Scope) -> str:
        column = scope.column
        if column and rule in ("value", "missing", "n"):
            return self._value(rule, column, scope)
        own = column.rules if column else {}
        patterns = own.get(f"{scope.relation}_{rule}") or own.get(rule) or self.table.rules.get(rule)
        if not patterns:
            raise _UnfitError(rule)
        return self._fill(self.book.grammar.expand(self.rng.choice(patterns.splitlines()), self.rng), scope)

    def _value(self, rule: str, column: MadeUpColumn, scope: _Scope) -> str:
        said = [note.value for note in self.notes if isinstance(note, Label) and note.column == column.key]
        if not _can_say(column, rule):
            raise _UnfitError(rule)
        if rule == "n":
            number = draw_cell(column.rules, self.rng)
            earlier = [value for value in said if isinstance(value, int | float)]
            assert isinstance(number, int | float)
            if "money" in column.tags and self.rng.random() < BEYOND_THE_TABLE:
                number *= self.rng.choice((2, 5, 10))
            if number in earlier or (scope.relation is Relation.AT_MOST and number < max(earlier, default=0)):
                raise _UnfitError
            return self._label(write_number(number, self.book, self.rng), scope, number)
        choices = [v for v in (column.missing if rule == "missing" else column.listed) if v not in said]
        if not choices:
            raise _UnfitError(rule)
        value = self.rng.choice(choices)
        if rule == "missing":
            return self._label(value, scope, None)
        # "No budget" speaks of the column, though "budget" is also a word for one of its values.
        nouns = column.rules.get("noun", "").split("|") if scope.relation is Relation.NOT else []
        others = [other for other in column.listed[value] if other not in nouns]
        meant = None if scope.relation is Relation.ANY else value  # "it need not be red" is of the column
        # A level such as "cheap" has its English name in every language.
        foreign = column.rules["kind"] == "number" and self.book.lang != "en"
        text = self.rng.choice(others) if others and (foreign or self.rng.random() < OTHER_WORDS) else value
        return self._label(text.lower() if self.rng.random() < 0.4 else text, scope, meant)

    def _label(self, text: str, scope: _Scope, value: Value | None) -> str:
        self.notes.append(Label(0, 0, scope.column.key if scope.column else "", scope.relation, value))
        return mark(text, len(self.notes) - 1)

    def _context(self, labels: Sequence[Label]) -> Context:
        rng, prompt = self.rng, self.prompt
        held = {
            column.key: self._held(column, labels)
            for column in self.table.columns
            if "some" in column.tags and rng.random() < self._chance_held(column, labels)
        }
        asked: tuple[str, ...] = (self.asked.key,) if prompt == "question" else ()
        if prompt == "confirm":
            is_single = ("asked", self.asked) in self.notes
            asked = (self.asked.key,) if is_single else tuple(held)[: rng.choice((1, len(held)))]
        offered: tuple[int, ...] = ()
        if prompt in ("offer", "confirm", "booked"):
            offered = tuple(rng.sample(range(len(self.table.catalog)), rng.choice((1, 2, 3, 5))))
        return Context(TODAY, self.book.lang, prompt, asked, held, offered, offered[-1] if offered else None)

    def _chance_held(self, column: MadeUpColumn, labels: Sequence[Label]) -> float:
        """What a turn changes or gives up was wished for. "No pool" is a new wish only where it was not."""
        relations = {label.relation for label in labels if label.column == column.key}
        is_ruled_out = Relation.NOT in relations and column.rules["kind"] == "flag"
        if is_ruled_out or (self.prompt == "question" and column is self.asked):
            return 0
        if self.prompt == "question" and (column.name, self.asked.name) == ("arrival", "departure"):
            return 0.9
        if {("held", column), ("asked", column)} & {n for n in self.notes if isinstance(n, tuple)}:
            return 1
        if relations & {Relation.ANY, Relation.REOPEN} or ("detail" in column.tags and relations & _SHIFTS):
            return 0.85
        return SHARES_HELD[self.prompt] * ("slot" in column.tags) / (2 if relations & _WISHES else 1)

    def _held(self, column: MadeUpColumn, labels: Sequence[Label]) -> Constraint:
        """What was wished for before: most likely the value that this turn takes back."""
        old = (Relation.NOT, Relation.ASIDE)
        values = [x.value for x in labels if x.column == column.key and x.relation in old and x.value]
        if column.rules["kind"] in ("category", "list"):
            return Constraint.of(self.rng.choice(values or list(column.listed)))
        figures = [int(value) for value in values if str(value).isdecimal() and _can_say(column, "n")]
        value = figures[0] if figures else column.rules["kind"] == "flag" or draw_cell(column.rules, self.rng)
        bounds = {"at_most": Constraint(high=value), "at_least": Constraint(low=value)}
        return bounds.get(column.rules.get("match", ""), Constraint.of(value))
