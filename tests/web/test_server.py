"""The real server in its own process, and its page in a browser."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dqchat.tui.cli import app

pytestmark = pytest.mark.slow
MANUAL = Path(__file__).parents[2] / "docs" / "serving.md"


def talker(client, chat=None):
    chat = chat or client.post("/api/chats", json={}).json()["id"]
    return chat, lambda text: client.post(f"/api/chats/{chat}/turns", json={"text": text}).json()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_kill_loses_nothing(start, clinics, to_read_back, workers):
    process, client = start(clinics, "--today", "2027-03-10", "--workers", workers)
    chat, say = talker(client)
    to_read_back(say)
    process.kill()
    process.communicate(timeout=30)  # its workers hold the same pipe, so this waits for them too
    _, client = start(clinics, "--today", "2027-03-10", port=client.base_url.port)
    assert talker(client, chat)[1]("yes")["booking"]["name"] == "Ash Dental"


def test_the_manuals_way_from_a_spreadsheet_to_a_booking(start, tmp_path, monkeypatch):
    text = MANUAL.read_text("utf-8")
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)))
    (tmp_path / "clinics.csv").write_text(blocks["csv"], "utf-8")
    (tmp_path / "desk.py").write_text(blocks["python"], "utf-8")
    _, client = start(
        *shlex.split(re.search("^dqchat serve (.*)", text, re.MULTILINE)[1]), "--today", "2027-03-10"
    )
    _, say = talker(client)
    for line in blocks["text"].splitlines():
        if line.startswith("> "):
            replies = " ".join(say(line[2:])["replies"])
        else:
            assert line in replies
    monkeypatch.chdir(tmp_path)
    assert [b["time"] for b in json.loads(CliRunner().invoke(app, ["bookings", "--json"]).stdout)] == [
        "14:00"
    ]


def test_no_request_that_the_description_suggests_is_a_server_error(start, clinics, tmp_path):
    _, client = start(clinics)
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.id" = "{talker(client)[0]}"\n')
    options = "--checks not_a_server_error --max-examples 100 --seed 1 --exclude-method DELETE"
    code = "from schemathesis.cli import schemathesis; schemathesis()"
    command = [sys.executable, "-c", code, "run", f"{client.base_url}/openapi.json", *options.split()]
    run = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"}
    )
    assert run.returncode == 0, run.stdout


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 375, "height": 667}
        )


def test_the_page_on_a_phone_by_keyboard(start, clinics, page):
    from playwright.sync_api import expect

    process, client = start(clinics, "--today", "2027-03-10")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(str(client.base_url))

    def type_(text):
        with page.expect_response("**/turns"):
            page.keyboard.type(text + "\n")

    expect(page.locator(".agent")).to_have_count(1)
    type_("dermatology in Hackney")
    page.get_by_role("button", name=re.compile("Remove.*Hackney")).press("Enter")
    expect(page.locator("#wishes button")).to_have_count(1)
    type_("list them")
    expect(page.locator(".results")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    for text in ("I'll take the first one", "tomorrow at 10am"):
        type_(text)

    process.kill()
    page.get_by_role("button", name="yes", exact=True).press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    start(clinics, "--today", "2027-03-10", port=client.base_url.port)
    expect(page.locator(".booking")).to_contain_text("Booked", timeout=20_000)
    said = page.locator(".user").count()
    page.reload()
    expect(page.locator(".booking")).to_have_count(1)
    expect(page.locator(".user")).to_have_count(said)
    assert all(url.startswith(str(client.base_url)) for url in requests)


@pytest.mark.parametrize("agent", ["restaurant", "media"])
def test_the_sheet_of_a_kb_is_not_passed_over(agent, clinics, monkeypatch):
    monkeypatch.setattr("dqchat.tui.web.server.run", lambda site, port, workers: site.service())
    result = CliRunner().invoke(app, ["serve", agent, "--kb", str(clinics), "--sheet", "Spring"])
    assert "no sheet or table 'Spring'" in str(result.exception)


def test_the_page_does_not_send_a_turn_that_failed_for_ever(start, clinics, page):
    from playwright.sync_api import expect

    page.goto(str(start(clinics)[1].base_url))
    page.route("**/turns", lambda route: route.fulfill(status=500, json={"error": "it was not taken"}))
    expect(page.locator(".agent")).to_have_count(1)
    page.keyboard.type("hello\n")
    expect(page.get_by_role("alert")).to_have_text("it was not taken")
