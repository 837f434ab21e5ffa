"""What a booking holds, and how it is read back and confirmed."""

from collections.abc import Iterable

from dqchat.engine.dialog.bookings import Booking, Receipt
from dqchat.engine.dialog.wording import Wishes, Wording
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS, Domain
from dqchat.kb.index import Range, values_in
from dqchat.kb.query import Constraint, Value
from dqchat.kb.search import Catalog


def booked_keys(domain: Domain) -> list[str]:
    """The details, and any head count that is also searched by."""
    return [*(key for key, column in domain.columns.items() if column.kind == "people"), *domain.details]


def booking_of(catalog: Catalog, row: int, wishes: Wishes, cells: Iterable[str] = ()) -> Booking:
    """A detail that was not given is None. `cells` are the keys of those to copy from the row."""
    details: dict[str, Value | None] = {
        key: wishes[key].single if key in wishes else None for key in booked_keys(catalog.domain)
    }
    arrival, departure = stay_dates(wishes) if catalog.domain.stay else (None, None)
    if arrival and departure:
        details |= {ARRIVAL: str(arrival), DEPARTURE: str(departure), NIGHTS: (departure - arrival).days}
    held = {key: cell for key in cells if not isinstance(cell := catalog.cell(row, key), Range)}
    details |= {key: value for key, cell in held.items() for value in values_in(cell)}
    return Booking(row, catalog.name(row), details)


def details_in_words(words: Wording, booking: Booking) -> str:
    given = ((key, booking.details.get(key)) for key in booked_keys(words.domain))
    return words.wishes({key: Constraint.of(value) for key, value in given if value is not None})


def booking_in_words(words: Wording, booking: Booking) -> str:
    """A row that its name does not tell from the others is described too."""
    row, details = booking.row, details_in_words(words, booking)
    is_unique = words.domain.name and len(words.catalog.named(booking.name)) == 1
    name = words.name(row) if is_unique else f"{words.name(row)} ({words.about(row)})"
    return words("grammar.booking", name=name, details=details).strip()


def receipt_in_words(words: Wording, receipt: Receipt) -> str:
    booking, refusal = receipt
    if refusal is None:
        return words(f"say.{booking.status}", booking=booking_in_words(words, booking))
    reason = refusal if refusal.endswith((".", "!", "?")) else f"{refusal}."
    cause = words("say.refused", reason=reason) if refusal else words("say.failed")
    return f"{cause} {words('say.not_made' if booking.status == 'made' else 'say.not_changed')}"
