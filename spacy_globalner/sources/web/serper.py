"""The Serper API, which returns Google's results."""

from typing import Any

from .service import Page, QueryError, Request, Service, parse_hits


class Serper(Service):
    name = "Serper"
    key_header = "X-API-KEY"

    language: str
    country: str

    def build_request(self, text: str, page: int) -> Request:
        # Autocorrection would treat a new name as a misspelling of a known one.
        fields = {"q": text, "hl": self.language, "gl": self.country, "autocorrect": False}
        return Request("POST", self.url, fields | {"page": page + 1})

    def parse_page(self, response: Any) -> Page:
        # A valid response echoes the request, which distinguishes no results from other JSON.
        results = (
            response.get("organic", []) if "searchParameters" in response else response["organic"]
        )
        hits = parse_hits(results, text="snippet", url="link")
        return Page(hits, has_more=bool(hits))

    def check_status(self, status: int, response: Any) -> None:
        if status == 400:
            message = self.get_error_message(response).lower()
            if "credit" in message:
                raise self.make_quota_error()
            if "query pattern" in message:
                raise QueryError("the query pattern is not allowed on a free account")

    def get_error_message(self, response: Any) -> str:
        return response["message"]
