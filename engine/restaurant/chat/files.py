"""A domain's files: its table, which may be a KB in bAbI's format, and its trained model."""

import re
from pathlib import Path

from dqchat.engine.language.numbers import find_numbers
from dqchat.engine.language.tokens import tokenize
from dqchat.engine.restaurant.babi.dialogs import read_facts
from dqchat.engine.restaurant.header import Card
from dqchat.engine.storage import CHECKPOINTS
from dqchat.kb.domain import DOMAIN_FILE, Domain
from dqchat.kb.errors import InputError
from dqchat.kb.loading import catalog_of, open_catalog
from dqchat.kb.query import plain
from dqchat.kb.search import Catalog
from dqchat.kb.table import Table
from dqchat.kb.text import fold

CHAT_CHECKPOINT = CHECKPOINTS / "restaurant-chat.safetensors"
EXAMPLE_CHECKPOINT = CHECKPOINTS / "plumbers-chat.safetensors"


def model_path(folder: Path) -> Path:
    return folder / "model.safetensors"


def trained_path(folder: Path) -> Path:
    if not model_path(folder).exists():
        raise InputError(f"this domain is not trained yet; run `dqchat train domain {folder}`", folder)
    return model_path(folder)


def require_fit(card: Card, domain: Domain, folder: Path) -> None:
    """A model serves a domain for as long as its columns stay the same."""
    if not domain.fits(card.domain):
        cause = f"this file has changed since training; retrain with `dqchat train domain {folder}`"
        raise InputError(cause, folder / DOMAIN_FILE)


def load_catalog(domain: Domain, path: Path) -> Catalog:
    if path.is_file() and _starts_with_a_fact(path):
        return catalog_of(_babi_table(domain, path), domain)
    return open_catalog(path, domain=domain)


def _starts_with_a_fact(path: Path) -> bool:
    with path.open("rb") as file:  # any format of table may come here, so this looks at bytes
        return bool(re.match(rb"\W*\d+\s.*\sR_", file.read(1_000).replace(b"\0", b"")))


def _babi_table(domain: Domain, path: Path) -> Table:
    columns = {column.attribute: column for column in domain.columns.values()}
    rows: list[dict[str, str]] = []
    latest: dict[str, dict[str, str]] = {}
    for name, attribute, value in read_facts(path):
        if attribute in columns and columns[attribute].kind == "people":  # bAbI writes "four"
            value = next((str(plain(span.value)) for span in find_numbers(tokenize(value))), value)
        row = latest.get(fold(name))
        if row is None or row.get(attribute, value) != value:  # a new name, or a namesake
            rows.append(row := {"": name})
            latest[fold(name)] = row
        row[attribute] = value
    for attribute, column in columns.items():
        if not column.optional and not any(attribute in row for row in rows):
            raise InputError(f"no line gives an {attribute}", path)
    headers = (domain.name, *(column.column for column in columns.values()))
    cells = [[row.get(attribute, "") for attribute in ("", *columns)] for row in rows]
    return Table(path, tuple(map(fold, headers)), [1] * len(rows), cells)
