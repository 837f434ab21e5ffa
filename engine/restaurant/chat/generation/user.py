"""The simulated user who talks in generated dialogs: which move comes when, and how it is worded."""

import re
from collections.abc import Callable, Mapping

from dqchat.engine.restaurant.chat.generation.wishes import Wishes
from dqchat.engine.restaurant.chat.state import DialogState
from dqchat.engine.understanding.reading import Act, Reading, Role
from dqchat.kb.domain import Column
from dqchat.kb.query import Constraint

# How likely each move is at any point,
# fmt: off
ANY_TIME = {
    "one_wish": 3, "change": 4, "request": 2, "relax": 1.5, "reopen": 1, "restate": 1.5, "facts": 2,
    "choices": 1.5, "by_name": 1.5, "off_topic": 1.5, "extra_wish": 1, "ramble": 2, "gibberish": 1,
    "help": 0.6, "hello": 0.5, "thanks": 1, "again": 1, "start_over": 0.6, "cancel": 0.5, "bye": 0.7,
    "yes": 1, "no": 1, "reject": 0.7, "accept": 0.5, "count": 1.2, "list": 1.2, "compare": 0.5, "sort": 1.5,
    "go_back": 1, "hedge": 0.5, "stray_number": 0.7, "any_rest": 0.5, "any_asked": 0.5, "tell_more": 0.3,
    "no_such_fact": 0.5, "vague_request": 0.6, "recall": 1,
}
# and how much likelier after what the agent said last.
WHEN: dict[str, dict[str, float]] = {
    "opening": {"request": 85, "hello": 8, "vague_request": 6, "one_wish": 8, "by_name": 3},
    "question": {"answer": 90, "any_asked": 25, "any_rest": 4, "choices": 2},
    "offer": {
        "yes": 22, "accept": 22, "no": 6, "reject": 16, "facts": 14, "no_such_fact": 3, "change": 8,
        "go_back": 5, "thanks": 1, "bye": 2, "hedge": 2, "list": 2, "compare": 2, "tell_more": 2, "sort": 2,
    },
    "stuck": {"relax": 25, "change": 30, "request": 10, "accept": 6, "go_back": 5, "no": 4, "yes": 15},
    "confirm": {
        "yes": 25, "correct": 15, "accept": 12, "no": 5, "wrong": 5, "change": 20, "facts": 3, "reopen": 3,
        "hedge": 4, "restate": 3,
    },
    "change": {"change": 50, "reopen": 15, "one_wish": 15, "correct": 8, "reject": 5, "no": 2},
    "booked": {"bye": 40, "thanks": 15, "facts": 10, "no": 10, "change": 15, "cancel": 8, "request": 4,
        "vague_request": 3},
}
# The moves that are a rule of the same name, and the acts that they do.
PLAIN = {
    "yes": Act.YES, "correct": Act.YES, "no": Act.NO, "wrong": Act.NO, "accept": Act.SELECT, "bye": Act.BYE,
    "reject": Act.ANOTHER, "start_over": Act.RESTART, "cancel": Act.CANCEL, "hello": Act.HELLO,
    "thanks": Act.THANKS, "help": Act.HELP, "again": Act.REPEAT, "vague_request": Act.START,
    "any_asked": Act.ANY, "any_rest": Act.REST_ANY, "count": Act.COUNT, "list": Act.LIST, "hedge": Act.HEDGE,
    "tell_more": Act.DESCRIBE, "no_such_fact": Act.ASK, "off_topic": Act.OUT_OF_SCOPE,
    "extra_wish": Act.UNMET, "ramble": None, "gibberish": None,
}
_SITUATIONS = {
    "offer": "offer", "no_results": "stuck", "no_more": "stuck", "confirm": "confirm",
    "what_to_change": "change", "cancel_it": "confirm", "anything_else": "booked", "goodbye": "booked",
}
# fmt: on
TIDY_STRAYING = 0.3  # of ANY_TIME, for a user who is not messy
_SECOND_MOVES = ("one_wish", "one_wish", "one_wish", "change", "facts", "thanks", "extra_wish", "any_rest")
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


class User(Wishes):
    """Each move gives its marked words and adds its acts, or gives "" where it does not apply."""

    def start(self, *, messy: bool) -> None:
        """Begin a dialog. A messy user strays more, rambles, and piles several moves into one turn."""
        self.goal, self.messy = self.any_row(), messy

    def turn(self, state: DialogState, emphasis: Mapping[str, float]) -> tuple[str, Reading]:
        """The next turn, and what it means. `emphasis` multiplies the weights of some moves."""
        self.state, self.acts, self.asked = state, set[Act](), self.domain.slots.get(state.asked)
        usual = WHEN["question" if self.asked else _SITUATIONS.get(state.asked, "opening")]
        names, straying = list(ANY_TIME | usual), 1 if self.messy else TIDY_STRAYING
        weights = [(straying * ANY_TIME.get(n, 0) + usual.get(n, 0)) * emphasis.get(n, 1) for n in names]
        while not (words := self._make(name := self.rng.choices(names, weights)[0])):
            pass
        text, mentions = self.unmark(words if name in ("gibberish", "ramble") else self._dressed(words))
        return text, Reading(frozenset(self.acts), mentions)

    def _make(self, name: str) -> str:
        if name not in PLAIN:
            move: Callable[[], str] = getattr(self, name)
            return move()
        self.acts.update(filter(None, [PLAIN[name]]))
        return self.book.apart_from_columns(name)

    def _dressed(self, words: str) -> str:
        """Join a second move to it, pad it with talk that means nothing, and type it carelessly."""
        book, clauses = self.book, [words]
        if self.chance(0.2 if self.messy else 0.05):
            clauses.append(self._make(self.rng.choice(_SECOND_MOVES)))
        if self.messy and self.chance(0.15):
            clauses.insert(self.rng.randint(0, len(clauses)), book.say("ramble"))
        if not self.acts and self.chance(0.3):
            opener = self.rng.choice(
                ["hello", "hello", "yes", "no"] if not self.state.asked else ["yes", "no"]
            )
            clauses.insert(0, self._make(opener))
        text = f" {book.say('stop')} ".join(filter(None, clauses))
        text = f"{book.say('lead')} {text}" if self.chance(0.15) else text
        text = f"{text} {book.say('polite')}" if self.chance(0.15) else text
        return re.sub(r" +([,.!?;])", r"\1", " ".join(text.split())) + self.rng.choice(
            ["", "", ".", "?", "!"]
        )

    def _sentence(self, slot: Column, row: int) -> str:
        """A wish as a clause that needs no question before it."""
        if self.chance(0.3):
            return self.wish(slot, row, "sentence")
        fragment = self.wish(slot, row)
        return fragment if self.chance(0.4) else self.book.say("fragment_sentence", fragment=fragment)

    def _any_slot(self, *, held: bool = False) -> Column:
        slots = [slot for key, slot in self.domain.slots.items() if held and key in self.state.wishes]
        return self.rng.choice(slots or list(self.domain.slots.values()))

    def request(self) -> str:
        if self.state.stage != "asking":
            self.goal = self.any_row()
        share = self.rng.choice([0.3, 0.5, 0.7, 1.0])
        slots = [s for s in self.domain.search.values() if self.chance(share)] or [self._any_slot()]
        slots += [s for s in self.domain.details.values() if s not in slots and self.chance(0.4 * share)]
        self.rng.shuffle(slots)
        if self.chance(0.2):
            return ", ".join(self.wish(slot, self.goal) for slot in slots)
        self.acts.update([Act.START] * self.chance(0.7))
        forms: dict[str, list[str]] = {"adjective": [], "phrase": []}
        for slot in slots:
            form = "adjective" if self.book.has(slot, "adjective") and self.chance(0.5) else "phrase"
            forms[form].append(self.wish(slot, self.goal, form))
        adjectives, phrases = " ".join(forms["adjective"]), f" {self.book.say('link')} ".join(forms["phrase"])
        return self.book.say(
            "request", np=self.book.say("noun_phrase", adjectives=adjectives, phrases=phrases)
        )

    def one_wish(self) -> str:
        column = self._any_slot()
        if self.domain.facts and self.chance(0.1):
            column = self.rng.choice(list(self.domain.facts.values()))
        return (
            ""
            if column.kind == "text" and column.key in self.domain.facts
            else self._sentence(column, self.goal)
        )

    def answer(self) -> str:
        assert self.asked is not None
        bare = self.chance(0.5)
        return self.wish(self.asked, self.goal, "answer") if bare else self._sentence(self.asked, self.goal)

    def change(self) -> str:
        book, slot = self.book, self._any_slot(held=True)
        fragment = self.wish(slot, self.any_row())
        if (old := self.state.wishes.get(slot.key)) and old.single and self.chance(0.3):
            aside = self.mark(str(old.single), Role.ASIDE, slot.key, old)
            text = book.say("replace", old=aside, value=fragment, fragment=fragment)
        else:
            text = book.say("change", fragment=fragment)
        return f"{book.say('change_lead')} {text}" if self.chance(0.4) else text

    def restate(self) -> str:
        """Say again what is already wanted."""
        slot = self._any_slot(held=True)
        wish = self.state.wishes.get(slot.key)
        return self.mark(str(wish.single), Role.WISH, slot.key, wish) if wish and wish.single else ""

    def relax(self) -> str:
        return self.indifferent(self._any_slot(held=True))

    def reopen(self) -> str:
        slot = self._any_slot(held=True)
        return self.mark(self.naming(slot, "reopen", "reopen"), Role.REOPEN, slot.key)

    def sort(self) -> str:
        columns = [
            column for column in self.domain.columns.values() if column.kind == "number" or column.bands
        ]
        if not columns:
            return ""
        column, descending = self.rng.choice(columns), self.chance(0.5)
        words = f"{'highest' if descending else 'lowest'} {self.book.noun(column)}"
        return self.book.say("sort", order=self.mark_order(words, column.key, descending))

    def stray_number(self) -> str:
        return f"{self._make('ramble')} {self.mark(str(self.rng.randint(2, 99)), Role.UNPLACED)}"

    def _earlier_row(self) -> str:
        """Words for a row that was offered or listed."""
        rows = self.state.offers.counted[: len(_ORDINALS)]
        if not rows:
            return ""
        place = self.rng.randrange(len(rows))
        return self.mark_row(rows[place], f"the {_ORDINALS[place]} one" if self.chance(0.7) else "")

    def go_back(self) -> str:
        name = self._earlier_row()
        self.acts.update([Act.SELECT] * (bool(name) and self.chance(0.7)))
        return name and self.book.say(self.rng.choice(["go_back", "accept_name"]), name=name)

    def recall(self) -> str:
        self.acts.add(self.rng.choice([Act.DESCRIBE, Act.DESCRIBE, Act.ASK]))
        return self.book.say("recall", name=self._earlier_row() or self.mark_row(self.any_row()))

    def by_name(self) -> str:
        if self.state.offer is not None and self.chance(0.2):
            self.acts.add(Act.ANOTHER)
            return self.book.say("reject_name", name=self.mark_row(self.state.offer))
        if self.chance(0.1):
            return self.book.say("by_name", name=self.mark(self.book.unknown_word().title(), Role.LACKING))
        self.goal = self.any_row()
        self.acts.update(self.rng.choice([[], [Act.SELECT], [Act.START]]))
        return self.book.say(self.rng.choice(["by_name", "accept_name"]), name=self.mark_row(self.goal))

    def compare(self) -> str:
        self.acts.add(Act.COMPARE)
        first, second = self._earlier_row(), self._earlier_row()
        return self.book.say(
            "compare_names" if first and self.chance(0.5) else "compare", name=first, other=second
        )

    def facts(self) -> str:
        book, columns = self.book, list(self.domain.columns.values())
        asked = self.rng.choices(columns, [1 + 2 * (c.key in self.domain.facts) for c in columns], k=2)
        self.acts.add(Act.ASK)
        value = self.catalog.cell(self.any_row(), asked[0].key)
        if asked[0].kind == "category" and isinstance(value, str) and self.chance(0.3):
            return book.about(
                asked[0], "check", value=self.mark(value, Role.ASKED, asked[0].key, Constraint.of(value))
            )
        if asked[0].kind != "text" and book.has(asked[0], "question") and self.chance(0.5):
            return self.mark(book.about(asked[0], "question"), Role.ASKED, asked[0].key)
        nouns = [self.mark(book.noun(c), Role.ASKED, c.key) for c in asked[: 1 + self.chance(0.3)]]
        facts = f" {book.say('fact_link')} ".join(nouns)
        if self.chance(0.25):
            name = self._earlier_row() or self.mark_row(self.any_row())
            return book.say("fact_of_name", facts=facts, name=name)
        return book.say("fact_request", facts=facts)

    def choices(self) -> str:
        self.acts.add(Act.VALUES)
        slot = self.rng.choice(list(self.domain.search.values()))
        if self.asked and self.chance(0.6):
            return self.book.say("choices_asked")
        return self.book.say("choices", noun=self.mark(self.book.noun(slot), Role.ASKED, slot.key))
