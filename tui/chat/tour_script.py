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
from dqchat.tui.chat.panes.belief import action_in_words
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
        "A dialog agent must keep track of what you want, and choose what to do next. This tour shows two "
        "ways, live. The first books restaurants with a memory network: a neural network that keeps the "
        "dialog as a list of memories. It has learned from example dialogs which of them to read, and what "
        "to do. Press Enter."
    )


def _reading(trace: MemoryTrace) -> str:
    first = trace.outcome.readings[0].mentions[0]
    return (
        "The restaurants are rows of a spreadsheet. First a reader marks the words that bear on its "
        f"columns: “{trace.outcome.text[first.start : first.end]}” means {meaning(first)}, and it is "
        f"{_share(first.probability)} sure. It also names the turn's act, such as starting or saying yes, "
        "and any rival reading. What to do about it is not up to the reader."
    )


def _placeholders(trace: MemoryTrace) -> str:
    name, value = next(iter(trace.entities.items()))
    return (
        f"The network never sees “{value}”. Each value becomes a numbered placeholder, here [{name}], and a "
        "lookup table keeps the real one for the reply. So a cuisine or a city that it never met in "
        "training works as well as any other. The marks in <…> pass on the rest of what the reader found."
    )


def _hops(trace: MemoryTrace) -> str:
    return (
        "Each turn and decision is a memory. The network starts from your latest turn, and reads the "
        f"memories {len(trace.steps[-1].attention)} times. Each such hop shares out 100% of its attention: "
        "more to the memories that match what it has so far. It adds what they hold to that, and the next "
        "hop looks again. So your latest turn needs no attention itself."
    )


def _choices(trace: MemoryTrace) -> str:
    step = trace.steps[-1]
    return (
        "After the last hop, all that it has gathered is one list of numbers. Each possible move has such a "
        "list too, learned in training, and scores by how well the two match. "
        f"“{move_in_words(step.template)}” wins with {_share(step.probability)}. The network writes no "
        "words: each move has a ready-made sentence, filled in from the lookup table."
    )


def _dynamic_query(trace: MemoryTrace) -> str:
    rows = rows_of(trace.steps[-1], trace.sources)
    old, new = (max(row.weights) for row in rows if row.source in (("user", _ASKING), ("user", _CHANGING)))
    return (
        "Two memories now name a city: [LOC-1] Lisbon, then [LOC-2] Porto. Matching alone cannot tell which "
        "came last. So a second network (an LSTM) reads the memories in order, and adjusts what a hop looks "
        f"for at each one. This is the “dynamic query”. Here Porto's turn gets up to {new:.0%} of a hop, and "
        f"Lisbon's {old:.0%}."
    )


def _offered_memory(trace: MemoryTrace) -> int:
    return max(number for number, source in enumerate(trace.sources) if source == ("result", trace.offer))


def _results(trace: MemoryTrace) -> str:
    row = rows_of(trace.steps[-1], trace.sources)[_offered_memory(trace)]
    shares = " → ".join(f"{weight * 100:.0f}" for weight in row.weights)
    return (
        f"This turn took {len(trace.steps)} steps (F3 shows each). With enough known, the network chose to "
        "search, and each result became a memory, in the spreadsheet's order but with its rank. Then it "
        f"read its memory again, and offered {trace.offer}. Follow that result's row from left to right: the "
        f"hops gave it {shares}% of their attention."
    )


def _switched_off(trace: MemoryTrace, trial: Trial) -> str:
    first, again = move_in_words(trace.steps[-1].template), move_in_words(trial.step.template)
    verdict = f"“{first}” still wins" if first == again else f"“{again}” wins instead"
    return (
        "Did that memory matter? Here it is switched off, and the step is decided again. The name is still "
        "in the lookup table and can be picked, but the network no longer reads that it is the best. Now "
        f"{verdict}, with {_share(trial.step.probability)}. This is only a trial, which F5 makes with any "
        "memory."
    )


def _city(hypothesis: Hypothesis) -> str:
    return str(hypothesis.goal.get("city", "no city"))


def _nbest(trace: MediaTrace) -> str:
    kept = " and ".join(f"{_city(one)} at {_share(one.probability)}" for one in trace.belief[:2])
    return (
        "The second agent books hotels, and is built for speech, which gets misheard. The turn below plays "
        "a speech recognizer: two guesses, each with its probability. The agent replies on the likelier, "
        f"but keeps a hypothesis for each: {kept}. That list is its belief. The next stop explains the other "
        "figures."
    )


def _update(trace: MediaTrace) -> str:
    top, rival = trace.belief[:2]
    won, lost = (one.update or Update(0, 0, 0) for one in (top, rival))
    return (
        f"Each old hypothesis is paired with each new guess. {_city(top)} had {_share(won.prior)} (the "
        f"prior), and hearing it again ({_share(won.heard)}) fits. {_city(rival)} grows from Nice's "
        f"{_share(lost.prior)}, but people seldom change their minds, so it fits only {lost.fit:.2f}. "
        f"Multiply each row and scale to 100% for the new probability (the posterior). {_city(top)} leads, "
        "though it was never the best guess."
    )


def _frames(_: MediaTrace) -> str:
    return (
        "A hypothesis is a whole state of the dialog, kept as a tree. Its branches are frames, which group "
        "related values: a LODGING has a LOCATION, which has a city. A value that other hypotheses dispute "
        "is highlighted. The word in brackets says how far it has been checked: the user stated or repeated "
        "it, the agent echoed it in an earlier turn, or a yes confirmed it."
    )


def _summary(trace: MediaTrace) -> str:
    return (
        "The part that picks the next action is the policy. There are too many beliefs for it to learn "
        "each, so it gets a summary. Trees from training dialogs were grouped into clusters by which things "
        "they know, whatever the values. The top tree is nearest to cluster "
        f"{trace.summary.nearest[0].number} (distance 0 would be the same shape). The policy is told that, "
        "and roughly how sure things are."
    )


def _pomdp(_: MediaTrace) -> str:
    return (
        "The policy never sees what the user really wants. Choosing actions on such clues alone is a POMDP: "
        "a partially observable Markov decision process. Training counted how often each summary went with "
        "hidden mistakes, and where each action led. So from the summaries so far, the policy has its own "
        "guess at how many mistakes the top hypothesis holds."
    )


def _actions(trace: MediaTrace) -> str:
    return (
        "Rules list the actions that make sense now. For each kind, the policy has learned the reward to "
        "expect by the end, where a right booking earns much and each turn costs a little. The rules' own "
        f"priority mostly breaks ties. “{action_in_words(trace.scores[0].label)}” scores highest. The city "
        "can wait: the offer will name it, and the user can object then."
    )


def _check(trace: MediaTrace) -> str:
    check = next(score for score in trace.scores if score.label.startswith(CHECKS))
    onward = next(score for score in trace.scores if not score.label.startswith(CHECKS))
    verdict = "is worth the turn that it costs" if check.chosen else "is not worth a turn"
    return (
        "A few turns on, the head count is barely heard, and the top hypothesis has only "
        f"{_share(trace.belief[0].probability)}. Going on with “{action_in_words(onward.label)}” scores "
        f"{onward.mixed:.2f}, and checking with “{action_in_words(check.label)}” {check.mixed:.2f}. So a "
        f"check {verdict}. No rule says so: it was learned from rewards."
    )


def _farewell(_: Any) -> str:
    return (
        "So the memory network learns from example dialogs what to read and do, and trusts one reading of "
        "each turn. The POMDP manager keeps several hypotheses, and learns from rewards when to check them. "
        "Type a turn of your own, or press Enter to leave. The first agent is `dqchat restaurant`, and this "
        "one `dqchat media --show-belief`."
    )


_TABLE = (_ASKING, "any price", _CHANGING, "for two")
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
        "The hotel manager",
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
