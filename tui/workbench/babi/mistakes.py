"""A bAbI run's mistakes, each with the acts that it confuses."""

import re
from collections.abc import Hashable
from functools import cache

from dqchat.engine.restaurant.babi.acts import act_of
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Exchange
from dqchat.engine.restaurant.chat.notes import is_note
from dqchat.engine.restaurant.entities import PLACEHOLDER
from dqchat.engine.restaurant.episodes import Choice
from dqchat.engine.restaurant.experiments import Result
from dqchat.tui.workbench.mistakes import Mistake, Place, Scored, Tag

EXPECTED_ACT, CHOSEN_ACT = "expected act", "chosen act"

_NAME = re.compile(r":? \w+_\w+")  # of a restaurant, its phone or its address


def user_turns(result: Result, dialog: int) -> list[str]:
    """One for each response. In the built-in corpus a turn may first get a note, which is no response."""
    turns, noted = [], ""
    for user, system in (line for line in result.eval_dialogs[dialog].dialog if isinstance(line, Exchange)):
        if result.run.corpus.name == "builtin" and is_note(system):
            noted = user
        else:
            turns.append(noted or user)
            noted = ""
    return turns


def scored_of(name: str, result: Result) -> Scored:
    mistakes: dict[Hashable, Mistake] = {}
    for dialog, answers in enumerate(result.marks.answers):
        if not (wrong := [response for response, answer in enumerate(answers) if not answer.right]):
            continue
        decisions, turns = result.decisions(dialog), user_turns(result, dialog)
        for response in wrong:
            answer, right = answers[response], decisions[response][1].right
            text = result.eval_dialogs[dialog].questions[response].expected[0]
            expected, chosen = _pattern(right[0]) if right else text, _pattern(answer.choice)
            fault = "other entities" if chosen == expected else "other words"
            # The chat's templates have names, and those are its acts.
            expected_act = (right[0].template.name if right else "") or _act(text)
            chosen_act = answer.choice.template.name or _act(answer.said)
            tags = (
                Tag(EXPECTED_ACT, expected_act),
                Tag(CHOSEN_ACT, chosen_act),
                Tag("fault", f"the right act, {fault}" if expected_act == chosen_act else "another act"),
                Tag("in its dialog", "the first mistake" if response == wrong[0] else "a later mistake"),
                Tag("the user", "was silent" if turns[response] == SILENCE else "spoke"),
            )
            kind = expected, "the same, with other entities" if chosen == expected else chosen
            place = Place(dialog, response)
            mistakes[place] = Mistake(place, kind, (turns[response], text, answer.said), tags)
    return Scored(name, mistakes, result.marks.responses, len(result.eval_dialogs))


@cache
def _act(reply: str) -> str:
    """Tasks 1-5 have one wording for an act, so there a reply without its names stands for one."""
    return _NAME.sub("", act_of(reply))


def _pattern(choice: Choice) -> str:
    """A template stands for all its indices."""
    return PLACEHOLDER.sub(r"[\1-n]", str(choice))
