"""Web sources under transient service failures."""

import gzip
import socket
import threading
import time
from email.utils import formatdate

import pytest

from spacy_globalner import Outage
from spacy_globalner.sources.web import client, limiter
from spacy_globalner.sources.web.source import CONTROL_QUERY

from ...web_server import (
    Response,
    assert_default_hits,
    assert_outage,
    each_service,
    make_names,
    only_services,
    search_texts,
)


@each_service
def test_transient_failures_are_retried_then_reported_as_outage(server):
    source = server.make_source(retries=2)
    server.script = [Response(429), Response(503, b"<html>")]
    assert_default_hits(search_texts(source, "Oslo"), ["Oslo"])
    for status in (429, 500):
        server.script = [Response(status)] * 3
        assert_outage(search_texts(source, "Oslo")[0], f"HTTP {status}")
        assert not server.script
    assert_default_hits(search_texts(source, "Oslo"), ["Oslo"])


@each_service
def test_malformed_bodies_are_an_outage(server):
    lists = {"results": 5, "organic": "x", "web": {"results": [1]}, "query": {"search": [None]}}
    lists["type"] = "search"
    bodies = [b"", b"<html>", b'{"results": [', b"\xff\xfe\xfd", b"[" * 100_000, [], {}, 5, lists]
    responses = [Response(200, body) for body in bodies]
    responses += [server.make_response([("a", text, "")]) for text in (5, ["b"], {"c": 1})]
    responses += [Response(200, b"{}", [("Content-Length", "99")])]
    responses += [Response(200, b"{}", [("Content-Encoding", "gzip")])]
    for response in responses:
        server.script = [response]
        assert isinstance(search_texts(server.make_source(retries=0), "Oslo")[0], Outage), response


@each_service
def test_unresponsive_service_times_out(server):
    server.respond = server.block_until_stopped
    assert_outage(search_texts(server.make_source(timeout=0.05, retries=1), "Oslo")[0], "timed out")


def test_deadline_ends_slow_response_and_its_retries(server):
    def stream_slowly(file):
        while not server.stopped.wait(0.01):
            file.write(b" ")

    server.respond = lambda request: Response(200, stream_slowly)
    source = server.make_source(timeout=1000, retries=1000, deadline=0.2)
    assert_outage(search_texts(source, "Oslo")[0], "timed out")
    assert len(server.requests) <= 1


def test_response_limit_applies_to_decompressed_size(server):
    body = gzip.compress(b" " * 2 * client.MAX_RESPONSE_BYTES)
    server.script = [Response(200, body, [("Content-Encoding", "gzip")])]
    assert_outage(search_texts(server.make_source(retries=0), "Oslo")[0], "too large")


def test_no_connection_is_an_outage(server):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        source = server.make_source(
            url=f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}", retries=0
        )
        assert_outage(search_texts(source, "Oslo")[0], "connection failed")


def test_hung_dns_lookup_does_not_exceed_deadline(server, monkeypatch):
    returned, in_time = threading.Event(), []

    def hang_in_lookup(*arguments, **options):
        in_time.append(returned.wait(20))
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang_in_lookup)
    monkeypatch.setenv("no_proxy", "localhost")
    source = server.make_source(url=server.url.replace("127.0.0.1", "localhost"), deadline=0.2)
    assert_outage(search_texts(source, "Oslo")[0], "timed out")
    assert not in_time
    returned.set()


def test_retry_after_delays_every_request(server):
    server.script = [Response(429, b"", [("Retry-After", "1")])]
    results = search_texts(server.make_source(concurrency=1, retries=0), "Oslo", "Lima")
    assert_outage(results[0], "HTTP 429")
    assert_default_hits(results[1:], ["Lima"])
    assert server.requests[1].time - server.requests[0].time >= 1


@each_service
@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_beyond_deadline_opens_circuit(server, form):
    when = "3600" if form == "seconds" else formatdate(time.time() + 3600, usegmt=True)
    server.script = [Response(429, b"", [("Retry-After", when)])]
    source = server.make_source()
    for text in ("Oslo", "Lima"):
        assert_outage(search_texts(source, text)[0], "Retry-After")
    assert len(server.requests) == 1


def test_retry_waits_for_valid_retry_after(server):
    server.script = [Response(503, b"", [("Retry-After", when)]) for when in ("1", "soon", "-5")]
    assert_default_hits(search_texts(server.make_source(), "Oslo"), ["Oslo"])
    assert server.requests[1].time - server.requests[0].time >= 1


def test_circuit_opens_and_recovers_after_cooldown(server, monkeypatch):
    server.respond = lambda request: Response(502)
    source = server.make_source(concurrency=2, retries=1)
    for _ in range(2):
        assert {str(result) for result in search_texts(source, *make_names(1000))} == {
            "Serper: HTTP 502"
        }
    assert len(server.requests) <= 2 * (limiter.MAX_FAILURES + 1)

    server.requests.clear()
    monkeypatch.setattr(limiter, "monotonic", lambda: time.monotonic() + limiter.COOLDOWN_SECONDS)
    search_texts(source, *make_names(1000))
    assert len(server.requests) <= 2

    server.respond = server.respond_default
    monkeypatch.setattr(
        limiter, "monotonic", lambda: time.monotonic() + 2 * limiter.COOLDOWN_SECONDS
    )
    assert_default_hits(search_texts(source, *make_names(5)), make_names(5))


def test_query_specific_failures_do_not_open_circuit(server):
    others_succeeded = threading.Event()

    def respond(request):
        if request.text == "Name1":
            others_succeeded.set()
        if request.text.startswith("Bad") and others_succeeded.wait(20):
            return Response(500)
        return server.respond_default(request)

    server.respond = respond
    source = server.make_source(concurrency=4)
    search_texts(source, "Bad1", "Bad2", "Bad3", *make_names(2))
    assert_default_hits(search_texts(source, "Oslo"), ["Oslo"])


@only_services("searxng")
def test_failed_engines_affect_only_an_empty_first_page(server):
    empty = Response(200, {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]})
    server.respond = lambda a: (
        server.respond_default(a) if (a.text, a.page) == ("Oslo", 0) else empty
    )
    *failed, last_result = search_texts(
        server.make_source(concurrency=1, pages=2), *make_names(5), "Oslo"
    )
    assert all("google (CAPTCHA)" in str(result) for result in failed)
    assert_default_hits([last_result], ["Oslo"])


@only_services("mediawiki")
def test_transient_mediawiki_error_is_retried(server):
    server.script = [Response(200, {"error": {"code": "cirrussearch-too-busy-error"}})]
    assert_default_hits(search_texts(server.make_source(), "Oslo"), ["Oslo"])


@only_services("searxng")
def test_searxng_429_names_the_limiter_setting(server):
    server.respond = lambda request: Response(429, b"Too Many Requests")
    assert_outage(search_texts(server.make_source(retries=0), "Oslo")[0], "`server.limiter`")


@only_services("searxng")
def test_suspended_engine_does_not_turn_no_results_into_an_outage(server, tmp_path):
    def respond(request):
        body = {"results": [], "unresponsive_engines": [["brave", "Suspended: CAPTCHA"]]}
        if request.text == CONTROL_QUERY:
            body["results"] = server.respond_default(request).body["results"]
        if request.text == "Slow":
            body["unresponsive_engines"].append(["google", "timeout"])
        return Response(200, body)

    server.respond = respond
    texts = ["Zzxq", "Slow", "Qqzx"]
    for replay in (False, True):
        source = server.make_source(cache=str(tmp_path), replay=replay)
        first, slow, last = search_texts(source, *texts)
        assert first == last == []
        assert_outage(slow, "not in the recording" if replay else "google (timeout)")
    assert sorted(server.texts) == sorted([*texts, CONTROL_QUERY])
