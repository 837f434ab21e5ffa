import sys
import threading

import pytest

from dqchat.engine.dialog.bookings import Booking, LiveDesk, Receipt, RecordedDesk, load_hook
from dqchat.kb.errors import InputError

BOOKING = Booking(4, "Azur", {"guests": 2})


def test_ids_repeat_under_a_seed_and_differ_within_a_run():
    def ids(seed):
        desk = LiveDesk(seed=seed)
        return [desk.submit(BOOKING).booking.id for _ in range(3)]

    assert ids(1) == ids(1)
    assert len({*ids(1), *ids(2)}) == 6
    assert LiveDesk(new_id=lambda: "own").submit(BOOKING).booking.id == "own"


def test_an_amendment_keeps_the_id_and_a_cancellation_leaves_nothing_standing():
    desk = LiveDesk()
    made = desk.submit(BOOKING).standing(None)
    amended = desk.submit(made.amended(Booking(5, "Baie", {"guests": 3}))).standing(made)
    assert amended.to_json() == {"guests": 3, "name": "Baie", "row": 6, "id": made.id, "status": "amended"}
    assert desk.submit(amended.cancelled()).standing(amended) is None


@pytest.mark.parametrize("hook", [lambda _: {}["Ann's secret"], lambda _: sys.exit(), lambda _: False])
def test_a_broken_hook_books_nothing_and_logs_no_words(hook, caplog):
    receipt = LiveDesk(hook).submit(BOOKING)
    assert (receipt.refusal, receipt.standing(None)) == ("", None)
    assert "the hook" in caplog.text and "secret" not in caplog.text


def test_a_hook_that_hangs_books_nothing():
    release = threading.Event()
    assert LiveDesk(lambda _: release.wait() and None, seconds=0.01).submit(BOOKING).refusal == ""
    release.set()


def test_a_replayed_booking_that_the_hook_never_saw_does_not_stand():
    other = Receipt(Booking(5, "Baie", {"guests": 2}, "a1"))
    assert RecordedDesk(other, has_hook=True).submit(BOOKING).refusal == ""
    assert RecordedDesk(other, has_hook=False).submit(BOOKING).refusal is None


def test_a_hook_must_be_a_function(tmp_path):
    (tmp_path / "hooks.py").write_text("value = 3\n")
    with pytest.raises(InputError, match="not a function"):
        load_hook(f"{tmp_path / 'hooks.py'}:value")
