"""What users stored with dqchat 0.1.0 opens whole.

That release wrote each file in fixtures/format1. To keep them small, the domain's network is a narrow one
trained from nothing, and the policy and the understanding were trained briefly. Never write them again.
"""

import json
import shutil
from datetime import date
from pathlib import Path

import msgspec
import pytest

from dqchat.engine.chats.file import read_chat
from dqchat.engine.dialog.corrections import WordCorrection, read_corrections
from dqchat.engine.experiments.sweep import load_sweep
from dqchat.engine.media.acts import Context, inform, utterance
from dqchat.engine.media.evaluation import evaluate
from dqchat.engine.media.policies.loading import learning_curve
from dqchat.engine.media.understanding import load_understanding
from dqchat.engine.restaurant.agent import load_domain
from dqchat.kb.domain import load_domain_file

STORED = Path(__file__).parent / "fixtures" / "format1"
TODAY = date(2027, 3, 10)


@pytest.fixture
def flats(tmp_path):
    return shutil.copytree(STORED / "flats", tmp_path / "flats")


def test_a_domain_keeps_its_settings():
    domain = load_domain_file(STORED / "flats")
    kinds = {key: slot.kind for key, slot in domain.slots.items()}
    assert kinds == {"area": "category", "rent": "number", "pets": "flag", "date": "date"}
    assert (domain.ranking, domain.search["area"].ask) == (("rent", True), "Which area would you like?")


def test_its_network_makes_the_same_offer_and_knows_the_taught_word(flats):
    agent = load_domain(flats, TODAY)
    trace = [agent.respond(text).trace for text in ("a flat in the west end", "under 1200", "any")][-1]
    assert (trace.query, trace.offer) == ({"area": "Soho", "rent": 1200, "pets": None}, "Rowan House")


def test_corrections():
    word, reply = read_corrections(STORED / "flats" / "corrections.toml")
    assert word == WordCorrection("the west end", "area", "Soho")
    assert (reply.today, reply.lines[0][0]) == (TODAY, "howdy partner")


def holds(now, then):
    """Whether all that was stored is still there."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], part) for key, part in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@pytest.mark.parametrize("agent", ["restaurant", "domain", "media"])
def test_a_chat_keeps_its_turns_and_traces(agent):
    path = STORED / f"{agent}-chat.jsonl"
    _, *turns = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    chat = read_chat(path)
    assert (chat.setup.agent, chat.setup.today) == (agent, TODAY)
    assert chat.setup.folder == (STORED.resolve() / "flats" if agent == "domain" else None)
    for exchange, turn in zip(chat.exchanges, turns, strict=True):
        assert (exchange.said.text, list(exchange.turn.replies)) == (turn["said"]["text"], turn["replies"])
        assert holds(json.loads(msgspec.json.encode(exchange.turn.trace)), turn["trace"])


def test_a_policy_keeps_its_history_and_books_most_hotels():
    path = str(STORED / "policy.safetensors")
    assert [round(epoch.reward, 2) for epoch in learning_curve(path)] == [7.51, 7.15]
    assert evaluate(path, noise=0.2, dialogs=60).to_json()["completion"] > 70


def test_an_understanding():
    understanding = load_understanding("en", ("Nice", "Lyon"), (), STORED)
    (likeliest, _), *_ = understanding.understand([("in Nice", 1.0)], Context(TODAY))
    assert likeliest == utterance(inform("city", "Nice"))


def test_a_sweep():
    rows = load_sweep(STORED / "sweep.jsonl").rows
    assert [(row[0], row[3]) for row in rows] == [("baseline", "65.00 ± 21.18"), ("tuned", "95.00 ± 21.18")]
