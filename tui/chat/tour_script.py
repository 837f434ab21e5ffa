"""The tour: scripted turns for both agents, and what to say of each. The figures come from the trace."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple, cast

from dqchat.engine.chats.conversation import Conversation
from dqchat.engine.chats.setup import Setup
from dqchat.engine.media.trace import Hypothesis, MediaTrace, Update
from dqchat.engine.restaurant.trace import MemoryTrace
from dqchat.tui.chat.memory_chat import Forgetful
from dqchat.tui.chat.panes.attention import move_in_words, rows_of
from dqchat.tui.chat.panes.memory import Trial
from dqchat.tui.chat.panes.reading import meaning
from dqchat.tui.chat.prompt import typed_nbest
from dqchat.tui.drawing import percent

TODAY = date(2027, 3, 1)
_ASKING, _CHANGING = "Vietnamese food in Lisbon", "make that Porto"
CHECKS = ("confirm", "repeat", "read_back")


class Stop(NamedTuple):
    title: str
    turns: tuple[str, ...]  # the whole dialog so far
    panes: tuple[str, ...]  # the ids of those that matter
    tell: Callable[..., str]  # from the last turn's trace, and the trial if there is one
    mutes: bool = False  # whether the offered row's memory is switched off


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
    if not (trace and stop.mutes):
        return stop.tell(trace), None
    agent, memory = cast(Forgetful, conversation.agent), _offered_memory(trace)
    trial = Trial(memory, agent.decide_without(len(wanted) - 1, len(trace.steps) - 1, memory))
    return stop.tell(trace, trial), trial


def _share(probability: float) -> str:
    return percent(probability).strip()


def _welcome(_: Any) -> str:
    return (
        "A dialog agent must keep track of what you want, and choose what to do next. This tour shows two "
        "ways, live. First a memory network: it keeps the whole dialog as a list of memories, and has "
        "learned from example dialogs which of them to read and what to reply."
    )


def _reading(trace: MemoryTrace) -> str:
    first = trace.outcome.readings[0].mentions[0]
    return (
        "Both agents begin with the same reader. It marks the words that say something about a column of the "
        f"table: “{trace.outcome.text[first.start : first.end]}” means {meaning(first)}, and it is "
        f"{_share(first.probability)} sure of that. It decides nothing else."
    )


def _placeholders(trace: MemoryTrace) -> str:
    name, value = next(iter(trace.entities.items()))
    return (
        f"The network never sees “{value}”. Each value becomes a placeholder, here [{name}], and a lookup "
        "table records it, to be put back in the reply. This is recorded delexicalization: values that were "
        "never met in training work as well as the rest. Marks in <…> come from the reader."
    )


def _hops(trace: MemoryTrace) -> str:
    step = trace.steps[-1]
    return (
        f"Each turn and decision is a memory. The network reads them {len(step.attention)} times; each such "
        "hop shares out 100% of its attention, guided by your turn and by what the hop before found. Then it "
        f"scores the replies and searches that are possible: “{move_in_words(step.template)}” wins with "
        f"{_share(step.probability)}."
    )


def _dynamic_query(trace: MemoryTrace) -> str:
    rows = rows_of(trace.steps[-1], trace.sources)
    old, new = (max(row.weights) for row in rows if row.source in (("user", _ASKING), ("user", _CHANGING)))
    return (
        "Two turns on, two memories name a city. Which came last? An LSTM runs through the memories in "
        "order, and its state is added to the query that a hop matches with each. That is the dynamic "
        f"query: it lets attention depend on order. Here the later city gets up to {new:.0%} of a hop, and "
        f"the earlier {old:.0%}."
    )


def _offered_memory(trace: MemoryTrace) -> int:
    return max(number for number, source in enumerate(trace.sources) if source == ("result", trace.offer))


def _results(trace: MemoryTrace) -> str:
    row = rows_of(trace.steps[-1], trace.sources)[_offered_memory(trace)]
    shares = " → ".join(f"{weight * 100:.0f}" for weight in row.weights)
    return (
        "With every wish known, the network chose to search the table. Each result became a memory, with its "
        f"rank. Then it decided again, and offered {trace.offer}. Read that result's row from left to right: "
        f"the hops gave it {shares}% of their attention."
    )


def _muted(trace: MemoryTrace, trial: Trial) -> str:
    first, again = trace.steps[-1], trial.step
    verdict = "It still picks" if again.template == first.template else "It changes its choice, to"
    return (
        f"Did that memory matter? Here it is switched off, and the same step is decided again. {verdict} "
        f"“{move_in_words(again.template)}”, at {_share(again.probability)}; the first time it was "
        f"{_share(first.probability)} sure. This is only a trial, and the dialog stays as it was. F5 does "
        "the same with any memory."
    )


def _city(hypothesis: Hypothesis) -> str:
    return str(hypothesis.goal.get("city", "no city"))


def _nbest(trace: MediaTrace) -> str:
    kept = " and ".join(f"{_city(one)} at {_share(one.probability)}" for one in trace.belief[:2])
    return (
        "The second way is built for speech, which gets misheard. A recognizer gives an n-best list: guesses "
        f"with probabilities. Where the network took one reading, this manager keeps a hypothesis for each: "
        f"{kept}. That list is its belief."
    )


def _update(trace: MediaTrace) -> str:
    top, rival = trace.belief[:2]
    won, lost = (one.update or Update(0, 0, 0) for one in (top, rival))
    return (
        f"The user says the city again, and is again half heard. {_city(top)} had {_share(won.prior)} (its "
        f"prior), is heard at {_share(won.heard)}, and fits what it held. {_city(rival)} would be a change "
        f"of mind, so its fit is {lost.fit:.2f}. Multiply, scale to 100%, and {_city(top)} leads with "
        f"{_share(top.probability)}, though it was never the best guess."
    )


def _frames(_: MediaTrace) -> str:
    return (
        "Each hypothesis is a whole state of the dialog: a tree of frames (in capitals) with values as its "
        "leaves. The highlight shows where hypotheses differ. The word in brackets is a value's grounding: "
        "whether it was only stated, or also echoed by the agent, repeated, or confirmed with a yes."
    )


def _summary(trace: MediaTrace) -> str:
    nearest = trace.summary.nearest[0]
    return (
        "There are too many beliefs to learn an action for each. So the trees of simulated training dialogs "
        "were grouped into clusters by shape, values left out. The policy is told only the top tree's "
        f"nearest cluster ({nearest.number}, {nearest.distance:.2f} edits away) and how sure the belief is. "
        "From those summaries it infers whether a value is wrong."
    )


def _actions(trace: MediaTrace) -> str:
    chosen = next(score for score in trace.scores if score.chosen)
    return (
        "Rules list the legal actions, each with a fixed priority. The policy, a POMDP solved over the "
        "summaries, gives each a value: the reward to expect, where a right booking earns much and each turn "
        f"costs a little. The score mixes the two, and {chosen.label} is highest, with {chosen.mixed:.2f}."
    )


def _check(trace: MediaTrace) -> str:
    best, second = trace.scores[:2]
    verdict = (
        "Checking costs a turn, but here the risk of a wrong booking costs more."
        if best.label.startswith(CHECKS)
        else "A check would cost a turn, and here the policy would rather take the risk."
    )
    return (
        "A few turns on, the head count is barely heard, and the top hypothesis has only "
        f"{_share(trace.belief[0].probability)}. Now {best.label} scores {best.mixed:.2f}, and "
        f"{second.label} {second.mixed:.2f}. {verdict} Nobody wrote that as a rule: it was learned from "
        "rewards."
    )


def _farewell(_: Any) -> str:
    return (
        "The network learns from example dialogs what to read and reply, on one reading of each turn. The "
        "manager keeps several hypotheses, and learns from rewards when to check them. Type a turn of your "
        "own here, or press Enter to leave and try `dqchat restaurant` or `dqchat media --show-belief`."
    )


_TABLE = (_ASKING, "any price", _CHANGING, "for two")
_CITY = ("in Nice 0.6 | in Nîmes 0.4", "Nantes 0.55 | Nîmes 0.45", "with a pool")
_PARTY = (*_CITY, "any", "from 3 May for 2 nights", "2 people 0.45 | 3 people 0.35")

TOUR = (
    Chapter(
        "The memory network",
        Setup("restaurant", TODAY),
        (
            Stop("two ways to run a dialog", (), (), _welcome),
            Stop("reading a turn", _TABLE[:1], ("reading",), _reading),
            Stop("placeholders", _TABLE[:1], ("seen", "lookup"), _placeholders),
            Stop("hops", _TABLE[:2], ("attention", "templates"), _hops),
            Stop("the dynamic query", _TABLE, ("attention",), _dynamic_query),
            Stop("search results", _TABLE, ("attention",), _results),
            Stop("switching a memory off", _TABLE, ("attention", "templates"), _muted, mutes=True),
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
            Stop("choosing an action", _CITY, ("scores",), _actions),
            Stop("when checking pays", _PARTY, ("belief", "scores"), _check),
            Stop("the two compared", _PARTY, ("belief", "scores"), _farewell),
        ),
    ),
)
