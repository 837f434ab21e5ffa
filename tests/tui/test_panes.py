"""What the panes make of traces that the snapshots do not show."""

from dataclasses import replace
from datetime import date
from math import prod

import pytest

from dqchat.engine.chats.file import Said
from dqchat.engine.dialog.outcome import Listing
from dqchat.engine.media.agent import load_media
from dqchat.engine.media.frames import Element, Frame
from dqchat.engine.media.trace import Hypothesis
from dqchat.engine.restaurant.trace import MemoryTrace, Source, Step
from dqchat.engine.understanding.reading import Act, Mention, Reading, Role
from dqchat.kb.errors import InputError
from dqchat.kb.query import Constraint
from dqchat.tui.chat.panes.attention import attention_lines, rows_of
from dqchat.tui.chat.panes.hypotheses import belief_lines
from dqchat.tui.chat.panes.memory import renumbering, seen_lines
from dqchat.tui.chat.panes.reading import reading_lines
from dqchat.tui.chat.prompt import typed_nbest
from dqchat.tui.chat.transcript import Entry, _entry_lines


def text(lines):
    return [line.plain.rstrip() for line in lines]


def test_a_wish_that_one_hypothesis_lacks_cannot_be_read_as_a_no():
    def state(probability, *more):
        return Hypothesis(probability, Frame("STATE", (Element("price", "..90", "confirmed"), *more)), {}, 2)

    belief = [state(0.5, Element("accessible", True)), state(0.3), state(0.2, Element("accessible", False))]
    assert text(belief_lines(belief, 50, rows=3))[1:] == [
        " 50% accessible=yes",
        " 30% unsaid: accessible",
        " 20% accessible=no",
        "All hold: price≤90 (confirmed)",
    ]


@pytest.mark.parametrize("policy", ["careful", "cluster"])
def test_the_figures_shown_are_those_that_decided(policy):
    agent = load_media(policy=policy, today=date(2027, 3, 1), reader="exact")
    before = agent.respond_nbest([["Nice", 0.6], ["Nîmes", 0.4]]).trace
    trace = agent.respond_nbest([["Nantes", 0.5], ["Nîmes", 0.3]]).trace
    products = [prod((one.update.prior, one.update.heard, one.update.fit)) for one in trace.belief]
    assert [one.probability for one in trace.belief] == pytest.approx([p / sum(products) for p in products])
    assert {one.update.prior for one in trace.belief} == {one.probability for one in before.belief}
    nearest, second = trace.summary.nearest
    assert nearest.distance <= second.distance
    summarizer = agent.service.manager.policy.summarizer
    clusters = summarizer.observations if policy == "cluster" else summarizer.states
    assert trace.summary.description.startswith(clusters.clusters[nearest.number].description)
    assert [one.update for one in agent.respond("xyzzy").trace.belief] == [None] * len(trace.belief)


def test_the_reader_shows_spans_constraints_and_rivals():
    price = Mention(6, 9, Role.WISH, "price", Constraint(high=15000.0), 0.7)
    fuel = Mention(15, 21, Role.WISH, "fuel", Constraint(none_of=("diesel",)))
    rival = Reading(mentions=(replace(price, column="mileage"), fuel), probability=0.2)
    readings = [Reading(frozenset({Act.START}), (price, fuel), 0.7), rival]
    assert text(reading_lines("under 15k, not diesel", readings, 1, 30)) == [
        "under [15k], not [diesel]",
        "price ≤ 15000 70%",
        "fuel is not diesel 100%",
        "act: start",
        "rival 20%: mileage ≤ 15000",
    ]


def test_a_renumbered_placeholder_is_announced():
    before = MemoryTrace("", {"CUI-1": "Thai", "CUI-2": "Greek", "LOC-1": "Porto"}, (), {})
    after = MemoryTrace("", {"CUI-1": "Greek", "LOC-1": "Porto"}, (), {}, renumbered=True)
    assert renumbering(after, before).endswith("restarted: CUI-2 is now CUI-1.")
    assert not renumbering(before, None)


def test_attention_shows_an_unknown_word_as_the_model_saw_it():
    step = Step("ok", 1.0, ("a table in <unk>",), ((1.0,),), ())
    rows = rows_of(step, [Source("user", "a table in seoul")])
    assert text(attention_lines(rows, 0, 40))[1:] == ["  100 you: a table in <unk>"]
    assert "never learned" in text(seen_lines(step.memories[0], 40))[1]


@pytest.mark.parametrize("width", [12, 30, 80])
def test_a_wide_list_loses_no_cell_at_any_width(width):
    cells = tuple((name, *(f"{name[0]}{column}" for column in range(50))) for name in ("Ash", "Birch"))
    listing = Listing(("Name", *(f"col{column}" for column in range(50))), (0, 1), cells, ("one", "two"))
    lines = text(_entry_lines(Entry("list", ("Here:", "one", "two", "Which?"), listing=listing), width))
    assert max(map(len, lines)) <= width
    assert set(" ".join(lines).split()) >= {cell for row in cells for cell in row} | {"Here:", "Which?"}


@pytest.mark.parametrize(
    ("typed", "nbest"),
    [
        ("to Nice 0.6 | to Nîmes 0.4", (("to Nice", 0.6), ("to Nîmes", 0.4))),
        ("for 2 (0,7)|for 10 30%", (("for 2", 0.7), ("for 10", 0.3))),
        ("rated 4.5", None),
        ("Nice | Lyon", None),
        ("room 1 | room 2", None),
    ],
)
def test_an_nbest_list_can_be_typed(typed, nbest):
    assert typed_nbest(typed) == Said(typed, nbest)


def test_half_an_nbest_list_is_refused():
    with pytest.raises(InputError, match="each part its probability"):
        typed_nbest("to Nice 0.6 | to Nîmes")
