"""The search API of a MediaWiki site, such as Wikipedia."""

from typing import Any
from urllib.parse import urljoin

from pydantic import Field

from ..protocol import Hit
from .service import USER_AGENT, Page, QueryError, Request, RetryableError, Service, ServiceError

PAGE_SIZE = 10

_TRANSIENT_CODES = (
    "ratelimited",
    "maxlag",
    "cirrussearch-too-busy",
    "cirrussearch-backend",
    "internal_api",
)


class MediaWiki(Service):
    name = "MediaWiki"
    max_query_length = 300

    contact: str = Field(pattern=r"^[!-~][ -~]*$")

    def build_request(self, text: str, page: int) -> Request:
        # Without `srwhat`, a wiki that lacks CirrusSearch searches only titles.
        search = {"srsearch": text, "srwhat": "text", "srprop": "snippet"}
        paging = {"srlimit": PAGE_SIZE, "sroffset": page * PAGE_SIZE}
        action = {"action": "query", "list": "search", "format": "json"}
        return Request("GET", self.url, action | search | paging)

    def parse_page(self, response: Any) -> Page:
        if "error" in response:
            raise self._make_error(response["error"]["code"], response["error"].get("info", ""))
        hits = [
            Hit(r.get("snippet") or "", r["title"], self._make_page_url(r["pageid"]))
            for r in response["query"]["search"]
        ]
        return Page(hits, has_more="continue" in response)

    def check_status(self, status: int, response: Any) -> None:
        if status == 403:
            raise ServiceError(
                "MediaWiki denied access. Check that `contact` is your own e-mail address or web "
                "page, and that the wiki lets programs search it."
            )

    def get_user_agent(self) -> str:
        return f"{USER_AGENT} ({self.contact})"

    def _make_page_url(self, page_id: int) -> str:
        return urljoin(self.url, f"index.php?curid={page_id}")

    def _make_error(self, code: str, info: str) -> Exception:
        """Classify an API error, which has HTTP status 200."""
        if code.startswith(_TRANSIENT_CODES):
            return RetryableError(code)
        if code.startswith("cirrussearch-"):
            return QueryError(code)
        return ServiceError(
            f"MediaWiki rejected the search. Check `url`, and that the wiki lets programs search "
            f"it. Response: {code}: {info}"
        )
