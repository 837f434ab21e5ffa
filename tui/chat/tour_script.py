"""The tour: scripted turns for both agents, and what to say of each. The figures come from the trace."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple, cast

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.setup import Setup
from dqchat.engine.media.trace import Hypothesis, MediaTrace
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.tui.chat.memory_chat import Forgetful
from dqchat.tui.chat.panes.attention import move_in_words, rows_of
from dqchat.tui.chat.panes.belief import action_in_words
from dqchat.tui.chat.panes.memory import Trial
from dqchat.tui.chat.panes.reading import meaning
from dqchat.tui.chat.prompt import typed_nbest
from dqchat.tui.drawing import percent

TODAY = date(2027, 3, 1)
CHECKS = ("confirm", "repeat", "read_back")


class Stop(NamedTuple):
    title: str
    turns: tuple[str, ...]  # the whole dialog so far
    panes: tuple[str, ...]  # the ids of those that matter
    tell: Callable[..., str]  # from the last turn's trace, and the trial if there is one
    switches_off: bool = False  # whether the offered row's memory is switched off


class Chapter(NamedTuple):
    title: str
    setup: Setup
    stops: tuple[Stop, ...]


def play(conversation: Conversation, stop: Stop) -> tuple[str, Trial | None]:
    """Bring a dialog to a stop, from wherever it stands. Gives the words for it, and its trial."""
    wanted = [typed_nbest(text) for text in stop.turns]
    while [exchange.said for exchange in conversation.exchanges] != wanted[: len(conversation.exchanges)]:
        conversation.undo()
    for said in wanted[len(conversation.exchanges) :]:
        conversation.say(said)
    trace = conversation.exchanges[-1].turn.trace if wanted else None
    try:
        return _told(conversation, stop, trace)
    except (ValueError, IndexError, StopIteration):  # the words look for something that did not happen
        return (
            "This turn went otherwise than the tour expects, perhaps through something that you taught.",
            None,
        )


def _told(conversation: Conversation, stop: Stop, trace: Any) -> tuple[str, Trial | None]:
    if not (trace and stop.switches_off):
        return stop.tell(trace), None
    agent, memory = cast(Forgetful, conversation.agent), _offered_memory(trace)
    trial = Trial(memory, agent.decide_without(len(stop.turns) - 1, len(trace.steps) - 1, memory))
    return stop.tell(trace, trial), trial


def _share(probability: float) -> str:
    return percent(probability).strip()


def _welcome(_: Any) -> str:
    return (
        "This tour shows two ways for an agent to track what you want and choose what to do next. The first "
        "is a memory network, which has learned from example dialogs how to book a restaurant."
    )


def _reading(trace: MemoryTrace) -> str:
    first = trace.outcome.readings[0].mentions[0]
    return (
        "A small model, the reader, first matches your words to the columns of a table of restaurants. It "
        f"is {_share(first.probability)} sure that “{trace.outcome.text[first.start : first.end]}” means "
        f"{meaning(first)}."
    )


def _placeholders(trace: MemoryTrace) -> str:
    name, value = next(iter(trace.entities.items()))
    return (
        f"The network sees the placeholder [{name}], and a lookup table keeps “{value}” for the reply. So it "
        "can handle cuisines and cities that it never met in training."
    )


def _hops(trace: MemoryTrace) -> str:
    return (
        "Each turn is stored as a memory, and the network reads its memories in "
        f"{len(trace.steps[-1].attention)} passes, called hops. A hop gives most attention to the memories "
        "that match your latest turn and what earlier hops found."
    )


def _choices(trace: MemoryTrace) -> str:
    step = trace.steps[-1]
    return (
        "The network scores every possible move against what the hops found, and "
        f"“{move_in_words(step.template)}” wins with {_share(step.probability)}. It writes no words itself, "
        "as each move has a ready-made sentence."
    )


def _dynamic_query(_: MemoryTrace) -> str:
    return (
        "Matching alone cannot tell which memory came later, such as Porto after Lisbon. So a recurrent "
        "network (an LSTM) reads them in order and adjusts what a hop looks for at each one: this is the "
        "“dynamic query”."
    )


def _offered_memory(trace: MemoryTrace) -> int:
    return max(number for number, source in enumerate(trace.sources) if source == ("result", trace.offer))


def _results(trace: MemoryTrace) -> str:
    row = rows_of(trace.steps[-1], trace.sources)[_offered_memory(trace)]
    shares = " → ".join(f"{weight * 100:.0f}" for weight in row.weights)
    return (
        "In this turn the network chose to search, and each result became a memory with its rank. The hops "
        f"then gave {trace.offer} {shares}% of their attention, and the network offered it."
    )


def _switched_off(trace: MemoryTrace, trial: Trial) -> str:
    first, again = move_in_words(trace.steps[-1].template), move_in_words(trial.step.template)
    verdict = f"“{first}” still wins" if first == again else f"“{again}” wins instead"
    return (
        f"With that result's memory switched off, {verdict}, with {_share(trial.step.probability)}. Press F5 "
        "to try this with any memory, which leaves the dialog as it is."
    )


def _city(hypothesis: Hypothesis) -> str:
    return str(hypothesis.goal.get("city", "no city"))


def _nbest(trace: MediaTrace) -> str:
    kept = " and ".join(f"{_city(one)} at {_share(one.probability)}" for one in trace.belief[:2])
    return (
        "The second agent books hotels and is built for speech, so this turn is a speech recognizer's two "
        f"guesses. The agent keeps a hypothesis for each, {kept}, and that list is its belief."
    )


def _update(trace: MediaTrace) -> str:
    top, rival = trace.belief[:2]
    return (
        "A hypothesis's old probability (prior) is multiplied by how surely the new words were heard, and "
        f"by how well they fit it. {_city(top)} came second twice and now leads, because a change of mind to "
        f"{_city(rival)} fits badly."
    )


def _frames(_: MediaTrace) -> str:
    return (
        "Each hypothesis is a tree of frames, such as LODGING and LOCATION, which group related values. The "
        "word in brackets says how well a value has been checked: stated, echoed, repeated or confirmed."
    )


def _summary(trace: MediaTrace) -> str:
    return (
        "The policy, which picks the next action, cannot learn every possible belief, so it gets a summary. "
        "It is told which cluster of training trees is most like the top one (cluster "
        f"{trace.summary.nearest[0].number}), and how sure the belief is."
    )


def _pomdp(_: MediaTrace) -> str:
    return (
        "The policy never sees what you really want, so from the summaries it guesses how many mistakes the "
        "top hypothesis holds. Acting on such guesses is a partially observable Markov decision process, or "
        "POMDP."
    )


def _actions(trace: MediaTrace) -> str:
    return (
        "Rules list the possible actions, and the policy has learned what reward to expect from each: a "
        "right booking earns much, and every turn costs a little. Here "
        f"“{action_in_words(trace.scores[0].label)}” scores highest."
    )


def _check(trace: MediaTrace) -> str:
    check = next(score for score in trace.scores if score.label.startswith(CHECKS))
    onward = next(score for score in trace.scores if not score.label.startswith(CHECKS))
    verdict = "is worth the turn that it costs" if check.chosen else "is not worth a turn"
    return (
        f"The number of people was barely heard, and “{action_in_words(check.label)}” scores "
        f"{check.mixed:.2f} against {onward.mixed:.2f} for “{action_in_words(onward.label)}”. The policy has "
        f"learned that a check here {verdict}."
    )


def _farewell(_: Any) -> str:
    return (
        "The memory network trusts one reading of each turn, while the POMDP manager keeps several and "
        "learns when to check them. Press Enter to leave, then try `dqchat restaurant` or "
        "`dqchat media --show-belief`."
    )


_TABLE = ("Vietnamese food in Lisbon", "any price", "make that Porto", "for two")
_CITY = ("in Nice 0.6 | in Nîmes 0.4", "Nantes 0.55 | Nîmes 0.45", "100 euros")
_PARTY = (*_CITY, "any", "from 3 May for 2 nights", "2 people 0.45 | 3 people 0.35")

TOUR = (
    Chapter(
        "The memory network",
        Setup("restaurant", TODAY),
        (
            Stop("two ways to run a dialog", (), (), _welcome),
            Stop("reading a turn", _TABLE[:1], ("reading",), _reading),
            Stop("placeholders", _TABLE[:1], ("seen", "lookup"), _placeholders),
            Stop("hops", _TABLE[:2], ("attention",), _hops),
            Stop("choosing a move", _TABLE[:2], ("templates",), _choices),
            Stop("the dynamic query", _TABLE, ("attention",), _dynamic_query),
            Stop("search results", _TABLE, ("attention", "templates"), _results),
            Stop(
                "switching a memory off", _TABLE, ("attention", "templates"), _switched_off, switches_off=True
            ),
        ),
    ),
    Chapter(
        "The POMDP manager",
        Setup("media", TODAY, policy="careful", seed=0),
        (
            Stop("the belief", _CITY[:1], ("heard", "belief"), _nbest),
            Stop("the update", _CITY[:2], ("heard", "belief"), _update),
            Stop("frame trees", _CITY, ("belief",), _frames),
            Stop("the summary", _CITY, ("summary",), _summary),
            Stop("why it is a POMDP", _CITY, ("summary",), _pomdp),
            Stop("choosing an action", _CITY, ("scores",), _actions),
            Stop("when checking pays", _PARTY, ("belief", "scores"), _check),
            Stop("looking back", _PARTY, ("belief", "scores"), _farewell),
        ),
    ),
)
