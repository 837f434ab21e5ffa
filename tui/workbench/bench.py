"""A table of figures, and under it the mistakes behind the selected one, with a search and a rival."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os.path import expanduser
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, TabbedContent, TabPane

from dqchat.engine.experiments.tables import ResultTable
from dqchat.tui.job import Monitor, Working
from dqchat.tui.menu import Menu
from dqchat.tui.picker import Picker
from dqchat.tui.workbench.lists import MistakeLists
from dqchat.tui.workbench.mistakes import Scored, Sieve
from dqchat.tui.workbench.report import ReportScreen
from dqchat.tui.workbench.stepper import Stepper, Walk

T = TypeVar("T")


class Spot(NamedTuple):
    """What a figure is of. Those with one ground met the same cases, and so can be rivals."""

    ground: str
    name: str


class Tab(TabPane):
    """A tab beside the table's."""

    table: ResultTable | None = None  # for export

    def enter(self) -> None:
        """The tab has come into view."""


class Bench(ReportScreen, Generic[T]):
    """`T` is all that is known of a scored run, from which its dialogs are shown."""

    CASE: ClassVar[str] = "dialog"  # what is right or wrong
    LINES: ClassVar[tuple[int, int]]  # of a group's heading, and of a mistake
    RIVALS: ClassVar[str]  # what may be typed for a rival
    KEYS: ClassVar[dict[str, str]] = {
        "Arrows": "Select a figure, and see its mistakes in groups, the commonest first",
        "Enter": "Go from the figure to its groups, and from a group or a mistake to its dialog",
        "/": "Search the mistakes for words",
        "F": "Add a filter, or take one off",
        "M": "Choose a rival, to see where only one of the two is right, and both side by side in a dialog",
        "1 2 …": "Go to the tab with that number",
        "Esc": "Clear the search and the filters, or else go back to the table",
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search"),
        Binding("f", "filter", "Filter"),
        Binding("m", "rival", "Rival"),
        Binding("1", "tab(0)", "Tabs", key_display="1 2"),
        *(Binding(str(index + 1), f"tab({index})", show=False) for index in range(1, 4)),
        Binding("escape", "back", show=False),
    ]

    def __init__(self, subject: str, tabs: Sequence[Tab], table: ResultTable | None = None) -> None:
        super().__init__(subject, table)
        self.scored: dict[Spot, Scored] = {}
        self.runs: dict[Spot, T] = {}
        self.pair: Sequence[str] = ()  # two names: each is the other's rival, and the second is anyone else's
        self.sieve = Sieve()
        self.lists = MistakeLists(self.CASE, *self.LINES)
        self._tabbed, self._tabs = TabbedContent(), tabs
        self._listed: tuple[list[Spot], Sieve] = [], self.sieve

    def selected(self) -> Spot | None:
        """The figure under the cursor."""
        raise NotImplementedError

    def rivals(self, own: Spot) -> dict[str, str]:
        """Names to offer besides those that are scored, each with a remark."""
        return {}

    def score_rival(self, own: Spot, name: str, monitor: Monitor) -> str:
        """In a thread: score it on the same ground and add it to the table. Gives the name it has there."""
        raise NotImplementedError

    def dialog_screen(self, runs: dict[Spot, T], walk: Walk) -> Stepper:
        """For one run, or one and its rival."""
        raise NotImplementedError

    async def recall(self, spot: Spot) -> T | None:
        return self.runs[spot]

    def compose_body(self) -> ComposeResult:
        with self._tabbed:
            yield TabPane("1 Table", *super().compose_body(), self.lists, id="table")
            yield from self._tabs

    @property
    def sides(self) -> list[Spot]:
        """The selected figure and its rival, as far as they are scored."""
        own = self.selected()
        if own is None or own not in self.scored:
            return []
        rivals = [Spot(own.ground, name) for name in self.pair if name != own.name][-1:]
        return [own, *(rival for rival in rivals if rival in self.scored)]

    def table_changed(self) -> None:
        if (self.sides, self.sieve) != self._listed:
            self._listed = sides, sieve = self.sides, self.sieve
            own, rival, *_ = *(self.scored[side] for side in sides), None, None
            self.lists.show(own, rival, sieve)

    def on_data_table_cell_highlighted(self) -> None:
        self.table_changed()

    def on_data_table_cell_selected(self) -> None:
        if self.sides:
            self.browse()

    def on_descendant_focus(self, _: events.DescendantFocus) -> None:
        if self.focused and self.lists in self.focused.ancestors:
            self.add_class("-browsing")  # on a small screen, the lists then take the table's room
        self.lists.search.display = self.focused is self.lists.search or bool(self.sieve.search)

    def browse(self, sieve: Sieve | None = None) -> None:
        """Go to the groups, with another search and filters if they are given."""
        self.sieve = sieve or self.sieve
        self.lists.search.value = self.sieve.search
        self.lists.search.display = bool(self.sieve.search)
        self.action_tab(0)
        self.table_changed()
        self.add_class("-browsing")
        self.set_focus(self.lists.groups)

    def action_tab(self, index: int) -> None:
        if index <= len(self._tabs):
            self.minimize()
            self.remove_class("-browsing")
            self.set_focus(None if index else self.grid)  # a focused widget would bring its own tab back
            self._tabbed.active = self._tabs[index - 1].id or "" if index else "table"

    def on_tabbed_content_tab_activated(self, event: TabbedContent.TabActivated) -> None:
        if isinstance(event.pane, Tab):
            event.pane.enter()

    def action_back(self) -> None:
        if str(self.sieve) and self._tabbed.active == "table" and not self.maximized:
            self.browse(Sieve())
        else:
            self.action_tab(0)

    def action_search(self) -> None:
        self.browse()
        self.lists.search.display = True
        self.set_focus(self.lists.search)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.sieve = replace(self.sieve, search=event.value)
        self.table_changed()

    @work
    async def action_filter(self) -> None:
        sieve = self.sieve
        found = [mistake for own in self.sides[:1] for mistake in sieve.sift(self.scored[own]).values()]
        counts = Counter(tag for mistake in found for tag in mistake.tags if tag not in sieve.tags)
        options = [(f"Take off {tag}", tag) for tag in sorted(sieve.tags)] + [
            (f"{tag} ({counts[tag]:,})", tag) for tag in sorted(counts, key=lambda t: (t.facet, -counts[t]))
        ]
        if not options:
            self.app.tell("There are no mistakes to filter.")
        elif tag := await self.app.push_screen_wait(Picker("Only the mistakes with", options)):
            self.browse(replace(sieve, tags=sieve.tags ^ {tag}))

    @work
    async def action_rival(self, walk: Walk | None = None) -> None:
        """`walk` is the dialog to go back to afterwards."""
        await self._choose_rival()
        self.catch_up()
        self.table_changed()
        if walk:
            self._open(walk)

    async def _choose_rival(self) -> None:
        if not self.sides:
            self.app.tell("Select a figure that has been scored.")
            return
        own, *rival = self.sides
        names = self.rivals(own) | {spot.name: "" for spot in list(self.scored) if spot.ground == own.ground}
        options = [("No rival", "")] * len(rival) + [
            (name + names[name], name)
            for name in sorted(names, key=lambda name: Spot(own.ground, name) not in self.scored)
            if name != own.name
        ]
        picker = Picker(f"A rival for {own.name}", options, f"Pick one, or type {self.RIVALS}", expanduser)
        name: str | None = await self.app.push_screen_wait(picker)
        if name and Spot(own.ground, name) not in self.scored:
            scoring = Working(name, partial(self.score_rival, own, name))
            name = await self.app.push_screen_wait(scoring) if self.is_free() else None
        if name is not None:
            self.pair = (own.name, name) if name else ()

    def is_free(self) -> bool:
        """Loading a second network would draw on the random state that a training run depends on."""
        if not self.finished:
            self.app.tell("This has to wait until the table is complete.")
        return self.finished

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        if event.menu in self.lists.children and (walk := self.lists.walk()):
            self._open(walk)

    @work
    async def _open(self, walk: Walk) -> None:
        runs = {}
        for side in self.sides:
            if (run := await self.recall(side)) is None:
                return
            runs[side] = run
        self.app.push_screen(self.dialog_screen(runs, walk), lambda _: self._left(walk))

    def _left(self, walk: Walk) -> None:
        if walk.wants_rival:
            self.action_rival(replace(walk, wants_rival=False))

    def table_to_export(self) -> ResultTable | None:
        tab = self._tabbed.active_pane
        return tab.table if isinstance(tab, Tab) else self.table
