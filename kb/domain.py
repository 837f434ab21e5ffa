"""Domain files: what a table's columns mean, and how an agent asks about them."""

import hashlib
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from dqchat.kb.errors import InputError
from dqchat.kb.files import SHIPPED, read_toml
from dqchat.kb.query import Constraint

FORMAT = 1
DOMAIN_FILE = "domain.toml"
RESTAURANT = SHIPPED / "domains" / "restaurant"
HOTEL = SHIPPED / "domains" / "hotel"
EXAMPLE = SHIPPED / "domains" / "plumbers"
MAX_SECTION = 50  # searched columns, details or facts
MAX_NETWORK_SLOTS = 12
RESERVED_KEYS = ("name", "NAME", "offer", "confirm", "goodbye", "kinds")
RANKING_KINDS = ("number", "people", "date", "time")
STAY_SLOTS = ARRIVAL, DEPARTURE, NIGHTS = "arrival", "departure", "nights"
LENGTH = "length"  # the detail that counts the hours, days, weeks or months of a hire

Kind = Literal["category", "flag", "number", "people", "date", "time", "list", "text", "stay"]
Match = Literal["at_most", "at_least", "equal"]
Text = Annotated[str, Meta(min_length=1, max_length=500, pattern=r"^[^\t\r\n]*\Z")]

# Where each kind of column may stand. Free text is told or collected, and never searched.
_KINDS = {
    "search": ("category", "flag", "number", "people", "date", "time", "list"),
    "details": ("date", "time", "number", "people", "text", "stay"),
    "facts": ("category", "flag", "number", "people", "date", "time", "list", "text"),
}
_SHARED_TAGS = {"number": "NUM", "people": "NUM", "date": "DATE", "time": "TIME"}


class Words(Struct, forbid_unknown_fields=True, kw_only=True):
    """How one language speaks of a column."""

    label: str = ""  # what the agent calls it
    nouns: list[Text] = []  # what else people call it
    ask: Text | None = None
    describe: Text | None = None  # how a value reads in a reply, with {} for the value
    synonyms: list[list[Text]] = []  # groups of words for one value, or for one of the levels
    others: list[Text] = []  # values that people ask for though the table may lack them


class Column(Words, kw_only=True):
    """Something that the agent searches by, collects for the booking, or tells about a row."""

    kind: Kind
    column: str = ""  # its header in the table; the default is its key
    optional: bool = False  # whether a table may lack it or, of a detail, whether a booking may
    required: bool = False  # whether an empty cell is a mistake
    match: Match = "equal"  # what a bare number means
    unit: str = ""  # such as "km"
    currency: str = ""  # a sign such as "€", or a code such as "CHF"
    per: str = ""  # such as "night"
    limits: tuple[float, float] | None = None  # the values that make sense; of a time, in hours
    bands: list[Text] = []  # names for the equal parts, low to high, into which numbers here are cut
    levels: dict[str, Constraint] = {}  # what words such as "cheap" ask of a number; by default its bands
    price: str = ""  # of a stay: the key of the price that is paid for each night
    unavailable: str = ""  # of a stay: the header of the column that lists the nights when a row is full
    taken: list[str | int | bool] = []  # values, such as "Sold", whose rows are offered last
    says: list[Text] = []  # how a network's generated users ask for a value: patterns with {value}
    tag: str = ""  # its entity type
    attribute: str = ""  # its name in bAbI result lines
    key: str = ""


class Hours(Struct, forbid_unknown_fields=True):
    """The keys of the columns that say when a row is open. Any of them may be left out."""

    days: str = ""
    opens: str = ""
    closes: str = ""


class Wording(Struct, forbid_unknown_fields=True):
    """A domain's words in one language."""

    thing: str = ""
    columns: dict[str, Words] = {}
    replies: dict[str, Text] = {}


class Domain(Struct, forbid_unknown_fields=True, kw_only=True, dict=True):
    format: int
    thing: Text  # what a row is, such as "restaurant"
    table: Text
    sheet: str = ""  # which sheet of a workbook, or table of a database
    name: str = ""  # the header of the column that names a row, if one does
    rank: str = ""  # the column whose highest value is offered first, or with ":asc" its lowest
    search: dict[str, Column]
    details: dict[str, Column] = {}
    facts: dict[str, Column] = {}
    hours: Hours | None = None
    ontology: Literal["", "hotel"] = ""  # the shipped frames and questions that the POMDP manager is to use
    replies: dict[str, Text] = {}
    wording: dict[str, Wording] = {}  # by language. The words outside it are English
    phrases: dict[str, list[str] | dict[str, list[str]]] = {}
    stay: Column | None = None  # the detail that was spread into STAY_SLOTS
    fingerprint: str = ""  # of nearly the whole file. Older networks carry this one

    @cached_property
    def slots(self) -> dict[str, Column]:
        """All that an agent asks about."""
        return self.search | self.details

    @cached_property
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

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(["en", *self.wording]))

    @property
    def network_fingerprint(self) -> str:
        """Changes with what a trained network depends on, and not with the wording of the replies."""
        sections = self.search, self.details, self.facts
        shapes = [[(c.key, c.kind, c.tag, c.attribute, c.says) for c in s.values()] for s in sections]
        return _digest([shapes, self.phrases])

    def fits(self, fingerprint: str) -> bool:
        """Whether a network that was trained under this fingerprint, of either sort, serves this domain."""
        return fingerprint in (self.fingerprint, self.network_fingerprint)

    def with_columns(self, changed: dict[str, Column]) -> "Domain":
        sections = {name: getattr(self, name) for name in _KINDS}
        return replace(self, **{n: {k: changed.get(k, c) for k, c in s.items()} for n, s in sections.items()})

    def worded(self, lang: str) -> "Domain":
        """This domain in a language. English names stand in for missing ones, but no English sentence."""
        wording, english = self.wording.get(lang, Wording()), lang == "en"
        changed = {}
        for key, column in (self.slots | self.facts).items():
            given = {
                name: words for name, words in asdict(wording.columns.get(key, Words())).items() if words
            }
            changed[key] = replace(column, **({} if english else {"ask": None, "describe": None}) | given)
        replies = (self.replies if english else {}) | wording.replies
        return replace(self.with_columns(changed), thing=wording.thing or self.thing, replies=replies)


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
        _spread_stay(domain)
        _complete_columns(domain)
        _check_references(domain)
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(str(error).replace("`$.", "`"), path) from None
    domain.fingerprint = _digest(_as_first_released(raw) | {"table": ""})
    return domain.worded("en")


def require_trainable(domain: Domain, path: Path | None = None) -> None:
    """Refuse a domain that is too much for a memory network, which tells slots apart by their kind."""
    if len(domain.slots) > MAX_NETWORK_SLOTS:
        raise InputError(f"a network takes {MAX_NETWORK_SLOTS} searched columns and details together", path)
    for kind in ("people", "date", "time"):
        if len(keys := [key for key, slot in domain.slots.items() if slot.kind == kind]) > 1:
            raise InputError(f"a network takes only one slot of the kind {kind}: {', '.join(keys)}", path)


def _as_first_released(raw: dict[str, Any]) -> dict[str, Any]:
    """A file without the limits and other languages that it may gain while its older network stays good."""
    kept = {name: part for name, part in raw.items() if name != "wording"}
    for section in _KINDS.keys() & raw.keys():
        columns = raw[section].items()
        kept[section] = {key: {n: v for n, v in column.items() if n != "limits"} for key, column in columns}
    return kept


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _spread_stay(domain: Domain) -> None:
    details: dict[str, Column] = {}
    domain.stay = None
    for key, detail in domain.details.items():
        if detail.kind != "stay":
            details[key] = detail
            continue
        if domain.stay or set(STAY_SLOTS) & set(domain.details):
            raise ValueError(f"[details.{key}]: a stay takes the keys {', '.join(STAY_SLOTS)} for itself")
        domain.stay = detail
        details[ARRIVAL] = Column(kind="date", ask=detail.ask, optional=detail.optional)
        details[DEPARTURE] = Column(kind="date", optional=detail.optional)
        details[NIGHTS] = Column(kind="number", unit="night", limits=detail.limits, optional=detail.optional)
    domain.details = details


def _complete_columns(domain: Domain) -> None:
    """Check the columns and fill in their defaults."""
    if not domain.search:
        raise ValueError("there is no [search.COLUMN] table")
    if any(len(getattr(domain, section)) > MAX_SECTION for section in _KINDS):
        raise ValueError(f"the limits are {MAX_SECTION} searched columns, and as many details and facts")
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
            if column.kind in ("category", "list") and not column.tag:
                column.tag = _unused(re.sub("[^A-Z]", "", key.upper())[:4] or "CAT", tags)
            elif section != "facts":
                column.tag = _SHARED_TAGS.get(column.kind, column.tag)
            keys.add(key)
            tags.add(column.tag)
            attributes.add(column.attribute)


def _check_references(domain: Domain) -> None:
    """Check that each key which the file mentions is that of a column of the right kind."""
    hours = domain.hours or Hours()
    for where, key, kinds in (
        ("rank", domain.ranking[0], RANKING_KINDS),
        ("price", domain.stay.price if domain.stay else "", ("number",)),
        ("hours.days", hours.days, ("list", "category")),
        ("hours.opens", hours.opens, ("time",)),
        ("hours.closes", hours.closes, ("time",)),
    ):
        if key and (key not in domain.columns or domain.columns[key].kind not in kinds):
            raise ValueError(f"`{where}` must name a searched column or a fact of the kind {kinds[0]}")
    for lang, wording in domain.wording.items():
        for key, words in wording.columns.items():
            if key not in domain.slots | domain.facts or (words.describe or "{}").count("{}") != 1:
                where = f"[wording.{lang}.columns.{key}]"
                raise ValueError(f"{where}: this needs a column's key, and one {{}} in `describe`")


def _unused(name: str, taken: set[str]) -> str:
    return next(n for n in (name, *(f"{name}{i}" for i in range(2, len(taken) + 3))) if n not in taken)
