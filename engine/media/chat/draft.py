"""What a chat remembers, and a turn in the making."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from msgspec import structs

from dqchat.engine.dialog.bookings import Booking, Desk, Receipt
from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.outcome import Listing
from dqchat.engine.dialog.terms import booking_in_words, booking_of
from dqchat.engine.dialog.wording import Wording
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.chat.replies import Replies, noted
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.state import Action, Concepts
from dqchat.engine.understanding.reading import Act, Reading, Role


class Booked(NamedTuple):
    booking: Booking
    dialog: Dialog  # as it stood then, to return to if a change is dropped


@dataclass(frozen=True, slots=True)
class ChatState:
    """All that a dialog remembers."""

    dialog: Dialog
    lang: str
    offers: Offers = Offers()  # noqa: RUF009 (it is frozen)
    booked: Booked | None = None
    cancelling: bool = False  # whether the user has just been asked if the booking is to be cancelled
    turns: int = 0


@dataclass(slots=True)
class Draft:
    """A turn while it is worked out: what it is worked out with, and what has come of it so far."""

    state: ChatState
    manager: Manager
    words: Wording
    today: date
    desk: Desk
    mishear: Callable[[Concepts], NBest] | None = None
    audible: float = 1.0  # the probability of all the texts that were read
    replies: list[str] = field(default_factory=list)
    heard: NBest = (((), 1.0),)
    said: Concepts | None = None  # before the noise, where there is any
    before: Dialog | None = None  # what the manager stepped from, if it did
    aside: str | None = None  # what the agent did, where that was not the manager's action
    listing: Listing | None = None
    receipt: Receipt | None = None
    described: int | None = None  # a row that this turn has told of, before offering it

    @property
    def action(self) -> Action:
        return self.state.dialog.action

    def put(self, action: Action) -> None:
        self.state = replace(self.state, dialog=structs.replace(self.state.dialog, action=action))

    def follow(self, dialog: Dialog) -> None:
        """Take the manager's decision. Whatever it believes, only the user's consent books."""
        self.state = replace(self.state, dialog=dialog)
        if dialog.action.form == "book":
            self.put(self.manager.rules.offer(dialog.situation.top, dialog.action.says))

    def step(self, heard: NBest, prompt: Action | None = None) -> None:
        self.heard = heard
        if self.mishear:
            self.said = heard[0][0]
            self.heard = self.mishear(self.said)
        self.before = structs.replace(self.state.dialog, action=prompt or self.action)
        self.follow(self.manager.step(self.before, self.heard))

    def soften(self, before: Action) -> None:
        """Spare a person the checks that only a simulated user bears. The last read-back covers them all."""
        dialog, action = self.state.dialog, self.action
        options = {option.form: option for option, _ in reversed(dialog.options)}
        is_plain_choice = action.says and all(isinstance(value, str) for _, value in action.says)
        was_asked = before.form == "ask" and before.asks == action.asks
        if action.form == "repeat" and not (is_plain_choice or was_asked or self.mishear):
            action = options.get("confirm", action)  # "How many stars?" baffles one who never spoke of them.
        if action == before and action.form in ("confirm", "repeat", "read_back"):
            action = dialog.options[0][0]  # It has just been passed over.
        self.follow(structs.replace(dialog, action=action))

    def keep_booking(self) -> None:
        assert self.state.booked
        booking, dialog = self.state.booked
        self.state = replace(self.state, dialog=dialog, offers=self.state.offers.mention(booking.row))
        self.replies.append(self.words("say.kept", booking=booking_in_words(self.words, booking)))
        self.aside = "answer"

    def prompt(self, before: Dialog, reading: Reading = Reading()) -> None:  # noqa: B008 (it is frozen)
        """Say the manager's action."""
        words, dialog, action, booked = self.words, self.state.dialog, self.action, self.state.booked
        is_told = bool(reading.acts & {Act.COUNT, Act.LIST})  # the wishes were said back with the count
        if action.row is not None:
            if booked and _is_booked(booking_of(words.catalog, action.row, held_in(dialog)), booked.booking):
                self.keep_booking()
                return
            self.replies += noted(words, before, dialog) * (not is_told)
            offers = self.state.offers.offer(action.row)
            is_aside = self.aside == "answer" and action == before.action  # "it" is the row asked about
            self.state = replace(self.state, offers=self.state.offers if is_aside else offers)
        in_full = Act.REPEAT in reading.acts
        again = not in_full and (action.form == "ask" if is_told else action == before.action)
        is_searching = any(m.column in words.domain.columns for m in reading.having(Role.WISH, Role.SORT))
        known = None if in_full or is_searching else before.action.row
        known = known if self.described is None else self.described
        self.replies.append(Replies(words, dialog).act(known, booked and booked.booking, again=again))


def _is_booked(wanted: Booking, booking: Booking) -> bool:
    return wanted.row == booking.row and wanted.details.items() <= booking.details.items()
