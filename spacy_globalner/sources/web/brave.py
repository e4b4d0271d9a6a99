"""The Brave Search API."""

from typing import Any

from .service import Page, Request, Service, parse_hits


class Brave(Service):
    name = "Brave"
    key_header = "X-Subscription-Token"

    language: str
    country: str

    def build_request(self, text: str, page: int) -> Request:
        fields = {"q": text, "search_lang": self.language, "country": self.country}
        disabled_features = dict.fromkeys(["spellcheck", "operators", "text_decorations"], False)
        # `offset` counts pages, and a full page costs no has_more than a short one.
        return Request("GET", self.url, fields | disabled_features | {"count": 20, "offset": page})

    def parse_page(self, response: Any) -> Page:
        if response["type"] != "search":
            raise TypeError("expected a search response")
        has_more = bool((response.get("query") or {}).get("more_results_available"))
        results = response["web"]["results"] if response.get("web") else []
        return Page(parse_hits(results, text="description", url="url"), has_more)

    def check_status(self, status: int, response: Any) -> None:
        code = response["error"]["code"]
        if code == "SUBSCRIPTION_TOKEN_INVALID":
            raise self.make_key_error()
        # These also have status 429, but unlike a rate limit they are permanent.
        if code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED"):
            raise self.make_quota_error()

    def get_error_message(self, response: Any) -> str:
        return response["error"]["detail"]
