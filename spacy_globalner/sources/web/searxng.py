"""SearXNG, a self-hosted metasearch engine."""

from typing import Any

from ..protocol import Hit
from .service import Page, Request, RetryableError, Service, ServiceError, parse_hits

_LIMITER_HINT = (
    "SearXNG's bot limiter blocks API clients: set `server.limiter` to false in its settings.yml, "
    "or add this client to `pass_ip` in its limiter.toml"
)


class Searxng(Service):
    name = "SearXNG"

    language: str

    def build_request(self, text: str, page: int) -> Request:
        fields = {"q": text, "format": "json", "language": self.language, "pageno": page + 1}
        return Request("GET", f"{self.url.removesuffix('/search')}/search", fields)

    def parse_page(self, response: Any) -> Page:
        results = parse_hits(response["results"], text="content", url="url")
        # Wikipedia's article for the query is an infobox, and is not repeated in `results`.
        infoboxes = [
            Hit(infobox["content"], infobox.get("infobox") or "", infobox.get("id") or "")
            for infobox in response.get("infoboxes") or ()
            if infobox.get("content")
        ]
        failed_engines = dict(response.get("unresponsive_engines") or ())
        return Page(infoboxes + results, bool(results), failed_engines)

    def check_status(self, status: int, response: Any) -> None:
        if status == 403:
            raise ServiceError(
                "SearXNG's JSON output is disabled, which is its default. Add `json` to "
                "`search.formats` in its settings.yml, and restart it."
            )
        # A reverse proxy's rate limit has the same status, so the request is still retried.
        if status == 429:
            raise RetryableError(f"HTTP 429. {_LIMITER_HINT}")
        if status == 302:
            raise ServiceError(
                f"SearXNG at {self.url} returned a redirect, which is not followed. Set `url` to "
                f"the final address. If it already is: {_LIMITER_HINT}."
            )
