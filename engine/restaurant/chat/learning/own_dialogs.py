"""A user's own dialogs in bAbI's format, for a domain's training and scoring."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from dqchat.engine.language.spelling import is_ordinary
from dqchat.engine.language.tokens import split_words
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Dialog, Exchange, read_dialogs
from dqchat.engine.restaurant.chat.learning.replay import UnknownReply, replay
from dqchat.engine.restaurant.chat.reader import Reader
from dqchat.engine.restaurant.chat.templates import GO_ON
from dqchat.engine.restaurant.chat.wording import Wording
from dqchat.engine.restaurant.episodes import Template
from dqchat.engine.restaurant.scoring import EvalDialog
from dqchat.kb.catalog import Catalog
from dqchat.kb.errors import InputError

MOST_REPLIES = 500


class OwnDialogs:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._dialogs = [(path, n, d) for path in paths for n, d in enumerate(read_dialogs(path), start=1)]

    @property
    def dialogs(self) -> list[Dialog]:
        return [dialog for _, _, dialog in self._dialogs]

    def with_their_replies(
        self, templates: list[Template], catalog: Catalog, reader: Reader
    ) -> list[Template]:
        """The domain's templates, and one more for each reply that only these dialogs have."""
        known = list(templates)
        wording = Wording(catalog, known)
        for path, number, dialog in self._dialogs:
            while True:
                try:
                    _replay(path, number, dialog, wording, reader)
                    break
                except UnknownReply as unknown:
                    if unknown.text.startswith("api_") or len(known) - len(templates) == MOST_REPLIES:
                        hint = (
                            "write api_ lines as `dqchat generate` does, and keep to 500 replies of your own"
                        )
                        raise InputError(f"dialog {number}: {unknown}; {hint}", path) from None
                    known.append(_new_template(f"own:{len(known)}", unknown, dialog))
                    if known[-1].text in (template.text for template in known[:-1]):
                        raise InputError(f"dialog {number}: {unknown}", path) from None
                    wording = Wording(catalog, known)
        return known

    def exams(self, wording: Wording, reader: Reader) -> list[EvalDialog]:
        exams = []
        for path, number, dialog in self._dialogs:
            try:
                exams.append(_replay(path, number, dialog, wording, reader))
            except UnknownReply as unknown:
                raise InputError(f"dialog {number}: {unknown}", path) from None
        return exams


def ordinary_words(dialogs: Sequence[Dialog], catalog: Catalog) -> set[str]:
    """The ordinary words of the user's turns, less those that stand for the table's values."""
    said = " ".join(line.user for dialog in dialogs for line in _exchanges(dialog) if line.user != SILENCE)
    values = (value for key in catalog.domain.search for value in set(catalog.cells[key]))
    return set(filter(is_ordinary, split_words(said))) - set(split_words(" ".join(values)))


def _exchanges(dialog: Dialog) -> list[Exchange]:
    return [line for line in dialog if isinstance(line, Exchange)]


def _replay(path: Path, number: int, dialog: Dialog, wording: Wording, reader: Reader) -> EvalDialog:
    try:
        return replay(dialog, wording, reader.read)
    except ValueError as error:
        raise InputError(
            f"dialog {number} holds a number or date that cannot be read ({error})", path
        ) from None


def _new_template(name: str, unknown: UnknownReply, dialog: Dialog) -> Template:
    offer = unknown.standing.offer
    text = unknown.text.replace(offer.name, "{name}") if offer else unknown.text
    goes_on = any(a.system == unknown.text and b.user == SILENCE for a, b in pairwise(_exchanges(dialog)))
    needs = frozenset(["offer"] * (text != unknown.text) + [GO_ON] * goes_on)
    return Template(text.replace("{", "{{").replace("}", "}}"), (f"<{name}>",), (), needs, name, not goes_on)
