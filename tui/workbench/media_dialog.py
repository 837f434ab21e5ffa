"""An evaluated dialog, played again in the belief panes."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Footer

from dqchat.engine.chats.file import Exchange, Said
from dqchat.engine.media.evaluation import Evaluation
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.simulation.demonstration import Simulation
from dqchat.engine.simulation.episode import Outcome
from dqchat.kb.errors import InputError
from dqchat.tui.chat.media_chat import entry_of
from dqchat.tui.chat.panes.belief import PANES, BeliefPanes
from dqchat.tui.chat.transcript import Transcript
from dqchat.tui.drawing import plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.shell import title_line
from dqchat.tui.workbench.stepper import Stepper


def play_again(run: Evaluation, outcome: Outcome) -> tuple[list[Exchange[MediaTrace]], str, str]:
    """The dialog's turns, the user's true goal at the end, and the verdict."""
    manager = run.world.manager(run.played)
    user = Simulation(manager, partial(run.world.episode, manager, run.noise), outcome.seed)
    exchanges = []
    while not user.over:
        text, turn = user.step()
        exchanges.append(Exchange(Said(text, simulated=True), turn))
    return exchanges, user.goal, user.verdict


class ReplayScreen(Stepper):
    PANES: ClassVar[dict[str, str]] = PANES

    def __init__(self, run: Evaluation, group: Sequence[Outcome]) -> None:
        super().__init__(len(group), len(run.outcomes))
        self._run, self._group = run, group
        self._exchanges: list[Exchange[MediaTrace]] = []
        self._goal = Pane("True goal", "Playing the dialog again…", id="goal")
        self._panes = BeliefPanes()

    def compose(self) -> ComposeResult:
        yield self.heading
        with Horizontal(id="body"):
            yield Vertical(self.transcript, self._goal, id="talk")
            yield self._panes
        yield Footer(compact=True)

    def open_member(self, position: int) -> None:
        self._open(self._group[position], self.where)

    def open_dialog(self, index: int) -> None:
        self._open(self._run.outcomes[index])

    @work(exclusive=True)
    async def _open(self, outcome: Outcome, *remarks: str) -> None:
        try:
            self._exchanges, goal, verdict = await asyncio.to_thread(play_again, self._run, outcome)
        except InputError as error:
            self.app.tell(str(error), "error")
            return
        number = self._run.outcomes.index(outcome) + 1
        self.heading.update(title_line(self._run.policy, f"dialog {number}", *remarks))
        self._goal.show(partial(wrap, plain(goal)))
        self.transcript.tell(list(map(entry_of, self._exchanges)), after=verdict)

    def on_transcript_selected(self, _: Transcript.Selected) -> None:
        if self.transcript.selected is not None:
            self._panes.show(self._exchanges[self.transcript.selected].turn.trace)
