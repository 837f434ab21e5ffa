import random

from dqchat.engine.restaurant.babi.augmentation import vary_results
from dqchat.engine.restaurant.babi.corpus import exam_of
from dqchat.engine.restaurant.babi.delexicalizer import Delexicalizer
from dqchat.engine.restaurant.babi.dialogs import SILENCE, Exchange, Fact

TAGS = {"R_location": "LOC", "R_phone": "PHONE"}
KB = [Fact("Ask", "R_location", "São Paulo"), Fact("Paulo", "R_location", "Porto")]


def episode(*dialog):
    return exam_of(dialog, Delexicalizer(TAGS, KB)).episodes[0]


def replies(episode):
    return [[str(choice) for choice in decision.right] for decision in episode.decisions]


def test_entities_are_numbered_as_they_appear_and_come_back_as_the_kb_spells_them():
    read = episode(
        Exchange("porto, or rather SAO PAULO", "search São Paulo"),
        Fact("New Inn", "R_phone", "555 0101"),
        Fact("New Inn", "R_rating", "4"),
        Exchange(SILENCE, "{ring} New Inn on 555 0101"),
    )
    assert [" ".join(memory) for memory in read.memories[:4]] == [
        "[LOC-1] , or rather [LOC-2]",
        "search [LOC-2]",
        "[NAME-1] R_phone [PHONE-1]",
        "[NAME-1] R_rating 4",
    ]
    said = [read.table.lexicalize(reply) for (reply,) in replies(read)]
    assert said == ["search São Paulo", "{ring} New Inn on 555 0101"]


def test_what_the_table_cannot_supply_stays_words():
    read = episode(
        Exchange("porto", "just ask {now} about Porto"),
        Exchange("sao paulo or lima", "Porto or São Paulo ?"),
        Exchange("lima", "search lima"),
    )
    assert replies(read) == [["just Ask {now} about [LOC-1]"], ["Porto or São Paulo ?"], ["search lima"]]
    assert read.decisions[0].right[0].fillers == ("Ask", "[LOC-1]")
    assert "NAME-1" not in read.table.to_json()


def test_a_value_outside_the_kb_stays_a_word_and_shares_its_template():
    reader = Delexicalizer(TAGS, KB, [Fact("Ask", "R_location", "lima")])
    read = reader.episode(reader.parse((Exchange("lima", "search lima"), Exchange("porto", "search Porto"))))
    first, second = (decision.right[0] for decision in read.decisions)
    assert read.memories[:2] == [("lima",), ("search", "lima")]
    assert (first.template, first.fillers, second.fillers) == (second.template, ("lima",), ("[LOC-1]",))


def test_interleaved_result_lines_are_read_by_restaurant():
    a1, a2, b1, b2 = (Fact(name, key, f"{name}{key}") for name in "ab" for key in ("R_rating", "R_phone"))
    assert episode(a1, b1, b2, a2).memories == episode(a1, a2, b1, b2).memories


def test_any_listed_reply_is_right_and_the_history_takes_the_first():
    dialog = (Exchange("porto", "when ?|search Porto"),)
    eval_dialog = exam_of(dialog, Delexicalizer(TAGS, KB), "|")
    assert eval_dialog.questions[0].expected == ("when ?", "search Porto")
    assert replies(eval_dialog.episodes[0]) == [["when ?", "search [LOC-1]"]]
    assert eval_dialog.episodes[0].memories[1] == ("when", "?")


def test_augmented_dialogs_still_offer_from_the_best_down():
    reader = Delexicalizer(TAGS, KB)
    dialog = reader.parse(
        (
            *(Fact(name, "R_rating", rating) for name, rating in [("Low", "1"), ("Top", "3"), ("Mid", "2")]),
            Exchange(SILENCE, "try Top"),
            Exchange("another", "looking"),
            Exchange(SILENCE, "try Mid"),
        )
    )
    lengths = set()
    for seed in range(100):
        varied = reader.episode(vary_results(dialog, range(1, 9), random.Random(seed)))
        ratings = {memory[0]: int(memory[2]) for memory in varied.memories if "R_rating" in memory}
        offers = [filler for decision in varied.decisions for filler in decision.right[0].fillers]
        assert len(set(ratings.values())) == len(ratings)
        assert offers == sorted(ratings, key=ratings.get, reverse=True)[: len(offers)]
        assert varied.table.lexicalize(offers[-1]) == "Mid"
        lengths.add((len(ratings), len(offers)))
    assert max(restaurants for restaurants, _ in lengths) == 8
    assert max(offers for _, offers in lengths) >= 6
