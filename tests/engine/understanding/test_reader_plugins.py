import pytest

from dqchat.engine.chats.setup import Setup
from dqchat.engine.understanding.conformance import check_reader
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.errors import InputError


class Fixed:
    def __init__(self, *readings):
        self.readings = readings or [Reading(frozenset([Act.HELLO]))]

    def read(self, text, catalog, context):
        return self.readings


@pytest.mark.parametrize("reader", ["exact", Fixed, Fixed()])
def test_sound_readers_conform(reader):
    assert len(list(check_reader(reader))) == 3


@pytest.mark.parametrize(
    ("reader", "message"),
    [
        (Fixed("hello"), "not a list of one Reading"),
        (Fixed(Reading(), Reading()), "sum to at most 1"),
        (Fixed(Reading(mentions=(Mention(0, 9, Role.ASIDE),))), "'Porto'.*characters 0 to 9"),
        (Fixed(Reading(mentions=(Mention(0, 0, Role.WISH, "Colour"),))), "the column 'Colour'"),
        (object(), "AttributeError"),
        ("jduge", "no reader 'jduge'; choose from judge, exact"),
    ],
)
def test_faults_are_named(reader, message):
    with pytest.raises(InputError, match=message):
        list(check_reader(reader))


def test_a_saved_chat_does_not_run_the_reader_that_it_mentions():
    with pytest.raises(InputError, match="only if you name it"):
        Setup("media", reader="mine.py:Reader").require_no_code()
