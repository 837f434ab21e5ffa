import pytest
from hypothesis import given
from hypothesis import strategies as st

from dqchat.engine.restaurant.babi.dialogs import (
    NO_RESULT,
    Exchange,
    Fact,
    read_candidates,
    read_dialogs,
    read_facts,
    write_dialogs,
)
from dqchat.kb.errors import InputError


def test_dialogs_survive_writing_and_a_windows_editor(tmp_path):
    dialogs = [(Exchange("olá", "which town ?"), Fact("Casa Azul", "R_location", "São Paulo")), (NO_RESULT,)]
    path = tmp_path / "dialogs.txt"
    write_dialogs(path, dialogs)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n"))
    assert read_dialogs(path) == dialogs


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_dialogs, "", "no dialog"),
        (read_dialogs, "1 a\tb\nc\td", "line 2: .*start with its number"),
        (read_dialogs, "1 a\tb\n3 c\td", "line 2: .*numbered 3"),
        (read_dialogs, "1 a\tb\n2 c d", "line 2: expected a turn"),
        (read_dialogs, "1 a\tb\tc", "line 1: .*more than one tab"),
        (read_facts, "1 inn R_rating 3\n1 inn R_rating", "line 2: expected a fact"),
        (read_candidates, "1 booked\nbooked", "line 2: expected a candidate"),
    ],
)
def test_damage_is_named(tmp_path, read, text, message):
    (tmp_path / "file.txt").write_text(text)
    with pytest.raises(InputError, match=rf"file\.txt.*{message}"):
        read(tmp_path / "file.txt")


@given(
    st.sampled_from([read_dialogs, read_facts, read_candidates]),
    st.lists(
        st.sampled_from([b"1 ", b"2 ", b"\n", b"\t", b"inn", b" R_rating ", b"\r"]) | st.binary(max_size=2)
    ),
)
def test_any_bytes_give_a_value_or_a_message(tmp_path_factory, read, parts):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(b"".join(parts))
    try:
        assert read(path)
    except InputError as error:
        assert "any.txt" in str(error)
