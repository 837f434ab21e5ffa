"""The manager over tables other than the hotels', driven by readings and concepts."""

from pathlib import Path
from statistics import fmean

import pytest

from dqchat.engine.media.acts import NO, SKIP, YES, inform
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.normalization import concepts_of
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.questions import Questioner
from dqchat.engine.simulation.batches import hotels
from dqchat.engine.simulation.episode import Episode
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.domain import parse_domain
from dqchat.kb.loading import open_catalog
from dqchat.kb.query import Constraint, Order
from dqchat.kb.search import Catalog

CARS = Path(__file__).parents[2] / "fixtures" / "tables" / "cars.csv"
STAY = inform("arrival", "2027-05-03"), inform("nights", 2), inform("guests", 2)


def rooms(details=None):
    """Twelve rooms. The wing tells none apart, the view halves them, and the floor quarters them."""
    search = {key: {"kind": "category"} for key in ("wing", "view", "floor")}
    search |= {"price": {"kind": "number", "match": "at_most"}, "desk": {"kind": "flag"}}
    raw = {"format": 1, "thing": "room", "table": "rooms.csv", "search": search, "details": details or {}}
    cells = {"wing": ["east"] * 12, "view": ["sea", "yard"] * 6, "floor": [*"AAABBBCCCDDD"]}
    cells |= {"price": list(range(210, 90, -10)), "desk": [True, False, False] * 4}
    return Catalog(parse_domain(raw), [f"room {row}" for row in range(12)], cells)


class Talk:
    def __init__(self, catalog, chat=True):
        self.manager = Manager(catalog, Baseline(), chat=chat)
        self.dialog = self.manager.start

    def say(self, *concepts):
        return self.hear((concepts, 1.0))

    def hear(self, *nbest):
        self.dialog = self.manager.step(self.dialog, nbest)
        return self.dialog.action

    def read(self, *parts):
        acts = frozenset(part for part in parts if isinstance(part, Act))
        reading = Reading(acts, tuple(part for part in parts if isinstance(part, Mention)))
        return self.say(*concepts_of(reading, self.dialog, self.manager.search))

    @property
    def query(self):
        return self.manager.search.query(self.dialog.situation.top)


def mention(role, column="", constraint=None, **more):
    return Mention(0, 0, role, column, constraint or Constraint(), **more)


def test_it_asks_what_narrows_most_and_offers_once_few_rows_are_left():
    talk = Talk(rooms())
    assert talk.say().asks == "floor"
    assert talk.say(inform("floor", "B")).row == 3


def test_two_declined_questions_bring_an_offer():
    talk = Talk(rooms())
    assert [talk.say().asks, talk.say(SKIP).asks, talk.say(NO).form] == ["floor", "view", "offer"]


def test_a_date_answers_the_question_on_the_opening_days():
    raw = {"format": 1, "thing": "desk", "table": "desks.csv", "search": {"days": {"kind": "list"}}}
    domain = parse_domain(raw | {"details": {"date": {"kind": "date"}}, "hours": {"days": "days"}})
    catalog = Catalog(domain, ["desk"] * 12, {"days": [("Mon", day) for day in ("Tue", "Wed", "Thu")] * 4})
    assert Talk(catalog).say().asks == "days"
    assert Talk(catalog).say(inform("date", "2027-05-03")).form == "offer"


def test_a_slot_holds_any_constraint_and_the_state_an_order():
    talk, wish = Talk(rooms()), Constraint(none_of=("A", "D"))
    action = talk.read(mention(Role.WISH, "floor", wish), mention(Role.SORT, "price"))
    assert (action.form, action.row, talk.dialog.situation.top.matches) == ("offer", 8, 6)
    assert (talk.query.constraints, talk.query.order) == ({"floor": wish}, Order("price"))
    assert talk.read(Act.ANOTHER).row == 7


def test_details_follow_a_taken_offer_and_only_a_yes_to_their_read_back_books():
    talk = Talk(rooms({"day": {"kind": "date"}, "note": {"kind": "text", "optional": True}}))
    offer = talk.say(inform("floor", "B"))
    assert not offer.final
    assert [talk.say(YES).asks, talk.say(SKIP).asks] == ["day", "day"]
    read_back = talk.say(inform("day", "2027-05-03"))
    assert (read_back.form, read_back.row, read_back.final) == ("read_back", offer.row, True)
    assert talk.say(YES, inform("day", "2027-05-04")).form == "read_back"
    booking = talk.say(YES)
    assert (booking.form, booking.row, dict(booking.says)["day"]) == ("book", offer.row, "2027-05-04")


def test_a_yes_beside_an_earlier_row_offers_that_row_and_drops_the_wishes_that_it_fails():
    talk = Talk(rooms())
    talk.say(inform("floor", "B"))
    action = talk.read(Act.YES, Act.SELECT, mention(Role.ROW, row=0))
    assert (action.form, action.row, talk.query.constraints) == ("offer", 0, {})
    action = talk.say(YES)
    assert (action.form, action.row) == ("book", 0)


def test_a_reopened_column_is_asked_for_even_after_an_offer():
    talk = Talk(rooms())
    talk.say(inform("floor", "B"))
    assert talk.read(mention(Role.REOPEN, "floor")).asks == "floor"


@pytest.mark.parametrize(("answer", "wishes"), [(YES, {"desk": Constraint.of(True)}), (NO, {})])
def test_a_question_on_a_flag_takes_yes_and_no(answer, wishes):
    talk = Talk(rooms())
    assert talk.read(mention(Role.WISH, "desk", Constraint.of(False))).form == "ask"
    assert talk.read(mention(Role.REOPEN, "desk")).asks == "desk"
    talk.say(answer)
    assert talk.query.constraints == wishes


def test_the_table_is_a_prior_that_doubts_a_number_but_never_drops_it():
    talk = Talk(hotels())
    talk.hear(((inform("price_max", 3),), 0.7), ((inform("price_max", 300),), 0.3))
    assert talk.query.constraints == {"price": Constraint(high=300)}
    talk = Talk(hotels())
    action = talk.hear(((inform("price_max", 3),), 0.7), ((), 0.3))
    assert (action.form, action.says) == ("confirm", (("price_max", 3),))
    assert talk.say(YES).form == "relax"
    talk = Talk(hotels())
    talk.hear(((inform("price_max", 30),), 0.9), ((inform("price_max", 300),), 0.1))
    assert talk.query.constraints == {"price": Constraint(high=30)}


@pytest.mark.parametrize("chat", [False, True])
def test_a_person_gets_the_best_hotel_in_a_budget_and_the_experiment_the_cheapest(chat):
    talk = Talk(hotels(), chat)
    talk.say(inform("city", "Nice"), inform("price_max", 200), *STAY)
    row = talk.say(SKIP).row
    fitting = hotels().best(talk.manager.search.mask(talk.dialog.situation.top.values), 99)
    assert row == (max(fitting, key=hotels().cells["stars"].__getitem__) if chat else fitting[0])
    assert (row == fitting[0]) != chat


def test_on_ten_columns_it_asks_at_most_three_questions_and_saves_a_quarter_of_the_turns(monkeypatch):
    catalog = open_catalog(
        CARS,
        search=[
            column.column for column in open_catalog(CARS).domain.columns.values() if column.kind != "text"
        ][:10],
    )
    assert len(catalog.domain.search) == 10

    def play():
        manager, questions, turns = Manager(catalog, Baseline()), [], []
        for seed in range(200):
            episode, forms = Episode(manager, 0.0, seed), []
            while not episode.over:
                episode.step()
                forms.append(episode.dialog.action.form)
            assert episode.outcome().fault is None
            questions.append(forms[: forms.index("offer")].count("ask"))
            turns.append(len(forms))
        return fmean(questions), fmean(turns)

    questions, turns = play()
    monkeypatch.setattr(Questioner, "missing", lambda self, state, unanswered, asked: unanswered)
    _, in_column_order = play()
    print(f"{questions:.1f} questions; {turns:.1f} turns against {in_column_order:.1f}")
    assert questions <= 3 and turns <= 0.75 * in_column_order
