"""An LRU cache of search results."""

from collections.abc import Iterable, Sized
from threading import Lock
from typing import Any

from cachetools import LRUCache

from .protocol import Outage, Query, SearchResult, Source


class QueryCache:
    """Keeps the `size` most recently used results, and counts its `hits` and `misses`."""

    def __init__(self, size: int) -> None:
        if size < 0:
            raise ValueError(f"`cache_size` can't be negative: {size}.")
        self.size = size
        self.hits = 0
        self.misses = 0
        # Each result records its source: a thread may finish a search after the source is replaced.
        self._results: LRUCache[tuple[str, Query], tuple[Source, SearchResult]] = LRUCache(size)
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._results)

    def __reduce__(self) -> tuple[Any, ...]:
        return QueryCache, (self.size,)

    def clear(self) -> None:
        """Drop all cached results."""
        with self._lock:
            self._results.clear()

    def search(
        self, name: str, source: Source, queries: Iterable[Query]
    ) -> dict[Query, SearchResult]:
        """Map each of `queries` to its result from `source`, which is called only for misses."""
        distinct_queries = dict.fromkeys(queries)
        results = {}
        with self._lock:
            for query in distinct_queries:
                cached = self._results.get((name, query))
                if cached is not None and cached[0] is source:
                    results[query] = cached[1]
            missing = [query for query in distinct_queries if query not in results]
            self.hits += len(results)
            self.misses += len(missing)
        new_results = validate_results(name, source.search(missing) if missing else [], missing)
        with self._lock:
            for query, result in zip(missing, new_results, strict=True):
                results[query] = result
                if self.size and not isinstance(result, Outage):
                    self._results[name, query] = source, result
        return results


def validate_results(
    name: str, results: Iterable[SearchResult], queries: Sized
) -> list[SearchResult]:
    """Make `results` immutable, and check that the source `name` returned one for each query."""
    frozen: list[SearchResult] = [r if isinstance(r, Outage) else tuple(r) for r in results]
    if len(frozen) != len(queries):
        raise ValueError(
            f"The source '{name}' gave {len(frozen)} lists of hits for {len(queries)} queries. "
            "It must return one list for each query."
        )
    return frozen
