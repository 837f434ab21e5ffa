"""What of a reading is for the manager, given what the system has just said."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from dqchat.engine.dialog import answers
from dqchat.engine.dialog.offers import Offers
from dqchat.engine.dialog.wording import FEW_CHOICES, Wording
from dqchat.engine.media.chat.answering import is_question
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.negotiation import TAKEN
from dqchat.engine.media.state import Action
from dqchat.engine.understanding.reading import AGREEING, Act, Mention, Reading, Role
from dqchat.kb.availability import weekday
from dqchat.kb.domain import Domain
from dqchat.kb.query import Constraint

EDITS = (Role.WISH, Role.ANY, Role.REOPEN, Role.SORT, Role.ROW, Role.LACKING, Role.INVALID)
LONGEST_TEXT = 200  # characters of a detail
_DOUBTING = frozenset((Act.HEDGE, Act.NO, Act.UNMET, Act.OUT_OF_SCOPE, Act.ANOTHER))


class Meant(NamedTuple):
    reading: Reading
    notes: list[str]  # what the user must be told of it


def pointed(reading: Reading, action: Action, offers: Offers) -> Reading:
    """After a question about another row than the one on offer, "I'll take that one" means the other."""
    if Act.SELECT not in reading.acts or reading.having(Role.ROW) or offers.current in (None, action.row):
        return reading
    return replace(reading, mentions=(*reading.mentions, Mention(0, 0, Role.ROW, row=offers.current)))


def as_text(reading: Reading, text: str, action: Action, domain: Domain) -> Reading:
    """Asked for a name or a note, words that mean nothing else are the answer."""
    detail, answer = domain.details.get(action.asks or ""), " ".join(text.split())
    is_blank = reading.acts <= {Act.START} and reading.mentions == reading.having(Role.ASIDE, Role.UNPLACED)
    if not (detail and detail.kind == "text" and is_blank and 0 < len(answer) <= LONGEST_TEXT):
        return reading
    return replace(reading, mentions=(Mention(0, len(text), Role.WISH, detail.key, Constraint.of(answer)),))


def as_meant(reading: Reading, dialog: Dialog, offers: Offers, words: Wording, today: date) -> Meant:
    if reading.having(Role.WISH, Role.SORT, Role.LACKING) and not reading.having(Role.ASKED):
        reading = replace(reading, acts=reading.acts - {Act.ASK, Act.DESCRIBE})  # the next offer answers it
    reading = _with_implied_acts(_weekday_as_date(reading, dialog, today), dialog, offers, words)
    action, held, notes = dialog.action, held_in(dialog), []
    if Act.ANY in reading.acts and action.asks and not reading.mentions:
        question = dialog.situation.ontology.questions.get(action.asks)
        if question and question.needed and not question.optional:
            notes.append(words("note.needed", label=words.label(action.asks)))
    for mention in reading.having(Role.LACKING)[:1]:
        if len(words.choices(mention.column)) > FEW_CHOICES:  # a few are named with the question
            notes.append(answers.values(words, mention.column))
    row = _chosen(reading, dialog)
    if row is None or not reading.wishes or words.catalog.available(row, {**held, **reading.wishes}):
        return Meant(reading, notes)
    if words.domain.hours and words.domain.name:  # The user wants this row, so the day or time must change.
        shut = [key for key, wish in reading.wishes.items() if not words.catalog.available(row, {key: wish})]
        mentions = (replace(m, role=Role.REOPEN) if m.column in shut else m for m in reading.mentions)
        reading = replace(reading, mentions=tuple(mentions))
    return Meant(reading, [*notes, answers.unavailable(words, row)])


def for_manager(reading: Reading, dialog: Dialog, offers: Offers) -> Reading:
    """The turn is not consent, so a yes to a read-back is at most a choice of its row."""
    action, acts, mentions = dialog.action, reading.acts, reading.mentions
    if is_question(reading):
        # Asking about a row does not choose it, and "which is cheaper?" does not sort the table.
        ignored = {Role.ASKED, Role.ROW}
        if Act.COMPARE in acts and offers.counted:
            ignored |= {Role.SORT, Role.WISH}
        mentions = tuple(mention for mention in mentions if mention.role not in ignored)
        acts -= AGREEING if action.row is not None or not action.confirms else set()
        acts -= {Act.ANOTHER, Act.NO, Act.ANY} if acts & {Act.LIST, Act.COMPARE} else set()
    elif acts & _DOUBTING and not reading.having(Role.ROW):
        acts -= AGREEING | ({Act.NO} if Act.HEDGE in acts and not mentions else set())  # "hmm, not sure"
    elif Act.YES in acts and (action.final or action.form == "book"):
        acts = acts - AGREEING | ({Act.SELECT} if reading.having(*EDITS) else set())
    if action.proposes:
        acts -= {Act.ANY}  # Only a yes gives up a wish.
        # "What's the cheapest, then?" is beyond the budget that found nothing.
        sorted_by = [m.column for m in reading.having(Role.SORT) if m.column not in reading.wishes]
        mentions += tuple(Mention(0, 0, Role.ANY, key) for key in sorted_by if key in held_in(dialog))
    elif action.form == "ask" and acts & {Act.ANY, Act.REST_ANY}:
        acts -= {Act.NO}  # "no, nothing special"
    elif action.form == "book":
        acts -= {Act.YES, Act.NO, Act.ANY, Act.REST_ANY}
    elif action.form == "greet":  # Nothing was asked.
        acts -= {Act.YES, Act.NO} if dialog.situation.top.deal.row is None else {Act.YES}
    if action.final and acts & AGREEING and not any(m.role in EDITS for m in mentions):
        acts -= AGREEING
    return replace(reading, acts=acts, mentions=mentions)


def _weekday_as_date(reading: Reading, dialog: Dialog, today: date) -> Reading:
    """A weekday may be a wish for the opening days, or the day to book. The two must never disagree."""
    domain, held = dialog.situation.ontology.domain, held_in(dialog)
    key = next((key for key, detail in domain.details.items() if detail.kind == "date"), None)
    if not (key and domain.hours and (days := domain.hours.days)):
        return reading
    if key in reading.wishes:
        wanted = {weekday(name) for name in held[days].any_of} if days in held else set()
        falls_on = {date.fromisoformat(str(day)).weekday() for day in reading.wishes[key].any_of}
        stale = [Mention(0, 0, Role.ANY, days)] if wanted and not wanted & falls_on else []
        return replace(reading, mentions=(*reading.mentions, *stale))
    if days not in reading.wishes:
        return reading
    day = weekday(reading.wishes[days].single or "")
    if day is None:  # "Friday or Saturday" unsettles the date that was held
        return replace(
            reading, mentions=(*reading.mentions, *[Mention(0, 0, Role.REOPEN, key)] * (key in held))
        )
    near = date.fromisoformat(str(held[key].single)).toordinal() - 3 if key in held else 0
    first = max(near, today.toordinal())
    ordinal = first + (day - date.fromordinal(first).weekday()) % 7
    wish = Constraint.of(str(date.fromordinal(min(ordinal, date.max.toordinal()))))
    # Once a day has been given or asked for, the weekday only moves it.
    is_move = key in held or key == dialog.action.asks
    kept = [mention for mention in reading.mentions if mention.column != days or not is_move]
    dated = replace(reading, mentions=(*kept, Mention(0, 0, Role.WISH, key, wish)))
    return _weekday_as_date(dated, dialog, today) if is_move else dated


def _with_implied_acts(reading: Reading, dialog: Dialog, offers: Offers, words: Wording) -> Reading:
    action, acts, edits = dialog.action, reading.acts, reading.having(*EDITS)
    wants_text = any(words.columns[m.column].kind == "text" for m in reading.having(Role.ASKED))
    if action.form == "greet" and offers.listed and Act.ANOTHER in acts and not edits:
        acts = acts - {Act.ANOTHER} | {Act.LIST}  # "more", after a list
    elif (
        not offers.counted
        and (wants_text or acts & {Act.SELECT, Act.ANOTHER})
        and not reading.having(Role.ROW)
    ):
        # "Book me in" and "what's the address?" need a row, so the questions have gone on long enough.
        acts |= {Act.REST_ANY} if held_in(dialog) or edits else set()
    elif action.form == "offer" and not action.final and edits and not is_question(reading):
        is_arranging = reading.wishes and reading.wishes.keys() <= words.domain.details.keys()
        if is_arranging and action.row is not None and words.catalog.available(action.row, reading.wishes):
            acts |= {Act.SELECT}  # "can I come on Friday?" takes the row
    return replace(reading, acts=acts)


def _chosen(reading: Reading, dialog: Dialog) -> int | None:
    """The row that the user has settled on, or is being offered, unless this turn looks for another."""
    domain, deal = dialog.situation.ontology.domain, dialog.situation.top.deal
    if reading.acts & {Act.ANOTHER} or any(
        m.column in domain.columns for m in reading.having(Role.WISH, Role.SORT)
    ):
        return None
    named = next((mention.row for mention in reading.having(Role.ROW)), None)
    if named is not None:
        return named
    if dialog.action.row is not None:
        is_taken = reading.acts & AGREEING or deal.choice == TAKEN or dialog.action.form != "offer"
        return dialog.action.row if is_taken or domain.stay else None
    return deal.row if deal.choice == TAKEN else None
