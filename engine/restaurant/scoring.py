"""Per-response and per-dialog accuracy, on the lexicalized text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from dqchat.engine.restaurant.babi.dialogs import Dialog
from dqchat.engine.restaurant.episodes import Choice, Episode
from dqchat.engine.restaurant.trace import Source
from dqchat.kb.text import fold


class Decider(Protocol):
    def decide(
        self, episodes: Sequence[Episode], *, fillable_only: bool
    ) -> Iterator[tuple[int, list[Choice]]]:
        """Each episode's number with its choices, in any order."""


class Question(NamedTuple):
    """One response of a dialog file."""

    expected: tuple[str, ...]  # the file's text; several where any of them is right
    say: Callable[[Choice], str]  # lexicalizes a choice at this point of the dialog


class EvalDialog(NamedTuple):
    """One dialog, ready for scoring: a question for each decision of its episodes, in order."""

    episodes: list[Episode]
    questions: list[Question]
    dialog: Dialog = ()  # as the file has it
    sources: Sequence[Sequence[Source]] = ()  # of each episode's memories, where those are not its lines


class Answer(NamedTuple):
    choice: Choice
    said: str
    right: bool


@dataclass(frozen=True, slots=True)
class Accuracy:
    answers: list[list[Answer]]  # for each dialog, for each of its responses

    @property
    def responses(self) -> int:
        return sum(map(len, self.answers))

    @property
    def tallies(self) -> list[tuple[int, int]]:
        """Each dialog's right responses, and all its responses."""
        return [(sum(answer.right for answer in dialog), len(dialog)) for dialog in self.answers]

    @property
    def per_response(self) -> float:
        return 100 * sum(answer.right for dialog in self.answers for answer in dialog) / self.responses

    @property
    def per_dialog(self) -> float:
        return (
            100 * sum(all(answer.right for answer in dialog) for dialog in self.answers) / len(self.answers)
        )


def mark(
    model: Decider,
    eval_dialogs: Sequence[EvalDialog],
    *,
    fillable_only: bool = True,
    on_progress: Callable[[float], None] = lambda done: None,
) -> Accuracy:
    """Score each response given the file's own history, as Bordes et al. do."""
    episodes = [episode for eval_dialog in eval_dialogs for episode in eval_dialog.episodes]
    choices: list[list[Choice]] = [[] for _ in episodes]
    for done, (number, decided) in enumerate(model.decide(episodes, fillable_only=fillable_only), start=1):
        choices[number] = decided
        on_progress(done / len(episodes))
    in_order = (choice for decided in choices for choice in decided)
    return Accuracy(
        [
            [_answer(question, next(in_order)) for question in eval_dialog.questions]
            for eval_dialog in eval_dialogs
        ]
    )


def _answer(question: Question, choice: Choice) -> Answer:
    said = question.say(choice)
    # The KB and the dialog file may differ in the case or accents of a value.
    return Answer(choice, said, said in question.expected or fold(said) in map(fold, question.expected))
