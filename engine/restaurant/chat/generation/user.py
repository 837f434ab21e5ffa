"""The simulated user who talks in generated dialogs: which move comes when, and the talk around it."""

import re
from collections.abc import Callable, Mapping

from dqchat.engine.restaurant.chat.generation.moves import Move, WishMoves
from dqchat.engine.restaurant.chat.state import DialogState
from dqchat.engine.restaurant.entities import Entity

# How likely each move is at any point,
# fmt: off
ANY_TIME = {
    "one_wish": 3, "change": 4, "request": 2, "rule_out": 3, "relax": 1.5, "reopen": 1, "restate": 1,
    "facts": 1.5, "choices": 1, "by_name": 1, "off_topic": 2, "extra_wish": 1, "chatter": 2,
    "gibberish": 1.2, "help": 0.6, "hello": 0.4, "thanks": 1, "again": 1, "start_over": 0.4, "cancel": 0.3,
    "bye": 0.7, "yes": 0.7, "no": 1, "reject": 0.5, "narrow": 2,
}
# and how much likelier after what the agent said last.
WHEN: dict[str, dict[str, float]] = {
    "opening": {
        "request": 85, "hello": 8, "vague_request": 6, "one_wish": 8, "nothing_else_matters": 3, "by_name": 2,
        "rule_out": 5,
    },
    "question": {"answer": 75, "no_preference": 20, "nothing_else_matters": 2, "rule_out": 4, "choices": 2},
    "offer": {
        "yes": 20, "accept": 20, "no": 6, "reject": 16, "facts": 20, "check": 4, "no_such_fact": 4,
        "change": 10, "go_back": 3, "thanks": 2, "bye": 2, "unsure": 1.5, "reopen": 1,
    },
    "stuck": {
        "relax": 30, "change": 35, "request": 15, "accept": 5, "go_back": 5, "no": 2, "yes": 2, "unsure": 1,
    },
    "confirm": {
        "yes": 25, "correct": 15, "accept": 12, "no": 5, "wrong": 5, "change": 20, "facts": 3, "reopen": 3,
        "dispute": 4,
    },
    "change": {"change": 50, "reopen": 15, "one_wish": 15, "correct": 8, "reject": 5, "no": 2},
    "booked": {"bye": 50, "thanks": 15, "facts": 15, "no": 10, "change": 4, "cancel": 3, "no_such_fact": 3},
}
# fmt: on
TIDY_STRAYING = 0.3  # of ANY_TIME, for a user who is not messy
_PLAIN_INTENTS = {"correct": "yes", "wrong": "no"} | {
    n: n for n in ("yes", "no", "bye", "start_over", "cancel")
}
_PLAIN_ASIDES = {"hello": "hello", "thanks": "welcome", "help": "help"}


class User(WishMoves):
    def start(self, *, messy: bool) -> None:
        """Begin a dialog. A messy user strays more, rambles, and piles several moves into one turn."""
        self.goal, self.messy = self.any_row(), messy

    def move(self, standing: DialogState, emphasis: Mapping[str, float]) -> Move:
        """The next turn. `emphasis` multiplies the weights of some moves."""
        self.standing = standing
        usual = WHEN[self._situation()]
        names = list(ANY_TIME | usual)
        straying = 1 if self.messy else TIDY_STRAYING
        weights = [(straying * ANY_TIME.get(n, 0) + usual.get(n, 0)) * emphasis.get(n, 1) for n in names]
        while True:
            name = self.rng.choices(names, weights)[0]
            if move := self._make(name):
                return self._dressed(move, name)

    def _situation(self) -> str:
        asked = self.standing.asked
        if self.asked:
            return "question"
        if self.standing.stage == "booked":
            return "booked"
        named = {"offer": "offer", "no_results": "stuck", "no_more": "stuck", "confirm": "confirm"}
        return named.get(asked, "change" if asked == "what_to_change" else "opening")

    def _make(self, name: str) -> Move | None:
        answering = self.asked and self.asked.key not in self.unmet()
        if name in ("yes", "no") and self.asked and answering and (name == "no" or self.asked.kind == "flag"):
            return None  # there they are answers
        if name in _PLAIN_INTENTS:
            return Move(self.book.say(name), intent=_PLAIN_INTENTS[name])
        if name in _PLAIN_ASIDES:
            return Move(self.book.say(name), asides=[_PLAIN_ASIDES[name]])
        if name in ("again", "vague_request"):
            return Move(self.book.say(name))
        make: Callable[[], Move | None] = getattr(self, name)
        return make()

    def accept(self) -> Move | None:
        offer = self.standing.offer
        if offer is None:
            return None
        by_name = self.chance(0.12)
        return Move(self.book.say("accept_name" if by_name else "accept", name=offer.name), intent="accept")

    def reject(self) -> Move | None:
        offer = self.standing.offer
        if offer is None:
            return None
        held = [
            w.value
            for key, w in self.standing.wishes.items()
            if w.value and self.domain.slots[key].kind == "category"
        ]
        if held and not self.standing.named and self.chance(0.08):
            return Move(self.book.say("another_such", adjective=self.rng.choice(held)), intent="reject")
        rule = "reject" if self.standing.asked == "offer" else "another"
        return Move(
            self.book.say("reject_name" if self.chance(0.08) else rule, name=offer.name), intent="reject"
        )

    def dispute(self) -> Move | None:
        """Call the read-back wrong, in words that may show no change. That is never a yes."""
        party = next((slot for slot in self.domain.slots.values() if slot.kind == "people"), None)
        if party and self.chance(0.5):
            count = self.standing.wishes[party.key].value
            text = self.book.say("kinds.people.fragment", value=count)
            more: Move | None = Move(text, {party.key: Entity(party.tag, count)})
        else:
            more = self.restate() if self.chance(0.5) else self.change()
        return more and self.both(Move(self.book.say("wrong"), intent="no"), more)

    def go_back(self) -> Move | None:
        intent = self.rng.choice(["previous", "first"])
        return Move(self.book.say(intent), intent=intent) if self.standing.offered else None

    def unsure(self) -> Move:
        return Move(self.book.say("unsure_of_offer"))

    def by_name(self) -> Move | None:
        offered = self.standing.offered
        row = self.rng.choice(offered) if offered and self.chance(0.4) else self.any_row()
        if self.standing.offer and row.name == self.standing.offer.name:
            return None
        self.goal = row
        return Move(
            self.book.say(self.rng.choice(["by_name", "by_name", "accept_name"]), name=row.name),
            name=row.name,
        )

    def facts(self) -> Move | None:
        book, offer = self.book, self.standing.offer
        columns = list((self.domain.columns if offer else self.domain.facts).values())
        if not columns:
            return None
        weights = [3 if column.key in self.domain.facts else 1 for column in columns]
        asked = list(
            {
                c.key: c for c in self.rng.choices(columns, weights, k=self.rng.choice([1, 1, 1, 2, 2, 3]))
            }.values()
        )
        keys = [column.key for column in asked]
        if book.has(asked[0], "question") and self.chance(0.45):
            move = Move(book.about(asked[0], "question"), facts=keys[:1])
            if len(asked) > 1 and asked[1].kind != "flag":
                return self.both(
                    move, Move(book.say("fact_request", facts=book.noun(asked[1])), facts=keys[1:2])
                )
            return move
        if any(column.kind in ("flag", "people") for column in asked):
            return None  # such a bare noun is a wish
        nouns = " ".join(
            f"{book.say('fact_link')} {book.noun(c)}" if c is not asked[0] else book.noun(c) for c in asked
        )
        if self.chance(0.2):
            name = offer.name if offer and self.chance(0.5) else self.any_row().name
            return Move(book.say("fact_of_name", facts=nouns, name=name), name=name, facts=keys)
        if self.messy and self.chance(0.1 if offer else 0.5):
            move = self.state(
                [self.wish(slot) for slot in self.some_slots()], "found_fact_request", facts=nouns
            )
            move.facts = keys
            return move
        return Move(book.say("fact_request", facts=nouns), facts=keys)

    def check(self) -> Move | None:
        """Ask whether the offer has some value, which is no wish for that value."""
        slots = [slot for slot in self.optional if slot.kind == "category"]
        if not slots or self.standing.offer is None:
            return None
        slot = self.rng.choice(slots)
        value = (self.standing.offer if self.chance(0.6) else self.any_row()).cells.get(slot.key)
        if value is None:
            return None
        return Move(self.book.about(slot, "check", value=self.wishes.surface(slot, value)), facts=[slot.key])

    def no_such_fact(self) -> Move | None:
        if self.standing.offer is None:
            return None
        if self.chance(0.15):
            return Move(self.book.say("tell_more"))
        return Move(self.book.apart_from_columns("no_such_fact"), asides=["no_such_fact"])

    def choices(self) -> Move | None:
        slots = [slot for slot in self.optional if slot.kind == "category"]
        if self.asked in slots and self.chance(0.6):
            return Move(self.book.say("choices_asked"), asides=[f"choices:{self.standing.asked}"])
        if not slots:
            return None
        slot = self.rng.choice(slots)
        return Move(self.book.say("choices", noun=self.book.noun(slot)), asides=[f"choices:{slot.key}"])

    def off_topic(self) -> Move:
        return Move(self.book.apart_from_columns("off_topic"), asides=["off_topic"])

    def extra_wish(self) -> Move:
        return Move(self.book.apart_from_columns("extra_wish"), asides=["cannot_search"])

    def chatter(self) -> Move | None:
        text = self._ramble()
        return None if len(set(text.split()).intersection(self.book.words)) < 2 else Move(text)

    def gibberish(self) -> Move:
        about_choices = self.asked is not None and self.asked.kind == "category"
        asides = ["not_understood", *([f"choices:{self.standing.asked}"] if about_choices else [])]
        return Move("" if self.chance(0.1) else self.book.say("gibberish"), asides=asides)

    def _ramble(self) -> str:
        with_value = "aside_with_value" in self.book and self.chance(0.2)
        return self.book.say("aside_with_value" if with_value else "ramble")

    def _dressed(self, move: Move, name: str) -> Move:
        """Join a second move to it, pad it with talk that means nothing, and type it carelessly."""
        book = self.book
        if name == "gibberish":
            return move
        move = self._with_second_move(move, name) if self.messy else move
        deciding = self.standing.asked in ("offer", "confirm", "no_more")  # where "ok" would mean yes
        text = move.text
        if (
            move.changes
            and self.standing.asked in ("no_results", "no_more", *self.unmet())
            and self.chance(0.4)
        ):
            text = f"{book.say('lead' if deciding else 'pity')} {text}"
        elif self.chance(0.15):
            text = f"{book.say('lead' if deciding or self.chance(0.6) else 'agreeable_lead')} {text}"
        if (move.changes or move.facts) and self.chance(0.25):
            text = f"{text} {book.say('tail')}"
        elif move.intent in ("yes", "accept", "reject") and self.chance(0.2):
            text = f"{text} {book.say('polite')}"
        while self.messy and (move.changes or move.facts or move.intent) and self.chance(0.2):
            parts = [text, self._ramble()][:: self.rng.choice([1, -1, -1])]
            text = f" {book.say('stop')} ".join(parts)
        if (move.changes or name == "vague_request") and self.chance(0.03 if self.standing.asked else 0.3):
            text = f"{book.say('hello')} {book.say('stop')} {text}"
        text = re.sub(r" +([,.!?;])", r"\1", " ".join(text.split())) + self.rng.choice(
            ["", "", "", ".", ".", "?", "!"]
        )
        move.text = self.rng.choice([text, text[:1].upper() + text[1:], text.lower()])
        return move

    def _with_second_move(self, move: Move, name: str) -> Move:
        book, asked = self.book, self.standing.asked
        agrees = move.intent in ("yes", "accept") and asked in ("offer", "confirm")
        if (agrees or (move.name and not move.facts)) and self.chance(0.25) and (details := self._details()):
            return self.both(move, details)
        if agrees and move.intent == "accept" and self.chance(0.2):
            second = self.facts() if self.chance(0.7) else self.change()
            return self.both(move, second) if second and not second.name else move
        if agrees and self.chance(0.15):
            return self.both(
                move, Move(book.say("bye_word" if asked == "confirm" and self.chance(0.3) else "thanks"))
            )
        if name in ("facts", "no_such_fact") and self.chance(0.25):
            # "Great, what's the address?" is no decision yet.
            move.text = (
                f"{book.say(self.rng.choice(['yes', 'good', 'thanks']))} {book.say('stop')} {move.text}"
            )
        elif move.changes and not move.facts and self.chance(0.07):
            extra = self.extra_wish() if self.chance(0.5) else self.facts()
            return self.both(move, extra) if extra and not extra.changes and not extra.name else move
        elif move.changes and self.chance(0.12) and not (self.asked and self.asked.kind == "flag"):
            agreeing = self.chance(0.6)
            opening = Move(book.say("yes_word" if agreeing else "no"), intent="yes" if agreeing else "")
            return self.both(opening, move)
        return move

    def _details(self) -> Move | None:
        """Some of what a booking needs, as in "for 4 tomorrow at 8"."""
        slots = [slot for slot in self.domain.slots.values() if slot not in self.optional]
        said = [
            self.wish(slot) for slot in slots if self.chance(0.35 if slot.key in self.domain.search else 0.7)
        ]
        changes = {hole: value for wish in said for hole, value in wish.changes.items()}
        return Move(" ".join(wish.phrase for wish in said), changes) if said else None
