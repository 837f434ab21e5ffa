import pytest

from dqchat.engine.restaurant.babi.acts import act_of
from dqchat.engine.restaurant.babi.corpus import BabiTask
from dqchat.engine.restaurant.babi.delexicalizer import BABI_TAGS
from dqchat.engine.restaurant.babi.dialogs import NO_RESULT, SILENCE, Exchange, Fact
from dqchat.engine.restaurant.baselines.tracker import Tracker
from dqchat.engine.restaurant.corpora import Corpus
from dqchat.engine.restaurant.experiments import evaluate
from dqchat.engine.restaurant.runs import Run

KB = [
    Fact(name, attribute, value)
    for name, rating in (("inn", "2"), ("old_mill", "8"))
    for attribute, value in (("R_location", "centre"), ("R_phone", f"{name}_phone"), ("R_rating", rating))
]
DIALOG = (
    Exchange("in the east", "api_call east"),
    NO_RESULT,
    Exchange("the centre then", "api_call centre"),
    *KB,
    Exchange(SILENCE, "old mill is in the centre"),
    Exchange("another", "inn is in the centre"),
    Exchange("phone", "call inn_phone"),
)


def tracked(dialog):
    tracker = Tracker(BABI_TAGS, KB, [Fact("inn", "R_location", "east")], [DIALOG])
    return tracker.episode(tracker.parse(dialog))


def test_replies_become_actions_that_the_state_fills_again():
    episode = tracked(DIALOG)
    assert [str(decision.right[0]) for decision in episode.decisions] == [
        *["api_call [LOC-wish]"] * 2,
        *["[NAME-next] is in the [R_location-next]"] * 2,
        "call [R_phone-current]",
    ]
    said = [episode.say(decision, decision.right[0]) for decision in episode.decisions]
    assert said == [line.system for line in DIALOG if isinstance(line, Exchange)]


def test_the_features_describe_the_search():
    first, second, third, _, last = tracked(DIALOG).memories[2::3]
    assert {"LOC:new", "matches:none"} <= set(first)
    assert {"LOC:changed", "search:stale", "results:none"} <= set(second)
    assert {"search:same", "left:several"} <= set(third)
    assert "left:none" in last


def test_the_state_never_depends_on_the_reply_to_be_predicted():
    for end, line in enumerate(DIALOG):
        if isinstance(line, Exchange):
            true, blank = (tracked((*DIALOG[:end], turn)) for turn in (line, line._replace(system="")))
            assert true.memories == blank.memories
            assert true.decisions[-1]._replace(right=()) == blank.decisions[-1]._replace(right=())


def test_a_variant_spelling_is_the_value():
    assert dict(tracked((Exchange("the center", ""),)).decisions[0].tracked)["[LOC-wish]"] == "centre"


def test_every_training_reply_of_task_6_has_an_act(public_data):
    dialogs = BabiTask(public_data / "dialog-bAbI-tasks", 6).dialogs("trn")
    replies = {line.system for dialog in dialogs for line in dialog if isinstance(line, Exchange)}
    assert [reply for reply in replies if act_of(reply) == reply] == []
    assert (
        act_of("inn serves thai food .") == act_of("inn is a great restaurant") != act_of("inn is on a_road")
    )


@pytest.mark.slow
def test_task_5_with_unseen_entities(public_data):
    run = Run(Corpus("babi", public_data / "dialog-bAbI-tasks"), model="hcn")
    assert evaluate(run, oov=True).marks.per_dialog == 100
