"""A search service on loopback, which implements each service's API."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest

from spacy_globalner import Outage, Query
from spacy_globalner.registrations import web

KEY = "k3y-of-the-tests"
PATHS = {"searxng": "", "serper": "/search", "brave": "/web/search", "mediawiki": "/w/api.php"}


class ReceivedRequest(NamedTuple):
    method: str
    path: str
    fields: dict
    headers: dict
    time: float

    @property
    def text(self):
        return self.fields.get("q") or self.fields["srsearch"]

    @property
    def page(self):
        if "sroffset" in self.fields:
            return int(self.fields["sroffset"]) // int(self.fields["srlimit"])
        if "offset" in self.fields:
            return int(self.fields["offset"])
        return int(self.fields.get("pageno") or self.fields["page"]) - 1


class Response(NamedTuple):
    """`body` is JSON, bytes, or a function that writes to the socket."""

    status: int = 200
    body: object = b""
    headers: tuple = ()


class Server(ThreadingHTTPServer):
    """Sends the responses in `script` first, and then whatever `respond` returns."""

    request_queue_size = 64

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), Handler)
        self.service = service
        self.url = f"http://127.0.0.1:{self.server_port}{PATHS[service]}"
        self.requests = []
        self.script = []
        self.respond = self.respond_default
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *exception):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    @property
    def texts(self):
        return [request.text for request in self.requests]

    def make_config(self, **settings):
        own = {"contact": "me@example.org"} if self.service == "mediawiki" else {}
        return {"url": self.url, "rate": 1000.0, **own, **settings}

    def make_source(self, **settings):
        return getattr(web, f"make_{self.service}_source")(**self.make_config(**settings))

    def respond_default(self, request):
        return self.make_response([(request.text, f"About {request.text}", "https://example.org/")])

    def block_until_stopped(self, request):
        self.stopped.wait()
        return Response(500)

    def make_response(self, rows, more=False):
        """Build this service's response from (title, snippet, URL) rows."""

        def make_objects(*fields):
            return [dict(zip(fields, row, strict=True)) for row in rows]

        if self.service == "searxng":
            body = {"results": make_objects("title", "content", "url"), "unresponsive_engines": []}
        elif self.service == "serper":
            body = {"searchParameters": {}, "organic": make_objects("title", "snippet", "link")}
        elif self.service == "brave":
            body = {"type": "search", "query": {"more_results_available": more}}
            body |= (
                {"web": {"results": make_objects("title", "description", "url")}} if rows else {}
            )
        else:
            pages = [{"title": title, "snippet": text, "pageid": 7} for title, text, _ in rows]
            body = {"query": {"search": pages}} | ({"continue": {"sroffset": 10}} if more else {})
        return Response(200, body)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_scripted_response(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self.send_scripted_response(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )

    def send_scripted_response(self, fields):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = ReceivedRequest(
            self.command, urlsplit(self.path).path, fields, headers, time.monotonic()
        )
        self.server.requests.append(request)
        script = self.server.script
        status, body, headers = script.pop(0) if script else self.server.respond(request)
        with suppress(OSError):
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            if callable(body):
                body(self.wfile)
            else:
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


each_service = pytest.mark.parametrize("server", PATHS, indirect=True)


def only_services(*services):
    return pytest.mark.parametrize("server", services, indirect=True)


def search_texts(source, *texts):
    return source.search([Query(text) for text in texts])


def make_names(count):
    return [f"Name{number}" for number in range(count)]


def assert_default_hits(results, texts):
    assert [hits[0].text for hits in results] == [f"About {text}" for text in texts]


def assert_outage(result, reason):
    assert isinstance(result, Outage)
    assert reason in str(result)
