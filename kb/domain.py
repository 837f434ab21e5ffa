"""Domain files: what a table's columns mean, and how an agent asks about them."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml

FORMAT = 1
DOMAIN_FILE = "domain.toml"
RESTAURANT = SHIPPED / "domains" / "restaurant"
EXAMPLE = SHIPPED / "domains" / "plumbers"
MAX_SLOTS = 12
MAX_FACTS = 30
RESERVED_KEYS = ("name", "NAME", "offer", "confirm", "goodbye", "kinds")

Kind = Literal["category", "flag", "number", "people", "date", "time", "text"]
Match = Literal["at_most", "at_least", "equal"]
Text = Annotated[str, Meta(min_length=1, max_length=500, pattern=r"^[^\t\r\n]*\Z")]

# Where each kind of column may stand. Dates and times are not in the table, and free text is only told.
_KINDS = {
    "search": ("category", "flag", "number", "people"),
    "details": ("date", "time", "number", "people"),
    "facts": ("text", "number", "flag"),
}
_SHARED_TAGS = {"number": "NUM", "people": "NUM", "date": "DATE", "time": "TIME"}


class Column(Struct, forbid_unknown_fields=True, kw_only=True):
    """Something that the agent searches by, collects for the booking, or tells about a row."""

    kind: Kind
    column: str = ""  # its header in the table; the default is its key
    label: str = ""  # what the agent calls it
    nouns: list[Text] = []  # what else people call it
    ask: Text | None = None
    describe: Text | None = None  # how a value reads in a reply, with {} for the value
    says: list[Text] = []  # how people ask for a value: patterns with {value}
    match: Match = "equal"  # what a bare number means
    tag: str = ""  # its entity type
    attribute: str = ""  # its name in bAbI result lines
    optional: bool = False  # whether a table may lack it
    synonyms: list[list[Text]] = []  # groups of words for one value
    others: list[Text] = []  # values that people ask for though the table may lack them
    bands: list[Text] = []  # names for the equal parts, low to high, into which numbers here are cut
    key: str = ""


class Domain(Struct, forbid_unknown_fields=True, kw_only=True):
    format: int
    thing: Text  # what a row is, such as "restaurant"
    table: Text
    name: Text  # the column that names a row
    rank: str = ""  # the column whose highest value is offered first, or with ":asc" its lowest
    search: dict[str, Column]
    details: dict[str, Column] = {}
    facts: dict[str, Column] = {}
    replies: dict[str, Text] = {}
    phrases: dict[str, list[str] | dict[str, list[str]]] = {}
    fingerprint: str = (
        ""  # changes with anything that training depends on, and not with comments or the table
    )

    @property
    def slots(self) -> dict[str, Column]:
        """All that a user can wish for."""
        return self.search | self.details

    @property
    def columns(self) -> dict[str, Column]:
        """All that a row holds, besides its name."""
        return self.search | self.facts

    @property
    def ranking(self) -> tuple[str, bool]:
        """The key of the column that orders offers ("" for none), and whether its lowest comes first."""
        return self.rank.removesuffix(":asc").removesuffix(":desc"), self.rank.endswith(":asc")

    @property
    def tags(self) -> dict[str, str]:
        """The entity type of each attribute that has one."""
        return {column.attribute: column.tag for column in self.columns.values() if column.tag}


def load_domain_file(folder: Path) -> Domain:
    """Read a folder's domain.toml, with the phrases.toml beside it if there is one."""
    raw = read_toml(folder / DOMAIN_FILE)
    if (phrases := folder / "phrases.toml").exists() and isinstance(raw.setdefault("phrases", {}), dict):
        raw["phrases"] = read_toml(phrases) | raw["phrases"]
    return parse_domain(raw, folder / DOMAIN_FILE)


def parse_domain(raw: dict[str, Any], path: Path | None = None) -> Domain:
    if raw.get("format") != FORMAT:
        raise InputError(f"a domain file must say `format = {FORMAT}`", path)
    try:
        domain = msgspec.convert(raw, Domain)
        _complete(domain)
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(str(error).replace("`$.", "`"), path) from None
    domain.fingerprint = hashlib.sha256(json.dumps(raw | {"table": ""}).encode()).hexdigest()[:16]
    return domain


def _complete(domain: Domain) -> None:
    """Check the columns and fill in their defaults."""
    if not domain.search:
        raise ValueError("there is no [search.COLUMN] table")
    if len(domain.search) + len(domain.details) > MAX_SLOTS or len(domain.facts) > MAX_FACTS:
        raise ValueError(
            f"the limits are {MAX_SLOTS} searched columns and details together, and {MAX_FACTS} facts"
        )
    keys, tags = set(RESERVED_KEYS), {"NAME", *_SHARED_TAGS.values()}
    attributes: set[str] = set()
    for section, kinds in _KINDS.items():
        for key, column in getattr(domain, section).items():
            where = f"[{section}.{key}]"
            if key in keys or not re.fullmatch(r"[^\s{}<>=;|\[\]][^\t\r\n{}<>=;|\[\]]*", key):
                raise ValueError(f"{where}: this key is taken, or holds one of {{}}<>[]=;|")
            if column.kind not in kinds:
                raise ValueError(f"{where}: the kind must be one of {', '.join(kinds)}")
            if column.describe and column.describe.count("{}") != 1:
                raise ValueError(f"{where}: `describe` needs one {{}} for the value")
            if any("{value}" not in pattern for pattern in column.says) and column.kind != "flag":
                raise ValueError(f"{where}: each of `says` needs {{value}}")
            if column.tag and (column.tag in tags or not re.fullmatch("[A-Z][A-Z0-9]*", column.tag)):
                raise ValueError(f"{where}: the tag must be capital letters, and not taken")
            column.key = key
            column.column = column.column or key
            column.label = " ".join((column.label or key.replace("_", " ")).split())
            column.attribute = column.attribute or _unused("R_" + re.sub(r"\W", "_", key), attributes)
            if not re.fullmatch(r"R_\w+", column.attribute) or column.attribute in attributes:
                raise ValueError(f"{where}: the attribute must look like R_word, and not be taken")
            if column.kind == "category" and not column.tag:
                column.tag = _unused(re.sub("[^A-Z]", "", key.upper())[:4] or "CAT", tags)
            elif section != "facts":
                column.tag = _SHARED_TAGS.get(column.kind, column.tag)
            keys.add(key)
            tags.add(column.tag)
            attributes.add(column.attribute)
    ranked = domain.columns.get(domain.ranking[0])
    if domain.rank and (ranked is None or ranked.kind != "number"):
        raise ValueError("`rank` must name a searched column or a fact of the kind number")
    for kind in ("people", "date", "time"):
        if sum(slot.kind == kind for slot in domain.slots.values()) > 1:
            raise ValueError(f"only one slot may be of the kind {kind}")


def _unused(name: str, taken: set[str]) -> str:
    return next(n for n in (name, *(f"{name}{i}" for i in range(2, len(taken) + 3))) if n not in taken)
