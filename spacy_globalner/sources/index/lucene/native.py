"""Search an index that `build_lucene_index` built."""

import json
from functools import lru_cache
from pathlib import Path

from ...analysis.index_keys import make_mention_keys
from ...analysis.name_matching import NameMatch, match_entries, match_mention
from ...analysis.names import make_entry_keys, make_query_keys
from ...analysis.terms import analyze_text
from ...entry import Entry, deserialize_entry
from ...protocol import Hit
from .. import store
from .indexing import KIND, encode_key
from .java import IndexVersionError, LuceneError
from .searcher import MATCH_CACHE_SIZE, MAX_NAME_TERMS, POOL_SIZE, QuerySpec, RemoteSearcher
from .server import ScoredDocument


class NativeIndex:
    """An index of any format. Format 1 stores only each entry's title, text and URL."""

    def __init__(self, directory: Path) -> None:
        manifest = store.read_manifest(directory, KIND)
        try:
            self._searcher = RemoteSearcher(manifest.data, None)
        except IndexVersionError as error:
            raise ValueError(f"Lucene can't open the index at {directory}: {error}") from None
        except LuceneError as error:
            raise store.make_corruption_error(directory, error) from None
        self._is_format_1 = manifest.format == 1
        self.labels = frozenset[str](manifest.metadata.get("labels", ()))
        self.match_name = lru_cache(MATCH_CACHE_SIZE)(self._match_name)

    def search_name(self, name: str, limit: int, exact: bool) -> list[Hit]:
        """Match by name and, unless `exact`, else by phrase, else by all terms."""
        matches = match_mention(name, self.match_name)[0]
        if matches or exact:
            return [_make_hit(match.entry, match.score) for match in matches[:limit]]
        terms = analyze_text(name)
        query_specs: list[QuerySpec] = []
        if len(terms) > 1:
            query_specs.append(("phrase", "contents", " ".join(terms)))
        if len(terms) <= MAX_NAME_TERMS:
            query_specs.append(("all_terms", "contents", " ".join(terms)))
        return self._make_hits(self._searcher.search(query_specs, limit))

    def search_sentence(self, sentence: str, limit: int) -> list[Hit]:
        text = " ".join(analyze_text(sentence))
        return self._make_hits(self._searcher.search_rarest_terms(text, limit))

    def _match_name(self, mention: str, is_cashtag: bool) -> list[NameMatch]:
        keys = make_query_keys(mention) if self._is_format_1 else make_mention_keys(mention)
        query_spec = "keys", "keys", list(map(encode_key, keys))
        documents = self._searcher.search([query_spec], POOL_SIZE)
        entries = [self._parse_entry(raw) for _, raw, _ in documents]
        if self._is_format_1:
            # Aliases aren't stored, so an entry whose title has none of the keys matched by one.
            entries = [
                entry._replace(aliases=(mention,))
                if make_entry_keys(entry).isdisjoint(keys)
                else entry
                for entry in entries
            ]
        return match_entries(mention, dict.fromkeys(entries), is_cashtag=is_cashtag)

    def _parse_entry(self, raw: str | None) -> Entry:
        content = (raw or "").encode()
        if not self._is_format_1:
            return deserialize_entry(content)
        text, title, url = json.loads(content)
        return Entry(title, text, url=url)

    def _make_hits(self, documents: list[ScoredDocument]) -> list[Hit]:
        return [_make_hit(self._parse_entry(raw), score) for score, raw, _ in documents]


def _make_hit(entry: Entry, score: float) -> Hit:
    return Hit(entry.description, entry.title, entry.url, float(score))
