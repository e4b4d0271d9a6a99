"""Every download here is from a server on the loopback address."""

import hashlib
import io
import json
import random
import threading
import zipfile
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import filelock
import pytest
import tenacity

from spacy_globalner import Query
from spacy_globalner.cli.app import app
from spacy_globalner.sources import wikipedia
from spacy_globalner.sources.collection import read_collection
from spacy_globalner.sources.index.tantivy.source import IndexSource


def make_archive():
    text = random.Random(0).randbytes(100_000).hex()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        line = json.dumps({"_id": "1", "title": "Oslo", "text": text})
        archive.writestr(zipfile.ZipInfo("hotpotqa/corpus.jsonl"), line)
    return buffer.getvalue()


ARCHIVE = make_archive()
MD5 = hashlib.md5(ARCHIVE).hexdigest()
PART = f"hotpotqa.zip.{MD5[:8]}.part"


class Handler(BaseHTTPRequestHandler):
    """Injects the next faults in the server's script into each response, until it is empty."""

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        self.send_archive(start, **(self.server.script.pop(0) if self.server.script else {}))

    def send_archive(
        self, start, status=None, truncate_at=None, ranges=True, length=True, html=False, hang=False
    ):
        start = start if ranges else 0
        status = status or (416 if start >= len(ARCHIVE) else 206 if start else 200)
        body = b"<p>Sign in</p>" if html else ARCHIVE[start:] if status < 300 else b""
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if html else "application/zip")
        if status == 206:
            self.send_header("Content-Range", f"bytes {start}-{len(ARCHIVE) - 1}/{len(ARCHIVE)}")
        if length:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:truncate_at])
        if hang:
            self.rfile.read(1)  # Block until the client disconnects.

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(wikipedia, "_WAIT", tenacity.wait_none())
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.starts = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(server, tmp_path):
    url = f"http://127.0.0.1:{server.server_port}/hotpotqa.zip"
    return partial(wikipedia.download_wikipedia, tmp_path, url=url, checksum=MD5)


@pytest.mark.parametrize("checksum", [MD5, hashlib.sha256(ARCHIVE).hexdigest().upper()])
def test_a_verified_download_is_readable_and_not_fetched_again(download, server, checksum):
    path = download(checksum=checksum)
    assert [entry.title for entry in read_collection(path)] == ["Oslo"]
    assert download(checksum=checksum) == path
    assert server.starts == [0]
    assert not list(path.parent.glob("*.part"))


@pytest.mark.parametrize(
    ("script", "starts"),
    [
        ([{"truncate_at": 1000}] * 8, list(range(0, 9000, 1000))),
        ([{"truncate_at": 1000, "length": False}], [0, 1000]),
        ([{"truncate_at": 1000}, {"status": 503}, {"truncate_at": 0}], [0, 1000, 1000, 1000]),
        ([{"truncate_at": 90_000}, {"ranges": False}], [0, 90_000]),
        ([{"truncate_at": 90_000}, {"ranges": False, "truncate_at": 500}], [0, 90_000, 90_000]),
    ],
)
def test_interrupted_download_is_resumed(download, server, script, starts):
    server.script = list(script)
    assert download().read_bytes() == ARCHIVE
    assert server.starts == starts


def test_a_stalled_download_is_resumed(download, server, monkeypatch):
    monkeypatch.setattr(wikipedia, "_TIMEOUT_SECONDS", 0.5)
    server.script = [{"truncate_at": 100_000, "hang": True}]
    assert download().read_bytes() == ARCHIVE
    assert server.starts[-1] > 0


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([{"status": 503}] * 5, "in 5 attempts: 503.*resume from byte 1,000"),
        ([{"truncate_at": 0}] * 5, "in 5 attempts"),
        ([{"status": 404}], "HTTP 404"),
        ([{"status": 200, "html": True}], "a web page"),
    ],
)
def test_later_run_resumes_failed_download(download, server, tmp_path, faults, message):
    server.script = [{"truncate_at": 1000}, *faults]
    with pytest.raises(OSError, match=message):
        download()
    assert not (tmp_path / "hotpotqa.zip").exists()
    server.starts.clear()
    assert download().read_bytes() == ARCHIVE
    assert server.starts == [1000]


def test_complete_partial_file_needs_no_request(download, server, tmp_path):
    (tmp_path / PART).write_bytes(ARCHIVE)
    assert download().read_bytes() == ARCHIVE
    assert server.starts == []


@pytest.mark.parametrize(
    ("name", "content"),
    [(PART, b"wrong"), (PART, ARCHIVE + b"more"), ("hotpotqa.zip", ARCHIVE[:-1])],
    ids=["wrong part", "long part", "short file"],
)
def test_corrupt_file_is_downloaded_again(download, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert download().read_bytes() == ARCHIVE


@pytest.mark.parametrize("ranges", [True, False])
def test_a_wrong_checksum_is_named_and_keeps_the_good_file(download, server, tmp_path, ranges):
    path = download()
    server.script = [{"ranges": ranges}] * 2
    with pytest.raises(ValueError, match=f"checksum {MD5}, not 0{{32}}"):
        download(checksum="0" * 32)
    assert path.read_bytes() == ARCHIVE
    assert not list(tmp_path.glob("*.part"))


@pytest.mark.parametrize(
    ("url_path", "name"), [("wiki.jsonl.gz?key=1", "wiki.jsonl.gz"), ("get?id=1", "hotpotqa.zip")]
)
def test_mirror_file_name_keeps_its_format_suffix(download, server, url_path, name):
    assert download(url=f"http://127.0.0.1:{server.server_port}/{url_path}").name == name


def test_concurrent_download_is_rejected(download, tmp_path):
    with filelock.FileLock(tmp_path / ".download.lock"), pytest.raises(OSError, match="Another"):
        download()


@pytest.mark.parametrize(("option", "value"), [("checksum", "abc"), ("url", "hotpotqa.zip")])
def test_invalid_options_are_rejected_before_any_request(download, server, option, value):
    with pytest.raises(ValueError, match=f"--{option} must be"):
        download(**{option: value})
    assert server.starts == []


def test_the_command_resumes_in_a_later_run_and_indexes(server, tmp_path):
    command = ["index", "wikipedia", "--output", str(tmp_path / "index"), "--checksum", MD5]
    command += ["--url", f"http://127.0.0.1:{server.server_port}/hotpotqa.zip"]
    server.script = [{"truncate_at": 1000}, {"status": 404}]
    with pytest.raises(OSError, match="HTTP 404"):
        app(command, standalone_mode=False)
    app(command, standalone_mode=False)
    assert server.starts == [0, 1000, 1000]
    source = IndexSource(tmp_path / "index")
    assert [hit.title for hit in source.search([Query("oslo")])[0]] == ["Oslo"]
    assert source.spot("Oslo") == []
