import logging
import pickle
import re
import traceback
from inspect import signature
from pathlib import Path

import pytest
import spacy

from spacy_globalner import Hit, Query
from spacy_globalner.registrations import web
from spacy_globalner.sources.web.service import ServiceError

from ...web_server import (
    KEY,
    PATHS,
    Response,
    Server,
    assert_outage,
    each_service,
    make_names,
    only_services,
    search_texts,
)

GUIDE = (Path(__file__).parents[3] / "docs/guides/web.md").read_text("utf-8")


# Requests and responses


@each_service
def test_request_matches_the_service_api(server):
    search_texts(server.make_source(), "Tromsø")
    (request,) = server.requests
    expected = {
        "searxng": "GET /search q=Tromsø format=json language=en pageno=1",
        "serper": "POST /search q=Tromsø hl=en gl=us autocorrect=False page=1",
        "brave": "GET /web/search q=Tromsø search_lang=en country=US spellcheck=false "
        "operators=false text_decorations=false count=20 offset=0",
        "mediawiki": "GET /w/api.php action=query list=search format=json srsearch=Tromsø "
        "srwhat=text srprop=snippet srlimit=10 sroffset=0",
    }
    fields = [f"{name}={value}" for name, value in request.fields.items()]
    assert [request.method, request.path, *fields] == expected[server.service].split()
    keyed = {"serper": ["x-api-key"], "brave": ["x-subscription-token"]}.get(server.service, [])
    assert [name for name, value in request.headers.items() if KEY in value] == keyed
    assert ("(me@example.org)" in request.headers["user-agent"]) == (server.service == "mediawiki")


@each_service
def test_results_are_parsed_to_plain_text_hits(server):
    rows = [("B&amp;B", "An <b>inn</b>.", "https://a.org/"), ("Bare", None, "javascript:x()")]
    server.script = [server.make_response([*rows, ("", "", "https://empty.org/")])]
    urls = ["https://a.org/", ""]
    if server.service == "mediawiki":
        urls = [server.url.replace("api.php", "index.php?curid=7")] * 2
    hits = [Hit("An inn.", "B&B", urls[0], 1.0), Hit("Bare", "Bare", urls[1], 0.5)]
    assert search_texts(server.make_source(), "inn") == [hits]


@each_service
def test_pagination_stops_at_hits_last_page_or_page_limit(server):
    def respond(request):
        numbers = range(2 * request.page, min(2 * request.page + 3, 5)) if request.page < 2 else []
        return server.make_response(
            [("", f"{n}", f"https://a.org/{n}") for n in numbers], request.page < 1
        )

    server.respond = respond
    for settings, expected, pages in [
        ({"hits": 4, "pages": 9}, "0123", 2),
        ({"hits": 9}, "012", 1),
    ]:
        server.requests.clear()
        assert (
            "".join(hit.text for hit in search_texts(server.make_source(**settings), "x")[0])
            == expected
        )
        assert [request.page for request in server.requests] == list(range(pages))
    server.requests.clear()
    assert len(search_texts(server.make_source(hits=9, pages=9), "x")[0]) == 5
    assert len(server.requests) == (2 if server.service in ("brave", "mediawiki") else 3)


@each_service
def test_empty_response_is_not_an_outage(server):
    server.script = [server.make_response([])]
    assert search_texts(server.make_source(pages=3), "zzxq") == [[]]
    assert len(server.requests) == 1


@each_service
def test_only_the_plain_words_of_mentions_are_sent(server):
    queries = [Query("!!Oslo"), Query("Oslo"), Query('"'), Query("We met in Oslo", "sentence")]
    assert [len(hits) for hits in server.make_source().search(queries)] == [1, 1, 0, 0]
    assert server.texts == ["Oslo"]
    assert server.make_source(send_sentences=True).search(queries[3:])[0]


def test_filtered_results_do_not_count_toward_hits(server):
    urls = ["https://m.spam.com/", "https://github.com/x", "https://notspam.com/", "https://b.org/"]
    server.respond = lambda request: server.make_response([("", "text", url) for url in urls])
    for drop, expected_urls in [(True, urls[2:]), (False, urls[1:3])]:
        source = server.make_source(hits=2, blocked_domains=["Spam.com"], drop_annotated=drop)
        assert [hit.url for hit in search_texts(source, "x")[0]] == expected_urls


@only_services("searxng")
def test_searxng_infoboxes_are_hits_and_rank_first(server):
    url = "https://en.wikipedia.org/wiki/Oslo"
    infoboxes = [{"infobox": "Oslo", "id": url, "content": "A capital."}, {"infobox": "Empty"}]
    results = [{"title": "Visit", "content": "A guide.", "url": "https://a.org/"}]
    failed = [["brave", "timeout"]]
    server.script = [
        Response(200, {"results": results, "infoboxes": infoboxes}),
        Response(200, {"results": [], "infoboxes": infoboxes, "unresponsive_engines": failed}),
    ]
    both, infobox_only = search_texts(server.make_source(concurrency=1), "Oslo", "oslo")
    assert [hit.title for hit in both] == ["Oslo", "Visit"]
    assert infobox_only == [Hit("A capital.", "Oslo", url, 1.0)]


# Errors and keys


@pytest.mark.parametrize(
    "server, status, body, message",
    [
        ("searxng", 403, b"<html>", "search.formats"),
        ("searxng", 302, b"", "final address.*server.limiter"),
        ("searxng", 401, b"", "set `key_env`"),
        ("searxng", 404, b"<html>", "HTTP 404"),
        ("searxng", 400, {"error": "Invalid value for language"}, "Response: Invalid value"),
        ("serper", 403, {"message": f"Unauthorized: {KEY}"}, "key in SERPER_API_KEY"),
        ("serper", 400, {"message": "Not enough credits"}, "exhausted"),
        ("serper", 400, {"message": f"{KEY} is odd"}, r"\[key\] is odd"),
        ("brave", 401, b"", "key in BRAVE_API_KEY"),
        ("brave", 422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, "key in BRAVE_API_KEY"),
        ("brave", 422, {"error": {"code": "VALIDATION", "detail": "Bad country"}}, "Bad country"),
        ("brave", 429, {"error": {"code": "QUOTA_LIMITED"}}, "exhausted"),
        ("brave", 402, b"", "exhausted"),
        ("mediawiki", 403, b"", "`contact`"),
        ("mediawiki", 200, {"error": {"code": "readapidenied", "info": "No."}}, "readapidenied"),
    ],
    indirect=["server"],
)
def test_permanent_error_stops_batch_without_leaking_key(server, status, body, message, caplog):
    caplog.set_level(logging.DEBUG)
    server.respond = lambda request: Response(status, body)
    with pytest.raises(ServiceError, match=message) as caught:
        search_texts(server.make_source(concurrency=2), *make_names(50))
    assert len(server.requests) <= 2
    report = traceback.TracebackException.from_exception(caught.value, capture_locals=True)
    del report.stack[0]  # This test's own frame holds the body.
    assert KEY not in "".join(report.format()) + caplog.text


@pytest.mark.parametrize("key", ["", f"{KEY}\n{KEY}", f"{KEY}é"])
def test_missing_or_invalid_key_error_names_only_the_variable(server, key, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", key)
    source = server.make_source()
    with pytest.raises(ServiceError, match="SERPER_API_KEY") as caught:
        search_texts(source, "Oslo")
    assert KEY not in str(caught.value)
    assert not server.requests


def test_a_key_is_trimmed_and_is_neither_pickled_nor_recorded(server, monkeypatch, tmp_path):
    monkeypatch.setenv("SERPER_API_KEY", f"{KEY}\r\n")
    source = server.make_source(cache=str(tmp_path))
    search_texts(source, "Oslo")
    assert server.requests[0].headers["x-api-key"] == KEY
    (recording,) = tmp_path.glob("*/*")
    assert KEY.encode() not in pickle.dumps(source) + recording.read_bytes()


@only_services("searxng")
def test_credentials_come_from_environment_and_are_redacted(server, monkeypatch):
    monkeypatch.setenv("SEARCH_LOGIN", f"Bearer {KEY}")
    server.script = [Response(200, {"results": [], "unresponsive_engines": [["proxy", KEY]]})]
    assert_outage(
        search_texts(server.make_source(key_env="SEARCH_LOGIN"), "Oslo")[0], "proxy ([key])"
    )
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_redirect_is_not_followed(server):
    with Server("serper") as other:
        server.script = [Response(307, b"", [("Location", other.url)])]
        with pytest.raises(ServiceError, match="final address"):
            search_texts(server.make_source(), "Oslo")
        assert not other.requests


@pytest.mark.parametrize(
    "setting, value",
    [
        ("url", f"http://me:{KEY}@127.0.0.1/"),
        ("url", f"http://127.0.0.1/?token={KEY}"),
        ("url", "localhost:8080"),
        ("key_env", KEY),
        ("blocked_domains", "example.com"),
        ("blocked_domains", ["https://example.com/"]),
        ("rate", 0),
        ("deadline", float("nan")),
        ("pages", 11),
        ("replay", True),
    ],
)
def test_an_invalid_setting_is_named_without_leaking_the_key(setting, value):
    with pytest.raises(ValueError, match=setting) as caught:
        web.make_serper_source(**{setting: value})
    assert KEY not in str(caught.value)


# In a pipeline


def test_documented_configs_save_and_load_without_a_request(server, tmp_path):
    sources = {}
    for number, block in enumerate(re.findall(r"```ini\n(.*?)```", GUIDE, re.DOTALL)):
        block = block.replace("components.reference_retriever.sources.", "")
        (settings,) = spacy.util.Config().from_str(block).values()
        sources[f"web{number}"] = settings | {"url": server.url}
    nlp = spacy.blank("xx")
    nlp.add_pipe("reference_retriever", config={"sources": sources})
    nlp.to_disk(tmp_path)
    assert len(spacy.load(tmp_path).get_pipe("reference_retriever").sources) >= len(PATHS)
    assert KEY not in (tmp_path / "config.cfg").read_text("utf-8")
    assert not server.requests


@pytest.mark.parametrize("n_process", [1, 2])
def test_doc_records_outage_and_next_doc_succeeds(server, n_process):
    source = {"@misc": "spacy-globalner.SerperSource.v1", **server.make_config(retries=0)}
    nlp = spacy.blank("xx")
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "mentions"})
    ruler.add_patterns([{"label": "NAME", "pattern": "Oslo"}])
    config = {"sources": {"web": source}, "doubt_below": None, "sentence_queries": True}
    nlp.add_pipe("reference_retriever", config=config)
    server.script = [Response(503)]
    assert nlp("We met in Oslo")._.failed_sources == {"web": "Serper: HTTP 503"}
    for doc in nlp.pipe(["We met in Oslo"] * 2, n_process=n_process, batch_size=1):
        assert [reference.content for reference in doc._.references] == ["About Oslo"]
        assert not doc._.failed_sources
    assert set(server.texts) == {"Oslo"}


def test_every_setting_is_documented():
    for service in PATHS:
        for setting in signature(getattr(web, f"make_{service}_source")).parameters:
            assert f"| `{setting}` |" in GUIDE
