"""From a reader's reading to concepts, which are the leaves of an utterance's graph."""

from collections.abc import Iterator

from dqchat.engine.media.acts import ANOTHER, ENOUGH, NO, SKIP, YES, ask, given_up, inform, sort, withdraw
from dqchat.engine.media.frames import Concept
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Dialog
from dqchat.engine.media.negotiation import PICKED, TAKEN
from dqchat.engine.media.ontology import Ontology
from dqchat.engine.media.state import Concepts, State
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.domain import DEPARTURE, NIGHTS
from dqchat.kb.query import Constraint, Order

_ACTS = {Act.YES: YES, Act.NO: NO, Act.ANY: SKIP, Act.REST_ANY: ENOUGH, Act.ANOTHER: ANOTHER}


def concepts_of(reading: Reading, dialog: Dialog, search: Search) -> Concepts:
    """All of a reading that bears on the state."""
    ontology, state = search.ontology, dialog.situation.top
    concepts = [concept for act, concept in _ACTS.items() if act in reading.acts]
    for mention in reading.mentions:
        if mention.column in ontology.index or mention.column in ontology.bounds:
            overruled = mention.role != Role.WISH and mention.column in reading.wishes
            concepts += () if overruled else _mentioned(mention, ontology)
    offered = state.deal.row if dialog.action.row is None else dialog.action.row
    row = next((mention.row for mention in reading.having(Role.ROW) if mention.row is not None), None)
    if row is None and Act.SELECT in reading.acts:
        row = offered
    if row is not None and (row != offered or not {YES, NO, ANOTHER} & set(concepts)):
        # A yes beside another row is no yes to the one on offer.
        concepts = [concept for concept in concepts if concept not in (YES, ANOTHER)]
        concepts += _picked(row, Act.SELECT in reading.acts, state, reading, search)
    return tuple(dict.fromkeys(concepts))


def _mentioned(mention: Mention, ontology: Ontology) -> list[Concept]:
    key, role, wish = mention.column, mention.role, mention.constraint
    detail = key in ontology.domain.details
    slots = ontology.bounds.get(key, [key])
    if role == Role.WISH and wish and not (detail and wish.single is None):  # a range cannot be booked
        values = ontology.values_for(key, wish).items()
        return [withdraw(slot) if value is None else inform(slot, value) for slot, value in values]
    if role == Role.ANY or (role == Role.WISH and not wish):
        return given_up(key, ontology)
    if role in (Role.WISH, Role.REOPEN, Role.LACKING, Role.INVALID):
        both_ends = ontology.stay and key in (DEPARTURE, NIGHTS)
        return [withdraw(slot) for slot in ((DEPARTURE, NIGHTS) if both_ends else slots)]
    if role == Role.SORT and not detail:
        return [sort(Order(key, mention.descending))]
    return [ask(key)] if role == Role.ASKED else []


def _picked(row: int, taken: bool, state: State, reading: Reading, search: Search) -> Iterator[Concept]:
    """Whoever picks a row gives up the earlier wishes that it fails, and need not be asked where it is."""
    catalog, ontology = search.catalog, search.ontology
    yield Concept("pick", TAKEN if taken else PICKED, row)
    held = search.query(state).constraints
    for key in [key for key in catalog.domain.columns if key not in reading.wishes]:
        cell, question = catalog.cell(row, key), ontology.questions.get(key)
        if question and not question.optional and isinstance(cell, str):
            yield from _mentioned(Mention(0, 0, Role.WISH, key, Constraint.of(cell)), ontology)
        elif key in held and not catalog.mask(key, held[key]) & catalog.only(row):
            # The size of a party is a fact, not a wish.
            yield from () if catalog.domain.columns[key].kind == "people" else given_up(key, ontology)
