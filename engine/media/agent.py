"""The POMDP agent over any table: text in, replies and a trace out."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from dqchat.engine.agent import Turn
from dqchat.engine.dialog.bookings import Desk, Hook, LiveDesk
from dqchat.engine.dialog.corrections import add_correction, corrections_file, taught_words, word_correction
from dqchat.engine.dialog.suggestions import things_to_try
from dqchat.engine.dialog.watching import Watched, files_of
from dqchat.engine.media.chat.draft import ChatState
from dqchat.engine.media.chat.hearing import checked_nbest
from dqchat.engine.media.chat.replies import welcome
from dqchat.engine.media.chat.service import Service, Setting
from dqchat.engine.media.chat.source import Source, hotel_source
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.policies.loading import for_people, load_policy
from dqchat.engine.media.trace import MediaTrace
from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Reader
from dqchat.kb.errors import InputError


class MediaAgent:
    """One dialog. `state` is all that it remembers, and `service` is shared with its forks."""

    state: ChatState

    def __init__(
        self, services: Watched[Service], corrections: Path, today: date, seed: int, desk: Desk
    ) -> None:
        self.corrections = corrections  # the file of the taught words
        self.desk = desk
        self._services = services
        self.today = today
        self._seed = seed
        self.reset()

    @property
    def welcome(self) -> str:
        return welcome(self.service.words(self.service.start.lang))

    @property
    def examples(self) -> tuple[str, ...]:
        return things_to_try(self.service.words(self.state.lang))

    @property
    def notes(self) -> Sequence[str]:
        return self.catalog.notes

    def respond(self, text: str, asked: tuple[str, ...] | None = None) -> Turn[MediaTrace]:
        return self.respond_nbest([(text, 1.0)], asked)

    def respond_nbest(self, nbest: object, asked: tuple[str, ...] | None = None) -> Turn[MediaTrace]:
        """Answer a recognizer's list of [text, probability] pairs."""
        texts = checked_nbest(nbest)
        state, turn = self.service.take(
            self.state, texts, asked, Setting(self.reader, self.desk, self.today, self._seed)
        )
        self._earlier.append(self.state)
        self.state = state
        return turn

    def undo(self) -> None:
        if self._earlier:
            self.state = self._earlier.pop()

    def reset(self, seed: int | None = None) -> None:
        """Start a new dialog, on the table as it is now."""
        self.service = self._services.refresh()
        self.catalog, self.reader = self.service.catalog, self.service.reader
        self.state = self.service.start
        self._earlier: list[ChatState] = []
        self._seed = self._seed if seed is None else seed

    def fork(self, desk: Desk | None = None, today: date | None = None) -> "MediaAgent":
        """A new dialog with the same table and models, which costs next to nothing."""
        return MediaAgent(
            self._services, self.corrections, today or self.today, self._seed, desk or self.desk
        )

    def teach_word(self, phrase: str, column: str, value: str) -> None:
        """From now on, take a word or phrase to mean one of the table's values."""
        add_correction(self.corrections, word_correction(self.catalog, phrase, column, value))
        self.reader = self._services.refresh().reader


def load_table(
    path: Path,
    lang: str = "en",
    policy: str | Path = "best",
    noise: float = 0.0,
    today: date | None = None,
    seed: int = 0,
    *,
    name: str | None = None,
    search: Sequence[str] | None = None,
    sheet: str | None = None,
    reader: str | Path = "judge",
    hook: Hook | None = None,
) -> MediaAgent:
    """The agent for a table file or a domain folder. `name` and `search` are headers of a bare table."""
    source = Source(Path(path), name=name, search=search, sheet=sheet)
    return load_agent(source, lang, policy, noise, today, seed, reader=reader, hook=hook)


def load_media(
    kb: Path | None = None,
    lang: str = "en",
    policy: str | Path = "best",
    noise: float = 0.0,
    today: date | None = None,
    seed: int = 0,
    *,
    bare_product: bool = False,
    reader: str | Path = "judge",
    hook: Hook | None = None,
) -> MediaAgent:
    """The hotel agent. `policy` is a name or a policy file. `bare_product` weighs eq. 3 by q·p alone."""
    source = hotel_source(kb)
    return load_agent(
        source, lang, policy, noise, today, seed, bare_product=bare_product, reader=reader, hook=hook
    )


def load_agent(
    source: Source,
    lang: str,
    policy: str | Path,
    noise: float,
    today: date | None,
    seed: int,
    *,
    bare_product: bool = False,
    reader: str | Path = "judge",
    hook: Hook | None = None,
) -> MediaAgent:
    corrections = corrections_file(source.path)

    def load() -> Service:
        catalog = source.open()
        manager = Manager(
            catalog,
            load_policy(for_people(policy), noise, catalog=catalog),
            bare_product=bare_product,
            chat=True,
        )
        return Service(manager, _load_reader(reader, source, taught_words(corrections, catalog)), lang, noise)

    services = Watched(load, [*files_of(source.path), corrections])
    return MediaAgent(services, corrections, today or date.today(), seed, LiveDesk(hook, seed))


def _load_reader(name: str | Path, source: Source, taught: dict[str, tuple[str, str]]) -> Reader:
    if name != "tagger":
        return load_reader(name, taught)
    if not source.is_hotels:
        raise InputError("the tagger reads only what is said to `dqchat media`")
    from dqchat.engine.media.understanding.reader import TaggerReader

    return TaggerReader()
