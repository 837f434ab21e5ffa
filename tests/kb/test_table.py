import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.kb import table as table_module
from dqchat.kb.errors import InputError
from dqchat.kb.table import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, required=("name", "price")):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode())
        return read_table(path, required)

    return read


@pytest.fixture
def column(read):
    return lambda *cells: read("name;price\n" + "".join(f"row;{cell}\n" for cell in cells))


@pytest.mark.parametrize(
    "text",
    [
        "name,price,sea_view\nLe Phare,120.5,yes\nÉcume,80,no\n",
        "```csv\nname,price,sea_view\n\x1b[32mLe Phare\x1b[0m,120.5,yes\nÉcume,80,no\nTotal:,200.5,\n```\n",
        "\ufeffName;PRICE;Sea view\r\nLe Phare;120,5;oui\r\nÉcume;80;non\r\n",
        "name\tprice\tsea-view\rLe Phare\t120,50 €\tx\rE\u0301cume\t80 euros\t0",
        "sep=;\nName, price;;\n;;\n name ; Price (€) ;sea_view\n\nLe  Phare ;120.5;1\n;;\nÉcume;80;0\n",
        ',id,name,price,sea_view,\n,1, "Le\nPhare" ,"120,5",TRUE,a note\n,2,Écume,€80,FALSE,,,\n',
        "name,price,sea_view,notes\nLe\xa0Ph\x1bare,120.5,Y\nname,price,sea_view,notes\n\u202eÉcume,80,N,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    table = read(text)
    assert table.texts("name") == ["Le Phare", "Écume"]
    assert table.numbers("price") == [120.5, 80]
    assert table.flags("sea_view") == [True, False]
    assert "sea_view" in table
    assert "pool" not in table


def test_a_row_may_be_called_total(read):
    assert read("name,price,city\nTotal,1,Lyon\n").texts("name") == ["Total"]


def test_rows_know_their_lines(read):
    assert read('Title\n\nname,price\n"a\nb",1\n\nc,2\n').lines == [4, 7]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1 200,50", "1'300", "1\u202f400 €"], [1200.5, 1300, 1400]),
        (["1,234", "5.5"], [1234, 5.5]),
        (["1,234", "5,5"], [1.234, 5.5]),
        (["1.234", "1.000.000"], [1234, 1e6]),
        (["£1,234"], [1234]),
        (["900", "1,200", "1,255"], [900, 1200, 1255]),
        (["0.125", "−3", "-€4", "1e3", ".5"], [0.125, -3, -4, 1000, 0.5]),
        (["", "n/a", "-", "7"], [None, None, None, 7]),
        (["★★★", "4*", "5 stars", "2 étoiles"], [3, 4, 5, 2]),
        (["4.5/5", "3 / 5"], [4.5, 3]),
        (["45 m²", "50m2"], [45, 50]),
    ],
)
def test_numbers(column, cells, values):
    assert column(*cells).numbers("price") == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2", "1,234"], r"line 3: '1,234'.* write 1.2340 or 1234"),
        (["5 €", "6 $"], "line 3: .*one unit"),
        *[([cell], "line 2: .*not a number") for cell in ("cheap", "€€", "80-120", "1.2k", "1e999", "1.2.3")],
    ],
)
def test_doubtful_numbers_are_named(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(*cells).numbers("price")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["x", ""], "flag"),
        (["0", "1"], "flag"),
        (["0", "1", "2"], "number"),
        (["1"] * 20 + ["2"], "number"),
        (["120 €"] * 20 + ["ask"], "number"),
        (["€", "€€"], "text"),
        (["0123456", "0123457"], "text"),
        (["12 Mill Lane", "3 Quay Road"], "text"),
        ([""], "text"),
    ],
)
def test_kind(column, cells, kind):
    assert column(*cells).kind("price") == kind


def test_categories_take_the_commonest_spelling(column):
    assert column("NIMES.", "Nîmes", "", "Nîmes").categories("price") == ["Nîmes", "Nîmes", "", "Nîmes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("name,price\n", "no rows"),
        ("Hotels\nname;cost\na;1\n", "line 2: the header lacks the column 'price'; it has name, cost"),
        ("name,price\na,1\nb,2,5\n", "line 3: this row has 3 cells"),
        ('name,price\n"a,1\nb,2\n"c",3\n', "line 2: a quote is not closed"),
        ("name,price,Price\na,1,2\n", "2 columns are called 'price'"),
        ("name,price\na,maybe\n", "line 2: 'maybe' .* neither yes nor no"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).flags("price")


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES", "MAX_COLUMNS"])
def test_limits(column, monkeypatch, limit):
    monkeypatch.setattr(table_module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        column("1", "2")


@given(st.text(alphabet='01,.;"\n\t €e-x\x00²٣', max_size=30))
def test_any_text_gives_a_value_or_a_message(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("name;price\na;" + body, encoding="utf-8")
    try:
        table = read_table(path, ["name"])
        assert len(table.numbers("price")) == len(table.lines)
    except InputError as error:
        assert "line" in str(error)
