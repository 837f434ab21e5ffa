"""What a network may decide in a domain, and what must be at hand for each decision: the gates."""

from dqchat.engine.dialog.terms import booked_keys
from dqchat.engine.restaurant.chat.state import ANY, CALL, FIND, NEXT, RELAX, DialogState
from dqchat.engine.restaurant.entities import NAME, placeholder
from dqchat.engine.restaurant.episodes import Template
from dqchat.engine.understanding.reading import Act, Role
from dqchat.kb.domain import Domain

INDICES = 12  # of each entity type, between two restarts of the memory
MOST_STEPS = 10
GO_ON = "steps"  # at hand until a turn has used up its steps

# After a prompt the agent waits for the user. After the others it decides again.
PROMPTS = (
    *("offer", "offer_again", "no_results", "no_more", "lacks", "confirm"),
    *("what_to_change", "cancel_it", "anything_else", "goodbye"),
)
ASIDES = (
    *("hello", "welcome", "help", "off_topic", "not_understood", "cannot_search", "needed", "invalid"),
    *("answer", "describe", "count", "list", "compare", "choices"),
    *("accept", "drop", "too_small", "book", "cancel", "start_over"),
)
_NEEDS = {
    ANY: "question",
    RELAX: "nothing",
    CALL: "query",
    NEXT: "searched",
    "offer": "page",
    "offer_again": "offer",
    "no_results": "nothing",
    "no_more": "offer",
    "lacks": "lacking",
    "accept": "offer",
    "confirm": "details",
    "book": "read-back",
    "cancel": "cancelling",
    "cancel_it": "booking",
    "start_over": "restarting",
}


def templates_for(domain: Domain) -> list[Template]:
    """They hold no wording, so a reply can be reworded without training."""
    keyed = (*(f"ask:{key}" for key in domain.slots), *(f"tell:{key}" for key in domain.columns))
    return [_template(name) for name in (*PROMPTS, ANY, RELAX, CALL, NEXT, FIND, *ASIDES, *keyed)]


def waits(name: str) -> bool:
    return name in PROMPTS or name.startswith("ask:")


def holes() -> dict[str, list[str]]:
    return {NAME: [placeholder(NAME, index) for index in range(1, INDICES + 1)]}


def at_hand(state: DialogState, domain: Domain, *, guided: bool = True) -> set[str]:
    """The needs that are met. Training is not `guided`, so the network learns which slots are open."""
    heard, offered = state.heard, state.offer is not None and state.stage != "found"
    unknown = [key for key in domain.slots if state.is_open(key, domain)]
    needed = booked_keys(domain)
    details = offered and set(unknown).isdisjoint(needed)
    met = {
        GO_ON: len(heard.done) < MOST_STEPS - 1,
        "query": not guided or set(unknown).isdisjoint(domain.search),
        "question": state.asked in unknown and state.asked not in needed,
        "searched": bool(state.seen),
        "page": state.stage == "found",
        "nothing": state.stage == "nothing",
        "offer": offered,
        "lacking": bool(heard.reading.having(Role.LACKING)),
        "details": details,
        "read-back": details and heard.agreed and state.asked == "confirm",
        "cancelling": heard.cancels,
        "restarting": bool(heard.reading.acts & {Act.RESTART, Act.START, Act.CANCEL}),
        "booking": state.booking is not None,
    }
    # A detail is asked for once there is a row to book, or if the user has brought it up.
    raised = {mention.column for mention in heard.reading.mentions}
    due = [key for key in unknown if offered or key in domain.search or key in raised]
    askable = due if guided else domain.slots
    return {need for need, holds in met.items() if holds} | {f"ask:{key}" for key in askable}


def gated(template: Template) -> Template:
    """With its gate, which a checkpoint cannot take away."""
    need = template.name if template.name.startswith("ask:") else _NEEDS.get(template.name)
    return template._replace(needs=template.needs | {need}) if need else template


def _template(name: str) -> Template:
    hole, needs = (NAME,) * (name in ("offer", FIND)), frozenset(() if waits(name) else [GO_ON])
    return gated(Template(name + " {}" * len(hole), (f"<{name}>",), hole, needs, name, waits(name)))
