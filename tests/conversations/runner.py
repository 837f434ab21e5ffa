"""Plays written conversations against any agent, through the JSON that scripts see."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from dqchat.engine.experiments.intervals import percent_interval

FOLDER = Path(__file__).parent
MAX_TURNS = 25


@dataclass(frozen=True)
class Conversation:
    name: str
    today: date
    lang: str
    goal: dict[str, Any]
    say: list[str]  # sent first, whatever is asked
    # By value of `asks`, with `nothing` for null. A list is used up in order and its last entry repeats.
    # `wrong` opens a correction, which goes on with the last answer for what was wrong.
    answers: dict[str, str | list[str]]


class Judge(Protocol):
    def mistakes(self, goal, answer) -> list[str]:
        """The keys of the goal that an offer or a read-back gets wrong."""

    def booked_right(self, goal, answer) -> bool: ...


class Outcome(NamedTuple):
    verdict: str  # "right", "wrong" or "unfinished"
    turns: int
    transcript: str


def load_conversations(pattern):
    conversations = []
    for path in sorted(FOLDER.glob(pattern)):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        today, lang = date.fromisoformat(data["today"]), data.get("lang", "en")
        conversations += [Conversation(today=today, lang=lang, **entry) for entry in data["conversation"]]
    return conversations


def play(agent, conversation, judge, *, attentive=True):
    """A user who is not attentive agrees to whatever is offered or read back."""
    agent.reset()
    script, asked, lines = list(conversation.say), Counter(), []
    answer = None
    for turn in range(1, MAX_TURNS + 1):
        text = script.pop(0) if script else _reply(conversation, answer, asked, judge if attentive else None)
        answer = agent.respond(text).to_json()
        lines += [f"> {text}", *answer["replies"]]
        if answer["booking"]:
            right = judge.booked_right(conversation.goal, answer)
            return Outcome("right" if right else "wrong", turn, "\n".join(lines))
    return Outcome("unfinished", MAX_TURNS, "\n".join(lines))


def _reply(conversation, answer, asked, judge):
    def written(key, position=-1):
        # Asked for something with no answer of its own, the user says the opening turn again.
        entry = conversation.answers.get(key, conversation.say[0])
        return entry if isinstance(entry, str) else entry[min(position, len(entry) - 1)]

    asks = answer["asks"] or "nothing"
    if judge and asks in ("offer", "confirm") and (keys := judge.mistakes(conversation.goal, answer)):
        return ", ".join(dict.fromkeys([written("wrong"), *map(written, keys)]))
    asked[asks] += 1
    return written(asks, asked[asks] - 1)


def check_studied(conversations, run, agent):
    """Each ends in the right booking, but for just those that `still_failing.toml` lists."""
    known = tomllib.loads((FOLDER / "still_failing.toml").read_text(encoding="utf-8"))[agent]
    outcomes = [(c.name, run(c, attentive=True)) for c in conversations]
    assert {name: o.transcript for name, o in outcomes if o.verdict != "right" and name not in known} == {}
    assert set(known) <= {name for name, o in outcomes if o.verdict != "right"}, "these now pass"


def check_fresh(conversations, run):
    for attentive in (False, True):
        outcomes = [run(conversation, attentive=attentive) for conversation in conversations]
        print(f"\n{'Attentive' if attentive else 'Inattentive'} users: {summary(outcomes)}")
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    assert len(outcomes) >= 100
    assert verdicts["right"] >= 0.9 * len(outcomes)
    assert verdicts["wrong"] < 0.01 * len(outcomes)


def summary(outcomes):
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    low, high = percent_interval(verdicts["right"], len(outcomes))
    turns = sum(outcome.turns for outcome in outcomes) / len(outcomes)
    return (
        f"{verdicts['right']} of {len(outcomes)} right (95%: {low:.1f}–{high:.1f}%), "
        f"{verdicts['wrong']} wrong, {verdicts['unfinished']} unfinished, {turns:.1f} turns on average"
    )
