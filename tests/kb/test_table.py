"""A table gives the same rows however it was saved."""

import io
import json
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from dqchat.kb import table as table_module
from dqchat.kb.errors import InputError
from dqchat.kb.loading import open_catalog
from dqchat.kb.parsing import formats
from dqchat.kb.table import read_table

XLSX = Path(__file__).parents[1] / "fixtures/tables/h.xlsx"
CLEAN = "name,price,sea_view\nLe Phare,120.5,yes\nÉcume,80,no\n"
ROWS = [["name", "price", "sea_view"], ["Le Phare", 120.5, True], ["Écume", 80, False]]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def ods(**sheets):
    def cell(value):
        kind, name = {str: ("string", "string-"), bool: ("boolean", "boolean-")}.get(
            type(value), ("float", "")
        )
        written = value if kind == "string" else json.dumps(value)
        return f'<table:table-cell office:value-type="{kind}" office:{name}value="{written}"/>'

    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, rows in sheets.items()
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:spreadsheet>{tables}</office:spreadsheet>")
    return content.getvalue()


def fill(database, **tables):
    for name, (header, *rows) in tables.items():
        database.execute(f'CREATE TABLE "{name}" ({", ".join(header)})')
        database.executemany(f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(header))})', rows)
    database.commit()


def sqlite(**tables):
    with closing(sqlite3.connect(":memory:")) as database:
        fill(database, **tables)
        return database.serialize()


def assert_is_the_clean_table(catalog):
    assert catalog.names == ["Le Phare", "Écume"]
    cells = {column.label: catalog.cells[key] for key, column in catalog.domain.columns.items()}
    assert (cells["price"], cells["sea view"]) == ([120.5, 80], [True, False])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        "```csv\nname,price,sea_view\n\x1b[32mLe Phare\x1b[0m,120.5,yes\nÉcume,80,no\nTotal:,200.5,-\n```\n",
        "\ufeffName;PRICE;Sea view\r\nLe Phare;120,5;oui\r\nÉcume;80;non\r\n",
        "name\tprice\tsea-view\rLe Phare\t120,50 €\tx\rE\u0301cume\t80 euros\t0",
        "sep=;\nName, price;;\n;;\n name ; Price (€) ;sea_view\n\nLe  Phare ;120.5;1\n;;\nÉcume;80;0\n",
        ',id,name,price,sea_view,\n,1, "Le\nPhare" ,"120,5",TRUE,a note\n,2,Écume,€80,FALSE,,,\n',
        "name,price,sea_view,notes\nLe\xa0Ph\x1bare,120.5,Y\nname,price,sea_view,notes\n\u202eÉcume,80,N,\n",
        "| name | price | sea_view |\n|:--|--:|:-:|\n|Le Phare|120.5|✓|\n| Écume | 80 | x |\n(2 rows)\n",
        "Our hotels\nExported,2027-03-10\n" + CLEAN + "\nSource: my notes\n",
        "\n".join(map(json.dumps, OBJECTS)),
        "```json\n" + json.dumps(OBJECTS, indent=2) + "\n```",
        ods(Hotels=[["Our hotels"], *ROWS], Notes=[["Read me"], ["first"]]),
        sqlite(hotels=ROWS),
    ],
    ids=lambda content: ascii(content[:20]),
)
def test_a_table_reads_the_same_however_it_was_saved(catalog, content):
    assert_is_the_clean_table(catalog(content))


@pytest.mark.parametrize("saved", [ods, sqlite])
def test_one_of_several_sheets_is_named(save, saved):
    path = save(saved(staff=[["person", "age"], ["Ana", 30]], hotels=ROWS), "all.bin")
    with pytest.raises(InputError, match="several sheets or tables; name one of staff, hotels"):
        open_catalog(path)
    with pytest.raises(InputError, match="no sheet or table 'cars'"):
        open_catalog(path, sheet="cars")
    assert_is_the_clean_table(open_catalog(path, sheet="Hotels"))
    assert_is_the_clean_table(open_catalog(Path(f"{path}#hotels")))
    assert read_table(path, ["name", "price"]).sheet == "hotels"


def test_a_database_in_use_is_read_whole_and_left_alone(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "a #1?.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        fill(database, hotels=ROWS)
        before = path.read_bytes()
        assert_is_the_clean_table(open_catalog(path))
        assert path.read_bytes() == before


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="pipes have no names here")
def test_a_pipe_is_read_once():
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "wb") as pipe:
        pipe.write(CLEAN.encode())
        pipe.close()
        assert_is_the_clean_table(open_catalog(Path(f"/dev/fd/{reading}")))


def test_a_typed_number_is_never_ambiguous(catalog):
    assert catalog('{"name": "a", "price": 1.234, "size": {"kg": 2}}').cells == {
        "price": [1.234],
        "size.kg": [2],
    }


def test_a_row_may_be_called_total(save):
    assert read_table(save("name,price,city\nTotal,1,Lyon\n")).texts("name") == ["Total"]


@pytest.mark.parametrize(
    ("last", "rows"), [(",3", 2), ("Total price,3", 2), ("Total Fitness,4", 3), ("c,3", 3)]
)
def test_a_last_row_that_adds_up_a_column_is_left_out(save, last, rows):
    assert len(read_table(save(f"name,price\na,1\nb,2\n{last}\n"))) == rows


def test_units_headings_and_summaries_are_not_rows(save):
    menu = read_table(
        save(
            "dish,price,time\n,£,(min)\nStarters,,\nSoup,5,10\nSquid,8,15\nStarters Total,13,\n"
            "-- Mains --,,\nRice,14,20\nSteak,24,25\nMin,5,10\nMax,24,25\nAverage price,12.8,\n"
        )
    )
    assert menu.columns == ("dish", "price (£)", "time (min)", "section")
    assert menu.texts("dish") == ["Soup", "Squid", "Rice", "Steak"]
    assert menu.texts("section") == ["Starters", "Starters", "Mains", "Mains"]
    assert "line 3: this is a heading" in menu.notes[0]


def test_json_has_no_headings(save):
    objects = [{"name": "ELM"}, {"name": "Oak", "area": "Soho", "beds": 1, "rent": 900}]
    assert read_table(save(json.dumps(objects))).texts("name") == ["ELM", "Oak"]


def test_names_that_look_like_headings_or_summaries_are_rows(save):
    walkers = read_table(
        save("name,fee,years\nMax,15,3\nSam,,\nJo,15,9\nAli,10,1\nMin,12,1\nMean Dogs,20,2\n")
    )
    assert (len(walkers), walkers.notes) == (6, [])


@pytest.mark.parametrize(
    ("days", "read"), [("Mon,,Tue,", "Mon,Mon,Tue,Tue"), ("Mon,Tue,,", "Mon,Tue,,"), ("a,,b,", "a,,b,")]
)
def test_a_rota_gives_each_day_once(save, days, read):
    rota = read_table(save("day,coach\n" + "".join(f"{day},Tom\n" for day in days.split(","))))
    assert rota.texts("day") == read.split(",")


def test_an_array_of_json_may_be_wrapped(save):
    wrapped = json.dumps({"count": 2, "hotels": OBJECTS}, indent=2)
    assert read_table(save(wrapped)).texts("name") == ["Le Phare", "Écume"]


def test_rows_know_their_lines(save):
    assert read_table(save('Title\n\nname,price\n"a\nb",1\n\nc,2\n')).lines == [4, 7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("name,price\n", "no rows"),
        ("Hotels\nname;cost\na;1\n", "line 2: the header lacks the column 'price'; it has name, cost"),
        ("name,price\na,1\nb,2,5\n", "line 3: this row has 3 cells"),
        ('name,price\n"a,1\nb,2\n"c",3\n', "line 2: a quote is not closed"),
        ("name,price,Price\na,1,2\n", "2 columns are called 'price'"),
        ('{"name": "a"}\n{"name": }\n', "line 2: this is not a row of JSON"),
        ('"name,price,city"\n"a,1,Lyon"\n', "line 1: all the columns stand in one cell"),
        ("name  price  city\na     1      Lyon\n", "line 1: all the columns stand in one cell"),
        ("%PDF-1.7\n", "not a table"),
        (ods(Hotels=ROWS)[:200], "damaged"),
        (sqlite(hotels=ROWS)[:200], "cannot read"),
    ],
    ids=lambda part: ascii(part[:20]),
)
def test_faults_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content), ["name", "price"]).texts("price")


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (table_module, "MAX_ROWS"),
        (table_module, "MAX_COLUMNS"),
        (formats, "MAX_BYTES"),
        (formats, "MAX_SHEET_BYTES"),
    ],
)
def test_limits(save, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read_table(save(ods(Hotels=ROWS)))


@pytest.mark.parametrize(
    ("code", "currency"),
    [("&quot;£&quot;#,##0.00", "£"), ("[$¥-411]#,##0", "¥"), ("[$CHF] 0", "CHF"), ("[$-409]d-mmm", "")],
)
def test_a_workbook_keeps_the_currency_that_it_shows(save, code, currency):
    styles = (
        f'<styleSheet><numFmts><numFmt numFmtId="170" formatCode="{code}"/><numFmt numFmtId="171" '
        'formatCode="€0"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="170"/></cellXfs></styleSheet>'
    )
    with zipfile.ZipFile(XLSX) as plain, zipfile.ZipFile(path := save(b"", "h.xlsx"), "w") as styled:
        for name in {*plain.namelist(), "xl/styles.xml"}:
            styled.writestr(name, styles if name == "xl/styles.xml" else plain.read(name))
    assert open_catalog(path).domain.columns["price"].currency == currency


@pytest.mark.parametrize(
    "row", ["Mean Girls,10,3,90", "The Count,3,3,3", "Total Fitness,41,5,2", "Total,1.49,6,2", "YMCA,,,"]
)
def test_a_name_is_no_summary_though_a_figure_happens_to_agree(save, row):
    table = read_table(save(f"name,price,stars,size\nA,9,2,80\nB,11,3,70\n{row}\nC,10,4,120\n"))
    assert table.texts("name") == ["A", "B", row.partition(",")[0], "C"]


@pytest.mark.parametrize(("start", "second"), [("soon", ""), ("19:30", "1 May 2027")])
def test_only_a_timetable_repeats_a_date(save, start, second):
    rows = "".join(f"{day},{start}\n" for day in ("1 May 2027", "", "8 May 2027", ""))
    assert read_table(save(f"date,start\n{rows}")).texts("date")[1] == second
