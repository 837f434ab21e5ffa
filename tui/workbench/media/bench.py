"""The policies' workbench: Table 1 with the failures behind it, curves, and the clusters."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

from dqchat.engine.media.evaluation import Evaluation
from dqchat.engine.media.policies.loading import POLICIES, compared_on
from dqchat.kb.search import Catalog
from dqchat.tui.job import Monitor
from dqchat.tui.media_table import table_one
from dqchat.tui.workbench.bench import Bench, Spot
from dqchat.tui.workbench.media.dialog import ReplayScreen, simulation_of
from dqchat.tui.workbench.media.tabs import ClusterTab, Evaluate, LearningTab, NoiseTab
from dqchat.tui.workbench.mistakes import LAST_TURN, Mistake, Place, Scored, Tag
from dqchat.tui.workbench.stepper import Stepper, Walk

TURNS_A_BAND = 5


def scored_of(name: str, run: Evaluation) -> Scored:
    mistakes: dict[Hashable, Mistake] = {}
    user = simulation_of(run, run.outcomes[0].seed)
    for dialog, (seed, turns, fault) in enumerate(run.outcomes):
        if fault:
            user.reset(seed)
            low = turns - (turns - 1) % TURNS_A_BAND
            tags = Tag("cause", fault), Tag("turns", f"{low} to {low + TURNS_A_BAND - 1}")
            mistakes[dialog] = Mistake(Place(dialog, LAST_TURN), (fault,), (user.goal,), tags)
    return Scored(name, mistakes, len(run.outcomes), len(run.outcomes))


class MediaBench(Bench[Evaluation]):
    LINES: ClassVar[tuple[int, int]] = 1, 1
    RIVALS = "a policy file or FILE.py:NAME"
    EXPORT_HINT = "Write this tab's figures: .csv has each with its settings, and .md has them as a table."

    def __init__(
        self, policies: Sequence[str], noise: float, dialogs: int, evaluate: Evaluate, catalog: Catalog
    ) -> None:
        tabs = [
            LearningTab(policies, catalog),
            NoiseTab(policies, dialogs, evaluate),
            ClusterTab(policies, catalog),
        ]
        super().__init__("policy workbench", tabs)
        self._policies, self._noise, self._dialogs, self._evaluate = policies, noise, dialogs, evaluate
        self._catalog = catalog
        self.pair = policies if len(policies) == 2 else ()

    def perform(self, monitor: Monitor) -> None:
        for policy in self._policies:
            self._score(policy, monitor)

    def _score(self, policy: str, monitor: Monitor) -> None:
        def progress(done: int, total: int) -> None:
            monitor.report(f"Playing {total:,} dialogs with {policy}", done / total)

        run, spot = self._evaluate(policy, self._noise, self._dialogs, progress), Spot("", policy)
        self.runs[spot], self.scored[spot] = run, scored_of(policy, run)
        self.table = table_one(list(self.runs.values()))

    def selected(self) -> Spot | None:
        return next(iter(list(self.runs)[self.grid.cursor_row :]), None)

    def rivals(self, own: Spot) -> dict[str, str]:
        installed = [name for name in POLICIES.names() if name not in POLICIES.builtins]
        return dict.fromkeys([*compared_on(self._catalog), "careful", *installed], "")

    def score_rival(self, own: Spot, name: str, monitor: Monitor) -> str:
        self._score(name, monitor)
        return name

    def dialog_screen(self, runs: dict[Spot, Evaluation], walk: Walk) -> Stepper:
        return ReplayScreen(list(runs.values()), walk)
