"""One person's requests, with what a reader and its rival made of the selected turn."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from dqchat.engine.understanding.scoring import DialogRecord, TurnRecord
from dqchat.tui.chat.panes.reading import PANES, ReaderPane, wish_in_words
from dqchat.tui.chat.transcript import Entry
from dqchat.tui.drawing import BAD, GOOD, MUTED, percent, plain, wrap
from dqchat.tui.pane import Pane
from dqchat.tui.workbench.bench import Spot
from dqchat.tui.workbench.mistakes import Place
from dqchat.tui.workbench.stepper import Stepper, Walk


def as_labelled(turn: TurnRecord, columns: Iterable[str]) -> str:
    query = turn.request.query
    return "; ".join(f"{key} = {query[key]}" if key in query else f"no {key}" for key in columns)


def as_read(turn: TurnRecord, columns: Iterable[str]) -> str:
    return "; ".join(
        wish_in_words(key, turn.held[key]) if key in turn.held else f"no {key}" for key in columns
    )


class ReaderColumn(Vertical):
    def __init__(self, name: str, records: Sequence[DialogRecord]) -> None:
        super().__init__()
        self.reader, self.records = name, records
        self._query = Pane(name, "Nothing is wanted yet.", id="query")
        self._reading = ReaderPane()

    def compose(self) -> ComposeResult:
        yield from (self._query, self._reading)

    def show(self, place: Place) -> None:
        turn = self.records[place.dialog].turns[place.turn]

        def line(key: str) -> tuple[Content, Content]:
            if key not in turn.wrong:
                return plain(as_read(turn, [key])), plain("✓ ", GOOD)
            label = plain(f" (labelled: {as_labelled(turn, [key])})", MUTED)
            return plain(as_read(turn, [key])) + label, plain("✗ ", BAD)

        lines = [line(key) for key in dict.fromkeys([*turn.wrong, *turn.held])]
        self._query.show(
            lambda width: [part for text, mark in lines for part in wrap(text, width, mark)],
            f"query {'wrong' if turn.wrong else 'right'}, {percent(turn.confidence).strip()} sure",
        )
        self._reading.show_readings(turn.request.text, turn.readings)


class ReadingScreen(Stepper):
    PANES: ClassVar[dict[str, str]] = {
        "Dialog": "The person's turns; ● is what each adds by the labels, and ✗ what a reader has instead",
        "Query": "Under a reader's name: all that it holds after this turn, and how sure it is of that",
        **PANES,
    }

    def __init__(self, runs: dict[Spot, Sequence[DialogRecord]], walk: Walk) -> None:
        super().__init__(next(iter(runs)).ground, walk, len(runs))
        self._columns = [ReaderColumn(spot.name, records) for spot, records in runs.items()]

    def compose_body(self) -> ComposeResult:
        yield Vertical(self.transcript, id="talk")
        yield Horizontal(*self._columns, id="sides")

    def show_dialog(self, place: Place) -> None:
        dialogs = {column.reader: column.records[place.dialog] for column in self._columns}
        own = next(iter(dialogs.values()))
        entries: list[Entry] = []
        before: dict[str, str] = {}
        for number, turn in enumerate(own.turns):
            request = turn.request
            added = as_labelled(
                turn, (k for k in before | request.query if before.get(k) != request.query.get(k))
            )
            readings = {name: dialog.turns[number] for name, dialog in dialogs.items()}
            errors = tuple(
                f"{name}: {as_read(one, one.wrong)}" for name, one in readings.items() if one.wrong
            )
            aside = f"when asked for {', '.join(request.asked)}" if request.asked else ""
            entries.append(Entry(request.text, (added or "nothing new",), errors, aside))
            before = request.query
        self.transcript.tell(entries, after=f"Dialog {own.id} of {own.table}", selected=place.turn)

    def show_turn(self, place: Place) -> None:
        for column in self._columns:
            column.show(place)
