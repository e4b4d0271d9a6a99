"""The disk cache, which is also a recording.

Each page of results is a JSON file, `{"format": 1, "request", "hits", "more"}`, named by a hash of
its request. Pages are stored unfiltered, so that a recording survives a change of filters.
"""

import hashlib
import json
from pathlib import Path

from ...io.atomic import atomic_write
from ...io.versions import check_version
from ..protocol import Hit
from .service import Page, Request, Service

FORMAT = 1


class PageStore:
    """The pages of one service with one set of settings, in a subdirectory of `root`."""

    def __init__(self, root: Path, service: Service) -> None:
        name = f"{service.name.lower()}-{_hash_request(service.build_request('', 0))[:12]}"
        self.directory = root.expanduser().absolute() / name

    def is_empty(self) -> bool:
        return not any(self.directory.glob("*.json"))

    def get(self, request: Request) -> Page | None:
        """Return the cached page, or None if its file is missing or corrupt."""
        path = self._get_path(request)
        try:
            record = json.loads(path.read_bytes())
            version = record["format"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        check_version(version, FORMAT, str(path))
        try:
            hits = [Hit(hit["text"], hit["title"], hit["url"]) for hit in record["hits"]]
            return Page(hits, record["more"])
        except (KeyError, TypeError):
            return None

    def put(self, request: Request, page: Page) -> Page:
        """Cache `page` and return it, or return the page that another writer cached first."""
        if (cached := self.get(request)) is not None:
            return cached
        hits = [{"text": hit.text, "title": hit.title, "url": hit.url} for hit in page.hits]
        record = {
            "format": FORMAT,
            "request": request._asdict(),
            "hits": hits,
            "more": page.has_more,
        }
        with atomic_write(self._get_path(request)) as temporary_path:
            temporary_path.write_text(json.dumps(record, ensure_ascii=False), encoding="utf-8")
        return page

    def _get_path(self, request: Request) -> Path:
        return self.directory / f"{_hash_request(request)}.json"


def _hash_request(request: Request) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:32]
