"""The MEDIA workbench: Table 1 with the failures behind it, curves, and the clusters."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import TabbedContent, TabPane

from dqchat.engine.experiments.tables import ResultTable
from dqchat.engine.media.evaluation import Evaluation
from dqchat.engine.simulation.episode import Outcome
from dqchat.kb.search import Catalog
from dqchat.tui.drawing import gauge, plain
from dqchat.tui.job import Monitor
from dqchat.tui.media_table import table_one
from dqchat.tui.menu import Menu
from dqchat.tui.workbench.media_dialog import ReplayScreen
from dqchat.tui.workbench.media_tabs import ClusterTab, Evaluate, LearningTab, NoiseTab
from dqchat.tui.workbench.report import ReportScreen

Group = tuple[str, float, Sequence[Outcome]]  # a cause, its share of the dialogs, and those dialogs


def _describe(group: Group) -> list[Content]:
    cause, share, outcomes = group
    return [plain(f"{len(outcomes):>7,} ", "bold") + gauge(share, 80) + plain(cause)]


class MediaBench(ReportScreen):
    KEYS: ClassVar[dict[str, str]] = {
        "1 2 3 4": "Table 1, learning curves, curves against noise, clusters",
        "↑ ↓": "Select a policy, and see its failed dialogs by cause",
        "Enter": "Go from the policy to its failures, and from a cause to its dialogs",
        "Esc": "Back to the table",
    }
    EXPORT_HINT = "Write this tab's figures: .csv has each with its settings, and .md has them as a table."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1,escape", "tab('table')", "Tabs", key_display="1-4"),
        Binding("2", "tab('learning')", show=False),
        Binding("3", "tab('noise')", show=False),
        Binding("4", "tab('clusters')", show=False),
    ]

    def __init__(
        self,
        policies: Sequence[str],
        noise: float,
        dialogs: int,
        evaluate: Evaluate,
        catalog: Catalog | None = None,
    ) -> None:
        super().__init__("MEDIA workbench")
        self._policies, self._noise, self._dialogs, self._evaluate = policies, noise, dialogs, evaluate
        self._results: list[Evaluation] = []
        self._selected: Evaluation | None = None
        self._failures: Menu[Group] = Menu("Failures", "No policy is scored yet.", _describe, id="failures")
        self._tabs = TabbedContent()
        self._others = [
            LearningTab(policies, catalog),
            NoiseTab(policies, dialogs, evaluate),
            ClusterTab(policies, catalog),
        ]

    def compose_body(self) -> ComposeResult:
        with self._tabs:
            yield TabPane("1 Table", *super().compose_body(), self._failures, id="table")
            yield from self._others

    def perform(self, monitor: Monitor) -> None:
        def progress(policy: str, done: int, total: int) -> None:
            monitor.report(f"Playing {total:,} dialogs with {policy}", done / total)

        for policy in self._policies:
            self._results.append(
                self._evaluate(policy, self._noise, self._dialogs, partial(progress, policy))
            )
            self.table = table_one(self._results)

    def table_changed(self) -> None:
        if self._results and (result := self._results[self.grid.cursor_row]) is not self._selected:
            self._selected = result
            causes = [*result.failures().items(), ("All dialogs, failed or not", result.outcomes)]
            groups = [(cause, len(found) / len(result.outcomes), found) for cause, found in causes]
            self._failures.offer(groups, f"{result.policy} · Enter replays")

    def on_data_table_cell_highlighted(self) -> None:
        self.table_changed()

    def on_data_table_cell_selected(self) -> None:
        self.set_focus(self._failures)

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if event.menu is self._failures and self._selected and self._failures.current:
            self.app.push_screen(ReplayScreen(self._selected, self._failures.current[2]))

    def action_tab(self, name: str) -> None:
        self.minimize()
        self.set_focus(None)  # or else the focused widget would bring its own tab back
        self._tabs.active = name
        if name in ("table", "clusters"):
            self.set_focus(self.grid if name == "table" else self.query_one("#members"))

    def table_to_export(self) -> ResultTable | None:
        return next((tab.table for tab in self._others if tab.id == self._tabs.active), self.table)
