"""Where an agent's table comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dqchat.kb.domain import HOTEL, load_domain_file
from dqchat.kb.loading import open_catalog
from dqchat.kb.search import Catalog


@dataclass(frozen=True, slots=True)
class Source:
    path: Path  # a table file, or a domain folder
    name: str | None = None
    search: Sequence[str] | None = None
    sheet: str | None = None
    is_hotels: bool = False

    def open(self) -> Catalog:
        domain = load_domain_file(HOTEL) if self.is_hotels else None
        return open_catalog(self.path, domain=domain, name=self.name, search=self.search, sheet=self.sheet)


def hotel_source(kb: Path | None, sheet: str | None = None) -> Source:
    return Source(kb or HOTEL, sheet=sheet, is_hotels=True)
