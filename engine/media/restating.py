"""What an n-best list means after the system's action, and beside the table."""

from dqchat.engine.media.acts import NO, SKIP, YES, given_up, inform, no_preference
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.frames import ANY, Concept, Value
from dqchat.engine.media.goal import Search
from dqchat.engine.media.ontology import Ontology, Question
from dqchat.engine.media.state import Action, Concepts

ABSENT = 0.05  # how likely a value that no row has is, beside one that some row has


def restate(utterance: Concepts, action: Action, ontology: Ontology, *, chat: bool) -> Concepts:
    """A person who withdraws a value is asked for another, where a simulated user never had one."""
    question = ontology.questions.get(action.asks or "")
    restated: list[Concept] = []
    for concept in utterance:
        act, slot, value = concept
        if act == "inform":
            restated += [] if value == ANY and _required(slot, ontology) else [concept]
        elif act == "withdraw" and not chat and slot in ontology.questions and not _required(slot, ontology):
            restated += given_up(ontology.column_of(slot), ontology)
        elif action.proposes and (concept == SKIP or (chat and concept == YES)):
            restated += [
                no_preference(c.slot) if chat and c.act == "withdraw" else c for c in action.proposes
            ]
            for group in ontology.questions.values() if chat else ():
                restated += _all_named(action.proposes, group)
        elif concept != SKIP or not _required(action.asks, ontology):
            restated.append(concept)
    if action.also_asks:
        restated += _all_named(utterance, ontology.questions[action.also_asks])
    if action.form != "ask" or not question or not question.optional:
        return tuple(restated)
    if utterance == (NO,):
        return (SKIP,)
    if question.covers:
        restated += _all_named(utterance, question)
    elif ontology.columns[question.slot].kind == "flag" and all(c.slot != question.slot for c in utterance):
        restated = [{YES: inform(question.slot), NO: SKIP}.get(concept, concept) for concept in restated]
    return tuple(restated)


def _all_named(utterance: Concepts, question: Question) -> list[Concept]:
    """Naming some of the things that a question covers answers it for the rest too."""
    return [no_preference(question.slot)] * any(concept.slot in question.covers for concept in utterance)


def _required(slot: str | None, ontology: Ontology) -> bool:
    """Whether nothing can be booked without a value for it."""
    if slot is None or slot not in ontology.domain.details:
        return False
    question = ontology.questions.get(slot)
    return ontology.index[slot] in ontology.stay or (question is not None and not question.optional)


def _unheard_of(slot: str, value: Value, search: Search) -> bool:
    """A bound just beyond the table's is a likely wish, as after "anything cheaper?"."""
    if search.allowed(slot, value):
        return False
    return search.ontology.columns[slot].kind in ("category", "list") or search.far_fetched(slot, value)


def weigh_by_table(heard: NBest, search: Search) -> NBest:
    """The table as a prior: of two ways to hear the same slots, a value that no row has is the less likely.

    Entries that give other slots keep their share, so what the user surely said is never dropped for it.
    """
    if len(heard) == 1:
        return heard
    rivals: dict[frozenset[str], list[tuple[Concepts, float, float]]] = {}
    for utterance, p in heard:
        given = [(slot, value) for act, slot, value in utterance if act == "inform"]
        prior = ABSENT if any(_unheard_of(slot, value, search) for slot, value in given) else 1.0
        rivals.setdefault(frozenset(slot for slot, _ in given), []).append((utterance, p, p * prior))
    weighed = []
    for entries in rivals.values():
        scale = sum(p for _, p, _ in entries) / (sum(weight for _, _, weight in entries) or 1)
        weighed += [(utterance, weight * scale) for utterance, _, weight in entries]
    return weighed
