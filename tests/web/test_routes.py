import csv
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from threading import Event

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from dqchat.engine.chats.setup import Setup, table_setup
from dqchat.engine.serving.limits import Limits
from dqchat.engine.serving.service import Service
from dqchat.engine.serving.store import Store
from dqchat.kb.errors import InputError
from dqchat.tui.cli import app
from dqchat.tui.web.routes import make_app

TODAY = date(2027, 3, 10)


@pytest.fixture
def site(clinics, tmp_path):
    """Each call is another process, as it were, on the same database."""

    def open_site(hook=None, origins=(), setup=None, **limits):
        agent, limits = (setup or table_setup(clinics, TODAY)).load(), Limits(**limits)
        service = Service(agent, Store(tmp_path / "db", "a", limits), limits, hook=hook, today=TODAY)
        return TestClient(make_app(service, origins), base_url="http://localhost")

    return open_site


def new_chat(client):
    return "/api/chats/" + client.post("/api/chats", json={}).json()["id"]


def say(client, chat, text, **more):
    return client.post(f"{chat}/turns", json={"text": text, **more}).json()


def bookings(tmp_path, *options):
    return json.loads(
        CliRunner().invoke(app, ["bookings", "--db", str(tmp_path / "db"), "--json", *options]).stdout
    )


@pytest.mark.parametrize("agent", ["restaurant", "media"])
def test_the_answers_are_the_pipes_whichever_process_takes_the_turn(site, agent):
    setup = Setup(agent, TODAY)
    bare, clients = setup.load(), [site(setup=setup), site(setup=setup)]
    chat = new_chat(clients[0])
    for number, text in enumerate(
        ["something cheap in Paris", "nothing else matters", "for two", "another one"]
    ):
        assert say(clients[number % 2], chat, text) == json.loads(json.dumps(bare.respond(text).to_json()))


def test_a_repeated_key_books_once_and_no_restart_runs_the_hook(site, to_read_back, tmp_path):
    seen = []
    client = site(seen.append)
    chat = new_chat(client)
    to_read_back(partial(say, client, chat))
    with ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(lambda each: say(each, chat, "yes", key="k"), [site(seen.append) for _ in range(4)])
        )
    assert all(answer == answers[0] for answer in answers)
    later = say(site(seen.append), chat, "thanks")
    assert seen == [answers[0]["event"]["booking"]] == [later["booking"]]
    assert "event" not in later
    assert [(b["name"], b["date"], b["time"]) for b in bookings(tmp_path)] == [
        ("Ash Dental", "2027-03-11", "10:00")
    ]


def test_amending_and_cancelling_are_events_of_one_booking(site, to_read_back, tmp_path):
    client = site()
    talk = partial(say, client, new_chat(client))
    to_read_back(talk)
    for text in ("yes", "make it 11am", "yes"):
        talk(text)
    assert [booking["time"] for booking in bookings(tmp_path)] == ["11:00"]
    if talk("cancel my booking")["booking"]:
        talk("yes")
    events = bookings(tmp_path, "--events")
    assert [event["status"] for event in events] == ["made", "amended", "cancelled"]
    assert len({event["id"] for event in events}) == 1
    assert bookings(tmp_path) == []


@pytest.mark.parametrize(
    ("hook", "words"), [(lambda b: "We are full", "We are full"), (lambda b: 1 / 0, "wrong")]
)
def test_a_hook_that_objects_books_nothing_even_after_a_restart(site, to_read_back, tmp_path, hook, words):
    client = site(hook)
    chat = new_chat(client)
    to_read_back(partial(say, client, chat))
    assert words in " ".join(say(client, chat, "yes")["replies"])
    assert say(site(), chat, "how much is it?")["booking"] is None
    assert bookings(tmp_path) == []


def test_a_yes_does_not_book_another_row_after_an_edit_and_a_restart(site, to_read_back, clinics):
    client = site()
    chat = new_chat(client)
    to_read_back(partial(say, client, chat))
    clinics.write_text(clinics.read_text("utf-8").replace("Ash", "Elm"), "utf-8")
    answer = say(site(), chat, "yes")
    assert answer["booking"] is None
    assert "changed" in answer["replies"][0] and "Elm Dental" in answer["replies"][-1]
    assert say(site(), chat, "yes")["booking"]["name"] == "Elm Dental"


def test_edits_reach_new_chats_and_a_broken_one_does_not(site, clinics):
    client = site()
    for text in (clinics.read_text("utf-8").replace("Ash", "Willow"), ""):
        clinics.write_text(text, "utf-8")
        assert say(client, new_chat(client), "dentistry in Camden")["offer"] == "Willow Dental"


def test_a_wish_can_be_dropped(site):
    client = site()
    chat = new_chat(client)
    assert say(client, chat, "dentistry in Camden")["wishes"].keys() == {"specialty", "area"}
    assert client.post(f"{chat}/turns", json={"drop": "area"}).json()["constraints"] == {
        "specialty": {"in": ["dentistry"]}
    }


def test_a_deleted_chat_leaves_no_words(site, tmp_path):
    client = site()
    chat = new_chat(client)
    say(client, chat, "my secret is xylophone")
    assert client.get(chat).json()["turns"][0]["text"] == "my secret is xylophone"
    assert client.delete(chat).status_code == 204
    assert client.get(chat).status_code == 404
    assert not any(b"xylophone" in path.read_bytes() for path in tmp_path.glob("db*") if path.is_file())


def test_idle_chats_expire(tmp_path):
    store = Store(tmp_path / "db", limits=Limits(unused_seconds=-100, chats=1))
    with pytest.raises(InputError, match="no such chat"):
        store.length(store.new_chat())
    with pytest.raises(InputError, match="limit of 1 chats"):
        store.new_chat()
    store.expire()
    assert store.new_chat()


@pytest.mark.parametrize("limit", ["turns", "turns_a_minute", "requests_a_minute"])
def test_past_a_limit_a_turn_is_refused(site, limit):
    client = site(**{limit: 2 + (limit == "requests_a_minute")})
    chat = new_chat(client)
    assert [client.post(f"{chat}/turns", json={"text": "hi"}).status_code for _ in range(3)] == [
        200,
        200,
        429,
    ]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"x" * 200_000, 413),
        (b"{", 422),
        (b"{}", 422),
        (b'{"text": "\\ud800"}', 422),
        (b'{"nbest": [["a", NaN]]}', 422),
        (b"[" * 50_000, 400),
    ],
    ids=range(6),
)
def test_a_bad_body_gets_a_reason(site, body, status):
    client = site()
    chat = new_chat(client)
    answer = client.post(f"{chat}/turns", content=body, headers={"content-type": "application/json"})
    assert answer.status_code == status and answer.json()["error"]
    assert client.get(chat).json()["turns"] == []


def test_only_named_origins_are_let_in_and_nothing_is_listed(site):
    client = site(origins=["https://shop.example"])
    allowed = client.post("/api/chats", headers={"origin": "https://shop.example"})
    assert allowed.headers["access-control-allow-origin"] == "https://shop.example"
    assert client.post("/api/chats", headers={"origin": "https://other.example"}).status_code == 403
    assert client.get("/healthz", headers={"host": "other.example"}).status_code == 403
    assert [client.get(path).status_code for path in ("/api/chats", "/api/bookings")] == [405, 404]


def test_a_failure_logs_no_words_and_takes_no_turn(site, monkeypatch, caplog):
    client = site()
    chat = new_chat(client)
    with monkeypatch.context() as patch:
        patch.setattr("dqchat.engine.serving.service.take_turn", lambda agent, said: int(said.text))
        assert client.post(f"{chat}/turns", json={"text": "xylo" + "phone"}).status_code == 500
    assert "ValueError" in caplog.text and "xylophone" not in caplog.text
    assert client.get(chat).json()["turns"] == []


def test_an_export_keeps_text_as_text(site, to_read_back, tmp_path):
    client = site()
    talk = partial(say, client, new_chat(client))
    to_read_back(talk, "dermatology in Camden")
    talk("yes")
    bookings(tmp_path, "--export", str(tmp_path / "out.csv"))
    assert [
        row["name"] for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    ] == ["'=Cedar Skin"]


def test_someone_elses_database_is_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "mine").executescript("CREATE TABLE cars (name)").connection.close()
    before = (tmp_path / "mine").read_bytes()
    with pytest.raises(InputError, match="not a dqchat database"):
        Store(tmp_path / "mine")
    assert (tmp_path / "mine").read_bytes() == before


def test_expiry_goes_on_after_the_database_has_failed_once(site, monkeypatch):
    tries, again = [], Event()

    def expire(store):
        tries.append(store)
        if len(tries) == 1:
            raise sqlite3.OperationalError("database is locked")
        again.set()

    monkeypatch.setattr(Store, "expire", expire)
    monkeypatch.setattr("dqchat.tui.web.routes.EXPIRE_EVERY_SECONDS", 0.01)
    with site():
        assert again.wait(10)


def test_a_chat_outlives_the_renaming_of_a_column_that_it_spoke_of(site, clinics):
    client = site()
    say(client, chat := new_chat(client), "dentistry in Camden")
    clinics.write_text(clinics.read_text("utf-8").replace("area", "district"), "utf-8")
    assert say(site(), chat, "how many are there?")["constraints"]["district"] == {"in": ["Camden"]}
    say(client, chat := new_chat(client), "dentistry in Camden")
    dropped = client.post(f"{chat}/turns", json={"drop": "district"}).json()
    assert list(dropped["constraints"]) == ["specialty"]


def test_a_wish_is_dropped_from_the_table_that_its_chat_has(site, clinics):
    client = site()
    say(client, chat := new_chat(client), "dentistry in Camden")
    clinics.write_text("name,specialty,parking\nAsh Dental,dentistry,yes\nElm Skin,dermatology,no\n", "utf-8")
    assert client.post(f"{chat}/turns", json={"drop": "parking"}).status_code == 422
    dropped = client.post(f"{chat}/turns", json={"drop": "area"}).json()
    assert (list(dropped["constraints"]), dropped["matches"]) == (["specialty"], 2)
    restarted = say(site(), chat, "how many are there?")
    assert "changed" in restarted["replies"][0]
    assert (list(restarted["constraints"]), restarted["matches"]) == (["specialty"], 1)


def test_a_chat_that_stays_busy_is_refused_and_then_free(tmp_path, monkeypatch):
    monkeypatch.setattr("dqchat.engine.serving.store.WAIT_SECONDS", 0.02)
    store, other = Store(tmp_path / "db"), Store(tmp_path / "db")
    with store.holding(chat := store.new_chat()):
        for rival in store, other:
            with pytest.raises(InputError, match="still busy"), rival.holding(chat):
                pass
    with other.holding(chat) as length:
        assert length == 0
