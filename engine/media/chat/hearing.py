"""From what a user typed, or a recognizer heard, to readings in the light of the dialog so far."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from dqchat.engine.agent import MAX_TURN_CHARACTERS, check_length
from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.wording import Wishes
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import Action
from dqchat.engine.understanding.reading import Context, Prompt, Reader, Reading
from dqchat.kb.availability import stay_dates
from dqchat.kb.domain import ARRIVAL, DEPARTURE, NIGHTS
from dqchat.kb.errors import InputError
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog

MAX_NBEST = 1_000
MOST_READ = 12  # of its entries. The probability of the rest counts as that of something unheard

Texts = Sequence[tuple[str, float]]


def checked_nbest(nbest: object) -> Texts:
    """The likeliest entries, in order, and scaled down if the probabilities add up to more than 1."""
    shape = 'an n-best list is a list of [text, probability] pairs, such as [["to Nice", 0.6]]'
    if not isinstance(nbest, list | tuple) or not nbest:
        raise InputError(shape)
    if len(nbest) > MAX_NBEST:
        raise InputError(f"the n-best list has {len(nbest):,} entries, and the limit is {MAX_NBEST:,}")
    for number, entry in enumerate(nbest, 1):
        if not isinstance(entry, list | tuple) or len(entry) != 2 or not isinstance(entry[0], str):
            raise InputError(f"entry {number} is not a text and a probability: {shape}")
        text, p = entry
        check_length(text)
        if isinstance(p, bool) or not isinstance(p, int | float) or not 0 <= p <= 1:
            raise InputError(f"the probability of n-best entry {number} is not a number from 0 to 1")
    total = sum(p for _, p in nbest)
    if total < 1e-12:
        raise InputError("every probability in the n-best list is 0")
    texts = sorted(((text, p / max(total, 1.0)) for text, p in nbest if p), key=lambda entry: -entry[1])
    return list(_within_limits(texts))


def read_all(reader: Reader, texts: Texts, catalog: Catalog, context: Context) -> list[tuple[str, Reading]]:
    """The readings of some texts, each beside its text, best first."""
    found = [
        (text, replace(reading, probability=p * reading.probability))
        for text, p in texts
        for reading in reader.read(text, catalog, context)
    ]
    return sorted(found, key=lambda pair: -pair[1].probability)


def held_in(dialog: Dialog) -> Wishes:
    """The wishes and details of the likeliest state. A stay has all three of its parts."""
    ontology = dialog.situation.ontology
    held = ontology.held(dialog.situation.top.values)
    arrival, departure = stay_dates(held) if ontology.stay else (None, None)
    if not (arrival and departure and arrival < departure):
        return held
    stay = {ARRIVAL: str(arrival), DEPARTURE: str(departure), NIGHTS: (departure - arrival).days}
    return held | {key: Constraint.of(value) for key, value in stay.items()}  # type: ignore[arg-type]


def context_of(dialog: Dialog, offers: Offers, today: date, lang: str) -> Context:
    action = dialog.action
    asked = _asked(action, dialog.situation.ontology)
    return Context(today, lang, _prompt(action), asked, held_in(dialog), offers.counted, offers.current)


def _within_limits(texts: Texts) -> Iterator[tuple[str, float]]:
    """A list takes no longer to read than the longest single turn."""
    characters = 0
    for text, p in texts[:MOST_READ]:
        if (characters := characters + len(text)) <= MAX_TURN_CHARACTERS:
            yield text, p


def _prompt(action: Action) -> Prompt:
    if action.form in ("offer", "book"):
        return "offer" if action.form == "offer" else "booked"
    return "confirm" if action.confirms or action.proposes else "question" if action.asks else "open"


def _asked(action: Action, ontology: Ontology) -> tuple[str, ...]:
    question = ontology.questions.get(action.asks or "")
    if question and question.covers:
        return question.covers
    slots = [slot for slot, _ in action.says] if action.form == "confirm" else [action.asks, action.also_asks]
    return tuple(dict.fromkeys(ontology.column_of(slot) for slot in slots if slot))
