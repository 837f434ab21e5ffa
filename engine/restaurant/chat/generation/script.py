"""The scripted agent that the network imitates. It knows what the user meant, whatever was read."""

from collections.abc import Iterator

from dqchat.engine.dialog.terms import booked_keys
from dqchat.engine.restaurant.chat.state import ANY, CALL, FIND, NEXT, RELAX, DialogState, Move
from dqchat.engine.restaurant.chat.templates import MOST_STEPS
from dqchat.engine.understanding.reading import AGREEING, Act, Reading, Role
from dqchat.kb.domain import Domain

_QUESTIONS = {Act.COUNT: "count", Act.LIST: "list", Act.COMPARE: "compare", Act.VALUES: "choices"}
_QUESTIONS |= {Act.DESCRIBE: "describe"}
_PLEASANTRIES = frozenset((Act.HELLO, Act.THANKS, Act.START))
_DOUBTING = frozenset((Act.NO, Act.HEDGE, Act.ANOTHER))
_PROMPTS = {
    "offered": "offer_again",
    "nothing": "no_results",
    "exhausted": "no_more",
    "booked": "anything_else",
}


def scripted_move(state: DialogState, meant: Reading, domain: Domain) -> Move:
    done = {move.name for move in state.heard.done}
    if state.stage == "found":
        return Move("offer", state.page[0])
    called_for = (move for move in _reactions(state, meant, domain) if move.name not in done)
    if len(done) < MOST_STEPS - 3 and (move := next(called_for, None)):
        return move
    if state.stage not in ("asking", "accepted"):
        return Move(_PROMPTS[state.stage])
    slots = (
        domain.search if state.stage == "asking" else [k for k in domain.slots if k in booked_keys(domain)]
    )
    if key := next((key for key in slots if state.is_open(key, domain)), None):
        return Move(f"ask:{key}")
    return Move(CALL if state.stage == "asking" else "confirm")


def _reactions(state: DialogState, meant: Reading, domain: Domain) -> Iterator[Move]:
    """All that a turn calls for before the next prompt, in order."""
    heard, acts = state.heard, meant.acts
    # "Can we do Friday?" only looks like a question.
    unanswerable = (
        Act.ASK in acts and not meant.mentions and acts <= {Act.ASK, *AGREEING, *_PLEASANTRIES, Act.NO}
    )
    about_a_row = unanswerable or bool(meant.having(Role.ASKED))
    alone = not meant.mentions and not acts - _PLEASANTRIES
    searching = state.stage == "asking" and bool(heard.changed or heard.voided) and not heard.rows
    remarks = {
        "start_over": Act.RESTART in acts or (alone and Act.START in acts and state.stage == "booked"),
        "hello": alone and Act.HELLO in acts,
        "welcome": alone and Act.THANKS in acts,
        "help": Act.HELP in acts,
        "off_topic": Act.OUT_OF_SCOPE in acts and not meant.wishes,
        "cannot_search": Act.UNMET in acts,
        "not_understood": not acts and len(meant.mentions) == len(meant.having(Role.ASIDE)),
        "invalid": len(heard.faults) > len(heard.reading.having(Role.LACKING)),
        "too_small": heard.unfit is not None,
    }
    yield from (Move(name) for name, due in remarks.items() if due)
    # To ask what another row is like is to consider it, and so is any question while nothing is on offer.
    elsewhere = bool(heard.rows) and heard.rows[0] != state.offer and Act.COMPARE not in acts
    considering = elsewhere and (state.offer is None or Act.DESCRIBE in acts)
    yield from (Move(name) for act, name in _QUESTIONS.items() if act in acts and not considering)
    if about_a_row and not acts & _QUESTIONS.keys() and not searching:
        missed = () if heard.reading.having(Role.ASKED) else meant.having(Role.ASKED)
        yield from [Move(f"tell:{mention.column}") for mention in missed] or [Move("answer")]
    if heard.reading.having(Role.LACKING):
        yield Move("lacks")
    if heard.done and heard.done[-1].name in ("book", "cancel"):
        yield Move("what_to_change" if heard.refused and heard.done[-1].name == "book" else "anything_else")
    if heard.cancels or (Act.CANCEL in acts and state.booking):
        yield Move("cancel" if heard.cancels else "cancel_it")
    if considering or Act.SELECT in acts or not (about_a_row or acts & _QUESTIONS.keys()):
        yield from _decisions(state, meant, domain)
    if Act.BYE in acts and not (heard.changed or acts & AGREEING):
        yield Move("goodbye")


def _decisions(state: DialogState, meant: Reading, domain: Domain) -> Iterator[Move]:
    """What a yes, a no or a choice comes to, given what was asked."""
    heard, acts, asked = state.heard, meant.acts, state.asked
    taking = bool(acts & AGREEING) and not acts & _DOUBTING
    refusing = Act.NO in acts and not heard.changed
    if heard.rows and heard.rows[0] != state.offer and Act.ANOTHER not in acts:
        yield Move(FIND, heard.rows[0])
    elif asked in domain.slots and state.is_open(asked, domain) and (Act.ANY in acts or refusing):
        yield Move("needed" if asked in booked_keys(domain) else ANY)
    elif asked == "no_results" and (taking or Act.ANY in acts):
        yield Move(RELAX)
    if heard.agreed and asked == "confirm":
        yield Move("book")
    if state.offer is None:
        pass
    elif Act.ANOTHER in acts or (refusing and asked == "offer"):
        yield Move(NEXT if state.seen else "drop")
    elif state.stage in ("offered", "exhausted") and not acts & _DOUBTING and not heard.faults:
        # To answer an offer with a day or a time is to take it.
        if taking or heard.rows or not meant.wishes.keys().isdisjoint(domain.details):
            yield Move("accept")
    elif asked in ("confirm", "what_to_change") and acts & _DOUBTING and not meant.wishes:
        yield Move("what_to_change")
    if refusing and asked in ("anything_else", "goodbye"):
        yield Move("goodbye")
