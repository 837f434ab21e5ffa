"""The turns that move the search on, ask a question, or say nothing that can be used."""

from collections.abc import Sequence
from dataclasses import replace

from dqchat.engine.dialog import answers
from dqchat.engine.media.actions import GREET
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.chat.answering import Answer, is_question
from dqchat.engine.media.chat.draft import Draft
from dqchat.engine.media.chat.hearing import held_in
from dqchat.engine.media.chat.replies import dropped
from dqchat.engine.media.chat.steering import as_meant, for_manager
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.normalization import concepts_of
from dqchat.engine.media.state import Action, Concepts
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.query import Query


def converse(draft: Draft, readings: Sequence[Reading], prompt: Action | None) -> None:
    before, offers = draft.state.dialog, draft.state.offers
    meant = [as_meant(reading, before, offers, draft.words, draft.today) for reading in readings]
    top, notes = meant[0]
    draft.replies += notes
    draft.heard = _concepts(draft, [for_manager(reading, before, offers) for reading, _ in meant])
    has_news = bool(draft.heard[0][0])
    if has_news:
        draft.step(draft.heard, prompt)
        draft.soften(before.action)
        draft.replies += dropped(draft.words, before, draft.state.dialog, top)
        _note_choice(draft, before, top)
        for mention in top.having(Role.LACKING):  # That wish is not to be passed over.
            if mention.column in draft.manager.ontology.index and mention.column not in top.wishes:
                draft.put(Action("ask", mention.column, draft.action.says * (draft.action.form == "ask")))
    if is_question(top):
        draft.aside = None if has_news else "answer"
        if has_news and not top.having(Role.ROW) and Act.COMPARE not in top.acts:  # "it" is the new offer
            draft.state = replace(draft.state, offers=offers.mention(draft.action.row))
        _answer(draft, top)
    elif not has_news:
        _acknowledge(draft, top)
        if draft.action.form != "book":
            draft.follow(draft.manager.insist(before))
            if Act.REPEAT not in top.acts:
                draft.soften(before.action)
    if draft.action.form == "book" and not has_news:
        draft.aside = "answer"
        if not draft.replies or (Act.ASK in top.acts and not top.mentions):  # It may be "what did I book?".
            draft.keep_booking()
    elif draft.action.form == "greet" and draft.state.offers.listed:
        draft.replies.append(draft.words("answer.which"))
    else:
        draft.prompt(before, top)


def _note_choice(draft: Draft, before: Dialog, reading: Reading) -> None:
    """A row that is chosen before its details are in is "it" from now on."""
    deal = draft.state.dialog.situation.top.deal
    is_new = deal.row != before.action.row and reading.having(Role.ROW)
    if is_new and deal.choice and deal.row is not None and draft.action.row is None:
        draft.state = replace(draft.state, offers=draft.state.offers.offer(deal.row))
        draft.replies.append(draft.words("say.taken", name=draft.words.name(deal.row)))


def _concepts(draft: Draft, readings: Sequence[Reading]) -> NBest:
    """Readings that differ only in what the manager ignores are one."""
    merged: dict[Concepts, float] = {}
    for reading in readings:
        concepts = concepts_of(reading, draft.state.dialog, draft.manager.search)
        merged[concepts] = merged.get(concepts, 0.0) + reading.probability
    # A reader gives only its best readings. What they leave over is no sign that nothing was said.
    scale = draft.audible / (sum(merged.values()) or 1)
    return sorted(((concepts, p * scale) for concepts, p in merged.items()), key=lambda entry: -entry[1])


def _answer(draft: Draft, reading: Reading) -> None:
    dialog = draft.state.dialog
    query = Query(held_in(dialog), dialog.situation.top.deal.order)
    answer = Answer(draft.words, reading, query, draft.state.offers)
    draft.listing, draft.state = answer.listing, replace(draft.state, offers=answer.offers)
    draft.replies += [" ".join(answer.sentences)] * bool(answer.sentences)
    draft.replies += answer.listing.lines if answer.listing else ()
    _follow_up(draft, reading, answer)


def _follow_up(draft: Draft, reading: Reading, answer: Answer) -> None:
    """What to say after an answer, if not the same as before."""
    dialog, action, row = draft.state.dialog, draft.action, answer.focus
    if draft.state.booked or (row is not None and row == action.row):
        return
    is_free = action.row is None and (action.form == "greet" or row != dialog.situation.top.deal.row)
    matching = draft.manager.search.mask(dialog.situation.top.values)
    fits = row is not None and matching & draft.words.catalog.only(row)
    if fits and (is_free or reading.acts & {Act.DESCRIBE, Act.COMPARE, Act.LIST}):
        # With nothing else on the table, the row that the user is asking about is the one to offer.
        pick = Reading(mentions=(Mention(0, 0, Role.ROW, row=row),))
        draft.put(GREET)
        concepts = concepts_of(pick, draft.state.dialog, draft.manager.search)
        draft.follow(draft.manager.step(draft.state.dialog, [(concepts, 1.0)]))
        draft.described = row
    elif answer.listing:
        draft.put(GREET)
    elif action.form == "greet" and not answer.offers.listed:
        draft.follow(draft.manager.insist(dialog))


def _acknowledge(draft: Draft, reading: Reading) -> None:
    """Of a turn that says nothing of the goal."""
    words, acts, action = draft.words, reading.acts, draft.action
    if Act.HELP in acts:
        draft.replies.append(words("note.help", names=answers.searchable(words)))
    elif Act.THANKS in acts and not acts & {Act.HEDGE, Act.YES}:
        draft.replies.append(words("note.thanks"))
    elif action.final and acts & {Act.HEDGE, Act.YES}:
        draft.replies.append(words("say.no_hurry"))
    elif not (acts or draft.replies or action.form == "book"):
        hint = "" if held_in(draft.state.dialog) else words("note.hint", names=answers.searchable(words))
        draft.replies.append(f"{words('note.nonsense')} {hint}".strip())
