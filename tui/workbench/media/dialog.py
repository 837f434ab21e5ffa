"""An evaluated dialog, played again in the belief panes, or beside a rival's with the same user."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from dqchat.engine.chats.file import Exchange, Said
from dqchat.engine.media.evaluation import Evaluation
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.simulation.demonstration import Simulation
from dqchat.engine.simulation.episode import Outcome
from dqchat.kb.errors import InputError
from dqchat.tui.chat.media_chat import entry_of
from dqchat.tui.chat.panes.belief import PANES, BeliefPanes
from dqchat.tui.drawing import BAD, GOOD, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.workbench.mistakes import LAST_TURN, Place
from dqchat.tui.workbench.stepper import Stepper, Turns, Walk


def simulation_of(run: Evaluation, seed: int) -> Simulation:
    manager = run.world.manager(run.played)
    return Simulation(manager, partial(run.world.episode, manager, run.noise), seed)


def play_again(run: Evaluation, outcome: Outcome) -> tuple[list[Exchange[MediaTrace]], str, str]:
    """The dialog's turns, the user's true goal at the end, and the verdict."""
    user = simulation_of(run, outcome.seed)
    exchanges = []
    while not user.over:
        text, turn = user.step()
        exchanges.append(Exchange(Said(text, simulated=True), turn))
    return exchanges, user.goal, user.verdict


class Replay(Vertical):
    """One policy's dialog, over the goal that the user ended with."""

    def __init__(self, run: Evaluation) -> None:
        super().__init__()
        self.exchanges: list[Exchange[MediaTrace]] = []
        self.transcript = Turns(run.policy)
        self._run = run
        self._goal = Pane("True goal", "Playing the dialog again…", id="goal")
        self._goal.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self.transcript, self._goal)

    async def show(self, place: Place) -> None:
        outcome = self._run.outcomes[place.dialog]
        self.exchanges, goal, verdict = await asyncio.to_thread(play_again, self._run, outcome)
        mark = plain("✗ ", BAD) if outcome.fault else plain("✓ ", GOOD)
        self._goal.show(partial(wrap, plain(goal), lead=mark), "not met" if outcome.fault else "met")
        selected = None if place.turn == LAST_TURN else place.turn
        self.transcript.tell(list(map(entry_of, self.exchanges)), after=verdict, selected=selected)


class ReplayScreen(Stepper):
    OWN_KEYS: ClassVar[dict[str, str]] = {
        "B": "With a rival: the belief behind the dialog that has the focus, or both dialogs again"
    }
    PANES: ClassVar[dict[str, str]] = PANES
    BINDINGS: ClassVar[list[BindingType]] = [Binding("b", "belief", "Belief")]

    def __init__(self, runs: Sequence[Evaluation], walk: Walk) -> None:
        super().__init__(" against ".join(run.policy for run in runs), walk, len(runs))
        self._replays = [Replay(run) for run in runs]
        self._panes = BeliefPanes()
        self._followed = self._replays[0]

    def compose_body(self) -> ComposeResult:
        yield from (*self._replays, self._panes)

    def on_mount(self) -> None:
        self._follow(self._followed)

    def _follow(self, replay: Replay) -> None:
        """The arrows and the belief panes go with one dialog."""
        self._followed, self.transcript = replay, replay.transcript
        for each in self._replays:
            each.set_class(each is not replay, "-other")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(replay := event.widget.parent, Replay) and replay is not self._followed:
            self._follow(replay)
            self.transcript.move(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "belief" or len(self._replays) > 1

    def action_belief(self) -> None:
        self.toggle_class("-comparing", "-belief")
        self.transcript.focus()

    def show_dialog(self, place: Place) -> None:
        self._play(place)

    @work(exclusive=True)
    async def _play(self, place: Place) -> None:
        try:
            for replay in self._replays:
                await replay.show(place)
        except InputError as error:
            self.app.tell(str(error), "error")

    def show_turn(self, place: Place) -> None:
        self._panes.show(self._followed.exchanges[place.turn].turn.trace)
