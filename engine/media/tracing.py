"""Turning a dialog's inner state into the trace that screens and `--json` show."""

from dqchat.engine.media.actions import describe
from dqchat.engine.media.belief import NBest
from dqchat.engine.media.goal import flat_goal, known
from dqchat.engine.media.manager import Dialog, Manager
from dqchat.engine.media.ontology import hotel_ontology
from dqchat.engine.media.state import Action, Concepts, State, state_graph
from dqchat.engine.media.trace import Booking, FlatGoal, Heard, Hypothesis, MediaTrace, Score
from dqchat.kb.hotels import FACILITIES, Hotels

_GOAL_KEY = {"nights": "departure", "adults": "guests", "children": "guests", "hotel": "confirm"}
_GOAL_KEY |= dict.fromkeys(FACILITIES, "facilities")


def awaited(dialog: Dialog) -> tuple[str | None, FlatGoal | None]:
    """The `asks` and `confirming` of the JSON interface."""
    action = dialog.action
    asks = "confirm" if action.confirms else action.asks and _GOAL_KEY.get(action.asks, action.asks)
    if asks != "confirm":
        return "offer" if action.form == "offer" else asks, None
    # Given the rest of the goal, nights read back as a departure, and adults as guests.
    rest = [pair for pair in known(dialog.situation.top.values) if pair[0] not in FACILITIES]
    keys = {_GOAL_KEY.get(slot, slot) for slot, _ in action.says}
    return asks, {key: value for key, value in flat_goal([*rest, *action.says]).items() if key in keys}


def trace_of(
    dialog: Dialog, heard: NBest, said: Concepts | None, manager: Manager, aside: str | None = None
) -> MediaTrace:
    """`aside` names what the agent did in a turn in which the manager took no action."""
    action, hotels = dialog.action, manager.hotels
    asks, confirming = (None, None) if aside else awaited(dialog)
    offered = action.hotel if action.form == "offer" and not aside else None
    return MediaTrace(
        heard=tuple(Heard(_label(utterance), p) for utterance, p in heard),
        said=None if said is None else _label(said),
        belief=tuple(_hypothesis(state, q, hotels) for state, q in dialog.situation.belief),
        summary=manager.policy.summarize(dialog),
        scores=() if aside else _scores(dialog, manager),
        action=aside or action.summary,
        asks=asks,
        confirming=confirming,
        offer=None if offered is None else hotels.rows[offered].name,
        booking=_booking(action, hotels) if action.form == "book" else None,
    )


def _label(utterance: Concepts) -> str:
    return " ".join(map(str, utterance)) or "nothing"


def _hypothesis(state: State, probability: float, hotels: Hotels) -> Hypothesis:
    name = None if state.deal.hotel is None else hotels.rows[state.deal.hotel].name
    graph = state_graph(state, hotel_ontology(), name)
    return Hypothesis(probability, graph, flat_goal(known(state.values)), state.matches)


def _scores(dialog: Dialog, manager: Manager) -> tuple[Score, ...]:
    decision = dialog.decision
    scores = (
        Score(
            describe(action, manager.search),
            rule if decision.values else decision.scores[number],
            decision.values[number] if decision.values else None,
            decision.scores[number],
            action == dialog.action,
        )
        for number, (action, rule) in enumerate(dialog.options)
    )
    return tuple(sorted(scores, key=lambda score: -score.mixed))


def _booking(action: Action, hotels: Hotels) -> Booking:
    assert action.hotel is not None
    hotel, goal = hotels.rows[action.hotel], flat_goal(action.says)
    guests, rooms = (
        count if isinstance(count := goal.get(key), int) else None for key in ("guests", "rooms")
    )
    return Booking(
        hotel.name, str(goal["arrival"]), str(goal["departure"]), hotel.city, hotel.price, guests, rooms
    )
