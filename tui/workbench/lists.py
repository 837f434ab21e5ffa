"""The two lists under a table: the groups of mistakes, and the mistakes of the selected group."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from dqchat.tui.chat.panes.attention import tinted
from dqchat.tui.drawing import ACCENT, BAD, GOOD, MUTED, percent, plain
from dqchat.tui.menu import Menu
from dqchat.tui.text import counted
from dqchat.tui.workbench.mistakes import Group, Mistake, Place, Scored, Sieve, against, by_kind
from dqchat.tui.workbench.stepper import Walk

ALL_DIALOGS = Group(("All dialogs",), ())
_INDENT, _EXPECTED, _CHOSEN = plain(" " * 7), plain("✓ expected ", GOOD), plain("✗ chose    ", BAD)


class SearchBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,down", "app.focus('mistakes')", "To the results")]


class MistakeLists(Vertical):
    def __init__(self, case: str, heading_lines: int, mistake_lines: int) -> None:
        super().__init__()
        self.search = SearchBox(placeholder="Type words to look for", compact=True, id="search")
        self.groups: Menu[Group] = Menu(
            "Mistakes",
            "Select a figure that has been scored.",
            self._describe_group,
            id="mistakes",
            lines_each=heading_lines,
            indent=len(_INDENT) + len(_EXPECTED) * (heading_lines > 1),
        )
        self.members: Menu[Mistake] = Menu(
            "In this group",
            "No mistakes to list. Enter on All dialogs opens the first of them.",
            _describe_mistake,
            id="cases",
            lines_each=mistake_lines,
            indent=len(_INDENT) + 2,
        )
        self._case, self._heading_lines = case, heading_lines
        self._own = Scored("", {}, 0, 0)

    def compose(self) -> ComposeResult:
        yield from (self.search, self.groups, self.members)

    def show(self, own: Scored | None, rival: Scored | None, sieve: Sieve) -> None:
        if own is None:
            self.groups.offer([])
            return
        self._own, found = own, list(sieve.sift(own).values())
        first, last = [], [ALL_DIALOGS]
        count = counted(len(own.mistakes), f"wrong {self._case}")
        if str(sieve):
            first, last = [Group((f"All that match {sieve}",), found)], []
            count = f"{len(found):,} of {count} · Esc clears"
        pair = against(own, rival, sieve) if rival else []
        self.groups.offer([*first, *pair, *by_kind(found), *last], f"{own.name}: {count}")
        if pair and not (first or pair[0].mistakes):
            self.groups.action_move(len(pair))  # so that Enter leads to a mistake of its own

    def walk(self) -> Walk | None:
        """Through the selected group, from its selected mistake."""
        places = [mistake.place for mistake in self.members.items]
        if self.groups.current is ALL_DIALOGS:
            places = [Place(dialog) for dialog in range(self._own.dialogs)]
        return Walk(places, self.members.index, self._own.dialogs) if places else None

    def on_menu_moved(self, event: Menu.Moved) -> None:
        if event.menu is self.groups:
            group = self.groups.current
            self.members.offer(group.mistakes if group else (), "Tab comes here, and Enter opens the dialog")

    def _describe_group(self, group: Group) -> Sequence[Content]:
        count = plain(f"{self._own.dialogs if group is ALL_DIALOGS else len(group.mistakes):>6,} ", "bold")
        if group.heading[1:]:
            expected, chosen = group.heading
            return [
                count + _EXPECTED + tinted(expected),
                _INDENT + _CHOSEN + tinted(chosen),
            ]
        share = f"{percent(len(group.mistakes) / (self._own.cases or 1)).strip()} of the {self._case}s"
        remark = plain("right or wrong" if group is ALL_DIALOGS else share, MUTED)
        title = count + plain(group.heading[0])
        return (
            [title, _INDENT + remark] if self._heading_lines > 1 else [title + plain(" · ", MUTED) + remark]
        )


def _describe_mistake(mistake: Mistake) -> Sequence[Content]:
    said, *answers = mistake.words
    marks = plain("✓ ", GOOD), plain("✗ ", BAD)
    return [
        plain(f"{f'#{mistake.place.dialog + 1}':>6} ", MUTED) + plain(said, ACCENT),
        *(_INDENT + mark + plain(answer) for mark, answer in zip(marks, answers, strict=False)),
    ]
