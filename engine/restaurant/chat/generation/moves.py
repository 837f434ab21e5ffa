"""What a simulated user can do in one turn: each move is some words, and what they mean."""

from dataclasses import dataclass, field

from dqchat.engine.restaurant.chat.generation.phrasebook import Phrasebook
from dqchat.engine.restaurant.chat.generation.wishes import Changes, Said, Wishes
from dqchat.engine.restaurant.chat.state import DialogState, booking_slots
from dqchat.kb.catalog import Catalog, Row
from dqchat.kb.domain import Column


@dataclass(slots=True)
class Move:
    text: str
    changes: Changes = field(default_factory=dict)
    intent: str = ""  # yes, no, accept, reject, previous, first, bye, start_over or cancel
    name: str = ""  # a row asked for by name
    asides: list[str] = field(default_factory=list)  # the replies that it calls for, before the next prompt
    facts: list[str] = field(default_factory=list)  # the columns asked about


class WishMoves:
    """The moves that state, change or withdraw wishes. A move that does not apply just now is None."""

    def __init__(self, book: Phrasebook, catalog: Catalog, whole: Catalog) -> None:
        self.book, self.rng, self.domain, self.catalog = book, book.rng, book.domain, catalog
        self.wishes = Wishes(book, catalog, whole)
        self.optional = [s for s in self.domain.search.values() if s not in booking_slots(self.domain)]
        self.standing = DialogState.at_start(self.domain)
        self.goal = self.any_row()
        self.messy = False

    def any_row(self) -> Row:
        return self.catalog.row(self.rng.randrange(len(self.catalog)))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    @property
    def asked(self) -> Column | None:
        return self.domain.slots.get(self.standing.asked)

    def unmet(self) -> list[str]:
        return [key for key, wish in self.standing.wishes.items() if wish.status in ("lacking", "unknown")]

    def both(self, first: Move, second: Move) -> Move:
        return Move(
            f"{first.text} {self.book.say('stop')} {second.text}",
            first.changes | second.changes,
            first.intent or second.intent,
            first.name or second.name,
            list(dict.fromkeys(first.asides + second.asides)),
            first.facts + second.facts,
        )

    def wish(self, slot: Column, row: Row | None = None) -> Said:
        if slot in self.optional and self.chance(0.12):
            return self.wishes.indifferent(slot)
        unmeetable = self.wishes.unmeetable(slot, self.standing.asked) if self.chance(0.09) else None
        return unmeetable or self.wishes.of(slot, row or self.goal, self.standing.asked)

    def some_slots(self, besides: Column | None = None) -> list[Column]:
        share = self.rng.choice([0.3, 0.5, 0.7, 1.0]) * (
            1 if self.messy else min(1, 4 / len(self.domain.search))
        )
        others = [slot for slot in self.domain.slots.values() if slot is not besides]
        slots = [s for s in others if self.chance(share * (1 if s.key in self.domain.search else 0.4))]
        return slots or self.rng.sample(others, min(1, len(others)))

    def sentence(self, said: Said) -> str:
        """The wish as a clause that needs no question before it."""
        if said.sentence and (not said.fragment or self.chance(0.3)):
            return said.sentence
        fragment = said.phrase if said.phrase and self.chance(0.15) else said.fragment
        return fragment if self.chance(0.4) else self.book.say("fragment_sentence", fragment=fragment)

    def state(self, wishes: list[Said], rule: str = "request", **blanks: str) -> Move:
        """Several wishes in one turn: as a list, or as a request with further sentences."""
        book = self.book
        self.rng.shuffle(wishes)
        changes = {hole: value for said in wishes for hole, value in said.changes.items()}
        if rule == "request" and self.chance(0.2):
            parts = [said.fragment or said.sentence for said in wishes]
            # Numbers that touch would read as one.
            marks = ["," if any(c.isdigit() for c in part) else book.say("separator") for part in parts[1:]]
            return Move(
                " ".join(text for pair in zip(["", *marks], parts, strict=True) for text in pair), changes
            )
        adjectives, sentences, asides = [], [], []
        phrases: list[str] = []
        for said in wishes:
            if said.adjective and self.chance(0.3 if said.slot.describe == "in {}" else 0.55):
                adjectives.append(said.adjective)
            elif said.phrase and self.chance(0.8):
                phrases.append(f"{book.say('link')} {said.phrase}" if phrases else said.phrase)
            else:
                sentences.append(self.sentence(said))
        if self.messy and self.chance(0.08):
            phrases.insert(self.rng.randint(0, len(phrases)), self.book.apart_from_columns("extra_phrase"))
            asides = ["cannot_search"]
        np = book.say("noun_phrase", adjectives=" ".join(adjectives), phrases=" ".join(phrases))
        clauses = [book.say(rule, np=np, **blanks), *sentences]
        if self.messy and self.chance(0.25):
            self.rng.shuffle(clauses)
        text = " ".join(f"{book.say('stop')} {c}" if number else c for number, c in enumerate(clauses))
        return Move(text, changes, asides=asides)

    def request(self) -> Move:
        if self.standing.stage != "asking":
            self.goal = self.any_row()
        return self.state([self.wish(slot) for slot in self.some_slots()])

    def one_wish(self) -> Move:
        said = self.wish(self.rng.choice(list(self.domain.slots.values())))
        return Move(self.sentence(said), said.changes)

    def narrow(self) -> Move | None:
        slots = [self.asked] if self.asked and self.asked in self.optional else self.optional
        said = self.wishes.narrowed(self.rng.choice(slots), self.goal) if slots else None
        if said is None:
            return None
        others = [self.wish(slot) for slot in self.some_slots(said.slot)] if not self.asked else []
        move = self.state([said, *others]) if others else Move(self.sentence(said), said.changes)
        move.asides = ["cannot_search"]
        return move

    def answer(self) -> Move | None:
        if self.asked is None:
            return None
        is_hour = self.asked.kind == "time" and self.chance(0.3)
        said = self.wishes.bare_hour(self.asked) if is_hour else self.wish(self.asked)
        bare = not (said.fragment or said.sentence)
        if said.answer and (bare or self.chance(0.5)):
            move = Move(said.answer, said.changes)
        else:
            move = self.state([said]) if self.chance(0.12) else Move(self.sentence(said), said.changes)
        if self.chance(0.3 if self.messy else 0.1) and (others := self.some_slots(self.asked)[:2]):
            for said in map(self.wish, self.rng.sample(others, self.rng.randint(1, len(others)))):
                move = self.both(move, Move(self.sentence(said), said.changes))
        return move

    def no_preference(self) -> Move | None:
        if self.asked is None:
            return None
        if self.asked not in self.optional:
            vague = self.asked.kind in ("date", "time") and self.chance(0.5)
            return Move(self.book.say("kinds.time.vague" if vague else "any_asked"), asides=["needed"])
        said = self.wishes.indifferent(self.asked)
        plain_no = self.asked.kind != "flag" and self.asked.key not in self.unmet() and self.chance(0.08)
        return Move(self.book.say("no") if plain_no else said.answer, said.changes)

    def relax(self) -> Move | None:
        blocking = [slot for slot in self.optional if slot.key in self.standing.results.relax]
        if not self.optional:
            return None
        slot = self.rng.choice(blocking or self.optional)
        if len(self.optional) > 1 and self.chance(0.2):
            other = self.rng.choice([s for s in self.optional if s is not slot])
            text = self.book.say("any_two", noun=self.book.noun(slot), other=self.book.noun(other))
            return Move(text, {slot.key: "any", other.key: "any"})
        return Move(self.wishes.indifferent(slot).sentence, {slot.key: "any"})

    def nothing_else_matters(self) -> Move | None:
        if self.standing.stage != "asking" or self.unmet():
            return None
        move = self.request() if self.chance(0.6) else None
        unsettled = [s.key for s in self.optional if self.standing.wishes[s.key].status in ("open", "unsure")]
        rest = Move(
            self.book.say("any_rest"), {k: "any" for k in unsettled if not move or k not in move.changes}
        )
        return self.both(move, rest) if move else rest

    def change(self) -> Move:
        book, wishes = self.book, self.standing.wishes
        slots = list(self.domain.slots.values())
        slot = self.rng.choice([s for s in slots if wishes[s.key].status != "open"] or slots)
        said = self.wish(slot, self.any_row())
        old = self._old_value(said)
        if old and self.chance(0.4):
            text = book.say("replace", old=old, value=said.value, fragment=said.fragment)
        elif said.value and self.chance(0.15):
            text = book.say("change_by_noun", noun=book.noun(slot), value=said.value)
        elif said.fragment and self.chance(0.75):
            text = book.say("change", fragment=said.phrase if self.chance(0.2) else said.fragment)
        else:
            text = self.sentence(said)
        move = Move(f"{book.say('change_lead')} {text}" if self.chance(0.5) else text, said.changes)
        if self.messy and self.chance(0.25) and (others := self.some_slots(slot)):
            second = self.wish(self.rng.choice(others), self.any_row())
            return self.both(move, Move(self.sentence(second), second.changes))
        return move

    def _old_value(self, said: Said) -> str:
        """Words for a value that the new one replaces: mostly the one in the query."""
        slot, held = said.slot, self.standing.wishes[said.slot.key]
        if not said.value or not said.fragment:
            return ""
        if slot.kind == "category":
            new = getattr(said.changes[slot.key], "value", "")
            old = held.value if held.value not in ("", new) and self.chance(0.8) else None
            return old or self.wishes.other_value(slot, new) or ""
        other = self.wishes.of(slot, self.any_row(), "")
        if slot.kind == "people" and held.value and self.chance(0.8):
            return held.value if held.value != getattr(said.changes[slot.key], "value", "") else ""
        return other.value if other.changes != said.changes else ""

    def restate(self) -> Move | None:
        """Say again what is already in the query."""
        held = {key: wish.value for key, wish in self.standing.wishes.items() if wish.status == "set"}
        slots = [slot for slot in self.optional if slot.key in held and slot.kind != "number"]
        if not slots:
            return None
        chosen = self.rng.sample(slots, self.rng.randint(1, len(slots)))
        return self.state([self.wishes.of(slot, Row("", held), "") for slot in chosen])

    def rule_out(self) -> Move | None:
        # "Not expensive" is a wish of its own, so ordered values are never just ruled out.
        slots = [slot for slot in self.optional if slot.kind == "category" and not slot.bands]
        if not slots:
            return None
        slot = self.asked if self.asked in slots and self.chance(0.7) else self.rng.choice(slots)
        assert slot is not None
        held = self.standing.wishes[slot.key]
        old = held.value if held.value and self.chance(0.7) else self.wishes.other_value(slot)
        if old is None:
            return None
        if self.chance(0.2) and (other := self.wishes.other_value(slot, old)):
            return Move(self.book.say("either", value=old, other=other), {slot.key: "unsure"})
        wording = self.wishes.of(slot, Row("", {slot.key: old}), "")
        text = self.book.say(
            "exclude", old=self.rng.choice([wording.value, wording.fragment]), noun=self.book.noun(slot)
        )
        changes: Changes = {slot.key: "open"} if old == held.value else {slot.key: "unsure"}
        move = Move(text, {} if held.status == "set" and old != held.value else changes)
        if self.messy and self.chance(0.5) and (others := self.some_slots(slot)):
            return self.both(self.state([self.wish(other) for other in others]), move)
        return move

    def reopen(self) -> Move | None:
        slots = [s for key, s in self.domain.slots.items() if self.standing.wishes[key].status != "open"]
        if not slots:
            return None
        slot = self.rng.choice(slots)
        own = self.book.has(slot, "reopen") and self.chance(0.6)
        text = self.book.about(slot, "reopen") if own else self.book.say("reopen", noun=self.book.noun(slot))
        return Move(
            f"{self.book.say('change_lead')} {text}" if self.chance(0.3) else text, {slot.key: "open"}
        )
