"""A source that queries a search service, through the disk cache if one is configured."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from ..protocol import Hit, Outage, Query, SearchResult
from .client import Client, PageCallback
from .filters import is_annotated, is_from_domain
from .limiter import RequestLimiter
from .service import Page, Service, ServiceError
from .settings import WebSettings
from .store import PageStore
from .text import sanitize_query

# Any working web engine has results for it, and no encyclopedia has an article of that title.
CONTROL_QUERY = "easy bread recipes for beginners"


class WebSource:
    """Fetches up to `settings.pages` pages per query, until `settings.hits` pass the filters."""

    def __init__(self, service: Service, settings: WebSettings) -> None:
        if settings.replay and settings.cache is None:
            raise ValueError("`replay` requires a recording: set `cache` to its directory.")
        self.service = service
        self.settings = settings
        self._store = PageStore(settings.cache, service) if settings.cache else None
        # Keyed by process id, since a forked child could inherit a limiter whose lock is held.
        self._limiters: dict[int, RequestLimiter] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_limiters": {}}

    def search(self, queries: Sequence[Query]) -> list[SearchResult]:
        """Return each query's hits, or an Outage. Raise ServiceError on a permanent failure."""
        texts = [self._get_query_text(query) for query in queries]
        hits: dict[str, list[Hit]] = {text: [] for text in texts}
        outages: dict[str, Outage] = {}
        pending = [text for text in hits if text]
        for page_index in range(self.settings.pages):
            pages, pending = self._get_pages(pending, page_index), []
            for text, page in pages.items():
                if isinstance(page, Outage):
                    outages[text] = page
                    continue
                self._add_hits(hits[text], page)
                if page.has_more and len(hits[text]) < self.settings.hits:
                    pending.append(text)
        return [outages.get(text, hits[text]) for text in texts]

    def _get_query_text(self, query: Query) -> str:
        """Return the text to send, or "" if the query must not be sent."""
        if query.kind != "mention" and not self.settings.send_sentences:
            return ""
        return sanitize_query(query.text, self.service.max_query_length)

    def _add_hits(self, hits: list[Hit], page: Page) -> None:
        for hit in filter(self._passes_filters, page.hits):
            is_duplicate = any((hit.url, hit.text) == (other.url, other.text) for other in hits)
            if len(hits) < self.settings.hits and not is_duplicate:
                hits.append(hit._replace(score=1 / (len(hits) + 1)))

    def _passes_filters(self, hit: Hit) -> bool:
        if not hit.text or is_from_domain(hit, self.settings.blocked_domains):
            return False
        return not (self.settings.drop_annotated and is_annotated(hit))

    def _get_pages(self, texts: list[str], page_index: int) -> dict[str, Page | Outage]:
        """Return one page for each text, from the cache or else from the service."""
        service, store = self.service, self._store
        pages: dict[str, Page | Outage] = {}
        for text in texts:
            if store and (page := store.get(service.build_request(text, page_index))) is not None:
                pages[text] = page
        missing = [text for text in texts if text not in pages]
        if not missing:
            return pages
        if store and self.settings.replay:
            return pages | dict.fromkeys(missing, self._make_replay_outage(store))
        if store:
            store.directory.mkdir(parents=True, exist_ok=True)
        unverified: dict[str, Page] = {}

        def accept_page(text: str, page: Page | Outage) -> None:
            if store and isinstance(page, Page):
                page = store.put(service.build_request(text, page_index), page)
            pages[text] = page

        def on_page(text: str, page: Page | Outage) -> None:
            if isinstance(page, Page) and page.failed_engines and not (page.hits or page_index):
                unverified[text] = page
            else:
                accept_page(text, page)

        self._fetch_pages(missing, page_index, on_page)
        if unverified:
            self._verify_empty_pages(unverified, accept_page)
        return pages

    def _verify_empty_pages(self, pages: dict[str, Page], on_page: PageCallback) -> None:
        """Tell "no results" from an outage, for empty first pages that list failed engines.

        Most metasearch instances always have a suspended engine. An empty page is accepted if a
        control query has results although the same engines fail for it.
        """
        responses: dict[str, Page | Outage] = {}
        self._fetch_pages([CONTROL_QUERY], 0, responses.__setitem__)
        control = responses[CONTROL_QUERY]
        dispensable = control.failed_engines if isinstance(control, Page) and control.hits else {}
        for text, page in pages.items():
            if page.failed_engines.keys() <= dispensable.keys():
                on_page(text, page)
                continue
            engines = ", ".join(f"{name} ({why})" for name, why in page.failed_engines.items())
            reason = self.service.redact_key(f"no results, and these engines failed: {engines}")
            on_page(text, Outage(f"{self.service.name}: {reason}"))

    def _fetch_pages(self, texts: Iterable[str], page_index: int, on_page: PageCallback) -> None:
        limiter = self._limiters.setdefault(os.getpid(), RequestLimiter(self.settings.rate))
        Client(self.service, self.settings, limiter).fetch(texts, page_index, on_page)

    def _make_replay_outage(self, store: PageStore) -> Outage:
        """Fail a query that isn't recorded, as it failed during recording, so the runs agree."""
        if store.is_empty():
            raise ServiceError(
                f"{store.directory.parent} contains no results from {self.service.name} with this "
                "`url`, `language` and `country`. Check `cache`, or record with `replay = false`."
            )
        return Outage(f"{self.service.name}: the query is not in the recording")
