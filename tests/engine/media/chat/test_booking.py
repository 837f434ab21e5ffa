from datetime import date

import pytest

from dqchat.engine.media.agent import load_table
from tests.engine.scripted import Scripted

TRIP = "city=Nice arrival=2027-05-03 nights=2 guests=2 rest_any"


@pytest.mark.parametrize("policy", ["baseline", "tuned", "hc", "cluster", "best"])
def test_a_clear_user_is_asked_each_thing_once_and_booked(start, policy):
    talk = start(policy=policy)
    answers = {
        "city": "city=Nice",
        "price_max": "price<150",
        "facilities": "pool=true",
        "arrival": "arrival=2027-05-03 nights=2",
        "guests": "guests=3",
        "offer": "yes",
    }
    answer = talk("hello")
    while not answer["booking"]:
        answer = talk("yes" if answer["asks"] == "confirm" else answers.pop(answer["asks"]))
    assert not answers
    stay = {"arrival": "2027-05-03", "departure": "2027-05-05", "nights": 2, "guests": 3, "rooms": None}
    hotel = {"name": "Baie", "row": 2, "city": "Nice", "price": 120}
    assert answer["booking"] == {**stay, **hotel, "id": answer["booking"]["id"], "status": "made"}
    assert "Monday 3 May 2027 to Wednesday 5 May 2027" in talk.reply


@pytest.mark.parametrize(
    "turn",
    [
        "yes guests=3",
        "yes hedge",
        "yes asked:pool",
        "yes unmet",
        "yes unplaced:",
        "yes @0.6 / no @0.4",
        "thanks",
    ],
)
def test_what_is_not_consent_gets_the_read_back_again(offered, turn):
    answer = offered(turn)
    assert (answer["booking"], answer["offer"]) == (None, "Azur")
    assert offered("yes")["booking"]["guests"] == (3 if "guests" in turn else 2)


@pytest.mark.parametrize("between", ["bye", "list", "cancel"])
def test_a_yes_books_only_what_was_just_read_back(offered, between):
    assert offered(between, "yes")["booking"] is None


def test_an_earlier_offer_is_read_back_before_it_is_booked(offered):
    assert offered("another")["offer"] == "Baie"
    assert offered.agent.reader.context.current == 0
    answer = offered("yes select row:=0")
    assert (answer["offer"], answer["row"], answer["booking"]) == ("Azur", 1, None)
    assert offered.agent.reader.context.offered == (0, 1)
    assert offered("yes")["booking"]["row"] == 1


def test_making_amending_and_cancelling_are_distinct_events(start):
    seen = []
    talk = start(hook=seen.append)
    made = talk(TRIP, "yes")
    assert made["event"] == {"kind": "made", "booking": made["booking"]}
    for turn in ("thanks", "yes", "asked:price", "guests=3"):
        assert "event" not in talk(turn) and talk.answer["booking"] == made["booking"]
    assert "Shall I change your booking" in talk.reply
    amended = talk("yes")
    assert "I've changed" in talk.reply
    assert amended["booking"] == made["booking"] | {"guests": 3, "status": "amended"}
    cancelled = talk("cancel")
    assert "I've cancelled" in talk.reply and cancelled["booking"] is None
    assert seen == [answer["event"]["booking"] for answer in (made, amended, cancelled)]
    assert [booking["status"] for booking in seen] == ["made", "amended", "cancelled"]


@pytest.mark.parametrize("turns", [["no"], ["guests=2"], ["cancel", "no"], ["bye"]])
def test_a_change_that_is_dropped_leaves_the_booking(offered, turns):
    booking = offered("yes")["booking"]
    offered("guests=3", *turns)
    assert "Your booking stands" in offered.reply
    assert offered("yes")["booking"] == booking and offered.goal["guests"] == 2


def test_a_cancellation_may_say_which_booking_it_means(offered):
    assert offered("yes", "cancel row:=0 arrival=2027-05-03")["event"]["kind"] == "cancelled"


@pytest.mark.parametrize("turn", ["cancel @0.6", "cancel ask", "cancel hedge"])
def test_a_doubtful_cancellation_is_checked(offered, turn):
    assert offered("yes", turn)["asks"] == "confirm" and offered.answer["booking"]
    assert offered("yes")["event"]["kind"] == "cancelled"


def test_starting_over_makes_another_booking(offered):
    first = offered("yes")["booking"]
    second = offered(f"restart {TRIP}", "yes")["booking"]
    assert second["status"] == "made" and second["id"] != first["id"]


def test_a_refusal_is_told_and_the_dialog_goes_on(start):
    talk = start(hook=lambda booking: "We are shut that week" if booking["arrival"] < "2027-06" else None)
    answer = talk(TRIP, "yes")
    assert "We are shut that week. Nothing was booked." in talk.reply
    assert answer["booking"] is None and "event" not in answer
    assert talk("arrival=2027-06-03", "yes")["event"]["booking"]["departure"] == "2027-06-05"


@pytest.mark.parametrize("turns", [["guests=3", "yes"], ["cancel"]])
def test_a_refused_change_leaves_the_booking(start, turns):
    talk = start(hook=lambda booking: None if booking["status"] == "made" else "Too late.")
    booking = talk(TRIP, "yes")["booking"]
    assert talk(*turns)["booking"] == booking
    assert "Too late. Your booking stands as it was." in talk.reply


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("arrival=2027-03-09", "in the past"),
        ("arrival=2040-01-01", "too far ahead"),
        ("departure=2027-05-01", "must come after the arrival"),
        ("departure=2027-12-01", "longer than the 90 nights"),
        ("guests=51", "between 1 and 50"),
        ("invalid:arrival", "can't use"),
        ("lacking:city=Oslo", "Le Havre, Lyon, Nice and Nîmes"),
    ],
)
def test_what_cannot_be_is_queried_and_never_booked(offered, turn, words):
    offered(f"yes {turn}")
    assert words in offered.reply
    assert offered("yes")["booking"] is None


def test_details_follow_a_taken_row_and_a_shut_row_is_not_booked(start):
    talk = start("clinics")
    assert talk("select row:=0")["asks"] == "date"
    assert talk("date=2027-03-14")["asks"] == "date"
    assert (
        "isn't open then. Alder House Dental is open on Mon, Wed and Fri, from 10:00 to 13:00." in talk.reply
    )
    assert talk("date=2027-03-15", "time=23:00")["asks"] == "time"
    assert talk("time=10:30")["asks"] == "confirm"
    booking = talk("yes")["booking"]
    assert (booking["row"], booking["date"], booking["time"]) == (1, "2027-03-15", "10:30")


def test_details_given_unasked_are_kept_on_a_table_that_names_no_row(start):
    talk = start("ferries")
    people = next(key for key, column in talk.agent.catalog.domain.details.items() if column.kind == "people")
    talk(f"{people}=3 date=2027-03-12", "from=Oban to=Craignure", "highest:departs", "yes")
    assert "the 17:45 ferry" in talk.reply and "for 3 people" in talk.reply
    booking = talk("yes")["booking"]
    assert (booking["row"], booking[people], booking["date"]) == (3, 3, "2027-03-12")


def test_undo_takes_a_turn_back_and_runs_no_hook(start):
    seen = []
    talk = start(hook=seen.append)
    talk(TRIP)
    before = talk.agent.state
    talk("yes")
    talk.agent.undo()
    assert talk.agent.state is before and len(seen) == 1


@pytest.mark.parametrize("turn", ["select", "yes select"])
def test_after_a_question_about_another_row_that_one_is_meant(offered, turn):
    answer = offered("another", "asked:price row:=0", turn)
    assert (answer["offer"], answer["booking"]) == ("Azur", None)


def test_hesitating_turns_nothing_down(offered):
    assert offered("no hedge")["offer"] == "Azur"


def test_a_weekday_never_disagrees_with_the_date_that_is_booked(start):
    talk = start("clinics")
    talk("days=Mon", "select row:=0", "date=2027-03-15 time=10:30", "days=Wed")
    assert talk("yes")["booking"]["date"] == "2027-03-17" and talk.answer["constraints"] == {}


def test_a_lacking_value_is_asked_for_again(start):
    talk = start("clinics")
    assert talk("lacking:specialty=cardiology area=Camden")["asks"] == "specialty"


def test_text_details_are_collected_as_they_are_typed(tmp_path):
    (tmp_path / "t.csv").write_text("name,service\nAmy,cut\nBo,colour\n")
    columns = '[search.service]\nkind = "category"\n[details.customer]\nkind = "text"\nlabel = "name"\n'
    (tmp_path / "domain.toml").write_text(
        f'format = 1\nthing = "stylist"\ntable = "t.csv"\nname = "name"\n{columns}'
    )
    agent = load_table(tmp_path, reader="exact")
    turns = [agent.respond(text) for text in ("cut", "yes", "Will {O'Neil}", "yes")]
    assert turns[1].replies == ("What is your name?",)
    assert turns[-1].trace.booking["customer"] == "Will {O'Neil}"


def test_a_weekday_picks_the_sailing_and_sets_the_date(tmp_path):
    rows = "Oban,Mull,Mon,07:15\nOban,Mull,Fri,10:30\nOban,Islay,Wed,12:00\nMull,Oban,Fri,09:00\n"
    (tmp_path / "ferry.csv").write_text(f"from,to,sails,dep\n{rows}")
    agent = load_table(tmp_path / "ferry.csv", today=date(2027, 3, 10), reader="exact")
    agent.reader = Scripted()
    assert agent.respond("to=Islay date=2027-03-16").trace.outcome.matches == 0
    agent.undo()
    turns = [agent.respond(turn) for turn in ("to=Mull sails=Mon people=2", "sails=Fri", "yes", "yes")]
    booking = turns[-1].trace.booking
    assert (booking["row"], booking["date"], booking["people"]) == (2, "2027-03-12", 2)


def test_a_hire_keeps_its_length_and_a_limit_is_a_floor(tmp_path):
    (tmp_path / "lifts.csv").write_text("name,max load,CHF per day\nAce,150,20\nBolt,250,30\n")
    agent = load_table(tmp_path / "lifts.csv", reader="exact")
    assert agent.catalog.domain.columns["max load"].match == "at_least"
    agent.reader = Scripted()
    agent.respond("row:=1 length=3")
    assert agent.respond("yes").trace.booking["length"] == 3
