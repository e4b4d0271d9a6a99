"""The client side of `server.Searcher`."""

from pathlib import Path
from typing import Any

from ...analysis.matching import select_rarest_terms
from .java import RemoteProxy
from .server import ScoredDocument

# A sentence is searched by its rarest terms: common ones cost most of the time and add little.
SENTENCE_TERM_COUNT = 8
# Lucene rejects a query of over 1,024 clauses, and a term may expand to 16 spellings.
MAX_NAME_TERMS = 32
# The number of documents retrieved for a name, whose titles and aliases are then compared with it.
POOL_SIZE = 50
MATCH_CACHE_SIZE = 10_000

# (query type, field, argument): see `server.Searcher.search`.
QuerySpec = tuple[str, str, Any]


class RemoteSearcher:
    """Opens the Lucene index in `directory`, or raises LuceneError.

    analyzer: The settings of an Anserini index, or None for an index from `build_lucene_index`.
    """

    def __init__(self, directory: Path, analyzer: dict[str, Any] | None) -> None:
        self._proxy = RemoteProxy("Searcher", str(directory), analyzer)
        # For each indexed field, whether it has positions; and whether any text is stored.
        self.has_positions, self.stores_text = self._proxy.call("describe")

    def analyze(self, text: str) -> list[str]:
        return self._proxy.call("analyze", text)

    def search(self, query_specs: list[QuerySpec], limit: int) -> list[ScoredDocument]:
        """Return up to `limit` documents for the first of `query_specs` that matches any."""
        return self._proxy.call("search", query_specs, limit)

    def search_rarest_terms(self, text: str, limit: int) -> list[ScoredDocument]:
        frequencies = self._proxy.call("get_term_frequencies", "contents", text)
        terms = select_rarest_terms(frequencies, frequencies.__getitem__, SENTENCE_TERM_COUNT)
        return self.search([("any_term", "contents", terms)], limit) if terms else []
