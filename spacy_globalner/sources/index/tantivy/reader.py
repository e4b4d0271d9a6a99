"""An open embedded index: a snapshot with its own caches, safe to share between threads."""

import logging
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from tantivy import Document, Query, Searcher

from ...analysis.index_keys import (
    LONGEST_PREFIX,
    PREFIX,
    SHORTENED_NAME,
    WHOLE_NAME,
    make_mention_keys,
)
from ...analysis.name_keys import make_name_key
from ...analysis.name_matching import NameMatch, list_singulars, match_entries, match_leading_words
from ...analysis.names import make_entry_keys, make_query_keys
from ...analysis.navigation import ArticleFilter
from ...entry import Entry, deserialize_entry
from .. import store
from ..engine import open_index_data
from .documents import KIND, make_key_query
from .indexing import write_articles
from .migration import parse_legacy_entry, read_legacy_entries

# Above this, ordinary words are names by chance so often that spotting is stricter.
_LARGE_ENTRY_COUNT = 50_000
_MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES = 50_000
_MAX_ENTRIES_PER_NAME = 48
# Leading words that more entries share identify none of them.
_MAX_ENTRIES_PER_PREFIX = 12
_MAX_LEADING_MATCHES = 4
_CACHED_KEYS = 100_000
_CACHED_MENTIONS = 10_000

logger = logging.getLogger(__name__)


class IndexReader:
    """Retrieves entries by name. `metadata` is that of the index's manifest."""

    def __init__(self, searcher: Searcher, metadata: dict[str, Any], *, in_memory: bool) -> None:
        self.searcher = searcher
        self.metadata = metadata
        self.in_memory = in_memory
        self.is_large = searcher.num_docs > _LARGE_ENTRY_COUNT
        self.get_key_status = lru_cache(_CACHED_KEYS)(self._get_key_status)
        self.match_name = lru_cache(_CACHED_MENTIONS)(self._match_name)
        self.match_leading_words = lru_cache(_CACHED_MENTIONS)(self._match_leading_words)

    def search_entries(self, query: Query, limit: int) -> list[tuple[float, Entry]]:
        """Return up to `limit` distinct (score, entry) pairs: best first, then in row order."""
        hits = self.searcher.search(query, limit, count=False).hits
        documents = [(score, self.searcher.doc(address)) for score, address in hits]
        documents.sort(key=lambda pair: (-pair[0], pair[1].get_first("row") or 0))
        return list(dict.fromkeys((score, self._parse(document)) for score, document in documents))

    def _parse(self, document: Document) -> Entry:
        return deserialize_entry(document["entry"][0])

    def _get_entries(self, keys: Sequence[str]) -> list[Entry]:
        """Return the entries with any of `keys`, preferring the earlier keys."""
        queries = [
            Query.const_score_query(make_key_query(key), len(keys) - rank)
            for rank, key in enumerate(keys)
            if self._count_entries(key)
        ]
        if not queries:
            return []
        query = Query.disjunction_max_query(queries)
        return [entry for _, entry in self.search_entries(query, _MAX_ENTRIES_PER_NAME)]

    def _count_entries(self, key: str) -> int:
        return self.searcher.doc_freq("keys", key)

    def _get_key_status(self, key: str) -> tuple[bool, bool]:
        is_name = any(
            self._count_entries(WHOLE_NAME + form) or self._count_entries(SHORTENED_NAME + form)
            for form in (key, *list_singulars(key))
        )
        return is_name, bool(self._count_entries(PREFIX + key))

    def _match_name(self, mention: str, is_cashtag: bool) -> list[NameMatch]:
        entries = self._get_entries(make_mention_keys(mention))
        return match_entries(mention, entries, is_cashtag=is_cashtag)

    def _match_leading_words(self, mention: str) -> list[NameMatch]:
        key = make_name_key(mention)
        if self.is_large:
            keys, limit = [PREFIX + key], 1
        else:
            keys, limit = [LONGEST_PREFIX + key, PREFIX + key], _MAX_ENTRIES_PER_PREFIX
        entries = self._get_entries([key for key in keys if self._count_entries(key) <= limit])
        return match_leading_words(mention, entries)[:_MAX_LEADING_MATCHES] if entries else []


class _LegacyEncyclopediaReader(IndexReader):
    """Reads a format 1 index that is too large to migrate at each load. Entries have no ids."""

    def _parse(self, document: Document) -> Entry:
        return parse_legacy_entry(document["entry"][0])

    def _match_name(self, mention: str, is_cashtag: bool) -> list[NameMatch]:
        keys = make_query_keys(mention)
        # An entry whose title has none of the keys was retrieved by an alias.
        entries = [
            entry._replace(aliases=(mention,)) if make_entry_keys(entry).isdisjoint(keys) else entry
            for entry in self._get_entries(keys)
        ]
        return match_entries(mention, entries, is_cashtag=is_cashtag)


def index_in_memory(entries: Iterable[Entry], *, spot: bool | None = None) -> IndexReader:
    """Index `entries` in memory. If `spot` is given, none of them is filtered out."""
    metadata: dict[str, Any] = {}
    articles = ArticleFilter(entries, keep_lists=spot is not None)
    index = write_articles(articles, None, metadata, spot=spot)
    return IndexReader(index.searcher(), metadata, in_memory=True)


def open_index(directory: Path) -> IndexReader:
    """Open the index in `directory`. One of format 1 is migrated in memory."""
    while True:
        manifest = store.read_manifest(directory, KIND)
        try:
            searcher, spot = open_index_data(manifest.data).searcher(), manifest.metadata["spot"]
            break
        except (ValueError, KeyError, FileNotFoundError) as error:
            # A writer may have replaced the data since the manifest was read.
            if store.read_manifest(directory, KIND).data == manifest.data:
                raise store.make_corruption_error(directory, error) from None
    if manifest.format > 1:
        return IndexReader(searcher, manifest.metadata, in_memory=False)
    is_migrated = spot or searcher.num_docs <= _MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES
    if searcher.num_docs > _MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES:
        logger.warning(
            "The index at %s has format 1, so %s. Upgrade it once with "
            "`globalner index --update --output %s`.",
            directory,
            "it is slow to load" if is_migrated else "its entries link by title and not by id",
            directory,
        )
    if is_migrated:
        return index_in_memory(read_legacy_entries(searcher), spot=spot)
    return _LegacyEncyclopediaReader(searcher, manifest.metadata, in_memory=False)
