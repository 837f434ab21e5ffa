"""The MEDIA workbench's other tabs. Each does its work when it is first shown."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from dqchat.engine.experiments.tables import ResultTable
from dqchat.engine.media.evaluation import Evaluation
from dqchat.engine.media.policies.loading import ClusterView, clusters_of, learning_curve
from dqchat.engine.simulation.batches import Progress
from dqchat.kb.errors import InputError
from dqchat.kb.search import Catalog
from dqchat.tui.chat.panes.frame_trees import tree_lines
from dqchat.tui.drawing import BLANK, MUTED, plain, wrap
from dqchat.tui.job import Job, Monitor, ProgressPane
from dqchat.tui.media_table import table_one
from dqchat.tui.menu import Menu
from dqchat.tui.pane import Pane
from dqchat.tui.workbench.bench import Tab
from dqchat.tui.workbench.training import COMPLETION, POLICY_CHARTS, REWARD, LiveCurves

Evaluate = Callable[[str, float, int, Progress], Evaluation]  # by policy, noise and number of dialogs

NOISES = (0.0, 0.1, 0.2, 0.3, 0.4)
DIALOGS_A_POINT = 500
NOISE_CHARTS = "Reward by % of noise", "Completion by % of noise, %"


class WorkingTab(Tab):
    def __init__(self, title: str, policies: Sequence[str], *, id: str) -> None:
        super().__init__(title, id=id)
        self.policies = policies
        self.job = Job(self.perform)
        self.progress = ProgressPane("Working", self.job.monitor)
        self._started = False

    def perform(self, monitor: Monitor) -> None:
        """The slow work, in a thread. Its last report stays on screen as a caption."""

    def done(self) -> None:
        pass

    def enter(self) -> None:
        if not self._started:
            self._started = True
            self.run_worker(self._fill())

    async def _fill(self) -> None:
        try:
            await self.job.run()
        except InputError as error:
            self.job.monitor.label = str(error)
        self.progress.settle()
        self.done()


def _plain_table(title: str, rows: Sequence[dict[str, object]]) -> ResultTable | None:
    if not rows:
        return None
    cells = [
        [f"{value:.2f}" if isinstance(value, float) else str(value) for value in row.values()] for row in rows
    ]
    records = [{**row, "data": "simulated", "version": version("dqchat")} for row in rows]
    return ResultTable(title, list(rows[0]), cells, records=records)


class LearningTab(WorkingTab):
    """The paper's Figures 1 and 2, from the curves that the policy files carry."""

    def __init__(self, policies: Sequence[str], catalog: Catalog | None) -> None:
        super().__init__("2 Learning", policies, id="learning")
        self._catalog = catalog

    def compose(self) -> ComposeResult:
        yield LiveCurves(self.job.monitor, POLICY_CHARTS, "No points.")
        yield self.progress

    def perform(self, monitor: Monitor) -> None:
        epochs = [
            (policy, epoch) for policy in self.policies for epoch in learning_curve(policy, self._catalog)
        ]
        for policy, (iteration, completion, reward) in epochs:
            monitor.points += [
                (REWARD, policy, iteration, reward),
                (COMPLETION, policy, iteration, completion),
            ]
        self.table = _plain_table("Learning curves", [{"policy": name, **e._asdict()} for name, e in epochs])
        caption = "Training dialogs, at each policy's own noise and with exploration. 0 is the baseline."
        monitor.label = caption if epochs else "Rules and plug-ins have no learning curve."


class NoiseTab(WorkingTab):
    def __init__(self, policies: Sequence[str], dialogs: int, evaluate: Evaluate) -> None:
        super().__init__("3 Noise", policies, id="noise")
        self._dialogs, self._evaluate = min(dialogs, DIALOGS_A_POINT), evaluate

    def compose(self) -> ComposeResult:
        yield LiveCurves(self.job.monitor, NOISE_CHARTS)
        yield self.progress

    def perform(self, monitor: Monitor) -> None:
        points = [(policy, noise) for noise in NOISES for policy in self.policies]
        results: list[Evaluation] = []

        def progress(label: str, done: int, total: int) -> None:
            monitor.report(label, (len(results) + done / total) / len(points))

        for policy, noise in points:
            report = partial(progress, f"Playing {policy} at noise {noise:g}")
            results.append(self._evaluate(policy, noise, self._dialogs, report))
            record = results[-1].to_json()
            for chart, key in zip(NOISE_CHARTS, ("reward", "completion"), strict=True):
                monitor.points.append((chart, policy, 100 * noise, record[key]))
            self.table = table_one(results)
        monitor.label = f"{self._dialogs:,} dialogs a point. Ctrl+S exports them with their intervals."


class ClusterTab(WorkingTab):
    def __init__(self, policies: Sequence[str], catalog: Catalog | None) -> None:
        super().__init__("4 Clusters", policies, id="clusters")
        self._catalog = catalog
        self._clusters: list[tuple[str, ClusterView]] = []
        self._menu = Menu(
            "Clusters", "None of these policies has clusters.", _describe, id="members", lines_each=2
        )
        self._detail = Pane("Typical graph", "Select a cluster.", id="typical")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._menu, self._detail)
        yield self.progress

    def perform(self, monitor: Monitor) -> None:
        self._clusters = [
            (policy, cluster) for policy in self.policies for cluster in clusters_of(policy, self._catalog)
        ]
        rows: list[dict[str, object]] = [
            {
                "policy": name,
                "cluster": c.number,
                "size": c.size,
                "favours": c.favoured,
                "members": c.description,
            }
            for name, c in self._clusters
        ]
        self.table = _plain_table("State clusters", rows)
        monitor.label = "A cluster's size counts the training graphs in it."

    def enter(self) -> None:
        super().enter()
        self._menu.focus()

    def done(self) -> None:
        self._menu.offer(self._clusters, str(len(self._clusters)))

    def on_menu_moved(self) -> None:
        if self._menu.current:
            policy, cluster = self._menu.current
            self._detail.show(partial(_typical, cluster), f"{policy} #{cluster.number}")


def _describe(entry: tuple[str, ClusterView]) -> list[Content]:
    policy, cluster = entry
    name = plain(f"{policy} #{cluster.number}", "bold")
    return [
        name + plain(f" · {cluster.size:,} → {cluster.favoured or 'never met'}"),
        plain(cluster.description, MUTED),
    ]


def _typical(cluster: ClusterView, width: int) -> list[Content]:
    facts = (
        f"{cluster.size:,} graphs; favoured action: {cluster.favoured or 'none, as training never came here'}"
    )
    heading = [*wrap(plain(cluster.description, "bold"), width), *wrap(plain(facts), width), BLANK]
    return heading + tree_lines(cluster.typical, width)
