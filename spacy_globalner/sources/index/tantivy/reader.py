"""An open embedded index: a snapshot with its own caches, safe to share between threads."""

import logging
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from tantivy import Document, Occur, Query, Searcher

from ...analysis.candidates import NamedEntry
from ...analysis.index_keys import PREFIX, SHORTENED_NAME, WHOLE_NAME, make_mention_keys
from ...analysis.name_matching import NameMatch, list_singulars, match_entries
from ...analysis.names import make_entry_keys, make_query_keys
from ...analysis.navigation import ArticleFilter
from ...analysis.terms import analyze_text
from ...analysis.words import FUNCTION_WORDS
from ...entry import Entry, deserialize_entry
from .. import store
from ..engine import open_index_data
from .documents import KIND, SCHEMA, make_key_query, read_entries
from .indexing import write_articles
from .migration import parse_legacy_entry, read_legacy_entries
from .name_search import NameSearch

# Above this, ordinary words are names by chance so often that spotting is stricter.
_LARGE_ENTRY_COUNT = 50_000
_MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES = 50_000
_MAX_ENTRIES_PER_NAME = 48
_MAX_SELECTED_NAMESAKES = 8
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
        names = NameSearch(searcher, self.search_entries, is_large=self.is_large)
        self.count_entries = names.count_entries
        self.has_term = names.has_term
        self.search_names = names.search_names

    def search_entries(self, query: Query, limit: int) -> list[tuple[float, Entry]]:
        """Return up to `limit` distinct (score, entry) pairs: best first, then in row order."""
        hits = self.searcher.search(query, limit, count=False).hits
        documents = [(score, self.searcher.doc(address)) for score, address in hits]
        documents.sort(key=lambda pair: (-pair[0], pair[1].get_first("row") or 0))
        return list(dict.fromkeys((score, self._parse(document)) for score, document in documents))

    def search_namesakes(self, mention: str, context: str) -> list[NamedEntry]:
        """If `match_name` omits namesakes, return the most popular and the closest to `context`."""
        keys = make_mention_keys(mention)[1:]
        if sum(map(self._count_keys, keys)) <= _MAX_ENTRIES_PER_NAME:
            return []
        has_name = Query.term_set_query(SCHEMA, "keys", list(keys))
        terms = set(analyze_text(context)) - FUNCTION_WORDS - set(analyze_text(mention))
        clauses = [
            (Occur.Should, Query.term_query(SCHEMA, field, term, "freq"))
            for term in sorted(terms)
            for field in ("words", "attributes")
        ]
        query = Query.boolean_query([(Occur.Must, has_name), *clauses])
        entries = [entry for _, entry in self.search_entries(query, _MAX_SELECTED_NAMESAKES)]
        popular = self.searcher.search(has_name, _MAX_SELECTED_NAMESAKES, False, "popularity")
        entries += [self._parse(self.searcher.doc(address)) for _, address in popular.hits]
        matches = match_entries(mention, entries, is_cashtag=False)
        return [(match.entry, match.variant.name) for match in matches]

    def _parse(self, document: Document) -> Entry:
        return deserialize_entry(document["entry"][0])

    def _get_entries(self, keys: Sequence[str]) -> list[Entry]:
        """Return the entries with any of `keys`, preferring the earlier keys."""
        queries = [
            Query.const_score_query(make_key_query(key), len(keys) - rank)
            for rank, key in enumerate(keys)
            if self._count_keys(key)
        ]
        if not queries:
            return []
        query = Query.disjunction_max_query(queries)
        return [entry for _, entry in self.search_entries(query, _MAX_ENTRIES_PER_NAME)]

    def _count_keys(self, key: str) -> int:
        return self.searcher.doc_freq("keys", key)

    def _get_key_status(self, key: str) -> tuple[bool, bool]:
        is_name = any(
            self._count_keys(WHOLE_NAME + form) or self._count_keys(SHORTENED_NAME + form)
            for form in (key, *list_singulars(key))
        )
        return is_name, bool(self._count_keys(PREFIX + key))

    def _match_name(self, mention: str, is_cashtag: bool) -> list[NameMatch]:
        entries = self._get_entries(make_mention_keys(mention))
        return match_entries(mention, entries, is_cashtag=is_cashtag)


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
    """Open the index in `directory`. A list of an earlier format is migrated in memory."""
    while True:
        manifest = store.read_manifest(directory, KIND)
        try:
            searcher, spot = open_index_data(manifest.data).searcher(), manifest.metadata["spot"]
            break
        except (ValueError, KeyError, FileNotFoundError) as error:
            # A writer may have replaced the data since the manifest was read.
            if store.read_manifest(directory, KIND).data == manifest.data:
                raise store.make_corruption_error(directory, error) from None
    # Format 3 added only what lists need.
    if manifest.format > 2 or (manifest.format == 2 and not spot):
        return IndexReader(searcher, manifest.metadata, in_memory=False)
    is_migrated = spot or searcher.num_docs <= _MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES
    if searcher.num_docs > _MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES:
        logger.warning(
            "The index at %s has format %d, so %s. Upgrade it once with "
            "`globalner index --update --output %s`.",
            directory,
            manifest.format,
            "it is slow to load" if is_migrated else "its entries link by title and not by id",
            directory,
        )
    if is_migrated:
        read = read_legacy_entries if manifest.format == 1 else read_entries
        return index_in_memory(read(searcher), spot=spot)
    return _LegacyEncyclopediaReader(searcher, manifest.metadata, in_memory=False)
