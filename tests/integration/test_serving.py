"""Runs the serving guide's examples: the FastAPI service on loopback, and the Presidio engine."""

import json
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import httpx2
import pytest
import uvicorn
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

import spacy_globalner

ROOT = Path(__file__).parents[2]
SERVICE_CODE, PRESIDIO_CODE = re.findall(
    r"^```python\n(.*?)^```",
    (ROOT / "docs/guides/serving.md").read_text("utf-8"),
    re.MULTILINE | re.DOTALL,
)


def wait_until(condition):
    Retrying(retry=retry_if_not_result(bool), stop=stop_after_delay(120), wait=wait_fixed(0.01))(
        condition
    )


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    namespace = {"__name__": "service"}
    exec(SERVICE_CODE, namespace)
    catalogue = tmp_path_factory.mktemp("service") / "catalogue.jsonl"
    namespace["CATALOGUE"] = shutil.copy(ROOT / namespace["CATALOGUE"], catalogue)
    server = uvicorn.Server(uvicorn.Config(namespace["app"], log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            wait_until(lambda: server.started or not thread.is_alive())
            with httpx2.Client(base_url=url, trust_env=False, timeout=120) as client:
                nlp = namespace["app"].state.nlp
                yield SimpleNamespace(client=client, nlp=nlp, catalogue=catalogue)
        finally:
            server.should_exit = True
            thread.join()


def fetch_batch(service, texts):
    response = service.client.post("/entities", json={"texts": texts})
    return [result["entities"] for result in response.raise_for_status().json()]


def fetch_entities(service, text):
    return fetch_batch(service, [text])[0]


def get_spans(entities):
    return [(entity["start"], entity["end"], entity["label"]) for entity in entities]


def test_concurrent_and_batched_requests_give_the_same_entities(service):
    texts = [f"{'Yes, ' * count}Ingrid Holm flew to Oslo." for count in range(8)]
    expected = list(map(get_spans, fetch_batch(service, texts)))
    assert all(expected)
    with ThreadPoolExecutor(4) as clients:
        results = clients.map(lambda text: fetch_entities(service, text), texts)
        assert list(map(get_spans, results)) == expected


def test_new_words_do_not_grow_the_vocabulary(service):
    vocab = service.nlp.vocab
    # `len(vocab)` is a counter that closing a zone doesn't decrement.
    sizes = len(list(vocab)), len(vocab.strings)
    texts = [f"Ask Zorv{letter}n Quill{letter}x." for letter in "abcdefghijklmnop"]
    with ThreadPoolExecutor(4) as clients:
        assert any(list(clients.map(lambda text: fetch_entities(service, text), texts)))
    assert (len(list(vocab)), len(vocab.strings)) == sizes


def test_a_refresh_takes_effect_under_load_and_an_invalid_list_changes_nothing(service):
    def fetch_evidence(_=None):
        entities = fetch_entities(service, "My brother is obsessed with Tessaly Brook.")
        return " ".join(r["text"] for entity in entities for r in entity["references"])

    assert "violinist" in fetch_evidence()
    entry = {"title": "Tessaly Brook", "text": "Tessaly Brook is a Canadian cellist."}
    service.catalogue.write_text(json.dumps(entry))
    with ThreadPoolExecutor(4) as clients:
        results = clients.map(fetch_evidence, range(12))
        assert service.client.post("/refresh").status_code == 204
        assert all("Canadian" in evidence for evidence in results)
    assert fetch_evidence() == entry["text"]

    service.catalogue.write_text("{")
    assert "catalogue.jsonl" in service.client.post("/refresh").json()["detail"]
    assert fetch_evidence() == entry["text"]


def test_the_service_rejects_oversized_requests_and_accepts_empty_ones(service):
    for texts in (["a" * 100_001], ["a"] * 101):
        assert service.client.post("/entities", json={"texts": texts}).status_code == 422
    assert (fetch_batch(service, []), fetch_batch(service, [""])) == ([], [[]])


def test_presidio_uses_the_pipeline_without_network_access(monkeypatch, tmp_path):
    attempts = []

    def reject_connection(*arguments, **_):
        attempts.append(arguments)
        raise OSError("This test allows no network access.")

    monkeypatch.setattr(socket, "getaddrinfo", reject_connection)
    monkeypatch.setattr(socket.socket, "connect", reject_connection)
    monkeypatch.setenv("TLDEXTRACT_CACHE", str(tmp_path))
    namespace = {}
    exec(PRESIDIO_CODE, namespace)

    def analyze_text(text):
        results = namespace["analyzer"].analyze(text, language="en")
        return {(text[r.start : r.end], r.entity_type): r.score for r in results}

    text = "Ingrid Holm was born in Oslo on 4 May 1980. Write to ingrid@example.com."
    scores = analyze_text(text)
    assert scores.keys() >= {
        ("Ingrid Holm", "PERSON"),
        ("Oslo", "LOCATION"),
        ("4 May 1980", "DATE_TIME"),
        ("ingrid@example.com", "EMAIL_ADDRESS"),
    }
    person = spacy_globalner.load(size="small")(text).ents[0]
    assert scores["Ingrid Holm", "PERSON"] == pytest.approx(person._.confidence)
    phone = "212-555-0199", "PHONE_NUMBER"
    assert analyze_text("Phone 212-555-0199")[phone] > analyze_text("Try 212-555-0199")[phone]
    assert attempts == []
