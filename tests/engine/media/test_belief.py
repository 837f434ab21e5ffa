import pytest

from dqchat.engine.media.actions import GREET
from dqchat.engine.media.acts import NO, YES, deny, inform
from dqchat.engine.media.belief import update_belief
from dqchat.engine.media.goal import Search
from dqchat.engine.media.manager import Manager
from dqchat.engine.media.ontology import Likelihood, hotel_ontology
from dqchat.engine.media.policies.rules import Baseline
from dqchat.engine.media.state import Action, Updater
from dqchat.engine.simulation.batches import hotels

CITY = hotel_ontology().index["city"]
NICE = (("city", "Nice"),)


def updater(likelihood=None, wide=False):
    return Updater(hotel_ontology(), Search(hotels()).count, likelihood, wide=wide)


def cities_after(lists, likelihood=None, keep=6):
    update = updater(likelihood)
    belief = ((update.start, 1.0),)
    for entries in lists:
        heard = [((inform("city", city),), p) for city, p in entries.items()]
        belief = update_belief(belief, heard, GREET, update, keep)
    return {state.values[CITY]: q for state, q in belief}


def test_a_close_second_twice_overtakes_two_firsts_but_not_by_the_bare_product():
    lists = [{"Lyon": 0.55, "Nice": 0.45}, {"Paris": 0.55, "Nice": 0.45}]
    assert next(iter(cities_after(lists))) == "Nice"
    assert cities_after(lists, Likelihood()) == pytest.approx({"Paris": 0.55, "Nice": 0.45})


def test_the_same_holds_when_the_agent_echoes_the_first_city():
    manager = Manager(hotels(), Baseline())
    dialog = manager.start
    for first in ("Lyon", "Nîmes"):
        dialog = manager.step(dialog, [((inform("city", first),), 0.6), ((inform("city", "Nice"),), 0.4)])
    assert dialog.situation.top.values[CITY] == "Nice"


@pytest.mark.parametrize("wide", [False, True])
def test_silence_on_a_value_that_was_said_back_is_evidence_for_a_wide_policy(wide):
    update = updater(wide=wide)
    heard = [((inform("city", "Nice"),), 0.5), ((inform("city", "Lyon"),), 0.5)]
    belief = update_belief(((update.start, 1.0),), heard, GREET, update)
    belief = update_belief(belief, [((inform("guests", 2),), 1.0)], Action("ask", "guests", NICE), update)
    assert (belief[0][0].values[CITY], belief[0][1] > 0.5) == ("Nice", wide)


def test_a_clear_change_of_mind_wins():
    assert cities_after([{"Nice": 1.0}, {"Nice": 1.0}, {"Lyon": 0.95}])["Lyon"] > 0.9


def test_what_a_list_leaves_over_keeps_the_old_state_and_pruning_renormalizes():
    assert cities_after([{"Nice": 0.7}], Likelihood()) == pytest.approx({"Nice": 0.7, None: 0.3})
    pruned = cities_after([{"Nice": 0.5, "Lyon": 0.3, "Paris": 0.2}], keep=2)
    assert pruned == pytest.approx({"Nice": 0.625, "Lyon": 0.375})


@pytest.mark.parametrize(
    ("action", "said", "city", "mark"),
    [
        (Action("ask", "guests"), inform("guests", 2), "Nice", "stated"),
        (Action("ask", "guests", NICE), inform("guests", 2), "Nice", "echoed"),
        (Action("repeat", "city"), inform("city", "Nice"), "Nice", "repeated"),
        (Action("confirm", None, NICE, True), YES, "Nice", "confirmed"),
        (Action("confirm", None, NICE, True), NO, None, "denied"),
        (Action("confirm", None, NICE, True), inform("city", "Lyon"), "Lyon", "stated"),
        (Action("ask", "guests"), deny("city", "Nice"), None, "denied"),
        (Action("ask", "guests"), deny("city", "Lyon"), "Nice", "stated"),
    ],
)
def test_grounding(action, said, city, mark):
    update = updater()
    state = update.update(update.update(update.start, (inform("city", "Nice"),), GREET), (said,), action)
    assert (state.values[CITY], state.marks[CITY]) == (city, mark)
    assert state.matches == sum(city in (None, own) for own in hotels().cells["city"])


def test_a_no_to_the_likeliest_value_promotes_its_rival():
    update = updater()
    heard = [((inform("city", "Nice"),), 0.6), ((inform("city", "Nîmes"),), 0.4)]
    belief = update_belief(((update.start, 1.0),), heard, GREET, update)
    belief = update_belief(belief, [((NO,), 1.0)], Action("confirm", None, NICE, True), update)
    assert belief[0][0].values[CITY] == "Nîmes"
