import hashlib
import io
import tarfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from typer.testing import CliRunner

from dqchat.engine.restaurant.babi import download as corpus
from dqchat.tui.cli import app

KB = "dialog-babi-kb-all.txt"


def archive(names, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 4
            tar.addfile(member, io.BytesIO(b"text"))
        for name in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, "elsewhere"
            tar.addfile(member)
    return buffer.getvalue()


@pytest.fixture
def download(monkeypatch):
    """Run the command against a loopback server that answers with the given bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.server.body else 404)
            self.end_headers()
            self.wfile.write(self.server.body)

    def download(body, sha256=None):
        server.body = body
        monkeypatch.setattr(corpus, "SHA256", sha256 or hashlib.sha256(body).hexdigest())
        return CliRunner().invoke(app, ["download"])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(corpus, "URLS", (f"http://127.0.0.1:{server.server_port}/corpus.tar.gz",))
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield download
        server.shutdown()


def test_the_corpus_is_fetched_once(download):
    result = download(archive(f"dialog-bAbI-tasks/{name}" for name in corpus.EXPECTED_FILES))
    assert result.stdout.strip() == str(corpus.cached_corpus())
    assert (corpus.cached_corpus() / KB).read_text() == "text"
    assert download(b"").exit_code == 0


def test_the_expected_files_are_the_official_ones(public_data):
    assert {
        path.name for path in (public_data / "dialog-bAbI-tasks").glob("dialog-*")
    } - corpus.OPTIONAL_FILES == corpus.EXPECTED_FILES


@pytest.mark.parametrize(
    ("body", "sha256", "message"),
    [
        (b"", None, "cannot download .*Not Found"),
        (archive([KB]), "0" * 64, "nothing was unpacked"),
        (b"a web page", None, "not a readable archive"),
        (archive(["other.txt"]), None, "none of the dialog bAbI files"),
    ],
    ids=["absent", "altered", "no archive", "another archive"],
)
def test_a_bad_download_leaves_nothing(download, body, sha256, message):
    with pytest.raises(corpus.InputError, match=message):
        raise download(body, sha256).exception
    assert not list(corpus.cached_corpus().parent.glob("*"))


def test_paths_and_links_are_not_followed_and_missing_files_are_named(download):
    result = download(archive([f"../../{KB}", "../stray.txt"], links=["dialog-babi-candidates.txt"]))
    assert "lacks dialog-babi-candidates.txt" in str(result.exception)
    home = corpus.cached_corpus().parents[2]
    assert list(home.rglob("*.txt")) == [corpus.cached_corpus() / KB]


def test_an_endless_download_is_refused(download, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_BYTES", 10)
    assert "limit" in str(download(archive([KB])).exception)


def test_the_second_address_serves_where_the_first_fails(download, monkeypatch, tmp_path):
    monkeypatch.setattr(corpus, "URLS", ((tmp_path / "absent").as_uri(), *corpus.URLS))
    assert download(archive(corpus.EXPECTED_FILES)).exit_code == 0
