"""Dialog files through the chat's memory, for training and for scoring."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from dqchat.engine.restaurant.babi.dialogs import SILENCE, Dialog, Exchange, Fact
from dqchat.engine.restaurant.chat.lookups import read_results
from dqchat.engine.restaurant.chat.memory import Memory, act_of
from dqchat.engine.restaurant.chat.state import DialogState
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.entities import LookupTable, Pieces
from dqchat.engine.restaurant.episodes import Choice
from dqchat.engine.restaurant.scoring import EvalDialog, Question
from dqchat.kb.errors import InputError


class UnknownReply(InputError):
    def __init__(self, text: str, standing: DialogState) -> None:
        super().__init__(f"the agent has no reply that reads {text!r} at that point of the dialog")
        self.text, self.standing = text, standing


def replay(
    dialog: Dialog,
    wording: Wording,
    read: Callable[[str], Pieces],
    new_table: Callable[[], LookupTable] = LookupTable,
) -> EvalDialog:
    """Each response as the live agent would face it, had it said all that the file says before."""
    memory = Memory(wording, new_table)
    exam = EvalDialog([], [], dialog)
    for is_result, lines in groupby(dialog, key=lambda line: isinstance(line, Fact)):
        if is_result:
            memory.receive(read_results([line for line in lines if isinstance(line, Fact)], wording.domain))
            continue
        for user, system in (line for line in lines if isinstance(line, Exchange)):
            if user != SILENCE or not memory.query:
                memory.hear(read(user))
            if not exam.episodes or exam.episodes[-1] is not memory.episode:
                exam.episodes.append(memory.episode)
            act = wording.recognize(system, memory.standing)
            if act is None:
                raise UnknownReply(system, memory.standing)
            choice = memory.choice_of(act)
            decision = memory.decision()
            possible = choice is not None and choice.template.needs <= decision.at_hand
            memory.episode.decisions.append(
                decision._replace(right=(choice,)) if choice and possible else decision
            )
            exam.questions.append(
                Question((system,), partial(_say, wording, memory.episode.table, memory.standing))
            )
            memory.act(act)
    return exam


def _say(wording: Wording, table: LookupTable, standing: DialogState, choice: Choice) -> str:
    return wording.say(act_of(choice, table), standing)
