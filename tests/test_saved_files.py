"""Every file that a user brings reads the same however an editor or a spreadsheet saved it."""

from pathlib import Path

import pytest

from dqchat.engine.chats.file import read_chat
from dqchat.engine.chats.protocol import parse_line
from dqchat.engine.dialog.corrections import taught_words
from dqchat.engine.experiments.sweep import load_sweep
from dqchat.engine.pomdp.cassandra import read_pomdp
from dqchat.engine.restaurant.babi.dialogs import Exchange, read_candidates, read_dialogs, read_facts
from dqchat.engine.restaurant.babi.files import find_file
from dqchat.engine.restaurant.chat.files import load_catalog
from dqchat.engine.understanding.scoring import Dialog, labelled_value, read_json
from dqchat.kb.domain import RESTAURANT, load_domain_file
from dqchat.kb.errors import InputError
from dqchat.kb.files import read_text, read_toml
from dqchat.kb.loading import open_catalog

FIXTURES = Path(__file__).parent / "fixtures"
CHAT, SWEEP = FIXTURES / "chats/cars.jsonl", FIXTURES / "format1/sweep.jsonl"
POMDP = (
    "# café\ndiscount: 0.5\nstates: 1\nactions: 1\nobservations: 1\nT: * uniform\nO: * uniform\nR: 0:0:*:* 3"
)
FACTS = "1 Café R_cuisine\tthai\n1 CAFÉ R_location\tLisbon\n1 Café R_price\tcheap\n"


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8", name="file"):
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("text", "read", "value"),
    [
        ('thing = "café"\n', read_toml, {"thing": "café"}),
        ("1 a café\tfor 5 €\n", read_dialogs, [(Exchange("a café", "for 5 €"),)]),
        ("1 a café\n", read_candidates, ["a café"]),
        (FACTS, lambda path: load_catalog(load_domain_file(RESTAURANT), path).names, ["Café"]),
        ('{"id": "é", "turns": []}\n\n', lambda path: read_json(path, Dialog), [Dialog("é", [])]),
        (POMDP, lambda path: read_pomdp(path).rewards.tolist(), [[3]]),
        (read_text(CHAT), lambda path: read_chat(path).exchanges, read_chat(CHAT).exchanges),
        (read_text(SWEEP), load_sweep, load_sweep(SWEEP)),
    ],
    ids=["toml", "dialogs", "candidates", "kb", "requests", "pomdp", "chat", "sweep"],
)
def test_a_file_from_windows(save, encoding, text, read, value):
    assert read(save(text, encoding)) == value


def test_dialogs_that_were_joined_or_went_through_a_spreadsheet(save):
    text = '"1 hi, there"\t"say ""yes"", then"\t\n\t\t\n\ufeff1\t"Blue" or\xa0not\t"Blue" it is\n'
    assert read_dialogs(save(text)) == [
        (Exchange("hi, there", 'say "yes", then'),),
        (Exchange('"Blue" or\xa0not', '"Blue" it is'),),
    ]


@pytest.mark.parametrize(
    ("text", "read", "message"),
    [
        ("a = 1\nthing = “flat”\n", read_toml, "line 2.*straight quotes"),
        ("thing\xa0= 1\n", read_toml, "not a plain space"),
        ('table = "C:\\Users\\flats.csv"\n', read_toml, "write / in a path"),
        ("1 casa R_cuisine\tthai\tchecked\n", read_facts, "line 1: expected a fact"),
        (
            '{"id": "1", "turns": []}\n\n{"id": "2"}\n',
            lambda path: read_json(path, Dialog),
            "line 3: .*turns",
        ),
    ],
)
def test_a_slip_is_named(save, text, read, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


def test_no_line_of_piped_utf16_is_taken_for_a_turn():
    for line in "hello\r\nyes\r\n".encode("utf-16").splitlines():
        with pytest.raises(InputError, match="not UTF-8"):
            parse_line(line, as_json=False)


def test_a_manifest_may_have_a_windows_path(save, tmp_path):
    save("train = 'logs\\monday.log'", name="corpus.toml")
    assert find_file(tmp_path, 1, "trn") == tmp_path / "logs" / "monday.log"


def test_typed_values_take_the_tables_spelling(save):
    flats = open_catalog(save("name,area,garden\nElm,Côte Est,yes\nOak,Soho,no\n", name="flats.csv"))
    taught = save('format = 1\n[[word]]\nphrase = "seaside"\ncolumn = "Area"\nvalue = "cote est "\n')
    assert taught_words(taught, flats) == {"seaside": ("area", "Côte Est")}
    assert labelled_value(flats, "area", "SOHO") == "Soho"
    assert labelled_value(flats, "garden", "true") is True
    with pytest.raises(InputError, match="cannot hold"):
        labelled_value(flats, "garden", "maybe")
