"""From a table file or a domain folder to a catalog."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from dqchat.kb.availability import FULL, parse_nights
from dqchat.kb.domain import DOMAIN_FILE, Column, Domain, load_domain_file, parse_domain
from dqchat.kb.errors import InputError
from dqchat.kb.index import Cell, values_in
from dqchat.kb.inference import infer_domain
from dqchat.kb.parsing.columns import filled, read_column
from dqchat.kb.parsing.headers import label_of, sort_of
from dqchat.kb.query import Constraint
from dqchat.kb.search import Catalog
from dqchat.kb.table import Table, loosely, read_table
from dqchat.kb.text import fold


def open_catalog(
    path: Path,
    *,
    domain: Domain | None = None,
    name: str | None = None,
    search: Sequence[str] | None = None,
    sheet: str | None = None,
) -> Catalog:
    """A domain folder's table, or a table file under a `domain`. Without one, it is inferred."""
    if path.is_dir():
        if name or search:
            raise InputError(f"--name and --search are for a bare table; edit {DOMAIN_FILE} instead", path)
        domain = domain or load_domain_file(path)
        path, sheet = path / domain.table, sheet or domain.sheet
    if domain:
        needed = [domain.name, *(column.column for column in domain.columns.values() if not column.optional)]
        return catalog_of(read_table(path, [*filter(None, needed)], sheet or ""), domain)
    table = read_table(path, [*filter(None, [name]), *(search or [])], sheet or "")
    settings, notes = infer_domain(table, name, search)
    return catalog_of(table, parse_domain(settings, path), notes)


def catalog_of(table: Table, domain: Domain, notes: Sequence[str] = ()) -> Catalog:
    """The catalog's own domain has the table's headers, currencies and price levels."""
    name, headers = _find_headers(table, domain)
    table.require(
        [*filter(None, [name]), *(headers[key] for key, c in domain.columns.items() if not c.optional)]
    )
    names = table.texts(name) if name else [f"{domain.thing} {row + 1}" for row in range(len(table))]
    if "" in names:
        raise InputError(f"this row has no {name}", table.path, table.lines[names.index("")])
    notes, used = [*table.notes, *notes], [name]
    cells: dict[str, Sequence[Cell]] = dict.fromkeys(domain.columns, [None] * len(table))
    columns = {}
    for key, declared in domain.columns.items():
        if headers[key] not in table:
            continue
        closing = domain.hours is not None and key == domain.hours.closes
        try:
            read = read_column(table, replace(declared, column=headers[key]), closing=closing)
        except InputError as error:
            if headers[key] == declared.column or not declared.optional:
                raise
            notes.append(str(error))  # a header that only sounds right must not stop the table
            continue
        cells[key], columns[key] = read.cells, _with_levels(read.column, read.cells)
        notes += read.notes
        used.append(headers[key])
    if domain.stay and domain.stay.unavailable in table:
        cells[FULL], faults = _full_nights(table, domain.stay.unavailable)
        notes += faults
        used.append(domain.stay.unavailable)
    used = [table.header(header) for header in used]
    if unused := [repr(header) for header in table.columns if table.header(header) not in used]:
        notes.append(f"{table.path}: not used: the column{'s' * (len(unused) > 1)} {', '.join(unused)}")
    return Catalog(domain.with_columns(columns), names, cells, list(dict.fromkeys(notes)))


def _full_nights(table: Table, header: str) -> tuple[list[Cell], list[str]]:
    """A spreadsheet rewrites a single night as it does any date."""
    texts = table.texts(header)
    days = dict(zip(texts, read_column(table, Column(kind="date", column=header)).cells, strict=True))
    nights = {text: parse_nights(str(days[text] or text)) for text in filled(texts)}
    fault = "is not nights such as 07-13/07-15, so the row counts as free"
    faulty = [text for text in nights if nights[text] is None][:1]
    return [nights.get(text, ()) for text in texts], [str(table.fault(header, t, fault)) for t in faulty]


def _find_headers(table: Table, domain: Domain) -> tuple[str, dict[str, str]]:
    """The header of the name and of each column. One that the table lacks may be there under a usual name."""
    own = {table.header(header) for header in (domain.name, *(c.column for c in domain.columns.values()))}
    spare = {loosely(label_of(header)): header for header in reversed(table.columns) if header not in own}
    languages = [domain.worded(lang) for lang in domain.languages]

    def find(header: str, names: Sequence[str]) -> str:
        usual = (spare.pop(loose) for name in (header, *names) if (loose := loosely(label_of(name))) in spare)
        return header if not header or header in table else next(usual, header)

    things = [phrase.format(d.thing) for d in languages for phrase in ("{} name", "{}", "nom de l'{}")]
    name = find(domain.name, ["name", *things, "title", "nom"])
    headers = {}
    for key, column in domain.columns.items():
        names = [word for d in languages for word in (d.columns[key].label, *d.columns[key].nouns)]
        sort = sort_of(column.column, "number" if column.kind == "people" else column.kind)
        headers[key] = find(column.column, [*names, *sort.nouns])
    return name, headers


def _with_levels(column: Column, cells: Sequence[Cell]) -> Column:
    """Say what each band, such as "cheap", asks of this table."""
    if not column.bands or column.levels:
        return column
    if column.kind == "number":
        numbers = sorted(number for cell in cells for number in values_in(cell))
        parts = len(column.bands) if numbers else 0
        cuts = [None, *(numbers[(len(numbers) - 1) * n // parts] for n in range(1, parts)), None]
        return replace(
            column, levels={column.bands[n]: Constraint(low=cuts[n], high=cuts[n + 1]) for n in range(parts)}
        )
    held = dict.fromkeys(value for cell in dict.fromkeys(cells) for value in values_in(cell))
    words = {group[0]: set(map(fold, group)) for group in column.synonyms if group}
    spellings = {band: [v for v in held if fold(str(v)) in words.get(band, ())] for band in column.bands}
    return replace(
        column, levels={band: Constraint.of(*vs) for band, vs in spellings.items() if vs not in ([], [band])}
    )
