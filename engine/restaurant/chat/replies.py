"""Moves as text: the shared wording and answers, unless the domain has a reply of its own."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from typing import Any

from dqchat.engine.dialog import answers, terms
from dqchat.engine.dialog.language import capitalized
from dqchat.engine.dialog.outcome import Listing
from dqchat.engine.dialog.validation import explain
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.restaurant.chat.notes import spelled
from dqchat.engine.restaurant.chat.state import DialogState, Move
from dqchat.engine.restaurant.episodes import Template
from dqchat.engine.understanding.reading import Act, Mention, Role
from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml
from dqchat.kb.search import Catalog

FIELD = re.compile(r"\{(\w+)\}")
_FIELDS = {"thing", "searchable", "query", "name", "row", "about", "booking", "relax"}
_FIELDS |= {"label", "ask", "value", "choices", "fact"}
# The moves that are one sentence of the language.
_SENTENCES = {
    "hello": "note.hello",
    "welcome": "note.thanks",
    "help": "note.help",
    "off_topic": "note.out_of_scope",
    "not_understood": "note.nonsense",
    "cannot_search": "note.unmet",
    "no_offer_yet": "answer.no_row_yet",
    "no_such_fact": "answer.not_known",
    "accept": "say.taken",
    "cancel": "say.nothing_to_cancel",
    "drop": "say.not_that",
    "offer_again": "say.take_that",
    "no_more": "say.no_other",
    "what_to_change": "say.what_next",
    "anything_else": "say.anything_else",
    "start_over": "say.restarted",
}


@cache
def named_replies() -> dict[str, Any]:
    return read_toml(SHIPPED / "language" / "en" / "replies.toml")


class Replies:
    """Each method is given the state after its move."""

    def __init__(self, catalog: Catalog, templates: Mapping[str, Template]) -> None:
        self.words = Wording(catalog)
        self._catalog, self._domain, self._templates = catalog, catalog.domain, templates
        self._searchable = answers.searchable(self.words)
        names = named_replies()["replies"]
        for name, text in self._domain.replies.items():
            if name not in names:
                raise InputError(f"[replies] has no reply called {name!r}; there are {', '.join(names)}")
            if strange := set(FIELD.findall(text)).difference(_FIELDS):
                raise InputError(f"the reply {name!r} cannot use {{{min(strange)}}}")

    def welcome(self) -> str:
        return self._own("hello", DialogState()) or self.words("say.welcome", value=len(self._catalog))

    def say(self, move: Move, state: DialogState, today: date) -> list[str]:
        """A line for each sentence or listed row. An `api_` move's line is for dialog files alone."""
        words, heard, row = self.words, state.heard, state.subject
        match move.kind:
            case "answer":
                return self._answers(state)
            case "tell" | "describe" if row is None:
                return [self._sentence("no_offer_yet", state)]
            case "tell" if row is not None:
                return [self._fact(row, Mention(0, 0, Role.ASKED, move.key), state)]
            case "describe" if row is not None:
                return [answers.describe(words, row)]
            case "list" | "compare" if listing := self.listing(move, state):
                return list(listing.lines)
            case "count" | "list":
                return [answers.count(words, state.query)]
            case "compare":
                return [words("answer.nothing_to_compare")]
            case "choices":
                asked = [move.key, *(m.column for m in heard.reading.having(Role.ASKED)), heard.after]
                key = next((key for key in asked if key in self._domain.columns), "")
                return [self._choices(key, state) if key else words("note.hint", names=self._searchable)]
            case "confirm" if (
                heard.after == "confirm" and len(heard.done) == 1 and not (heard.changed or state.amends)
            ):
                return [words("say.no_hurry"), self._line(move, state)]
            case "invalid" | "lacks":
                return self._faults(move.kind, state, today) or [self._sentence("not_understood", state)]
        return [self._line(move, state)]

    def listing(self, move: Move, state: DialogState) -> Listing | None:
        offers, rows = state.offers, state.heard.rows
        if move.name == "list" and offers.listed:
            return answers.listing(self.words, offers.listed, state.query)
        if move.name != "compare":
            return None
        best = self._catalog.search(state.query, 2)
        for group in (rows, (*rows, offers.current), offers.listed, offers.rows[-2:], best):
            if len(compared := [row for row in dict.fromkeys(group) if row is not None]) > 1:
                asked = (mention.column for mention in state.heard.reading.having(Role.ASKED, Role.SORT))
                return answers.comparison(
                    self.words, compared, [k for k in asked if k in self._domain.columns]
                )
        return None

    def understood(self, state: DialogState) -> dict[str, str]:
        """Each slot in a word or two."""
        shown = dict.fromkeys(self._domain.slots, "?") | dict.fromkeys(state.wishes, "any")
        shown |= self.words.phrases(state.wishes)
        singles = ((key, wish.single) for key, wish in state.wishes.items())
        return shown | {key: self.words.value(key, value) for key, value in singles if value is not None}

    def _line(self, move: Move, state: DialogState) -> str:
        heard = state.heard
        if move.name == "offer_again" and Act.REPEAT in heard.reading.acts:
            move = Move("offer", state.offer)
        # A domain words a new booking. That one is changed, or is refused, must be said as it is.
        if move.name == "confirm" and state.amends:
            return self._stock(move, state)
        if (
            move.name == "book"
            and heard.receipt
            and (heard.refused or heard.receipt.booking.status != "made")
        ):
            return self._stock(move, state)
        return self._own(move.kind, state, move.key) or self._stock(move, state)

    def _stock(self, move: Move, state: DialogState) -> str:
        words, heard, catalog = self.words, state.heard, self._catalog
        match move.kind:
            case "ask":
                return words.question(move.key, state.query)
            case "needed" if heard.after in self._domain.slots:
                return words("note.needed", label=words.label(heard.after))
            case "offer" if move.row is not None:
                name, about = words.name(move.row), words.about(move.row, state.query)
                offer = words("say.offer" if about else "say.offer_bare", name=name, about=about)
                return f"{offer} {words('say.take_it')}"
            case "no_results":
                ways = state.relaxations(catalog)
                advice = answers.proposal(words, ways[0], state.wishes) if ways else words("say.what_next")
                return f"{words('say.no_match', wishes=words.wishes(state.wishes))} {advice}"
            case "too_small" if heard.unfit is not None:
                return self._unfit(heard.unfit, state)
            case "confirm":
                booking = state.wanted(catalog)
                key = "say.amend_it" if booking.status == "amended" else "say.book_it"
                return words(key, booking=terms.booking_in_words(words, booking))
            case "book" | "cancel" if heard.receipt:
                return terms.receipt_in_words(words, heard.receipt)
            case "cancel_it" if state.booking:
                return words("say.cancel_it", booking=terms.booking_in_words(words, state.booking))
            case "what_to_change" if state.booking and state.amends and not heard.refused:
                kept = words("say.kept", booking=terms.booking_in_words(words, state.booking))
                return f"{kept} {words('say.what_next')}"
            case "goodbye":
                return words("note.bye_booked" if state.booking else "note.bye")
            case "own":  # a reply from the user's own dialogs
                name = "{name}" if state.offer is None else catalog.name(state.offer)
                return self._templates[move.name].text.format().replace("{name}", name)
            case "api_call":
                return " ".join([move.name, *map(spelled, filter(None, state.wishes.values()))])
            case "api_find" if move.row is not None:
                return f"{move.name} {catalog.name(move.row)}"
        if move.name.startswith("api_"):
            return move.name
        return self._sentence(move.name if move.name in _SENTENCES else "not_understood", state)

    def _answers(self, state: DialogState) -> list[str]:
        row, asked = state.subject, state.heard.reading.having(Role.ASKED)
        if row is None:
            keys = [m.column for m in asked if m.column in self._domain.search]
            return [self._choices(key, state) for key in keys] or [self._sentence("no_offer_yet", state)]
        facts = (self._fact(each, mention, state) for each in state.heard.rows or (row,) for mention in asked)
        return list(dict.fromkeys(facts)) or [self._sentence("no_such_fact", state)]

    def _fact(self, row: int, asked: Mention, state: DialogState) -> str:
        key, wish, words = asked.column, asked.constraint, self.words
        if column := self._domain.columns.get(key):
            name = f"tell_{column.kind}" if column.kind in ("flag", "people") else "tell"
            return self._own(name, state, key, row) or answers.fact(words, row, key, wish or None)
        if key in state.wishes and not wish and state.stage in ("accepted", "booked"):
            return words("answer.held", wishes=words.wishes({key: state.wishes[key]}))
        return answers.availability(words, row, {key: wish} if wish else {})

    def _faults(self, name: str, state: DialogState, today: date) -> list[str]:
        """What the table "lacks", or else what is "invalid"."""
        heard, said = state.heard, []
        for fault in heard.faults:
            key, quote = fault.mention.column, heard.text[fault.mention.start : fault.mention.end]
            if (fault.mention in heard.reading.having(Role.LACKING)) == (name == "lacks"):
                stock = explain(fault, heard.text, self.words, today)
                if name == "lacks" and key in self._domain.columns:
                    stock += f" {answers.values(self.words, key)}"
                said.append((key and self._own(name, state, key, value=quote)) or stock)
        return list(dict.fromkeys(said))[: answers.MOST_LISTED]

    def _unfit(self, row: int, state: DialogState) -> str:
        party = (key for key, column in self._domain.columns.items() if column.kind == "people")
        wishes = ((key, state.wishes[key]) for key in party if key in state.wishes)
        small = next((key for key, wish in wishes if self._catalog.meets(row, key, wish) is False), None)
        return answers.fact(self.words, row, small) if small else answers.unavailable(self.words, row)

    def _choices(self, key: str, state: DialogState) -> str:
        return self._own("choices", state, key) or answers.values(self.words, key, state.query)

    def _sentence(self, name: str, state: DialogState) -> str:
        offer = "" if state.offer is None else self.words.name(state.offer)
        return self._own(name, state) or self.words(_SENTENCES[name], name=offer, names=self._searchable)

    def _own(
        self, name: str, state: DialogState, key: str = "", row: int | None = None, value: str = ""
    ) -> str:
        """The domain's reply of this name, or "" if it has none."""
        if name not in self._domain.replies:
            return ""
        words, catalog = self.words, self._catalog
        row = state.heard.unfit if name == "too_small" else state.offer if row is None else row
        ways = state.relaxations(catalog)
        fields: dict[str, Callable[[], str]] = {
            "thing": lambda: self._domain.thing,
            "searchable": lambda: self._searchable,
            "query": lambda: words.wishes(state.wishes),
            "relax": lambda: words.listing(dict.fromkeys(words.label(k) for way in ways for k in way), "or"),
            "value": lambda: value,
        }
        if row is not None:
            fields["name"] = fields["row"] = lambda: words.name(row)
            fields["about"] = lambda: capitalized(words.about(row, state.query))
            fields["booking"] = lambda: terms.booking_in_words(
                words, terms.booking_of(catalog, row, state.wishes)
            )
            fields["fact"] = lambda: (key and words.cell(row, key)) or "?"
        if key:
            fields["label"], fields["ask"] = lambda: words.label(key), lambda: words.question(key)
            fields["choices"] = lambda: words.listing(words.choices(key))
        return FIELD.sub(lambda field: fields.get(field[1], str)(), self._domain.replies[name])
