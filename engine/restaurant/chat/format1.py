"""What was stored in format 1: networks with the whole state in each memory, and their wording."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from dqchat.engine.restaurant.chat.memory import HELD, RESULTS, START, Memory, Setting
from dqchat.engine.restaurant.chat.notes import spelled
from dqchat.engine.restaurant.chat.replies import FIELD, named_replies
from dqchat.engine.restaurant.chat.state import FIND, DialogState, Move
from dqchat.engine.restaurant.entities import Entity, LookupTable, Pieces, placeholder
from dqchat.engine.restaurant.episodes import NOTE, Choice, Decision
from dqchat.engine.restaurant.trace import Source
from dqchat.engine.understanding.reading import Mention, Reading, Role

_GOING_BACK = ("api_previous", "api_first")
_RENAMED = dict.fromkeys(("lacks", "unknown", "still_lacks", "still_unknown"), "lacks")
_RENAMED |= {"cannot_cancel": "cancel", "invalid": "invalid"}


def new_memory(setting: Setting, new_table: Callable[[], LookupTable] = LookupTable) -> Memory:
    """The kind of memory that a network was trained on, which its templates tell."""
    return (Format1Memory if NOTE in setting.templates else Memory)(setting, new_table)


def recognize_format1(text: str, memory: Memory) -> Move | None:
    """The move that was worded so."""
    setting, possible = memory.setting, memory.moves(consenting=True)
    name = next((name for name, pattern in _patterns(setting) if re.fullmatch(pattern, text)), None)
    if name == "offer":
        offers = (move for move in possible if move.name == name)
        return max(offers, key=lambda move: setting.catalog.name(move.row or 0) in text, default=None)
    move = _move(name, memory.state) if name else None
    return None if name in ("confirm", "book") and move not in possible else move


def _patterns(setting: Setting) -> Iterator[tuple[str, str]]:
    """Each template's name, with a regular expression for its text."""
    stored = named_replies()

    def pattern(text: str, **fields: str) -> str:
        parts = FIELD.split(text)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = (re.escape(fields[field]) if field in fields else ".+" for field in parts[1::2])
        return "".join(parts)

    yield from zip(_GOING_BACK, _GOING_BACK, strict=True)
    for name, stock in stored["replies"].items():
        text = setting.domain.replies.get(name, stock)
        if "{label}" not in stock and "{ask}" not in stock:
            yield name, pattern(text)
            continue
        for key, column in setting.columns.items():
            question = stored["questions"].get(column.match if column.kind == "number" else column.kind, "?")
            ask = column.ask or question.format(label=column.label)
            yield f"{re.sub('^tell_.*', 'tell', name)}:{key}", pattern(text, label=column.label, ask=ask)


def _move(name: str, state: DialogState) -> Move:
    """Today's move for one of format 1."""
    move, rows = Move(name), state.offers.rows
    if name in _GOING_BACK and rows:
        place = rows.index(state.offer) if state.offer in rows else len(rows)
        earlier = rows[0 if name == "api_first" else max(0, place - 1)]
        return Move(FIND, state.heard.rows[0] if state.heard.rows else earlier)
    if name == "cannot_cancel" and not state.heard.cancels:
        return Move("help")
    return Move(f"ask:{move.key}") if move.kind == "unsure" else Move(_RENAMED.get(move.kind, name))


class Format1Memory(Memory):
    """The reader's constraints stand in for the network's notes. The rest it decides as it always did."""

    def hear(self, text: str, readings: Sequence[Reading], today: date) -> None:
        super().hear(text, readings, today)
        heard = self.state.heard
        self._done: Pieces = ()
        if heard.changed or heard.voided or any(fault.mention.column for fault in heard.faults):
            self._remember(NOTE, "")

    def decision(self, *, guided: bool = True) -> Decision:
        decision = super().decision()
        return decision._replace(at_hand=decision.at_hand.union(["earlier"] * bool(self.state.offers.rows)))

    def move_of(self, choice: Choice, state: DialogState, table: LookupTable) -> Move:
        if choice.template.name == NOTE:  # only a batch of decisions may come up with one
            return Move(NOTE)
        move = super().move_of(choice, state, table)
        return move if move.row is not None else _move(move.name, state)

    def choice_of(self, move: Move) -> Choice | None:
        plain = (Choice(template) for template in self.setting.templates.values() if not template.holes)
        return super().choice_of(move) or next(
            (c for c in plain if _move(c.template.name, self.state) == move), None
        )

    def _step(self, move: Move, before: DialogState, said: str, page: Sequence[int] | None) -> None:
        choice = self.choice_of(move)
        self._remember(choice.template.name if choice else move.name, said)
        if page is not None:
            self._add_results(page)
            self._add(self._with_state((*self._done, RESULTS)), Source("agent"))

    def _remember(self, name: str, said: str) -> None:
        self._done += (f"<{name}>",)
        self._add(self._with_state(self._done), Source("agent", said))

    def _mention(self, mention: Mention, said: str, before: DialogState) -> Iterator[str | Entity]:
        column = self.setting.columns.get(mention.column)
        if mention.role == Role.ROW:
            yield from super()._mention(mention, said, before)
        elif column and mention.constraint and placeholder(column.tag, 1) in self.setting.words:
            yield Entity(column.tag, spelled(mention.constraint))
            yield from ["<absent>"] * (mention.role == Role.LACKING)
            yield from [HELD] * (mention.constraint == before.wishes.get(column.key))
        elif mention.role == Role.ASKED and column and column.key not in self.setting.domain.phrases:
            yield f"<noun:{column.key}>"
        else:
            yield from self.setting.plain(said)

    def _marks(self) -> Iterator[str | Entity]:
        return iter(())

    def _is_full(self) -> bool:
        return bool(self.query) and (len(self.sources) > 14 or any(s.kind == "result" for s in self.sources))

    def _carried_over(self) -> Iterator[Pieces]:
        yield self._with_state(self._done if self.query else (START,))

    def _with_state(self, words: Pieces) -> Pieces:
        state, domain = self.state, self.setting.domain
        faults = {
            fault.mention.column for fault in state.heard.faults if Move("invalid") not in state.heard.done
        }
        held: list[str | Entity] = []
        marks = []
        for key, slot in domain.slots.items():
            if wish := state.wishes.get(key):
                held += [Entity(slot.tag, spelled(wish))] * bool(slot.tag)
            else:
                marks.append(f"{key}:{'lacking' if key in faults else 'open' if wish is None else 'any'}")
        held += [] if state.offer is None else [self._name(state.offer)]
        marks += [f"stage:{state.stage}", *[f"asked:{state.asked}"] * bool(state.asked)]
        return (*words, *held, *marks, *["offer:named"] * state.named)
