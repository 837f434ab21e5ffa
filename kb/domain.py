"""Domain files: what a table's columns mean, and how an agent asks about them."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml

FORMAT = 1
DOMAIN_FILE = "domain.toml"
RESTAURANT = SHIPPED / "restaurant"
MAX_SLOTS = 12
MAX_FACTS = 30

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
    phrases: dict[str, list[str] | dict[str, list[str]]] = field(default_factory=dict)

    @property
    def slots(self) -> dict[str, Column]:
        """All that a user can wish for."""
        return self.search | self.details

    @property
    def columns(self) -> dict[str, Column]:
        """All that a row holds, besides its name."""
        return self.search | self.facts

    @property
    def tags(self) -> dict[str, str]:
        """The entity type of each attribute that has one."""
        return {column.attribute: column.tag for column in self.columns.values() if column.tag}

    @property
    def fingerprint(self) -> str:
        """Changes with anything that training depends on, and not with comments or the table."""
        return hashlib.sha256(msgspec.json.encode(msgspec.structs.replace(self, table="-"))).hexdigest()[:16]


def load_domain_file(folder: Path) -> Domain:
    """Read a folder's domain.toml, with the phrases.toml beside it if there is one."""
    path = folder / DOMAIN_FILE
    raw = read_toml(path)
    if raw.get("format") != FORMAT:
        raise InputError(f"a domain file must say `format = {FORMAT}`", path)
    if (phrases := folder / "phrases.toml").exists() and isinstance(raw.setdefault("phrases", {}), dict):
        raw["phrases"] = read_toml(phrases) | raw["phrases"]
    try:
        domain = msgspec.convert(raw, Domain)
        _complete(domain)
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(str(error).replace("`$.", "`"), path) from None
    return domain


def _complete(domain: Domain) -> None:
    """Check the columns and fill in their defaults."""
    if not domain.search:
        raise ValueError("there is no [search.COLUMN] table")
    if len(domain.search) + len(domain.details) > MAX_SLOTS or len(domain.facts) > MAX_FACTS:
        raise ValueError(
            f"the limits are {MAX_SLOTS} searched columns and details together, and {MAX_FACTS} facts"
        )
    keys, tags, attributes = {"name"}, {"NAME", *_SHARED_TAGS.values()}, set()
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
    for kind in ("people", "date", "time"):
        if sum(slot.kind == kind for slot in domain.slots.values()) > 1:
            raise ValueError(f"only one slot may be of the kind {kind}")


def _unused(name: str, taken: set[str]) -> str:
    return next(n for n in (name, *(f"{name}{i}" for i in range(2, len(taken) + 3))) if n not in taken)
