"""Keeping a user's corrections, and the copy of the model that has learned them."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from dqchat.engine.dialog.corrections import (
    CORRECTIONS_FILE,
    Correction,
    ReplyCorrection,
    WordCorrection,
    add_correction,
    read_corrections,
    taught_words,
    write_corrections,
)
from dqchat.engine.restaurant.babi.dialogs import SILENCE
from dqchat.engine.restaurant.chat.manager import Manager
from dqchat.engine.restaurant.chat.notes import is_note, with_note
from dqchat.engine.restaurant.chat.runtime import ChatNetwork
from dqchat.engine.restaurant.header import read_checkpoint
from dqchat.engine.understanding.loading import load_reader
from dqchat.engine.understanding.reading import Context, Reader, Reading
from dqchat.kb.search import Catalog
from dqchat.kb.text import fold

if TYPE_CHECKING:
    from dqchat.engine.restaurant.training import OnProgress


@dataclass(frozen=True, slots=True)
class Report:
    holds: list[tuple[Correction, bool]]
    before: float  # per dialog, on held-out generated dialogs, with nothing taught
    after: float


class Teacher:
    def __init__(
        self, trained: Path, corpus: str, catalog: Catalog, folder: Path, reader: str | Path = "judge"
    ) -> None:
        """Corrections and the taught model live in `folder`. The trained checkpoint is never changed."""
        self.catalog, self.path = catalog, folder / CORRECTIONS_FILE
        self.card = read_checkpoint(trained)[0].card
        self.card.require_corpus(trained, corpus)
        self._trained, self._reader = trained, reader
        self._taught = folder / f"taught-{hashlib.sha256(trained.read_bytes()).hexdigest()[:12]}.safetensors"

    def corrections(self) -> list[Correction]:
        return read_corrections(self.path)

    def add(self, correction: Correction) -> None:
        """Keep a correction. A word counts from the next load on, and a reply once it is applied."""
        add_correction(self.path, correction)

    def remove(self, correction: Correction) -> None:
        write_corrections(self.path, [old for old in self.corrections() if old != correction])

    def reader(self) -> Reader:
        return load_reader(self._reader, taught_words(self.path, self.catalog))

    def manager(self) -> Manager:
        """With the taught model, unless it learned from a correction that has since been removed."""
        network = ChatNetwork(self._taught if self._stands(self._taught) else self._trained)
        applied = (reply for reply in self._replies() if reply.digest in network.card.taught)
        return Manager(self.catalog, network, self.reader(), dict(filter(None, map(self._note, applied))))

    def catch_up(self, on_progress: "OnProgress" = lambda progress: None) -> Report | None:
        """Apply the corrections again if the model that had learned them has been retrained or upgraded."""
        behind = not self._taught.exists() and any(map(self._stands, self.path.parent.glob("taught-*")))
        return self.apply(on_progress) if behind else None

    def apply(self, on_progress: "OnProgress" = lambda progress: None) -> Report:
        """Train the reply corrections into a fresh copy of the trained model, and see what holds."""
        from dqchat.engine.restaurant.chat.learning.export import save_chat_model
        from dqchat.engine.restaurant.chat.learning.lessons import learn

        replies, reader = self._replies(), self.reader()
        lessons = [reply for reply in replies if not is_note(reply.lines[-1][-1])]
        model, learned, before, after = learn(self._trained, self.catalog, reader, lessons, on_progress)
        if replies:
            save_chat_model(self._taught, model, replace(self.card, taught=[r.digest for r in replies]))

        def holds(correction: Correction) -> bool:
            if isinstance(correction, WordCorrection):
                reading = reader.read(correction.phrase, self.catalog, Context(date.today()))[0]
                return any(correction.value in mention.constraint.any_of for mention in reading.mentions)
            return correction.digest in learned or self._note(correction) is not None

        return Report([(correction, holds(correction)) for correction in self.corrections()], before, after)

    def _replies(self) -> list[ReplyCorrection]:
        return [correction for correction in self.corrections() if isinstance(correction, ReplyCorrection)]

    def _stands(self, taught: Path) -> bool:
        return taught.exists() and set(read_checkpoint(taught)[0].card.taught) <= {
            r.digest for r in self._replies()
        }

    def _note(self, reply: ReplyCorrection) -> tuple[str, str] | None:
        """A turn with the query that it was taught to set, if the domain still has those slots."""
        turns = [line[0] for line in reply.lines if len(line) == 2 and line[0] != SILENCE]
        try:
            with_note(Reading(), note := reply.lines[-1][-1], self.catalog.domain)
        except ValueError:
            return None
        return (fold(turns[-1]), note) if turns else None
