"""Web sources, shared by threads, processes and runs."""

import asyncio
import json
import multiprocessing
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_globalner import Query
from spacy_globalner.registrations import web
from spacy_globalner.sources.web.service import ServiceError

from ...web_server import (
    Response,
    assert_default_hits,
    assert_outage,
    each_service,
    make_names,
    search_texts,
)

# Batches, threads and processes


def test_requests_run_concurrently_up_to_limit(server):
    barrier = threading.Barrier(3, timeout=20)
    lock, running, concurrency_samples = threading.Lock(), set(), []

    def respond(request):
        with lock:
            running.add(request.text)
            concurrency_samples.append(len(running))
        barrier.wait()
        running.remove(request.text)
        return server.respond_default(request)

    server.respond = respond
    assert_default_hits(
        search_texts(server.make_source(concurrency=3), *make_names(9)), make_names(9)
    )
    assert max(concurrency_samples) == 3


def test_threads_share_the_rate_and_the_queue_does_not_count_toward_the_deadline(server):
    source = server.make_source(rate=8, concurrency=5, deadline=1.5)
    batches = [make_names(20)[start::4] for start in range(4)]
    started_at = time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        for batch, results in [(b, pool.submit(search_texts, source, *b)) for b in batches]:
            assert_default_hits(results.result(), batch)
    assert time.monotonic() - started_at >= 19 / 8 - 0.01


def test_search_works_inside_a_running_event_loop(server):
    async def search_in_loop():
        return search_texts(server.make_source(), "Oslo")

    assert_default_hits(asyncio.run(search_in_loop()), ["Oslo"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs pthread_kill")
def test_ctrl_c_stops_a_batch(server):
    def interrupt(request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return server.block_until_stopped(request)

    server.respond = interrupt
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            search_texts(server.make_source(concurrency=1), *make_names(5))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(server.requests) == 1


@pytest.mark.parametrize("method", ["spawn"] if sys.platform == "win32" else ["fork", "spawn"])
def test_a_used_source_works_in_another_process_and_shares_its_cache(server, method, tmp_path):
    source = server.make_source(cache=str(tmp_path))
    search_texts(source, "Oslo")
    queries = [Query("Oslo"), Query("Lima")]
    child = multiprocessing.get_context(method).Process(target=source.search, args=(queries,))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert server.texts == ["Oslo", "Lima"]
    assert_default_hits(source.search(queries), ["Oslo", "Lima"])
    assert len(server.requests) == 2


# The disk cache


@each_service
def test_a_recording_replays_with_no_key_and_no_request(server, tmp_path, monkeypatch):
    server.script = [server.make_response([]), Response(500)]
    texts = ["Nothing", "Down", "Tromsø"]
    recorded = search_texts(
        server.make_source(cache=str(tmp_path), concurrency=1, retries=0), *texts
    )
    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.delenv("BRAVE_API_KEY")
    empty, outage, hits = search_texts(server.make_source(cache=str(tmp_path), replay=True), *texts)
    assert (empty, hits) == ([], recorded[2])
    assert_outage(outage, "not in the recording")
    assert server.texts == texts


def test_an_outage_is_not_cached_but_the_page_before_it_is(server, tmp_path):
    source = server.make_source(cache=str(tmp_path), pages=2, retries=0)
    server.script = [server.make_response([("", "First", "")]), Response(500)]
    assert_outage(search_texts(source, "Oslo")[0], "HTTP 500")
    assert [hit.text for hit in search_texts(source, "Oslo")[0]] == ["First", "About Oslo"]
    assert [request.page for request in server.requests] == [0, 1, 1]


def test_cache_key_includes_service_settings_but_not_filters(server, tmp_path):
    cache = str(tmp_path)
    search_texts(server.make_source(cache=cache), "Oslo")
    assert search_texts(
        server.make_source(cache=cache, blocked_domains=["example.org"]), "Oslo"
    ) == [[]]
    for other in [{"language": "da"}, {"country": "dk"}, {"url": f"{server.url}/2"}]:
        with pytest.raises(ServiceError, match="contains no results"):
            search_texts(server.make_source(cache=cache, replay=True, **other), "Oslo")
    with pytest.raises(ServiceError, match="contains no results"):
        search_texts(web.make_brave_source(url=server.url, cache=cache, replay=True), "Oslo")
    assert len(server.requests) == 1


def test_in_flight_responses_are_cached_when_quota_is_exhausted(server, tmp_path):
    quota_exhausted = threading.Event()

    def respond(request):
        if request.text == "Late":
            quota_exhausted.set()
            return Response(400, {"message": "Not enough credits"})
        quota_exhausted.wait(20)
        time.sleep(0.1)
        return server.respond_default(request)

    server.respond = respond
    with pytest.raises(ServiceError, match="exhausted"):
        search_texts(server.make_source(cache=str(tmp_path), rate=20), "Oslo", "Late")
    assert_default_hits(
        search_texts(server.make_source(cache=str(tmp_path), replay=True), "Oslo"), ["Oslo"]
    )


def test_corrupt_page_is_refetched_and_newer_format_raises(server, tmp_path):
    source = server.make_source(cache=str(tmp_path))
    search_texts(source, "Oslo")
    (path,) = tmp_path.glob("*/*")
    for corrupt_content in ["", path.read_text()[:40], "[]", '{"format": 1}']:
        path.write_text(corrupt_content)
        assert_default_hits(search_texts(source, "Oslo", "Oslo"), ["Oslo", "Oslo"])
        assert json.loads(path.read_text())["hits"]
    path.write_text('{"format": 2}')
    with pytest.raises(ValueError, match="has format 2"):
        search_texts(source, "Oslo")
